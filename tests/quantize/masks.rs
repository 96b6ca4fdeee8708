//! However a mask is spelled, the scores beside it keep their steps.

use fastrand::Rng;
use tosaka::{Model, Syntax, Tensor};

use super::net::{Net, X, samples};
use super::{decibels_on, options, outputs, quantize_on, warnings};

const SCORES: [usize; 3] = [1, 6, 6];
const MASKS: [f32; 4] = [-1e4, -1e9, f32::MIN, f32::NEG_INFINITY];

fn softmax(n: &mut Net, x: &X) -> X {
    let greatest = n.along("reduce_max", &[x], 2);
    let differences = n.op("sub", &[x, &greatest]);
    let each = n.op("exp", &[&differences]);
    let sums = n.along("reduce_sum", &[&each], 2);
    let reciprocals = n.op("reciprocal", &[&sums]);
    n.op("mul", &[&each, &reciprocals])
}

/// Scores, and for each column `kept` or `hidden`. The first is always kept.
fn inputs<T: tosaka::Element>(seed: u64, [kept, hidden]: [T; 2]) -> Vec<Tensor> {
    let mut random = Rng::with_seed(seed);
    let flags =
        Vec::from_iter((0..24 * 6).map(|index| if index % 6 == 0 || random.bool() { kept } else { hidden }));
    vec![samples(seed, 24, &SCORES[1..]), Tensor::from_slice(&[24, 1, 6], &flags).unwrap()]
}

/// Gives the quantized model, which must be all integers.
#[track_caller]
fn check(model: &Model, calibration: Vec<Tensor>, unseen: &[Tensor]) -> Model {
    let quantized = quantize_on(model, calibration, &options()).unwrap_or_else(|error| panic!("{error}"));
    let (text, ratio) =
        (quantized.model.to_text(Syntax::Custom), decibels_on(unseen, model, &quantized.model));
    assert!(
        ratio > 33.0 && !text.contains("xf32>"),
        "{ratio:.1} dB, {:?} from\n{text}",
        warnings(&quantized)
    );
    quantized.model
}

fn attention(flag: &str, mask: impl FnOnce(&mut Net, &X, &X) -> X) -> Model {
    let mut n = Net::new();
    let (x, flags) = (n.input(&SCORES), n.input_of(&[1, 1, 6], flag));
    let masked = mask(&mut n, &x, &flags);
    let y = softmax(&mut n, &masked);
    n.finish(&y)
}

#[test]
fn a_mask_may_be_an_input() {
    for hidden in MASKS {
        let model = attention("f32", |n, x, mask| n.op("add", &[x, mask]));
        check(&model, inputs(1, [0.0, hidden]), &inputs(2, [0.0, hidden]));
    }
}

#[test]
fn a_mask_may_be_a_product_with_flags() {
    for (op, factor) in [("add", -1e9), ("add", f32::MIN), ("sub", 1e9), ("sub", 1e4)] {
        let model = attention("f32", |n, x, flags| {
            let mask = n.by("mul", flags, 3, factor);
            let sum = n.op(op, &[x, &mask]);
            n.by("mul", &sum, 3, 0.8)
        });
        check(&model, inputs(1, [0f32, 1.0]), &inputs(2, [0f32, 1.0]));
    }
}

#[test]
fn a_mask_may_replace_the_scores() {
    for hidden in MASKS {
        let model = attention("i1", |n, x, keep| {
            let mask = n.scalar(3, hidden);
            n.op("select", &[keep, x, &mask])
        });
        check(&model, inputs(1, [true, false]), &inputs(2, [true, false]));
    }
}

fn behind_select(n: &mut Net, x: &X, keep: &X, hidden: f32) -> X {
    let (zero, mask) = (n.scalar(3, 0.0), n.scalar(3, hidden));
    let mask = n.op("select", &[keep, &zero, &mask]);
    n.op("add", &[x, &mask])
}

#[test]
fn a_mask_works_though_no_sample_uses_it() {
    let model = attention("i1", |n, x, keep| behind_select(n, x, keep, f32::MIN));
    check(&model, inputs(1, [true, true]), &inputs(2, [true, false]));
}

#[test]
fn a_row_that_is_wholly_masked_gives_zeros_where_the_model_says_so() {
    let mut n = Net::new();
    let (x, keep) = (n.input(&SCORES), n.input_of(&[1, 1, 6], "i1"));
    let masked = behind_select(&mut n, &x, &keep, f32::NEG_INFINITY);
    let (shares, zero, hidden) = (softmax(&mut n, &masked), n.scalar(3, 0.0), n.scalar(3, f32::NEG_INFINITY));
    let is_hidden = n.typed("equal", &[&masked, &hidden], "", "tensor<1x6x6xi1>".into());
    let is_empty = n.typed("reduce_all", &[&is_hidden], "axis = 2 : i32", "tensor<1x6x1xi1>".into());
    let y = n.op("select", &[&is_empty, &zero, &shares]);
    let mut calibration = inputs(1, [true, false]);
    let mut flags = calibration[1].to_vec::<bool>().unwrap();
    flags[..6].fill(false);
    calibration[1] = Tensor::from_slice(&[24, 1, 6], &flags).unwrap();
    let quantized = check(&n.finish(&y), calibration, &inputs(2, [true, false]));
    assert!(outputs(&quantized, &inputs(3, [false, false])).iter().all(|&share| share == 0.0));
}

#[test]
fn masked_outputs_leave_their_steps_to_the_others() {
    let mut n = Net::new();
    let (x, keep) = (n.input(&SCORES), n.input_of(&[1, 1, 6], "i1"));
    let y = behind_select(&mut n, &x, &keep, -1e9);
    let (model, unseen) = (n.finish(&y), inputs(2, [true, false]));
    let quantized = quantize_on(&model, inputs(1, [true, false]), &options()).unwrap().model;
    for (exact, copy) in outputs(&model, &unseen).into_iter().zip(outputs(&quantized, &unseen)) {
        assert!(if exact < -1e8 { copy < -10.0 } else { (exact - copy).abs() < 0.3 }, "{copy} for {exact}");
    }
}
