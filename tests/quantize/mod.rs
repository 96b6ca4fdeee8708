//! Quantizes small float models, and holds the results against them on samples that calibration has not seen.

mod awkward;
mod folding;
mod idioms;
mod masks;
mod net;
mod precision;
mod ranges;
mod refinements;

use net::samples;
use tosaka::{
    Activations, Io, Model, ProgramOptions, QuantizeOptions, QuantizeStep, Quantized, Syntax, Tensor,
};

/// The interpreter is quicker than a C compiler on models this small.
fn options() -> QuantizeOptions {
    let mut options = QuantizeOptions::default();
    options.build.cc = Some("no-such-compiler".into());
    options
}

fn stopping_after(step: QuantizeStep) -> QuantizeOptions {
    let mut options = options();
    options.last_step = step;
    options
}

fn quantize_on(
    model: &Model,
    mut stacks: Vec<Tensor>,
    options: &QuantizeOptions,
) -> tosaka::Result<Quantized> {
    model.quantize(&ProgramOptions::default(), Some(&mut stacks), options)
}

fn random_inputs(model: &Model, seed: u64) -> Vec<Tensor> {
    let types = model.program(&ProgramOptions::default()).unwrap().inputs();
    types.iter().zip(seed..).map(|(ty, seed)| samples(seed, 24, &ty.shape[1..])).collect()
}

#[track_caller]
fn quantize(model: &Model, options: &QuantizeOptions) -> Quantized {
    quantize_on(model, random_inputs(model, 100), options).unwrap_or_else(|error| panic!("{error}"))
}

/// The real values of the first output, from the model's text.
fn outputs(model: &Model, inputs: &[Tensor]) -> Vec<f64> {
    let reread = Model::load("reread.mlir", model.to_text(Syntax::Custom)).unwrap();
    let program = reread.program(&ProgramOptions::default()).unwrap_or_else(|error| panic!("{error}"));
    let run = program.interpret(&program.quantize_inputs(inputs).unwrap()).unwrap();
    program.dequantize_outputs(&run.outputs).unwrap()[0].to_f64_vec()
}

fn decibels_on(inputs: &[Tensor], exact: &Model, copy: &Model) -> f64 {
    let (exact, copy) = (outputs(exact, inputs), outputs(copy, inputs));
    assert_eq!(exact.len(), copy.len());
    let noise: f64 = exact.iter().zip(copy).map(|(exact, copy)| (exact - copy).powi(2)).sum();
    10.0 * (exact.iter().map(|exact| exact * exact).sum::<f64>() / noise).log10()
}

fn decibels(exact: &Model, copy: &Model) -> f64 {
    decibels_on(&random_inputs(exact, 200), exact, copy)
}

/// Those that compute: constants and reshapes are left out.
fn ops(model: &Model) -> Vec<String> {
    let text = model.to_text(Syntax::Generic);
    let names = text.lines().filter_map(|line| Some(line.split_once("= \"tosa.")?.1.split_once('"')?.0));
    names.filter(|name| !name.starts_with("const") && *name != "reshape").map(Into::into).collect()
}

fn warnings(quantized: &Quantized) -> Vec<&str> {
    let messages = quantized.warnings.iter().map(|warning| warning.message.as_str());
    messages.filter(|message| !message.contains("interpreter")).collect()
}

/// The model must come out with no float and no warning, and reach these ratios in 8 and in 16 bits.
#[track_caller]
fn check(model: &Model, [narrow, wide]: [f64; 2]) {
    for (activations, least) in [(Activations::Int8, narrow), (Activations::Int16, wide)] {
        let mut options = options();
        options.activations = activations;
        let quantized = quantize(model, &options);
        assert_eq!(warnings(&quantized), [""; 0]);
        let text = quantized.model.to_text(Syntax::Custom);
        assert!(!text.contains("xf32>"), "{text}");
        let ratio = decibels(model, &quantized.model);
        assert!(ratio >= least, "{activations:?}: {ratio:.1} dB, expected {least}");
    }
}

/// Preparing must leave these ops, and the same results but for the rounding of floats.
#[track_caller]
fn check_prepared(model: &Model, expected: &str) {
    let prepared = model
        .quantize(&ProgramOptions::default(), None, &stopping_after(QuantizeStep::Prepare))
        .unwrap()
        .model;
    assert_eq!(ops(&prepared).join(" "), expected);
    assert!(decibels(model, &prepared) > 100.0);
}

#[test]
fn the_steps_one_by_one_give_the_same_model() {
    let model = folding::mixed_network();
    let inputs = random_inputs(&model, 200);
    let whole = outputs(&quantize(&model, &options()).model, &inputs);

    let text = quantize(&model, &stopping_after(QuantizeStep::Calibrate)).model.to_text(Syntax::Custom);
    assert!(text.contains("quant.stats"));
    let calibrated = Model::load("stats.mlir", text).unwrap();
    assert!(decibels(&model, &calibrated) > 30.0);
    let typed = calibrated
        .quantize(&ProgramOptions::default(), None, &stopping_after(QuantizeStep::AssignTypes))
        .unwrap();
    assert!(typed.model.to_text(Syntax::Custom).contains("!quant.uniform<i8<-127:127>:f32:0, {"));
    assert_eq!(outputs(&typed.model, &inputs), whole);
}

#[test]
fn float_edges_give_what_integer_ones_stand_for() {
    let (model, mut with_floats) = (folding::mixed_network(), options());
    with_floats.io = Io::Float;
    let (integers, floats) = (quantize(&model, &options()).model, quantize(&model, &with_floats).model);
    let program = floats.program(&ProgramOptions::default()).unwrap();
    assert!(program.inputs()[0].element.is_float() && program.outputs()[0].element.is_float());
    assert!(decibels_on(&random_inputs(&model, 200), &integers, &floats) > 60.0);
}

#[test]
fn the_report_is_true_of_the_samples_when_they_are_compiled() {
    let model = folding::mixed_network();
    let quantized = quantize(&model, &QuantizeOptions::default());
    assert!(quantized.warnings.is_empty());
    let accuracy = quantized.accuracy.unwrap();
    let measured = decibels_on(&random_inputs(&model, 100), &model, &quantized.model);
    assert!((accuracy.outputs[0].signal_to_noise_db - measured).abs() < 0.01);
    assert_eq!(accuracy.samples, 24);
    assert!(
        accuracy.layers[0].output_db < accuracy.layers[0].input_db && accuracy.layers[0].location.is_some()
    );
}
