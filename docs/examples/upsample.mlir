// Doubles the height and width of an image with a transposed convolution, and applies a ReLU.
// The ops work on quantized types and there is no `tosa.rescale`, so tosaka inserts one.

!in = tensor<1x16x16x4x!quant.uniform<i8:f32, 0.02:-128>>
!out = tensor<1x32x32x2x!quant.uniform<i8:f32, 0.05:-20>>
!weights = tensor<2x2x2x4x!quant.uniform<i8:f32, 0.01>>

func.func @main(%x: !in) -> !out {
  %w = "tosa.const"() {values = dense<[
    [[[ 12, -45,  78,   3], [ 90,  21, -33,  54]], [[-67,   8,  41, 110], [ 25, -96,  14,  62]]],
    [[[-18,  73,   5, -52], [ 37, -11,  84,  29]], [[101,  46, -27,  -9], [-58,  19,  66, -80]]]
  ]> : tensor<2x2x2x4xi8>} : () -> !weights
  %bias = "tosa.const"() {values = dense<[500, -250]> : tensor<2xi32>} : () -> tensor<2xi32>
  %x_zp = "tosa.const"() {values = dense<-128> : tensor<1xi8>} : () -> tensor<1xi8>
  %w_zp = "tosa.const"() {values = dense<0> : tensor<1xi8>} : () -> tensor<1xi8>

  %y = tosa.transpose_conv2d %x, %w, %bias, %x_zp, %w_zp
    {stride = array<i64: 2, 2>, out_pad = array<i64: 0, 0, 0, 0>, acc_type = i32}
    : (!in, !weights, tensor<2xi32>, tensor<1xi8>, tensor<1xi8>) -> !out
  %relu = tosa.clamp %y {min_val = -20 : i8, max_val = 127 : i8} : (!out) -> !out
  return %relu : !out
}
