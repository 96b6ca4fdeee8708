// Winograd's method on so many weights that they are transformed at run time, and on bytes along one axis.
func.func @main(%input: tensor<1x7x8x200xi8>) -> (tensor<1x7x8x104xi32>, tensor<1x7x8x48xi32>) {
  %seed = "tosa.const"() <{values = dense<"0x24A11CD6C6067E251291A08E8EBE99C2365F0488F65BC039E7293786D3D3B009D7C9645E5BBC2A2264F46C5ED76298D2727B80B5C0569AEA8090F87635496DEEE70DE61B36FB3B34FF9F7D4D32C9C9FA7A4393B0D64BB210E6257470AEE54085B5DE478B22"> : tensor<101xi8>}> : () -> tensor<101xi8>
  %times = tosa.const_shape {values = dense<[1854]> : tensor<1xindex>} : () -> !tosa.shape<1>
  %repeated = tosa.tile %seed, %times : (tensor<101xi8>, !tosa.shape<1>) -> tensor<187254xi8>
  %start = tosa.const_shape {values = dense<[0]> : tensor<1xindex>} : () -> !tosa.shape<1>
  %size = tosa.const_shape {values = dense<[187200]> : tensor<1xindex>} : () -> !tosa.shape<1>
  %cut = tosa.slice %repeated, %start, %size : (tensor<187254xi8>, !tosa.shape<1>, !tosa.shape<1>) -> tensor<187200xi8>
  %shape = tosa.const_shape {values = dense<[104, 3, 3, 200]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %weight = tosa.reshape %cut, %shape : (tensor<187200xi8>, !tosa.shape<4>) -> tensor<104x3x3x200xi8>
  %bias = "tosa.const"() <{values = dense<-77> : tensor<104xi32>}> : () -> tensor<104xi32>
  %zp = "tosa.const"() <{values = dense<-5> : tensor<1xi8>}> : () -> tensor<1xi8>
  %zp_2 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %deep = tosa.conv2d %input, %weight, %bias, %zp, %zp_2 {acc_type = i32, dilation = array<i64: 1, 1>, pad = array<i64: 1, 1, 1, 1>, stride = array<i64: 1, 1>} : (tensor<1x7x8x200xi8>, tensor<104x3x3x200xi8>, tensor<104xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x7x8x104xi32>
  %seed_2 = "tosa.const"() <{values = dense<"0x8D1F44734C669FCB55398AE91112A78DAC36531D870CF8A493AD1933EA77AFBDFA2F5849814741DBEA244525B73FFFB3EC161C09A7D5A753DEF3A05055F65977FD1A560FAB29DF578FCCBB17DE5EE126B429A79F78C6A523E06F44F574B380E3D0B9AF2BCD"> : tensor<101xi8>}> : () -> tensor<101xi8>
  %times_2 = tosa.const_shape {values = dense<[286]> : tensor<1xindex>} : () -> !tosa.shape<1>
  %repeated_2 = tosa.tile %seed_2, %times_2 : (tensor<101xi8>, !tosa.shape<1>) -> tensor<28886xi8>
  %start_2 = tosa.const_shape {values = dense<[0]> : tensor<1xindex>} : () -> !tosa.shape<1>
  %size_2 = tosa.const_shape {values = dense<[28800]> : tensor<1xindex>} : () -> !tosa.shape<1>
  %cut_2 = tosa.slice %repeated_2, %start_2, %size_2 : (tensor<28886xi8>, !tosa.shape<1>, !tosa.shape<1>) -> tensor<28800xi8>
  %shape_2 = tosa.const_shape {values = dense<[48, 1, 3, 200]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %weight_2 = tosa.reshape %cut_2, %shape_2 : (tensor<28800xi8>, !tosa.shape<4>) -> tensor<48x1x3x200xi8>
  %bias_2 = "tosa.const"() <{values = dense<-77> : tensor<48xi32>}> : () -> tensor<48xi32>
  %along = tosa.conv2d %input, %weight_2, %bias_2, %zp, %zp_2 {acc_type = i32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 1, 1>, stride = array<i64: 1, 1>} : (tensor<1x7x8x200xi8>, tensor<48x1x3x200xi8>, tensor<48xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x7x8x48xi32>
  return %deep, %along : tensor<1x7x8x104xi32>, tensor<1x7x8x48xi32>
}
