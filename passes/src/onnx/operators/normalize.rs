//! Normalization, in the form that the quantizer recognises.

use tosaka_ir::op::Encoding;
use tosaka_ir::{Op, OpBuilder, Scalar, Shape, Value};

use super::{Operator, any, one};
use crate::onnx::read::distinct_axes;
use crate::onnx::{Result, Results, Writer, all, require, unsupported};

const BY_LAYER: &str = "axis epsilon stash_type";

pub(super) const OPERATORS: &[Operator] = &[
    one("BatchNormalization", "epsilon momentum spatial training_mode", by_batch)
        .note("Not in training mode."),
    one("GroupNormalization", "epsilon num_groups stash_type", |g| {
        by_group(g, Some(g.size("num_groups", 0)?))
    }),
    one("InstanceNormalization", "epsilon", |g| by_group(g, None)),
    one("LRN", "alpha beta bias size", by_neighbours),
    any("LayerNormalization", BY_LAYER, by_layer),
    one("LpNormalization", "axis p", by_norm),
    one("MeanVarianceNormalization", "axes", |g| {
        let (x, axes) = (g.input(0)?, if g.has("axes") { g.ints("axes")? } else { vec![0, 2, 3] });
        Ok(standardized(g, x, &distinct_axes(&axes, g.ty(x).rank())?, 1e-18, true)?.values)
    }),
    one("RMSNormalization", BY_LAYER, by_root_mean_square),
    one("SimplifiedLayerNormalization", BY_LAYER, by_root_mean_square),
    any("com.microsoft.SkipLayerNormalization", "epsilon", |g| after_skip(g, true)),
    any("com.microsoft.SkipSimplifiedLayerNormalization", "epsilon", |g| after_skip(g, false)),
];

struct Standardized {
    values: Value,
    mean: Option<Value>,
    /// The reciprocal of the deviation.
    gain: Value,
}

fn standardized(
    g: &mut Writer,
    x: Value,
    axes: &[usize],
    epsilon: f64,
    is_centered: bool,
) -> Result<Standardized> {
    let count: usize = axes.iter().map(|&axis| g.ty(x).shape[axis]).product();
    let fits = |encoding: &Encoding| count as i64 * encoding.reach() <= i32::MAX.into();
    if let Some((steps, encoding)) = g.steps_behind(x)?.filter(|(_, encoding)| fits(encoding)) {
        return standardized_steps(g, steps, &encoding, axes, epsilon, is_centered);
    }
    let (element, x) = (g.ty(x).element, g.in_single(x)?);
    let mean = is_centered.then(|| g.mean(x, axes)).transpose()?;
    let x = mean.map_or(Ok(x), |mean| g.binary(Op::Sub, x, mean))?;
    let gain =
        g.formula([x], |[x]| ((x * x).then(|g, squares| g.mean(squares, axes)) + epsilon).apply(Op::Rsqrt))?;
    Ok(Standardized { values: g.formula([x, gain], |[x, gain]| (x * gain).cast(element))?, mean, gain })
}

/// With sums of integers and a correctly rounded root, every target gives the same bits.
fn standardized_steps(
    g: &mut Writer,
    steps: Value,
    encoding: &Encoding,
    axes: &[usize],
    epsilon: f64,
    is_centered: bool,
) -> Result<Standardized> {
    let sums = g.sum(steps, axes).and_then(|sums| g.times(sums, f64::from(u8::from(is_centered))))?;
    let count = (g.ty(steps).count() / g.ty(sums).count()) as f64;
    let (unit, reach) = (encoding.channel(0).0 / count, encoding.reach() as f64);
    let wide = if count * reach * reach <= i32::MAX.into() { Scalar::I32 } else { Scalar::I64 };
    let gain = g.formula([steps, sums], |[steps, sums]| {
        let squares = (steps.cast(wide) * steps.cast(wide)).then(|g, squares| g.sum(squares, axes));
        let spread = squares.cast(Scalar::I64) * count - sums.cast(Scalar::I64) * sums.cast(Scalar::I64);
        (spread.cast(Scalar::F32) * (unit * unit) + epsilon).sqrt().apply(Op::Reciprocal)
    })?;
    let values = g.formula([steps, sums, gain], |[steps, sums, gain]| {
        (steps * count - sums).cast(Scalar::F32) * (gain * unit)
    })?;
    let mean = g.formula([sums], |[sums]| sums.cast(Scalar::F32) * unit)?;
    Ok(Standardized { values, mean: is_centered.then_some(mean), gain })
}

fn affine(g: &mut Writer, x: Value, scale: Value, bias: Option<Value>) -> Result<Value> {
    g.binary(Op::MUL, x, scale).and_then(|scaled| g.plus(scaled, bias))
}

fn layer_axes(g: &Writer, x: Value) -> Result<Shape> {
    Ok((g.axis_of(x, -1)?..g.ty(x).rank()).collect())
}

fn by_layer(g: &mut Writer) -> Result<Results> {
    let ([x, scale], bias) = (g.inputs()?, g.optional(2)?);
    let Standardized { values, mean, gain } =
        standardized(g, x, &layer_axes(g, x)?, g.float("epsilon", 1e-5)?, true)?;
    Ok(vec![Some(affine(g, values, scale, bias)?), mean, Some(gain)])
}

fn by_root_mean_square(g: &mut Writer) -> Result<Value> {
    let [x, scale] = g.inputs()?;
    let values = standardized(g, x, &layer_axes(g, x)?, g.float("epsilon", 1e-5)?, false)?.values;
    g.cast(values, g.ty(scale).element).and_then(|values| affine(g, values, scale, None))
}

fn after_skip(g: &mut Writer, is_centered: bool) -> Result<Results> {
    let [x, skip, scale] = g.inputs()?;
    let (offset, bias) = if is_centered { (g.optional(3)?, g.optional(4)?) } else { (None, g.optional(3)?) };
    let sum = g.binary(Op::Add, x, skip).and_then(|sum| g.plus(sum, bias))?;
    let Standardized { values, mean, gain } =
        standardized(g, sum, &layer_axes(g, sum)?, g.float("epsilon", 1e-12)?, is_centered)?;
    Ok([vec![Some(affine(g, values, scale, offset)?), mean], all([gain, sum])].concat())
}

fn by_batch(g: &mut Writer) -> Result<Value> {
    if g.flag("training_mode", false)? || !g.flag("spatial", true)? {
        return Err(unsupported("training, or statistics for each pixel,"));
    }
    let ([x, scale, bias, mean, variance], epsilon) = (g.inputs()?, g.float("epsilon", 1e-5)?);
    let (element, rank) = (g.ty(x).element, g.ranked(x, 2, "the input")?.len());
    let working = super::convolution::accumulator(element);
    let gain = g.formula([scale, variance], |[scale, variance]| {
        scale.cast(working) / (variance.cast(working) + epsilon).sqrt()
    })?;
    let offset =
        g.formula([bias, mean, gain], |[bias, mean, gain]| bias.cast(working) - mean.cast(working) * gain)?;
    let [gain, offset] =
        [gain, offset].map(|each| g.cast(each, element).and_then(|each| g.along(each, 1, rank)));
    affine(g, x, gain?, Some(offset?))
}

/// Without `groups`, each channel is one.
fn by_group(g: &mut Writer, groups: Option<usize>) -> Result<Value> {
    let [x, scale, bias] = g.inputs()?;
    let (shape, epsilon) = (g.ranked(x, 3, "the input")?, g.float("epsilon", 1e-5)?);
    let (channels, groups) = (shape[1], groups.unwrap_or(shape[1]));
    require(channels.is_multiple_of(groups), "the channels must divide into the groups")?;
    let values = if groups == channels {
        standardized(g, x, &Shape::from_iter(2..shape.len()), epsilon, true)?.values
    } else {
        let rows = g.reshape(x, &[shape[0], groups, g.ty(x).count() / (shape[0] * groups)])?;
        standardized(g, rows, &[2], epsilon, true).and_then(|rows| g.reshape(rows.values, &shape))?
    };
    // Opset 18 has a number for each group, and 21 for each channel.
    let [scale, bias] = [scale, bias].map(|each| {
        let count = g.ty(each).count();
        let each =
            g.along(each, 0, 2).and_then(|each| g.broadcast(each, &[count, (channels / count).max(1)]))?;
        g.along(each, 1, shape.len())
    });
    affine(g, values, scale?, Some(bias?))
}

fn by_neighbours(g: &mut Writer) -> Result<Value> {
    let (x, size) = (g.input(0)?, g.size("size", 0)?);
    let (alpha, beta, bias) = (g.float("alpha", 1e-4)?, g.float("beta", 0.75)?, g.float("bias", 1.0)?);
    let (channels, squares) = (g.ranked(x, 2, "the input")?[1], g.binary(Op::MUL, x, x)?);
    let (before, after) = (((size - 1) / 2).min(channels) as i64, (size / 2).min(channels) as i64);
    let sums = (-before..=after).filter(|&offset| offset != 0).try_fold(squares, |sums, offset| {
        g.window_of(squares, 1, offset, channels).and_then(|neighbours| g.binary(Op::Add, sums, neighbours))
    })?;
    g.formula([x, sums], |[x, sums]| x * (sums * (alpha / size as f64) + bias).combine(Op::Pow, -beta))
}

fn by_norm(g: &mut Writer) -> Result<Value> {
    let x = g.input(0)?;
    let (axis, power) = (g.axis_of(x, -1)?, g.int("p", 2)?);
    require(matches!(power, 1 | 2), "'p' must be 1 or 2")?;
    g.formula([x], |[x]| {
        let sum = if power == 1 { x.abs() } else { x * x }.then(|g, terms| g.sum(terms, &[axis]));
        sum.equals(0.0).select(x, x / if power == 1 { sum } else { sum.sqrt() })
    })
}
