//! Borders around a tensor, and the operators that trade a padded image's pixels for batches.

use tosaka_ir::{Number, OpBuilder, Scalar, Value};

use super::layout::quotient;
use super::{Operator, operator};
use crate::tfl::movement::ANY_TYPE;
use crate::tfl::quantized::Affine;
use crate::tfl::{Result, Writer};

pub(super) const OPERATORS: &[Operator] = &[
    operator("batch_to_space_nd", ANY_TYPE, "", batch_to_space),
    operator("mirror_pad", ANY_TYPE, "", mirror_pad),
    operator("pad", ANY_TYPE, "", pad),
    operator("padv2", ANY_TYPE, "", pad),
    operator(
        "space_to_batch_nd",
        ANY_TYPE,
        "Pads with the zero point. TFLite Micro leaves that value unset.",
        space_to_batch,
    ),
];

fn pad(g: &mut Writer) -> Result<Vec<Value>> {
    let x = g.data(0)?;
    let padding = pairs(g, 1, "the padding", g.ty(x).rank())?;
    let padded = if g.optional_input(2)?.is_none() {
        g.pad(x, &padding, stored_zero(g)?)?
    } else {
        let fill = g.data(2)?;
        let fill = g.reshape(fill, &[])?;
        match g.site.graph().constant(fill).map(|fill| fill.get(0)) {
            Some(fill) => g.pad(x, &padding, fill)?,
            None => surround(g, x, &padding, |g, x, axis, _, amount| {
                let mut shape = g.shape(x);
                shape[axis] = amount;
                g.broadcast(fill, &shape)
            })?,
        }
    };
    g.results(&[padded])
}

fn mirror_pad(g: &mut Writer) -> Result<Vec<Value>> {
    let x = g.data(0)?;
    let padding = pairs(g, 1, "the padding", g.ty(x).rank())?;
    let skipped = match g.word("mode", None)? {
        "REFLECT" => 1,
        "SYMMETRIC" => 0,
        other => return Err(format!("'mode' must be REFLECT or SYMMETRIC, found {other:?}").into()),
    };
    let padded = surround(g, x, &padding, |g, x, axis, side, amount| {
        let far = g.ty(x).shape[axis].checked_sub(amount + skipped);
        let far = far.ok_or_else(|| format!("axis {axis} of {} is too short to mirror {amount}", g.ty(x)))?;
        let edge = g.slice_axis(x, axis, [skipped, far][side], amount)?;
        g.reverse(edge, axis)
    })?;
    g.results(&[padded])
}

/// Joins to each axis in turn what `border` makes of the tensor so far, the axis, the side and the amount.
fn surround(
    g: &mut Writer,
    mut x: Value,
    padding: &[[usize; 2]],
    border: impl Fn(&mut Writer, Value, usize, usize, usize) -> Result<Value>,
) -> Result<Value> {
    for (axis, amounts) in padding.iter().enumerate() {
        let [before, after] = [0, 1]
            .map(|side| (amounts[side] > 0).then(|| border(g, x, axis, side, amounts[side])).transpose());
        let parts: Vec<_> = [before?, Some(x), after?].into_iter().flatten().collect();
        x = g.concat(&parts, axis)?;
    }
    Ok(x)
}

fn space_to_batch(g: &mut Writer) -> Result<Vec<Value>> {
    let Blocks { image, block: [down, across], margins, rank } = blocks(g, "the padding")?;
    let padded = g.pad(image, &[[0, 0], margins[0], margins[1], [0, 0]], stored_zero(g)?)?;
    let [batches, height, width, channels] = g.ty(padded).dims();
    let rows = quotient(height, down, "the padded height")?;
    let columns = quotient(width, across, "the padded width")?;
    let moved = g.shuffle(padded, &[batches, rows, down, columns, across, channels], &[2, 4, 0, 1, 3, 5])?;
    with_input_rank(g, moved, [down * across * batches, rows, columns, channels], rank)
}

fn batch_to_space(g: &mut Writer) -> Result<Vec<Value>> {
    let Blocks { image, block: [down, across], margins, rank } = blocks(g, "the crops")?;
    let [batches, rows, columns, channels] = g.ty(image).dims();
    let batches = quotient(batches, down.saturating_mul(across), "the batch")?;
    let moved = g.shuffle(image, &[down, across, batches, rows, columns, channels], &[2, 3, 0, 4, 1, 5])?;
    let mut moved = g.reshape(moved, &[batches, rows * down, columns * across, channels])?;
    for (axis, [before, after]) in (1..).zip(margins) {
        let left = g.ty(moved).shape[axis].checked_sub(before + after).filter(|&left| left > 0);
        moved = g.slice_axis(moved, axis, before, left.ok_or("the crops leave nothing")?)?;
    }
    with_input_rank(g, moved, g.ty(moved).dims(), rank)
}

/// The inputs of an operator between space and batch. A sequence counts as an image of width 1.
struct Blocks {
    image: Value,
    block: [usize; 2],
    margins: [[usize; 2]; 2],
    rank: usize,
}

fn blocks(g: &mut Writer, margins: &str) -> Result<Blocks> {
    let (x, block) = (g.data(0)?, g.sizes(1, "the block", 1)?);
    let (margins, shape) = (pairs(g, 2, margins, block.len())?, g.shape(x));
    let (image, block, margins) = match (&shape[..], &block[..]) {
        (&[batches, length, channels], &[step]) => {
            (g.reshape(x, &[batches, length, 1, channels])?, [step, 1], [margins[0], [0, 0]])
        }
        ([_, _, _, _], &[down, across]) => (x, [down, across], [margins[0], margins[1]]),
        _ => return Err(format!("a block of {} axes is not supported for {}", block.len(), g.ty(x)).into()),
    };
    Ok(Blocks { image, block, margins, rank: shape.len() })
}

fn with_input_rank(g: &mut Writer, x: Value, dims: [usize; 4], rank: usize) -> Result<Vec<Value>> {
    let result = g.reshape(x, &[&dims[..rank - 1], &dims[3..]].concat())?;
    g.results(&[result])
}

/// An input with an amount before and after each of `count` axes.
fn pairs(g: &mut Writer, index: usize, what: &str, count: usize) -> Result<Vec<[usize; 2]>> {
    let amounts = g.sizes(index, what, 0)?;
    if amounts.len() != 2 * count {
        return Err(format!("{what} must have {} numbers, found {}", 2 * count, amounts.len()).into());
    }
    Ok(amounts.as_chunks().0.to_vec())
}

/// What stands for zero in the output, as [`Writer::data`] holds it.
pub(super) fn stored_zero(g: &Writer) -> Result<Number> {
    let output = g.output(0)?;
    let zero = if output.encoding.is_some() { Affine::of(&output.encoding, "the output")?.zero } else { 0 };
    Ok(Number::of(output.element, if output.element == Scalar::U8 { zero - 128 } else { zero }))
}
