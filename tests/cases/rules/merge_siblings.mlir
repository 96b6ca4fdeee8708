// Queries, keys and values.
func.func @main(%x: tensor<1x16x8xi8>) -> (tensor<1x16x2xi8>, tensor<1x16x2xi8>, tensor<1x16x2xi8>) {
  %weight = "tosa.const"() <{values = dense<[[[-7, 3], [65, 115], [-119, -91], [82, 114], [-64, -48], [94, -20], [-58, 84], [-62, -23]]]> : tensor<1x8x2xi8>}> : () -> tensor<1x8x2xi8>
  %zero = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %sums = tosa.matmul %x, %weight, %zero, %zero : (tensor<1x16x8xi8>, tensor<1x8x2xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x16x2xi32>
  %multiplier = "tosa.const"() <{values = dense<1765047946> : tensor<1xi32>}> : () -> tensor<1xi32>
  %shift = "tosa.const"() <{values = dense<39> : tensor<1xi8>}> : () -> tensor<1xi8>
  %zero2 = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
  %zp = "tosa.const"() <{values = dense<5> : tensor<1xi8>}> : () -> tensor<1xi8>
  %scaled = tosa.rescale %sums, %multiplier, %shift, %zero2, %zp {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<1x16x2xi32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<1x16x2xi8>
  %weight2 = "tosa.const"() <{values = dense<[[[13, -106], [-120, 93], [65, 86], [10, 81], [-43, -12], [74, -96], [-50, -96], [-12, 122]]]> : tensor<1x8x2xi8>}> : () -> tensor<1x8x2xi8>
  %sums2 = tosa.matmul %x, %weight2, %zero, %zero : (tensor<1x16x8xi8>, tensor<1x8x2xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x16x2xi32>
  %multiplier2 = "tosa.const"() <{values = dense<1217668000> : tensor<1xi32>}> : () -> tensor<1xi32>
  %scaled2 = tosa.rescale %sums2, %multiplier2, %shift, %zero2, %zp {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<1x16x2xi32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<1x16x2xi8>
  %weight3 = "tosa.const"() <{values = dense<[[[-30, -25], [103, -76], [1, -61], [-122, 64], [-112, -56], [0, -4], [-98, 123], [64, 118]]]> : tensor<1x8x2xi8>}> : () -> tensor<1x8x2xi8>
  %sums3 = tosa.matmul %x, %weight3, %zero, %zero : (tensor<1x16x8xi8>, tensor<1x8x2xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x16x2xi32>
  %multiplier3 = "tosa.const"() <{values = dense<1172637943> : tensor<1xi32>}> : () -> tensor<1xi32>
  %scaled3 = tosa.rescale %sums3, %multiplier3, %shift, %zero2, %zp {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<1x16x2xi32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<1x16x2xi8>
  return %scaled, %scaled2, %scaled3 : tensor<1x16x2xi8>, tensor<1x16x2xi8>, tensor<1x16x2xi8>
}
