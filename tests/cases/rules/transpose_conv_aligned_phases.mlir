// A kernel of 4 at stride 2 takes 3 taps for each phase, and then needs no crop.
// without: slice
// without: pad
// without: concat
func.func @main(%x: tensor<1x4x8x1xi8>) -> tensor<1x8x8x2xi32> {
  %weight = "tosa.const"() <{values = dense<[[[[-107]], [[54]], [[-86]], [[18]]], [[[39]], [[-119]], [[37]], [[19]]]]> : tensor<2x4x1x1xi8>}> : () -> tensor<2x4x1x1xi8>
  %bias = "tosa.const"() <{values = dense<[36, -50]> : tensor<2xi32>}> : () -> tensor<2xi32>
  %input_zp = "tosa.const"() <{values = dense<-7> : tensor<1xi8>}> : () -> tensor<1xi8>
  %weight_zp = "tosa.const"() <{values = dense<2> : tensor<1xi8>}> : () -> tensor<1xi8>
  %sums = tosa.transpose_conv2d %x, %weight, %bias, %input_zp, %weight_zp {acc_type = i32, out_pad = array<i64: -1, -1, 0, 0>, stride = array<i64: 2, 1>} : (tensor<1x4x8x1xi8>, tensor<2x4x1x1xi8>, tensor<2xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x8x8x2xi32>
  return %sums : tensor<1x8x8x2xi32>
}
