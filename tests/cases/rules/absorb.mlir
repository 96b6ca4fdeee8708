func.func @main(%x: tensor<2x4xi32>) -> tensor<2x4xi32> {
  %zeros = "tosa.const"() <{values = dense<0> : tensor<1x1xi32>}> : () -> tensor<1x1xi32>
  %shift = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %mul = tosa.mul %x, %zeros, %shift : (tensor<2x4xi32>, tensor<1x1xi32>, tensor<1xi8>) -> tensor<2x4xi32>
  return %mul : tensor<2x4xi32>
}
