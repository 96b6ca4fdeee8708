//! Transposed convolution by phases: the outputs at one offset within the stride are an ordinary convolution.

use smallvec::smallvec;
use tosaka_ir::op::{Slice, Transpose, TransposeConv};
use tosaka_ir::{Op, OpBuilder};

use super::shuffle::{INTERLEAVE, Shuffle, weave};
use super::transpose_conv::{Axis, unit_stride};
use super::window::MAX_PIECES;
use crate::Rule;
use crate::optimize::egraph::{Builder, LACKING, Outline, Value, may_beat};

pub(super) const RULES: &[Rule] = &[
    rule! {
        /// A transposed convolution is one convolution whose channels are the phases of the stride, then a pixel shuffle.
        Lowering "transpose-conv-phases": "(transpose_conv2d ?conv ?x ?weight ?bias)"
        => |g, conv: TransposeConv, x: Value, weight: Value, bias: Value| {
            let layer = Layer::new(g, conv, x, weight, bias)?;
            layer.merged(g, layer.axes.map(Phases::least_work))
        }
    },
    rule! {
        /// With one more tap, the phases start at the first output and leave no border to crop.
        Lowering "transpose-conv-aligned-phases": "(transpose_conv2d ?conv ?x ?weight ?bias)"
        => |g, conv: TransposeConv, x: Value, weight: Value, bias: Value| {
            let layer = Layer::new(g, conv, x, weight, bias)?;
            let aligned = layer.axes.map(Phases::aligned);
            let may_win = aligned != layer.axes.map(Phases::least_work)
                && may_beat(layer.estimate_merged(g, aligned), layer.estimate_cropped(g));
            if may_win { layer.merged(g, aligned) } else { None }
        }
    },
    rule! {
        /// Each phase is a convolution with only its own taps and padding, and concats weave the results together.
        Lowering "transpose-conv-split-phases": "(transpose_conv2d ?conv ?x ?weight ?bias)"
        => |g, conv: TransposeConv, x: Value, weight: Value, bias: Value| {
            Layer::new(g, conv, x, weight, bias)?.split(g)
        }
    },
];

/// A transposed convolution with more than one phase.
struct Layer {
    conv: TransposeConv,
    x: Value,
    weight: Value,
    bias: Value,
    axes: [Axis; 2],
}

impl Layer {
    fn new(g: &Builder, conv: TransposeConv, x: Value, weight: Value, bias: Value) -> Option<Self> {
        let axes = Axis::both(g, &conv, x, weight)?.map(|axis| Axis { stride: axis.phases(), ..axis });
        (axes[0].stride.checked_mul(axes[1].stride)? > 1).then_some(Self { conv, x, weight, bias, axes })
    }

    fn merged(&self, g: &mut Builder, [rows, columns]: [Phases; 2]) -> Option<Value> {
        if spreads_nan(g, [rows, columns]) {
            return None;
        }
        let ([oc, _, _, ic], phases) = (g.ty(self.weight).dims(), rows.count * columns.count);
        let weight = self.taps_by_phase(g, [rows, columns])?;
        let weight = g.transpose(weight, &[2, 4, 0, 1, 3, 5])?;
        let weight = g.reshape(weight, &[phases * oc, rows.taps, columns.taps, ic])?;
        let weight = g.reverse_axes(weight, &[1, 2])?;
        let bias = if g.ty(self.bias).count() == 1 { self.bias } else { g.tile(self.bias, &[phases])? };
        let conv = unit_stride(&self.conv, [rows.input_pad, columns.input_pad]);
        let grouped = g.conv2d(conv, self.x, weight, bias)?;
        Shuffle { block: [rows.count, columns.count], crop: crop(g, [rows, columns]) }.apply(g, grouped)
    }

    fn split(&self, g: &mut Builder) -> Option<Value> {
        let phases @ [rows, columns] = self.axes.map(Phases::aligned);
        if rows.count * columns.count > MAX_PIECES {
            return None;
        }
        let is_float = g.result().element.is_float();
        let [ys, xs] = [0, 1].map(|axis| {
            let phase = |index| {
                Phase::new(&phases[axis], index, self.axes[axis].input)
                    .filter(|phase| !(is_float && phase.is_missed))
            };
            (0..phases[axis].count).map(phase).collect::<Vec<_>>()
        });
        if !is_float && ys.iter().chain(&xs).any(Option::is_none) {
            return None;
        }
        let [oc, _, _, ic] = g.ty(self.weight).dims();
        let pairs = || ys.iter().flat_map(|y| xs.iter().map(move |x| y.as_ref().zip(x.as_ref())));
        let positions = [rows.positions, columns.positions];
        let estimates = pairs().flatten().map(|(y, x)| self.estimate(g, positions, [y.taps, x.taps], oc));
        let has_rival = !spreads_nan(g, self.axes.map(Phases::least_work));
        if has_rival && !may_beat(estimates.fold(0, u64::saturating_add), self.estimate_cropped(g)) {
            return None;
        }

        let (weights, batch) = (self.taps_by_phase(g, phases)?, g.ty(self.x).shape[0]);
        let convolve = |pair: Option<(&Phase, &Phase)>| {
            let Some((y, x)) = pair else {
                let count = g.ty(self.bias).count();
                let bias = g.reshape(self.bias, &[1, 1, 1, count])?;
                return g.tile(bias, &[batch, positions[0], positions[1], oc / count]);
            };
            let start = [0, y.first_tap, y.index, x.first_tap, x.index, 0];
            let weight = g.slice(weights, &start, &[oc, y.taps, 1, x.taps, 1, ic])?;
            let weight = g.reshape(weight, &[oc, y.taps, x.taps, ic])?;
            let weight = g.reverse_axes(weight, &[1, 2])?;
            let input =
                g.slice(self.x, &[0, y.first_input, x.first_input, 0], &[batch, y.inputs, x.inputs, ic])?;
            g.conv2d(unit_stride(&self.conv, [y.input_pad, x.input_pad]), input, weight, self.bias)
        };
        let results: Vec<Value> = pairs().map(convolve).collect::<Option<_>>()?;
        let crop = crop(g, phases);
        weave(g, &results, [rows.count, columns.count], crop)
    }

    /// The kernel as `[OC, taps, phases, taps, phases, IC]`.
    fn taps_by_phase(&self, g: &mut Builder, [rows, columns]: [Phases; 2]) -> Option<Value> {
        let [oc, _, _, ic] = g.ty(self.weight).dims();
        let padding = [[0, 0], rows.kernel_pad, columns.kernel_pad, [0, 0]];
        let weight = g.pad_with_int(self.weight, &padding, self.conv.weight_zp)?;
        g.reshape(weight, &[oc, rows.taps, rows.count, columns.taps, columns.count, ic])
    }

    /// The price to beat: the convolution with the least work, and the crop of its border. It is [`LACKING`] if
    /// that form is not legal as it stands.
    fn estimate_cropped(&self, g: &Builder) -> u64 {
        let phases @ [rows, columns] = self.axes.map(Phases::least_work);
        let [n, _, _, oc] = g.result().dims();
        let ty =
            g.result().with_shape(&[n, rows.positions * rows.count, columns.positions * columns.count, oc]);
        let shuffle = [n, rows.positions, columns.positions, rows.count, columns.count, oc];
        let blocks = [Outline { ty: ty.with_shape(&shuffle), is_constant: false }];
        if g.estimate(&Op::Transpose(Transpose { perms: INTERLEAVE[..].into() }), &blocks, ty.element)
            == LACKING
        {
            return LACKING;
        }
        let cropping = if ty == *g.result() {
            0
        } else {
            g.estimate(&Op::Slice(crop(g, phases)), &[Outline { ty, is_constant: false }], g.result().element)
        };
        self.estimate_merged(g, phases).saturating_add(cropping)
    }

    fn estimate_merged(&self, g: &Builder, [rows, columns]: [Phases; 2]) -> u64 {
        let channels = (rows.count * columns.count).saturating_mul(g.result().shape[3]);
        self.estimate(g, [rows.positions, columns.positions], [rows.taps, columns.taps], channels)
    }

    fn estimate(&self, g: &Builder, positions: [usize; 2], taps: [usize; 2], channels: usize) -> u64 {
        let [n, _, _, ic] = g.ty(self.x).dims();
        let operands = [
            g.outline(self.x).with_shape(&[n, positions[0] + taps[0] - 1, positions[1] + taps[1] - 1, ic]),
            g.outline(self.weight).with_shape(&[channels, taps[0], taps[1], ic]),
            g.outline(self.bias).with_shape(&[channels]),
        ];
        g.estimate(&Op::Conv2d(unit_stride(&self.conv, [[0; 2]; 2])), &operands, g.result().element)
    }
}

/// Whether the zeros that pad the kernel would multiply floats, and so carry a NaN to outputs that it does not reach.
fn spreads_nan(g: &Builder, phases: [Phases; 2]) -> bool {
    g.result().element.is_float() && phases.iter().any(|axis| axis.kernel_pad != [0, 0])
}

fn crop(g: &Builder, [rows, columns]: [Phases; 2]) -> Slice {
    let size = g.result().shape.iter().map(|&extent| extent as i64).collect();
    Slice { start: smallvec![0, rows.crop, columns.crop, 0], size }
}

/// One axis, split so that output `o` is phase `p` of position `q`, with `o + crop = q*count + p`.
#[derive(Clone, Copy, PartialEq)]
struct Phases {
    count: usize,
    /// The outputs that are computed before the first wanted one.
    crop: usize,
    positions: usize,
    /// The extent of each phase's kernel.
    taps: usize,
    /// Brings the kernel to `taps * count`.
    kernel_pad: [usize; 2],
    input_pad: [usize; 2],
}

impl Phases {
    /// The phases start at the first output, so nothing is cropped before it.
    fn aligned(axis: Axis) -> Self {
        Self::new(axis, 0)
    }

    /// Either aligned, or starting at the first weight, which gives the kernel the fewest taps.
    fn least_work(axis: Axis) -> Self {
        let crop = (axis.kernel as i64 - 1 - axis.reach[0] as i64).rem_euclid(axis.stride as i64) as usize;
        let work = |phases: &Self| phases.taps.saturating_mul(phases.positions);
        std::cmp::min_by_key(Self::aligned(axis), Self::new(axis, crop), work)
    }

    fn new(Axis { input, kernel, stride, reach }: Axis, crop: usize) -> Self {
        // Where the last weight times the first input lands, counting the cropped outputs.
        let last = reach[0] + crop;
        let after_kernel = stride - 1 - last % stride;
        let taps = (kernel + after_kernel).div_ceil(stride);
        let positions = ((input - 1) * stride + last + reach[1] + 2 - kernel).div_ceil(stride);
        let kernel_pad = [taps * stride - kernel - after_kernel, after_kernel];
        let input_pad = [last / stride, positions + taps - 1 - input - last / stride];
        Self { count: stride, crop, positions, taps, kernel_pad, input_pad }
    }
}

/// One of the [`Phases`] of an axis, without the taps that only pad its kernel.
struct Phase {
    index: usize,
    first_tap: usize,
    taps: usize,
    first_input: usize,
    inputs: usize,
    input_pad: [usize; 2],
    /// Whether its only tap is padding, so that it gives the bias.
    is_missed: bool,
}

impl Phase {
    /// `None` if it reads none of the `input` pixels.
    fn new(all: &Phases, index: usize, input: usize) -> Option<Self> {
        let (starts_late, ends_early) = (index < all.kernel_pad[0], index + all.kernel_pad[1] >= all.count);
        let is_missed = usize::from(starts_late) + usize::from(ends_early) >= all.taps;
        let leading = usize::from(starts_late && all.taps > 1);
        let trailing = usize::from(ends_early && all.taps > leading + 1);
        // The kernel is reversed, so a tap less at its end is a pixel less at the start.
        let [before, after] = all.input_pad;
        let first_input = trailing.saturating_sub(before);
        let inputs =
            input.checked_sub(first_input + leading.saturating_sub(after)).filter(|&left| left > 0)?;
        let input_pad = [before.saturating_sub(trailing), after.saturating_sub(leading)];
        Some(Self {
            index,
            first_tap: leading,
            taps: all.taps - leading - trailing,
            first_input,
            inputs,
            input_pad,
            is_missed,
        })
    }
}
