//! The `.tosa` files that tosaka writes, as it reads them back.

use std::fs;

use tosaka::{Model, Program, ProgramOptions, Tensor};

fn load(file: impl Into<Vec<u8>>) -> Program {
    Model::load("model", file).unwrap().program(&ProgramOptions::default()).unwrap()
}

/// Compares bits, since unsigned types come back signed.
#[track_caller]
fn round_trip(name: &str, program: &Program) -> Program {
    let file = load(program.to_tosa().unwrap_or_else(|error| panic!("{name}: {error}")));
    for (label, inputs) in support::input_sets(program) {
        let [found, expected] = [&file, program].map(|program| {
            let retyped = inputs.iter().zip(program.inputs()).map(|(input, mut ty)| {
                ty.shape = input.shape().into();
                Tensor::from_bytes(ty, input.as_bytes().into()).unwrap()
            });
            let outputs = program.interpret(&retyped.collect::<Vec<_>>()).unwrap().outputs;
            outputs.into_iter().map(Tensor::into_bytes).collect::<Vec<_>>()
        });
        assert!(found == expected, "{name} on {label} inputs");
    }
    file
}

#[test]
fn every_case_comes_back_or_names_what_tosa_lacks() {
    let mut refused = Vec::new();
    for entry in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cases/ops")).unwrap() {
        let path = entry.unwrap().path();
        let name = path.file_name().unwrap().to_str().unwrap();
        let Some(name) = name.strip_suffix(".mlir") else { continue };
        let program = load(fs::read(&path).unwrap());
        match program.to_tosa() {
            Ok(_) => drop(round_trip(name, &program)),
            Err(error) => {
                assert!(error.to_string().contains("TOSA has no"), "{error}");
                refused.push(name.to_owned());
            }
        }
    }
    refused.sort();
    assert_eq!(refused, ["functions_f64"]);
}

#[test]
fn ports_keep_their_names_and_never_share_one() {
    let program = load(
        r#"func.func @main(%x: tensor<2xi8>) -> (tensor<2xi8>, tensor<2xi8>, tensor<2xi8>)
            attributes {tf.entry_function = {inputs = "image", outputs = "scores,again,image"}} {
          %0 = tosa.bitwise_not %x : (tensor<2xi8>) -> tensor<2xi8>
          return %0, %0, %x : tensor<2xi8>, tensor<2xi8>, tensor<2xi8>
        }"#,
    );
    let file = round_trip("ports", &program);
    let ports = file.input_ports().into_iter().chain(file.output_ports());
    assert_eq!(
        ports.map(|port| port.name.unwrap()).collect::<Vec<_>>(),
        ["image", "scores", "again", "image_3"]
    );
}

#[test]
fn constants_of_every_packing_come_back() {
    for (ty, values) in [
        ("3xi1", "[true, false, true]"),
        ("3xi4", "[-8, 7, -1]"),
        ("5xi4", "-3"),
        ("2xi48", "[-140737488355328, 5]"),
        ("9xi64", "-2"),
        ("3xf16", "1.5"),
    ] {
        let text = format!(
            r#"func.func @main() -> tensor<{ty}> {{
              %0 = "tosa.const"() {{values = dense<{values}> : tensor<{ty}>}} : () -> tensor<{ty}>
              return %0 : tensor<{ty}>
            }}"#
        );
        round_trip(ty, &load(text));
    }
}

#[test]
fn what_the_format_cannot_hold_is_refused_at_its_op() {
    for (op, result, phrase) in [
        ("tosa.cast %x : (tensor<2xui8>) ->", "2xi32", "TOSA has no cast from ui8 to i32"),
        (r#""tosa.const"() {values = dense<1> : tensor<2000000000xi32>} : () ->"#, "2000000000xi32", "2 GiB"),
    ] {
        let result = format!("tensor<{result}>");
        let text = format!(
            "func.func @main(%x: tensor<2xui8>) -> {result} {{\n%0 = {op} {result}\nreturn %0 : {result} }}"
        );
        let error = load(text).to_tosa().unwrap_err().to_string();
        assert!(error.contains(phrase) && error.contains("model:2:1"), "{error}");
    }
}
