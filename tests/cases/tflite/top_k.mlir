// What TOSA has no op for is one of tosaka's own custom ops.
func.func @main(%scores: tensor<3x50xi8>) -> tensor<3x7xi32> {
  %0 = "tosa.custom"(%scores) {domain_name = "tosaka", implementation_attrs = "", operator_name = "top_k"} : (tensor<3x50xi8>) -> tensor<3x7xi32>
  return %0 : tensor<3x7xi32>
}
