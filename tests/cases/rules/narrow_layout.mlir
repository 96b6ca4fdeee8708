// The slice keeps a part of the padding.
func.func @main(%x: tensor<8x6xi8>) -> tensor<3x2xi8> {
  %turned = tosa.transpose %x {perms = array<i32: 1, 0>} : (tensor<8x6xi8>) -> tensor<6x8xi8>
  %padding = tosa.const_shape {values = dense<[2, 2, 1, 1]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %zp = "tosa.const"() <{values = dense<-3> : tensor<1xi8>}> : () -> tensor<1xi8>
  %padded = tosa.pad %turned, %padding, %zp : (tensor<6x8xi8>, !tosa.shape<4>, tensor<1xi8>) -> tensor<10x10xi8>
  %start = tosa.const_shape {values = dense<[1, 4]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %size = tosa.const_shape {values = dense<[3, 2]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %part = tosa.slice %padded, %start, %size : (tensor<10x10xi8>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<3x2xi8>
  return %part : tensor<3x2xi8>
}
