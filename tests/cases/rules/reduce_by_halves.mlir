// chip: tiny_npu.toml
func.func @main(%x: tensor<2x5xi32>) -> tensor<2x1xi32> {
  %reduced = tosa.reduce_sum %x {axis = 1 : i32} : (tensor<2x5xi32>) -> tensor<2x1xi32>
  return %reduced : tensor<2x1xi32>
}
