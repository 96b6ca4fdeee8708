//! Parts of convolutions and matmuls. Any output channels can be left out, and the input channels whose weights are
//! all zero.

use tosaka_ir::Op;
use tosaka_ir::op::Conv;

use super::window::Window;
use super::{Part, Whole};
use crate::optimize::survey::region::MOST_LISTED;
use crate::optimize::survey::{Indices, Region};

/// Fewer dead channels than one in so many are left in, as they cost less than a ragged last vector.
const DEAD_SHARE: usize = 16;

impl Whole<'_> {
    pub(super) fn contraction(&self, wanted: &Region, stored: Option<&Region>) -> Option<Part> {
        let (mut op, weights) = (self.op.clone(), Region::whole(&self.operands[1].shape));
        let (shape, last) = (&self.operands[1].shape, wanted.axes.len() - 1);
        let outputs = wanted.axes[last].clone();
        let depth = |axis, zero_point| match stored {
            Some(stored) => stored.axes[last].clone(),
            None => self.live_channels(axis, zero_point),
        };
        let (region, input, weights) = match &mut op {
            Op::Matmul(matmul) => {
                let depth = depth(1, matmul.b_zp);
                let reads = [wanted.clone().with(2, depth.clone()), wanted.clone().with(1, depth)];
                return Some(Part { op, region: wanted.clone(), reads: reads.map(Some).into() });
            }
            Op::Conv2d(conv) | Op::Conv3d(conv) => {
                let depth = depth(last, conv.weight_zp);
                let (region, input) = self.slide(window(conv, &shape[1..last]), wanted, stored)?;
                (region, input.with(last, depth.clone()), weights.with(0, outputs).with(last, depth))
            }
            Op::TransposeConv2d(conv) => {
                let depth = depth(last, conv.weight_zp);
                let input = Self::whole_images(wanted, self.operands[0]).with(last, depth.clone());
                (Self::whole_images(wanted, self.result), input, weights.with(0, outputs).with(last, depth))
            }
            Op::DepthwiseConv2d(conv) => {
                let (inputs, outputs) = by_input_channel(outputs, shape[2], shape[3])?;
                let (region, input) = self.slide(window(conv, &shape[..2]), wanted, stored)?;
                (region.with(last, outputs), input.with(last, inputs.clone()), weights.with(2, inputs))
            }
            _ => return None,
        };
        let biases =
            if self.operands[2].count() == 1 { Indices::range(0..1) } else { region.axes[last].clone() };
        Some(Part { op, region, reads: [input, weights, Region { axes: vec![biases] }].map(Some).into() })
    }

    /// The indices along `axis` of the weights that have any other value than the zero point. A float's zero stays,
    /// since it passes a NaN on.
    fn live_channels(&self, axis: usize, zero_point: i64) -> Indices {
        let (shape, channels) = (&self.operands[1].shape, self.operands[1].shape[axis]);
        let (outer, inner): (usize, usize) =
            (shape[..axis].iter().product(), shape[axis + 1..].iter().product());
        let weights =
            self.weights.filter(|weights| !weights.element().is_float() && weights.as_splat().is_none());
        let live = weights.and_then(|weights| {
            let is_live = |&channel: &usize| {
                let starts = (0..outer).map(|row| (row * channels + channel) * inner);
                starts
                    .flat_map(|start| start..start + inner)
                    .any(|index| weights.get(index).to_i64() != zero_point)
            };
            Indices::of((0..channels).filter(is_live))
        });
        live.filter(|live| (channels - live.count()) * DEAD_SHARE >= channels)
            .unwrap_or(Indices::range(0..channels))
    }
}

fn window<'a>(conv: &'a mut Conv, kernel: &'a [usize]) -> Window<'a> {
    Window { kernel, pad: &mut conv.pad, stride: &mut conv.stride, dilation: &mut conv.dilation }
}

/// The input channels of a depthwise convolution that give `outputs`, and all the outputs that they give.
fn by_input_channel(outputs: Indices, channels: usize, multiplier: usize) -> Option<(Indices, Indices)> {
    if multiplier == 1 {
        return Some((outputs.clone(), outputs));
    }
    if channels * multiplier > MOST_LISTED {
        return Some((Indices::range(0..channels), Indices::range(0..channels * multiplier)));
    }
    let inputs = Indices::of(outputs.iter().map(|output| output / multiplier))?;
    let outputs = Indices::of(inputs.iter().flat_map(|input| input * multiplier..(input + 1) * multiplier))?;
    Some((inputs, outputs))
}
