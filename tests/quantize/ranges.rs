//! Models that state their own ranges.

use tosaka::{Model, ProgramOptions, Quantized, Syntax};

use super::net::{Net, X};
use super::{decibels, options, quantize};

fn stats(n: &mut Net, x: &X, low: f32, high: f32) -> X {
    n.marked("quant.stats", x, &format!("layerStats = dense<[{low:?}, {high:?}]> : tensor<2xf32>"))
}

fn fake_quant(n: &mut Net, x: &X, low: f32, high: f32, rest: &str) -> X {
    n.marked(
        "quant.const_fake_quant",
        x,
        &format!("min = {low:?} : f32, max = {high:?} : f32, num_bits = 8{rest}"),
    )
}

fn without_samples(model: &Model) -> tosaka::Result<Quantized> {
    model.quantize(&ProgramOptions::default(), None, &options())
}

/// Those of the input and of the output.
fn edges(model: &Model) -> [(f32, i64); 2] {
    let program = model.program(&ProgramOptions::default()).unwrap();
    [program.input_ports(), program.output_ports()].map(|ports| {
        let found = ports[0].quantization.as_ref().unwrap();
        (found.scales[0] as f32, found.zero_points[0])
    })
}

#[test]
fn statistics_follow_their_tensors_through_folding_and_transposes() {
    let mut n = Net::new();
    let x = n.input(&[1, 2, 4, 4]);
    let x = stats(&mut n, &x, -3.0, 3.375);
    let x = n.transpose(&x, "0, 2, 3, 1");
    let x = n.conv("conv2d", &x, [3, 3, 3, 2], 1);
    let x = n.transpose(&x, "0, 3, 1, 2");
    let x = n.by_each("mul", &x, &[1, 3, 1, 1], 1.0);
    let x = stats(&mut n, &x, -5.0, 5.1);
    let x = n.relu(&x);
    let y = n.transpose(&x, "0, 2, 3, 1");
    let quantized = without_samples(&n.finish(&y)).unwrap();
    assert_eq!(edges(&quantized.model), [(0.025, -8), (0.02, -128)]);
    assert!(quantized.accuracy.is_none() && decibels(&n.finish(&y), &quantized.model) > 33.0);
}

#[test]
fn fake_quantization_gives_the_grids_that_the_model_was_trained_on() {
    let mut n = Net::new();
    let x = n.input(&[1, 4, 4, 2]);
    let x = fake_quant(&mut n, &x, -2.0, 3.1, "");
    let (weights, bias) = (n.weights(&[3, 3, 3, 2], 18), n.scalar(1, 0.0));
    let weights = fake_quant(&mut n, &weights, -1.0, 1.0, ", narrow_range = true, is_signed = true");
    let x = n.convolve("conv2d", [&x, &weights, &bias], 1);
    let y = fake_quant(&mut n, &x, 0.0, 2.55, "");
    let (mut simulated, quantized) = (n.finish(&y), without_samples(&n.finish(&y)).unwrap().model);
    assert_eq!(edges(&quantized), [(0.02, -28), (0.01, -128)]);
    let pass = "quant-convert-simulated-quantization".parse().unwrap();
    simulated.apply_passes(&[pass], &ProgramOptions::default()).unwrap();
    assert!(decibels(&simulated, &quantized) > 60.0);
}

#[test]
fn a_missing_range_is_an_error_at_its_op_unless_there_are_samples() {
    let mut n = Net::new();
    let x = n.input(&[1, 4, 4, 2]);
    let x = stats(&mut n, &x, -3.0, 3.375);
    let y = n.conv("conv2d", &x, [3, 1, 1, 2], 0);
    let error = without_samples(&n.finish(&y)).unwrap_err();
    assert_eq!(error.diagnostics()[0].message, "the result of this tosa.conv2d has no range");
    assert!(error.diagnostics()[0].location.is_some());
    assert_eq!(edges(&quantize(&n.finish(&y), &options()).model)[0], (0.025, -8));
}

#[test]
fn statistics_change_nothing_elsewhere_and_must_be_in_order() {
    let with_bounds = |low, high| {
        let mut n = Net::new();
        let x = n.input(&[1, 2]);
        let y = stats(&mut n, &x, low, high);
        n.finish(&y).program(&ProgramOptions::default())
    };
    assert!(!with_bounds(0.0, 1.0).unwrap().to_text(Syntax::Custom).contains("stats"));
    assert!(with_bounds(1.0, 0.0).unwrap_err().to_string().contains("finite and in order"));
}

#[test]
fn recorded_scales_must_fit_their_tensor() {
    for (ty, scales, zero_points) in
        [("i8", "0.0", "0"), ("i8", "0.5", "0, 1"), ("i8", "0.5, 0.5", "0, 0"), ("f32", "0.5", "0")]
    {
        let attributes =
            format!("tosaka.scales = array<f64: {scales}>, tosaka.zero_points = array<i64: {zero_points}>");
        let text = format!("func.func @main(%x: tensor<2x{ty}> {{{attributes}}}) {{ return }}");
        let error = Model::load("edges.mlir", text).unwrap().program(&ProgramOptions::default()).unwrap_err();
        assert!(error.to_string().contains("input 0: 'tosaka.scales'"), "{error}");
    }
}
