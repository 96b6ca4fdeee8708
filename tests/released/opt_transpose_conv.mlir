module {
  func.func @main(%arg0: tensor<1x4x5x6xi8>) -> (tensor<1x8x9x5xi8>, tensor<1x9x14x3xi32>) {
    %0 = "tosa.const"() <{values = dense<"0xA786E096F6FD000000000000D284C9343C4C000000000000E1B75C8BC104000000000000A1E9EE38466600000000000098A74DA310BD0000000000009191453EC35500000000000087885B6706FA00000000000059A127E7AF1A00000000000087DA48465554000000000000B21435B82D1B000000000000D5C8F79B3C7A3CB4D5A5A32F8A34E3EC48B20055F0041557E76978A536503C520CED7590F5094FB6940C6585BF5C1B77743CCDFDC7CB786164B6DCE83EC2BE67355651C5A1988DE41F44907886A058386D73120B1D1C67E22345F1FB171753B0C3F449EA512D2383BC9D2D015369A7DE95F5E61D0E4002CA0000000000000000000000006CBC343FF523000000000000000000000000000000000000DF8737E938B5000000000000000000000000000000000000A1A558E0DC0F000000000000000000000000000000000000A10E2524BF9D000000000000000000000000000000000000DEB6AD48A3C9000000000000000000000000000000000000AF21CC0BBD914914644B52010000000000000000000000005ADF1D583CF4A4D8ED24543A0000000000000000000000002A34B9138E6B6FBD43E57EFD00000000000000000000000002ED61F0452D54BB33F6C3740000000000000000000000003D43F4354DDD5B6C602A3A77"> : tensor<20x2x2x6xi8>}> : () -> tensor<20x2x2x6xi8>
    %1 = "tosa.const"() <{values = dense<[4288, 3473, 2013, -6299, -3934, 4288, 3473, 2013, -6299, -3934, 4288, 3473, 2013, -6299, -3934, 4288, 3473, 2013, -6299, -3934]> : tensor<20xi32>}> : () -> tensor<20xi32>
    %2 = "tosa.const"() <{values = dense<9> : tensor<1xi8>}> : () -> tensor<1xi8>
    %3 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
    %4 = tosa.conv2d %arg0, %0, %1, %2, %3 {acc_type = i32, dilation = array<i64: 1, 1>, pad = array<i64: 1, 0, 0, 1>, stride = array<i64: 1, 1>} : (tensor<1x4x5x6xi8>, tensor<20x2x2x6xi8>, tensor<20xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x4x5x20xi32>
    %5 = "tosa.const"() <{values = dense<[1451355590, 1456740328, 1771782342, 2018196982, 1524350508, 1451355590, 1456740328, 1771782342, 2018196982, 1524350508, 1451355590, 1456740328, 1771782342, 2018196982, 1524350508, 1451355590, 1456740328, 1771782342, 2018196982, 1524350508]> : tensor<20xi32>}> : () -> tensor<20xi32>
    %6 = "tosa.const"() <{values = dense<[39, 39, 40, 40, 40, 39, 39, 40, 40, 40, 39, 39, 40, 40, 40, 39, 39, 40, 40, 40]> : tensor<20xi8>}> : () -> tensor<20xi8>
    %7 = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
    %8 = "tosa.const"() <{values = dense<-4> : tensor<1xi8>}> : () -> tensor<1xi8>
    %9 = tosa.rescale %4, %5, %6, %7, %8 {input_unsigned = false, output_unsigned = false, per_channel = true, rounding_mode = DOUBLE_ROUND, scale32 = true} : (tensor<1x4x5x20xi32>, tensor<20xi32>, tensor<20xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<1x4x5x20xi8>
    %10 = tosa.const_shape {values = dense<[1, 4, 5, 2, 2, 5]> : tensor<6xindex>} : () -> !tosa.shape<6>
    %11 = tosa.reshape %9, %10 : (tensor<1x4x5x20xi8>, !tosa.shape<6>) -> tensor<1x4x5x2x2x5xi8>
    %12 = tosa.transpose %11 {perms = array<i32: 0, 1, 3, 2, 4, 5>} : (tensor<1x4x5x2x2x5xi8>) -> tensor<1x4x2x5x2x5xi8>
    %13 = tosa.const_shape {values = dense<[1, 8, 10, 5]> : tensor<4xindex>} : () -> !tosa.shape<4>
    %14 = tosa.reshape %12, %13 : (tensor<1x4x2x5x2x5xi8>, !tosa.shape<4>) -> tensor<1x8x10x5xi8>
    %15 = tosa.const_shape {values = dense<0> : tensor<4xindex>} : () -> !tosa.shape<4>
    %16 = tosa.const_shape {values = dense<[1, 8, 9, 5]> : tensor<4xindex>} : () -> !tosa.shape<4>
    %17 = tosa.slice %14, %15, %16 : (tensor<1x8x10x5xi8>, !tosa.shape<4>, !tosa.shape<4>) -> tensor<1x8x9x5xi8>
    %18 = "tosa.const"() <{values = dense<"0xFC47803327E204DFCE73F753359865995C95CF8E9412151562DB6069F1B01CE0677AE0189ED818B49907CC64F1E6A2882B05F2C6ED8D0C420F2760C05E0016AD8381EF0FDF0B40AE092A64CCD576927BFF475A0048BE2B3231AE14CE8D9BDB6932C8FD7E09BB7533FF79F42A8C315BE296FE316D503FC61FDBCC2873FD6AB4BD311E97A2B90216450B59B493F80A150C"> : tensor<12x1x2x6xi8>}> : () -> tensor<12x1x2x6xi8>
    %19 = "tosa.const"() <{values = dense<[676, -3013, -2848, 676, -3013, -2848, 676, -3013, -2848, 676, -3013, -2848]> : tensor<12xi32>}> : () -> tensor<12xi32>
    %20 = "tosa.const"() <{values = dense<-6> : tensor<1xi8>}> : () -> tensor<1xi8>
    %21 = tosa.conv2d %arg0, %18, %19, %2, %20 {acc_type = i32, dilation = array<i64: 1, 1>, pad = array<i64: 1, 0, 1, 2>, stride = array<i64: 1, 1>} : (tensor<1x4x5x6xi8>, tensor<12x1x2x6xi8>, tensor<12xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x5x7x12xi32>
    %22 = tosa.const_shape {values = dense<[1, 5, 7, 2, 2, 3]> : tensor<6xindex>} : () -> !tosa.shape<6>
    %23 = tosa.reshape %21, %22 : (tensor<1x5x7x12xi32>, !tosa.shape<6>) -> tensor<1x5x7x2x2x3xi32>
    %24 = tosa.transpose %23 {perms = array<i32: 0, 1, 3, 2, 4, 5>} : (tensor<1x5x7x2x2x3xi32>) -> tensor<1x5x2x7x2x3xi32>
    %25 = tosa.const_shape {values = dense<[1, 10, 14, 3]> : tensor<4xindex>} : () -> !tosa.shape<4>
    %26 = tosa.reshape %24, %25 : (tensor<1x5x2x7x2x3xi32>, !tosa.shape<4>) -> tensor<1x10x14x3xi32>
    %27 = tosa.const_shape {values = dense<[0, 1, 0, 0]> : tensor<4xindex>} : () -> !tosa.shape<4>
    %28 = tosa.const_shape {values = dense<[1, 9, 14, 3]> : tensor<4xindex>} : () -> !tosa.shape<4>
    %29 = tosa.slice %26, %27, %28 : (tensor<1x10x14x3xi32>, !tosa.shape<4>, !tosa.shape<4>) -> tensor<1x9x14x3xi32>
    return %17, %29 : tensor<1x8x9x5xi8>, tensor<1x9x14x3xi32>
  }
}
