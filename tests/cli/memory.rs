//! Models that need more memory than there is.

use super::*;

/// Its output has 4 GiB.
const OUTER_SUM: &str = "!y = tensor<32768x32768xi32>
func.func @main(%a: tensor<32768x1xi32>, %b: tensor<1x32768xi32>) -> !y {
  %0 = tosa.add %a, %b : (tensor<32768x1xi32>, tensor<1x32768xi32>) -> !y
  return %0 : !y
}";

fn desk() -> Desk {
    let desk = Desk::new();
    desk.write("model.mlir", OUTER_SUM);
    desk.write_array("a.npy", &[32768, 1], &[0; 32768]);
    desk.write_array("b.npy", &[1, 32768], &[0; 32768]);
    desk
}

#[test]
fn a_32_bit_target_refuses_what_it_cannot_address() {
    let desk = desk();
    for flags in ["--target cortex-m4", "--target cortex-m55", "--target cortex-m4 --optimize memory"] {
        let mut compile = desk.tosaka(&format!("compile model.mlir -o out {flags}"));
        says(&mut compile, 1, &["can address only 2147483647"]);
    }
    assert!(!desk.path("out").exists());
    let sizes = answer(&mut desk.tosaka("compile model.mlir -o out --target aarch64-neon"), 0);
    assert!(sizes["ram_bytes"].as_u64().unwrap() > 1 << 32);
}

#[cfg(target_os = "linux")]
#[test]
fn a_failed_allocation_is_an_error() {
    let desk = desk();
    for engine in ["--interpret", "--target portable"] {
        let mut limited = desk.command("sh");
        limited.args(["-c", &format!(r#"ulimit -v 2000000; exec "$0" {RUN} {engine} "$@""#), TOSAKA]);
        says(&mut limited, 1, &["error: ", "out of memory"]);
        let diagnostic = answer(&mut limited, 1)["diagnostics"][0].take();
        assert!(diagnostic["message"].as_str().unwrap().contains("out of memory"), "{diagnostic}");
        assert!(!desk.path("y.npy").exists());
    }
}
