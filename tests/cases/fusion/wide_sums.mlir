// The zero points differ, so the two layers can share their sums but no rescale.
func.func @main(%x: tensor<1x12x12x4xi8>) -> (tensor<1x10x10x3xi8>, tensor<1x10x10x3xi8>) {
  %weight = "tosa.const"() <{values = dense<[[[[-7, 3, 65, 115], [-119, -91, 82, 114], [-64, -48, 94, -20]], [[-58, 84, -62, -23], [37, 13, -106, -120], [93, 65, 86, 10]], [[81, -43, -12, 74], [-96, -50, -96, -12], [122, -93, -30, -25]]], [[[103, -76, 1, -61], [-122, 64, -112, -56], [0, -4, -98, 123]], [[64, 118, -104, 57], [-53, 11, 108, -57], [58, -87, -45, 120]], [[-20, 4, -53, -98], [-19, 31, -11, 71], [-35, 29, 70, 106]]], [[[-19, -117, 56, 7], [95, -10, -34, -112], [-11, 36, 69, 90]], [[-73, 24, 78, -61], [-40, 87, 21, 2], [44, 3, 123, 65]], [[-114, -90, 11, 82], [-110, 47, 66, 73], [95, -79, 14, 77]]]]> : tensor<3x3x3x4xi8>}> : () -> tensor<3x3x3x4xi8>
  %bias = "tosa.const"() <{values = dense<[-284, -617, -41]> : tensor<3xi32>}> : () -> tensor<3xi32>
  %zp = "tosa.const"() <{values = dense<-3> : tensor<1xi8>}> : () -> tensor<1xi8>
  %zero = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %sums = tosa.conv2d %x, %weight, %bias, %zp, %zero {acc_type = i32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x12x12x4xi8>, tensor<3x3x3x4xi8>, tensor<3xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x10x10x3xi32>
  %multiplier = "tosa.const"() <{values = dense<1161308280> : tensor<1xi32>}> : () -> tensor<1xi32>
  %shift = "tosa.const"() <{values = dense<39> : tensor<1xi8>}> : () -> tensor<1xi8>
  %zero2 = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
  %zp2 = "tosa.const"() <{values = dense<5> : tensor<1xi8>}> : () -> tensor<1xi8>
  %scaled = tosa.rescale %sums, %multiplier, %shift, %zero2, %zp2 {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<1x10x10x3xi32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<1x10x10x3xi8>
  %weight2 = "tosa.const"() <{values = dense<[[[[-71, 91, 43, 92], [87, 96, -48, -7], [30, -58, 107, -126]], [[86, 37, -63, 56], [-22, 86, 127, -56], [-8, -73, 49, 36]], [[88, 78, 122, 118], [101, -89, -117, -5], [-40, 101, 76, -20]]], [[[19, 23, 100, -121], [-3, 44, -12, 107], [115, 83, -9, 98]], [[-109, 41, -59, -65], [46, 68, 99, -74], [95, 84, -47, -112]], [[69, 83, -10, -86], [-90, -32, 66, -47], [-119, 49, 62, -82]]], [[[15, -26, 0, -126], [34, -61, 14, -20], [28, -100, -35, 34]], [[68, -30, -121, 57], [1, 39, -87, -18], [98, 94, -47, 34]], [[-106, 79, -59, -40], [119, 11, 96, -77], [66, 127, -108, -65]]]]> : tensor<3x3x3x4xi8>}> : () -> tensor<3x3x3x4xi8>
  %bias2 = "tosa.const"() <{values = dense<[-706, -486, -378]> : tensor<3xi32>}> : () -> tensor<3xi32>
  %sums2 = tosa.conv2d %x, %weight2, %bias2, %zp, %zero {acc_type = i32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x12x12x4xi8>, tensor<3x3x3x4xi8>, tensor<3xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x10x10x3xi32>
  %multiplier2 = "tosa.const"() <{values = dense<1152329065> : tensor<1xi32>}> : () -> tensor<1xi32>
  %zp3 = "tosa.const"() <{values = dense<-9> : tensor<1xi8>}> : () -> tensor<1xi8>
  %scaled2 = tosa.rescale %sums2, %multiplier2, %shift, %zero2, %zp3 {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<1x10x10x3xi32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<1x10x10x3xi8>
  return %scaled, %scaled2 : tensor<1x10x10x3xi8>, tensor<1x10x10x3xi8>
}
