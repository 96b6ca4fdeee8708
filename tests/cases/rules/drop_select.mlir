func.func @main(%x: tensor<2x3xi8>, %x2: tensor<2x3xi8>) -> tensor<2x3xi8> {
  %never = "tosa.const"() <{values = dense<false> : tensor<1x1xi1>}> : () -> tensor<1x1xi1>
  %select = tosa.select %never, %x, %x2 : (tensor<1x1xi1>, tensor<2x3xi8>, tensor<2x3xi8>) -> tensor<2x3xi8>
  return %select : tensor<2x3xi8>
}
