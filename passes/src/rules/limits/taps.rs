//! The taps of a convolution in groups, each of which is a smaller convolution of a strided slice of the input.

use num_integer::gcd;
use tosaka_ir::OpBuilder;
use tosaka_ir::op::Conv;

use crate::optimize::egraph::{Builder, Value};
use crate::optimize::survey::{Indices, Run};

/// What a smaller convolution may have.
#[derive(Clone, Copy)]
pub(super) struct Allowance {
    pub kernel: usize,
    pub stride: usize,
    pub has_dilation: bool,
}

/// One spatial axis.
pub(super) struct Split {
    /// Of the smaller convolutions.
    pub stride: usize,
    pub dilation: usize,
    /// The taps of each.
    pub groups: Vec<Run>,
    /// Between the inputs that one of them reads.
    input_step: usize,
    /// Between neighbouring taps of the whole kernel.
    tap_distance: usize,
    outputs: usize,
    padding: usize,
}

impl Split {
    pub fn new(conv: &Conv, axis: usize, [taps, outputs]: [usize; 2], allowed: Allowance) -> Self {
        let whole_stride = if outputs == 1 { 1 } else { conv.stride[axis] };
        let tap_distance = if taps == 1 { 1 } else { conv.dilation[axis] };
        let stride =
            (1..=allowed.stride.min(whole_stride)).rfind(|&part| whole_stride % part == 0).unwrap_or(1);
        // Taps that lie a multiple of the input's step apart read the same slice.
        let input_step = whole_stride / stride;
        let common = gcd(tap_distance, input_step);
        let (tap_step, dilation) = (input_step / common, tap_distance / common);
        let (most, dilation) =
            if dilation == 1 || allowed.has_dilation { (allowed.kernel, dilation) } else { (1, 1) };
        let groups = (0..tap_step.min(taps)).flat_map(|phase| {
            let count = (taps - phase).div_ceil(tap_step);
            let size = count.div_ceil(count.div_ceil(most));
            (0..count)
                .step_by(size)
                .map(move |first| Run::new(phase + first * tap_step, tap_step, size.min(count - first)))
        });
        Self {
            stride,
            dilation,
            groups: groups.collect(),
            input_step,
            tap_distance,
            outputs,
            padding: conv.pad[2 * axis],
        }
    }

    pub fn most_taps(&self) -> usize {
        self.groups.iter().map(|group| group.count).max().unwrap_or(1)
    }

    /// The inputs, padding included, that so many taps read.
    pub fn reach(&self, taps: usize) -> usize {
        (self.outputs - 1) * self.stride + (taps - 1) * self.dilation + 1
    }

    /// What `taps` taps from `first_tap` on read of an axis of this extent, and the padding around that. It is
    /// `None` if they read only padding.
    pub fn inputs(&self, first_tap: usize, taps: usize, extent: usize) -> Option<(Run, [usize; 2])> {
        let all = Indices::Run(Run::new(first_tap * self.tap_distance, self.input_step, self.reach(taps)));
        let inside = self.padding..self.padding + extent;
        Some((
            all.inside(inside.clone())?.hull(),
            [all.below(inside.start), all.count() - all.below(inside.end)],
        ))
    }
}

/// These runs of two neighbouring axes, from `first_axis` on.
pub(super) fn pick(g: &mut Builder, x: Value, first_axis: usize, runs: [Run; 2]) -> Option<Value> {
    (first_axis..)
        .zip(runs)
        .try_fold(x, |x, (axis, run)| g.slice_strided(x, axis, run.first, run.step, run.count))
}
