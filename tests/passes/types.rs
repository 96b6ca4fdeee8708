//! The passes that change element types.

use tosaka::Tensor;

use super::{after, apply, assert_holds, assert_same_results, program};

const NARROW: &str = "tosa-narrow-i64-to-i32";
const SIGNLESS: &str = "tosa-convert-integer-type-to-signless";

fn wide(constant: &str, op: &str) -> String {
    format!(
        r#"!t = tensor<2xi64>
        func.func @main(%x: !t) -> !t {{
          %c = "tosa.const"() {{values = dense<{constant}> : !t}} : () -> !t
          %0 = {op}
          return %0 : !t
        }}"#
    )
}

#[test]
fn narrowing_casts_at_the_boundaries_or_converts_them() {
    let before = wide("0", "tosa.reverse %x {axis = 0 : i32} : (!t) -> !t");
    let text = after(NARROW, &before);
    assert_eq!(text.matches("tosa.cast").count(), 2, "{text}");
    assert_holds(&text, &["(tensor<2xi32>) -> tensor<2xi32>"]);
    let run = program(&text, "main").interpret(&[Tensor::from_slice(&[2], &[-5i64, 9]).unwrap()]).unwrap();
    assert_eq!(run.outputs[0].to_vec::<i64>().unwrap(), [9, -5]);

    let text = after(&format!("{NARROW}=convert-function-boundaries=1"), &before);
    assert!(!text.contains("i64") && !text.contains("tosa.cast"), "{text}");
}

#[test]
fn narrowing_that_may_lose_data_must_be_asked_for() {
    let before = wide("[-4, 9999999999]", "tosa.maximum %x, %c : (!t, !t) -> !t");
    assert_holds(
        &apply(NARROW, &before).unwrap_err().to_string(),
        &["'tosa.const'", "'tosa.maximum'", "aggressive-rewrite"],
    );
    let text = after(&format!("{NARROW}{{aggressive-rewrite}}"), &before);
    let run = program(&text, "main").interpret(&[Tensor::from_slice(&[2], &[-5i64, 9]).unwrap()]).unwrap();
    assert_eq!(run.outputs[0].to_vec::<i64>().unwrap(), [-4, i32::MAX.into()]);
}

#[test]
fn signless_types_keep_the_bits_and_warn_where_the_sign_mattered() {
    let before = r#"func.func @main(%x: tensor<1xui8>) -> (tensor<2xui8>, tensor<1xi32>) {
          %c = "tosa.const"() {values = dense<200> : tensor<1xui8>} : () -> tensor<1xui8>
          %0 = tosa.concat %x, %c {axis = 0 : i32} : (tensor<1xui8>, tensor<1xui8>) -> tensor<2xui8>
          %1 = tosa.cast %x : (tensor<1xui8>) -> tensor<1xi32>
          return %0, %1 : tensor<2xui8>, tensor<1xi32>
        }"#;
    let (text, warnings) = apply(SIGNLESS, before).unwrap();
    assert!(!text.contains("ui8") && warnings.len() == 1, "{text}");
    assert_holds(&warnings[0].to_string(), &["model.mlir:4:", "tosa.cast"]);
    let run = program(&text, "main").interpret(&[Tensor::from_slice(&[1], &[3i8]).unwrap()]).unwrap();
    assert_eq!(run.outputs[0].to_vec::<i8>().unwrap(), [3, -56]);
}

#[test]
fn sub_channel_types_become_the_simplest_equal_ones() {
    let model = |parameters: &str| {
        format!(
            "!q = tensor<2x4x!quant.uniform<i8:f32{parameters}>>
            func.func @main(%x: !q) -> tensor<2x4xf32> {{
              %0 = quant.dcast %x : !q to tensor<2x4xf32>
              return %0 : tensor<2x4xf32>
            }}"
        )
    };
    for (blocks, simple) in
        [(":{0:2, 1:4}, {{0.5:3}}", ", 0.5:3"), (":{0:1}, {{0.5:3}, {2.0}}", ":0, {0.5:3, 2.0}")]
    {
        let text = after("normalize-quant-types", &model(blocks));
        assert_holds(&text, &[&format!("<i8:f32{simple}>")]);
        assert_same_results(&model(simple), &text, "main");
    }
    assert_holds(&after("normalize-quant-types", &model(":{1:2}, {{0.5, 2.0}}")), &["{1:2}"]);
}
