// chip: tiny_npu.toml
func.func @main(%x: tensor<1x8x8x2xi8>) -> tensor<1x4x2x2xi8> {
  %pooled = tosa.max_pool2d %x {kernel = array<i64: 3, 4>, pad = array<i64: 0, 1, 0, 0>, stride = array<i64: 2, 4>} : (tensor<1x8x8x2xi8>) -> tensor<1x4x2x2xi8>
  return %pooled : tensor<1x4x2x2xi8>
}
