//! Each `.tosa` file here is the case of that name in `cases/ops`, in generic form through `tosa-translate --serialize`.

use std::fs;

use tosaka::{Model, Program, ProgramOptions};

fn read(path: &str) -> Vec<u8> {
    fs::read(format!("{}/tests/{path}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

fn program(path: &str) -> Program {
    Model::load(path, read(path)).unwrap().program(&ProgramOptions::default()).unwrap()
}

#[test]
fn a_file_computes_what_its_text_does() {
    for name in ["argmax", "control_flow", "conv_16x8", "max_pool", "resize", "variables"] {
        let (file, text) =
            (program(&format!("tosa/{name}.tosa")), program(&format!("cases/ops/{name}.mlir")));
        for (label, inputs) in support::input_sets(&text) {
            let [found, expected] = [&file, &text].map(|program| program.interpret(&inputs).unwrap().outputs);
            assert_eq!(found, expected, "{name} on {label} inputs");
        }
    }
}

#[test]
fn a_truncated_file_is_refused() {
    let whole = read("tosa/control_flow.tosa");
    for length in (8..whole.len() - 8).step_by(61) {
        let error = Model::load("cut.tosa", &whole[..length]).unwrap_err().to_string();
        assert!(error.contains("truncated"), "{error}");
    }
}
