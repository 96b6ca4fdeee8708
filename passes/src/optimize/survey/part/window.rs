//! Parts of ops that slide a window. Fewer outputs take a longer stride, less padding and a part of the input.

use num_integer::gcd;
use tosaka_ir::op::{AvgPool, MaxPool};
use tosaka_ir::{Op, Shape};

use super::{Part, Whole};
use crate::optimize::survey::{Indices, Region, Run};

/// The longest stride at TOSA's 8K level.
const MAX_STRIDE: usize = 8192;

/// The parameters of an op, for all its spatial axes.
pub(super) struct Window<'a> {
    pub kernel: &'a [usize],
    pub pad: &'a mut [usize],
    pub stride: &'a mut [usize],
    pub dilation: &'a mut [usize],
}

impl Whole<'_> {
    pub(super) fn pool(&self, region: &Region, stored: Option<&Region>) -> Option<Part> {
        let mut op = self.op.clone();
        let (Op::AvgPool2d(AvgPool { kernel, pad, stride, .. })
        | Op::MaxPool2d(MaxPool { kernel, pad, stride, .. })) = &mut op
        else {
            return None;
        };
        let window = Window { kernel, pad, stride, dilation: &mut Shape::from_elem(1, 2) };
        let (region, read) = self.slide(window, region, stored)?;
        Some(Part::unary(op, region, read))
    }

    /// Changes `window` so that it gives a region that has `wanted`. Gives that region and what it reads of the
    /// input, both with the images and channels of `wanted`.
    pub(super) fn slide(
        &self,
        window: Window,
        wanted: &Region,
        stored: Option<&Region>,
    ) -> Option<(Region, Region)> {
        let Window { kernel, pad, stride, dilation } = window;
        let (mut region, mut read) = (wanted.clone(), wanted.clone());
        for (index, axis) in (1..=kernel.len()).enumerate() {
            let (outputs, before) = (wanted.axes[axis].hull(), pad[2 * index]);
            let (advance, spread) =
                (stride[index] * outputs.spacing(), dilation[index] * usize::from(kernel[index] > 1));
            // Every tap of every window is on this grid, whose indices count the padding.
            let start = outputs.first * stride[index];
            let end = outputs.last() * stride[index] + (kernel[index] - 1) * spread;
            let coarsest = gcd(advance, spread);
            let taps = Indices::Run(Run::between(start, end, coarsest));
            let inputs = taps.inside(before..before + self.operands[0].shape[axis])?.hull();
            let step = match stored.map(|stored| &stored.axes[axis]) {
                Some(Indices::Run(stored)) if coarsest % stored.step == 0 => stored.step,
                _ => coarsest.max(1),
            };
            pad[2 * index] = (before + inputs.first - start) / step;
            pad[2 * index + 1] = (end - before - inputs.last()) / step;
            stride[index] = Some((advance / step).max(1)).filter(|&stride| stride <= MAX_STRIDE)?;
            dilation[index] = (spread / step).max(1);
            region.axes[axis] = Indices::Run(outputs);
            read.axes[axis] = Indices::Run(Run::between(inputs.first, inputs.last(), step));
        }
        Some((region, read))
    }
}
