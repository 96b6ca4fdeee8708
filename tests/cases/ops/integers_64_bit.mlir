// Arithmetic on 64 bits, with values that neither 32 bits nor a double can hold.
func.func @main(%a: tensor<3x19xi64>, %b: tensor<3x19xi64>) -> (tensor<3x19xi64>, tensor<3x19xi64>, tensor<3x19xi64>, tensor<3x19xi64>, tensor<3x19xi64>, tensor<3x19xi64>, tensor<3x19xi64>, tensor<3x19xi64>, tensor<3x19xi64>, tensor<3x19xi64>, tensor<3x19xi64>, tensor<3x19xi1>, tensor<3x1xi64>, tensor<1x19xi64>, tensor<1x19xi64>, tensor<3x1xi64>, tensor<3xi32>) {
  %no_shift = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %zero = "tosa.const"() <{values = dense<0> : tensor<1xi64>}> : () -> tensor<1xi64>
  %one = "tosa.const"() <{values = dense<1> : tensor<1x1xi64>}> : () -> tensor<1x1xi64>
  %mask = "tosa.const"() <{values = dense<127> : tensor<1x1xi64>}> : () -> tensor<1x1xi64>
  %sum = tosa.add %a, %b : (tensor<3x19xi64>, tensor<3x19xi64>) -> tensor<3x19xi64>
  %difference = tosa.sub %a, %b : (tensor<3x19xi64>, tensor<3x19xi64>) -> tensor<3x19xi64>
  %distance = tosa.abs %difference : (tensor<3x19xi64>) -> tensor<3x19xi64>
  %product = tosa.mul %a, %b, %no_shift : (tensor<3x19xi64>, tensor<3x19xi64>, tensor<1xi8>) -> tensor<3x19xi64>
  %negated = tosa.negate %a, %zero, %zero : (tensor<3x19xi64>, tensor<1xi64>, tensor<1xi64>) -> tensor<3x19xi64>
  %odd = tosa.bitwise_or %b, %one : (tensor<3x19xi64>, tensor<1x1xi64>) -> tensor<3x19xi64>
  %quotient = tosa.intdiv %a, %odd : (tensor<3x19xi64>, tensor<3x19xi64>) -> tensor<3x19xi64>
  %clamped = tosa.clamp %a {min_val = -9007199254740993 : i64, max_val = 4611686018427387905 : i64} : (tensor<3x19xi64>) -> tensor<3x19xi64>
  %amount = tosa.bitwise_and %b, %mask : (tensor<3x19xi64>, tensor<1x1xi64>) -> tensor<3x19xi64>
  %left = tosa.logical_left_shift %a, %amount : (tensor<3x19xi64>, tensor<3x19xi64>) -> tensor<3x19xi64>
  %right = tosa.logical_right_shift %a, %amount : (tensor<3x19xi64>, tensor<3x19xi64>) -> tensor<3x19xi64>
  %rounded = tosa.arithmetic_right_shift %a, %amount {round = true} : (tensor<3x19xi64>, tensor<3x19xi64>) -> tensor<3x19xi64>
  %zeros = tosa.clz %right : (tensor<3x19xi64>) -> tensor<3x19xi64>
  %flipped = tosa.bitwise_not %a : (tensor<3x19xi64>) -> tensor<3x19xi64>
  %mixed = tosa.bitwise_xor %flipped, %b : (tensor<3x19xi64>, tensor<3x19xi64>) -> tensor<3x19xi64>
  %reached = tosa.greater_equal %sum, %b : (tensor<3x19xi64>, tensor<3x19xi64>) -> tensor<3x19xi1>
  %total = tosa.reduce_sum %a {axis = 1 : i32} : (tensor<3x19xi64>) -> tensor<3x1xi64>
  %power = tosa.reduce_product %odd {axis = 0 : i32} : (tensor<3x19xi64>) -> tensor<1x19xi64>
  %least = tosa.reduce_min %a {axis = 0 : i32} : (tensor<3x19xi64>) -> tensor<1x19xi64>
  %greatest = tosa.reduce_max %sum {axis = 1 : i32} : (tensor<3x19xi64>) -> tensor<3x1xi64>
  %place = tosa.argmax %a {axis = 1 : i32} : (tensor<3x19xi64>) -> tensor<3xi32>
  return %sum, %distance, %product, %negated, %quotient, %clamped, %left, %right, %rounded, %zeros, %mixed, %reached, %total, %power, %least, %greatest, %place : tensor<3x19xi64>, tensor<3x19xi64>, tensor<3x19xi64>, tensor<3x19xi64>, tensor<3x19xi64>, tensor<3x19xi64>, tensor<3x19xi64>, tensor<3x19xi64>, tensor<3x19xi64>, tensor<3x19xi64>, tensor<3x19xi64>, tensor<3x19xi1>, tensor<3x1xi64>, tensor<1x19xi64>, tensor<1x19xi64>, tensor<3x1xi64>, tensor<3xi32>
}
