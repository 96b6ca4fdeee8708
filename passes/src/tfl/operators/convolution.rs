//! Convolutions.

use tosaka_ir::op::{Conv, RoundingMode};
use tosaka_ir::{Op, OpBuilder, Scalar, Shape, Tensor, Value};

use super::window::{Placed, expect_rank};
use super::{Operator, operator};
use crate::tfl::dynamic_range::RowScales;
use crate::tfl::sums::{Product, Term, accumulator, factors};
use crate::tfl::{Operand, Result, Writer};

pub(super) const OPERATORS: &[Operator] = &[
    operator("conv_2d", "f32 i8 u8 i16 hybrid", "At most 4,096 groups.", conv_2d),
    operator("conv_3d", "f32", "", conv_3d),
    operator("depthwise_conv_2d", "f32 i8 u8 i16 hybrid", "", depthwise_conv_2d),
];

/// Each group becomes a convolution of its own.
const MAX_GROUPS: usize = 4096;
pub(super) const STRIDES: [&str; 3] = ["stride_d", "stride_h", "stride_w"];
pub(super) const DILATIONS: [&str; 3] = ["dilation_d_factor", "dilation_h_factor", "dilation_w_factor"];

fn conv_2d(g: &mut Writer) -> Result<Vec<Value>> {
    let mut layer = Layer::read(g, 0, 2, 4, 0)?;
    let [units, height, width, depth] = layer.weights.ty.dims();
    let channels = layer.input.ty.shape[3];
    let groups = channels / depth;
    if channels % depth != 0 || units % groups != 0 || groups > MAX_GROUPS {
        let limit = format!("into at most {MAX_GROUPS} equal groups");
        return Err(
            format!("weights of {} do not divide {channels} channels {limit}", layer.weights.ty).into()
        );
    }
    // The kernel for weights of one scale has no zero point, and no groups.
    if groups == 1 && layer.hybrid.as_ref().is_some_and(|hybrid| hybrid.scales.as_splat().is_some()) {
        layer.make_symmetric(g)?;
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

/// What all convolutions share.
pub(super) struct Layer {
    pub input: Operand,
    pub weights: Operand,
    pub x: Term,
    pub kernel: Term,
    pub bias: Value,
    pub acc_type: Scalar,
    /// Whether the kernel sums 16-bit inputs in 32 bits.
    pub is_narrow: bool,
    /// Empty for floats.
    factors: Vec<f64>,
    hybrid: Option<Hybrid>,
}

/// What makes floats of the integer sums of a layer with float inputs.
struct Hybrid {
    rows: RowScales,
    /// A vector.
    scales: Tensor,
    /// The weights' axis of output channels.
    axis: usize,
    bias: Value,
}

impl Layer {
    /// The weights are input 1, and have the result's channels along `axis`.
    pub fn read(g: &mut Writer, input: usize, bias: usize, rank: usize, axis: usize) -> Result<Self> {
        let (input, weights, bias) = (g.input(input)?, g.input(1)?, g.optional_input(bias)?);
        expect_rank(&input.ty.shape, rank, "the input")?;
        expect_rank(&weights.ty.shape, rank, "the weights")?;
        let (output, element, units) = (g.output(0)?, input.ty.element, weights.ty.shape[axis]);
        let (x, mut kernel) = (g.term(&input)?, g.weight_term(&weights, element)?);
        // Only the kernels for `u8` read the zero point of the weights.
        if element != Scalar::U8 {
            kernel.zero = 0;
        }
        let factors = if element.is_float() {
            Vec::new()
        } else {
            factors(&input, &weights, Some(axis), &output, Product::F64)?
        };
        let (mut acc_type, is_narrow) = (accumulator(element), g.sums_in_32_bits(bias.as_ref())?);
        let (mut bias, mut hybrid) = (g.bias(bias.map(|bias| bias.value), units, acc_type)?, None);
        if weights.is_hybrid_with(&input) {
            let (scaled, rows) = (g.scaled_weights(&weights)?, g.row_scales(x.value, 1, true)?);
            hybrid = Some(Hybrid { rows, scales: scaled.along(axis)?, axis, bias });
            (kernel.value, acc_type, bias) = (scaled.values, Scalar::I32, g.bias(None, units, Scalar::I32)?);
        }
        Ok(Self { input, weights, x, kernel, bias, acc_type, is_narrow, factors, hybrid })
    }

    fn make_symmetric(&mut self, g: &mut Writer) -> Result<()> {
        if let Some(hybrid) = &mut self.hybrid {
            hybrid.rows = g.row_scales(self.x.value, 1, false)?;
        }
        Ok(())
    }

    /// Takes the zero point out of a hybrid layer's input, for sums whose numbers of terms differ.
    pub fn centre(&mut self, g: &mut Writer) -> Result<()> {
        if let Some(hybrid) = &mut self.hybrid {
            (self.x.value, hybrid.rows) = g.quantize_and_centre(self.x.value, hybrid.rows)?;
            (self.acc_type, self.kernel.value) = (Scalar::I48, g.cast(self.kernel.value, Scalar::I8)?);
            self.bias = g.bias(None, g.ty(self.bias).count(), Scalar::I48)?;
        }
        Ok(())
    }

    /// The input and the parameters for a kernel of these extents.
    fn slide(&self, g: &mut Writer, kernel: &[usize]) -> Result<(Value, Conv)> {
        let first = STRIDES.len() - kernel.len();
        let (stride, dilation) = (g.steps(&STRIDES[first..], None)?, g.steps(&DILATIONS[first..], Some(1))?);
        let windows: Shape = kernel.iter().zip(&dilation).map(|(taps, gap)| (taps - 1) * gap + 1).collect();
        let Placed { mut input, mut pad } = g.place(self.x.value, &windows, &stride)?;
        if let Some(Hybrid { rows, .. }) = self.hybrid {
            // A convolution pads with a constant zero point, so this padding is quantized with the rest.
            if rows.has_zero_point() {
                input = g.pad_with_int(input, &[&[[0, 0]], pad.as_chunks().0, &[[0, 0]]].concat(), 0)?;
                pad.fill(0);
            }
            input = g.quantize_rows(input, rows)?;
        }
        let (input_zp, weight_zp, acc_type) = (self.x.zero, self.kernel.zero, self.acc_type);
        Ok((input, Conv { input_zp, weight_zp, pad, stride, dilation, acc_type }))
    }

    /// The results for the `sums` of the channels from `first` on.
    pub fn finish(&self, g: &mut Writer, sums: Value, first: usize) -> Result<Value> {
        let (output, bounds) = (g.output(0)?, g.activation()?);
        if let Some(hybrid) = &self.hybrid {
            return hybrid.finish(g, sums, self.kernel.value, first);
        }
        let factors = match &self.factors[..] {
            [] => return g.limit(sums, bounds),
            all @ [_] => all,
            each => &each[first..][..g.ty(sums).shape[3]],
        };
        let sums = if self.is_narrow { g.narrow_sums(sums)? } else { sums };
        g.store_scaled(sums.into(), factors, &output, bounds, RoundingMode::Double)
    }
}

impl Hybrid {
    fn finish(&self, g: &mut Writer, sums: Value, weights: Value, first: usize) -> Result<Value> {
        let (all, count) = (g.ty(self.bias).count(), g.ty(sums).shape.last().copied().unwrap_or(1));
        let own = |g: &mut Writer, each| {
            g.broadcast(each, &[all]).and_then(|each| g.slice_axis(each, 0, first, count))
        };
        let totals = |g: &mut Writer| {
            let (terms, is_first) = (g.ty(weights).count() / all, self.axis == 0);
            let matrix = g.reshape(weights, &if is_first { [all, terms] } else { [terms, all] })?;
            let matrix = g.slice_axis(matrix, usize::from(!is_first), first, count)?;
            g.weight_totals(matrix, usize::from(is_first)).and_then(|totals| g.reshape(totals, &[count]))
        };
        let scales = g.constant(self.scales.clone());
        let (sums, scales, bias) = (g.narrow_sums(sums)?, own(g, scales)?, own(g, self.bias)?);
        let real = g.real_sums(sums, self.rows, scales, totals)?;
        g.finish_floats(real, Some(bias))
    }
}
