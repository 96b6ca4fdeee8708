// PyTorch's flatten puts the channels first.
func.func @main(%x: tensor<1x2x3x2xi8>) -> tensor<1x1x2xi32> {
  %turned = tosa.transpose %x {perms = array<i32: 0, 3, 1, 2>} : (tensor<1x2x3x2xi8>) -> tensor<1x2x2x3xi8>
  %shape = tosa.const_shape {values = dense<[1, 1, 12]> : tensor<3xindex>} : () -> !tosa.shape<3>
  %reshaped = tosa.reshape %turned, %shape : (tensor<1x2x2x3xi8>, !tosa.shape<3>) -> tensor<1x1x12xi8>
  %weight = "tosa.const"() <{values = dense<[[[-7, 3], [65, 115], [-119, -91], [82, 114], [-64, -48], [94, -20], [-58, 84], [-62, -23], [37, 13], [-106, -120], [93, 65], [86, 10]]]> : tensor<1x12x2xi8>}> : () -> tensor<1x12x2xi8>
  %zero = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %sums = tosa.matmul %reshaped, %weight, %zero, %zero : (tensor<1x1x12xi8>, tensor<1x12x2xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x1x2xi32>
  return %sums : tensor<1x1x2xi32>
}
