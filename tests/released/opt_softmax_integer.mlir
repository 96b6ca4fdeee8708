module {
  func.func @main(%arg0: tensor<6x11xi8>) -> tensor<6x11xi8> {
    %0 = tosa.cast %arg0 : (tensor<6x11xi8>) -> tensor<6x11xi32>
    %1 = tosa.reduce_max %0 {axis = 1 : i32} : (tensor<6x11xi32>) -> tensor<6x1xi32>
    %2 = tosa.sub %0, %1 : (tensor<6x11xi32>, tensor<6x1xi32>) -> tensor<6x11xi32>
    %3 = "tosa.const"() <{values = dense<1> : tensor<1x1xi32>}> : () -> tensor<1x1xi32>
    %4 = tosa.arithmetic_right_shift %2, %3 {round = true} : (tensor<6x11xi32>, tensor<1x1xi32>) -> tensor<6x11xi32>
    %5 = tosa.cast %4 : (tensor<6x11xi32>) -> tensor<6x11xi8>
    %6 = "tosa.const"() <{values = dense<"0x0202020202020202020202030303030303030303030404040404040405050505050506060606060707070707080808090909090A0A0A0B0B0C0C0C0D0D0E0E0F0F1010111112121314141516161718191A1B1B1C1D1E1F20212324252628292A2C2D2F3032343537393B3D3F414346484B4D505255585B5E6165686C6F73777B7F7F7F7F7F7F7F7F7F7F7F7F7F7F7F7F7F7F7F7F7F7F7F7F7F7F7F7F7F7F7F7F7F7F7F7F7F7F7F7F7F7F7F7F7F7F7F7F7F7F7F7F7F7F7F7F7F7F7F7F7F7F7F7F7F7F7F7F7F7F7F7F7F7F7F7F7F7F7F7F7F7F7F7F7F7F7F7F7F7F7F7F7F7F7F7F7F7F7F7F7F7F7F7F7F7F7F7F7F7F7F7F7F7F7F7F7F7F7F7F7F7F7F7F7F7F7F7F"> : tensor<256xi8>}> : () -> tensor<256xi8>
    %7 = tosa.table %5, %6 : (tensor<6x11xi8>, tensor<256xi8>) -> tensor<6x11xi8>
    %8 = tosa.cast %7 : (tensor<6x11xi8>) -> tensor<6x11xi32>
    %9 = tosa.reduce_sum %8 {axis = 1 : i32} : (tensor<6x11xi32>) -> tensor<6x1xi32>
    %10 = tosa.clz %9 : (tensor<6x1xi32>) -> tensor<6x1xi32>
    %11 = tosa.sub %10, %3 : (tensor<6x1xi32>, tensor<1x1xi32>) -> tensor<6x1xi32>
    %12 = tosa.logical_left_shift %9, %11 : (tensor<6x1xi32>, tensor<6x1xi32>) -> tensor<6x1xi32>
    %13 = "tosa.const"() <{values = dense<-1010580540> : tensor<1x1xi32>}> : () -> tensor<1x1xi32>
    %14 = "tosa.const"() <{values = dense<31> : tensor<1xi8>}> : () -> tensor<1xi8>
    %15 = tosa.mul %12, %13, %14 : (tensor<6x1xi32>, tensor<1x1xi32>, tensor<1xi8>) -> tensor<6x1xi32>
    %16 = "tosa.const"() <{values = dense<1515870810> : tensor<1x1xi32>}> : () -> tensor<1x1xi32>
    %17 = tosa.add %15, %16 : (tensor<6x1xi32>, tensor<1x1xi32>) -> tensor<6x1xi32>
    %18 = "tosa.const"() <{values = dense<10> : tensor<1xi8>}> : () -> tensor<1xi8>
    %19 = tosa.mul %8, %17, %18 : (tensor<6x11xi32>, tensor<6x1xi32>, tensor<1xi8>) -> tensor<6x11xi32>
    %20 = "tosa.const"() <{values = dense<42> : tensor<1x1xi32>}> : () -> tensor<1x1xi32>
    %21 = tosa.sub %20, %11 : (tensor<1x1xi32>, tensor<6x1xi32>) -> tensor<6x1xi32>
    %22 = tosa.arithmetic_right_shift %19, %21 {round = true} : (tensor<6x11xi32>, tensor<6x1xi32>) -> tensor<6x11xi32>
    %23 = "tosa.const"() <{values = dense<1073741824> : tensor<1xi32>}> : () -> tensor<1xi32>
    %24 = "tosa.const"() <{values = dense<30> : tensor<1xi8>}> : () -> tensor<1xi8>
    %25 = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
    %26 = "tosa.const"() <{values = dense<-128> : tensor<1xi8>}> : () -> tensor<1xi8>
    %27 = tosa.rescale %22, %23, %24, %25, %26 {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = DOUBLE_ROUND, scale32 = true} : (tensor<6x11xi32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<6x11xi8>
    return %27 : tensor<6x11xi8>
  }
}
