// The scales go with their channels.
func.func @main(%x: tensor<64x4xi32>) -> tensor<4x2xi8> {
  %multiplier = "tosa.const"() <{values = dense<[1581824319, 1623306108, 1884596761, 2094294446]> : tensor<4xi32>}> : () -> tensor<4xi32>
  %shift = "tosa.const"() <{values = dense<[39, 39, 39, 39]> : tensor<4xi8>}> : () -> tensor<4xi8>
  %zero = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
  %zp = "tosa.const"() <{values = dense<5> : tensor<1xi8>}> : () -> tensor<1xi8>
  %scaled = tosa.rescale %x, %multiplier, %shift, %zero, %zp {input_unsigned = false, output_unsigned = false, per_channel = true, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<64x4xi32>, tensor<4xi32>, tensor<4xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<64x4xi8>
  %clamped = tosa.clamp %scaled {min_val = -20 : i8, max_val = 100 : i8} : (tensor<64x4xi8>) -> tensor<64x4xi8>
  %start = tosa.const_shape {values = dense<[8, 1]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %size = tosa.const_shape {values = dense<[4, 2]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %part = tosa.slice %clamped, %start, %size : (tensor<64x4xi8>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<4x2xi8>
  return %part : tensor<4x2xi8>
}
