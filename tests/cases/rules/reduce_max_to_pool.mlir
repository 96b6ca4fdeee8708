// chip: tiny_npu.toml
func.func @main(%x: tensor<3x4xi8>) -> tensor<3x1xi8> {
  %reduced = tosa.reduce_max %x {axis = 1 : i32} : (tensor<3x4xi8>) -> tensor<3x1xi8>
  return %reduced : tensor<3x1xi8>
}
