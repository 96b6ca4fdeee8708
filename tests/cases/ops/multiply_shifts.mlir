// Rounded products, at each shift where targets change their instructions.
func.func @main(%input1: tensor<23xi16>, %input2: tensor<23xi16>, %input3: tensor<23xi16>, %input4: tensor<23xi16>, %input5: tensor<23xi16>, %input6: tensor<23xi16>, %input7: tensor<23xi16>, %input8: tensor<23xi16>, %input9: tensor<23xi32>, %input10: tensor<23xi32>, %input11: tensor<23xi32>, %input12: tensor<23xi32>, %input13: tensor<23xi32>, %input14: tensor<23xi32>, %input15: tensor<23xi32>, %input16: tensor<23xi32>) -> (tensor<23xi32>, tensor<23xi32>, tensor<23xi32>, tensor<23xi32>, tensor<23xi32>, tensor<23xi32>, tensor<23xi32>, tensor<23xi32>) {
  %wide1 = tosa.cast %input1 : (tensor<23xi16>) -> tensor<23xi32>
  %wide2 = tosa.cast %input2 : (tensor<23xi16>) -> tensor<23xi32>
  %shift2 = "tosa.const"() <{values = dense<1> : tensor<1xi8>}> : () -> tensor<1xi8>
  %product2 = tosa.mul %wide1, %wide2, %shift2 : (tensor<23xi32>, tensor<23xi32>, tensor<1xi8>) -> tensor<23xi32>
  %wide3 = tosa.cast %input3 : (tensor<23xi16>) -> tensor<23xi32>
  %wide4 = tosa.cast %input4 : (tensor<23xi16>) -> tensor<23xi32>
  %shift4 = "tosa.const"() <{values = dense<15> : tensor<1xi8>}> : () -> tensor<1xi8>
  %product4 = tosa.mul %wide3, %wide4, %shift4 : (tensor<23xi32>, tensor<23xi32>, tensor<1xi8>) -> tensor<23xi32>
  %wide5 = tosa.cast %input5 : (tensor<23xi16>) -> tensor<23xi32>
  %wide6 = tosa.cast %input6 : (tensor<23xi16>) -> tensor<23xi32>
  %shift6 = "tosa.const"() <{values = dense<30> : tensor<1xi8>}> : () -> tensor<1xi8>
  %product6 = tosa.mul %wide5, %wide6, %shift6 : (tensor<23xi32>, tensor<23xi32>, tensor<1xi8>) -> tensor<23xi32>
  %wide7 = tosa.cast %input7 : (tensor<23xi16>) -> tensor<23xi32>
  %wide8 = tosa.cast %input8 : (tensor<23xi16>) -> tensor<23xi32>
  %shift8 = "tosa.const"() <{values = dense<31> : tensor<1xi8>}> : () -> tensor<1xi8>
  %product8 = tosa.mul %wide7, %wide8, %shift8 : (tensor<23xi32>, tensor<23xi32>, tensor<1xi8>) -> tensor<23xi32>
  %shift10 = "tosa.const"() <{values = dense<32> : tensor<1xi8>}> : () -> tensor<1xi8>
  %product10 = tosa.mul %input9, %input10, %shift10 : (tensor<23xi32>, tensor<23xi32>, tensor<1xi8>) -> tensor<23xi32>
  %shift12 = "tosa.const"() <{values = dense<33> : tensor<1xi8>}> : () -> tensor<1xi8>
  %product12 = tosa.mul %input11, %input12, %shift12 : (tensor<23xi32>, tensor<23xi32>, tensor<1xi8>) -> tensor<23xi32>
  %shift14 = "tosa.const"() <{values = dense<62> : tensor<1xi8>}> : () -> tensor<1xi8>
  %product14 = tosa.mul %input13, %input14, %shift14 : (tensor<23xi32>, tensor<23xi32>, tensor<1xi8>) -> tensor<23xi32>
  %shift16 = "tosa.const"() <{values = dense<63> : tensor<1xi8>}> : () -> tensor<1xi8>
  %product16 = tosa.mul %input15, %input16, %shift16 : (tensor<23xi32>, tensor<23xi32>, tensor<1xi8>) -> tensor<23xi32>
  return %product2, %product4, %product6, %product8, %product10, %product12, %product14, %product16 : tensor<23xi32>, tensor<23xi32>, tensor<23xi32>, tensor<23xi32>, tensor<23xi32>, tensor<23xi32>, tensor<23xi32>, tensor<23xi32>
}
