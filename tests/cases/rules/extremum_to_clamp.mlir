// ReLU6, as some exporters write it.
func.func @main(%x: tensor<2x8xf32>) -> tensor<2x8xf32> {
  %low = "tosa.const"() <{values = dense<0.0> : tensor<1x1xf32>}> : () -> tensor<1x1xf32>
  %maximum = tosa.maximum %x, %low : (tensor<2x8xf32>, tensor<1x1xf32>) -> tensor<2x8xf32>
  %high = "tosa.const"() <{values = dense<6.0> : tensor<1x1xf32>}> : () -> tensor<1x1xf32>
  %minimum = tosa.minimum %maximum, %high : (tensor<2x8xf32>, tensor<1x1xf32>) -> tensor<2x8xf32>
  return %minimum : tensor<2x8xf32>
}
