// A loop that passes one value on, scatters into another in place, and scatters into a third that it still reads.
func.func @main(%rows: tensor<1x4x5xi8>, %a: tensor<1x4x5xi8>, %b: tensor<1x4x5xi8>) -> (tensor<1x4x5xi8>, tensor<1x4x5xi8>, tensor<1x4x5xi8>, tensor<1x4x5xi8>) {
  %zero = "tosa.const"() <{values = dense<0> : tensor<1x1xi32>}> : () -> tensor<1x1xi32>
  %reversed = tosa.reverse %rows {axis = 2 : i32} : (tensor<1x4x5xi8>) -> tensor<1x4x5xi8>
  %last:4 = tosa.while_loop (%time = %zero, %same = %reversed, %x = %a, %y = %b) : (tensor<1x1xi32>, tensor<1x4x5xi8>, tensor<1x4x5xi8>, tensor<1x4x5xi8>) -> (tensor<1x1xi32>, tensor<1x4x5xi8>, tensor<1x4x5xi8>, tensor<1x4x5xi8>) {
    %end = "tosa.const"() <{values = dense<3> : tensor<1x1xi32>}> : () -> tensor<1x1xi32>
    %more = tosa.greater %end, %time : (tensor<1x1xi32>, tensor<1x1xi32>) -> tensor<1x1xi1>
    tosa.yield %more : tensor<1x1xi1>
  } do {
  ^bb0(%time: tensor<1x1xi32>, %same: tensor<1x4x5xi8>, %x: tensor<1x4x5xi8>, %y: tensor<1x4x5xi8>):
    %one = "tosa.const"() <{values = dense<1> : tensor<1x1xi32>}> : () -> tensor<1x1xi32>
    %row = tosa.gather %same, %time : (tensor<1x4x5xi8>, tensor<1x1xi32>) -> tensor<1x1x5xi8>
    %new_y = tosa.scatter %y, %time, %row : (tensor<1x4x5xi8>, tensor<1x1xi32>, tensor<1x1x5xi8>) -> tensor<1x4x5xi8>
    %old = tosa.gather %y, %time : (tensor<1x4x5xi8>, tensor<1x1xi32>) -> tensor<1x1x5xi8>
    %new_x = tosa.scatter %x, %time, %old : (tensor<1x4x5xi8>, tensor<1x1xi32>, tensor<1x1x5xi8>) -> tensor<1x4x5xi8>
    %later = tosa.add %time, %one : (tensor<1x1xi32>, tensor<1x1xi32>) -> tensor<1x1xi32>
    tosa.yield %later, %same, %new_x, %new_y : tensor<1x1xi32>, tensor<1x4x5xi8>, tensor<1x4x5xi8>, tensor<1x4x5xi8>
  }
  return %last#1, %last#2, %last#3, %a : tensor<1x4x5xi8>, tensor<1x4x5xi8>, tensor<1x4x5xi8>, tensor<1x4x5xi8>
}
