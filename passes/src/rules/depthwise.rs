//! Depthwise convolution by other ops, in competing forms.
//!
//! Both forms are large, so each is built only if the target lacks the op or its estimate is the lower.

use tosaka_ir::op::{Conv, Mul};
use tosaka_ir::{Op, OpBuilder, Scalar, Shape, Tensor, TensorType};

use super::grouped::block_diagonal;
use super::window::{MAX_PIECES, add_bias, estimate_pass, plain_conv, sum_type, taps};
use crate::Rule;
use crate::optimize::egraph::{Builder, LACKING, Value, may_beat};

pub(super) const RULES: &[Rule] = &[
    rule! {
        /// A depthwise convolution is a broadcast multiply for each tap, and their sum; TOSA cannot add `i48`.
        Lowering "depthwise-by-taps": "(depthwise_conv2d ?conv ?x ?weight ?bias)"
        => |g, conv: Conv, x: Value, weight: Value, bias: Value| by_taps(g, &conv, x, weight, bias)
    },
    rule! {
        /// A depthwise convolution is an ordinary one whose kernel has the zero point between different channels; for floats, one for each channel.
        Lowering "depthwise-to-conv": "(depthwise_conv2d ?conv ?x ?weight ?bias)"
        => |g, conv: Conv, x: Value, weight: Value, bias: Value| as_dense(g, conv, x, weight, bias)
    },
];

const MULTIPLY: Op = Op::Mul(Mul { shift: 0 });

fn by_taps(g: &mut Builder, conv: &Conv, x: Value, weight: Value, bias: Value) -> Option<Value> {
    let ([kh, kw, c, m], [n, oh, ow, _]) = (g.ty(weight).dims(), g.result().dims());
    let (count, element) = (kh * kw, sum_type(g, conv)?);
    let arithmetic = estimate_pass(g, &MULTIPLY, element).saturating_add(estimate_pass(g, &Op::Add, element));
    // Fetching a tap's widened pixels and weights takes as long again.
    let per_tap = arithmetic.saturating_mul(2);
    let whole = g.estimate_match(&Op::DepthwiseConv2d(conv.clone()), &[x, weight, bias]);
    if count > MAX_PIECES || per_tap.saturating_mul(count as u64) >= whole {
        return None;
    }

    // A multiplier needs an axis of its own, along which the pixels are broadcast.
    let rank = if m == 1 { 4 } else { 5 };
    let weight = widen_nibbles(g, weight)?;
    let weight = centre(g, weight, conv.weight_zp, element)?;
    let weight = g.reshape(weight, &[count, 1, 1, c, m][..rank])?;
    let x = centre(g, x, conv.input_zp, element)?;
    let mut sums = None;
    for (tap, pixels) in taps(g, conv, x, [kh, kw], 0)?.into_iter().enumerate() {
        let pixels = g.reshape(pixels, &[n, oh, ow, c, 1][..rank])?;
        let factors = g.slice(weight, &[tap, 0, 0, 0, 0][..rank], &[1, 1, 1, c, m][..rank])?;
        let products = g.op(MULTIPLY, &[pixels, factors], element)?;
        sums = Some(sums.map_or(Some(products), |sums| g.op(Op::Add, &[sums, products], element))?);
    }
    let sums = g.reshape(sums?, &[n, oh, ow, c * m])?;
    add_bias(g, sums, bias)
}

fn as_dense(g: &mut Builder, conv: Conv, x: Value, weight: Value, bias: Value) -> Option<Value> {
    let ([kh, kw, c, m], element) = (g.ty(weight).dims(), g.result().element);
    let whole = g.estimate_match(&Op::DepthwiseConv2d(conv.clone()), &[x, weight, bias]);
    let dense = [g.outline(x), g.outline(weight).with_shape(&[c * m, kh, kw, c]), g.outline(bias)];
    // The zeros between the channels would carry a NaN from one to the others.
    if element.is_float() && c > 1 {
        return if whole == LACKING { by_channels(g, &conv, x, weight, bias) } else { None };
    }
    if !may_beat(g.estimate(&Op::Conv2d(conv.clone()), &dense, element), whole) {
        return None;
    }
    let weight = if g.is_constant(weight) { weight } else { widen_nibbles(g, weight)? };
    let filters = g.transpose(weight, &[2, 3, 0, 1])?;
    let filters = g.reshape(filters, &[c * m, kh, kw, 1])?;
    let dense = block_diagonal(g, filters, c, conv.weight_zp)?;
    // A kernel too large to fold is built at every run, which the estimate left out.
    if whole != LACKING && g.is_constant(weight) && !g.is_constant(dense) {
        return None;
    }
    g.conv2d(conv, x, dense, bias)
}

fn by_channels(g: &mut Builder, conv: &Conv, x: Value, weight: Value, bias: Value) -> Option<Value> {
    let ([kh, kw, c, m], [n, h, w, _]) = (g.ty(weight).dims(), g.ty(x).dims());
    if c > MAX_PIECES {
        return None;
    }
    let filters = g.transpose(weight, &[3, 0, 1, 2])?;
    let convolve = |channel: usize| {
        let plane = g.slice(x, &[0, 0, 0, channel], &[n, h, w, 1])?;
        let filters = g.slice(filters, &[0, 0, 0, channel], &[m, kh, kw, 1])?;
        let bias = if g.ty(bias).count() == 1 { bias } else { g.slice(bias, &[channel * m], &[m])? };
        g.conv2d(conv.clone(), plane, filters, bias)
    };
    let planes: Vec<Value> = (0..c).map(convolve).collect::<Option<_>>()?;
    g.concat(&planes, 3)
}

/// `x` as `element`s, less its zero point.
fn centre(g: &mut Builder, x: Value, zero_point: i64, element: Scalar) -> Option<Value> {
    let wide = g.cast(x, element)?;
    if zero_point == 0 {
        return Some(wide);
    }
    let zero_point = g.splat(&Shape::from_elem(1, g.ty(x).rank()), element, zero_point)?;
    g.op(Op::Sub, &[wide, zero_point], element)
}

/// An `i4` kernel as `i8`. At run time only a convolution can read one, so it is convolved with an
/// impulse in each channel, which gives its elements in reverse.
fn widen_nibbles(g: &mut Builder, weight: Value) -> Option<Value> {
    if g.ty(weight).element != Scalar::I4 {
        return Some(weight);
    }
    if g.is_constant(weight) {
        return g.cast(weight, Scalar::I8);
    }
    let [_, rows, columns, depth] = g.ty(weight).dims();
    if depth > MAX_PIECES {
        return None;
    }
    let identity = (0..depth * depth).map(|index| i64::from(index % (depth + 1) == 0));
    let impulses = Tensor::from_ints(TensorType::new(&[depth, 1, 1, depth], Scalar::I8), identity);
    let impulses = g.op(Op::constant(impulses), &[], Scalar::I8)?;
    let zero = g.splat(&[1], Scalar::I32, 0)?;
    let conv = plain_conv([rows - 1, rows - 1, columns - 1, columns - 1], Scalar::I32);
    let responses = g.op(Op::Conv2d(conv), &[impulses, weight, zero], Scalar::I32)?;
    let responses = g.cast(responses, Scalar::I8)?;
    let responses = g.reverse_axes(responses, &[1, 2])?;
    g.transpose(responses, &[3, 1, 2, 0])
}
