//! MediaPipe's custom operators. Their options are the C structures of TFLite's own.

use tosaka_ir::{Number, Op, OpBuilder, Scalar, Shape, Value};

use super::convolution::Layer;
use super::layout::image;
use super::transposed::spread;
use super::{Operator, operator};
use crate::foreign::iota;
use crate::tfl::{Result, Writer};

pub(super) const OPERATORS: &[Operator] = &[
    operator("Convolution2DTransposeBias", "f32", "MediaPipe's.", transpose_conv_with_bias),
    operator(
        "MaxPoolingWithArgmax2D",
        "f32",
        "MediaPipe's, for windows of up to 256 pixels that do not overlap. As in XNNPACK, the leftmost of equal pixels wins.",
        pool_with_argmax,
    ),
    operator("MaxUnpooling2D", "f32", "MediaPipe's, for the same windows.", unpool),
];

const SAME: i32 = 1;
const MOST_TAPS: usize = 256;
/// An index is a float, and lies this far above its whole number.
const INDEX_MARGIN: f64 = 0.1;

fn transpose_conv_with_bias(g: &mut Writer) -> Result<Vec<Value>> {
    let (layer, [padding, across, down]) = (Layer::read(g, 0, 2, 4, 0)?, g.custom_fields()?);
    let (stride, declared) = (positive([down, across])?, g.output(0)?.shape.unwrap_or_default());
    let (mut extents, mut inside) = ([0; 2], [0; 2]);
    for axis in 0..2 {
        let (last, window) = (layer.input.ty.shape[axis + 1] - 1, layer.weights.ty.shape[axis + 1]);
        let cut = if padding == SAME { window.saturating_sub(last % stride[axis] + 1) } else { 0 };
        let reach = last * stride[axis] + window;
        extents[axis] = declared.get(axis + 1).copied().flatten().unwrap_or(reach - cut);
        inside[axis] = reach.saturating_sub(extents[axis]) as i64 / 2;
    }
    Ok(vec![spread(g, &layer, Shape::from_slice(&stride), &extents, inside)?])
}

fn pool_with_argmax(g: &mut Writer) -> Result<Vec<Value>> {
    let ((mut x, [batches, height, width, channels]), (is_padded, [rows, columns])) = (image(g)?, window(g)?);
    let mut counts = [0; 2];
    for (axis, (extent, taps)) in [(height, rows), (width, columns)].into_iter().enumerate() {
        counts[axis] = if is_padded { extent.div_ceil(taps) } else { extent / taps };
        let missing = (counts[axis] * taps).saturating_sub(extent);
        x = g.pad_axis(x, axis + 1, [missing / 2, missing - missing / 2], Number::float(f32::MIN.into()))?;
        x = g.slice_axis(x, axis + 1, 0, counts[axis] * taps)?;
    }
    let windows = g.reshape(x, &[batches * counts[0], rows, counts[1], columns, channels])?;
    let tap = |g: &mut Writer, row: usize, column: usize| -> Result<[Value; 2]> {
        let pixels =
            g.slice(windows, &[0, row, 0, column, 0], &[batches * counts[0], 1, counts[1], 1, channels])?;
        let index = g.scalar(Scalar::F32, Number::float((row * columns + column) as f64 + INDEX_MARGIN));
        Ok([g.reshape(pixels, &[batches, counts[0], counts[1], channels])?, index])
    };
    let [mut greatest, mut place] = tap(g, 0, 0)?;
    for (row, column) in (1..rows * columns).map(|at| (at % rows, at / rows)) {
        let [pixels, index] = tap(g, row, column)?;
        place = g.choose(Op::Greater, [pixels, greatest], index, place)?;
        greatest = g.binary(Op::MAXIMUM, greatest, pixels)?;
    }
    Ok(vec![greatest, g.broadcast(place, &g.shape(greatest))?])
}

fn unpool(g: &mut Writer) -> Result<Vec<Value>> {
    let ((x, [batches, height, width, channels]), (_, [rows, columns])) = (image(g)?, window(g)?);
    let (spread, places) = ([batches * height, 1, width, 1, channels], g.input(1)?.value);
    let (x, places) = (g.reshape(x, &spread)?, g.reshape(places, &spread)?);
    let taps = iota(g, rows * columns, 0, 1).and_then(|taps| g.cast(taps, Scalar::F32))?;
    let (taps, places, zero) =
        (g.reshape(taps, &[1, rows, 1, columns, 1])?, g.unary(Op::Floor, places)?, g.like(x, 0));
    let windows = g.choose(Op::Equal, [places, taps], x, zero)?;
    Ok(vec![g.reshape(windows, &[batches, height * rows, width * columns, channels])?])
}

/// Whether a pool's last windows may reach past the edge, and their height and width.
fn window(g: &Writer) -> Result<(bool, [usize; 2])> {
    let [padding, across, down, width, height, activation] = g.custom_fields()?;
    let extents = positive([height, width])?;
    if [down, across, activation] != [height, width, 0] || extents[0].saturating_mul(extents[1]) > MOST_TAPS {
        let rule = format!("as large as its strides, of at most {MOST_TAPS} pixels, and with no activation");
        return Err(format!("the window must be {rule}").into());
    }
    Ok((padding == SAME, extents))
}

fn positive(numbers: [i32; 2]) -> Result<[usize; 2]> {
    if numbers.iter().any(|&number| number < 1) {
        return Err(format!("strides and windows must be at least 1, found {numbers:?}").into());
    }
    Ok(numbers.map(|number| number as usize))
}
