// chip: tiny_npu.toml
func.func @main(%x: tensor<1x5x5x1xi8>) -> tensor<1x3x3x2xi32> {
  %weight = "tosa.const"() <{values = dense<[[[[-7], [3]], [[65], [115]]], [[[-119], [-91]], [[82], [114]]]]> : tensor<2x2x2x1xi8>}> : () -> tensor<2x2x2x1xi8>
  %bias = "tosa.const"() <{values = dense<[-501, -376]> : tensor<2xi32>}> : () -> tensor<2xi32>
  %zp = "tosa.const"() <{values = dense<-3> : tensor<1xi8>}> : () -> tensor<1xi8>
  %zero = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %sums = tosa.conv2d %x, %weight, %bias, %zp, %zero {acc_type = i32, dilation = array<i64: 2, 2>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x5x5x1xi8>, tensor<2x2x2x1xi8>, tensor<2xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x3x3x2xi32>
  return %sums : tensor<1x3x3x2xi32>
}
