// chip: tiny_npu.toml
func.func @main(%x: tensor<2x3xi8>) -> (tensor<4x3xi8>, tensor<2x3xi8>) {
  %multiples = tosa.const_shape {values = dense<[2, 1]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %tile = tosa.tile %x, %multiples : (tensor<2x3xi8>, !tosa.shape<2>) -> tensor<4x3xi8>
  %reverse = tosa.reverse %x {axis = 1 : i32} : (tensor<2x3xi8>) -> tensor<2x3xi8>
  return %tile, %reverse : tensor<4x3xi8>, tensor<2x3xi8>
}
