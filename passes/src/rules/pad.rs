//! Pads that a sliding window can do by itself.

use tosaka_ir::op::{NanMode, Pad};
use tosaka_ir::{Op, OpBuilder, Shape};

use crate::optimize::egraph::Value;
use crate::{Rule, Step};

/// The most padding that a window may have at TOSA's 8K level.
const MAX_PAD: usize = 8192;

pub(super) const RULES: &[Rule] = &[
    rule! {
        /// A pad moves after a reshape that only adds or drops axes of extent 1, towards its convolution.
        Optimization "pad-after-reshape": "(reshape ?reshape (pad ?pad ?x))" => |g, pad: Pad, x: Value| {
            let extents = g.ty(x).shape.iter().zip(pad.padding.chunks(2));
            let mut axes = extents.map(|(&extent, sides)| (extent, [sides[0], sides[1]])).filter(|&axis| axis != (1, [0, 0]));
            let same_axis = |&padded: &usize| match padded {
                1 => Some((1, [0, 0])),
                _ => axes.next().filter(|(extent, [before, after])| before + extent + after == padded),
            };
            let (shape, padding): (Shape, Vec<_>) = g.result().shape.iter().map(same_axis).collect::<Option<_>>()?;
            let x = g.reshape(x, &shape)?;
            g.unary(Op::Pad(Pad { padding: padding.as_flattened().into(), ..pad }), x)
        }
    },
    rule! {
        /// A pad of the spatial axes with the zero point is a convolution's own padding.
        Optimization "pad-into-conv": "(conv2d|conv3d|depthwise_conv2d ?conv (pad ?pad ?x) ?weight ?bias)"
        => |g, conv: Step, pad: Pad, x: Value, weight: Value, bias: Value| {
            let mut op = conv.op;
            let (Op::Conv2d(window) | Op::Conv3d(window) | Op::DepthwiseConv2d(window)) = &mut op else { return None };
            window.pad = widened(&window.pad, &pad).filter(|_| pad.pad_const.to_f64() == window.input_zp as f64)?;
            g.op(op, &[x, weight, bias], conv.result.element)
        }
    },
    rule! {
        /// A pad of the spatial axes with the least value is a max pool's own padding, if that stays below the kernel.
        Optimization "pad-into-max-pool": "(max_pool2d ?pool (pad ?pad ?x))" => |g, pool: Step, pad: Pad, x: Value| {
            let (Op::MaxPool2d(mut window), element) = (pool.op, pool.result.element) else { return None };
            let never_wins = if element.is_float() {
                // Where NaN is ignored, any fill beats it.
                pad.pad_const.to_f64() == f64::NEG_INFINITY && window.nan_mode == NanMode::Propagate
            } else {
                pad.pad_const.to_i64() == element.min_int()
            };
            window.pad = widened(&window.pad, &pad).filter(|_| never_wins)?;
            g.unary(Op::MaxPool2d(window), x)
        }
    },
];

/// A window's padding with `pad` added. The padded extent stays the same, so the stride still divides it.
fn widened(own: &[usize], pad: &Pad) -> Option<Shape> {
    let [0, 0, spatial @ .., 0, 0] = &pad.padding[..] else { return None };
    own.iter().zip(spatial).map(|(own, added)| Some(own + added).filter(|&sum| sum <= MAX_PAD)).collect()
}
