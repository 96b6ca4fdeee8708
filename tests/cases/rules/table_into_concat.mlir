func.func @main(%x: tensor<1x16x16x2xi8>, %x2: tensor<1x16x16x2xi8>) -> tensor<1x16x16x3xi8> {
  %weight = "tosa.const"() <{values = dense<[[[[-7, 3]]], [[[65, 115]]]]> : tensor<2x1x1x2xi8>}> : () -> tensor<2x1x1x2xi8>
  %bias = "tosa.const"() <{values = dense<[-930, -711]> : tensor<2xi32>}> : () -> tensor<2xi32>
  %zp = "tosa.const"() <{values = dense<-3> : tensor<1xi8>}> : () -> tensor<1xi8>
  %zero = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %sums = tosa.conv2d %x, %weight, %bias, %zp, %zero {acc_type = i32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x16x16x2xi8>, tensor<2x1x1x2xi8>, tensor<2xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x16x16x2xi32>
  %multiplier = "tosa.const"() <{values = dense<1957370868> : tensor<1xi32>}> : () -> tensor<1xi32>
  %shift = "tosa.const"() <{values = dense<39> : tensor<1xi8>}> : () -> tensor<1xi8>
  %zero2 = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
  %zp2 = "tosa.const"() <{values = dense<5> : tensor<1xi8>}> : () -> tensor<1xi8>
  %scaled = tosa.rescale %sums, %multiplier, %shift, %zero2, %zp2 {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<1x16x16x2xi32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<1x16x16x2xi8>
  %weight2 = "tosa.const"() <{values = dense<[[[[114, -64]]]]> : tensor<1x1x1x2xi8>}> : () -> tensor<1x1x1x2xi8>
  %bias2 = "tosa.const"() <{values = dense<-376> : tensor<1xi32>}> : () -> tensor<1xi32>
  %sums2 = tosa.conv2d %x2, %weight2, %bias2, %zp, %zero {acc_type = i32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x16x16x2xi8>, tensor<1x1x1x2xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x16x16x1xi32>
  %multiplier2 = "tosa.const"() <{values = dense<2006850578> : tensor<1xi32>}> : () -> tensor<1xi32>
  %scaled2 = tosa.rescale %sums2, %multiplier2, %shift, %zero2, %zp2 {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<1x16x16x1xi32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<1x16x16x1xi8>
  %joined = tosa.concat %scaled, %scaled2 {axis = 3 : i32} : (tensor<1x16x16x2xi8>, tensor<1x16x16x1xi8>) -> tensor<1x16x16x3xi8>
  %entries = "tosa.const"() <{values = dense<"0x7F7F7F7F7F7F7F7F7F7F7F7B7874716D6A66635F5C5855524F4B4845423F3C393633302D2A2724211F1C191614110F0C0A07050200FDFBF9F7F4F2F0EEECEAE8E6E4E2E0DEDCDAD8D7D5D3D1D0CECDCBCAC8C7C5C4C2C1C0BFBDBCBBBAB9B8B7B6B5B4B3B2B1B0AFAFAEADACACABABAAAAA9A9A8A8A7A7A7A7A6A6A6A6A6A6A6A6A6A6A6A6A6A6A6A7A7A7A7A8A8A9A9AAAAABABACACADAEAFAFB0B1B2B3B4B5B6B7B8B9BABBBCBDBFC0C1C2C4C5C7C8CACBCDCED0D1D3D5D7D8DADCDEE0E2E4E6E8EAECEEF0F2F4F7F9FBFD000205070A0C0F111416191C1F2124272A2D303336393C3F4245484B4F5255585C5F63666A6D7174787B7F7F7F7F7F7F7F7F7F7F"> : tensor<256xi8>}> : () -> tensor<256xi8>
  %looked_up = tosa.table %joined, %entries : (tensor<1x16x16x3xi8>, tensor<256xi8>) -> tensor<1x16x16x3xi8>
  return %looked_up : tensor<1x16x16x3xi8>
}
