func.func @main(%x: tensor<1x6x6x4xi8>) -> tensor<1x6x6x5xi32> {
  %weight = "tosa.const"() <{values = dense<[[[[-128, 127, 3, -9]]], [[[5, 6, 7, 8]]], [[[100, -100, 0, 1]]], [[[-1, -2, -3, -4]]], [[[127, 127, -128, 60]]]]> : tensor<5x1x1x4xi8>}> : () -> tensor<5x1x1x4xi8>
  %bias = "tosa.const"() <{values = dense<[1, -2, 3, -4, 5]> : tensor<5xi32>}> : () -> tensor<5xi32>
  %x_zp = "tosa.const"() <{values = dense<-7> : tensor<1xi8>}> : () -> tensor<1xi8>
  %weight_zp = "tosa.const"() <{values = dense<23> : tensor<1xi8>}> : () -> tensor<1xi8>
  %0 = tosa.conv2d %x, %weight, %bias, %x_zp, %weight_zp {acc_type = i32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x6x6x4xi8>, tensor<5x1x1x4xi8>, tensor<5xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x6x6x5xi32>
  return %0 : tensor<1x6x6x5xi32>
}
