//! Convolutions.

use tosaka_ir::op::{Conv, RoundingMode, TransposeConv};
use tosaka_ir::{Op, OpBuilder, Scalar, Shape, Value};

use super::window::{Placed, expect_rank};
use super::{Operator, operator};
use crate::tfl::sums::{Product, Term, accumulator, factors};
use crate::tfl::{Operand, Result, Runtime, Writer};

pub(super) const OPERATORS: &[Operator] = &[
    operator("conv_2d", "f32 i8 u8 i16", "At most 4,096 groups.", conv_2d),
    operator("conv_3d", "f32", "", conv_3d),
    operator("depthwise_conv_2d", "f32 i8 u8 i16", "", depthwise_conv_2d),
    operator(
        "transpose_conv",
        "f32 i8 u8 i16",
        "The shape of the result must be fixed. TFLite Micro misreads an `i32` bias for `i16`, which is not copied.",
        transpose_conv,
    ),
];

/// Each group becomes a convolution of its own.
const MAX_GROUPS: usize = 4096;
const STRIDES: [&str; 3] = ["stride_d", "stride_h", "stride_w"];
const DILATIONS: [&str; 3] = ["dilation_d_factor", "dilation_h_factor", "dilation_w_factor"];

fn conv_2d(g: &mut Writer) -> Result<Vec<Value>> {
    let layer = Layer::read(g, 0, 2, 4, 0)?;
    let [units, height, width, depth] = layer.weights.ty.dims();
    let channels = layer.input.ty.shape[3];
    let groups = channels / depth;
    if channels % depth != 0 || units % groups != 0 || groups > MAX_GROUPS {
        let limit = format!("into at most {MAX_GROUPS} equal groups");
        return Err(
            format!("weights of {} do not divide {channels} channels {limit}", layer.weights.ty).into()
        );
    }
    let (x, conv) = layer.slide(g, &[height, width])?;
    let share = units / groups;
    let group = |index: usize| {
        let x = g.slice_axis(x, 3, index * depth, depth)?;
        let weights = g.slice_axis(layer.kernel.value, 0, index * share, share)?;
        let bias = g.slice_axis(layer.bias, 0, index * share, share)?;
        let sums = g.op(Op::Conv2d(conv.clone()), &[x, weights, bias], conv.acc_type)?;
        layer.finish(g, sums, index * share)
    };
    let parts = (0..groups).map(group).collect::<Result<Vec<_>>>()?;
    Ok(vec![g.concat(&parts, 3)?])
}

fn conv_3d(g: &mut Writer) -> Result<Vec<Value>> {
    let layer = Layer::read(g, 0, 2, 5, 4)?;
    if !layer.input.ty.element.is_float() {
        return Err(format!("the input must be float, found {}", layer.input.ty).into());
    }
    let (x, conv) = layer.slide(g, &layer.weights.ty.shape[..3])?;
    let weights = g.transpose(layer.kernel.value, &[4, 0, 1, 2, 3])?;
    let sums = g.op(Op::Conv3d(conv), &[x, weights, layer.bias], layer.acc_type)?;
    Ok(vec![layer.finish(g, sums, 0)?])
}

fn depthwise_conv_2d(g: &mut Writer) -> Result<Vec<Value>> {
    let layer = Layer::read(g, 0, 2, 4, 3)?;
    let ([one, height, width, units], channels) = (layer.weights.ty.dims(), layer.input.ty.shape[3]);
    if one != 1 || units % channels != 0 {
        return Err(format!("weights of {} do not fit {channels} channels", layer.weights.ty).into());
    }
    let (x, conv) = layer.slide(g, &[height, width])?;
    let weights = g.reshape(layer.kernel.value, &[height, width, channels, units / channels])?;
    let sums = g.op(Op::DepthwiseConv2d(conv), &[x, weights, layer.bias], layer.acc_type)?;
    Ok(vec![layer.finish(g, sums, 0)?])
}

fn transpose_conv(g: &mut Writer) -> Result<Vec<Value>> {
    let mut layer = Layer::read(g, 2, 3, 4, 0)?;
    layer.is_narrow &= g.runtime == Runtime::LiteRt;
    let (extents, stride) = (transposed_extents(g)?, g.steps(&STRIDES[1..], None)?);
    let mut out_pad = Vec::new();
    for axis in 0..2 {
        let (input, window) = (layer.input.ty.shape[axis + 1], layer.weights.ty.shape[axis + 1]);
        // The padding is that of the convolution from the result back to the input.
        let before = g.overhang(extents[axis], window, stride[axis])?.max(0) / 2;
        let spread = ((input - 1) * stride[axis] + window) as i64;
        out_pad.extend([-before, extents[axis] as i64 - (spread - before)]);
    }
    let (input_zp, weight_zp, acc_type) = (layer.x.zero, layer.kernel.zero, layer.acc_type);
    let conv = TransposeConv { input_zp, weight_zp, out_pad: out_pad.into(), stride, acc_type };
    let sums = g.op(Op::TransposeConv2d(conv), &[layer.x.value, layer.kernel.value, layer.bias], acc_type)?;
    Ok(vec![layer.finish(g, sums, 0)?])
}

/// The height and width of the result. The declared ones stand in for a shape that is computed.
fn transposed_extents(g: &mut Writer) -> Result<[usize; 2]> {
    let shape: Vec<Option<usize>> = match (g.list(0, "the output shape"), g.output(0)?.shape) {
        (Ok(list), _) => list.into_iter().map(|extent| usize::try_from(extent).ok()).collect(),
        (Err(_), Some(declared)) if declared.iter().skip(1).all(Option::is_some) => declared,
        (Err(objection), _) => return Err(objection),
    };
    match shape[..] {
        [_, Some(height @ 1..0x8000_0000), Some(width @ 1..0x8000_0000), _] => Ok([height, width]),
        _ => Err("the output shape must have four positive extents".into()),
    }
}

/// What all convolutions share.
struct Layer {
    input: Operand,
    weights: Operand,
    x: Term,
    kernel: Term,
    bias: Value,
    acc_type: Scalar,
    /// Whether the kernel sums 16-bit inputs in 32 bits.
    is_narrow: bool,
    /// Empty for floats.
    factors: Vec<f64>,
}

impl Layer {
    /// The weights are input 1, and have the result's channels along `axis`.
    fn read(g: &mut Writer, input: usize, bias: usize, rank: usize, axis: usize) -> Result<Self> {
        g.refuse_hybrid(input, 1)?;
        let (input, weights, bias) = (g.input(input)?, g.input(1)?, g.optional_input(bias)?);
        expect_rank(&input.ty.shape, rank, "the input")?;
        expect_rank(&weights.ty.shape, rank, "the weights")?;
        let (x, mut kernel) = (g.term(&input)?, g.term(&weights)?);
        let (output, element) = (g.output(0)?, input.ty.element);
        // Only the kernels for `u8` read the zero point of the weights.
        if element != Scalar::U8 {
            kernel.zero = 0;
        }
        let factors = if element.is_float() {
            Vec::new()
        } else {
            factors(&input, &weights, Some(axis), &output, Product::F64)?
        };
        let (acc_type, is_narrow) = (accumulator(element), g.sums_in_32_bits(bias.as_ref())?);
        let bias = g.bias(bias.map(|bias| bias.value), weights.ty.shape[axis], acc_type)?;
        Ok(Self { input, weights, x, kernel, bias, acc_type, is_narrow, factors })
    }

    /// The input and the parameters for a kernel of these extents.
    fn slide(&self, g: &mut Writer, kernel: &[usize]) -> Result<(Value, Conv)> {
        let first = STRIDES.len() - kernel.len();
        let (stride, dilation) = (g.steps(&STRIDES[first..], None)?, g.steps(&DILATIONS[first..], Some(1))?);
        let windows: Shape = kernel.iter().zip(&dilation).map(|(taps, gap)| (taps - 1) * gap + 1).collect();
        let Placed { input, pad } = g.place(self.x.value, &windows, &stride)?;
        let (input_zp, weight_zp, acc_type) = (self.x.zero, self.kernel.zero, self.acc_type);
        Ok((input, Conv { input_zp, weight_zp, pad, stride, dilation, acc_type }))
    }

    /// The results for the `sums` of the channels from `first` on.
    fn finish(&self, g: &mut Writer, sums: Value, first: usize) -> Result<Value> {
        let (output, bounds) = (g.output(0)?, g.activation()?);
        let factors = match &self.factors[..] {
            [] => return g.limit(sums, bounds),
            all @ [_] => all,
            each => &each[first..][..g.ty(sums).shape[3]],
        };
        let sums = if self.is_narrow { g.narrow_sums(sums)? } else { sums };
        g.store_scaled(sums.into(), factors, &output, bounds, RoundingMode::Double)
    }
}
