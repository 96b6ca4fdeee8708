//! Convolutions and matmul: an integer sum of products, and then one rescale.

use tosaka_ir::op::{Conv, Encoding, Matmul, RoundingMode, TransposeConv};
use tosaka_ir::{Op, OpBuilder, OpKind, Scalar, Shape};

use super::{Stored, Wanted, full_range};
use crate::optimize::egraph::{Builder, Value};
use crate::{Rule, Step};

/// How far, relatively, the scale of a bias may be from that of the sums for its values to be used as they are.
const BIAS_TOLERANCE: f64 = 1e-6;
/// How many steps of a coarser encoding the sums and a bias take together.
const COARSE_REACH: f64 = (1 << 30) as f64;

pub(super) const RULES: &[Rule] = &[
    rule! {
        /// A convolution sums integers, with its bias at the input's scale times the weights', and is rescaled.
        Lowering "quantize-conv":
        "(qcast ?to (conv2d|conv3d|depthwise_conv2d|transpose_conv2d ?step (dcast ?from ?x) (dcast ?weights ?w) ?bias))"
        => |g, to: Wanted, step: Step, from: Encoding, x: Value, weights: Encoding, w: Value, bias: Value| {
            let (x, weights) = (Stored::signed(g, from, x)?, Stored::signed(g, weights, w)?);
            let sums = convolve(g, step, &x, &weights, bias, &to.encoding)?;
            g.requantize(&sums, &to, to.rounding.arithmetic)
        }
    },
    rule! {
        /// A matmul sums integers, and is rescaled.
        Lowering "quantize-matmul": "(qcast ?to (matmul ?step (dcast ?left ?a) (dcast ?right ?b)))"
        => |g, to: Wanted, left: Encoding, a: Value, right: Encoding, b: Value| {
            let sums = multiply(g, Stored::signed(g, left, a)?, Stored::signed(g, right, b)?)?;
            g.requantize(&sums, &to, to.rounding.arithmetic)
        }
    },
];

fn convolve(
    g: &mut Builder,
    step: Step,
    x: &Stored,
    weights: &Stored,
    bias: Value,
    to: &Encoding,
) -> Option<Stored> {
    let (scale, input_zp) = x.encoding.single()?;
    let (weight_zp, acc_type) = (weights.encoding.zero_point()?, accumulator(g.ty(x.value).element)?);
    let (last, channels) = (step.result.rank() - 1, *step.result.shape.last()?);
    // How many consecutive output channels share a scale.
    let run = match (&step.op, weights.encoding.axis(), weights.encoding.channels().len()) {
        (_, None, _) | (Op::DepthwiseConv2d(_), Some(3), _) => 1,
        (Op::DepthwiseConv2d(_), Some(2), count) => channels / count,
        (Op::DepthwiseConv2d(_), ..) => return None,
        (_, Some(0), count) if count == channels => 1,
        _ => return None,
    };
    let scales = (0..channels).map(|channel| (scale * weights.encoding.channel(channel / run).0, 0));
    let encoding = Encoding::new(scales, Some(last), full_range(acc_type));
    let conv = |conv| Conv { input_zp, weight_zp, acc_type, ..conv };
    let op = match step.op {
        Op::Conv2d(parameters) => Op::Conv2d(conv(parameters)),
        Op::Conv3d(parameters) => Op::Conv3d(conv(parameters)),
        Op::DepthwiseConv2d(parameters) => Op::DepthwiseConv2d(conv(parameters)),
        Op::TransposeConv2d(conv) => {
            Op::TransposeConv2d(TransposeConv { input_zp, weight_zp, acc_type, ..conv })
        }
        _ => return None,
    };
    let sum = |g: &mut Builder, bias| {
        let operands = [x.value, weights.value, bias];
        let value = match acc_type {
            Scalar::I48 if input_zp != 0 => with_zero_point_in_bias(g, op.clone(), operands)?,
            _ => g.standard_op(op.clone(), &operands, acc_type)?,
        };
        Some(Stored { value, encoding: encoding.clone() })
    };
    if let Some(stored) = Stored::behind(g, bias).filter(|bias| is_in_step(g, bias, &encoding, acc_type)) {
        let bias = g.cast(stored.value, acc_type)?;
        return sum(g, bias);
    }

    let terms = g.ty(weights.value).count() / channels;
    let reach = terms as f64 * x.encoding.reach() as f64 * weights.encoding.reach() as f64;
    let Some(coarse) = with_room_for_bias(&encoding, reach, to, acc_type) else {
        let bias = quantize_bias(g, bias, &encoding, reach, acc_type)?;
        return sum(g, bias);
    };
    let zero = g.splat(&[1], acc_type, 0)?;
    let (sums, rounding) = (sum(g, zero)?, Default::default());
    let to_coarse = Wanted { encoding: coarse.clone(), element: Scalar::I32, rounding };
    let sums = g.requantize(&sums, &to_coarse, RoundingMode::Single)?;
    let bias = quantize_bias(g, bias, &coarse, COARSE_REACH / 2.0, Scalar::I32)?;
    let mut shape = Shape::from_elem(1, last);
    shape.push(g.ty(bias).count());
    let bias = g.reshape(bias, &shape)?;
    Some(Stored { value: g.op(Op::Add, &[sums, bias], Scalar::I32)?, encoding: coarse })
}

/// TOSA gives `i16` no zero point. So the input is padded with it, and its products are taken out of the bias.
fn with_zero_point_in_bias(g: &mut Builder, mut op: Op, [x, weights, mut bias]: [Value; 3]) -> Option<Value> {
    let (Op::Conv2d(conv) | Op::Conv3d(conv) | Op::DepthwiseConv2d(conv)) = &mut op else { return None };
    let (zero, count) = (std::mem::take(&mut conv.input_zp), conv.stride.len());
    let padding = [&[[0, 0]], conv.pad.as_chunks().0, &[[0, 0]]].concat();
    conv.pad.fill(0);
    let (dilation, first) = (conv.dilation.clone(), usize::from(op.kind() != OpKind::DepthwiseConv2d));
    let mut window = g.shape(x);
    window[0] = 1;
    (0..count)
        .for_each(|axis| window[axis + 1] = (g.ty(weights).shape[first + axis] - 1) * dilation[axis] + 1);
    // The least `i16` has no negative, but its halves do.
    for part in [zero / 2, zero - zero / 2] {
        let level = g.splat(&window, Scalar::I16, -part)?;
        let sums = g.standard_op(op.clone(), &[level, weights, bias], Scalar::I48)?;
        bias = g.reshape(sums, &[g.ty(sums).count()]).filter(|&bias| g.is_constant(bias))?;
    }
    let padded = g.pad_with_int(x, &padding, zero)?;
    g.standard_op(op, &[padded, weights, bias], Scalar::I48)
}

/// Whether the stored values of `bias` are steps of the sums.
fn is_in_step(g: &Builder, bias: &Stored, sums: &Encoding, element: Scalar) -> bool {
    let matches = |channel| {
        let (scale, zero) = bias.encoding.channel(channel);
        zero == 0 && (scale / sums.channel(channel).0 - 1.0).abs() <= BIAS_TOLERANCE
    };
    g.ty(bias.value).element.bytes() <= element.bytes()
        && (0..sums.channels().len().max(bias.encoding.channels().len())).all(matches)
}

/// A coarser encoding in `i32`, unless the accumulator holds sums of up to `reach` steps together with any bias
/// that does not saturate the result. A channel of tiny weights has steps too fine for that.
fn with_room_for_bias(sums: &Encoding, reach: f64, result: &Encoding, element: Scalar) -> Option<Encoding> {
    let result_scales = || result.channels().iter().map(|&(scale, _)| scale);
    let (finest, coarsest) = (result_scales().fold(f64::MAX, f64::min), result_scales().fold(0.0, f64::max));
    let needed = |scale: f64| 2.0 * reach + result.reach() as f64 * coarsest / scale;
    // Steps that are coarser than the result's would cost accuracy.
    let lacks_room =
        |&(scale, _): &(f64, i64)| needed(scale) > element.max_int() as f64 && 2.0 * scale <= finest;
    let coarsen = |scale: f64, _| {
        let doublings = libm::log2(needed(scale) / COARSE_REACH).ceil().max(0.0);
        (scale * libm::exp2(doublings), 0)
    };
    sums.channels().iter().any(lacks_room).then(|| sums.map(full_range(Scalar::I32), coarsen))
}

/// The bias in the steps of `sums`, saturated so that sums of up to `reach` steps cannot make it wrap.
fn quantize_bias(
    g: &mut Builder,
    real: Value,
    sums: &Encoding,
    reach: f64,
    element: Scalar,
) -> Option<Value> {
    // TOSA cannot clamp an `i48` at run time.
    let can_clamp = element == Scalar::I32 || g.is_constant(real);
    let limit = element.max_int() - if can_clamp { (reach as i64).min(element.max_int() / 2) } else { 0 };
    let range = if can_clamp { (-limit, limit) } else { full_range(element) };
    let encoding = sums.with_axis(0).map(range, |scale, zero| (scale, zero));
    let repeated = g.tile(real, &[(sums.channels().len() / g.ty(real).count()).max(1)])?;
    Wanted { encoding, element, rounding: Default::default() }.cast(g, repeated)
}

fn multiply(g: &mut Builder, mut a: Stored, mut b: Stored) -> Option<Stored> {
    let (scale, _) = a.encoding.single()?;
    (b.encoding.axis().is_none_or(|axis| axis == 2)).then_some(())?;
    // TOSA multiplies only equal types, and one zero point.
    if g.ty(a.value).element != g.ty(b.value).element || b.encoding.zero_point().is_none() {
        for operand in [&mut a, &mut b] {
            let reach = operand.encoding.reach();
            (reach <= -Scalar::I16.min_int()).then_some(())?;
            let mut wide = Wanted::centered(&operand.encoding, Scalar::I16, reach, Default::default());
            wide.encoding.range = full_range(Scalar::I16);
            *operand = Stored {
                value: g.requantize(operand, &wide, RoundingMode::Single)?,
                encoding: wide.encoding,
            };
        }
    }
    let matmul = Matmul { a_zp: a.encoding.zero_point()?, b_zp: b.encoding.zero_point()? };
    let element = accumulator(g.ty(a.value).element)?;
    let value = g.standard_op(Op::Matmul(matmul), &[a.value, b.value], element)?;
    Some(Stored { value, encoding: b.encoding.map(full_range(element), |other, _| (scale * other, 0)) })
}

pub(super) fn accumulator(input: Scalar) -> Option<Scalar> {
    match input {
        Scalar::I8 => Some(Scalar::I32),
        Scalar::I16 => Some(Scalar::I48),
        _ => None,
    }
}
