// The windows at the edges hold padding too.
func.func @main(%x: tensor<1x1x1x5xi8>) -> tensor<1x1x1x5xi8> {
  %pooled = tosa.max_pool2d %x {kernel = array<i64: 3, 3>, pad = array<i64: 1, 1, 1, 1>, stride = array<i64: 1, 1>} : (tensor<1x1x1x5xi8>) -> tensor<1x1x1x5xi8>
  return %pooled : tensor<1x1x1x5xi8>
}
