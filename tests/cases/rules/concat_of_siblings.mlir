// The rescales have different multipliers, and become one with a scale for each channel.
func.func @main(%x: tensor<1x4x4x3xi8>) -> tensor<1x4x4x5xi8> {
  %weight = "tosa.const"() <{values = dense<[[[[-7, 3, 65]]], [[[115, -119, -91]]]]> : tensor<2x1x1x3xi8>}> : () -> tensor<2x1x1x3xi8>
  %bias = "tosa.const"() <{values = dense<[646, 897]> : tensor<2xi32>}> : () -> tensor<2xi32>
  %zp = "tosa.const"() <{values = dense<-3> : tensor<1xi8>}> : () -> tensor<1xi8>
  %zero = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %sums = tosa.conv2d %x, %weight, %bias, %zp, %zero {acc_type = i32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x4x4x3xi8>, tensor<2x1x1x3xi8>, tensor<2xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x4x4x2xi32>
  %multiplier = "tosa.const"() <{values = dense<1341349034> : tensor<1xi32>}> : () -> tensor<1xi32>
  %shift = "tosa.const"() <{values = dense<39> : tensor<1xi8>}> : () -> tensor<1xi8>
  %zero2 = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
  %zp2 = "tosa.const"() <{values = dense<5> : tensor<1xi8>}> : () -> tensor<1xi8>
  %scaled = tosa.rescale %sums, %multiplier, %shift, %zero2, %zp2 {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<1x4x4x2xi32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<1x4x4x2xi8>
  %weight2 = "tosa.const"() <{values = dense<[[[[-48, 94, -20]]], [[[-58, 84, -62]]], [[[-23, 37, 13]]]]> : tensor<3x1x1x3xi8>}> : () -> tensor<3x1x1x3xi8>
  %bias2 = "tosa.const"() <{values = dense<[-828, -944, 731]> : tensor<3xi32>}> : () -> tensor<3xi32>
  %sums2 = tosa.conv2d %x, %weight2, %bias2, %zp, %zero {acc_type = i32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x4x4x3xi8>, tensor<3x1x1x3xi8>, tensor<3xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x4x4x3xi32>
  %multiplier2 = "tosa.const"() <{values = dense<1882820363> : tensor<1xi32>}> : () -> tensor<1xi32>
  %scaled2 = tosa.rescale %sums2, %multiplier2, %shift, %zero2, %zp2 {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<1x4x4x3xi32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<1x4x4x3xi8>
  %joined = tosa.concat %scaled, %scaled2 {axis = 3 : i32} : (tensor<1x4x4x2xi8>, tensor<1x4x4x3xi8>) -> tensor<1x4x4x5xi8>
  return %joined : tensor<1x4x4x5xi8>
}
