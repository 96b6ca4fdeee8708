// A 16-bit layer of TFLite whose sums pass 2^31, where the rescale that takes their low bits must wrap.
!x = tensor<2x1024x!quant.uniform<i16:f32, 0.001>>
!w = tensor<3x1024x!quant.uniform<i8:f32, 0.003>>
!y = tensor<2x3x!quant.uniform<i16:f32, 0.7>>
func.func @main(%x: !x) -> !y {
  %w = "tfl.pseudo_qconst"() {qtype = !w, value = dense<127> : tensor<3x1024xi8>} : () -> !w
  %b = "tfl.pseudo_const"() {value = dense<[0, 3000000001, -2147483649]> : tensor<3xi64>} : () -> tensor<3xi64>
  %y = "tfl.fully_connected"(%x, %w, %b) {fused_activation_function = "NONE", keep_num_dims = false} : (!x, !w, tensor<3xi64>) -> !y
  return %y : !y
}
