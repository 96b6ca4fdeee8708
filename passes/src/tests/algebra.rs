//! Generators for the identities of single ops, and the near misses that must stay.

use smallvec::smallvec;
use tosaka_ir::op::{
    AvgPool, Axis, AxisExtremum, Clamp, Extremum, MaxPool, Mul, NanMode, Negate, Resize, ResizeMode,
    RightShift,
};
use tosaka_ir::{Location, Number, Op, OpKind, Scalar, Tensor, TensorType, Value};

use super::layouts::pad;
use super::sketch::Sketch;
use super::{kinds, optimize_checked};

fn splat(s: &mut Sketch, shape: &[usize], element: Scalar, value: i64) -> Value {
    s.graph.add_constant(
        Tensor::splat(TensorType::new(shape, element), Number::of(element, value)),
        Location::Unknown,
    )
}

fn any_nan_mode(s: &mut Sketch) -> NanMode {
    s.pick(&[NanMode::Propagate, NanMode::Ignore])
}

/// Any binary op on a value and itself, or a constant that is neutral or absorbing for some.
pub(super) fn with_constants(s: &mut Sketch) -> Value {
    let element = s.pick(&[Scalar::Bool, Scalar::I8, Scalar::I32, Scalar::F32]);
    let extremum = Extremum { nan_mode: any_nan_mode(s) };
    let mut ops = vec![
        Op::Add,
        Op::Sub,
        Op::Mul(Mul { shift: 0 }),
        Op::Maximum(extremum.clone()),
        Op::Minimum(extremum),
    ];
    ops.extend([Op::Equal, Op::Greater, Op::GreaterEqual]);
    let mut constants = vec![0, 1];
    match element {
        Scalar::Bool => ops = vec![Op::LogicalAnd, Op::LogicalOr, Op::LogicalXor],
        Scalar::F32 => ops.push(Op::Pow),
        _ => {
            let shift = Op::ArithmeticRightShift(RightShift { round: s.rng.bool() });
            ops.extend([
                Op::BitwiseAnd,
                Op::BitwiseOr,
                Op::BitwiseXor,
                Op::LogicalLeftShift,
                Op::LogicalRightShift,
                shift,
            ]);
            ops.extend((element == Scalar::I32).then_some(Op::Mul(Mul { shift: 3 })));
            constants.extend([0, 1, -1, 8, element.min_int(), element.max_int()]);
        }
    }
    let x = s.input(&[1, 16], element);
    (0..4).fold(x, |x, _| {
        let (op, value, rows) =
            (ops[s.rng.usize(..ops.len())].clone(), s.pick(&constants), s.pick(&[1, 1, 1, 2]));
        let constant = splat(s, &[rows, 1], element, value);
        let operands = s.pick(&[[x, constant], [x, constant], [constant, x], [x, x]]);
        if !matches!(op, Op::Equal | Op::Greater | Op::GreaterEqual) {
            return s.op(op, &operands, element);
        }
        let holds = s.op(op, &operands, Scalar::Bool);
        s.op(Op::Select, &[holds, x, constant], element)
    })
}

/// Two unary ops of one kind.
pub(super) fn repeated(s: &mut Sketch) -> Value {
    use Scalar::{Bool, F16, F32, I8, I16, I32};
    let (kind, number) = (s.rng.u8(..8), s.pick(&[I8, I8, I16, I32, F32]));
    let element = match kind {
        0 => s.pick(&[Bool, I8]),
        1 => F32,
        _ => number,
    };
    let (x, offset) = (s.input(&[2, 64], element), s.zero_point(element));
    (0..2).fold(x, |x, _| match kind {
        0 => s.unary(if element == Bool { Op::LogicalNot } else { Op::BitwiseNot }, x),
        1 => {
            let ([low, high], nan_mode) = (s.pick(&[[-2.0, 1.5], [0.5, 2.0], [2.5, 3.0]]), any_nan_mode(s));
            let clamped = s.unary(
                Op::Clamp(Clamp { min_val: Number::float(low), max_val: Number::float(high), nan_mode }),
                x,
            );
            let rounding = if s.rng.bool() { Op::Floor } else { Op::Ceil };
            if s.rng.bool() { clamped } else { s.unary(rounding, x) }
        }
        2 => s.unary(Op::Abs, x),
        3 => {
            let other = s.zero_point(element);
            let [input1_zp, output_zp] = s.pick(&[[offset, 0], [0, offset], [offset, other]]);
            s.unary(Op::Negate(Negate { input1_zp, output_zp }), x)
        }
        4 => {
            let axis = s.rng.usize(..2);
            s.unary(Op::Reverse(Axis { axis }), x)
        }
        _ => {
            let to = s.pick(&[Bool, I8, I16, I32, F16, F32, element]);
            s.op(Op::Cast, &[x], to)
        }
    })
}

pub(super) fn selects(s: &mut Sketch) -> Value {
    let [a, b] = [[2, 3], [1, 3]].map(|shape| s.input(&shape, Scalar::I8));
    let (known, truth) = (s.input(&[2, 1], Scalar::Bool), s.rng.i64(0..2));
    let conditions = [known, s.unary(Op::LogicalNot, known), splat(s, &[2, 3], Scalar::Bool, truth)];
    let operands = [s.pick(&conditions), s.pick(&[a, b]), s.pick(&[a, b])];
    s.op(Op::Select, &operands, Scalar::I8)
}

/// Pools, resizes, reductions, pads and concats that often change nothing.
pub(super) fn idle_layout(s: &mut Sketch) -> Value {
    let (shape, element) = ([1, 3, 3, 2].map(|most| s.pick(&[1, most])), s.pick(&[Scalar::I8, Scalar::F32]));
    let (x, axis, nan_mode) = (s.input(&shape, element), s.rng.usize(..4), any_nan_mode(s));
    let side = s.pick(&[0, 1]);
    let (kernel, stride, own) = (smallvec![2 * side + 1, 1], smallvec![1; 2], smallvec![side, side, 0, 0]);
    match s.rng.u8(..8) {
        0 => s.unary(Op::MaxPool2d(MaxPool { kernel, stride, pad: own, nan_mode }), x),
        1 => {
            let (input_zp, other) = (s.zero_point(element), s.zero_point(element));
            let (output_zp, acc_type) =
                (s.pick(&[input_zp, other]), if element.is_float() { element } else { Scalar::I32 });
            s.unary(Op::AvgPool2d(AvgPool { input_zp, output_zp, kernel, stride, pad: own, acc_type }), x)
        }
        2 => {
            let mode =
                if element.is_float() && s.rng.bool() { ResizeMode::Bilinear } else { ResizeMode::Nearest };
            // Blending makes a NaN of an infinity, even with no other pixel.
            let (x, shift) = (s.clamp(x, -100, 100), s.pick(&[0, 0, 1, 2]));
            s.unary(
                Op::Resize(Resize {
                    scale: smallvec![4; 4],
                    offset: smallvec![shift, 0],
                    border: smallvec![shift, 0],
                    mode,
                }),
                x,
            )
        }
        3 => s.op(Op::ArgMax(AxisExtremum { axis, nan_mode }), &[x], Scalar::I32),
        4 => s.unary(Op::ReduceMin(AxisExtremum { axis, nan_mode }), x),
        5 => s.unary(Op::Reverse(Axis { axis }), x),
        6 => (0..2).fold(x, |x, _| {
            let (padding, fill) = ((0..8).map(|_| s.rng.usize(..2)).collect(), s.pick(&[0, 0, 1]));
            pad(s, x, padding, Number::of(element, fill))
        }),
        _ => (0..2).fold(x, |x, _| {
            let (along, count) = (s.pick(&[axis, 3]), s.rng.usize(1..=3));
            s.op(Op::Concat(Axis { axis: along }), &vec![x; count], element)
        }),
    }
}

#[test]
fn a_double_negation_of_bytes_still_saturates() {
    let mut s = Sketch::new(1);
    let x = s.input(&[1], Scalar::I8);
    let y = (0..2).fold(x, |x, _| s.unary(Op::Negate(Negate { input1_zp: 0, output_zp: 0 }), x));
    let least = Tensor::from_ints(TensorType::new(&[1], Scalar::I8), [-128]);
    assert_eq!(kinds(&optimize_checked(&s.finish(&[y]).0, &[least], &[]).program), [OpKind::Clamp]);
}

#[test]
fn zero_over_a_value_keeps_its_fault() {
    let mut s = Sketch::new(1);
    let (x, zero) = (s.input(&[2], Scalar::I32), splat(&mut s, &[2], Scalar::I32, 0));
    let y = s.op(Op::IntDiv, &[zero, x], Scalar::I32);
    let divisors = Tensor::from_ints(TensorType::new(&[2], Scalar::I32), [3, -1]);
    assert_eq!(kinds(&optimize_checked(&s.finish(&[y]).0, &[divisors], &[]).program), [OpKind::IntDiv]);
}
