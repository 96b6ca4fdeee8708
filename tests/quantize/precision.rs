//! Precision goes where the outputs need it, and nowhere else.

use fastrand::Rng;
use tosaka::{
    ElementType, ErrorKind, Io, Model, Precision, ProgramOptions, QuantizeOptions, QuantizeStep, Quantized,
    Refinement, Syntax, Tensor,
};

use super::net::{Net, X, normal, samples};
use super::{
    decibels, decibels_on, folding, options, outputs, quantize, quantize_on, random_inputs, stopping_after,
    warnings,
};

fn with(choose: impl FnOnce(&mut QuantizeOptions)) -> QuantizeOptions {
    let mut options = options();
    choose(&mut options);
    options
}

fn stack(seed: u64, row: &[usize], mut element: impl FnMut(&mut Rng, usize) -> f32) -> Vec<Tensor> {
    let (mut random, shape) = (Rng::with_seed(seed), [&[64], row].concat());
    let values = Vec::from_iter(
        (0..shape.iter().product()).map(|index| element(&mut random, index % row[row.len() - 1])),
    );
    vec![Tensor::from_slice(&shape, &values).unwrap()]
}

fn layer_types(quantized: &Quantized) -> Vec<String> {
    let text = quantized.model.to_text(Syntax::Custom);
    let layers = text.lines().filter(|line| line.contains("conv2d") || line.contains("tosa.matmul"));
    layers.map(|line| line.rsplit('x').next().unwrap().trim_end_matches('>').into()).collect()
}

/// Checks integer and float inputs and outputs, each quantized both directly and from the calibrated text.
#[track_caller]
fn check(model: &Model, inputs: impl Fn(u64) -> Vec<Tensor>, least: f64) {
    for io in [Io::Int, Io::Float] {
        let quantized = quantize_on(model, inputs(1), &with(|options| options.io = io))
            .unwrap_or_else(|error| panic!("{error}"));
        let ratio = decibels_on(&inputs(2), model, &quantized.model);
        assert!(ratio > least, "{io:?}: {ratio:.1} dB");
        assert!(layer_types(&quantized).iter().all(|ty| ty.starts_with('i')));

        let stopped = with(|options| (options.io, options.last_step) = (io, QuantizeStep::Calibrate));
        let text = quantize_on(model, inputs(1), &stopped).unwrap().model.to_text(Syntax::Custom);
        let resumed = Model::load("stats.mlir", text).unwrap().quantize(
            &ProgramOptions::default(),
            None,
            &with(|options| options.io = io),
        );
        assert_eq!(outputs(&resumed.unwrap().model, &inputs(2)), outputs(&quantized.model, &inputs(2)));
    }
}

#[test]
fn small_scores_survive_beside_large_boxes() {
    for (size, element) in [(100.0, ElementType::I16), (1e5, ElementType::I32)] {
        let mut n = Net::new();
        let x = n.input(&[1, 3, 3, 4]);
        let (boxes, scores) = (n.conv("conv2d", &x, [4, 1, 1, 4], 0), n.conv("conv2d", &x, [2, 1, 1, 4], 0));
        let (boxes, scores) = (n.by("mul", &boxes, 4, size), n.op("sigmoid", &[&scores]));
        let joined = n.along("concat", &[&boxes, &scores], 3);
        let y = n.transpose(&joined, "0, 3, 1, 2");
        let model = n.finish(&y);
        let quantized = quantize(&model, &options());
        assert_eq!(
            quantized.model.program(&ProgramOptions::default()).unwrap().outputs()[0].element,
            element
        );
        assert!(!quantized.model.to_text(Syntax::Custom).contains("xf32>"));
        let parts = &quantized.accuracy.as_ref().unwrap().outputs[0].parts;
        assert!(parts.len() == 2 && parts.iter().all(|part| part.signal_to_noise_db > 30.0), "{parts:?}");
        let inputs = random_inputs(&model, 200);
        let pairs = outputs(&model, &inputs).into_iter().zip(outputs(&quantized.model, &inputs)).enumerate();
        assert!(
            pairs
                .filter(|(index, _)| index / 9 % 6 >= 4)
                .all(|(_, (exact, copy))| (exact - copy).abs() < 0.05)
        );
    }
}

fn embedding(n: &mut Net, ids: &X, size: impl Fn(usize) -> f32) -> X {
    let table = n.constant(&[1, 3000, 16], |random, index| normal(random) * size(index / 16));
    n.op("gather", &[&table, ids])
}

#[test]
fn ids_that_arrive_as_floats_stay_exact() {
    let mut n = Net::new();
    let ids = n.input(&[1, 5]);
    let ids = n.typed("cast", &[&ids], "", "tensor<1x5xi32>".into());
    let y = embedding(&mut n, &ids, |_| 1.0);
    check(&n.finish(&y), |seed| stack(seed, &[5], |random, _| random.u16(..3000).into()), 38.0);
}

#[test]
fn an_embedding_has_8_bits_and_serves_rows_of_every_size() {
    let mut n = Net::new();
    let ids = n.input_of(&[1, 5], "i32");
    let rows = embedding(&mut n, &ids, |row| if row == 0 { 100.0 } else { 1.0 });
    let y = n.along("reduce_sum", &[&rows], 1);
    let ids = |first: i32| vec![Tensor::from_slice(&[40, 5], &Vec::from_iter(first..first + 200)).unwrap()];
    let quantized = quantize_on(&n.finish(&y), ids(1), &options()).unwrap().model;
    let text = quantized.to_text(Syntax::Custom);
    assert!(text.contains("tensor<1x3000x16xi8>") && !text.contains("3000x16xi16"));
    assert!(decibels_on(&ids(2000), &n.finish(&y), &quantized) > 33.0);
}

#[test]
fn raw_features_are_normalised_before_they_are_rounded() {
    const FEATURES: [(f32, f32); 4] = [(1e5, 500.0), (0.01, 0.004), (-40.0, 2.0), (0.0, 300.0)];
    let mut n = Net::new();
    let x = n.input(&[1, 1, 1, 4]);
    let means = n.constant(&[1, 1, 1, 4], |_, index| FEATURES[index].0);
    let gains = n.constant(&[1, 1, 1, 4], |_, index| FEATURES[index].1.recip());
    let centred = n.op("sub", &[&x, &means]);
    let x = n.op("mul", &[&centred, &gains]);
    let y = n.conv("conv2d", &x, [3, 1, 1, 4], 0);
    let inputs = |seed| {
        stack(seed, &[1, 1, 4], |random, index| FEATURES[index].0 + FEATURES[index].1 * normal(random))
    };
    check(&n.finish(&y), inputs, 30.0);
}

#[test]
fn the_logarithm_of_a_spectrum_sees_its_quiet_bands() {
    let mut n = Net::new();
    let x = n.input(&[1, 1, 1, 24]);
    let power = n.op("mul", &[&x, &x]);
    let bands = n.constant(&[6, 1, 1, 24], |_, index| {
        if index % 24 / 4 == index / 24 { 0.3 + (index % 4) as f32 / 7.0 } else { 0.0 }
    });
    let floor = n.scalar(1, 1e-9);
    let energies = n.convolve("conv2d", [&power, &bands, &floor], 0);
    let y = n.op("log", &[&energies]);
    check(
        &n.finish(&y),
        |seed| stack(seed, &[1, 1, 24], |random, bin| normal(random) * 0.75f32.powi(bin as i32)),
        30.0,
    );
}

/// A residual stream with one huge channel, which each block's layer reads weakly, and the last layer not at all.
fn residual_blocks() -> Model {
    let mut n = Net::new();
    let x = n.input(&[1, 1, 4, 16]);
    let weights =
        n.constant(&[16, 1, 1, 16], |random, index| normal(random) * if index < 16 { 60.0 } else { 0.25 });
    let zero = n.scalar(1, 0.0);
    let mut x = n.convolve("conv2d", [&x, &weights, &zero], 0);
    let reading = |n: &mut Net, x: &X, outlier: f32| {
        let weights = n.constant(&[16, 1, 1, 16], |random, index| {
            normal(random) * if index % 16 == 0 { outlier } else { 0.25 }
        });
        n.convolve("conv2d", [x, &weights, &zero], 0)
    };
    for _ in 0..2 {
        let branch = reading(&mut n, &x, 1e-3);
        let branch = n.op("tanh", &[&branch]);
        x = n.op("add", &[&x, &branch]);
    }
    let y = reading(&mut n, &x, 0.0);
    n.finish(&y)
}

#[test]
fn outlier_channels_move_into_the_weights_and_layers_keep_8_bits() {
    let model = residual_blocks();
    check(&model, |seed| vec![samples(seed, 32, &[1, 4, 16])], 20.0);
    let quantized = quantize(&model, &options());
    assert!(layer_types(&quantized).iter().all(|ty| ty == "i32"), "{:?}", layer_types(&quantized));
    assert!(
        quantized
            .accuracy
            .unwrap()
            .layers
            .iter()
            .any(|layer| layer.name == "add" && layer.precision != Precision::Int8)
    );
}

#[test]
fn the_aim_decides_how_much_is_raised() {
    let model = folding::mixed_network();
    let plain = quantize(&model, &options());
    assert!(layer_types(&plain).iter().all(|ty| ty == "i32"));
    let aim = plain.accuracy.unwrap().outputs[0].signal_to_noise_db + 4.0;
    let finer = quantize(&model, &with(|options| options.min_snr_db = Some(aim)));
    assert!(finer.accuracy.unwrap().outputs[0].signal_to_noise_db >= aim);
    let beyond = quantize(&model, &with(|options| options.min_snr_db = Some(120.0)));
    assert!(warnings(&beyond).iter().any(|warning| warning.ends_with("short of the aim of 120 dB")));
}

/// The first layer's result is small beside an offset that the last op takes away.
fn cancelling() -> (Model, String) {
    let mut n = Net::new();
    let x = n.input(&[1, 2, 2, 4]);
    let (weights, bias) = (n.weights(&[4, 1, 1, 4], 4), n.scalar(1, 900.0));
    let lifted = n.convolve("conv2d", [&x, &weights, &bias], 0);
    let lowered = n.by("sub", &lifted, 4, 900.0);
    let y = n.op("abs", &[&lowered]);
    let text = n.text(&[&y, &lifted]);
    let name = text.lines().find(|line| line.contains("conv2d")).unwrap().split(' ').next().unwrap().into();
    (Model::load("float.mlir", text.as_str()).unwrap(), name)
}

#[test]
fn a_useless_result_is_refused_and_its_cause_is_named() {
    let (model, name) = cancelling();
    assert!(decibels(&model, &quantize(&model, &options()).model) > 25.0);

    let mut pinned = with(|options| options.precisions = vec![(name, Precision::Int8)]);
    let error = quantize_on(&model, random_inputs(&model, 100), &pinned).unwrap_err();
    let diagnostic = &error.diagnostics()[0];
    assert!(diagnostic.message.starts_with("output 0 reaches"), "{error}");
    assert!(
        diagnostic.notes[0].message.starts_with("conv2d [1, 2, 2, 4] in int8")
            && diagnostic.notes[0].location.is_some()
    );
    pinned.min_snr_db = Some(-30.0);
    assert!(decibels(&model, &quantize(&model, &pinned).model) < 10.0);
    pinned.min_snr_db = None;
    pinned.last_step = stopping_after(QuantizeStep::Calibrate).last_step;
    assert!(quantize(&model, &pinned).model.to_text(Syntax::Custom).contains(r#"tosaka.precision = "i8""#));
}

#[test]
fn a_name_sets_a_precision_or_is_an_error() {
    let model = folding::mixed_network();
    let named = |name: &str| with(|options| options.precisions = vec![(name.into(), Precision::Int16)]);
    let program = quantize(&model, &named("input 0")).model.program(&ProgramOptions::default()).unwrap();
    assert_eq!(
        [program.inputs()[0].element, program.outputs()[0].element],
        [ElementType::I16, ElementType::I8]
    );
    let error = quantize_on(&model, random_inputs(&model, 100), &named("%nothing")).unwrap_err();
    assert_eq!(
        (error.kind(), &*error.diagnostics()[0].message),
        (ErrorKind::Options, r#"no tensor is called "%nothing""#)
    );
}

#[test]
fn layers_rank_by_their_effect_on_the_outputs() {
    let mut n = Net::new();
    let x = n.input(&[1, 2, 2, 4]);
    let (weights, bias) = (n.weights(&[4, 1, 1, 4], 4), n.scalar(1, -2.0));
    let rare = n.convolve("conv2d", [&x, &weights, &bias], 0);
    let rare = n.relu(&rare);
    let faint = n.constant(&[2, 1, 1, 4], |random, _| 1e-3 * normal(random));
    let zero = n.scalar(1, 0.0);
    let faint = n.convolve("conv2d", [&rare, &faint, &zero], 0);
    let strong = n.conv("conv2d", &x, [2, 1, 1, 4], 0);
    let y = n.op("add", &[&faint, &strong]);
    let layers = quantize(&n.finish(&y), &options()).accuracy.unwrap().layers;
    let harmless = layers.iter().find(|layer| layer.name == "conv2d" && layer.shape[3] == 4).unwrap();
    let [own, worst] = [harmless, &layers[0]].map(|layer| [layer.output_db, layer.effect_db]);
    assert!(own[0] < worst[0] && own[1] > worst[1] + 10.0, "{own:?} beside {worst:?}");
}

#[test]
fn compare_sees_dead_scores_beside_large_boxes() {
    let mut n = Net::new();
    let x = n.input(&[1, 4]);
    let (boxes, scores) = (n.by("mul", &x, 2, 600.0), n.op("sigmoid", &[&x]));
    let y = n.along("concat", &[&boxes, &scores], 1);
    let model = n.finish(&y);
    let narrow = with(|options| {
        (options.without, options.min_snr_db) = (vec![Refinement::MixedPrecision], Some(-9.0))
    });
    let [float, quantized] =
        [&model, &quantize(&model, &narrow).model].map(|it| it.program(&ProgramOptions::default()).unwrap());
    let found =
        float.compare(&quantized, Some(&mut random_inputs(&model, 200)), &Default::default()).unwrap();
    let distance = &found.outputs[0].distance;
    assert!(distance.signal_to_noise_db > 30.0 && distance.worst_part_db == Some(0.0), "{distance:?}");
}
