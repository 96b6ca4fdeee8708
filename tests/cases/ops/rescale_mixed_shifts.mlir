// Channels whose shifts lie on both sides of 32, where the two roundings part, beside some that give only zero.
func.func @main(%input_1: tensor<1x6x6x2xi8>, %input_2: tensor<1x6x6x2xi8>, %input_3: tensor<1x6x6x2xi8>, %input_4: tensor<1x6x6x2xi8>) -> (tensor<1x6x6x8xi32>, tensor<1x6x6x4xi8>, tensor<1x6x6x8xi32>, tensor<1x6x6x4xi8>) {
  %weight_1 = "tosa.const"() <{values = dense<"0xC23D72A1867004F7E270734BCDF6CD47"> : tensor<8x1x1x2xi8>}> : () -> tensor<8x1x1x2xi8>
  %bias_1 = "tosa.const"() <{values = dense<[-8504, -6902, -3777, -7598, 871, -7984, -172, 6491]> : tensor<8xi32>}> : () -> tensor<8xi32>
  %input_zp_1 = "tosa.const"() <{values = dense<4> : tensor<1xi8>}> : () -> tensor<1xi8>
  %weight_zp_1 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %sums_1 = tosa.conv2d %input_1, %weight_1, %bias_1, %input_zp_1, %weight_zp_1 {acc_type = i32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x6x6x2xi8>, tensor<8x1x1x2xi8>, tensor<8xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x6x6x8xi32>
  %multiplier_1 = "tosa.const"() <{values = dense<[1906124919, 2028558265, 1073741824, 2136495866, 2010392293, 1827316354, 1949004333, 1674362293]> : tensor<8xi32>}> : () -> tensor<8xi32>
  %shift_1 = "tosa.const"() <{values = dense<[29, 31, 32, 33, 36, 39, 50, 62]> : tensor<8xi8>}> : () -> tensor<8xi8>
  %zero_1 = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
  %output_zp_1 = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
  %scaled_1 = tosa.rescale %sums_1, %multiplier_1, %shift_1, %zero_1, %output_zp_1 {input_unsigned = false, output_unsigned = false, per_channel = true, rounding_mode = DOUBLE_ROUND, scale32 = true} : (tensor<1x6x6x8xi32>, tensor<8xi32>, tensor<8xi8>, tensor<1xi32>, tensor<1xi32>) -> tensor<1x6x6x8xi32>
  %weight_2 = "tosa.const"() <{values = dense<"0x33AA335DD4770B68"> : tensor<4x1x1x2xi8>}> : () -> tensor<4x1x1x2xi8>
  %bias_2 = "tosa.const"() <{values = dense<[-5590, -2082, -249, 337]> : tensor<4xi32>}> : () -> tensor<4xi32>
  %input_zp_2 = "tosa.const"() <{values = dense<4> : tensor<1xi8>}> : () -> tensor<1xi8>
  %weight_zp_2 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %sums_2 = tosa.conv2d %input_2, %weight_2, %bias_2, %input_zp_2, %weight_zp_2 {acc_type = i32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x6x6x2xi8>, tensor<4x1x1x2xi8>, tensor<4xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x6x6x4xi32>
  %multiplier_2 = "tosa.const"() <{values = dense<[1340963602, 2112068929, 1073741824, 1116960696]> : tensor<4xi32>}> : () -> tensor<4xi32>
  %shift_2 = "tosa.const"() <{values = dense<[37, 38, 39, 62]> : tensor<4xi8>}> : () -> tensor<4xi8>
  %zero_2 = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
  %output_zp_2 = "tosa.const"() <{values = dense<-3> : tensor<1xi8>}> : () -> tensor<1xi8>
  %scaled_2 = tosa.rescale %sums_2, %multiplier_2, %shift_2, %zero_2, %output_zp_2 {input_unsigned = false, output_unsigned = false, per_channel = true, rounding_mode = DOUBLE_ROUND, scale32 = true} : (tensor<1x6x6x4xi32>, tensor<4xi32>, tensor<4xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<1x6x6x4xi8>
  %weight_3 = "tosa.const"() <{values = dense<"0x609F8C1B1E438CE13817D50E626D7CC8"> : tensor<8x1x1x2xi8>}> : () -> tensor<8x1x1x2xi8>
  %bias_3 = "tosa.const"() <{values = dense<[7561, -1269, -7820, 1147, -8763, -6478, -5458, 8549]> : tensor<8xi32>}> : () -> tensor<8xi32>
  %input_zp_3 = "tosa.const"() <{values = dense<4> : tensor<1xi8>}> : () -> tensor<1xi8>
  %weight_zp_3 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %sums_3 = tosa.conv2d %input_3, %weight_3, %bias_3, %input_zp_3, %weight_zp_3 {acc_type = i32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x6x6x2xi8>, tensor<8x1x1x2xi8>, tensor<8xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x6x6x8xi32>
  %multiplier_3 = "tosa.const"() <{values = dense<[1141125044, 1073741824, 1164872049, 1847258102, 2062463983, 1294015283, 1999718633, 1584060416]> : tensor<8xi32>}> : () -> tensor<8xi32>
  %shift_3 = "tosa.const"() <{values = dense<[29, 31, 32, 33, 36, 39, 50, 62]> : tensor<8xi8>}> : () -> tensor<8xi8>
  %zero_3 = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
  %output_zp_3 = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
  %scaled_3 = tosa.rescale %sums_3, %multiplier_3, %shift_3, %zero_3, %output_zp_3 {input_unsigned = false, output_unsigned = false, per_channel = true, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<1x6x6x8xi32>, tensor<8xi32>, tensor<8xi8>, tensor<1xi32>, tensor<1xi32>) -> tensor<1x6x6x8xi32>
  %weight_4 = "tosa.const"() <{values = dense<"0x06CE0DD7834AEB7D"> : tensor<4x1x1x2xi8>}> : () -> tensor<4x1x1x2xi8>
  %bias_4 = "tosa.const"() <{values = dense<[1317, -8343, 3337, -4634]> : tensor<4xi32>}> : () -> tensor<4xi32>
  %input_zp_4 = "tosa.const"() <{values = dense<4> : tensor<1xi8>}> : () -> tensor<1xi8>
  %weight_zp_4 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %sums_4 = tosa.conv2d %input_4, %weight_4, %bias_4, %input_zp_4, %weight_zp_4 {acc_type = i32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x6x6x2xi8>, tensor<4x1x1x2xi8>, tensor<4xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x6x6x4xi32>
  %multiplier_4 = "tosa.const"() <{values = dense<[1202763738, 1830895131, 1073741824, 1203829510]> : tensor<4xi32>}> : () -> tensor<4xi32>
  %shift_4 = "tosa.const"() <{values = dense<[37, 38, 39, 62]> : tensor<4xi8>}> : () -> tensor<4xi8>
  %zero_4 = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
  %output_zp_4 = "tosa.const"() <{values = dense<-3> : tensor<1xi8>}> : () -> tensor<1xi8>
  %scaled_4 = tosa.rescale %sums_4, %multiplier_4, %shift_4, %zero_4, %output_zp_4 {input_unsigned = false, output_unsigned = false, per_channel = true, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<1x6x6x4xi32>, tensor<4xi32>, tensor<4xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<1x6x6x4xi8>
  return %scaled_1, %scaled_2, %scaled_3, %scaled_4 : tensor<1x6x6x8xi32>, tensor<1x6x6x4xi8>, tensor<1x6x6x8xi32>, tensor<1x6x6x4xi8>
}
