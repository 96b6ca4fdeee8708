// The image is large enough for reading it in place to pay.
// target: x86-avx2
func.func @main(%input: tensor<1x32x32x1xf32>) -> tensor<1x32x32x16xf32> {
  %weight = "tosa.const"() <{values = dense<0.5> : tensor<16x1x1x1xf32>}> : () -> tensor<16x1x1x1xf32>
  %bias = "tosa.const"() <{values = dense<0.25> : tensor<16xf32>}> : () -> tensor<16xf32>
  %zp = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %x = tosa.conv2d %input, %weight, %bias, %zp, %zp {acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x32x32x1xf32>, tensor<16x1x1x1xf32>, tensor<16xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x32x32x16xf32>
  %taps = "tosa.const"() <{values = dense<-0.25> : tensor<3x3x16x1xf32>}> : () -> tensor<3x3x16x1xf32>
  %y = tosa.depthwise_conv2d %x, %taps, %bias, %zp, %zp {acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 1, 1, 1, 1>, stride = array<i64: 1, 1>} : (tensor<1x32x32x16xf32>, tensor<3x3x16x1xf32>, tensor<16xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x32x32x16xf32>
  return %y : tensor<1x32x32x16xf32>
}
