//! `check --profile`, `--extension` and `--level`.

use super::*;

const CLAMP: &str = "func.func @main(%x: tensor<?xi16>) -> tensor<?xi16> {
  %y = tosa.clamp %x {min_val = 0 : i16, max_val = 9 : i16} : (tensor<?xi16>) -> tensor<?xi16>
  return %y : tensor<?xi16>
}";

#[test]
fn the_flags_and_the_module_choose_the_environment() {
    let desk = Desk::new();
    desk.write("clamp.mlir", CLAMP);
    let check = |flags: &str| desk.tosaka(&format!("check clamp.mlir {flags}"));
    succeeds(&mut check("--level none"));
    succeeds(&mut check("--profile pro_int --extension int4,int16 --batch 2"));
    says(&mut check("--profile pro_int"), 1, &["extension int16", "static shapes", "clamp.mlir:2:3"]);
    says(&mut check("--profile pro_fp --level none"), 1, &["needs the profile pro_int"]);
    says(&mut check("--level 8K"), 2, &["did you mean 8k?"]);

    let fields =
        r#"specification_version = "1.0", level = "none", profiles = [pro_fp], extensions = [int16]"#;
    desk.write(
        "clamp.mlir",
        format!("module attributes {{tosa.target_env = #tosa.target_env<{fields}>}} {{{CLAMP}}}"),
    );
    succeeds(&mut check("--profile pro_int"));
    says(&mut check("--level none"), 1, &["needs the profile pro_int"]);
}
