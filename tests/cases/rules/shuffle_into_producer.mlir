func.func @main(%x: tensor<1x2x2x2xi8>) -> tensor<1x2x2x6xi8> {
  %weight = "tosa.const"() <{values = dense<[[[[-7, 3]]], [[[65, 115]]], [[[-119, -91]]], [[[82, 114]]], [[[-64, -48]]], [[[94, -20]]]]> : tensor<6x1x1x2xi8>}> : () -> tensor<6x1x1x2xi8>
  %bias = "tosa.const"() <{values = dense<[-453, 655, -486, -182, 288, 99]> : tensor<6xi32>}> : () -> tensor<6xi32>
  %zp = "tosa.const"() <{values = dense<-3> : tensor<1xi8>}> : () -> tensor<1xi8>
  %zero = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %sums = tosa.conv2d %x, %weight, %bias, %zp, %zero {acc_type = i32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x2x2x2xi8>, tensor<6x1x1x2xi8>, tensor<6xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x2x2x6xi32>
  %multiplier = "tosa.const"() <{values = dense<[1165803672, 1103333196, 2003160205, 1882820363, 1973413673, 1651568806]> : tensor<6xi32>}> : () -> tensor<6xi32>
  %shift = "tosa.const"() <{values = dense<[39, 39, 39, 39, 39, 39]> : tensor<6xi8>}> : () -> tensor<6xi8>
  %zero2 = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
  %zp2 = "tosa.const"() <{values = dense<5> : tensor<1xi8>}> : () -> tensor<1xi8>
  %scaled = tosa.rescale %sums, %multiplier, %shift, %zero2, %zp2 {input_unsigned = false, output_unsigned = false, per_channel = true, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<1x2x2x6xi32>, tensor<6xi32>, tensor<6xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<1x2x2x6xi8>
  %shape = tosa.const_shape {values = dense<[1, 2, 2, 2, 3]> : tensor<5xindex>} : () -> !tosa.shape<5>
  %reshaped = tosa.reshape %scaled, %shape : (tensor<1x2x2x6xi8>, !tosa.shape<5>) -> tensor<1x2x2x2x3xi8>
  %turned = tosa.transpose %reshaped {perms = array<i32: 0, 1, 2, 4, 3>} : (tensor<1x2x2x2x3xi8>) -> tensor<1x2x2x3x2xi8>
  %shape2 = tosa.const_shape {values = dense<[1, 2, 2, 6]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %reshaped2 = tosa.reshape %turned, %shape2 : (tensor<1x2x2x3x2xi8>, !tosa.shape<4>) -> tensor<1x2x2x6xi8>
  return %reshaped2 : tensor<1x2x2x6xi8>
}
