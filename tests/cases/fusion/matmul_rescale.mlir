// The matmul moves down to its rescale, past an unrelated op.
func.func @main(%a: tensor<1x3x5xi8>, %b: tensor<1x5x2xi8>) -> (tensor<1x3x2xi8>, tensor<1x3x5xi8>) {
  %a_zp = "tosa.const"() <{values = dense<-128> : tensor<1xi8>}> : () -> tensor<1xi8>
  %b_zp = "tosa.const"() <{values = dense<7> : tensor<1xi8>}> : () -> tensor<1xi8>
  %sums = tosa.matmul %a, %b, %a_zp, %b_zp : (tensor<1x3x5xi8>, tensor<1x5x2xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x3x2xi32>
  %other = tosa.bitwise_not %a : (tensor<1x3x5xi8>) -> tensor<1x3x5xi8>
  %multiplier = "tosa.const"() <{values = dense<[1518500250]> : tensor<1xi32>}> : () -> tensor<1xi32>
  %shift = "tosa.const"() <{values = dense<[39]> : tensor<1xi8>}> : () -> tensor<1xi8>
  %sums_zp = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
  %output_zp = "tosa.const"() <{values = dense<3> : tensor<1xi8>}> : () -> tensor<1xi8>
  %scaled = tosa.rescale %sums, %multiplier, %shift, %sums_zp, %output_zp {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = DOUBLE_ROUND, scale32 = true} : (tensor<1x3x2xi32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<1x3x2xi8>
  return %scaled, %other : tensor<1x3x2xi8>, tensor<1x3x5xi8>
}
