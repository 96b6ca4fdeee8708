// chip: tiny_npu.toml
func.func @main(%x: tensor<6x4xi32>) -> tensor<24xi32> {
  %shape = tosa.const_shape {values = dense<[2, 3, 1, 2, 2]> : tensor<5xindex>} : () -> !tosa.shape<5>
  %reshaped = tosa.reshape %x, %shape : (tensor<6x4xi32>, !tosa.shape<5>) -> tensor<2x3x1x2x2xi32>
  %offsets = "tosa.const"() <{values = dense<[[[[[-7, 3]]]], [[[[65, 115]]]]]> : tensor<2x1x1x1x2xi32>}> : () -> tensor<2x1x1x1x2xi32>
  %add = tosa.add %reshaped, %offsets : (tensor<2x3x1x2x2xi32>, tensor<2x1x1x1x2xi32>) -> tensor<2x3x1x2x2xi32>
  %shape2 = tosa.const_shape {values = dense<[24]> : tensor<1xindex>} : () -> !tosa.shape<1>
  %reshaped2 = tosa.reshape %add, %shape2 : (tensor<2x3x1x2x2xi32>, !tosa.shape<1>) -> tensor<24xi32>
  return %reshaped2 : tensor<24xi32>
}
