func.func @main(%x: tensor<9xf32>) -> tensor<9xf32> {
  %floor = tosa.floor %x : (tensor<9xf32>) -> tensor<9xf32>
  %ceil = tosa.ceil %floor : (tensor<9xf32>) -> tensor<9xf32>
  return %ceil : tensor<9xf32>
}
