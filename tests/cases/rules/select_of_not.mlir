func.func @main(%flags: tensor<2x3xi1>, %x: tensor<2x3xi8>, %x2: tensor<2x3xi8>) -> tensor<2x3xi8> {
  %inverted = tosa.logical_not %flags : (tensor<2x3xi1>) -> tensor<2x3xi1>
  %select = tosa.select %inverted, %x, %x2 : (tensor<2x3xi1>, tensor<2x3xi8>, tensor<2x3xi8>) -> tensor<2x3xi8>
  return %select : tensor<2x3xi8>
}
