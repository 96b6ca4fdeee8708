// The depthwise convolution and its rescale move down to their clamp, past an unrelated op.
func.func @main(%x: tensor<1x4x4x8xi8>) -> (tensor<1x4x4x8xi8>, tensor<1x4x4x8xi8>) {
  %weight = "tosa.const"() <{values = dense<[[[[127], [-128], [3], [-40], [55], [6], [-77], [8]], [[9], [-1], [64], [30], [-128], [127], [2], [-5]]]]> : tensor<1x2x8x1xi8>}> : () -> tensor<1x2x8x1xi8>
  %bias = "tosa.const"() <{values = dense<[100, -2000, 0, 7, 900, -64, 3000, -1]> : tensor<8xi32>}> : () -> tensor<8xi32>
  %input_zp = "tosa.const"() <{values = dense<-128> : tensor<1xi8>}> : () -> tensor<1xi8>
  %weight_zp = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %sums = tosa.depthwise_conv2d %x, %weight, %bias, %input_zp, %weight_zp {acc_type = i32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 1>, stride = array<i64: 1, 1>} : (tensor<1x4x4x8xi8>, tensor<1x2x8x1xi8>, tensor<8xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x4x4x8xi32>
  %multiplier = "tosa.const"() <{values = dense<1518500250> : tensor<8xi32>}> : () -> tensor<8xi32>
  %shift = "tosa.const"() <{values = dense<[39, 38, 37, 39, 38, 39, 36, 38]> : tensor<8xi8>}> : () -> tensor<8xi8>
  %sums_zp = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
  %output_zp = "tosa.const"() <{values = dense<3> : tensor<1xi8>}> : () -> tensor<1xi8>
  %scaled = tosa.rescale %sums, %multiplier, %shift, %sums_zp, %output_zp {input_unsigned = false, output_unsigned = false, per_channel = true, rounding_mode = DOUBLE_ROUND, scale32 = true} : (tensor<1x4x4x8xi32>, tensor<8xi32>, tensor<8xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<1x4x4x8xi8>
  %other = tosa.bitwise_not %x : (tensor<1x4x4x8xi8>) -> tensor<1x4x4x8xi8>
  %y = tosa.clamp %scaled {max_val = 90 : i8, min_val = 3 : i8} : (tensor<1x4x4x8xi8>) -> tensor<1x4x4x8xi8>
  return %y, %other : tensor<1x4x4x8xi8>, tensor<1x4x4x8xi8>
}
