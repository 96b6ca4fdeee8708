// A convolution and the residual sum after it are one kernel.
func.func @main(%x: tensor<1x6x6x4xi8>) -> tensor<1x6x6x4xi8> {
  %weight = "tosa.const"() <{values = dense<[[[[-7, 3, 65, 115], [-119, -91, 82, 114], [-64, -48, 94, -20]], [[-58, 84, -62, -23], [37, 13, -106, -120], [93, 65, 86, 10]], [[81, -43, -12, 74], [-96, -50, -96, -12], [122, -93, -30, -25]]], [[[103, -76, 1, -61], [-122, 64, -112, -56], [0, -4, -98, 123]], [[64, 118, -104, 57], [-53, 11, 108, -57], [58, -87, -45, 120]], [[-20, 4, -53, -98], [-19, 31, -11, 71], [-35, 29, 70, 106]]], [[[-19, -117, 56, 7], [95, -10, -34, -112], [-11, 36, 69, 90]], [[-73, 24, 78, -61], [-40, 87, 21, 2], [44, 3, 123, 65]], [[-114, -90, 11, 82], [-110, 47, 66, 73], [95, -79, 14, 77]]], [[[-36, -79, -5, -107], [-71, 91, 43, 92], [87, 96, -48, -7]], [[30, -58, 107, -126], [86, 37, -63, 56], [-22, 86, 127, -56]], [[-8, -73, 49, 36], [88, 78, 122, 118], [101, -89, -117, -5]]]]> : tensor<4x3x3x4xi8>}> : () -> tensor<4x3x3x4xi8>
  %bias = "tosa.const"() <{values = dense<[-310, 789, 594, -154]> : tensor<4xi32>}> : () -> tensor<4xi32>
  %zp = "tosa.const"() <{values = dense<-3> : tensor<1xi8>}> : () -> tensor<1xi8>
  %zero = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %sums = tosa.conv2d %x, %weight, %bias, %zp, %zero {acc_type = i32, dilation = array<i64: 1, 1>, pad = array<i64: 1, 1, 1, 1>, stride = array<i64: 1, 1>} : (tensor<1x6x6x4xi8>, tensor<4x3x3x4xi8>, tensor<4xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x6x6x4xi32>
  %multiplier = "tosa.const"() <{values = dense<1691731982> : tensor<1xi32>}> : () -> tensor<1xi32>
  %shift = "tosa.const"() <{values = dense<39> : tensor<1xi8>}> : () -> tensor<1xi8>
  %zero2 = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
  %zp2 = "tosa.const"() <{values = dense<5> : tensor<1xi8>}> : () -> tensor<1xi8>
  %scaled = tosa.rescale %sums, %multiplier, %shift, %zero2, %zp2 {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<1x6x6x4xi32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<1x6x6x4xi8>
  %multiplier2 = "tosa.const"() <{values = dense<1706714843> : tensor<1xi32>}> : () -> tensor<1xi32>
  %shift2 = "tosa.const"() <{values = dense<20> : tensor<1xi8>}> : () -> tensor<1xi8>
  %scaled2 = tosa.rescale %scaled, %multiplier2, %shift2, %zero, %zero2 {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<1x6x6x4xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>, tensor<1xi32>) -> tensor<1x6x6x4xi32>
  %multiplier3 = "tosa.const"() <{values = dense<2030315415> : tensor<1xi32>}> : () -> tensor<1xi32>
  %scaled3 = tosa.rescale %x, %multiplier3, %shift2, %zero, %zero2 {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<1x6x6x4xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>, tensor<1xi32>) -> tensor<1x6x6x4xi32>
  %add = tosa.add %scaled2, %scaled3 : (tensor<1x6x6x4xi32>, tensor<1x6x6x4xi32>) -> tensor<1x6x6x4xi32>
  %multiplier4 = "tosa.const"() <{values = dense<1100038488> : tensor<1xi32>}> : () -> tensor<1xi32>
  %shift3 = "tosa.const"() <{values = dense<42> : tensor<1xi8>}> : () -> tensor<1xi8>
  %scaled4 = tosa.rescale %add, %multiplier4, %shift3, %zero2, %zp2 {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<1x6x6x4xi32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<1x6x6x4xi8>
  %clamped = tosa.clamp %scaled4 {min_val = -20 : i8, max_val = 100 : i8} : (tensor<1x6x6x4xi8>) -> tensor<1x6x6x4xi8>
  return %clamped : tensor<1x6x6x4xi8>
}
