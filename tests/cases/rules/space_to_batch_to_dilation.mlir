func.func @main(%x: tensor<1x8x8x2xi8>) -> tensor<1x6x6x2xi8> {
  %shape = tosa.const_shape {values = dense<[1, 4, 2, 4, 2, 2]> : tensor<6xindex>} : () -> !tosa.shape<6>
  %reshaped = tosa.reshape %x, %shape : (tensor<1x8x8x2xi8>, !tosa.shape<6>) -> tensor<1x4x2x4x2x2xi8>
  %turned = tosa.transpose %reshaped {perms = array<i32: 2, 4, 0, 1, 3, 5>} : (tensor<1x4x2x4x2x2xi8>) -> tensor<2x2x1x4x4x2xi8>
  %shape2 = tosa.const_shape {values = dense<[4, 4, 4, 2]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %reshaped2 = tosa.reshape %turned, %shape2 : (tensor<2x2x1x4x4x2xi8>, !tosa.shape<4>) -> tensor<4x4x4x2xi8>
  %weight = "tosa.const"() <{values = dense<[[[[-7, 3], [65, 115]], [[-119, -91], [82, 114]]], [[[-64, -48], [94, -20]], [[-58, 84], [-62, -23]]]]> : tensor<2x2x2x2xi8>}> : () -> tensor<2x2x2x2xi8>
  %bias = "tosa.const"() <{values = dense<[288, 99]> : tensor<2xi32>}> : () -> tensor<2xi32>
  %zp = "tosa.const"() <{values = dense<-3> : tensor<1xi8>}> : () -> tensor<1xi8>
  %zero = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %sums = tosa.conv2d %reshaped2, %weight, %bias, %zp, %zero {acc_type = i32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<4x4x4x2xi8>, tensor<2x2x2x2xi8>, tensor<2xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<4x3x3x2xi32>
  %multiplier = "tosa.const"() <{values = dense<1165803672> : tensor<1xi32>}> : () -> tensor<1xi32>
  %shift = "tosa.const"() <{values = dense<39> : tensor<1xi8>}> : () -> tensor<1xi8>
  %zero2 = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
  %zp2 = "tosa.const"() <{values = dense<5> : tensor<1xi8>}> : () -> tensor<1xi8>
  %scaled = tosa.rescale %sums, %multiplier, %shift, %zero2, %zp2 {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<4x3x3x2xi32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<4x3x3x2xi8>
  %shape3 = tosa.const_shape {values = dense<[2, 2, 1, 3, 3, 2]> : tensor<6xindex>} : () -> !tosa.shape<6>
  %reshaped3 = tosa.reshape %scaled, %shape3 : (tensor<4x3x3x2xi8>, !tosa.shape<6>) -> tensor<2x2x1x3x3x2xi8>
  %turned2 = tosa.transpose %reshaped3 {perms = array<i32: 2, 3, 0, 4, 1, 5>} : (tensor<2x2x1x3x3x2xi8>) -> tensor<1x3x2x3x2x2xi8>
  %shape4 = tosa.const_shape {values = dense<[1, 6, 6, 2]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %reshaped4 = tosa.reshape %turned2, %shape4 : (tensor<1x3x2x3x2x2xi8>, !tosa.shape<4>) -> tensor<1x6x6x2xi8>
  return %reshaped4 : tensor<1x6x6x2xi8>
}
