// Both transforms: with fewer lines than a vector has lanes, with more, and with a height of 1.
func.func @main(%real: tensor<3x8x16xf32>, %imaginary: tensor<3x8x16xf32>, %frames: tensor<19x1x32xf32>)
    -> (tensor<3x8x16xf32>, tensor<3x8x16xf32>, tensor<3x8x9xf32>, tensor<3x8x9xf32>, tensor<19x1x17xf32>, tensor<19x1x17xf32>) {
  %0:2 = "tosa.fft2d"(%real, %imaginary) {inverse = true} : (tensor<3x8x16xf32>, tensor<3x8x16xf32>) -> (tensor<3x8x16xf32>, tensor<3x8x16xf32>)
  %1:2 = "tosa.rfft2d"(%real) : (tensor<3x8x16xf32>) -> (tensor<3x8x9xf32>, tensor<3x8x9xf32>)
  %2:2 = "tosa.rfft2d"(%frames) : (tensor<19x1x32xf32>) -> (tensor<19x1x17xf32>, tensor<19x1x17xf32>)
  return %0#0, %0#1, %1#0, %1#1, %2#0, %2#1 : tensor<3x8x16xf32>, tensor<3x8x16xf32>, tensor<3x8x9xf32>, tensor<3x8x9xf32>, tensor<19x1x17xf32>, tensor<19x1x17xf32>
}
