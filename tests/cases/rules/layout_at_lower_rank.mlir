// chip: tiny_npu.toml
// Every other row and column.
func.func @main(%x: tensor<1x4x6x2xi8>) -> tensor<1x2x3x2xi8> {
  %shape = tosa.const_shape {values = dense<[1, 2, 2, 3, 2, 2]> : tensor<6xindex>} : () -> !tosa.shape<6>
  %reshaped = tosa.reshape %x, %shape : (tensor<1x4x6x2xi8>, !tosa.shape<6>) -> tensor<1x2x2x3x2x2xi8>
  %start = tosa.const_shape {values = dense<[0, 0, 1, 0, 1, 0]> : tensor<6xindex>} : () -> !tosa.shape<6>
  %size = tosa.const_shape {values = dense<[1, 2, 1, 3, 1, 2]> : tensor<6xindex>} : () -> !tosa.shape<6>
  %part = tosa.slice %reshaped, %start, %size : (tensor<1x2x2x3x2x2xi8>, !tosa.shape<6>, !tosa.shape<6>) -> tensor<1x2x1x3x1x2xi8>
  %shape2 = tosa.const_shape {values = dense<[1, 2, 3, 2]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %reshaped2 = tosa.reshape %part, %shape2 : (tensor<1x2x1x3x1x2xi8>, !tosa.shape<4>) -> tensor<1x2x3x2xi8>
  return %reshaped2 : tensor<1x2x3x2xi8>
}
