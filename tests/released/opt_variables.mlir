module {
  tosa.variable @history = dense<[[1, 2, 3, 4, 5, 6]]> : tensor<1x6xi8>
  func.func @main(%arg0: tensor<1x2xi8>) -> (tensor<1x6xi8>, tensor<1x6xi8>) {
    %0 = tosa.variable_read @history : tensor<1x6xi8>
    %1 = tosa.const_shape {values = dense<[0, 2]> : tensor<2xindex>} : () -> !tosa.shape<2>
    %2 = tosa.const_shape {values = dense<[1, 4]> : tensor<2xindex>} : () -> !tosa.shape<2>
    %3 = tosa.slice %0, %1, %2 : (tensor<1x6xi8>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<1x4xi8>
    %4 = tosa.concat %3, %arg0 {axis = 1 : i32} : (tensor<1x4xi8>, tensor<1x2xi8>) -> tensor<1x6xi8>
    tosa.variable_write @history, %4 : tensor<1x6xi8>
    %5 = tosa.variable_read @history : tensor<1x6xi8>
    return %5, %0 : tensor<1x6xi8>, tensor<1x6xi8>
  }
}
