// Casts of signed and unsigned 4-bit types, and a sum of two such tensors.
!s = tensor<3x19x!quant.uniform<i4:f32, 0.75:-2>>
!u = tensor<3x19x!quant.uniform<u4:f32, 0.5:9>>
func.func @main(%x: tensor<3x19xf32>, %n: tensor<3x19xi4>) -> (tensor<3x19xi4>, tensor<3x19xi4>, tensor<3x19xf32>, !s) {
  %signed = quant.qcast %x : tensor<3x19xf32> to !s
  %signed_bits = quant.scast %signed : !s to tensor<3x19xi4>
  %unsigned = quant.qcast %x : tensor<3x19xf32> to !u
  %unsigned_bits = quant.scast %unsigned : !u to tensor<3x19xi4>
  %as_unsigned = quant.scast %n : tensor<3x19xi4> to !u
  %real = quant.dcast %as_unsigned : !u to tensor<3x19xf32>
  %as_signed = quant.scast %n : tensor<3x19xi4> to !s
  %sum = tosa.add %signed, %as_signed : (!s, !s) -> !s
  return %signed_bits, %unsigned_bits, %real, %sum : tensor<3x19xi4>, tensor<3x19xi4>, tensor<3x19xf32>, !s
}
