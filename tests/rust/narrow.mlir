// Each input has fewer bits than its bytes. The gather's bounds follow from that of an i1.
func.func @main(%flags: tensor<1x4xi1>, %nibbles: tensor<2x1x1x1xi4>, %wide: tensor<2xi48>)
    -> (tensor<1x4x1xi32>, tensor<1x1x1x2xi32>, tensor<2xi64>) {
  %values = "tosa.const"() {values = dense<[[[10], [20]]]> : tensor<1x2x1xi32>} : () -> tensor<1x2x1xi32>
  %indices = tosa.cast %flags : (tensor<1x4xi1>) -> tensor<1x4xi32>
  %picked = tosa.gather %values, %indices : (tensor<1x2x1xi32>, tensor<1x4xi32>) -> tensor<1x4x1xi32>
  %two = "tosa.const"() {values = dense<2> : tensor<1x1x1x1xi8>} : () -> tensor<1x1x1x1xi8>
  %bias = "tosa.const"() {values = dense<0> : tensor<2xi32>} : () -> tensor<2xi32>
  %input_zp = "tosa.const"() {values = dense<0> : tensor<1xi8>} : () -> tensor<1xi8>
  %weight_zp = "tosa.const"() {values = dense<0> : tensor<1xi4>} : () -> tensor<1xi4>
  %sums = tosa.conv2d %two, %nibbles, %bias, %input_zp, %weight_zp
    {acc_type = i32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>}
    : (tensor<1x1x1x1xi8>, tensor<2x1x1x1xi4>, tensor<2xi32>, tensor<1xi8>, tensor<1xi4>) -> tensor<1x1x1x2xi32>
  %low = tosa.cast %wide : (tensor<2xi48>) -> tensor<2xi64>
  return %picked, %sums, %low : tensor<1x4x1xi32>, tensor<1x1x1x2xi32>, tensor<2xi64>
}
