//! Pads that another pad or a sliding window can do by itself, and the reverse.

use tosaka_ir::op::{Conv, NanMode, Pad};
use tosaka_ir::{Number, Op, OpBuilder, OpKind, Scalar, Shape};

use crate::optimize::egraph::{Builder, Value};
use crate::padding::widened;
use crate::{Rule, Step};

pub(super) const RULES: &[Rule] = &[
    rule! {
        /// Two pads with the same fill are one.
        Optimization "merge-pads": "(pad ?outer (pad ?inner ?x))" => |g, outer: Pad, inner: Pad, x: Value| {
            let padding = outer.padding.iter().zip(&inner.padding).map(|(a, b)| a + b).collect();
            (outer.pad_const == inner.pad_const).then(|| g.unary(Op::Pad(Pad { padding, ..outer }), x))?
        }
    },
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
        /// The rows and columns of a kernel that only ever meet padding are left out.
        Optimization "drop-idle-taps": "(conv2d|depthwise_conv2d ?conv ?x ?weight ?bias)"
        => |g, conv: Step, x: Value, weight: Value, bias: Value| without_idle_taps(g, conv, [x, weight, bias])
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

/// These add an op, whose price tells whether the target gains by it.
pub(super) const LAYOUTS: &[Rule] = &[rule! {
    /// A float depthwise convolution's padding is a pad, inside which the layer before it can write, so that no copy is staged.
    Optimization "pad-apart": "(depthwise_conv2d ?conv ?x ?weight ?bias)"
    => |g, conv: Conv, x: Value, weight: Value, bias: Value| {
        let [top, bottom, left, right] = conv.pad[..] else { return None };
        let is_written = g.definitions(x).next().is_some() && g.producers(x, OpKind::Pad).next().is_none();
        (g.ty(x).element == Scalar::F32 && is_written && top + bottom + left + right > 0).then_some(())?;
        g.elements(weight)?.floats().all(f64::is_finite).then_some(())?;
        let padded = g.pad(x, &[[0, 0], [top, bottom], [left, right], [0, 0]], Number::float(0.0))?;
        g.op(Op::DepthwiseConv2d(Conv { pad: Shape::from_elem(0, 4), ..conv }), &[padded, weight, bias], Scalar::F32)
    }
}];

fn without_idle_taps(
    g: &mut Builder,
    Step { mut op, result }: Step,
    [x, weight, bias]: [Value; 3],
) -> Option<Value> {
    let (conv, first_axis) = match &mut op {
        Op::Conv2d(conv) => (conv, 1),
        Op::DepthwiseConv2d(conv) => (conv, 0),
        _ => return None,
    };
    let (mut start, mut size) = (Shape::from_elem(0, 4), g.shape(weight));
    for (index, pads) in conv.pad.chunks_mut(2).enumerate() {
        let (travel, dilation) = ((result.shape[1 + index] - 1) * conv.stride[index], conv.dilation[index]);
        let idle = [0, 1]
            .map(|side| pads[side].saturating_sub(travel).div_ceil(dilation).min(pads[side] / dilation));
        pads.iter_mut().zip(idle).for_each(|(pad, idle)| *pad -= idle * dilation);
        start[first_axis + index] = idle[0];
        size[first_axis + index] = size[first_axis + index].checked_sub(idle[0] + idle[1])?;
    }
    let kept = g.slice(weight, &start, &size).filter(|&kept| kept != weight)?;
    g.op(op, &[x, kept, bias], result.element)
}
