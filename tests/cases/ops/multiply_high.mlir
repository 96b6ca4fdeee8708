// A doubling multiplication saturates on the square of the least i32, where the model wraps.
func.func @main(%a: tensor<3x7xi32>, %b: tensor<3x7xi32>) -> (tensor<3x7xi32>, tensor<3x7xi32>, tensor<3x7xi32>) {
  %shift = "tosa.const"() <{values = dense<31> : tensor<1xi8>}> : () -> tensor<1xi8>
  %greatest = "tosa.const"() <{values = dense<2147483647> : tensor<1x1xi32>}> : () -> tensor<1x1xi32>
  %product = tosa.mul %a, %b, %shift : (tensor<3x7xi32>, tensor<3x7xi32>, tensor<1xi8>) -> tensor<3x7xi32>
  %square = tosa.mul %a, %a, %shift : (tensor<3x7xi32>, tensor<3x7xi32>, tensor<1xi8>) -> tensor<3x7xi32>
  %scaled = tosa.mul %a, %greatest, %shift : (tensor<3x7xi32>, tensor<1x1xi32>, tensor<1xi8>) -> tensor<3x7xi32>
  return %product, %square, %scaled : tensor<3x7xi32>, tensor<3x7xi32>, tensor<3x7xi32>
}
