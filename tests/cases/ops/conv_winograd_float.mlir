// Winograd's method on floats, along both axes and along each alone. The last patches reach past the image.
func.func @main(%input: tensor<2x9x13x40xf32>) -> (tensor<2x9x13x40xf32>, tensor<2x7x13x64xf32>, tensor<2x9x13x64xf32>) {
  %seed = "tosa.const"() <{values = dense<"0x000068BE0000583E0000C83D0000E03D0000F8BD00005CBE000080BE000000000000503E000014BE000080BD000074BE0000343E0000343E00006C3E0000083E0000643E0000103E000060BD0000303D00005C3E000040BE0000503D000080BE0000383E0000103D0000603E0000703D0000E0BD0000B0BD0000683E00007C3E0000A03D0000C8BD0000303E000050BE00003CBE0000C0BC0000803C00002CBE000040BE000068BE0000A83D0000343E00003CBE00001C3E0000703E000050BE000004BE000004BE000000BD000010BE0000F0BD0000203D0000403E0000D0BD000090BD000088BD0000243E0000B8BD00003CBE000020BD000054BE000014BE0000043E000038BE0000E03C000048BE000008BE0000183E0000F0BD000078BE0000383E000024BE0000803D0000743E0000743E0000D03D0000F83D000048BE0000E8BD0000303D0000D0BD0000203D000000BD0000403C000040BE000080BC0000803B0000003D0000F0BD000080BC0000F83D0000503E00000C3E000098BD0000F8BD000070BE0000B83D00002CBE00005CBE"> : tensor<101xf32>}> : () -> tensor<101xf32>
  %times = tosa.const_shape {values = dense<[143]> : tensor<1xindex>} : () -> !tosa.shape<1>
  %repeated = tosa.tile %seed, %times : (tensor<101xf32>, !tosa.shape<1>) -> tensor<14443xf32>
  %start = tosa.const_shape {values = dense<[0]> : tensor<1xindex>} : () -> !tosa.shape<1>
  %size = tosa.const_shape {values = dense<[14400]> : tensor<1xindex>} : () -> !tosa.shape<1>
  %cut = tosa.slice %repeated, %start, %size : (tensor<14443xf32>, !tosa.shape<1>, !tosa.shape<1>) -> tensor<14400xf32>
  %shape = tosa.const_shape {values = dense<[40, 3, 3, 40]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %weight = tosa.reshape %cut, %shape : (tensor<14400xf32>, !tosa.shape<4>) -> tensor<40x3x3x40xf32>
  %bias = "tosa.const"() <{values = dense<0.25> : tensor<40xf32>}> : () -> tensor<40xf32>
  %zp = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %both = tosa.conv2d %input, %weight, %bias, %zp, %zp {acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 1, 1, 1, 1>, stride = array<i64: 1, 1>} : (tensor<2x9x13x40xf32>, tensor<40x3x3x40xf32>, tensor<40xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<2x9x13x40xf32>
  %seed_2 = "tosa.const"() <{values = dense<"0x000024BE000004BE0000503E000040BC00000C3E0000583E0000683E0000903D000014BE000064BE0000083E00004CBE0000D0BD0000343E0000E0BC00000CBE00002CBE0000743E000020BD0000E8BD0000003E0000D03D000080BC0000203D0000A83D0000C83D0000083E0000003E0000F0BD0000D83D0000303D0000383E0000E03D00005CBE000010BD000090BD0000143E000040BE000020BE00005CBE000060BE000088BD000050BD000060BD000058BE0000743E00006C3E0000C83D000080BE0000343E0000603E0000403D0000343E0000903D00005C3E0000583E00001CBE000070BD0000C8BD0000C0BD000038BE0000F83D0000083E0000603E0000D0BD0000803B000010BE0000E03C0000B8BD0000103D000080BC000060BE00006C3E000060BE0000C03D0000F03D0000803D000044BE00006CBE0000503E0000603E0000C8BD000008BE0000983D0000203D0000503E000040BC0000B8BD000060BE000050BD000068BE0000A0BC000030BE0000183E0000E83D0000703D000088BD00005C3E0000E03D0000003D00003CBE"> : tensor<101xf32>}> : () -> tensor<101xf32>
  %times_2 = tosa.const_shape {values = dense<[77]> : tensor<1xindex>} : () -> !tosa.shape<1>
  %repeated_2 = tosa.tile %seed_2, %times_2 : (tensor<101xf32>, !tosa.shape<1>) -> tensor<7777xf32>
  %start_2 = tosa.const_shape {values = dense<[0]> : tensor<1xindex>} : () -> !tosa.shape<1>
  %size_2 = tosa.const_shape {values = dense<[7680]> : tensor<1xindex>} : () -> !tosa.shape<1>
  %cut_2 = tosa.slice %repeated_2, %start_2, %size_2 : (tensor<7777xf32>, !tosa.shape<1>, !tosa.shape<1>) -> tensor<7680xf32>
  %shape_2 = tosa.const_shape {values = dense<[64, 3, 1, 40]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %weight_2 = tosa.reshape %cut_2, %shape_2 : (tensor<7680xf32>, !tosa.shape<4>) -> tensor<64x3x1x40xf32>
  %bias_2 = "tosa.const"() <{values = dense<0.25> : tensor<64xf32>}> : () -> tensor<64xf32>
  %down = tosa.conv2d %input, %weight_2, %bias_2, %zp, %zp {acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<2x9x13x40xf32>, tensor<64x3x1x40xf32>, tensor<64xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<2x7x13x64xf32>
  %seed_3 = "tosa.const"() <{values = dense<"0x00005C3E0000B8BD000040BC0000A0BD000030BD000054BE0000383E0000A03C00007CBE0000583E000044BE00004C3E0000243E0000A8BD000054BE000060BE0000C83D000020BE000038BE000080BC0000743E000024BE0000603E00004CBE000000BC000050BE00007C3E0000143E000044BE000050BE0000803B0000203E0000483E0000603D00004CBE00005CBE000070BD000098BD00001C3E000080BD0000A0BC00002CBE0000803D000014BE000028BE0000B8BD000034BE000020BD000070BE0000403E0000D83D0000703E0000303E0000003E0000F8BD000074BE0000603D0000483E0000E0BC00000CBE0000E8BD0000703D00006C3E000028BE0000403C00001C3E0000803D0000F8BD0000F8BD000030BE0000603E000000BC00002CBE0000343E000000BC0000C03C000044BE0000783E000080BB000050BE000050BD0000103D0000F83D00001CBE000038BE00002C3E0000803D0000043E000080BE0000103D0000F8BD000064BE0000443E0000E0BD000070BE000050BE0000343E0000803C000014BE0000043E0000F8BD"> : tensor<101xf32>}> : () -> tensor<101xf32>
  %times_3 = tosa.const_shape {values = dense<[77]> : tensor<1xindex>} : () -> !tosa.shape<1>
  %repeated_3 = tosa.tile %seed_3, %times_3 : (tensor<101xf32>, !tosa.shape<1>) -> tensor<7777xf32>
  %start_3 = tosa.const_shape {values = dense<[0]> : tensor<1xindex>} : () -> !tosa.shape<1>
  %size_3 = tosa.const_shape {values = dense<[7680]> : tensor<1xindex>} : () -> !tosa.shape<1>
  %cut_3 = tosa.slice %repeated_3, %start_3, %size_3 : (tensor<7777xf32>, !tosa.shape<1>, !tosa.shape<1>) -> tensor<7680xf32>
  %shape_3 = tosa.const_shape {values = dense<[64, 1, 3, 40]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %weight_3 = tosa.reshape %cut_3, %shape_3 : (tensor<7680xf32>, !tosa.shape<4>) -> tensor<64x1x3x40xf32>
  %along = tosa.conv2d %input, %weight_3, %bias_2, %zp, %zp {acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 1, 1>, stride = array<i64: 1, 1>} : (tensor<2x9x13x40xf32>, tensor<64x1x3x40xf32>, tensor<64xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<2x9x13x64xf32>
  return %both, %down, %along : tensor<2x9x13x40xf32>, tensor<2x7x13x64xf32>, tensor<2x9x13x64xf32>
}
