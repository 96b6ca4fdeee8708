// Every kind of attribute, type, location and resource that bytecode has an encoding for.
module @forms attributes {x.flag} {
  func.func private @declared(tensor<*xf32>, tensor<?x2xbf16>, tensor<2xf16, "encoding">) -> tuple<i1, complex<f32>, none> loc("declaration")
  func.func private @carried(memref<*xf32>, memref<*xf32, 1 : i32>, vector<2x3xf64>, vector<2x[4]xi8>, f80, f128, f8E4M3FN, !x.type<1>) loc("declaration")
  func.func private @quantized(!quant.any<i8>, !quant.any<u8<1:200>:f32>, !quant.calibrated<f32<-0.5:1.5>>, !quant.uniform<i8<-127:127>:f32, 0.1:-3>, tensor<2xi8>, tensor<2x!quant.uniform<u8:f32:0, {0.3:200, 0.7}>>, tensor<2x4x!quant.uniform<u8:f32:{0:1, 1:2}, {{0.5:200, 2.0}, {3.0:1, 4.0:2}}>>, tensor<4x!quant.uniform<i4:f32:{0:2}, {0.5:-3, 0.5:-3}>>) loc("declaration")
  func.func @main(%arg0: tensor<2xi32> {x.name = "x"} loc("x")) -> tensor<2xi32> {
    "x.numbers"() {a = true, b = -1 : i8, c = 255 : ui8, d = -5 : si16, e = -140737488355328 : i48, f = 18446744073709551615 : ui64, g = 3 : index, h = -2 : i128, i = 1.5 : f16, j = -0.25 : f32, k = 0.1 : f64, l = 0x38 : f8E4M3FN, m = -3 : i4} : () -> () loc("file":1:2)
    "x.others"() {a = "\FF\00", b = "typed" : i8, c = @main, d = @outer::@inner, e = [1, unit, i32], f = {g = array<i1: true, false>}, h = array<f32: 0.5>, i = array<i64>, j = #x.attribute<1>} : () -> () loc("file":1:2 to :5)
    "x.constants"() {a = dense<true> : tensor<3xi1>, b = dense<[true, false, false]> : tensor<3xi1>, c = dense<[true, false, true, true, false, false, false, true, true]> : tensor<9xi1>, d = dense<true> : tensor<20xi1>, e = dense<[-8, 7]> : tensor<2xi4>, f = dense<[-1, 2]> : tensor<2xi48>, g = dense<> : tensor<0xi8>, h = dense<"0x3840"> : tensor<2xf8E4M3FN>, i = dense_resource<weights> : tensor<2xi16>, j = dense_resource<__elided__> : tensor<9xi8>} : () -> () loc("file":1:2 to 3:4)
    %0:2 = "x.pair"(%arg0) <{kept = 1 : i32}> : (tensor<2xi32>) -> (tensor<2xi32>, tensor<2xi32>) loc(callsite("callee" at "caller"("file":5:6)))
    "x.blocks"() ({
      "x.branch"(%0#1)[^bb1] : (tensor<2xi32>) -> () loc(fused["a", "b"])
    ^bb1(%arg1: tensor<2xi32> loc("y")):
      "x.end"(%arg1, %0#0, %0#1, %arg0) : (tensor<2xi32>, tensor<2xi32>, tensor<2xi32>, tensor<2xi32>) -> () loc(fused<"why">["a", "b"])
    }, {
    }) : () -> () loc("blocks")
    %1 = func.call @main(%0#0) : (tensor<2xi32>) -> tensor<2xi32> loc("call")
    return %1 : tensor<2xi32> loc("return")
  } loc("main")
} loc("forms")

{-#
  dialect_resources: {
    builtin: {
      weights: "0x400000000100FEFF"
    }
  }
#-}
