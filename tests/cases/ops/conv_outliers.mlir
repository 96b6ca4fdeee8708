// Pointwise layers whose pairs of products can pass 16 bits, on inputs that start at zero and on centred ones.
func.func @main(%rectified: tensor<1x9x7x196xi8>, %centred: tensor<1x5x9x324xi8>) -> (tensor<1x9x7x77xi32>, tensor<1x5x9x128xi32>) {
  %seed = "tosa.const"() <{values = dense<"0x02378E6EFF9AD0B93E70FE42B4FF86EE500FDD47D1A4C763C0C38082EBEED4D51420E5E8DDE444188B3854D4CA07A1291A812DA11E351C7621DE7671DA9D038B374E89563B40846797DCE4BCFD6C3035006CB73C17925DAEEA2E39CB2E0DAF1F221CDAA8CC"> : tensor<101xi8>}> : () -> tensor<101xi8>
  %times = tosa.const_shape {values = dense<[150]> : tensor<1xindex>} : () -> !tosa.shape<1>
  %repeated = tosa.tile %seed, %times : (tensor<101xi8>, !tosa.shape<1>) -> tensor<15150xi8>
  %start = tosa.const_shape {values = dense<[0]> : tensor<1xindex>} : () -> !tosa.shape<1>
  %size = tosa.const_shape {values = dense<[15092]> : tensor<1xindex>} : () -> !tosa.shape<1>
  %cut = tosa.slice %repeated, %start, %size : (tensor<15150xi8>, !tosa.shape<1>, !tosa.shape<1>) -> tensor<15092xi8>
  %shape = tosa.const_shape {values = dense<[77, 1, 1, 196]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %weight = tosa.reshape %cut, %shape : (tensor<15092xi8>, !tosa.shape<4>) -> tensor<77x1x1x196xi8>
  %bias = "tosa.const"() <{values = dense<-77> : tensor<77xi32>}> : () -> tensor<77xi32>
  %zp = "tosa.const"() <{values = dense<-128> : tensor<1xi8>}> : () -> tensor<1xi8>
  %zp_2 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %sums = tosa.conv2d %rectified, %weight, %bias, %zp, %zp_2 {acc_type = i32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x9x7x196xi8>, tensor<77x1x1x196xi8>, tensor<77xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x9x7x77xi32>
  %seed_2 = "tosa.const"() <{values = dense<"0x1E77D298A94F90F930006957CA9C907C2BEAC2C353B6D65E3ECC9E5716C868D6687922750C15704ECBB941DB7F2DDCAD7B0B38A036911C3A0F7807162EDB857200260C6D1336320C305133D8663A2BC8D5E5397410A855D7571A0A8EE4D161DCF0DC9571F3"> : tensor<101xi8>}> : () -> tensor<101xi8>
  %times_2 = tosa.const_shape {values = dense<[411]> : tensor<1xindex>} : () -> !tosa.shape<1>
  %repeated_2 = tosa.tile %seed_2, %times_2 : (tensor<101xi8>, !tosa.shape<1>) -> tensor<41511xi8>
  %start_2 = tosa.const_shape {values = dense<[0]> : tensor<1xindex>} : () -> !tosa.shape<1>
  %size_2 = tosa.const_shape {values = dense<[41472]> : tensor<1xindex>} : () -> !tosa.shape<1>
  %cut_2 = tosa.slice %repeated_2, %start_2, %size_2 : (tensor<41511xi8>, !tosa.shape<1>, !tosa.shape<1>) -> tensor<41472xi8>
  %shape_2 = tosa.const_shape {values = dense<[128, 1, 1, 324]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %weight_2 = tosa.reshape %cut_2, %shape_2 : (tensor<41472xi8>, !tosa.shape<4>) -> tensor<128x1x1x324xi8>
  %bias_2 = "tosa.const"() <{values = dense<-77> : tensor<128xi32>}> : () -> tensor<128xi32>
  %zp_3 = "tosa.const"() <{values = dense<3> : tensor<1xi8>}> : () -> tensor<1xi8>
  %sums_2 = tosa.conv2d %centred, %weight_2, %bias_2, %zp_3, %zp_2 {acc_type = i32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x5x9x324xi8>, tensor<128x1x1x324xi8>, tensor<128xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x5x9x128xi32>
  return %sums, %sums_2 : tensor<1x9x7x77xi32>, tensor<1x5x9x128xi32>
}
