//! Convolutions.

use tosaka_ir::op::{Conv, TransposeConv};
use tosaka_ir::{Number, Op, OpBuilder, Scalar, Shape, Tensor, TensorType, Value};

use super::window::{Window, each, padding};
use super::{Operator, one};
use crate::onnx::read::extent;
use crate::onnx::{Result, Writer, require, unsupported};

pub(super) const CONVOLVING: &str = "auto_pad dilations group kernel_shape pads strides";

pub(super) const OPERATORS: &[Operator] = &[
    one("Conv", CONVOLVING, |g| {
        let ([x, weights], bias) = (g.inputs()?, g.optional(2)?);
        convolve(g, x, weights, bias)
    })
    .note("Up to 3 spatial axes, and 4,096 groups unless it is depthwise."),
    one(
        "ConvTranspose",
        "auto_pad dilations group kernel_shape output_padding output_shape pads strides",
        transposed,
    )
    .note("Up to 2 spatial axes."),
];

/// Each group becomes a convolution of its own.
const MAX_GROUPS: usize = 4096;

pub(super) fn convolve(g: &mut Writer, x: Value, weights: Value, bias: Option<Value>) -> Result<Value> {
    let windows = g.windows(x, &g.ranked(weights, 3, "the weights")?[2..])?;
    slide(g, [x, weights], [0; 2], bias, &windows)
}

/// Of floats, or of `i8` that count from these `zeros`.
pub(super) fn slide(
    g: &mut Writer,
    [x, weights]: [Value; 2],
    zeros: [i64; 2],
    bias: Option<Value>,
    windows: &[Window],
) -> Result<Value> {
    let (input, kernel, groups) = (g.ty(x).clone(), g.shape(weights), g.size("group", 1)?);
    let (units, depth) = (kernel[0], kernel[1]);
    if input.shape[1] != depth * groups || !units.is_multiple_of(groups) {
        return Err(format!("weights of {} in {groups} groups do not fit {input}", g.ty(weights)).into());
    }
    let element = if input.element.is_float() { input.element } else { Scalar::I32 };
    let (bias, (pixels, windows)) = (g.bias(bias, units, element)?, g.pixels(x, windows)?);
    let conv = Conv {
        input_zp: zeros[0],
        weight_zp: zeros[1],
        pad: padding(&windows),
        stride: each(&windows, |window| window.stride),
        dilation: each(&windows, |window| window.dilation),
        acc_type: accumulator(element),
    };
    let sums = match windows[..] {
        [rows, columns] if depth == 1 && groups > 1 => {
            let taps = g.shuffle(weights, &[units, rows.taps, columns.taps], &[1, 2, 0])?;
            let taps = g.reshape(taps, &[rows.taps, columns.taps, groups, units / groups])?;
            g.op(Op::DepthwiseConv2d(conv), &[pixels, taps, bias], element)?
        }
        [_, _] | [_, _, _] => {
            let op = if windows.len() == 2 { Op::Conv2d(conv) } else { Op::Conv3d(conv) };
            by_groups(g, [pixels, weights, bias], groups, |g, [x, weights, bias]| {
                g.channels_last(weights).and_then(|weights| g.op(op.clone(), &[x, weights, bias], element))
            })?
        }
        _ => return Err(unsupported("a convolution of more than 3 spatial axes")),
    };
    g.channels_first(sums, input.rank())
}

pub(super) fn accumulator(element: Scalar) -> Scalar {
    if element == Scalar::F16 { Scalar::F32 } else { element }
}

/// Joins the channels that `layer` gives for each equal part of the pixels' last axis, and of the others' first.
fn by_groups(
    g: &mut Writer,
    operands: [Value; 3],
    groups: usize,
    layer: impl Fn(&mut Writer, [Value; 3]) -> Result<Value>,
) -> Result<Value> {
    require(groups <= MAX_GROUPS, &format!("there are more groups than the limit of {MAX_GROUPS}"))?;
    let last = g.ty(operands[0]).rank() - 1;
    let group = |index: usize| {
        let mut parts = operands;
        for (part, axis) in parts.iter_mut().zip([last, 0, 0]) {
            let share = g.ty(*part).shape[axis] / groups;
            *part = g.slice_axis(*part, axis, index * share, share)?;
        }
        layer(g, parts)
    };
    let parts = (0..groups).map(group).collect::<Result<Vec<_>>>()?;
    g.concat(&parts, last)
}

fn transposed(g: &mut Writer) -> Result<Value> {
    let ([x, weights], bias, groups) = (g.inputs()?, g.optional(2)?, g.size("group", 1)?);
    let (input, kernel) = (g.ty(x).clone(), g.ranked(weights, 3, "the weights")?);
    if kernel.len() > 4 {
        return Err(unsupported("a transposed convolution of more than 2 spatial axes"));
    }
    if input.rank() != kernel.len() || input.shape[1] != kernel[0] || !kernel[0].is_multiple_of(groups) {
        return Err(format!("weights of {} in {groups} groups do not fit {input}", g.ty(weights)).into());
    }
    let (count, zero) = (kernel.len() - 2, Number::of(input.element, 0));
    let (mut stride, dilations) = (g.steps("strides", count)?, g.steps("dilations", count)?);
    let weights =
        (0..count).try_fold(weights, |weights, axis| g.dilate(weights, axis + 2, dilations[axis], zero))?;
    let mut crops = cropping(g, &input.shape[2..], &g.shape(weights)[2..], &stride)?;
    if count == 1 {
        stride.insert(0, 1);
        crops.insert(0, [0; 2]);
    }
    let (pixels, bias) = (g.channels_last(x)?, g.bias(bias, kernel[1] * groups, input.element)?);
    let weights = g.channels_last(weights)?;
    let [_, height, width, _] = g.dims(weights, "the weights")?;
    // TOSA crops less than a kernel, so a slice takes the rest.
    let own = |axis: usize| crops[axis].map(|crop| crop.min([height, width][axis] as i64 - 1));
    let out_pad = (0..2).flat_map(own).map(|crop| -crop).collect();
    let conv =
        TransposeConv { input_zp: 0, weight_zp: 0, out_pad, stride, acc_type: accumulator(input.element) };
    let mut sums = by_groups(g, [pixels, weights, bias], groups, |g, [x, weights, bias]| {
        let weights = g.transpose(weights, &[3, 1, 2, 0])?;
        g.op(Op::TransposeConv2d(conv.clone()), &[x, weights, bias], input.element)
    })?;
    for (axis, crop) in crops.iter().enumerate() {
        let [before, after] = [0, 1].map(|side| (crop[side] - own(axis)[side]) as usize);
        sums =
            g.slice_axis(sums, axis + 1, before, g.ty(sums).shape[axis + 1].saturating_sub(before + after))?;
    }
    g.channels_first(sums, input.rank())
}

/// How much of all that the kernels reach is left out, before and after each axis. Less than nothing adds a border.
fn cropping(g: &Writer, input: &[usize], kernel: &[usize], strides: &Shape) -> Result<Vec<[i64; 2]>> {
    let (pads, extra, asked) = (g.pads(input.len())?, g.ints("output_padding")?, g.ints("output_shape")?);
    let (mode, asked) = (g.word("auto_pad", "NOTSET")?, &asked[asked.len().saturating_sub(input.len())..]);
    let crop = |axis: usize| {
        let extra = extent(extra.get(axis).copied().unwrap_or(0), 0, "output_padding")? as i64;
        let reach = ((input[axis] - 1) * strides[axis] + kernel[axis]) as i64 + extra;
        let wanted = match asked.get(axis) {
            Some(&size) => extent(size, 1, "output_shape")?,
            None if mode.starts_with("SAME") => input[axis] * strides[axis],
            None => return Ok([pads[axis][0] as i64, pads[axis][1] as i64 - extra]),
        };
        let total = reach - wanted as i64;
        let before = if mode == "SAME_UPPER" { total / 2 } else { total - total / 2 }.max(0);
        Ok([before, total - before - extra])
    };
    (0..input.len()).map(crop).collect()
}

impl Writer<'_, '_, '_> {
    /// A vector of zeros if there is none.
    pub(super) fn bias(&mut self, bias: Option<Value>, units: usize, element: Scalar) -> Result<Value> {
        let units = extent(units as i64, 1, "channels")?;
        match bias {
            Some(bias) => self.reshape(bias, &[units]),
            None => {
                Ok(self.constant(Tensor::splat(TensorType::new(&[units], element), Number::of(element, 0))))
            }
        }
    }
}
