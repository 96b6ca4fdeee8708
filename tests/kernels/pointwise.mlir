// A pointwise convolution of 4 pixels and 4 channels, with its rescale.
func.func @main(%x: tensor<1x2x2x4xi8>) -> tensor<1x2x2x4xi8> {
  %w = "tosa.const"() {values = dense<[[[[1, -2, 3, -4]]], [[[127, 6, -7, 8]]], [[[-9, 10, -127, 12]]], [[[13, -14, 15, 90]]]]> : tensor<4x1x1x4xi8>} : () -> tensor<4x1x1x4xi8>
  %bias = "tosa.const"() {values = dense<[100, -200, 300, -400]> : tensor<4xi32>} : () -> tensor<4xi32>
  %input_zp = "tosa.const"() {values = dense<-3> : tensor<1xi8>} : () -> tensor<1xi8>
  %weight_zp = "tosa.const"() {values = dense<0> : tensor<1xi8>} : () -> tensor<1xi8>
  %sums = tosa.conv2d %x, %w, %bias, %input_zp, %weight_zp {acc_type = i32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x2x2x4xi8>, tensor<4x1x1x4xi8>, tensor<4xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x2x2x4xi32>
  %multiplier = "tosa.const"() {values = dense<1518500250> : tensor<1xi32>} : () -> tensor<1xi32>
  %shift = "tosa.const"() {values = dense<37> : tensor<1xi8>} : () -> tensor<1xi8>
  %sums_zp = "tosa.const"() {values = dense<0> : tensor<1xi32>} : () -> tensor<1xi32>
  %output_zp = "tosa.const"() {values = dense<5> : tensor<1xi8>} : () -> tensor<1xi8>
  %y = tosa.rescale %sums, %multiplier, %shift, %sums_zp, %output_zp {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<1x2x2x4xi32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<1x2x2x4xi8>
  return %y : tensor<1x2x2x4xi8>
}
