// Space-to-depth and a 1x1 convolution are a 2x2 one at stride 2.
func.func @main(%x: tensor<1x4x6x2xi8>) -> tensor<1x2x3x2xi32> {
  %shape = tosa.const_shape {values = dense<[1, 2, 2, 3, 2, 2]> : tensor<6xindex>} : () -> !tosa.shape<6>
  %reshaped = tosa.reshape %x, %shape : (tensor<1x4x6x2xi8>, !tosa.shape<6>) -> tensor<1x2x2x3x2x2xi8>
  %turned = tosa.transpose %reshaped {perms = array<i32: 0, 1, 3, 2, 4, 5>} : (tensor<1x2x2x3x2x2xi8>) -> tensor<1x2x3x2x2x2xi8>
  %shape2 = tosa.const_shape {values = dense<[1, 2, 3, 8]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %reshaped2 = tosa.reshape %turned, %shape2 : (tensor<1x2x3x2x2x2xi8>, !tosa.shape<4>) -> tensor<1x2x3x8xi8>
  %weight = "tosa.const"() <{values = dense<[[[[-7, 3, 65, 115, -119, -91, 82, 114]]], [[[-64, -48, 94, -20, -58, 84, -62, -23]]]]> : tensor<2x1x1x8xi8>}> : () -> tensor<2x1x1x8xi8>
  %bias = "tosa.const"() <{values = dense<[288, 99]> : tensor<2xi32>}> : () -> tensor<2xi32>
  %zp = "tosa.const"() <{values = dense<-3> : tensor<1xi8>}> : () -> tensor<1xi8>
  %zero = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %sums = tosa.conv2d %reshaped2, %weight, %bias, %zp, %zero {acc_type = i32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x2x3x8xi8>, tensor<2x1x1x8xi8>, tensor<2xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x2x3x2xi32>
  return %sums : tensor<1x2x3x2xi32>
}
