//! Convolutions whose kernel, stride, dilation or multiplier is too large.

use smallvec::smallvec;
use tosaka_ir::op::Conv;
use tosaka_ir::{Op, OpBuilder, Scalar};

use super::MOST_PROBED;
use super::taps::{Allowance, Split, pick};
use crate::optimize::egraph::{Builder, LACKING, Value};
use crate::optimize::survey::Run;
use crate::rules::window::MAX_PIECES;
use crate::{Rule, Step};

pub(crate) const RULES: &[Rule] = &[
    rule! {
        /// A dilated integer convolution has a larger kernel with the zero point between its taps.
        Lowering "dilation-into-kernel": "(conv2d|depthwise_conv2d ?conv ?x ?weight ?bias)"
        => |g, conv: Step, x: Value, weight: Value, bias: Value| Illegal::new(g, conv, [x, weight, bias])?.undilated(g)
    },
    rule! {
        /// A convolution is a sum of ones with smaller kernels and strides, each with some of its taps; TOSA cannot add `i48`.
        Lowering "conv-by-parts": "(conv2d|depthwise_conv2d ?conv ?x ?weight ?bias)"
        => |g, conv: Step, x: Value, weight: Value, bias: Value| Illegal::new(g, conv, [x, weight, bias])?.summed(g)
    },
    rule! {
        /// A convolution is one with a smaller kernel and stride, on shifted slices of its input side by side as channels.
        Lowering "taps-into-channels": "(conv2d ?conv ?x ?weight ?bias)"
        => |g, conv: Step, x: Value, weight: Value, bias: Value| Illegal::new(g, conv, [x, weight, bias])?.stacked(g)
    },
    rule! {
        /// A depthwise convolution's multiplier is so many copies of each input channel.
        Lowering "multiplier-into-channels": "(depthwise_conv2d ?conv ?x ?weight ?bias)"
        => |g, conv: Step, x: Value, weight: Value, bias: Value| Illegal::new(g, conv, [x, weight, bias])?.repeated(g)
    },
    rule! {
        /// A wide depthwise convolution is one for each slice of its channels, so that dense forms of those stay small.
        Lowering "depthwise-by-slices": "(depthwise_conv2d ?conv ?x ?weight ?bias)"
        => |g, conv: Step, x: Value, weight: Value, bias: Value| Illegal::new(g, conv, [x, weight, bias])?.sliced(g)
    },
];

/// The channels in each slice of a depthwise convolution.
const SLICE_CHANNELS: usize = 32;

/// A convolution that the target cannot run.
struct Illegal {
    conv: Conv,
    is_depthwise: bool,
    x: Value,
    weight: Value,
    bias: Value,
}

impl Illegal {
    fn new(g: &Builder, step: Step, [x, weight, bias]: [Value; 3]) -> Option<Self> {
        g.is_illegal(&step.op, &[x, weight, bias]).then_some(())?;
        let is_depthwise = matches!(step.op, Op::DepthwiseConv2d(_));
        let (Op::Conv2d(conv) | Op::DepthwiseConv2d(conv)) = step.op else { return None };
        Some(Self { conv, is_depthwise, x, weight, bias })
    }

    fn undilated(&self, g: &mut Builder) -> Option<Value> {
        let ([kh, kw], first, mut shape) = (self.kernel(g), self.kernel_axis(), g.shape(self.weight));
        let [dy, dx] =
            [(0, kh), (1, kw)].map(|(axis, taps)| if taps == 1 { 1 } else { self.conv.dilation[axis] });
        let spread = (kh * dy).checked_mul(kw * dx).filter(|&taps| taps <= MAX_PIECES);
        (self.conv.dilation[..] != [1, 1] && spread.is_some() && !g.result().element.is_float())
            .then_some(())?;
        let (outer, inner) = (shape[..first].iter().product(), shape[first + 2..].iter().product());
        let weight = g.reshape(self.weight, &[outer, kh, 1, kw, 1, inner])?;
        let gaps = [[0, 0], [0, 0], [0, dy - 1], [0, 0], [0, dx - 1], [0, 0]];
        let weight = g.pad_with_int(weight, &gaps, self.conv.weight_zp)?;
        (shape[first], shape[first + 1]) = (kh * dy, kw * dx);
        let weight = g.reshape(weight, &shape)?;
        let weight =
            pick(g, weight, first, [Run::new(0, 1, (kh - 1) * dy + 1), Run::new(0, 1, (kw - 1) * dx + 1)])?;
        self.convolve(g, Conv { dilation: smallvec![1; 2], ..self.conv.clone() }, [self.x, weight, self.bias])
    }

    fn summed(&self, g: &mut Builder) -> Option<Value> {
        let (splits, element) = (self.fewest_parts(g, false)?, g.result().element);
        let (mut sum, zero) = (None, g.splat(&[1], element, 0)?);
        for taps in pairs(&splits) {
            let Some((x, pad)) = self.inputs(g, &splits, taps, taps.map(|group| group.count)) else {
                continue;
            };
            let weight = pick(g, self.weight, self.kernel_axis(), taps)?;
            let conv = self.smaller(&splits, pad);
            let part = self.convolve(g, conv, [x, weight, if sum.is_none() { self.bias } else { zero }])?;
            sum = Some(sum.map_or(Some(part), |sum| g.standard_op(Op::Add, &[sum, part], element))?);
        }
        sum
    }

    fn stacked(&self, g: &mut Builder) -> Option<Value> {
        let splits = self.fewest_parts(g, true)?;
        let (kernel, mut inputs, mut weights) =
            (splits.each_ref().map(Split::most_taps), Vec::new(), Vec::new());
        for taps in pairs(&splits) {
            let Some((x, [rows, columns])) = self.inputs(g, &splits, taps, kernel) else { continue };
            inputs.push(g.pad_with_int(x, &[[0, 0], rows, columns, [0, 0]], self.conv.input_zp)?);
            let weight = pick(g, self.weight, 1, taps)?;
            let missing = [[0, 0], [0, kernel[0] - taps[0].count], [0, kernel[1] - taps[1].count], [0, 0]];
            weights.push(g.pad_with_int(weight, &missing, self.conv.weight_zp)?);
        }
        let operands = [g.concat(&inputs, 3)?, g.concat(&weights, 3)?, self.bias];
        self.convolve(g, self.smaller(&splits, [[0; 2]; 2]), operands)
    }

    fn repeated(&self, g: &mut Builder) -> Option<Value> {
        let ([kh, kw, channels, times], [n, h, w, _]) = (g.ty(self.weight).dims(), g.ty(self.x).dims());
        (times > 1 && self.has_depthwise(g)).then_some(())?;
        let x = g.reshape(self.x, &[n, h, w * channels, 1])?;
        let x = g.tile(x, &[1, 1, 1, times])?;
        let x = g.reshape(x, &[n, h, w, channels * times])?;
        let weight = g.reshape(self.weight, &[kh, kw, channels * times, 1])?;
        self.convolve(g, self.conv.clone(), [x, weight, self.bias])
    }

    fn sliced(&self, g: &mut Builder) -> Option<Value> {
        let [_, _, channels, times] = g.ty(self.weight).dims();
        let is_wide = (SLICE_CHANNELS + 1..=SLICE_CHANNELS * MAX_PIECES).contains(&channels);
        (is_wide && !g.result().element.is_float() && !self.has_depthwise(g)).then_some(())?;
        let bias = g.broadcast(self.bias, &[channels * times])?;
        let part = |first: usize| {
            let count = SLICE_CHANNELS.min(channels - first);
            let (x, weight) =
                (g.slice_axis(self.x, 3, first, count)?, g.slice_axis(self.weight, 2, first, count)?);
            let bias = g.slice_axis(bias, 0, first * times, count * times)?;
            self.convolve(g, self.conv.clone(), [x, weight, bias])
        };
        let parts: Vec<Value> = (0..channels).step_by(SLICE_CHANNELS).map(part).collect::<Option<_>>()?;
        g.concat(&parts, 3)
    }

    /// Whether the target has the plainest depthwise convolution at these types.
    fn has_depthwise(&self, g: &Builder) -> bool {
        let (one, channels) = (|| smallvec![1; 2], g.ty(self.x).shape[3]);
        let conv = Conv { pad: smallvec![0; 4], stride: one(), dilation: one(), ..self.conv.clone() };
        let operands = [
            g.outline(self.x),
            g.outline(self.weight).with_shape(&[1, 1, channels, 1]),
            g.outline(self.bias).with_shape(&[1]),
        ];
        g.estimate(&Op::DepthwiseConv2d(conv), &operands, g.result().element) != LACKING
    }

    /// The split into the fewest parts that are legal, each by itself or else all `stacked` as channels.
    fn fewest_parts(&self, g: &Builder, stacked: bool) -> Option<[Split; 2]> {
        let (kernel, element) = (self.kernel(g), g.result().element);
        let candidates = |own: &[usize]| {
            let own = own.iter().copied().max().unwrap_or(1);
            std::iter::once(own).chain((1..own.min(MOST_PROBED + 1)).rev())
        };
        let allowances = candidates(&kernel).flat_map(|kernel| {
            let with_stride =
                move |stride| [true, false].map(|has_dilation| Allowance { kernel, stride, has_dilation });
            candidates(&self.conv.stride).flat_map(with_stride)
        });
        let splits = allowances.map(|allowed| {
            [0, 1]
                .map(|axis| Split::new(&self.conv, axis, [kernel[axis], g.result().shape[axis + 1]], allowed))
        });
        let parts = |splits: &[Split; 2]| splits[0].groups.len() * splits[1].groups.len();
        let is_possible = |splits: &[Split; 2]| {
            // Weights of zero would carry a NaN further, and sums of `f16` would be rounded before they are added.
            let is_ragged = |split: &Split| split.groups.iter().any(|group| group.count < split.most_taps());
            let is_exact = if stacked {
                !element.is_float() || !splits.iter().any(is_ragged)
            } else {
                element != Scalar::F16
            };
            is_exact
                && parts(splits) <= MAX_PIECES
                && self.is_legal(g, splits, if stacked { parts(splits) } else { 1 })
        };
        splits.filter(is_possible).min_by_key(parts)
    }

    /// Whether the largest part is, with so many times the input channels.
    fn is_legal(&self, g: &Builder, splits: &[Split; 2], times: usize) -> bool {
        let mut operands = [self.x, self.weight, self.bias].map(|operand| g.outline(operand));
        for (axis, split) in splits.iter().enumerate() {
            operands[0].ty.shape[1 + axis] = split.reach(split.most_taps());
            operands[1].ty.shape[self.kernel_axis() + axis] = split.most_taps();
        }
        operands[..2].iter_mut().for_each(|operand| operand.ty.shape[3] *= times);
        g.estimate(&self.op(self.smaller(splits, [[0; 2]; 2])), &operands, g.result().element) != LACKING
    }

    /// What a kernel of these extents reads if it starts where `taps` do, and its padding.
    fn inputs(
        &self,
        g: &mut Builder,
        splits: &[Split; 2],
        taps: [Run; 2],
        kernel: [usize; 2],
    ) -> Option<(Value, [[usize; 2]; 2])> {
        let [rows, columns] = [0, 1]
            .map(|axis| splits[axis].inputs(taps[axis].first, kernel[axis], g.ty(self.x).shape[axis + 1]));
        let ((rows, vertical), (columns, horizontal)) = rows.zip(columns)?;
        Some((pick(g, self.x, 1, [rows, columns])?, [vertical, horizontal]))
    }

    fn smaller(&self, splits: &[Split; 2], pad: [[usize; 2]; 2]) -> Conv {
        let (stride, dilation) = splits.iter().map(|split| (split.stride, split.dilation)).unzip();
        Conv { pad: pad.as_flattened().into(), stride, dilation, ..self.conv.clone() }
    }

    fn convolve(&self, g: &mut Builder, conv: Conv, operands: [Value; 3]) -> Option<Value> {
        g.op(self.op(conv), &operands, g.result().element)
    }

    fn op(&self, conv: Conv) -> Op {
        if self.is_depthwise { Op::DepthwiseConv2d(conv) } else { Op::Conv2d(conv) }
    }

    fn kernel_axis(&self) -> usize {
        usize::from(!self.is_depthwise)
    }

    fn kernel(&self, g: &Builder) -> [usize; 2] {
        [0, 1].map(|axis| g.ty(self.weight).shape[self.kernel_axis() + axis])
    }
}

fn pairs([rows, columns]: &[Split; 2]) -> impl Iterator<Item = [Run; 2]> {
    rows.groups.iter().flat_map(|&row| columns.groups.iter().map(move |&column| [row, column]))
}
