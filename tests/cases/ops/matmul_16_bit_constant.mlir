// Three products of 16 bits by constants of 16 bits already overflow 32.
func.func @main(%a: tensor<1x3x5xi16>) -> tensor<1x3x2xi48> {
  %zero = "tosa.const"() <{values = dense<0> : tensor<1xi16>}> : () -> tensor<1xi16>
  %b = "tosa.const"() <{values = dense<[[[32767, -32768], [32000, -32768], [31000, 5], [30000, -32768], [300, -31000]]]> : tensor<1x5x2xi16>}> : () -> tensor<1x5x2xi16>
  %product = tosa.matmul %a, %b, %zero, %zero : (tensor<1x3x5xi16>, tensor<1x5x2xi16>, tensor<1xi16>, tensor<1xi16>) -> tensor<1x3x2xi48>
  return %product : tensor<1x3x2xi48>
}
