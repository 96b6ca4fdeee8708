//! These run on a test thread's small stack, as a user of the library might.

use support::properties;
use tosaka::{OptimizeOptions, Syntax, Tensor};

use super::{program, refused};

const T: &str = "tensor<1xi32>";

/// Functions that each call the next `calls` times, down to one that takes an absolute value.
fn call_graph(depth: usize, calls: usize) -> String {
    let function = |level: usize| {
        let name = if level == 0 { "main".into() } else { format!("f{level}") };
        let op = if level == depth { "tosa.abs ".into() } else { format!("call @f{}", level + 1) };
        let operand = |value| if level == depth { format!("%{value}") } else { format!("(%{value})") };
        let body: String = (0..calls)
            .map(|call| format!("%{} = {op}{} : ({T}) -> {T}\n", call + 1, operand(call)))
            .collect();
        format!("func.func @{name}(%0: {T}) -> {T} {{\n{body} return %{calls} : {T}\n}}\n")
    };
    (0..=depth).map(function).collect()
}

#[test]
fn a_long_chain_on_one_line_runs() {
    let chain = program(call_graph(0, 20_000).replace('\n', " ")).unwrap();
    let optimized = chain.optimize(&OptimizeOptions::default()).unwrap();
    let run = optimized.interpret(&[Tensor::from_slice(&[1], &[-5]).unwrap()]).unwrap();
    assert_eq!(run.outputs[0].to_vec(), Some(vec![5]));
}

#[test]
fn calls_are_limited_in_depth_and_in_what_they_add_up_to() {
    assert_eq!(program(call_graph(60, 1)).unwrap().to_text(Syntax::Custom).matches("tosa.abs").count(), 1);
    refused(program(call_graph(5000, 1)), "nest deeper than the limit");
    refused(program(call_graph(50, 2)), "more ops than the limit");
}

#[test]
fn wide_ops_count_for_more() {
    let [operands, types] = ["%0", T].map(|item| [item; 2000].join(", "));
    let wide = format!("%c = tosa.concat {operands} {{axis = 0 : i32}} : ({types}) -> tensor<2000xi32>");
    let model = call_graph(14, 2).replace("%1 = tosa.abs", &format!("{wide}\n%1 = tosa.abs"));
    refused(program(model), "more ops than the limit");
}

fn splat(shape: &str) -> String {
    let ty = format!("tensor<{shape}xi32>");
    format!(
        r#"func.func @main(%x: {ty}) -> {ty} {{
          %0 = "tosa.const"() <{{values = dense<-7> : {ty}}}> : () -> {ty}
          %1 = tosa.abs %0 : ({ty}) -> {ty}
          %2 = tosa.add %x, %1 : ({ty}, {ty}) -> {ty}
          return %2 : {ty}
        }}"#
    )
}

#[test]
fn a_huge_splat_stays_a_splat() {
    let model = splat("40000x50000");
    properties::of_model(model.as_bytes());
    let printed =
        program(model).unwrap().optimize(&OptimizeOptions::default()).unwrap().to_text(Syntax::Custom);
    assert!(printed.len() < 1000 && printed.contains("7> : tensor<40000x50000xi32>"), "{printed}");
}

#[test]
fn tensors_are_limited_in_rank_and_size() {
    refused(program(splat("65536x32768")), "limit of 2147483647");
    refused(program(splat(&["1"; 17].join("x"))), "limit of 16");
}
