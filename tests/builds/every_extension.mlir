// Large enough for every target to use all of its extensions.
func.func @main(%x: tensor<1x32x256xi8>) -> tensor<1x32x32xi32> {
  %w = "tosa.const"() {values = dense<3> : tensor<1x256x32xi8>} : () -> tensor<1x256x32xi8>
  %zero = "tosa.const"() {values = dense<0> : tensor<1xi8>} : () -> tensor<1xi8>
  %y = tosa.matmul %x, %w, %zero, %zero
    : (tensor<1x32x256xi8>, tensor<1x256x32xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x32x32xi32>
  return %y : tensor<1x32x32xi32>
}
