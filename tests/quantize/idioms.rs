//! Softmax, normalisation and activations, in the spellings of several frameworks.

use tosaka::{Model, ProgramOptions};

use super::net::{Net, X};
use super::{check, ops, options, quantize};

fn model(shape: &[usize], build: impl FnOnce(&mut Net, &X) -> X) -> Model {
    let mut n = Net::new();
    let x = n.input(shape);
    let y = build(&mut n, &x);
    n.finish(&y)
}

fn below_greatest(n: &mut Net, x: &X, axis: usize) -> X {
    let greatest = n.along("reduce_max", &[x], axis);
    n.op("sub", &[x, &greatest])
}

fn shares(n: &mut Net, x: &X, axis: usize) -> X {
    let each = n.op("exp", &[x]);
    let sums = n.along("reduce_sum", &[&each], axis);
    let reciprocals = n.op("reciprocal", &[&sums]);
    n.op("mul", &[&reciprocals, &each])
}

fn softmax(n: &mut Net, x: &X, axis: usize) -> X {
    let x = below_greatest(n, x, axis);
    shares(n, &x, axis)
}

#[track_caller]
fn check_output_scale(model: &Model, scale: f64, zero_point: i64) {
    let program = quantize(model, &options()).model.program(&ProgramOptions::default()).unwrap();
    let found = program.output_ports()[0].quantization.clone().unwrap();
    assert_eq!((found.scales, found.zero_points), (vec![scale], vec![zero_point]));
}

#[test]
fn softmax_along_any_axis_with_or_without_the_greatest() {
    let usual = model(&[1, 4, 6], |n, x| softmax(n, x, 2));
    check(&usual, [37.0, 70.0]);
    check_output_scale(&usual, 1.0 / 256.0, -128);
    check(&model(&[1, 4, 6], |n, x| shares(n, x, 1)), [37.0, 70.0]);
}

#[test]
fn softmax_of_long_rows_and_of_any_spread() {
    for (length, spread, least) in
        [(1000, 4.0, [20.0, 58.0]), (5, 1e-3, [40.0, 70.0]), (5, 30.0, [20.0, 58.0])]
    {
        let scaled = |n: &mut Net, x: &X| {
            let x = n.by("mul", x, 2, spread);
            softmax(n, &x, 1)
        };
        check(&model(&[1, length], scaled), least);
    }
}

#[test]
fn a_mask_does_not_swamp_the_scores() {
    for hidden in [-1e9, f32::NEG_INFINITY] {
        let masked = |n: &mut Net, x: &X| {
            let mask = n.constant(&[1, 4, 4], |_, index| if index % 4 > index / 4 { hidden } else { 0.0 });
            let x = n.op("add", &[x, &mask]);
            softmax(n, &x, 2)
        };
        check(&model(&[1, 4, 4], masked), [38.0, 60.0]);
    }
}

#[test]
fn log_softmax_in_both_spellings() {
    let of_shares = |n: &mut Net, x: &X| {
        let shares = softmax(n, x, 1);
        n.op("log", &[&shares])
    };
    let as_difference = |n: &mut Net, x: &X| {
        let x = below_greatest(n, x, 1);
        let each = n.op("exp", &[&x]);
        let sums = n.along("reduce_sum", &[&each], 1);
        let logarithms = n.op("log", &[&sums]);
        n.op("sub", &[&x, &logarithms])
    };
    check(&model(&[1, 12], of_shares), [42.0, 75.0]);
    check(&model(&[1, 600], as_difference), [42.0, 75.0]);
}

fn mean(n: &mut Net, x: &X, axes: &[usize], count: f32) -> X {
    let sums = axes.iter().fold(x.clone(), |sums, &axis| n.along("reduce_sum", &[&sums], axis));
    n.by("mul", &sums, 3, count.recip())
}

/// The means, the distances from them, and the variances with an epsilon.
fn moments(n: &mut Net, x: &X, axes: &[usize], count: f32) -> [X; 3] {
    let means = mean(n, x, axes, count);
    let centered = n.op("sub", &[x, &means]);
    let squares = n.by("pow", &centered, 3, 2.0);
    let variances = mean(n, &squares, axes, count);
    [means, centered, n.by("add", &variances, 3, 1e-3)]
}

#[track_caller]
fn check_normalization(model: &Model) {
    check(model, [35.0, 66.0]);
    let ops = ops(&quantize(model, &options()).model);
    assert_eq!(ops.iter().filter(|op| *op == "clz").count(), 1, "{ops:?}");
}

#[test]
fn layer_norm_by_a_square_root_over_one_axis_or_two() {
    for (axes, count) in [(&[2][..], 24.0), (&[2, 1], 96.0)] {
        check_normalization(&model(&[1, 4, 24], |n, x| {
            let [_, centered, variances] = moments(n, x, axes, count);
            let deviations = n.by("pow", &variances, 3, 0.5);
            let gains = n.op("reciprocal", &[&deviations]);
            n.op("mul", &[&centered, &gains])
        }));
    }
}

#[test]
fn layer_norm_as_keras_writes_it() {
    for negates in [false, true] {
        check_normalization(&model(&[1, 4, 24], |n, x| {
            let [mut means, _, variances] = moments(n, x, &[2], 24.0);
            let gains = n.op("rsqrt", &[&variances]);
            let (gains, beta) = (n.by_each("mul", &gains, &[1, 1, 24], 1.0), n.weights(&[1, 1, 24], 9));
            if negates {
                means = n.op("negate", &[&means]);
            }
            let (scaled, moved) = (n.op("mul", &[x, &gains]), n.op("mul", &[&means, &gains]));
            let offsets = if negates { n.op("add", &[&moved, &beta]) } else { n.op("sub", &[&beta, &moved]) };
            n.op("add", &[&scaled, &offsets])
        }));
    }
}

#[test]
fn rms_and_l2_normalization() {
    for (op, constant) in [("add", 1e-6), ("add", 500.0), ("maximum", 1e-12), ("maximum", 300.0)] {
        check_normalization(&model(&[1, 3, 300], |n, x| {
            let squares = n.op("mul", &[x, x]);
            let sums = n.along("reduce_sum", &[&squares], 2);
            let sums = n.by(op, &sums, 3, constant);
            let gains = n.by("pow", &sums, 3, -0.5);
            n.op("mul", &[&gains, x])
        }));
    }
}

#[test]
fn each_activation_is_one_table() {
    let gelu = |n: &mut Net, x: &X| {
        let gate = n.by("mul", x, 2, std::f32::consts::FRAC_1_SQRT_2);
        let gate = n.op("erf", &[&gate]);
        let gate = n.by("add", &gate, 2, 1.0);
        let half = n.by("mul", x, 2, 0.5);
        n.op("mul", &[&half, &gate])
    };
    let hard_swish = |n: &mut Net, x: &X| {
        let gate = n.by("add", x, 2, 3.0);
        let gate = n.clamp(&gate, 0.0, 6.0);
        let product = n.op("mul", &[x, &gate]);
        n.by("mul", &product, 2, 1.0 / 6.0)
    };
    let elu = |n: &mut Net, x: &X| {
        let (is_positive, curve) = (n.by("greater", x, 2, 0.0), n.op("exp", &[x]));
        let curve = n.by("sub", &curve, 2, 1.0);
        n.op("select", &[&is_positive, x, &curve])
    };
    let leaky = |n: &mut Net, x: &X| {
        let slope = n.by("mul", x, 2, 0.1);
        n.op("maximum", &[x, &slope])
    };
    for activation in [gelu, hard_swish, elu, leaky] {
        let model = model(&[1, 64], activation);
        check(&model, [38.0, 75.0]);
        assert_eq!(ops(&quantize(&model, &options()).model), ["table"]);
    }
}

#[test]
fn sigmoid_and_tanh_have_fixed_ranges() {
    check_output_scale(&model(&[1, 8], |n, x| n.op("sigmoid", &[x])), 1.0 / 256.0, -128);
    check_output_scale(&model(&[1, 8], |n, x| n.op("tanh", &[x])), 1.0 / 128.0, 0);
}

#[test]
fn prelu_with_a_slope_for_each_channel() {
    let prelu = |n: &mut Net, x: &X| {
        let (is_positive, sloped) = (n.by("greater", x, 3, 0.0), n.by_each("mul", x, &[1, 1, 6], 0.2));
        n.op("select", &[&is_positive, x, &sloped])
    };
    check(&model(&[1, 8, 6], prelu), [37.0, 75.0]);
}

#[test]
fn attention_multiplies_two_activations() {
    let attention = |n: &mut Net, x: &X| {
        let keys = n.transpose(x, "0, 2, 1");
        let scores = n.op("matmul", &[x, &keys]);
        let scores = n.by("mul", &scores, 3, 0.3);
        let shares = softmax(n, &scores, 2);
        n.op("matmul", &[&shares, x])
    };
    check(&model(&[1, 6, 8], attention), [34.0, 60.0]);
}
