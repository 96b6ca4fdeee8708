// chip: tiny_npu.toml
func.func @main(%x: tensor<8xi8>) -> tensor<8xi32> {
  %cast = tosa.cast %x : (tensor<8xi8>) -> tensor<8xi32>
  return %cast : tensor<8xi32>
}
