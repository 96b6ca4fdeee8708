// With a shift of 3, the neutral factor is 8.
func.func @main(%x: tensor<2x4xi32>) -> tensor<2x4xi32> {
  %zeros = "tosa.const"() <{values = dense<0> : tensor<1x1xi32>}> : () -> tensor<1x1xi32>
  %add = tosa.add %zeros, %x : (tensor<1x1xi32>, tensor<2x4xi32>) -> tensor<2x4xi32>
  %eight = "tosa.const"() <{values = dense<8> : tensor<1x1xi32>}> : () -> tensor<1x1xi32>
  %shift = "tosa.const"() <{values = dense<3> : tensor<1xi8>}> : () -> tensor<1xi8>
  %mul = tosa.mul %add, %eight, %shift : (tensor<2x4xi32>, tensor<1x1xi32>, tensor<1xi8>) -> tensor<2x4xi32>
  return %mul : tensor<2x4xi32>
}
