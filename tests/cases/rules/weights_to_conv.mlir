func.func @main(%x: tensor<1x4x3xf32>) -> tensor<1x4x2xf32> {
  %weight = "tosa.const"() <{values = dense<[[[0.0, 0.0], [1.0, 2.0], [-2.0, -1.5]]]> : tensor<1x3x2xf32>}> : () -> tensor<1x3x2xf32>
  %zero = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %sums = tosa.matmul %x, %weight, %zero, %zero : (tensor<1x4x3xf32>, tensor<1x3x2xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x4x2xf32>
  %bias = "tosa.const"() <{values = dense<[[[1.25, 2.0]]]> : tensor<1x1x2xf32>}> : () -> tensor<1x1x2xf32>
  %add = tosa.add %sums, %bias : (tensor<1x4x2xf32>, tensor<1x1x2xf32>) -> tensor<1x4x2xf32>
  return %add : tensor<1x4x2xf32>
}
