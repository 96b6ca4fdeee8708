//! Each `.tosa` file here is the case of that name in `cases/ops`, in generic form through `tosa-translate --serialize`.
//! Each `.mlirbc` file is that case through `mlir-opt --emit-bytecode`.

mod written;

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
        computes_its_case(name, "tosa");
    }
    for name in ["control_flow", "conv_16x8", "variables"] {
        computes_its_case(name, "mlirbc");
    }
}

fn computes_its_case(name: &str, extension: &str) {
    let (file, text) =
        (program(&format!("tosa/{name}.{extension}")), program(&format!("cases/ops/{name}.mlir")));
    for (label, inputs) in support::input_sets(&text) {
        let [found, expected] = [&file, &text].map(|program| program.interpret(&inputs).unwrap().outputs);
        assert_eq!(found, expected, "{name}.{extension} on {label} inputs");
    }
}

#[test]
fn an_error_in_bytecode_names_its_op_and_location() {
    let mut file = read("tosa/variables.mlirbc");
    let name = file.windows(7).position(|bytes| bytes == b"\0slice\0").unwrap();
    file[name + 2] = b'p';
    let error =
        Model::load("model", file).unwrap().check(&ProgramOptions::default()).unwrap_err().to_string();
    assert!(error.contains(r#"model: operator 4 (tosa.spice, "variables.mlir:8:13")"#), "{error}");
}

#[test]
fn a_truncated_file_is_refused() {
    let whole = read("tosa/control_flow.tosa");
    for length in (8..whole.len() - 8).step_by(61) {
        let error = Model::load("cut.tosa", &whole[..length]).unwrap_err().to_string();
        assert!(error.contains("truncated"), "{error}");
    }
}
