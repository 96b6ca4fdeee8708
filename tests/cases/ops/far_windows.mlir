// Windows that reach very far past a small image. Neither tables nor scratch memory may grow with them.
!image = tensor<1x4x9x2xi8>
!sums = tensor<1x4x9x2xi32>
func.func @main(%input: !image) -> (!image, !image, !image, !sums, !sums) {
  %zp = "tosa.const"() <{values = dense<-7> : tensor<1xi8>}> : () -> tensor<1xi8>
  %average = tosa.avg_pool2d %input, %zp, %zp {acc_type = i32, kernel = array<i64: 100001, 100001>, pad = array<i64: 99999, 1, 2, 99998>, stride = array<i64: 1, 1>} : (!image, tensor<1xi8>, tensor<1xi8>) -> !image
  %tall = tosa.avg_pool2d %input, %zp, %zp {acc_type = i32, kernel = array<i64: 100001, 3>, pad = array<i64: 1, 99999, 1, 1>, stride = array<i64: 1, 1>} : (!image, tensor<1xi8>, tensor<1xi8>) -> !image
  %greatest = tosa.max_pool2d %input {kernel = array<i64: 5, 100001>, pad = array<i64: 2, 2, 99999, 1>, stride = array<i64: 1, 1>} : (!image) -> !image
  %bias = "tosa.const"() <{values = dense<[100, -200]> : tensor<2xi32>}> : () -> tensor<2xi32>
  %dense_weights = "tosa.const"() <{values = dense<[[[[1, 2], [3, 4]], [[5, 6], [7, 8]]], [[[-1, -2], [-3, -4]], [[-5, -6], [-70, 80]]]]> : tensor<2x2x2x2xi8>}> : () -> tensor<2x2x2x2xi8>
  %dense = tosa.conv2d %input, %dense_weights, %bias, %zp, %zp {acc_type = i32, dilation = array<i64: 1000000000, 1000000000>, pad = array<i64: 999999999, 1, 2, 999999998>, stride = array<i64: 1, 1>} : (!image, tensor<2x2x2x2xi8>, tensor<2xi32>, tensor<1xi8>, tensor<1xi8>) -> !sums
  %weights = "tosa.const"() <{values = dense<[[[[1], [2]], [[3], [4]]], [[[5], [6]], [[-7], [80]]]]> : tensor<2x2x2x1xi8>}> : () -> tensor<2x2x2x1xi8>
  %depthwise = tosa.depthwise_conv2d %input, %weights, %bias, %zp, %zp {acc_type = i32, dilation = array<i64: 1, 1000000000>, pad = array<i64: 1, 0, 999999999, 1>, stride = array<i64: 1, 1>} : (!image, tensor<2x2x2x1xi8>, tensor<2xi32>, tensor<1xi8>, tensor<1xi8>) -> !sums
  return %average, %tall, %greatest, %dense, %depthwise : !image, !image, !image, !sums, !sums
}
