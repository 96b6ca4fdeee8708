//! Generators for the rules that move, merge and cancel layout ops, and what they make of whole networks.

use smallvec::smallvec;
use tosaka_ir::op::{Axis, AxisExtremum, Conv, Extremum, MaxPool, NanMode, Pad, Slice, Tile};
use tosaka_ir::{Number, Op, OpKind, Scalar, Shape, Value};

use super::sketch::Sketch;
use super::{kinds, optimize_checked};

const NAN_MODE: NanMode = NanMode::Propagate;

/// Any ops that a transpose or reshape can pass, with one before or after them.
pub(super) fn rearranged(s: &mut Sketch) -> Value {
    let shape: Shape = (0..s.rng.usize(2..=4)).map(|_| s.pick(&[1, 2, 3, 4])).collect();
    let element = s.pick(&[Scalar::I8, Scalar::I32, Scalar::F32]);
    let mut x = s.input(&shape, element);
    if s.rng.bool() {
        x = any_transpose(s, x);
    }
    x = (0..s.rng.u8(1..=4)).fold(x, |x, _| any_op(s, x));
    if s.rng.bool() { any_transpose(s, x) } else { x }
}

fn any_transpose(s: &mut Sketch, x: Value) -> Value {
    let mut perms: Shape = (0..s.graph.ty(x).rank()).collect();
    s.rng.shuffle(&mut perms);
    s.transpose(x, &perms)
}

pub(super) fn any_op(s: &mut Sketch, x: Value) -> Value {
    let ty = s.graph.ty(x).clone();
    let axis = s.rng.usize(..ty.rank());
    let broadcast: Shape = ty.shape.iter().map(|&extent| s.pick(&[1, extent])).collect();
    match s.rng.u8(..14) {
        0 if ty.element == Scalar::I32 => s.rescale(x),
        0 if ty.element == Scalar::I8 => {
            let entries = s.constant(&[256], Scalar::I8);
            s.op(Op::Table, &[x, entries], Scalar::I8)
        }
        0 | 1 => s.clamp(x, -2, 100),
        2 => {
            let other = s.constant_or_input(&broadcast, ty.element);
            let op = if s.rng.bool() { Op::Sub } else { Op::Maximum(Extremum { nan_mode: NAN_MODE }) };
            s.op(op, &[other, x], ty.element)
        }
        3 => {
            let other = s.constant_or_input(&broadcast, ty.element);
            let condition = s.op(Op::Greater, &[x, other], Scalar::Bool);
            s.op(Op::Select, &[condition, other, x], ty.element)
        }
        4 => s.unary(Op::ReduceSum(Axis { axis }), x),
        5 if ty.rank() > 1 => s.op(Op::ArgMax(AxisExtremum { axis, nan_mode: NAN_MODE }), &[x], Scalar::I32),
        6 => s.unary(Op::Reverse(Axis { axis }), x),
        7 => s.unary(Op::Tile(Tile { multiples: broadcast.iter().map(|&n| n.min(2) as i64).collect() }), x),
        8 => any_slice(s, x),
        9 => {
            let (padding, fill) =
                ((0..2 * ty.rank()).map(|_| s.rng.usize(..2)).collect(), s.number(ty.element));
            pad(s, x, padding, Number::of(ty.element, fill))
        }
        10 => {
            let other = s.constant_or_input(&ty.shape, ty.element);
            s.op(Op::Concat(Axis { axis }), &[x, other], ty.element)
        }
        _ => {
            let mut shape = ty.shape;
            if axis > 0 && s.rng.bool() {
                let merged = shape.remove(axis);
                shape[axis - 1] *= merged;
            } else {
                let factor = if shape[axis].is_multiple_of(2) { 2 } else { 1 };
                shape[axis] /= factor;
                shape.insert(axis, factor);
            }
            s.reshape(x, &shape)
        }
    }
}

pub(super) fn any_slice(s: &mut Sketch, x: Value) -> Value {
    let shape = s.graph.ty(x).shape.clone();
    let start: Shape = shape.iter().map(|&extent| s.rng.usize(..extent)).collect();
    let size =
        shape.iter().zip(&start).map(|(extent, start)| s.rng.usize(1..=extent - start) as i64).collect();
    s.unary(Op::Slice(Slice { start, size }), x)
}

pub(super) fn pad(s: &mut Sketch, x: Value, padding: Shape, pad_const: Number) -> Value {
    s.unary(Op::Pad(Pad { padding, pad_const }), x)
}

/// Slices of one tensor, often adjacent, joined and sliced again.
pub(super) fn sliced(s: &mut Sketch) -> Value {
    let (x, axis, mut next) = (s.input(&[9, 9], Scalar::I8), s.rng.usize(..2), 0);
    let across = s.pick(&[8, 9]);
    let piece = |_| {
        let (mut start, mut size): (Shape, _) = (smallvec![0; 2], smallvec![across; 2]);
        let length = s.pick(&[1, 3, 3]);
        start[1 - axis] = usize::from(across == 8 && s.rng.u8(..4) == 0);
        (start[axis], size[axis]) = (s.pick(&[next, next, next, 0]), length as i64);
        next = start[axis] + length;
        s.unary(Op::Slice(Slice { start, size }), x)
    };
    let pieces = [(); 3].map(piece);
    let joined = s.op(Op::Concat(Axis { axis }), &pieces, Scalar::I8);
    (0..s.rng.u8(..3)).fold(joined, |x, _| any_slice(s, x))
}

/// A pad before a convolution or a max pool, with the fill that folds or with another.
pub(super) fn padded_window(s: &mut Sketch) -> Value {
    let (kind, element) = (s.rng.u8(..4), s.pick(&[Scalar::I8, Scalar::F32]));
    let spatial = if kind == 0 { 3 } else { 2 };
    let (zero, other) = (if element == Scalar::I8 { s.number(element) } else { 0 }, s.number(element));
    let least = if element == Scalar::I8 { Number::Int(-128) } else { Number::float(f64::NEG_INFINITY) };
    let neutral = if kind == 3 { least } else { Number::of(element, zero) };
    let fill = s.pick(&[neutral, neutral, Number::of(element, other)]);

    let mut padding: Shape = (0..2 * spatial).map(|_| s.rng.usize(..3)).collect();
    padding.extend([0, usize::from(s.rng.u8(..8) == 0)]);
    let x = s.input(&vec![3; spatial + 1], element);
    let x = pad(s, x, padding, fill);
    let shape = [&[1], &s.graph.ty(x).shape[..]].concat();
    let x = s.reshape(x, &shape);

    let own: Shape = (0..2 * spatial).map(|_| s.rng.usize(..2)).collect();
    let stride =
        (0..spatial).map(|axis| 2 - (shape[axis + 1] + own[2 * axis] + own[2 * axis + 1] - 3) % 2).collect();
    let (channels, acc_type) =
        (shape[spatial + 1], if element == Scalar::I8 { Scalar::I32 } else { element });
    let conv =
        Conv { input_zp: zero, weight_zp: 0, pad: own, stride, dilation: smallvec![1; spatial], acc_type };
    let (op, weight) = match kind {
        0 => (Op::Conv3d(conv), vec![2, 3, 3, 3, channels]),
        1 => (Op::Conv2d(conv), vec![2, 3, 3, channels]),
        2 => (Op::DepthwiseConv2d(conv), vec![3, 3, channels, 1]),
        _ => {
            let pool =
                MaxPool { kernel: smallvec![3; 2], stride: conv.stride, pad: conv.pad, nan_mode: NAN_MODE };
            return s.unary(Op::MaxPool2d(pool), x);
        }
    };
    let operands = [x, s.constant(&weight, element), s.constant(&[1], acc_type)];
    s.op(op, &operands, acc_type)
}

/// A float depthwise convolution with padding of its own, after another op.
pub(super) fn written_image(s: &mut Sketch) -> Value {
    let x = s.input(&[1, 3, 4, 2], Scalar::F32);
    let x = s.unary(Op::Abs, x);
    let (pad, ones): (Shape, Shape) = ((0..4).map(|_| s.rng.usize(..3)).collect(), smallvec![1; 2]);
    let conv =
        Conv { input_zp: 0, weight_zp: 0, pad, stride: ones.clone(), dilation: ones, acc_type: Scalar::F32 };
    let operands = [x, s.constant(&[3, 2, 2, 1], Scalar::F32), s.constant(&[2], Scalar::F32)];
    s.op(Op::DepthwiseConv2d(conv), &operands, Scalar::F32)
}

/// A residual block in NCHW with per-channel gates, transposed around its convolution as PyTorch does it.
fn channels_first_block(s: &mut Sketch, x: Value) -> Value {
    let padded = pad(s, x, smallvec![0, 0, 0, 0, 1, 0, 0, 0], Number::Int(7));
    let turned = s.transpose(padded, &[0, 2, 3, 1]);
    let sums = s.conv(turned, false);
    let scaled = s.rescale(sums);
    let y = s.transpose(scaled, &[0, 3, 1, 2]);
    let y = s.unary(Op::Slice(Slice { start: smallvec![0; 4], size: smallvec![1, 8, 4, 3] }), y);
    let bias = s.constant(&[1, 8, 1, 1], Scalar::I8);
    let y = s.op(Op::BitwiseXor, &[y, bias], Scalar::I8);
    let y = (0..3).fold(y, |y, _| {
        let flat = s.reshape(y, &[1, 8, 12]);
        let gate = s.unary(Op::ReduceMax(AxisExtremum { axis: 2, nan_mode: NAN_MODE }), flat);
        let gate = s.reshape(gate, &[1, 8, 1, 1]);
        s.op(Op::BitwiseXor, &[y, gate], Scalar::I8)
    });
    s.op(Op::BitwiseXor, &[x, y], Scalar::I8)
}

/// A block whose last op costs the same in either layout, so that only the whole chain shows the gain.
fn plain_block(s: &mut Sketch, x: Value) -> Value {
    let turned = s.transpose(x, &[0, 2, 3, 1]);
    let sums = s.conv(turned, true);
    let scaled = s.rescale(sums);
    let y = s.transpose(scaled, &[0, 3, 1, 2]);
    let bias = s.constant(&[1, 8, 1, 1], Scalar::I8);
    let y = s.op(Op::BitwiseXor, &[y, bias], Scalar::I8);
    let y = s.unary(Op::BitwiseNot, y);
    s.op(Op::BitwiseXor, &[x, y], Scalar::I8)
}

#[test]
fn a_channels_first_network_of_any_depth_is_transposed_only_at_its_ends() {
    let gated: fn(&mut Sketch, Value) -> Value = channels_first_block;
    for (block, blocks) in [(gated, 1), (gated, 7), (gated, 160), (plain_block, 3), (plain_block, 60)] {
        let mut s = Sketch::new(blocks);
        let input = s.input(&[1, 8, 4, 3], Scalar::I8);
        let output = (0..blocks).fold(input, |x, _| block(&mut s, x));
        let (program, inputs) = s.finish(&[output]);
        let kinds = kinds(&optimize_checked(&program, &inputs, &[]).program);
        assert_eq!(kinds.iter().filter(|&&kind| kind == OpKind::Transpose).count(), 2, "{blocks} blocks");
    }
}
