// An elementwise op on whole vectors and a remainder.
func.func @main(%a: tensor<70xi8>, %b: tensor<70xi8>) -> tensor<70xi8> {
  %0 = tosa.maximum %a, %b : (tensor<70xi8>, tensor<70xi8>) -> tensor<70xi8>
  return %0 : tensor<70xi8>
}
