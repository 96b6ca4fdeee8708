// The image has one row, so the first and last rows of the kernel meet none.
func.func @main(%x: tensor<1x1x5x1xi8>) -> tensor<1x1x5x2xi32> {
  %weight = "tosa.const"() <{values = dense<[[[[-7], [3], [65]], [[115], [-119], [-91]], [[82], [114], [-64]]], [[[-48], [94], [-20]], [[-58], [84], [-62]], [[-23], [37], [13]]]]> : tensor<2x3x3x1xi8>}> : () -> tensor<2x3x3x1xi8>
  %bias = "tosa.const"() <{values = dense<[-828, -944]> : tensor<2xi32>}> : () -> tensor<2xi32>
  %zp = "tosa.const"() <{values = dense<-3> : tensor<1xi8>}> : () -> tensor<1xi8>
  %zero = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %sums = tosa.conv2d %x, %weight, %bias, %zp, %zero {acc_type = i32, dilation = array<i64: 1, 1>, pad = array<i64: 1, 1, 1, 1>, stride = array<i64: 1, 1>} : (tensor<1x1x5x1xi8>, tensor<2x3x3x1xi8>, tensor<2xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x1x5x2xi32>
  return %sums : tensor<1x1x5x2xi32>
}
