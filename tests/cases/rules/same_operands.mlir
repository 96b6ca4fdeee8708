// A NaN is not equal to itself, so the floats are still compared.
func.func @main(%x: tensor<6xi32>, %x2: tensor<6xf32>) -> (tensor<6xi1>, tensor<6xi1>) {
  %equal = tosa.equal %x, %x : (tensor<6xi32>, tensor<6xi32>) -> tensor<6xi1>
  %equal2 = tosa.equal %x2, %x2 : (tensor<6xf32>, tensor<6xf32>) -> tensor<6xi1>
  return %equal, %equal2 : tensor<6xi1>, tensor<6xi1>
}
