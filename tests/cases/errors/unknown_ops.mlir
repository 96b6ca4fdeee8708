// Every op that cannot be compiled is reported in one run.
func.func @main(%input: tensor<1x4xf32>) -> tensor<1x4xf32> {
  %0 = "tosa.sofmax"(%input) : (tensor<1x4xf32>) -> tensor<1x4xf32>
  %1 = "mhlo.tan"(%0) : (tensor<1x4xf32>) -> tensor<1x4xf32>
  return %1 : tensor<1x4xf32>
}
