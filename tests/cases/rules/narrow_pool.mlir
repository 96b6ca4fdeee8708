// Only the windows of the last row are read, and of those one channel.
func.func @main(%x: tensor<1x6x6x4xi8>) -> tensor<1x1x6x1xi8> {
  %pooled = tosa.max_pool2d %x {kernel = array<i64: 3, 3>, pad = array<i64: 1, 1, 1, 1>, stride = array<i64: 1, 1>} : (tensor<1x6x6x4xi8>) -> tensor<1x6x6x4xi8>
  %start = tosa.const_shape {values = dense<[0, 5, 0, 2]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %size = tosa.const_shape {values = dense<[1, 1, 6, 1]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %part = tosa.slice %pooled, %start, %size : (tensor<1x6x6x4xi8>, !tosa.shape<4>, !tosa.shape<4>) -> tensor<1x1x6x1xi8>
  return %part : tensor<1x1x6x1xi8>
}
