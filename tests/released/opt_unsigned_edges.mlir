module {
  func.func @main(%arg0: tensor<1x5x6x3xui8>) -> tensor<1x5x6x5xui8> {
    %0 = "tosa.const"() <{values = dense<1073741824> : tensor<1xi32>}> : () -> tensor<1xi32>
    %1 = "tosa.const"() <{values = dense<30> : tensor<1xi8>}> : () -> tensor<1xi8>
    %2 = "tosa.const"() <{values = dense<-116> : tensor<1xi8>}> : () -> tensor<1xi8>
    %3 = "tosa.const"() <{values = dense<12> : tensor<1xi8>}> : () -> tensor<1xi8>
    %4 = tosa.rescale %arg0, %0, %1, %2, %3 {input_unsigned = true, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<1x5x6x3xui8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x5x6x3xi8>
    %5 = "tosa.const"() <{values = dense<"0x0338D5F985CC15CF3B4403254A5F6DA5180A9B3EDB3045757C1C2441B61839B042E4732D5B66D84CE1E81C1668A0DBED572DAC52E8B7DBD25DA5FFCE64BFBC9139714E03997B1D355AD981C371F27506BC5B2AA23CD8E98A97C26F3924E5282CF42AC3636B2D02CCA3710509531CD0794DE01B930F8ACB07F9B48FF0518D38635ACC6EABB8DAE0"> : tensor<5x3x3x3xi8>}> : () -> tensor<5x3x3x3xi8>
    %6 = "tosa.const"() <{values = dense<[-4578, -6719, 6670, -2360, -5299]> : tensor<5xi32>}> : () -> tensor<5xi32>
    %7 = "tosa.const"() <{values = dense<-8> : tensor<1xi8>}> : () -> tensor<1xi8>
    %8 = tosa.conv2d %4, %5, %6, %3, %7 {acc_type = i32, dilation = array<i64: 1, 1>, pad = array<i64: 1, 1, 1, 1>, stride = array<i64: 1, 1>} : (tensor<1x5x6x3xi8>, tensor<5x3x3x3xi8>, tensor<5xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x5x6x5xi32>
    %9 = "tosa.const"() <{values = dense<1923470104> : tensor<1xi32>}> : () -> tensor<1xi32>
    %10 = "tosa.const"() <{values = dense<40> : tensor<1xi8>}> : () -> tensor<1xi8>
    %11 = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
    %12 = "tosa.const"() <{values = dense<-5> : tensor<1xi8>}> : () -> tensor<1xi8>
    %13 = tosa.rescale %8, %9, %10, %11, %12 {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = DOUBLE_ROUND, scale32 = true} : (tensor<1x5x6x5xi32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<1x5x6x5xi8>
    %14 = "tosa.const"() <{values = dense<123> : tensor<1xi8>}> : () -> tensor<1xi8>
    %15 = tosa.rescale %13, %0, %1, %12, %14 {input_unsigned = false, output_unsigned = true, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<1x5x6x5xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x5x6x5xui8>
    return %15 : tensor<1x5x6x5xui8>
  }
}
