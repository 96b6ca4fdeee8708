// Weights of 7 bits, no pair of which can pass 16 bits with any inputs.
func.func @main(%input: tensor<1x9x11x7xi8>) -> tensor<1x5x6x19xi32> {
  %seed = "tosa.const"() <{values = dense<"0xEACDE2DC11EE3BF1C92A371921D2F4FC1FC019270728DD1FC90DD80B160B1AE12B281E37E4E8213AF2E2D719C021DB13E413202D2EF93E0A3A2122E8020D3F002AC5110E3D09E43AC6DF31FE0BCAE224C33A06FE39C9FE3D04E7090B3E39DEC4E00C08160B"> : tensor<101xi8>}> : () -> tensor<101xi8>
  %times = tosa.const_shape {values = dense<[12]> : tensor<1xindex>} : () -> !tosa.shape<1>
  %repeated = tosa.tile %seed, %times : (tensor<101xi8>, !tosa.shape<1>) -> tensor<1212xi8>
  %start = tosa.const_shape {values = dense<[0]> : tensor<1xindex>} : () -> !tosa.shape<1>
  %size = tosa.const_shape {values = dense<[1197]> : tensor<1xindex>} : () -> !tosa.shape<1>
  %cut = tosa.slice %repeated, %start, %size : (tensor<1212xi8>, !tosa.shape<1>, !tosa.shape<1>) -> tensor<1197xi8>
  %shape = tosa.const_shape {values = dense<[19, 3, 3, 7]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %weight = tosa.reshape %cut, %shape : (tensor<1197xi8>, !tosa.shape<4>) -> tensor<19x3x3x7xi8>
  %bias = "tosa.const"() <{values = dense<-77> : tensor<19xi32>}> : () -> tensor<19xi32>
  %zp = "tosa.const"() <{values = dense<-9> : tensor<1xi8>}> : () -> tensor<1xi8>
  %zp_2 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %sums = tosa.conv2d %input, %weight, %bias, %zp, %zp_2 {acc_type = i32, dilation = array<i64: 1, 1>, pad = array<i64: 1, 1, 1, 1>, stride = array<i64: 2, 2>} : (tensor<1x9x11x7xi8>, tensor<19x3x3x7xi8>, tensor<19xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x5x6x19xi32>
  return %sums : tensor<1x5x6x19xi32>
}
