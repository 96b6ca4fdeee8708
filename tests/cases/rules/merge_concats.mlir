func.func @main(%x: tensor<2x1xi8>, %x2: tensor<2x2xi8>, %x3: tensor<2x3xi8>) -> tensor<2x6xi8> {
  %joined = tosa.concat %x, %x2 {axis = 1 : i32} : (tensor<2x1xi8>, tensor<2x2xi8>) -> tensor<2x3xi8>
  %joined2 = tosa.concat %joined, %x3 {axis = 1 : i32} : (tensor<2x3xi8>, tensor<2x3xi8>) -> tensor<2x6xi8>
  return %joined2 : tensor<2x6xi8>
}
