// -128 comes out as -127.
func.func @main(%x: tensor<256xi8>) -> tensor<256xi8> {
  %zero = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %negate = tosa.negate %x, %zero, %zero : (tensor<256xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<256xi8>
  %negate2 = tosa.negate %negate, %zero, %zero : (tensor<256xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<256xi8>
  return %negate2 : tensor<256xi8>
}
