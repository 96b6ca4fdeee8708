func.func @main(%x: tensor<7xi8>) -> tensor<7xi8> {
  %inverted = tosa.bitwise_not %x : (tensor<7xi8>) -> tensor<7xi8>
  %back = tosa.bitwise_not %inverted : (tensor<7xi8>) -> tensor<7xi8>
  return %back : tensor<7xi8>
}
