//! The ops of each program. Every op is offered every type, and the op table says which it takes.

use std::collections::HashSet;

use libtest_mimic::Failed;
use tosaka_ir::Scalar::{self, *};
use tosaka_ir::op::*;
use tosaka_ir::{Number, Op, OpKind};

use super::program::Builder;
use super::program::Contents::*;

/// A name, and what adds the results.
pub type Family = (&'static str, fn(&mut Builder));

pub const ALL: [Family; 7] = [
    ("integers", |b| elementwise(b, |element| !element.is_float())),
    ("floats", |b| elementwise(b, Scalar::is_float)),
    ("casts", casts),
    ("narrowing", narrowing),
    ("reductions", reductions),
    ("movement", movement),
    ("contractions", contractions),
];

const TYPES: [Scalar; 12] = [Bool, I4, I8, I16, I32, I48, I64, U8, U16, F16, F32, F64];
const NAN_MODES: [NanMode; 2] = [NanMode::Propagate, NanMode::Ignore];
const IMAGE: &[usize] = &[1, 5, 6, 19];
const ROWS: &[usize] = &[1, 7, 19];

/// Control flow and variables only copy, and conversions are gone before any kernel is made.
pub fn check_coverage() -> Result<(), Failed> {
    let mut b = Builder::new();
    ALL.iter().for_each(|(_, make)| make(&mut b));
    let swept: HashSet<OpKind> = b.graph.nodes().iter().map(|node| node.op.kind()).collect();
    let has_kernel = |kind: &&OpKind| !matches!(kind.category(), Category::Control | Category::Conversion);
    let missing = Vec::from_iter(OpKind::ALL.iter().filter(has_kernel).filter(|kind| !swept.contains(kind)));
    if missing.is_empty() { Ok(()) } else { Err(format!("no family has {missing:?}").into()) }
}

fn pairs() -> impl Iterator<Item = (Scalar, Scalar)> {
    TYPES.into_iter().flat_map(|from| TYPES.map(|to| (from, to)))
}

/// The modes differ only for floats.
fn nan_modes(element: Scalar) -> impl Iterator<Item = NanMode> {
    NAN_MODES.into_iter().take(if element.is_float() { 2 } else { 1 })
}

fn zero_point(element: Scalar, wanted: i64) -> i64 {
    if element == I8 { wanted } else { 0 }
}

fn clamp(element: Scalar, least: i64, greatest: i64, nan_mode: NanMode) -> Op {
    Op::Clamp(Clamp { min_val: Number::of(element, least), max_val: Number::of(element, greatest), nan_mode })
}

fn elementwise(b: &mut Builder, is_wanted: fn(Scalar) -> bool) {
    use Op::*;
    for (from, to) in pairs().filter(|&(from, _)| is_wanted(from)) {
        let [x, y, divisors, exponents] =
            [Left, Right, Divisors, Exponents].map(|contents| b.input(contents, from));
        let negate =
            tosaka_ir::op::Negate { input1_zp: zero_point(from, -128), output_zp: zero_point(from, 3) };
        let unary = [Abs, BitwiseNot, Ceil, Clz, Cos, Erf, Exp, Floor, Log, LogicalNot, Negate(negate)];
        let clamps = nan_modes(from).map(|mode| clamp(from, -3, 100, mode));
        for op in unary.into_iter().chain([Reciprocal, Rsqrt, Sigmoid, Sin, Tanh]).chain(clamps) {
            b.result(op, &[x], to);
        }
        let mut binary = vec![Add, Sub, Equal, Greater, GreaterEqual, BitwiseAnd, BitwiseOr, BitwiseXor];
        binary.extend([LogicalAnd, LogicalOr, LogicalXor, LogicalLeftShift, LogicalRightShift]);
        binary.extend([false, true].map(|round| ArithmeticRightShift(RightShift { round })));
        binary.extend([0, 1, 31, 63].map(|shift| Mul(tosaka_ir::op::Mul { shift })));
        binary.extend(
            nan_modes(from).flat_map(|nan_mode| [Maximum, Minimum].map(|op| op(Extremum { nan_mode }))),
        );
        for op in binary {
            b.result(op, &[x, y], to);
        }
        b.result(IntDiv, &[x, divisors], to);
        b.result(Pow, &[x, exponents], to);
        let condition = b.input(Right, Bool);
        b.result(Select, &[condition, x, y], to);
        if let (I8, I8) | (I16, I32) = (from, to) {
            let table = b.constant(&[if from == I8 { 256 } else { 513 }], from);
            b.result(Table, &[x, table], to);
        }
    }
}

fn casts(b: &mut Builder) {
    for (from, to) in pairs() {
        let x = b.input(Left, from);
        b.result(Op::Cast, &[x], to);
    }
}

/// By about `2^exponent`.
fn rescale(from: Scalar, to: Scalar, exponent: i64, rounding_mode: RoundingMode) -> Op {
    let bits = if from == I48 { 14 } else { 30 };
    Op::Rescale(Rescale {
        input_zp: zero_point(from, 127),
        output_zp: zero_point(to, -5),
        scale32: from != I48,
        input_unsigned: from.is_unsigned(),
        output_unsigned: to.is_unsigned(),
        ..Rescale::by((1 << bits) / 7 * 9, bits - exponent, rounding_mode)
    })
}

/// A saturation, alone and before a cast: a target may saturate as it stores, which suits only one width.
fn narrowing(b: &mut Builder) {
    for (from, to) in pairs() {
        let x = b.input(Left, from);
        for (exponent, mode) in
            [(1, RoundingMode::Single), (-9, RoundingMode::Double), (-24, RoundingMode::Single)]
        {
            b.result(rescale(from, to, exponent, mode), &[x], to);
        }
    }
    let x = b.input(Left, I32);
    for narrow in [I8, I16, U8] {
        let clamped = b.op(clamp(I32, narrow.min_int(), narrow.max_int(), NanMode::Propagate), &[x], I32);
        let rescaled = b.op(rescale(I32, narrow, -2, RoundingMode::Double), &[x], narrow);
        for saturated in clamped.into_iter().chain(rescaled) {
            TYPES.into_iter().for_each(|to| b.result(Op::Cast, &[saturated], to));
        }
    }
}

fn reductions(b: &mut Builder) {
    for element in TYPES {
        let x = b.input(Summands(IMAGE), element);
        for axis in [1, 3] {
            for op in [Op::ReduceAll, Op::ReduceAny, Op::ReduceSum] {
                b.result(op(Axis { axis }), &[x], element);
            }
            for nan_mode in nan_modes(element) {
                for (op, to) in
                    [(Op::ReduceMax as fn(_) -> _, element), (Op::ReduceMin, element), (Op::ArgMax, I32)]
                {
                    b.result(op(AxisExtremum { axis, nan_mode }), &[x], to);
                }
            }
        }
        b.result(Op::ReduceProduct(Axis { axis: 1 }), &[x], element);
        let window = || ([3, 2][..].into(), [2, 1][..].into(), [1, 1, 0, 1][..].into());
        for nan_mode in nan_modes(element) {
            let (kernel, stride, pad) = window();
            b.result(Op::MaxPool2d(MaxPool { kernel, stride, pad, nan_mode }), &[x], element);
        }
        let ((kernel, stride, pad), acc_type) = (window(), if element.is_float() { element } else { I32 });
        let (input_zp, output_zp) = (zero_point(element, -128), zero_point(element, 9));
        b.result(
            Op::AvgPool2d(AvgPool { input_zp, output_zp, kernel, stride, pad, acc_type }),
            &[x],
            element,
        );
    }
}

fn movement(b: &mut Builder) {
    let indices = b.input(Indices(&[1, 7]), I32);
    for element in TYPES {
        let (x, rows) = (b.input(Summands(IMAGE), element), b.input(Summands(ROWS), element));
        let pad_const = Number::of(element, if element.is_float() { -7 } else { element.max_int() });
        let moves = [
            Op::Identity,
            Op::Pad(Pad { padding: [0, 0, 1, 0, 0, 1, 2, 1][..].into(), pad_const }),
            Op::Reshape(Reshape { shape: [30, 19][..].into() }),
            Op::Reverse(Axis { axis: 3 }),
            Op::Slice(Slice { start: [0, 1, 2, 1][..].into(), size: [1, 3, 3, 17][..].into() }),
            Op::Tile(Tile { multiples: [1, 1, 1, 2][..].into() }),
            Op::Transpose(Transpose { perms: [0, 3, 1, 2][..].into() }),
        ];
        moves.into_iter().for_each(|op| b.result(op, &[x], element));
        b.result(Op::Concat(Axis { axis: 3 }), &[x, x], element);
        b.result(Op::Gather, &[rows, indices], element);
        b.result(Op::Scatter, &[rows, indices, rows], element);
    }
}

fn contractions(b: &mut Builder) {
    for (from, to) in pairs() {
        let (x, rows) = (b.input(Summands(IMAGE), from), b.input(Summands(ROWS), from));
        let (input_zp, columns) = (zero_point(from, 127), b.input(Summands(&[1, 19, 9]), from));
        b.result(Op::Matmul(Matmul { a_zp: input_zp, b_zp: zero_point(from, -128) }), &[rows, columns], to);
        for mode in [ResizeMode::Nearest, ResizeMode::Bilinear] {
            let (offset, border) = ([-1, -1][..].into(), [1, 1][..].into());
            b.result(Op::Resize(Resize { scale: [4, 2, 4, 2].into(), offset, border, mode }), &[x], to);
        }
    }
    let types = [[I8, I8, I32], [I8, I4, I32], [I16, I8, I48], [F16; 3], [F32; 3], [F64; 3]];
    for [from, weight, acc_type] in types {
        let (x, volume) = (b.input(Summands(IMAGE), from), b.input(Summands(&[1, 3, 3, 4, 5]), from));
        let input_zp = zero_point(from, 127);
        let conv = |axes: usize| {
            let ones = |count| std::iter::repeat_n(1, count).collect();
            Conv {
                input_zp,
                weight_zp: 0,
                pad: ones(2 * axes),
                stride: ones(axes),
                dilation: ones(axes),
                acc_type,
            }
        };
        let (out_pad, stride) = ([0; 4].into(), [2, 2][..].into());
        let transposed = TransposeConv { input_zp, weight_zp: 0, out_pad, stride, acc_type };
        for (op, x, shape, channels) in [
            (Op::Conv2d(conv(2)), x, &[9, 3, 3, 19][..], 9),
            (Op::Conv3d(conv(3)), volume, &[3, 2, 2, 2, 5], 3),
            (Op::DepthwiseConv2d(conv(2)), x, &[3, 3, 19, 1], 19),
            (Op::TransposeConv2d(transposed), x, &[4, 3, 2, 19], 4),
        ] {
            let (weights, bias) = (b.constant(shape, weight), b.small_constant(channels, acc_type));
            b.result(op, &[x, weights, bias], acc_type);
        }
    }
}
