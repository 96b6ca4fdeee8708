// Products of activations: bytes with and without zero points, and 16 bits in sums that are moved to 64 on the way.
func.func @main(%a: tensor<2x11x36xi8>, %b: tensor<2x36x21xi8>, %c: tensor<2x5x301xi16>, %d: tensor<2x301x19xi16>) -> (tensor<2x11x21xi32>, tensor<2x11x21xi32>, tensor<2x11x21xi32>, tensor<2x5x19xi48>) {
  %zp = "tosa.const"() <{values = dense<-128> : tensor<1xi8>}> : () -> tensor<1xi8>
  %zp_2 = "tosa.const"() <{values = dense<127> : tensor<1xi8>}> : () -> tensor<1xi8>
  %both = tosa.matmul %a, %b, %zp, %zp_2 : (tensor<2x11x36xi8>, tensor<2x36x21xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<2x11x21xi32>
  %zp_3 = "tosa.const"() <{values = dense<5> : tensor<1xi8>}> : () -> tensor<1xi8>
  %zp_4 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %left = tosa.matmul %a, %b, %zp_3, %zp_4 : (tensor<2x11x36xi8>, tensor<2x36x21xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<2x11x21xi32>
  %right = tosa.matmul %a, %b, %zp_4, %zp : (tensor<2x11x36xi8>, tensor<2x36x21xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<2x11x21xi32>
  %zp_5 = "tosa.const"() <{values = dense<0> : tensor<1xi16>}> : () -> tensor<1xi16>
  %wide = tosa.matmul %c, %d, %zp_5, %zp_5 : (tensor<2x5x301xi16>, tensor<2x301x19xi16>, tensor<1xi16>, tensor<1xi16>) -> tensor<2x5x19xi48>
  return %both, %left, %right, %wide : tensor<2x11x21xi32>, tensor<2x11x21xi32>, tensor<2x11x21xi32>, tensor<2x5x19xi48>
}
