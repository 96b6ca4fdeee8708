// Folding the casts moves uses to an argument, to a lone result and to one of two, and so out of their order.
func.func @main(%a: tensor<2xi32>, %b: tensor<2xi32>) {
  %one = "x.one"() : () -> tensor<2xi32>
  %two:2 = "x.two"() : () -> (tensor<2xi32>, tensor<2xi32>)
  %0 = tosa.cast %b : (tensor<2xi32>) -> tensor<2xi32>
  %1 = tosa.cast %one : (tensor<2xi32>) -> tensor<2xi32>
  %2 = tosa.cast %two#1 : (tensor<2xi32>) -> tensor<2xi32>
  "x.first"(%0, %1, %2) : (tensor<2xi32>, tensor<2xi32>, tensor<2xi32>) -> ()
  "x.second"(%b, %one, %two#1) : (tensor<2xi32>, tensor<2xi32>, tensor<2xi32>) -> ()
  return
}
