module {
  func.func @main(%arg0: tensor<i32>, %arg1: tensor<20xi32>, %arg2: tensor<20xi32>) -> (tensor<20xi32>, tensor<20xi32>) {
    %0 = "tosa.const"() <{values = dense<7> : tensor<i32>}> : () -> tensor<i32>
    %1 = tosa.bitwise_and %arg0, %0 : (tensor<i32>, tensor<i32>) -> tensor<i32>
    %2:3 = tosa.while_loop (%arg3 = %1, %arg4 = %arg1, %arg5 = %arg2) : (tensor<i32>, tensor<20xi32>, tensor<20xi32>) -> (tensor<i32>, tensor<20xi32>, tensor<20xi32>) {
      %3 = "tosa.const"() <{values = dense<0> : tensor<i32>}> : () -> tensor<i32>
      %4 = tosa.greater %arg3, %3 : (tensor<i32>, tensor<i32>) -> tensor<i1>
      tosa.yield %4 : tensor<i1>
    } do {
    ^bb0(%arg3: tensor<i32>, %arg4: tensor<20xi32>, %arg5: tensor<20xi32>):
      %3 = "tosa.const"() <{values = dense<1> : tensor<i32>}> : () -> tensor<i32>
      %4 = tosa.bitwise_and %arg3, %3 : (tensor<i32>, tensor<i32>) -> tensor<i32>
      %5 = tosa.equal %4, %3 : (tensor<i32>, tensor<i32>) -> tensor<i1>
      %6 = tosa.cond_if %5 (%arg6 = %arg4, %arg7 = %arg5) : tensor<i1> (tensor<20xi32>, tensor<20xi32>) -> tensor<20xi32> {
      ^bb0(%arg6: tensor<20xi32>, %arg7: tensor<20xi32>):
        %8 = tosa.bitwise_xor %arg6, %arg7 : (tensor<20xi32>, tensor<20xi32>) -> tensor<20xi32>
        tosa.yield %8 : tensor<20xi32>
      } else {
      ^bb0(%arg6: tensor<20xi32>, %arg7: tensor<20xi32>):
        %8 = tosa.reverse %arg6 {axis = 0 : i32} : (tensor<20xi32>) -> tensor<20xi32>
        tosa.yield %8 : tensor<20xi32>
      }
      %7 = tosa.sub %arg3, %3 : (tensor<i32>, tensor<i32>) -> tensor<i32>
      tosa.yield %7, %arg5, %6 : tensor<i32>, tensor<20xi32>, tensor<20xi32>
    }
    return %2#1, %2#2 : tensor<20xi32>, tensor<20xi32>
  }
}
