// chip: tiny_npu.toml
// The windows of the first row hold fewer pixels.
func.func @main(%x: tensor<1x3x3x2xi8>) -> tensor<1x3x1x2xi8> {
  %zp = "tosa.const"() <{values = dense<-3> : tensor<1xi8>}> : () -> tensor<1xi8>
  %zp2 = "tosa.const"() <{values = dense<7> : tensor<1xi8>}> : () -> tensor<1xi8>
  %avg = tosa.avg_pool2d %x, %zp, %zp2 {acc_type = i32, kernel = array<i64: 2, 3>, pad = array<i64: 1, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x3x3x2xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x3x1x2xi8>
  return %avg : tensor<1x3x1x2xi8>
}
