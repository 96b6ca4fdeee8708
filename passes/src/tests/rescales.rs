//! Rescale insertion against the same ops in `f64`, from which it may be one step away.

use std::collections::BTreeMap;

use smallvec::smallvec;
use tosaka_ir::op::*;
use tosaka_ir::{Interpreter, Number, Op, Scalar, Value};

use super::sketch::Sketch;
use crate::{insert_rescales, lacks_rescales, rescale_rules};

const SEEDS: u64 = 300;
/// A rule that is chosen less often than this has hardly been tested.
const MIN_CHOICES: usize = 10;
const REAL: Scalar = Scalar::F64;
const NAN_MODE: NanMode = NanMode::Propagate;
const IMAGE: [usize; 4] = [1, 4, 3, 2];

type Generator = fn(&mut Sketch) -> Value;

/// Each gives real numbers, to be quantized, or an answer that has no scale.
const IN_INTEGERS: [Generator; 7] = [convolution, matmul, binary, unary, movement, average, function];

#[test]
fn every_rule_fires_and_stays_within_a_step() {
    let mut applied = BTreeMap::<&str, usize>::new();
    let generators =
        IN_INTEGERS.map(|generate| (generate, false)).into_iter().chain([(power as Generator, true)]);
    for (index, (generate, has_floats)) in generators.enumerate() {
        for seed in 0..SEEDS {
            let mut s = Sketch::new(seed);
            let real = generate(&mut s);
            let is_real = s.graph.ty(real).element == REAL;
            let output = if is_real { quantize(&mut s, real) } else { real };
            let (program, inputs) = s.finish(&[output]);
            let place = format!("generator {index}, seed {seed}");
            let (lowered, _) =
                insert_rescales(&program).unwrap_or_else(|errors| panic!("{place}: {errors:?}"));
            let graph = &lowered.program.graph;
            assert!(!lacks_rescales(&lowered.program));
            let found_floats = graph.nodes().iter().any(|node| graph.ty(node.result()).element.is_float());
            assert_eq!(found_floats, has_floats, "{place}: {program:?}");

            let [expected, actual] =
                [&program, &lowered.program].map(|p| Interpreter::new(p).run(&inputs).unwrap());
            let is_close =
                expected[0].ints().zip(actual[0].ints()).all(|(a, b)| (a - b).abs() <= i64::from(is_real));
            assert!(is_close, "{place}: {expected:?} became {actual:?} in {program:?}");
            lowered
                .report
                .applied
                .into_iter()
                .for_each(|(rule, count)| *applied.entry(rule).or_default() += count);
        }
    }
    for rule in rescale_rules() {
        assert!(applied.get(rule.name) >= Some(&MIN_CHOICES), "`{}` needs a generator", rule.name);
    }
}

fn storage(s: &mut Sketch) -> Scalar {
    s.pick(&[Scalar::I8, Scalar::I8, Scalar::U8, Scalar::I16])
}

/// Spans between a half and four times `span`. 16 bits are symmetric, as TOSA's convolutions need.
fn encoding(s: &mut Sketch, element: Scalar, span: f64, channels: Option<(usize, usize)>) -> Encoding {
    let zero = if element == Scalar::I16 { 0 } else { s.number(element) };
    let step = span / f64::from(1 << element.bits());
    let scales: Vec<_> =
        (0..channels.map_or(1, |(_, count)| count)).map(|_| step * (0.5 + 3.5 * s.rng.f64())).collect();
    let range = (element.min_int(), element.max_int());
    Encoding::new(scales.into_iter().map(|scale| (scale, zero)), channels.map(|(axis, _)| axis), range)
}

fn stored(s: &mut Sketch, shape: &[usize], element: Scalar, axis: Option<usize>) -> Value {
    let (x, encoding) =
        (s.input(shape, element), encoding(s, element, 2.0, axis.map(|axis| (axis, shape[axis]))));
    s.op(Op::Dequantize(encoding), &[x], REAL)
}

fn any_stored(s: &mut Sketch, shape: &[usize]) -> Value {
    let element = storage(s);
    stored(s, shape, element, None)
}

fn quantize(s: &mut Sketch, real: Value) -> Value {
    // A result is no wider than the first input, whose steps would otherwise span many of its own.
    let is_wide = s.graph.ty(s.graph.inputs()[0]).element == Scalar::I16;
    let element = if is_wide { storage(s) } else { s.pick(&[Scalar::I8, Scalar::U8]) };
    let mut encoding = encoding(s, element, 3.0, None);
    encoding.range.0 += s.pick(&[0, 0, 1]);
    let modes = [RoundingMode::Single, RoundingMode::Double];
    let rounding = Rounding {
        arithmetic: s.pick(&modes),
        conversion: s.pick(&modes),
        scale32: element.bits() > 8 || s.rng.bool(),
        mul_in_f32: s.rng.bool(),
        integer_constants: false,
        zero_point_last: false,
        wide_in_two_steps: false,
        add_in_two_steps: s.rng.bool(),
    };
    s.op(Op::Quantize(Quantize { encoding, rounding }), &[real], element)
}

fn maybe_clamp(s: &mut Sketch, x: Value) -> Value {
    if s.rng.bool() { s.clamp(x, 0, 1) } else { x }
}

fn convolution(s: &mut Sketch) -> Value {
    let conv = |axes: usize| Conv {
        input_zp: 0,
        weight_zp: 0,
        pad: smallvec![1; 2 * axes],
        stride: smallvec![1; axes],
        dilation: smallvec![1; axes],
        acc_type: REAL,
    };
    let transposed = TransposeConv {
        input_zp: 0,
        weight_zp: 0,
        out_pad: smallvec![0, 1, -1, 0],
        stride: smallvec![2, 1],
        acc_type: REAL,
    };
    let (op, input, kernel, axis): (_, &[usize], &[usize], _) = match s.rng.u8(..4) {
        0 => (Op::Conv2d(conv(2)), &IMAGE, &[4, 2, 2, 2], 0),
        1 => (Op::Conv3d(conv(3)), &[1, 2, 2, 2, 2], &[4, 1, 2, 1, 2], 0),
        2 => (Op::DepthwiseConv2d(conv(2)), &IMAGE, &[2, 2, 2, 2], s.rng.usize(2..4)),
        _ => (Op::TransposeConv2d(transposed), &IMAGE, &[4, 2, 2, 2], 0),
    };
    let (element, axis, biases) =
        (s.pick(&[Scalar::I8, Scalar::U8]), s.pick(&[None, Some(axis)]), s.pick(&[1, 4]));
    let operands = [any_stored(s, input), stored(s, kernel, element, axis), s.constant(&[biases], REAL)];
    let sums = s.op(op, &operands, REAL);
    maybe_clamp(s, sums)
}

fn matmul(s: &mut Sketch) -> Value {
    let (element, axis) = (storage(s), s.pick(&[None, Some(2)]));
    let operands = [any_stored(s, &[2, 3, 4]), stored(s, &[2, 4, 3], element, axis)];
    s.op(Op::Matmul(Matmul { a_zp: 0, b_zp: 0 }), &operands, REAL)
}

fn binary(s: &mut Sketch) -> Value {
    let (element, axis, rows) = (storage(s), s.pick(&[None, None, Some(0), Some(1)]), s.pick(&[1, 5]));
    let operands = [stored(s, &[5, 6], element, axis), any_stored(s, &[rows, 6])];
    let extremum = Extremum { nan_mode: NAN_MODE };
    let (op, element) = match s.rng.u8(..7) {
        0 => (Op::Add, REAL),
        1 => (Op::Sub, REAL),
        2 => (Op::Mul(Mul { shift: 0 }), REAL),
        3 => (Op::Maximum(extremum), REAL),
        4 => (Op::Minimum(extremum), REAL),
        5 => (Op::Concat(Axis { axis: 0 }), REAL),
        _ => (Op::Greater, Scalar::Bool),
    };
    s.op(op, &operands, element)
}

fn unary(s: &mut Sketch) -> Value {
    let x = any_stored(s, &IMAGE);
    match s.rng.u8(..5) {
        0 => s.unary(Op::Abs, x),
        1 => s.unary(Op::Negate(Negate { input1_zp: 0, output_zp: 0 }), x),
        2 => s.unary(Op::ReduceSum(Axis { axis: 1 }), x),
        3 => s.op(Op::ArgMax(AxisExtremum { axis: 1, nan_mode: NAN_MODE }), &[x], Scalar::I32),
        _ => maybe_clamp(s, x),
    }
}

fn movement(s: &mut Sketch) -> Value {
    let (element, axis) = (storage(s), s.pick(&[None, Some(1), Some(2)]));
    let x = stored(s, &[1, 4, 3], element, axis);
    let rows = tosaka_ir::Tensor::from_ints(tosaka_ir::TensorType::new(&[1, 2], Scalar::I32), [3, 1]);
    let indices = s.graph.add_constant(rows, Default::default());
    match s.rng.u8(..7) {
        0 => s.transpose(x, &[2, 0, 1]),
        1 => s.reshape(x, &[4, 1, 3]),
        2 => s.unary(Op::ReduceMax(AxisExtremum { axis: 1, nan_mode: NAN_MODE }), x),
        3 => s.unary(Op::Pad(Pad { padding: smallvec![0, 0, 1, 2, 0, 1], pad_const: Number::float(0.3) }), x),
        4 => s.op(Op::Gather, &[x, indices], REAL),
        5 => {
            let new = any_stored(s, &[1, 2, 3]);
            s.op(Op::Scatter, &[x, indices, new], REAL)
        }
        _ => {
            let operands = [s.input(&[1, 4, 3], Scalar::Bool), x, any_stored(s, &[1, 1, 3])];
            s.op(Op::Select, &operands, REAL)
        }
    }
}

fn average(s: &mut Sketch) -> Value {
    let (element, axis) = (storage(s), s.pick(&[None, Some(3)]));
    let x = stored(s, &IMAGE, element, axis);
    let pad = smallvec![usize::from(element != Scalar::I16 && s.rng.bool()); 4];
    let pool = AvgPool {
        input_zp: 0,
        output_zp: 0,
        kernel: smallvec![3, 2],
        stride: smallvec![1, 1],
        pad,
        acc_type: REAL,
    };
    let mode = s.pick(&[ResizeMode::Bilinear, ResizeMode::Nearest]);
    let resize =
        Resize { scale: smallvec![3, 1, 2, 1], offset: smallvec![0, 0], border: smallvec![0, 0], mode };
    let op = if s.rng.bool() { Op::AvgPool2d(pool) } else { Op::Resize(resize) };
    s.unary(op, x)
}

fn function(s: &mut Sketch) -> Value {
    // Sampling 16 bits is slow.
    let element = if s.rng.u8(..10) == 0 { Scalar::I16 } else { s.pick(&[Scalar::I8, Scalar::U8]) };
    let x = stored(s, &[40], element, None);
    let ops = [Op::Sigmoid, Op::Tanh, Op::Erf, Op::Exp, Op::Log, Op::Rsqrt, Op::Reciprocal, Op::Floor];
    let op = ops[s.rng.usize(..ops.len())].clone();
    let y = s.unary(op, x);
    let other = if s.rng.bool() { x } else { s.constant(&[1], REAL) };
    if s.rng.bool() { s.op(Op::Mul(Mul { shift: 0 }), &[y, other], REAL) } else { y }
}

/// Has no integer form.
fn power(s: &mut Sketch) -> Value {
    let (base, exponent) = (any_stored(s, &[6]), any_stored(s, &[6]));
    let base = s.unary(Op::Exp, base);
    s.op(Op::Pow, &[base, exponent], REAL)
}
