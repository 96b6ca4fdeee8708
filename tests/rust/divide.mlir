func.func @main(%a: tensor<4096xi32>, %b: tensor<4096xi32>) -> tensor<4096xi32> {
  %0 = tosa.intdiv %a, %b : (tensor<4096xi32>, tensor<4096xi32>) -> tensor<4096xi32>
  return %0 : tensor<4096xi32>
}
