// Two steps of a causal convolution are read, in two of its channels.
func.func @main(%x: tensor<1x1x12x2xi8>) -> tensor<1x1x2x2xi32> {
  %weight = "tosa.const"() <{values = dense<[[[[-7, 3], [65, 115], [-119, -91]]], [[[82, 114], [-64, -48], [94, -20]]], [[[-58, 84], [-62, -23], [37, 13]]], [[[-106, -120], [93, 65], [86, 10]]]]> : tensor<4x1x3x2xi8>}> : () -> tensor<4x1x3x2xi8>
  %bias = "tosa.const"() <{values = dense<[635, -340, -95, 577]> : tensor<4xi32>}> : () -> tensor<4xi32>
  %zp = "tosa.const"() <{values = dense<-3> : tensor<1xi8>}> : () -> tensor<1xi8>
  %zero = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %sums = tosa.conv2d %x, %weight, %bias, %zp, %zero {acc_type = i32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 2, 0>, stride = array<i64: 1, 1>} : (tensor<1x1x12x2xi8>, tensor<4x1x3x2xi8>, tensor<4xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x1x12x4xi32>
  %start = tosa.const_shape {values = dense<[0, 0, 10, 1]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %size = tosa.const_shape {values = dense<[1, 1, 2, 2]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %part = tosa.slice %sums, %start, %size : (tensor<1x1x12x4xi32>, !tosa.shape<4>, !tosa.shape<4>) -> tensor<1x1x2x2xi32>
  return %part : tensor<1x1x2x2xi32>
}
