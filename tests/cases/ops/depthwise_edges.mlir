// Depthwise rows of several tiles: one whose last tile moves back, one with windows that lie wholly in the
// padding, and a single column.
func.func @main(%input_1: tensor<1x3x20x3xi8>, %input_2: tensor<1x2x7x2xi8>, %input_3: tensor<2x16x1x4xi8>) -> (tensor<1x3x19x3xi32>, tensor<1x2x12x2xi32>, tensor<2x10x1x4xi32>) {
  %weight_1 = "tosa.const"() <{values = dense<"0xA002BC7D667142EBB0798E475D816408F5B4228F8B8D8443EE588E"> : tensor<3x3x3x1xi8>}> : () -> tensor<3x3x3x1xi8>
  %bias_1 = "tosa.const"() <{values = dense<[8289, -1736, 5348]> : tensor<3xi32>}> : () -> tensor<3xi32>
  %input_zp_1 = "tosa.const"() <{values = dense<-128> : tensor<1xi8>}> : () -> tensor<1xi8>
  %weight_zp_1 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %sums_1 = tosa.depthwise_conv2d %input_1, %weight_1, %bias_1, %input_zp_1, %weight_zp_1 {acc_type = i32, dilation = array<i64: 1, 1>, pad = array<i64: 1, 1, 1, 0>, stride = array<i64: 1, 1>} : (tensor<1x3x20x3xi8>, tensor<3x3x3x1xi8>, tensor<3xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x3x19x3xi32>
  %weight_2 = "tosa.const"() <{values = dense<"0x0EBCD9BC2EB943F674CB6E86EB576B0F6D259AB0"> : tensor<2x5x2x1xi8>}> : () -> tensor<2x5x2x1xi8>
  %bias_2 = "tosa.const"() <{values = dense<[712, -5039]> : tensor<2xi32>}> : () -> tensor<2xi32>
  %input_zp_2 = "tosa.const"() <{values = dense<7> : tensor<1xi8>}> : () -> tensor<1xi8>
  %weight_zp_2 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %sums_2 = tosa.depthwise_conv2d %input_2, %weight_2, %bias_2, %input_zp_2, %weight_zp_2 {acc_type = i32, dilation = array<i64: 1, 2>, pad = array<i64: 0, 1, 15, 9>, stride = array<i64: 1, 2>} : (tensor<1x2x7x2xi8>, tensor<2x5x2x1xi8>, tensor<2xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x2x12x2xi32>
  %weight_3 = "tosa.const"() <{values = dense<"0xD666397A37017078ED02556A2CB1CEC9177A6200597102E5175B89FBBF3F4DE8EB2BADDE0D623447"> : tensor<10x1x4x1xi8>}> : () -> tensor<10x1x4x1xi8>
  %bias_3 = "tosa.const"() <{values = dense<[3278, -6167, 5383, 7660]> : tensor<4xi32>}> : () -> tensor<4xi32>
  %input_zp_3 = "tosa.const"() <{values = dense<-5> : tensor<1xi8>}> : () -> tensor<1xi8>
  %weight_zp_3 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %sums_3 = tosa.depthwise_conv2d %input_3, %weight_3, %bias_3, %input_zp_3, %weight_zp_3 {acc_type = i32, dilation = array<i64: 1, 1>, pad = array<i64: 3, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<2x16x1x4xi8>, tensor<10x1x4x1xi8>, tensor<4xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<2x10x1x4xi32>
  return %sums_1, %sums_2, %sums_3 : tensor<1x3x19x3xi32>, tensor<1x2x12x2xi32>, tensor<2x10x1x4xi32>
}
