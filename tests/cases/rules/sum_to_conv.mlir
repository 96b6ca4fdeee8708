// chip: tiny_npu.toml
func.func @main(%x: tensor<1x3x3x2xi8>) -> tensor<1x1x1x2xi32> {
  %cast = tosa.cast %x : (tensor<1x3x3x2xi8>) -> tensor<1x3x3x2xi32>
  %reduced = tosa.reduce_sum %cast {axis = 1 : i32} : (tensor<1x3x3x2xi32>) -> tensor<1x1x3x2xi32>
  %reduced2 = tosa.reduce_sum %reduced {axis = 2 : i32} : (tensor<1x1x3x2xi32>) -> tensor<1x1x1x2xi32>
  return %reduced2 : tensor<1x1x1x2xi32>
}
