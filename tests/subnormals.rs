//! Helium's vectors flush subnormals, which only a sum of products may do.

use support::cross::{can_run, strict_build};
use tosaka::{CompileOptions, Model, ProgramOptions, Target, Tensor};

/// The bits of `tail`, an op on `%product` and `%other`, on Helium and in the interpreter.
fn results(tail: &str, left: [f32; 2], other: f32) -> Option<[Vec<u8>; 2]> {
    let text = format!(
        r#"func.func @main(%left: tensor<1x2x1xf32>, %right: tensor<1x1x4xf32>, %other: tensor<1x2x4xf32>) -> tensor<1x2x4xf32> {{
          %zero = "tosa.const"() <{{values = dense<0.0> : tensor<1xf32>}}> : () -> tensor<1xf32>
          %product = tosa.matmul %left, %right, %zero, %zero
            : (tensor<1x2x1xf32>, tensor<1x1x4xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x2x4xf32>
          %result = {tail} -> tensor<1x2x4xf32>
          return %result : tensor<1x2x4xf32>
        }}"#
    );
    let program = Model::load("model.mlir", text).unwrap().program(&ProgramOptions::default()).unwrap();
    let inputs = [
        Tensor::from_slice(&[1, 2, 1], &left),
        Tensor::from_slice(&[1, 1, 4], &[1.0f32, 2.0, 3.0, 4.0]),
        Tensor::from_slice(&[1, 2, 4], &[other; 8]),
    ]
    .map(Result::unwrap);
    let mut options = CompileOptions::default();
    options.target = Target::CortexM55;
    let compiled = program.compile(&options).unwrap();
    can_run(options.target).then(|| {
        [compiled.build(&strict_build()).unwrap().run(&inputs), program.interpret(&inputs)]
            .map(|run| run.unwrap().outputs[0].as_bytes().to_vec())
    })
}

#[test]
fn an_op_after_a_sum_keeps_subnormals() {
    let sum = "tosa.add %product, %other : (tensor<1x2x4xf32>, tensor<1x2x4xf32>)";
    let clamp = "tosa.clamp %product {min_val = 1.0e-40 : f32, max_val = 6.0 : f32} : (tensor<1x2x4xf32>)";
    for [got, want] in [sum, clamp].into_iter().filter_map(|tail| results(tail, [0.0, 1.0], 1e-40)) {
        assert_eq!(got, want);
    }
}

#[test]
fn a_clamp_in_vectors_treats_nan_as_it_is_told() {
    for mode in ["PROPAGATE", "IGNORE"] {
        let clamp = format!(
            "tosa.clamp %product {{min_val = 0.0 : f32, max_val = 6.0 : f32, nan_mode = {mode}}} : (tensor<1x2x4xf32>)"
        );
        if let Some([got, want]) = results(&clamp, [f32::NAN, 2.0], 0.0) {
            assert_eq!(got, want, "{mode}");
        }
    }
}
