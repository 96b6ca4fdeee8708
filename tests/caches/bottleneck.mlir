// Expands, filters and projects. The bands of the first two overlap.
func.func @main(%input: tensor<1x192x160x4xi8>) -> tensor<1x96x80x4xi32> {
  %seed = "tosa.const"() <{values = dense<"0xBEC00239089C61F471F76DD9D2043CE75B8F97092E55F43DB8826F25BF2E6B7D46A81D7AEC5A0296A5392D5B3C03E4B300C104C9A8E2A8D53EA4C2050858BC421148625FFDAAC2EB3CF7FF0841D36B345744C50E30A82AD248A144BA17DA8E7EE588627FA1"> : tensor<101xi8>}> : () -> tensor<101xi8>
  %times = tosa.const_shape {values = dense<[4]> : tensor<1xindex>} : () -> !tosa.shape<1>
  %repeated = tosa.tile %seed, %times : (tensor<101xi8>, !tosa.shape<1>) -> tensor<404xi8>
  %start = tosa.const_shape {values = dense<[0]> : tensor<1xindex>} : () -> !tosa.shape<1>
  %size = tosa.const_shape {values = dense<[384]> : tensor<1xindex>} : () -> !tosa.shape<1>
  %cut = tosa.slice %repeated, %start, %size : (tensor<404xi8>, !tosa.shape<1>, !tosa.shape<1>) -> tensor<384xi8>
  %shape = tosa.const_shape {values = dense<[96, 1, 1, 4]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %weight = tosa.reshape %cut, %shape : (tensor<384xi8>, !tosa.shape<4>) -> tensor<96x1x1x4xi8>
  %bias = "tosa.const"() <{values = dense<-77> : tensor<96xi32>}> : () -> tensor<96xi32>
  %zp = "tosa.const"() <{values = dense<1> : tensor<1xi8>}> : () -> tensor<1xi8>
  %zp_2 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %sums = tosa.conv2d %input, %weight, %bias, %zp, %zp_2 {acc_type = i32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x192x160x4xi8>, tensor<96x1x1x4xi8>, tensor<96xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x192x160x96xi32>
  %multiplier = "tosa.const"() <{values = dense<1518500250> : tensor<1xi32>}> : () -> tensor<1xi32>
  %shift = "tosa.const"() <{values = dense<38> : tensor<1xi8>}> : () -> tensor<1xi8>
  %zp_3 = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
  %zp_4 = "tosa.const"() <{values = dense<-128> : tensor<1xi8>}> : () -> tensor<1xi8>
  %expanded = tosa.rescale %sums, %multiplier, %shift, %zp_3, %zp_4 {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = DOUBLE_ROUND, scale32 = true} : (tensor<1x192x160x96xi32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<1x192x160x96xi8>
  %seed_2 = "tosa.const"() <{values = dense<"0x2928D0FA618418D071B350323ECC04FCFEDDCADB05587B67FADA5393C9D93EE38016EA4A85C36202CEAD682AD1A0EF61E2367F6BA6CA0DA0CBADB5A9055B6DF3F7725C7BA34A6E1D26FD7084C58E0B30A46542F26EAB7BFF2B5E48EDDD3324F3E67BA6275C"> : tensor<101xi8>}> : () -> tensor<101xi8>
  %times_2 = tosa.const_shape {values = dense<[9]> : tensor<1xindex>} : () -> !tosa.shape<1>
  %repeated_2 = tosa.tile %seed_2, %times_2 : (tensor<101xi8>, !tosa.shape<1>) -> tensor<909xi8>
  %start_2 = tosa.const_shape {values = dense<[0]> : tensor<1xindex>} : () -> !tosa.shape<1>
  %size_2 = tosa.const_shape {values = dense<[864]> : tensor<1xindex>} : () -> !tosa.shape<1>
  %cut_2 = tosa.slice %repeated_2, %start_2, %size_2 : (tensor<909xi8>, !tosa.shape<1>, !tosa.shape<1>) -> tensor<864xi8>
  %shape_2 = tosa.const_shape {values = dense<[3, 3, 96, 1]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %weight_2 = tosa.reshape %cut_2, %shape_2 : (tensor<864xi8>, !tosa.shape<4>) -> tensor<3x3x96x1xi8>
  %sums_2 = tosa.depthwise_conv2d %expanded, %weight_2, %bias, %zp_4, %zp_2 {acc_type = i32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 1, 0, 1>, stride = array<i64: 2, 2>} : (tensor<1x192x160x96xi8>, tensor<3x3x96x1xi8>, tensor<96xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x96x80x96xi32>
  %shift_2 = "tosa.const"() <{values = dense<39> : tensor<1xi8>}> : () -> tensor<1xi8>
  %filtered = tosa.rescale %sums_2, %multiplier, %shift_2, %zp_3, %zp_4 {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = DOUBLE_ROUND, scale32 = true} : (tensor<1x96x80x96xi32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<1x96x80x96xi8>
  %seed_3 = "tosa.const"() <{values = dense<"0x12C8073607383CE19A40C44618D7862820C0C72C55FA2C4AFEFD1C7EC3EB4BBDC9195B93AD0C2DCD58EA88702FCD3C4892D7101E61A98CD8B5A989952D5E670F384B50940EB1D5E7423189EACAADE704C61B45169F63DCC214C031FDE560D7FB7B7FC0F0F3"> : tensor<101xi8>}> : () -> tensor<101xi8>
  %times_3 = tosa.const_shape {values = dense<[4]> : tensor<1xindex>} : () -> !tosa.shape<1>
  %repeated_3 = tosa.tile %seed_3, %times_3 : (tensor<101xi8>, !tosa.shape<1>) -> tensor<404xi8>
  %start_3 = tosa.const_shape {values = dense<[0]> : tensor<1xindex>} : () -> !tosa.shape<1>
  %size_3 = tosa.const_shape {values = dense<[384]> : tensor<1xindex>} : () -> !tosa.shape<1>
  %cut_3 = tosa.slice %repeated_3, %start_3, %size_3 : (tensor<404xi8>, !tosa.shape<1>, !tosa.shape<1>) -> tensor<384xi8>
  %shape_3 = tosa.const_shape {values = dense<[4, 1, 1, 96]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %weight_3 = tosa.reshape %cut_3, %shape_3 : (tensor<384xi8>, !tosa.shape<4>) -> tensor<4x1x1x96xi8>
  %bias_2 = "tosa.const"() <{values = dense<-77> : tensor<4xi32>}> : () -> tensor<4xi32>
  %projected = tosa.conv2d %filtered, %weight_3, %bias_2, %zp_4, %zp_2 {acc_type = i32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x96x80x96xi8>, tensor<4x1x1x96xi8>, tensor<4xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x96x80x4xi32>
  return %projected : tensor<1x96x80x4xi32>
}
