// Depthwise layers with so many channels that they are staged in slices, the last of which overlaps.
func.func @main(%input: tensor<1x6x7x203xi8>, %input_2: tensor<1x7x5x131xf32>) -> (tensor<1x6x7x203xi8>, tensor<1x4x3x131xf32>) {
  %seed = "tosa.const"() <{values = dense<"0x3CB56125DDB43BB4A1E4E9253FD86AAAFD4E6E4082BC3FC3817D432FA47B1788BB7535E42F43C8147FADB817502CA05D99F057F90AA5CA0AB1745DDC45FDAF6736C2AA82C838888A006A44A89BEFE3628671AB0E708B9BD1495E92EE8C57535D4187D52DCB"> : tensor<101xi8>}> : () -> tensor<101xi8>
  %times = tosa.const_shape {values = dense<[19]> : tensor<1xindex>} : () -> !tosa.shape<1>
  %repeated = tosa.tile %seed, %times : (tensor<101xi8>, !tosa.shape<1>) -> tensor<1919xi8>
  %start = tosa.const_shape {values = dense<[0]> : tensor<1xindex>} : () -> !tosa.shape<1>
  %size = tosa.const_shape {values = dense<[1827]> : tensor<1xindex>} : () -> !tosa.shape<1>
  %cut = tosa.slice %repeated, %start, %size : (tensor<1919xi8>, !tosa.shape<1>, !tosa.shape<1>) -> tensor<1827xi8>
  %shape = tosa.const_shape {values = dense<[3, 3, 203, 1]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %weight = tosa.reshape %cut, %shape : (tensor<1827xi8>, !tosa.shape<4>) -> tensor<3x3x203x1xi8>
  %bias = "tosa.const"() <{values = dense<-77> : tensor<203xi32>}> : () -> tensor<203xi32>
  %zp = "tosa.const"() <{values = dense<7> : tensor<1xi8>}> : () -> tensor<1xi8>
  %zp_2 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %sums = tosa.depthwise_conv2d %input, %weight, %bias, %zp, %zp_2 {acc_type = i32, dilation = array<i64: 1, 1>, pad = array<i64: 1, 1, 1, 1>, stride = array<i64: 1, 1>} : (tensor<1x6x7x203xi8>, tensor<3x3x203x1xi8>, tensor<203xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x6x7x203xi32>
  %multiplier = "tosa.const"() <{values = dense<1518500250> : tensor<1xi32>}> : () -> tensor<1xi32>
  %shift = "tosa.const"() <{values = dense<38> : tensor<1xi8>}> : () -> tensor<1xi8>
  %zp_3 = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
  %zp_4 = "tosa.const"() <{values = dense<-3> : tensor<1xi8>}> : () -> tensor<1xi8>
  %bytes = tosa.rescale %sums, %multiplier, %shift, %zp_3, %zp_4 {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = DOUBLE_ROUND, scale32 = true} : (tensor<1x6x7x203xi32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<1x6x7x203xi8>
  %seed_2 = "tosa.const"() <{values = dense<"0x0000503D000080BD0000303E000034BE0000F03D000010BD0000103E00002C3E000080BD0000A03C0000E8BD0000603E0000E83D0000103D000080BE000004BE0000A8BD0000543E000034BE000038BE0000043E00005CBE0000203E0000D0BD000060BD000070BE0000783E0000883D0000543E0000F0BD00005C3E000080BC000034BE0000E83D000064BE000074BE000088BD0000343E00002CBE0000803C0000F8BD0000F83D0000A83D000020BD0000D0BD0000303D000024BE0000003D000010BE000014BE0000183E0000F83D0000503D0000F03D0000683E0000443E000040BC0000E8BD0000403C000070BE000074BE0000083E0000F0BD000080BC00006C3E000048BE000078BE000074BE000020BD00002C3E0000A0BC000080BC0000603D000048BE0000803E000040BC00005CBE0000083E0000C03D00006CBE0000403D0000403E00004C3E000018BE000004BE0000F03D0000C03C00000C3E0000003E0000503D0000B0BD000034BE0000483E000048BE000020BD00000C3E00001CBE0000403D0000F83D0000203E0000E8BD"> : tensor<101xf32>}> : () -> tensor<101xf32>
  %times_2 = tosa.const_shape {values = dense<[12]> : tensor<1xindex>} : () -> !tosa.shape<1>
  %repeated_2 = tosa.tile %seed_2, %times_2 : (tensor<101xf32>, !tosa.shape<1>) -> tensor<1212xf32>
  %start_2 = tosa.const_shape {values = dense<[0]> : tensor<1xindex>} : () -> !tosa.shape<1>
  %size_2 = tosa.const_shape {values = dense<[1179]> : tensor<1xindex>} : () -> !tosa.shape<1>
  %cut_2 = tosa.slice %repeated_2, %start_2, %size_2 : (tensor<1212xf32>, !tosa.shape<1>, !tosa.shape<1>) -> tensor<1179xf32>
  %shape_2 = tosa.const_shape {values = dense<[3, 3, 131, 1]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %weight_2 = tosa.reshape %cut_2, %shape_2 : (tensor<1179xf32>, !tosa.shape<4>) -> tensor<3x3x131x1xf32>
  %bias_2 = "tosa.const"() <{values = dense<0.25> : tensor<131xf32>}> : () -> tensor<131xf32>
  %zp_5 = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %floats = tosa.depthwise_conv2d %input_2, %weight_2, %bias_2, %zp_5, %zp_5 {acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 1, 1, 1, 1>, stride = array<i64: 2, 2>} : (tensor<1x7x5x131xf32>, tensor<3x3x131x1xf32>, tensor<131xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x4x3x131xf32>
  return %bytes, %floats : tensor<1x6x7x203xi8>, tensor<1x4x3x131xf32>
}
