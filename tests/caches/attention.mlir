// Attention. The values' transpose stands between the softmax and the product that needs them.
func.func @main(%queries: tensor<8x200x4xf32>, %keys: tensor<8x4x200xf32>, %values: tensor<8x4x200xf32>) -> tensor<8x200x4xf32> {
  %bounded = tosa.tanh %queries : (tensor<8x200x4xf32>) -> tensor<8x200x4xf32>
  %bounded_2 = tosa.tanh %keys : (tensor<8x4x200xf32>) -> tensor<8x4x200xf32>
  %zp = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %scores = tosa.matmul %bounded, %bounded_2, %zp, %zp : (tensor<8x200x4xf32>, tensor<8x4x200xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<8x200x200xf32>
  %greatest = tosa.reduce_max %scores {axis = 2 : i32} : (tensor<8x200x200xf32>) -> tensor<8x200x1xf32>
  %below = tosa.sub %scores, %greatest : (tensor<8x200x200xf32>, tensor<8x200x1xf32>) -> tensor<8x200x200xf32>
  %powers = tosa.exp %below : (tensor<8x200x200xf32>) -> tensor<8x200x200xf32>
  %total = tosa.reduce_sum %powers {axis = 2 : i32} : (tensor<8x200x200xf32>) -> tensor<8x200x1xf32>
  %factor = tosa.reciprocal %total : (tensor<8x200x1xf32>) -> tensor<8x200x1xf32>
  %zp_2 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %weights = tosa.mul %powers, %factor, %zp_2 : (tensor<8x200x200xf32>, tensor<8x200x1xf32>, tensor<1xi8>) -> tensor<8x200x200xf32>
  %turned = tosa.transpose %values {perms = array<i32: 0, 2, 1>} : (tensor<8x4x200xf32>) -> tensor<8x200x4xf32>
  %attended = tosa.matmul %weights, %turned, %zp, %zp : (tensor<8x200x200xf32>, tensor<8x200x4xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<8x200x4xf32>
  return %attended : tensor<8x200x4xf32>
}
