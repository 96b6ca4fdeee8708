//! Any convolution as its definition's loops, for those that the tiled kernels do not take: three
//! dimensions, weights that are only known at run time, or windows that are mostly padding.

use tosaka_ir::{Op, Tensor, TensorType};

use super::weights::bias;
use crate::backend::code::{Builder, Expr};
use crate::backend::kernels::common::epilogue::Epilogue;
use crate::backend::kernels::common::tile::{Span, Tile};
use crate::backend::kernels::common::window::Axis;
use crate::backend::kernels::{Anchor, Kernel};
use crate::backend::target::OneLane;
use crate::backend::view::{Access, StridedDim};

/// One spatial axis, at one output position.
struct Position {
    axis: Axis,
    output: Expr,
    weight_pitch: i64,
}

pub fn build(f: &mut Builder, kernel: &Kernel, anchor: &Anchor) {
    let (Op::Conv2d(conv) | Op::Conv3d(conv) | Op::DepthwiseConv2d(conv)) = &anchor.op else {
        unreachable!("a matrix product is never irregular")
    };
    let (input, weight, shape) = (&anchor.operands[0], &anchor.operands[1], &anchor.result.shape);
    let (input_pitches, weight_pitches) = (input.all_strides(), weight.all_strides());
    let (spatial, channels, lane) = (shape.len() - 2, anchor.channels(), kernel.formula.accumulator_lane());
    let depthwise = matches!(anchor.op, Op::DepthwiseConv2d(_));
    let first_tap_axis = usize::from(!depthwise);
    let weight_axes = |axes: std::ops::Range<usize>| {
        Access::new(axes.map(|axis| StridedDim::new(weight.ty.shape[axis], weight_pitches[axis])))
    };
    let (filters, depth) = if depthwise {
        (weight_axes(2..4), Access::default())
    } else {
        (weight_axes(0..1), weight_axes(spatial + 1..spatial + 2))
    };

    let epilogue = Epilogue::new(f, &OneLane, kernel, channels);
    let (inputs, weights) = (f.input(&input.view), f.input(&weight.view));
    let biases = f.constant("bias", Tensor::from_numbers(TensorType::new(&[channels], lane), bias(anchor)));
    f.repeat("p", anchor.result.count() / channels, |f, pixel| {
        let coordinate =
            |axis: usize| &pixel / shape[axis + 1..=spatial].iter().product::<usize>() % shape[axis];
        let position = |index: usize| Position {
            axis: Axis {
                input: input.ty.shape[index + 1],
                output: shape[index + 1],
                taps: weight.ty.shape[first_tap_axis + index],
                stride: conv.stride[index],
                dilation: conv.dilation[index],
                pad: conv.pad[2 * index],
                pitch: input_pitches[index + 1],
                is_clipped: index == 0 && anchor.edges.is_some(),
            },
            output: f.bind("o", coordinate(index + 1)),
            weight_pitch: weight_pitches[first_tap_axis + index],
        };
        let positions: Vec<Position> = (0..spatial).map(position).collect();
        let image = f.bind("image", &inputs + coordinate(0) * Expr::index(input_pitches[0]));
        f.repeat("c", channels, |f, channel| {
            let sum = f.mutable("sum", (&biases + &channel).load());
            let image = if depthwise { image + &channel / (channels / input.ty.shape[3]) } else { image };
            for_each_tap(f, &positions, [image, &weights + filters.offset(&channel)], &|f, [x, w]| {
                f.repeat("k", depth.count(), |f, k| {
                    let centred = |pointer: Expr, zero_point| match zero_point {
                        0 => pointer.load().to(lane),
                        _ => pointer.load().to(lane) - Expr::of(lane, zero_point),
                    };
                    f.set(
                        &sum,
                        &sum + centred(x + &k, conv.input_zp) * centred(w + depth.offset(&k), conv.weight_zp),
                    );
                });
            });
            epilogue.store(f, &Tile { rows: Span::one(pixel.clone()), channels: Span::one(channel) }, &[sum]);
        });
    });
}

/// Gives `body` the input and the weights of each tap that is not in the padding.
fn for_each_tap(
    f: &mut Builder,
    positions: &[Position],
    [x, w]: [Expr; 2],
    body: &dyn Fn(&mut Builder, [Expr; 2]),
) {
    let Some((Position { axis, output, weight_pitch }, inner)) = positions.split_first() else {
        return body(f, [x, w]);
    };
    f.repeat("tap", axis.taps, |f, tap| {
        let at = f.bind_whole("i", axis.position(f, output * axis.stride + &tap * axis.dilation));
        f.when(axis.contains(f, &at), |f| {
            let pointers = [
                f.bind("x", x + at * Expr::index(axis.pitch)),
                f.bind("w", w + tap * Expr::index(*weight_pitch)),
            ];
            for_each_tap(f, inner, pointers, body);
        });
    });
}
