//! Models and samples that are wrong, degenerate or unusual.

use tosaka::{ElementType, ErrorKind, Io, Model, ProgramOptions, Syntax, Tensor};

use super::net::{Net, normal, samples};
use super::{check, decibels, decibels_on, ops, options, outputs, quantize, quantize_on, warnings};

fn one_layer(mut n: Net, shape: &[usize]) -> Model {
    let x = n.input(shape);
    let x = n.conv("conv2d", &x, [3, 1, 1, 2], 0);
    let y = n.relu(&x);
    n.finish(&y)
}

#[track_caller]
fn refusal(model: &Model, stacks: Vec<Tensor>) -> (ErrorKind, String) {
    let error = quantize_on(model, stacks, &options()).unwrap_err();
    (error.kind(), error.diagnostics()[0].message.clone())
}

#[test]
fn a_bad_sample_is_named() {
    let model = one_layer(Net::new(), &[1, 2, 2, 2]);
    let holding = |value: f32| {
        let values: Vec<f32> = (0..40).map(|index| if index == 29 { value } else { 0.5 }).collect();
        Tensor::from_slice(&[5, 2, 2, 2], &values).unwrap()
    };
    for (stack, expected) in [
        (holding(f32::NAN), "sample 3: input 0 holds NaN at [1, 0, 1]"),
        (holding(f32::NEG_INFINITY), "sample 3: input 0 holds -inf at [1, 0, 1]"),
        (
            samples(1, 5, &[2, 2, 3]),
            "sample 0: input 0 takes [1, 2, 2, 2] or rows of that, but the sample has the shape [2, 2, 3]",
        ),
        (samples(1, 0, &[2, 2, 2]), "there are no samples to calibrate on"),
    ] {
        assert_eq!(refusal(&model, vec![stack]), (ErrorKind::Data, expected.into()));
    }
    assert!(
        refusal(&model, vec![Tensor::from_slice(&[1, 2, 2, 2], &[1u8; 8]).unwrap()])
            .1
            .contains("wrong dtype")
    );
    assert!(refusal(&model, vec![holding(0.0), holding(0.0)]).1.contains("takes 1 input"));
}

#[test]
fn a_nan_from_the_model_names_the_op_and_the_sample() {
    let mut n = Net::new();
    let x = n.input(&[1, 1]);
    let y = n.op("log", &[&x]);
    let stack = Tensor::from_slice(&[3, 1], &[1.0f32, 2.0, -1.0]).unwrap();
    assert_eq!(refusal(&n.finish(&y), vec![stack]).1, "the result of this tosa.log is NaN on sample 2");
}

#[test]
fn dead_channels_and_huge_biases_fit() {
    let mut n = Net::new();
    let x = n.input(&[1, 3, 3, 2]);
    let gains = [1.0, 0.0, 1e-30, 1e-9, 1.0];
    let weights = n.constant(&[5, 1, 1, 2], |random, index| normal(random) * gains[index / 2]);
    let bias = n.constant(&[5], |_, index| [0.1, 0.0, 0.7, 2.0, -1e12][index]);
    let x = n.convolve("conv2d", [&x, &weights, &bias], 0);
    let x = n.relu(&x);
    let y = n.conv("conv2d", &x, [2, 1, 1, 5], 0);
    check(&n.finish(&y), [33.0, 42.0]);
}

#[test]
fn a_tensor_that_is_always_zero_has_a_scale() {
    let mut n = Net::new();
    let x = n.input(&[1, 3, 3, 2]);
    let (weights, bias) = (n.constant(&[2, 1, 1, 2], |_, _| 0.0), n.scalar(1, -1.0));
    let nothing = n.convolve("conv2d", [&x, &weights, &bias], 0);
    let nothing = n.relu(&nothing);
    let constant = n.conv("conv2d", &nothing, [2, 1, 1, 2], 0);
    let y = n.op("add", &[&x, &constant]);
    let y = n.op("add", &[&y, &nothing]);
    check(&n.finish(&y), [35.0, 75.0]);
}

#[test]
fn blank_samples_get_a_warning_and_the_right_answer() {
    let (model, zeros) =
        (one_layer(Net::new(), &[1, 2, 2, 2]), vec![Tensor::from_slice(&[2, 2, 2, 2], &[0f32; 16]).unwrap()]);
    let quantized = quantize_on(&model, zeros.clone(), &options()).unwrap();
    assert!(warnings(&quantized)[0].starts_with("input 0 is 0 throughout the samples"));
    assert!(decibels_on(&zeros, &model, &quantized.model) > 40.0);
}

#[test]
fn very_large_and_very_small_values() {
    for magnitude in [1e-7, 1e12] {
        let mut n = Net::new();
        let x = n.input(&[1, 2, 2, 2]);
        let weights = n.constant(&[3, 1, 1, 2], |random, _| normal(random) * magnitude);
        let bias = n.scalar(1, magnitude);
        let y = n.convolve("conv2d", [&x, &weights, &bias], 0);
        check(&n.finish(&y), [34.0, 42.0]);
    }
}

#[test]
fn an_op_without_an_integer_form_stays_in_float() {
    let mut n = Net::new();
    let x = n.input(&[1, 2, 2, 2]);
    let x = n.conv("conv2d", &x, [2, 1, 1, 2], 0);
    let y = n.along("reduce_product", &[&x], 3);
    let quantized = quantize(&n.finish(&y), &options());
    assert_eq!(
        warnings(&quantized),
        ["tosa.reduce_product: this op has no integer form, so it is computed in float"]
    );
    assert!(
        quantized
            .model
            .to_text(Syntax::Custom)
            .lines()
            .any(|line| line.contains("conv2d") && line.ends_with("xi32>"))
    );
    assert!(decibels(&n.finish(&y), &quantized.model) > 25.0);
}

#[test]
fn half_precision_keeps_its_signature() {
    let (model, mut options) = (one_layer(Net::of("f16"), &[1, 4, 4, 2]), options());
    options.io = Io::Float;
    let quantized = quantize(&model, &options).model;
    let program = quantized.program(&ProgramOptions::default()).unwrap();
    assert_eq!([program.inputs()[0].element, program.outputs()[0].element], [ElementType::F16; 2]);
    assert!(decibels(&model, &quantized) > 35.0);
}

#[test]
fn rows_are_gathered_into_a_fixed_batch() {
    let model = one_layer(Net::new(), &[4, 2, 2, 2]);
    let quantized = quantize_on(&model, vec![samples(1, 30, &[2, 2, 2])], &options()).unwrap();
    assert_eq!(warnings(&quantized), ["the model takes batches of 4 samples, so the last 2 are left out"]);
    assert!(decibels_on(&[samples(1, 4, &[2, 2, 2])], &model, &quantized.model) > 35.0);
    assert_eq!(
        quantize_on(&model, vec![samples(1, 5, &[4, 2, 2, 2])], &options())
            .unwrap()
            .accuracy
            .unwrap()
            .samples,
        5
    );
    assert!(refusal(&model, vec![samples(1, 3, &[2, 2, 2])]).1.ends_with("but there are only 3"));
}

#[test]
fn integer_inputs_and_outputs_stay_as_they_are() {
    let mut n = Net::new();
    let pixels = n.input_of(&[1, 1, 1, 4], "i8");
    let x = n.op("cast", &[&pixels]);
    let x = n.by("mul", &x, 4, 1.0 / 128.0);
    let x = n.conv("conv2d", &x, [5, 1, 1, 4], 0);
    let class = n.typed("argmax", &[&x], "axis = 3 : i32", "tensor<1x1x1xi32>".into());
    let (model, mut random) = (n.finish(&class), fastrand::Rng::with_seed(1));
    let stacks = vec![
        Tensor::from_slice(&[200, 1, 1, 4], &(0..800).map(|_| random.i8(..)).collect::<Vec<_>>()).unwrap(),
    ];
    let quantized = quantize_on(&model, stacks.clone(), &options()).unwrap();
    assert_eq!(ops(&quantized.model).last().unwrap(), "argmax");
    let pairs = outputs(&model, &stacks).into_iter().zip(outputs(&quantized.model, &stacks));
    let share = pairs.filter(|(exact, copy)| exact == copy).count() as f64 / 200.0;
    assert!(share > 0.97);
    assert_eq!(quantized.accuracy.unwrap().outputs[0].agreement, Some(share));
}

#[test]
fn an_integer_model_is_refused() {
    let mut n = Net::new();
    let x = n.input_of(&[1, 2], "i32");
    let y = n.typed("abs", &[&x], "", "tensor<1x2xi32>".into());
    let stack = Tensor::from_slice(&[1, 2], &[1, 2]).unwrap();
    assert_eq!(
        refusal(&n.finish(&y), vec![stack]).1,
        "the model computes no floats, so there is nothing to quantize"
    );
}
