// The first slice is a result too, so all of it is needed.
func.func @main(%x: tensor<6x8xi8>) -> (tensor<4x5xi8>, tensor<2x3xi8>) {
  %start = tosa.const_shape {values = dense<[1, 2]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %size = tosa.const_shape {values = dense<[4, 5]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %part = tosa.slice %x, %start, %size : (tensor<6x8xi8>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<4x5xi8>
  %start2 = tosa.const_shape {values = dense<[2, 1]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %size2 = tosa.const_shape {values = dense<[2, 3]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %part2 = tosa.slice %part, %start2, %size2 : (tensor<4x5xi8>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<2x3xi8>
  return %part, %part2 : tensor<4x5xi8>, tensor<2x3xi8>
}
