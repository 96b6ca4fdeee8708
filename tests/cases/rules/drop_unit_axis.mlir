func.func @main(%x: tensor<4x1xi8>) -> (tensor<4x1xi8>, tensor<4xi32>) {
  %reverse = tosa.reverse %x {axis = 1 : i32} : (tensor<4x1xi8>) -> tensor<4x1xi8>
  %argmax = tosa.argmax %x {axis = 1 : i32} : (tensor<4x1xi8>) -> tensor<4xi32>
  return %reverse, %argmax : tensor<4x1xi8>, tensor<4xi32>
}
