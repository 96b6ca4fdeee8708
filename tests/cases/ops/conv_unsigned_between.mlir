// Bytes that only convolutions and a sum read, which some targets store unsigned. One comes from a table.
func.func @main(%input: tensor<1x6x9x8xi8>) -> tensor<1x6x9x24xi32> {
  %weight = "tosa.const"() <{values = dense<"0xD92433951EBFAAAB947970EE621BCD590E66A4FC14AE1AA5401553B1D13159AD2FEB36B56C26B27E2792679DF4121E076B31AF6753E44F5ABFC3A06025931C3A57B7D98464C91C95B798A2A91615115DF6915D6917D22A4A6E6C93DA3B7223ADB8600B3D2EBB474D6607C2CA6A360EDCD852844D2102E3CF5F68BC124192E3E34FFC7F8DBA1CB22D2C31D38697E47F900B73E897F22920F13C698890BEE2B71FBDFEA1B8332C0252D60A1CA148D9FB7B851C70F69CEF44B110789205816ACBBD"> : tensor<24x1x1x8xi8>}> : () -> tensor<24x1x1x8xi8>
  %bias = "tosa.const"() <{values = dense<-77> : tensor<24xi32>}> : () -> tensor<24xi32>
  %zp = "tosa.const"() <{values = dense<2> : tensor<1xi8>}> : () -> tensor<1xi8>
  %zp_2 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %sums = tosa.conv2d %input, %weight, %bias, %zp, %zp_2 {acc_type = i32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x6x9x8xi8>, tensor<24x1x1x8xi8>, tensor<24xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x6x9x24xi32>
  %multiplier = "tosa.const"() <{values = dense<1518500250> : tensor<1xi32>}> : () -> tensor<1xi32>
  %shift = "tosa.const"() <{values = dense<39> : tensor<1xi8>}> : () -> tensor<1xi8>
  %zp_3 = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
  %zp_4 = "tosa.const"() <{values = dense<-128> : tensor<1xi8>}> : () -> tensor<1xi8>
  %x = tosa.rescale %sums, %multiplier, %shift, %zp_3, %zp_4 {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = DOUBLE_ROUND, scale32 = true} : (tensor<1x6x9x24xi32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<1x6x9x24xi8>
  %weight_2 = "tosa.const"() <{values = dense<"0xA9FE233CFB7983802449342209EE1767CC84E5F4821AADF4F9E944EF10C6E9D6BC79F1601C02A8DF6EB03173871A87D4D11F420E702CC4E364E3B48A7FDC168FE50AD20D4C0AA8341FB9FC8AF50F416203A2754A78CC4F749F4B96E70429D93C5CD344F69F10F4557B75DA6F767B62FAF925F0CBABBE646F85CB8779C7B997A15A61DEBD8A2A5F2DF2D37C7C259923847F95E8E1010E18F5FB63A27E74F7285404EE3A5F8021BDCCF92112F835FF16B57501BC0996C9B5B36019CAF12226DE965C594481BA0448ACB183201D6EC7CC3A1B0EAA5F5A836875"> : tensor<3x3x24x1xi8>}> : () -> tensor<3x3x24x1xi8>
  %sums_2 = tosa.depthwise_conv2d %x, %weight_2, %bias, %zp_4, %zp_2 {acc_type = i32, dilation = array<i64: 1, 1>, pad = array<i64: 1, 1, 1, 1>, stride = array<i64: 1, 1>} : (tensor<1x6x9x24xi8>, tensor<3x3x24x1xi8>, tensor<24xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x6x9x24xi32>
  %zp_5 = "tosa.const"() <{values = dense<4> : tensor<1xi8>}> : () -> tensor<1xi8>
  %y = tosa.rescale %sums_2, %multiplier, %shift, %zp_3, %zp_5 {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = DOUBLE_ROUND, scale32 = true} : (tensor<1x6x9x24xi32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<1x6x9x24xi8>
  %table = "tosa.const"() <{values = dense<"0x1E73B21DA6FD58B8B5F947E2723BE7CB8F8CBD4F53856F2CF7207C04EBF4797701A308AB155D976F9BD899F759CCEA33F8A05BDCF2647BC463D33977BA6F18A46C2538FCA50F3E1D93313E30D7F343523E085752F0DC8F2F96B0E45A73BA5BE33DF04AB9924121F432D0532A0E1F7C27D7F6976B27F1AC7E3718AD1ACB2879D472E549600A8DE3B655D08A28028D8B375FBAF0DE2313E84AD2C677134B682407212991114A71F906A6B7AAB550B638C47E5792713E2403BEE3BA7EC2A23210C1F79A46B8C365A7EE61A60B81B3EBF45E7E1AB8F5C7783C7F89C75008C490469354D7376A757A57F42733735ABD8D8BE264C7282752A82D0B47A6BFA7A5A4CAA5"> : tensor<256xi8>}> : () -> tensor<256xi8>
  %looked_up = tosa.table %y, %table : (tensor<1x6x9x24xi8>, tensor<256xi8>) -> tensor<1x6x9x24xi8>
  %seed = "tosa.const"() <{values = dense<"0xE17F5F3043FC3CE1E2AB1E08915346F024C0CC86E761E498803F037D7C7CA567A722D895A08B26B1BA7284F96C8DF94033BA94B9E470230AF13A6DEBF8E2DAE4BF4672880B75E887F1895ACFC94406D82FB62106E6393EDE5CD57AFF2B9CD41402C8BA60A6"> : tensor<101xi8>}> : () -> tensor<101xi8>
  %times = tosa.const_shape {values = dense<[6]> : tensor<1xindex>} : () -> !tosa.shape<1>
  %repeated = tosa.tile %seed, %times : (tensor<101xi8>, !tosa.shape<1>) -> tensor<606xi8>
  %start = tosa.const_shape {values = dense<[0]> : tensor<1xindex>} : () -> !tosa.shape<1>
  %size = tosa.const_shape {values = dense<[576]> : tensor<1xindex>} : () -> !tosa.shape<1>
  %cut = tosa.slice %repeated, %start, %size : (tensor<606xi8>, !tosa.shape<1>, !tosa.shape<1>) -> tensor<576xi8>
  %shape = tosa.const_shape {values = dense<[24, 1, 1, 24]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %weight_3 = tosa.reshape %cut, %shape : (tensor<576xi8>, !tosa.shape<4>) -> tensor<24x1x1x24xi8>
  %zp_6 = "tosa.const"() <{values = dense<-7> : tensor<1xi8>}> : () -> tensor<1xi8>
  %sums_3 = tosa.conv2d %looked_up, %weight_3, %bias, %zp_6, %zp_2 {acc_type = i32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x6x9x24xi8>, tensor<24x1x1x24xi8>, tensor<24xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x6x9x24xi32>
  %widened = tosa.cast %x : (tensor<1x6x9x24xi8>) -> tensor<1x6x9x24xi32>
  %total = tosa.add %sums_3, %widened : (tensor<1x6x9x24xi32>, tensor<1x6x9x24xi32>) -> tensor<1x6x9x24xi32>
  return %total : tensor<1x6x9x24xi32>
}
