// Windows whose rows are far shorter than a dot product: strided, padded, and dilated down the rows.
func.func @main(%input1: tensor<1x13x8x1xi8>, %input2: tensor<2x6x7x1xi8>, %input3: tensor<1x7x6x2xi8>) -> (tensor<1x6x4x9xi8>, tensor<2x6x7x12xi32>, tensor<1x3x5x10xi32>) {
  %weight1 = "tosa.const"() <{values = dense<"0xF903417388A45272BFCF5EECC553C1E8240C95875D40560951D4F3499FCD9FF47AA2E2E767B400C385408FC7FFFC9D7B3F769739CB0A6CC639A9D278EB04CA9DEC1FF446DC1C456AED8A37075FF5DE8FF524455AB7174DC2D85714022C027B408DA50B51912E42495FB10E4DDBB0FA94B85A2A5C5760CFF81EC66B815625C038E9557FC8F8B73123584E7A7665A68AFBD8654CEC13166486FD2CF36B7353F6629229C4BE2D4463B65F54D0904553F5AAA5E041D1"> : tensor<9x5x4x1xi8>}> : () -> tensor<9x5x4x1xi8>
  %bias1 = "tosa.const"() <{values = dense<[-4686, 1913, 2442, -3215, 604, -1038, 12, -4942, 1346]> : tensor<9xi32>}> : () -> tensor<9xi32>
  %input_zp1 = "tosa.const"() <{values = dense<-60> : tensor<1xi8>}> : () -> tensor<1xi8>
  %weight_zp1 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %sums1 = tosa.conv2d %input1, %weight1, %bias1, %input_zp1, %weight_zp1 {acc_type = i32, dilation = array<i64: 1, 1>, pad = array<i64: 1, 1, 1, 1>, stride = array<i64: 2, 2>} : (tensor<1x13x8x1xi8>, tensor<9x5x4x1xi8>, tensor<9xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x6x4x9xi32>
  %multiplier1 = "tosa.const"() <{values = dense<1355593375> : tensor<1xi32>}> : () -> tensor<1xi32>
  %shift1 = "tosa.const"() <{values = dense<36> : tensor<1xi8>}> : () -> tensor<1xi8>
  %zero1 = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
  %output_zp1 = "tosa.const"() <{values = dense<102> : tensor<1xi8>}> : () -> tensor<1xi8>
  %scaled1 = tosa.rescale %sums1, %multiplier1, %shift1, %zero1, %output_zp1 {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<1x6x4x9xi32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<1x6x4x9xi8>
  %weight2 = "tosa.const"() <{values = dense<"0xEB1C9BDD2244E186390127A8EE625ED021954FC4D7770B5FB2427F93BEA5C1CF9265C16B43AC3246A0A1E091EBFA2A12F4B816F456323912DDC8F212DEA59C8BB4E8C8ADD036D06B13A3786146A84A33423618D76A7B30DB000F9396FD0FB6C3A16A01C64875CB65444B0669"> : tensor<12x3x3x1xi8>}> : () -> tensor<12x3x3x1xi8>
  %bias2 = "tosa.const"() <{values = dense<[-3510, -4122, 4649, -99, -984, 2301, -2048, 1371, 3469, 3032, -3756, 4691]> : tensor<12xi32>}> : () -> tensor<12xi32>
  %input_zp2 = "tosa.const"() <{values = dense<-21> : tensor<1xi8>}> : () -> tensor<1xi8>
  %sums2 = tosa.conv2d %input2, %weight2, %bias2, %input_zp2, %weight_zp1 {acc_type = i32, dilation = array<i64: 1, 1>, pad = array<i64: 1, 1, 1, 1>, stride = array<i64: 1, 1>} : (tensor<2x6x7x1xi8>, tensor<12x3x3x1xi8>, tensor<12xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<2x6x7x12xi32>
  %weight3 = "tosa.const"() <{values = dense<"0x3B32B06CE470BB975715E3797982204E31190508CFA4E5327076B3877C2B4250DC5D2424E1D7E136008584B1FE197847C9033F62F137B5F567E18449CDF07FE3C3BB59B61BBC4E3721ECDC7342E486A0F2F5DF7BFA4BA0DFB8A40FA4E32F4A0F1ACB5CAF3B961AC0C9D8484AC009936376DC0A0946910757"> : tensor<10x3x2x2xi8>}> : () -> tensor<10x3x2x2xi8>
  %bias3 = "tosa.const"() <{values = dense<[1115, 562, -4662, 4241, -3133, -1497, 1746, -387, 705, 890]> : tensor<10xi32>}> : () -> tensor<10xi32>
  %input_zp3 = "tosa.const"() <{values = dense<-80> : tensor<1xi8>}> : () -> tensor<1xi8>
  %sums3 = tosa.conv2d %input3, %weight3, %bias3, %input_zp3, %weight_zp1 {acc_type = i32, dilation = array<i64: 2, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x7x6x2xi8>, tensor<10x3x2x2xi8>, tensor<10xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x3x5x10xi32>
  return %scaled1, %sums2, %sums3 : tensor<1x6x4x9xi8>, tensor<2x6x7x12xi32>, tensor<1x3x5x10xi32>
}
