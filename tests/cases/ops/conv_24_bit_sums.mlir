// Inputs near -128 by weights of -127. The first sums just fit 24 bits, and the second may not.
func.func @main(%input_1: tensor<1x1x4x516xi8>, %input_2: tensor<1x1x4x517xi8>) -> (tensor<1x1x4x3xi32>, tensor<1x1x4x3xi32>) {
  %clamped_1 = tosa.clamp %input_1 {min_val = -128 : i8, max_val = -127 : i8} : (tensor<1x1x4x516xi8>) -> tensor<1x1x4x516xi8>
  %weight_1 = "tosa.const"() <{values = dense<-127> : tensor<3x1x1x516xi8>}> : () -> tensor<3x1x1x516xi8>
  %bias_1 = "tosa.const"() <{values = dense<[-5999, -6219, 2831]> : tensor<3xi32>}> : () -> tensor<3xi32>
  %input_zp_1 = "tosa.const"() <{values = dense<3> : tensor<1xi8>}> : () -> tensor<1xi8>
  %weight_zp_1 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %sums_1 = tosa.conv2d %clamped_1, %weight_1, %bias_1, %input_zp_1, %weight_zp_1 {acc_type = i32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x1x4x516xi8>, tensor<3x1x1x516xi8>, tensor<3xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x1x4x3xi32>
  %clamped_2 = tosa.clamp %input_2 {min_val = -128 : i8, max_val = -127 : i8} : (tensor<1x1x4x517xi8>) -> tensor<1x1x4x517xi8>
  %weight_2 = "tosa.const"() <{values = dense<-127> : tensor<3x1x1x517xi8>}> : () -> tensor<3x1x1x517xi8>
  %bias_2 = "tosa.const"() <{values = dense<[1097, -757, -2047]> : tensor<3xi32>}> : () -> tensor<3xi32>
  %input_zp_2 = "tosa.const"() <{values = dense<3> : tensor<1xi8>}> : () -> tensor<1xi8>
  %weight_zp_2 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %sums_2 = tosa.conv2d %clamped_2, %weight_2, %bias_2, %input_zp_2, %weight_zp_2 {acc_type = i32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x1x4x517xi8>, tensor<3x1x1x517xi8>, tensor<3xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x1x4x3xi32>
  return %sums_1, %sums_2 : tensor<1x1x4x3xi32>, tensor<1x1x4x3xi32>
}
