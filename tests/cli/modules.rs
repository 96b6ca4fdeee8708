//! What `opt` keeps of a module.

use super::*;

const MODULE: &str = r#"
module @net attributes {npu.core = 2 : i32} {
  func.func @encode(%x: tensor<2xi32> {npu.bank = 1 : i32}) -> (tensor<2xi32> {npu.bank = 3 : i32}) attributes {npu.entry} {
    %0 = tosa.identity %x : (tensor<2xi32>) -> tensor<2xi32>
    %1 = tosa.abs %0 {npu.placement = "sram"} : (tensor<2xi32>) -> tensor<2xi32> loc("net.py":7:2)
    return %1 : tensor<2xi32>
  }
  func.func @decode(%x: tensor<2xi32>) -> tensor<2xi32> {
    %0 = tosa.identity %x : (tensor<2xi32>) -> tensor<2xi32>
    %1 = tosa.clz %0 : (tensor<2xi32>) -> tensor<2xi32> loc("block1/count")
    return %1 : tensor<2xi32>
  }
  func.func private @elsewhere(tensor<2xi32>) -> tensor<2xi32>
}
"#;

#[test]
fn every_function_is_optimised_and_the_rest_is_kept() {
    let desk = Desk::new();
    desk.write("net.mlir", MODULE);
    desk.write_array("x.npy", &[2], &[-3, 1]);
    succeeds(&mut desk.tosaka("opt net.mlir -o out.mlir"));
    let text = desk.read("out.mlir");
    let attributes =
        ["npu.core = 2", "npu.bank = 1", "npu.bank = 3", "npu.entry", "npu.placement = \"sram\""];
    for kept in ["module @net", "@elsewhere", "\"net.py\":7:2", "\"block1/count\""].iter().chain(&attributes)
    {
        assert!(text.contains(kept), "no {kept} in {text}");
    }
    assert!(!text.contains("tosa.identity"), "{text}");
    assert_eq!(succeeds(&mut desk.tosaka("opt out.mlir")), text);
    for (function, expected) in [("encode", [3, 1]), ("decode", [0, 31])] {
        let run = format!("run out.mlir --function {function} -i x.npy -o y.npy --interpret");
        assert!(desk.tosaka(&run).output().unwrap().status.success());
        desk.assert_array("y.npy", &[2], &expected);
    }
    assert!(!succeeds(&mut desk.tosaka("opt net.mlir --function decode")).contains("@encode"));
}

#[test]
fn a_function_that_cannot_be_optimised_stays_unless_it_must_be_legal() {
    let desk = Desk::new();
    let open = "func.func @open(%x: tensor<2x?xi32>) -> tensor<2x?xi32> {
      %0 = tosa.abs %x : (tensor<2x?xi32>) -> tensor<2x?xi32>
      return %0 : tensor<2x?xi32>
    }";
    desk.write("model.mlir", format!("{SUBTRACT}{open}"));
    says(&mut desk.tosaka("opt model.mlir -o out.mlir"), 0, &["@open is left as it was"]);
    assert!(desk.read("out.mlir").contains("tosa.abs"));
    says(&mut desk.tosaka("opt model.mlir --without abs"), 1, &["model.mlir:5:"]);
}

#[test]
fn large_constants_can_be_elided() {
    let desk = Desk::new();
    let constant = "func.func @main() -> tensor<3xi8> {
      %0 = \"tosa.const\"() <{values = dense<[1, 2, 3]> : tensor<3xi8>}> : () -> tensor<3xi8>
      return %0 : tensor<3xi8>
    }";
    desk.write("model.mlir", constant);
    for (limit, expected) in [(2, "dense_resource<__elided__>"), (3, "dense<[1, 2, 3]>")] {
        let text = succeeds(
            &mut desk.tosaka(&format!("opt model.mlir --mlir-elide-elementsattrs-if-larger={limit}")),
        );
        assert!(text.contains(expected), "{text}");
    }
}
