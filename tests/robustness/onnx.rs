use fixtures::onnx::*;
use tosaka::Tensor;

use super::{program, refused};

fn with_nodes(nodes: &[Vec<u8>]) -> Vec<u8> {
    model(&[nodes, &[input("x", FLOAT, &["2"]), output("y")]].concat())
}

#[test]
fn nodes_may_come_in_any_order() {
    let file = with_nodes(&[node("Neg", &["a"], "y", &[]), node("Abs", &["x"], "a", &[])]);
    let run = program(file).unwrap().interpret(&[Tensor::from_slice(&[2], &[-1f32, 2.0]).unwrap()]).unwrap();
    assert_eq!(run.outputs[0].to_vec(), Some(vec![-1f32, -2.0]));
}

#[test]
fn a_faulty_graph_is_blamed_on_its_node() {
    let cycle =
        [node("Neg", &["a"], "y", &[]), node("Add", &["x", "b"], "a", &[]), node("Abs", &["a"], "b", &[])];
    refused(program(with_nodes(&cycle)), r#"node 1 (Add, "a"): it depends on its own output"#);
    refused(program(with_nodes(&[node("Neg", &["z"], "y", &[])])), r#"node 0 (Neg, "y"): "z" is neither"#);
    refused(
        program(with_nodes(&[node("Neg", &["x"], "y", &[]), node("Abs", &["x"], "y", &[])])),
        "defined twice",
    );
    let short = [initializer("w", FLOAT, &[2], &floats([1.0])), node("Add", &["x", "w"], "y", &[])];
    refused(program(with_nodes(&short)), "it has 4 bytes, but tensor<2xf32> takes 8");
    let strange = bytes(5, [bytes(1, "twice"), number(3, 1), number(20, 2)].concat());
    refused(
        program(with_nodes(&[node("Neg", &["x"], "y", &strange)])),
        r#"the attribute "twice" is not supported"#,
    );
}

#[test]
fn no_part_of_a_file_is_a_model() {
    let file = with_nodes(&[node("Neg", &["x"], "y", &[])]);
    (3..file.len()).for_each(|length| refused(program(&file[..length]), "truncated"));
}

#[test]
fn what_cannot_be_compiled_is_listed_at_once() {
    let nodes =
        [node("NonZero", &["x"], "a", &[]), node("Unique", &["a"], "b", &[]), node("Det", &["b"], "y", &[])];
    for phrase in [
        "onnx.NonZero: the shape of its result must be constant",
        r#"operator 0 (NonZero, "a")"#,
        "onnx.Unique: this operator is not supported",
        "onnx.Det: this operator is not supported",
        "--outputs NAME",
    ] {
        refused(program(with_nodes(&nodes)), phrase);
    }
}

#[test]
fn a_function_cannot_call_itself_without_end() {
    let call = |output| node("Again", &["x"], output, &bytes(7, "own"));
    let body = [&[7 << 3 | 2], &call("z")[1..]].concat();
    let function = [bytes(1, "Again"), bytes(4, "x"), bytes(5, "z"), body, bytes(10, "own")].concat();
    refused(program([with_nodes(&[call("y")]), bytes(25, function)].concat()), "nest deeper than the limit");
}
