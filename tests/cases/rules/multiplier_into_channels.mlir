// chip: tiny_npu.toml
// without: conv2d
func.func @main(%x: tensor<1x3x3x2xi8>) -> tensor<1x2x2x4xi32> {
  %weight = "tosa.const"() <{values = dense<[[[[-7, 3], [65, 115]], [[-119, -91], [82, 114]]], [[[-64, -48], [94, -20]], [[-58, 84], [-62, -23]]]]> : tensor<2x2x2x2xi8>}> : () -> tensor<2x2x2x2xi8>
  %bias = "tosa.const"() <{values = dense<[288, 99, -828, -944]> : tensor<4xi32>}> : () -> tensor<4xi32>
  %zp = "tosa.const"() <{values = dense<-3> : tensor<1xi8>}> : () -> tensor<1xi8>
  %zero = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %sums = tosa.depthwise_conv2d %x, %weight, %bias, %zp, %zero {acc_type = i32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x3x3x2xi8>, tensor<2x2x2x2xi8>, tensor<4xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x2x2x4xi32>
  return %sums : tensor<1x2x2x4xi32>
}
