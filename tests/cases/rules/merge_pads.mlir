func.func @main(%x: tensor<2x3xi8>) -> tensor<4x7xi8> {
  %padding = tosa.const_shape {values = dense<[1, 0, 0, 2]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %zp = "tosa.const"() <{values = dense<-3> : tensor<1xi8>}> : () -> tensor<1xi8>
  %padded = tosa.pad %x, %padding, %zp : (tensor<2x3xi8>, !tosa.shape<4>, tensor<1xi8>) -> tensor<3x5xi8>
  %padding2 = tosa.const_shape {values = dense<[0, 1, 1, 1]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %padded2 = tosa.pad %padded, %padding2, %zp : (tensor<3x5xi8>, !tosa.shape<4>, tensor<1xi8>) -> tensor<4x7xi8>
  return %padded2 : tensor<4x7xi8>
}
