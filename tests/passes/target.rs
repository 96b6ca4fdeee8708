//! `tosa-attach-target`, `tosa-validate` and the options of passes.

use tosaka::Pass;

use super::{after, apply, assert_holds};

const STRICT: &str = "tosa-validate=strict-op-spec-alignment";

fn reversal(ty: &str) -> String {
    format!(
        "func.func @main(%x: tensor<{ty}>) -> tensor<{ty}> {{
          %0 = tosa.reverse %x {{axis = 0 : i32}} : (tensor<{ty}>) -> tensor<{ty}>
          return %0 : tensor<{ty}>
        }}"
    )
}

#[test]
fn the_target_is_read_back_from_the_text() {
    let attached = after("tosa-attach-target=profiles=pro_int extensions=int16+fft", &reversal("2xf32"));
    assert_holds(&attached, &["profiles = [pro_int], extensions = [int16, fft]"]);
    assert_eq!(after("tosa-validate", &attached), attached);
    assert_holds(&apply(STRICT, &attached).unwrap_err().to_string(), &["model.mlir:3:", "pro_fp"]);
}

#[test]
fn the_level_is_8k_unless_the_target_has_none() {
    let text = reversal("2x1x1x1x1x1x1xi8");
    assert_holds(&apply("tosa-validate", &text).unwrap_err().to_string(), &["model.mlir:2:", "rank"]);
    assert_holds(&after("tosa-attach-target=level=none,tosa-validate", &text), &["tosa.reverse"]);
}

#[test]
fn a_pass_prints_as_it_parses() {
    let with_options: Pass = "tosa-attach-target=profiles=pro_fp,pro_int level=none".parse().unwrap();
    assert_eq!(with_options.to_string(), "tosa-attach-target{level=none profiles=pro_int,pro_fp}");
    assert_ne!(with_options, with_options.name().parse().unwrap());
    for pass in Pass::all().chain([with_options]) {
        assert_eq!(pass.to_string().parse::<Pass>().unwrap(), pass);
    }
}
