// chip: tiny_npu.toml
func.func @main(%x: tensor<1x5x2xi8>) -> tensor<1x3x2xi8> {
  %indices = "tosa.const"() <{values = dense<[[3, 4, 0]]> : tensor<1x3xi32>}> : () -> tensor<1x3xi32>
  %gather = tosa.gather %x, %indices : (tensor<1x5x2xi8>, tensor<1x3xi32>) -> tensor<1x3x2xi8>
  return %gather : tensor<1x3x2xi8>
}
