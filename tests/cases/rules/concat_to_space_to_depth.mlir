// The odd columns follow the even ones.
func.func @main(%x: tensor<1x3x8x2xi8>) -> tensor<1x3x4x4xi8> {
  %start = tosa.const_shape {values = dense<[0, 0, 0, 0]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %size = tosa.const_shape {values = dense<[1, 3, 7, 2]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %part = tosa.slice %x, %start, %size : (tensor<1x3x8x2xi8>, !tosa.shape<4>, !tosa.shape<4>) -> tensor<1x3x7x2xi8>
  %pooled = tosa.max_pool2d %part {kernel = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 2>} : (tensor<1x3x7x2xi8>) -> tensor<1x3x4x2xi8>
  %start2 = tosa.const_shape {values = dense<[0, 0, 1, 0]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %size2 = tosa.const_shape {values = dense<[1, 3, 7, 2]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %part2 = tosa.slice %x, %start2, %size2 : (tensor<1x3x8x2xi8>, !tosa.shape<4>, !tosa.shape<4>) -> tensor<1x3x7x2xi8>
  %pooled2 = tosa.max_pool2d %part2 {kernel = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 2>} : (tensor<1x3x7x2xi8>) -> tensor<1x3x4x2xi8>
  %joined = tosa.concat %pooled, %pooled2 {axis = 3 : i32} : (tensor<1x3x4x2xi8>, tensor<1x3x4x2xi8>) -> tensor<1x3x4x4xi8>
  return %joined : tensor<1x3x4x4xi8>
}
