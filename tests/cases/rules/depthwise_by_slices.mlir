// chip: tiny_npu.toml
// without: depthwise_conv2d
func.func @main(%x: tensor<1x2x2x34xi8>) -> tensor<1x2x2x34xi32> {
  %weight = "tosa.const"() <{values = dense<[[[[-7], [3], [65], [115], [-119], [-91], [82], [114], [-64], [-48], [94], [-20], [-58], [84], [-62], [-23], [37], [13], [-106], [-120], [93], [65], [86], [10], [81], [-43], [-12], [74], [-96], [-50], [-96], [-12], [122], [-93]]]]> : tensor<1x1x34x1xi8>}> : () -> tensor<1x1x34x1xi8>
  %bias = "tosa.const"() <{values = dense<[-233, -194, 807, -593, 5, -475, -960, 500, -876, -439, -4, -30, -766, 961, 498, 923, -815, 449, -414, 82, 849, -446, 452, -678, -355, 939, -158, 32, -414, -768, -151, 247, -89, 553]> : tensor<34xi32>}> : () -> tensor<34xi32>
  %zp = "tosa.const"() <{values = dense<-3> : tensor<1xi8>}> : () -> tensor<1xi8>
  %zero = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %sums = tosa.depthwise_conv2d %x, %weight, %bias, %zp, %zero {acc_type = i32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x2x2x34xi8>, tensor<1x1x34x1xi8>, tensor<34xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x2x2x34xi32>
  return %sums : tensor<1x2x2x34xi32>
}
