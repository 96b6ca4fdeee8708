// A float saturates where an integer would wrap, so the second pair stays.
func.func @main(%x: tensor<9xi16>) -> (tensor<9xi8>, tensor<9xi8>) {
  %cast = tosa.cast %x : (tensor<9xi16>) -> tensor<9xi32>
  %cast2 = tosa.cast %cast : (tensor<9xi32>) -> tensor<9xi8>
  %cast3 = tosa.cast %x : (tensor<9xi16>) -> tensor<9xf32>
  %cast4 = tosa.cast %cast3 : (tensor<9xf32>) -> tensor<9xi8>
  return %cast2, %cast4 : tensor<9xi8>, tensor<9xi8>
}
