// chip: tiny_npu.toml
// Depth-to-space.
func.func @main(%x: tensor<1x2x3x8xi8>) -> tensor<1x4x6x2xi8> {
  %shape = tosa.const_shape {values = dense<[1, 2, 3, 2, 2, 2]> : tensor<6xindex>} : () -> !tosa.shape<6>
  %reshaped = tosa.reshape %x, %shape : (tensor<1x2x3x8xi8>, !tosa.shape<6>) -> tensor<1x2x3x2x2x2xi8>
  %turned = tosa.transpose %reshaped {perms = array<i32: 0, 1, 3, 2, 4, 5>} : (tensor<1x2x3x2x2x2xi8>) -> tensor<1x2x2x3x2x2xi8>
  %shape2 = tosa.const_shape {values = dense<[1, 4, 6, 2]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %reshaped2 = tosa.reshape %turned, %shape2 : (tensor<1x2x2x3x2x2xi8>, !tosa.shape<4>) -> tensor<1x4x6x2xi8>
  return %reshaped2 : tensor<1x4x6x2xi8>
}
