// A batch through two branches, which write to one tensor.
func.func @main(%input: tensor<96x16x16x1xi8>) -> tensor<96x2x2x64xi8> {
  %weight = "tosa.const"() <{values = dense<"0xC81CF02659DF90DD1A7B699D09097A1C9884ADF7E5E07B08E8D0F6E429DF4F6D8C33DABED3354AD355FD816B08FF50A5"> : tensor<48x1x1x1xi8>}> : () -> tensor<48x1x1x1xi8>
  %bias = "tosa.const"() <{values = dense<-77> : tensor<48xi32>}> : () -> tensor<48xi32>
  %zp = "tosa.const"() <{values = dense<1> : tensor<1xi8>}> : () -> tensor<1xi8>
  %zp_2 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %sums = tosa.conv2d %input, %weight, %bias, %zp, %zp_2 {acc_type = i32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<96x16x16x1xi8>, tensor<48x1x1x1xi8>, tensor<48xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<96x16x16x48xi32>
  %multiplier = "tosa.const"() <{values = dense<1518500250> : tensor<1xi32>}> : () -> tensor<1xi32>
  %shift = "tosa.const"() <{values = dense<37> : tensor<1xi8>}> : () -> tensor<1xi8>
  %zp_3 = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
  %zp_4 = "tosa.const"() <{values = dense<-3> : tensor<1xi8>}> : () -> tensor<1xi8>
  %stem = tosa.rescale %sums, %multiplier, %shift, %zp_3, %zp_4 {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = DOUBLE_ROUND, scale32 = true} : (tensor<96x16x16x48xi32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<96x16x16x48xi8>
  %seed = "tosa.const"() <{values = dense<"0xA5C8EDC45AEB485E6DCDDC662F850F0C1D5EB19C331628AFBBCA307114EEA4975EE0F9D929BF8A8BA99C36045618BD815B2F9C838E183EDB50352136BCFE30D05BE4E57603266775520005101BE20AEC47E278901A38723C694F0D591732E4787C3D8796C0"> : tensor<101xi8>}> : () -> tensor<101xi8>
  %times = tosa.const_shape {values = dense<[8]> : tensor<1xindex>} : () -> !tosa.shape<1>
  %repeated = tosa.tile %seed, %times : (tensor<101xi8>, !tosa.shape<1>) -> tensor<808xi8>
  %start = tosa.const_shape {values = dense<[0]> : tensor<1xindex>} : () -> !tosa.shape<1>
  %size = tosa.const_shape {values = dense<[768]> : tensor<1xindex>} : () -> !tosa.shape<1>
  %cut = tosa.slice %repeated, %start, %size : (tensor<808xi8>, !tosa.shape<1>, !tosa.shape<1>) -> tensor<768xi8>
  %shape = tosa.const_shape {values = dense<[16, 1, 1, 48]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %weight_2 = tosa.reshape %cut, %shape : (tensor<768xi8>, !tosa.shape<4>) -> tensor<16x1x1x48xi8>
  %bias_2 = "tosa.const"() <{values = dense<-77> : tensor<16xi32>}> : () -> tensor<16xi32>
  %sums_2 = tosa.conv2d %stem, %weight_2, %bias_2, %zp_4, %zp_2 {acc_type = i32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<96x16x16x48xi8>, tensor<16x1x1x48xi8>, tensor<16xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<96x16x16x16xi32>
  %shift_2 = "tosa.const"() <{values = dense<40> : tensor<1xi8>}> : () -> tensor<1xi8>
  %zp_5 = "tosa.const"() <{values = dense<5> : tensor<1xi8>}> : () -> tensor<1xi8>
  %left = tosa.rescale %sums_2, %multiplier, %shift_2, %zp_3, %zp_5 {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = DOUBLE_ROUND, scale32 = true} : (tensor<96x16x16x16xi32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<96x16x16x16xi8>
  %right = tosa.max_pool2d %stem {kernel = array<i64: 2, 1>, pad = array<i64: 1, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<96x16x16x48xi8>) -> tensor<96x16x16x48xi8>
  %joined = tosa.concat %left, %right {axis = 3 : i32} : (tensor<96x16x16x16xi8>, tensor<96x16x16x48xi8>) -> tensor<96x16x16x64xi8>
  %pooled = tosa.max_pool2d %joined {kernel = array<i64: 8, 8>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 8, 8>} : (tensor<96x16x16x64xi8>) -> tensor<96x2x2x64xi8>
  return %pooled : tensor<96x2x2x64xi8>
}
