// Casts of sub-channel types: blocks that span rows, and 4-bit weights with blocks within a row.
!tiles = tensor<4x6x!quant.uniform<i8:f32:{0:2, 1:3}, {{0.5:-3, 0.0625:7}, {0.25, 1.0:100}}>>
!rows = tensor<2x4x!quant.uniform<u4:f32:{0:1, 1:2}, {{0.5:8, 2.0:8}, {0.25:1, 4.0:15}}>>
func.func @main(%x: tensor<4x6xf32>, %q: !tiles) -> (!tiles, tensor<4x6xf32>, tensor<2x4xf32>) {
  %stored = quant.qcast %x : tensor<4x6xf32> to !tiles
  %real = quant.dcast %q : !tiles to tensor<4x6xf32>
  %bits = "tosa.const"() <{values = dense<[[0, 7, -8, -1], [1, 2, -2, 3]]> : tensor<2x4xi4>}> : () -> !rows
  %weights = quant.dcast %bits : !rows to tensor<2x4xf32>
  return %stored, %real, %weights : !tiles, tensor<4x6xf32>, tensor<2x4xf32>
}
