//! What the owner of a TFLite model is told, and how its signatures are chosen.

use fixtures::tflite::Field::Number;
use fixtures::tflite::*;
use tosaka::{Model, ProgramOptions, Tensor};

use super::refused;

const CUSTOM: i64 = 32;

fn check(file: impl Into<Vec<u8>>) -> tosaka::Result<Vec<tosaka::Diagnostic>> {
    Model::load("model", file)?.check(&ProgramOptions::default())
}

#[test]
fn all_unsupported_operators_are_listed() {
    const WHILE: i64 = 119;
    const SKIP_GRAM: i64 = 30;
    let custom = |name| code(CUSTOM).with(1, bytes(name));
    let codes = [custom("Mine"), custom("FlexErf"), code(WHILE), code(SKIP_GRAM)];
    let tensors = ["a", "b", "c", "d", "e"].map(|name| tensor(name, FLOAT32, &[2]));
    let subgraphs = Field::Table(Table::default().with(0, Number(1)).with(1, Number(1)));
    let repeat = operator(2, &[3], &[4]).with(3, Number(93)).with(4, subgraphs);
    let operators = [operator(0, &[0], &[1]), operator(1, &[1], &[2]), operator(0, &[2], &[3]), repeat];
    let graphs = [
        subgraph(&tensors, &[0], &[4], &operators),
        subgraph(&tensors, &[0], &[1], &[operator(3, &[0], &[1])]),
    ];
    let file = file(&model(&codes, &graphs, &[]));
    for phrase in [
        r#"model: operator 0 (Mine, "b")"#,
        r#"also: model: operator 2 (Mine, "d")"#,
        r#"model: operator 1 (FlexErf, "c")"#,
        "needs TensorFlow's own kernel",
        r#"model: subgraph 1, operator 0 (SKIP_GRAM, "b")"#,
    ] {
        refused(check(&file[..]), phrase);
    }
}

#[test]
fn a_signature_is_chosen_by_its_key() {
    let first = subgraph(&[tensor("x", INT8, &[1])], &[0], &[0], &[]);
    let tensors = [tensor("x", INT32, &[1]), tensor("sum", INT32, &[1])];
    let second = subgraph(&tensors, &[0], &[1], &[operator(0, &[0, 0], &[1])]);
    let signature = Table::default().with(2, bytes("double")).with(4, Number(1));
    let file = file(&model(&[code(ADD)], &[first, second], &[]).with(7, Field::Tables(vec![signature])));
    let (model, mut options) = (Model::load("model", file).unwrap(), ProgramOptions::default());
    options.function = Some("double".into());
    let [input, sum] = [21_i32, 42].map(|value| Tensor::from_slice(&[1], &[value]).unwrap());
    assert_eq!(model.program(&options).unwrap().interpret(&[input]).unwrap().outputs, [sum]);
    options.function = Some("triple".into());
    refused(model.program(&options), "--function: double, @main");
}

#[test]
fn text_is_checked_as_far_as_its_shapes_allow() {
    let text = |op: &str, ty: &str| {
        format!("func.func @f(%x: {ty}) -> {ty} {{\n%0 = {op} %x, %x : {ty}\nreturn %0 : {ty}\n}}")
    };
    assert_eq!(check(text("tfl.add", "tensor<?x2xf32>")).unwrap(), []);
    assert!(check(text("tfl.add", "tensor<*xf32>")).unwrap()[0].message.contains("partly checked"));
    refused(check(text("tfl.addd", "tensor<*xf32>")), "did you mean 'tfl.add'?");
}
