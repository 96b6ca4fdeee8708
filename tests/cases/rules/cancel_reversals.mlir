func.func @main(%x: tensor<2x3xi8>) -> tensor<2x3xi8> {
  %reverse = tosa.reverse %x {axis = 1 : i32} : (tensor<2x3xi8>) -> tensor<2x3xi8>
  %reverse2 = tosa.reverse %reverse {axis = 1 : i32} : (tensor<2x3xi8>) -> tensor<2x3xi8>
  return %reverse2 : tensor<2x3xi8>
}
