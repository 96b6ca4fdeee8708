//! Reductions by the ops that an accelerator has.

use smallvec::smallvec;
use tosaka_ir::op::{Axis, AxisExtremum, Conv, Extremum, MaxPool, Mul};
use tosaka_ir::{Op, OpBuilder, OpKind, Scalar};

use super::rank::around;
use crate::optimize::egraph::{Builder, Value};
use crate::rules::window::plain_conv;
use crate::{Rule, Step};

pub(crate) const RULES: &[Rule] = &[
    rule! {
        /// Sums of widened bytes along neighbouring axes are a depthwise convolution with equal weights.
        Lowering "sum-to-conv": "(reduce_sum ?step ?x)" => |g, step: Step, x: Value| as_convolution(g, &step, x)
    },
    rule! {
        /// A maximum along an axis is a max pool.
        Lowering "reduce-max-to-pool": "(reduce_max ?step ?x)" => |g, step: Step, x: Value| {
            let (true, Op::ReduceMax(along)) = (g.is_illegal(&step.op, &[x]), step.op) else { return None };
            let [outer, extent, inner] = around(&g.ty(x).shape, along.axis);
            let (kernel, stride, pad) = (smallvec![1, extent], smallvec![1; 2], smallvec![0; 4]);
            let image = g.reshape(x, &[1, outer, extent, inner])?;
            let pool = MaxPool { kernel, stride, pad, nan_mode: along.nan_mode };
            let greatest = g.standard_op(Op::MaxPool2d(pool), &[image], step.result.element)?;
            g.reshape(greatest, &step.result.shape)
        }
    },
    rule! {
        /// A reduction combines the halves of its axis by an elementwise op, again and again.
        Lowering "reduce-by-halves": "(reduce_all|reduce_any|reduce_max|reduce_min|reduce_product|reduce_sum ?step ?x)"
        => |g, step: Step, x: Value| g.is_illegal(&step.op, &[x]).then(|| by_halves(g, &step, x))?
    },
];

fn as_convolution(g: &mut Builder, step: &Step, mut x: Value) -> Option<Value> {
    g.is_illegal(&step.op, &[x]).then_some(())?;
    // A mean of images takes two sums.
    x = g.definition(x, OpKind::ReduceSum).map_or(x, |earlier| earlier.operands[0]);
    let (bytes, input_zp, weight) = widened(g, x)?;
    let (from, to) = (g.shape(x), &step.result.shape);
    let summed = |axis: &usize| from[*axis] != to[*axis];
    let (first, last) = ((0..from.len()).find(summed)?, (0..from.len()).rfind(summed)?);
    to[first..last].iter().all(|&extent| extent == 1).then_some(())?;

    let ([outer, height, rest], channels) = (around(&from, first), from[last + 1..].iter().product());
    let image = g.reshape(bytes, &[outer, height, rest / channels, channels])?;
    let (weights, zero) = (
        g.splat(&[height, rest / channels, channels, 1], Scalar::I8, weight)?,
        g.splat(&[1], Scalar::I32, 0)?,
    );
    let conv = Conv { input_zp, ..plain_conv([0; 4], Scalar::I32) };
    let sums = g.op(Op::DepthwiseConv2d(conv), &[image, weights, zero], Scalar::I32)?;
    g.reshape(sums, to)
}

/// The bytes, the zero point and the whole factor of which the `i32` values of `x` are made.
fn widened(g: &Builder, x: Value) -> Option<(Value, i64, i64)> {
    let mut forms = g.definitions(x).filter(|(step, operands)| {
        step.result.element == Scalar::I32
            && operands.first().is_some_and(|&bytes| g.ty(bytes).element == Scalar::I8)
    });
    forms.find_map(|(step, operands)| match &step.op {
        Op::Cast => Some((operands[0], 0, 1)),
        Op::Rescale(rescale) if !rescale.per_channel && !rescale.input_unsigned => {
            let (multiplier, shift) = (rescale.multiplier[0], rescale.shift[0]);
            let factor =
                Some(multiplier >> shift).filter(|&factor| factor << shift == multiplier && factor <= 127)?;
            Some((operands[0], rescale.input_zp, factor))
        }
        _ => None,
    })
}

fn by_halves(g: &mut Builder, step: &Step, mut x: Value) -> Option<Value> {
    let (axis, op) = match step.op {
        // Each step would round.
        Op::ReduceSum(_) | Op::ReduceProduct(_) if step.result.element == Scalar::F16 => return None,
        Op::ReduceAll(Axis { axis }) => (axis, Op::LogicalAnd),
        Op::ReduceAny(Axis { axis }) => (axis, Op::LogicalOr),
        Op::ReduceMax(AxisExtremum { axis, nan_mode }) => (axis, Op::Maximum(Extremum { nan_mode })),
        Op::ReduceMin(AxisExtremum { axis, nan_mode }) => (axis, Op::Minimum(Extremum { nan_mode })),
        Op::ReduceProduct(Axis { axis }) => (axis, Op::Mul(Mul { shift: 0 })),
        Op::ReduceSum(Axis { axis }) => (axis, Op::Add),
        _ => return None,
    };
    // TOSA has these ops for no narrow integers.
    matches!(step.result.element, Scalar::Bool | Scalar::I32 | Scalar::F16 | Scalar::F32).then_some(())?;
    let mut odd_ones = Vec::new();
    while let extent @ 2.. = g.ty(x).shape[axis] {
        if extent % 2 == 1 {
            odd_ones.push(g.slice_axis(x, axis, extent - 1, 1)?);
        }
        let [low, high] = [0, extent / 2].map(|first| g.slice_axis(x, axis, first, extent / 2));
        x = g.binary(op.clone(), low?, high?)?;
    }
    odd_ones.into_iter().try_fold(x, |x, odd| g.binary(op.clone(), x, odd))
}
