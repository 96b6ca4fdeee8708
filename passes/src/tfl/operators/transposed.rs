//! Transposed convolutions.

use smallvec::smallvec;
use tosaka_ir::op::TransposeConv;
use tosaka_ir::{Number, Op, OpBuilder, Scalar, Shape, Value};

use super::convolution::{DILATIONS, Layer, STRIDES};
use super::{Operator, operator};
use crate::foreign::positions;
use crate::tfl::{Result, Runtime, Writer};

pub(super) const OPERATORS: &[Operator] = &[
    operator("conv_3d_transpose", "f32", "The shape of the result must be fixed.", conv_3d_transpose),
    operator(
        "transpose_conv",
        "f32 i8 u8 i16 hybrid",
        "The shape of the result must be fixed. TFLite Micro misreads an `i32` bias for `i16`, which is not copied.",
        transpose_conv,
    ),
];

fn transpose_conv(g: &mut Writer) -> Result<Vec<Value>> {
    let mut layer = Layer::read(g, 2, 3, 4, 0)?;
    layer.is_narrow &= g.runtime == Runtime::LiteRt;
    layer.centre(g)?;
    let (extents, stride) = (result_extents(g, 2)?, g.steps(&STRIDES[1..], None)?);
    let [rows, columns] =
        [0, 1].map(|axis| cropped(g, extents[axis], layer.weights.ty.shape[axis + 1], stride[axis]));
    let sums = spread(g, &layer, stride, &extents, [rows?, columns?])?;
    Ok(vec![layer.finish(g, sums, 0)?])
}

/// The sums of a layer whose result has these `extents`, and starts so far `inside` all that its windows reach.
pub(super) fn spread(
    g: &mut Writer,
    layer: &Layer,
    stride: Shape,
    extents: &[usize],
    inside: [i64; 2],
) -> Result<Value> {
    let sides = |axis: usize| {
        let reach = (layer.input.ty.shape[axis + 1] - 1) * stride[axis] + layer.weights.ty.shape[axis + 1];
        [-inside[axis], extents[axis] as i64 - (reach as i64 - inside[axis])]
    };
    let out_pad = (0..2).flat_map(sides).collect();
    let (input_zp, weight_zp, acc_type) = (layer.x.zero, layer.kernel.zero, layer.acc_type);
    let conv = TransposeConv { input_zp, weight_zp, out_pad, stride, acc_type };
    g.op(Op::TransposeConv2d(conv), &[layer.x.value, layer.kernel.value, layer.bias], acc_type)
}

/// Each plane of the weights makes a convolution in two dimensions, and their results overlap in depth.
fn conv_3d_transpose(g: &mut Writer) -> Result<Vec<Value>> {
    let layer = Layer::read(g, 2, 3, 5, 3)?;
    if [&layer.input, &layer.weights].iter().any(|x| x.ty.element != Scalar::F32) {
        return Err("the input and the weights must be f32".into());
    }
    let (stride, dilation, zero) =
        (g.steps(&STRIDES, None)?, g.steps(&DILATIONS, Some(1))?, Number::float(0.0));
    let ([batches, depth, height, width, channels], extents) = (layer.input.ty.dims(), result_extents(g, 3)?);
    let weights =
        (1..3).try_fold(layer.kernel.value, |weights, axis| g.dilate(weights, axis, dilation[axis], zero))?;
    let [planes, rows, columns, units, inputs] = g.ty(weights).dims();
    let windows = [(planes - 1) * dilation[0] + 1, rows, columns];
    let inside = (0..3)
        .map(|axis| cropped(g, extents[axis], windows[axis], stride[axis]))
        .collect::<Result<Vec<_>>>()?;

    let (images, no_bias) = (
        g.reshape(layer.x.value, &[batches * depth, height, width, channels])?,
        g.bias(None, units, Scalar::F32)?,
    );
    let conv = TransposeConv {
        input_zp: 0,
        weight_zp: 0,
        out_pad: smallvec![0; 4],
        stride: stride[1..].into(),
        acc_type: Scalar::F32,
    };
    let mut total = layer.bias;
    for plane in positions(planes)? {
        let kernel = g.slice_axis(weights, 0, plane as usize, 1)?;
        let kernel = g.shuffle(kernel, &[rows, columns, units, inputs], &[2, 0, 1, 3])?;
        let sums = g.op(Op::TransposeConv2d(conv.clone()), &[images, kernel, no_bias], Scalar::F32)?;
        let sums =
            (1..3).try_fold(sums, |sums, axis| g.window_of(sums, axis, inside[axis], extents[axis]))?;
        let volume = g.reshape(sums, &[batches, depth, extents[1], extents[2], units])?;
        let spaced = g.dilate(volume, 1, stride[0], zero)?;
        let placed = g.window_of(spaced, 1, inside[0] - plane * dilation[0] as i64, extents[0])?;
        total = g.binary(Op::Add, placed, total)?;
    }
    Ok(vec![g.limit(total, g.activation()?)?])
}

/// What is cut off before the result: the padding of the convolution from there back to the input.
fn cropped(g: &Writer, extent: usize, window: usize, stride: usize) -> Result<i64> {
    Ok(g.overhang(extent, window, stride)?.max(0) / 2)
}

/// The result's `count` spatial extents. The declared ones stand in for a shape that is computed.
fn result_extents(g: &mut Writer, count: usize) -> Result<Shape> {
    let shape: Vec<Option<usize>> = match (g.list(0, "the output shape"), g.output(0)?.shape) {
        (Ok(list), _) => list.into_iter().map(|extent| usize::try_from(extent).ok()).collect(),
        (Err(_), Some(declared)) if declared.iter().skip(1).all(Option::is_some) => declared,
        (Err(objection), _) => return Err(objection),
    };
    let spatial =
        shape.iter().skip(1).take(count).map(|extent| extent.filter(|extent| (1..1 << 31).contains(extent)));
    let extents = spatial.collect::<Option<Shape>>().filter(|_| shape.len() == count + 2);
    Ok(extents.ok_or_else(|| format!("the output shape must have {} positive extents", count + 2))?)
}
