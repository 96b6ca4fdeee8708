//! The same elements in another shape or order.

use tosaka_ir::op::Reshape;
use tosaka_ir::{Op, OpBuilder, Scalar, Shape, Value};

use super::slicing::spliced;
use super::{Operator, operator};
use crate::tfl::movement::ANY_TYPE;
use crate::tfl::quantized::{Affine, UNBOUNDED};
use crate::tfl::read::axis;
use crate::tfl::{Result, Writer};

pub(super) const OPERATORS: &[Operator] = &[
    operator("concatenation", ANY_TYPE, "Only u8 inputs are requantized.", concatenation),
    operator("depth_to_space", ANY_TYPE, "", depth_to_space),
    operator("expand_dims", ANY_TYPE, "", expand_dims),
    operator("pack", ANY_TYPE, "", pack),
    operator("reshape", ANY_TYPE, "", reshape),
    operator("reverse_v2", ANY_TYPE, "", reverse),
    operator("space_to_depth", ANY_TYPE, "", space_to_depth),
    operator("squeeze", ANY_TYPE, "", squeeze),
    operator("tile", ANY_TYPE, "", tile),
    operator("transpose", ANY_TYPE, "", transpose),
];

fn reshape(g: &mut Writer) -> Result<Vec<Value>> {
    let (x, shape) = (g.data(0)?, new_shape(g)?);
    let shape = tosaka_ir::infer_shape(&Op::Reshape(Reshape { shape: shape.into() }), &[g.ty(x)])?;
    let reshaped = g.reshape(x, &shape)?;
    g.results(&[reshaped])
}

/// The second input, or the output's shape where only that is known at compile time.
fn new_shape(g: &mut Writer) -> Result<Vec<i64>> {
    let declared: Option<Vec<_>> = g.output(0)?.shape.and_then(|dims| dims.into_iter().collect());
    let varies = g.optional_input(1)?.is_some_and(|shape| g.site.graph().constant(shape.value).is_none());
    match declared {
        Some(dims) if varies => Ok(dims.into_iter().map(|extent| extent as i64).collect()),
        _ => g.list(1, "the shape"),
    }
}

fn squeeze(g: &mut Writer) -> Result<Vec<Value>> {
    let x = g.data(0)?;
    let shape = g.shape(x);
    let named = g.int_list("squeeze_dims")?.into_iter().map(|index| axis(index, shape.len()));
    let named = named.collect::<Result<Vec<_>>>()?;
    if let Some(axis) = named.iter().find(|&&axis| shape[axis] != 1) {
        return Err(format!("axis {axis} of {} must have extent 1", g.ty(x)).into());
    }
    let stays = |axis: &usize| if named.is_empty() { shape[*axis] != 1 } else { !named.contains(axis) };
    let squeezed =
        g.reshape(x, &(0..shape.len()).filter(stays).map(|axis| shape[axis]).collect::<Shape>())?;
    g.results(&[squeezed])
}

fn expand_dims(g: &mut Writer) -> Result<Vec<Value>> {
    let x = g.data(0)?;
    let axis = axis(g.single(1, "the axis")?, g.ty(x).rank() + 1)?;
    let expanded = with_new_axis(g, x, axis)?;
    g.results(&[expanded])
}

fn with_new_axis(g: &mut Writer, x: Value, at: usize) -> Result<Value> {
    let mut shape = g.shape(x);
    shape.insert(axis(at as i64, shape.len() + 1)?, 1);
    g.reshape(x, &shape)
}

fn transpose(g: &mut Writer) -> Result<Vec<Value>> {
    let x = g.data(0)?;
    let perms = axes(g, x, "the permutation")?;
    if perms.len() != g.ty(x).rank() {
        return Err(format!("{} axes cannot order {}", perms.len(), g.ty(x)).into());
    }
    let transposed = g.transpose(x, &perms)?;
    g.results(&[transposed])
}

fn reverse(g: &mut Writer) -> Result<Vec<Value>> {
    let x = g.data(0)?;
    let axes = axes(g, x, "the axes")?;
    let reversed =
        (0..g.ty(x).rank()).filter(|axis| axes.contains(axis)).try_fold(x, |x, axis| g.reverse(x, axis))?;
    g.results(&[reversed])
}

/// The second input, as axes of `x`.
pub(super) fn axes(g: &mut Writer, x: Value, what: &str) -> Result<Vec<usize>> {
    g.list(1, what)?.into_iter().map(|index| axis(index, g.ty(x).rank())).collect()
}

fn tile(g: &mut Writer) -> Result<Vec<Value>> {
    let (x, multiples) = (g.data(0)?, g.sizes(1, "the multiples", 1)?);
    let tiled = g.tile(x, &multiples)?;
    g.results(&[tiled])
}

fn pack(g: &mut Writer) -> Result<Vec<Value>> {
    let rank = g.input(0)?.ty.rank();
    let axis = axis(g.int("axis", Some(0))?, rank + 1)?;
    let parts = (0..g.site.operation().operands.len()).map(|index| {
        let part = g.data(index)?;
        with_new_axis(g, part, axis)
    });
    let parts = parts.collect::<Result<Vec<_>>>()?;
    let packed = g.concat(&parts, axis)?;
    g.results(&[packed])
}

fn concatenation(g: &mut Writer) -> Result<Vec<Value>> {
    if g.activation()? != UNBOUNDED {
        return Err("a fused activation is not supported".into());
    }
    if let Some(whole) = spliced(g)? {
        return g.results(&[whole]);
    }
    let mut parts = Vec::new();
    for index in 0..g.site.operation().operands.len() {
        // An empty tensor counts as left out.
        if g.optional_input(index)?.is_some() {
            let part = in_output_encoding(g, index)?;
            parts.push(g.with_rank(part, 1)?);
        }
    }
    let axis = axis(g.int("axis", Some(0))?, parts.first().map_or(1, |&part| g.ty(part).rank()))?;
    let joined = g.concat(&parts, axis)?;
    g.results(&[joined])
}

fn in_output_encoding(g: &mut Writer, index: usize) -> Result<Value> {
    let (x, input, output) = (g.data(index)?, g.input(index)?, g.output(0)?);
    let encodings = [&input.encoding, &output.encoding].map(|encoding| Affine::of(encoding, "a tensor"));
    let [Ok(from), Ok(to)] = encodings else { return Ok(x) };
    match output.element {
        Scalar::I8 if from != to => {
            Err(format!("input {index} must have the output's scale and zero point").into())
        }
        Scalar::U8 if from != to => {
            let factor = from.scale * to.scale.recip();
            let bias = -from.zero as f32 * factor;
            let steps = |signed: i64| ((signed + 128) as f32 * factor + bias).round() as i32;
            g.table(x, Scalar::I8, |signed| i64::from(steps(signed)) + to.zero - 128)
        }
        _ => Ok(x),
    }
}

fn space_to_depth(g: &mut Writer) -> Result<Vec<Value>> {
    let (x, [batches, height, width, channels], block) = image_and_block(g)?;
    let (rows, columns) = (quotient(height, block, "the height")?, quotient(width, block, "the width")?);
    let moved = g.shuffle(x, &[batches, rows, block, columns, block, channels], &[0, 1, 3, 2, 4, 5])?;
    let moved = g.reshape(moved, &[batches, rows, columns, block * block * channels])?;
    g.results(&[moved])
}

fn depth_to_space(g: &mut Writer) -> Result<Vec<Value>> {
    let (x, [batches, height, width, depth], block) = image_and_block(g)?;
    let channels = quotient(depth, block.saturating_mul(block), "the depth")?;
    let moved = g.shuffle(x, &[batches, height, width, block, block, channels], &[0, 1, 3, 2, 4, 5])?;
    let moved = g.reshape(moved, &[batches, height * block, width * block, channels])?;
    g.results(&[moved])
}

fn image_and_block(g: &mut Writer) -> Result<(Value, [usize; 4], usize)> {
    let (x, dims) = image(g)?;
    let block = usize::try_from(g.int("block_size", None)?).ok().filter(|&block| block > 0);
    Ok((x, dims, block.ok_or("'block_size' must be positive")?))
}

/// The first input, which must be `[N,H,W,C]`.
pub(super) fn image(g: &mut Writer) -> Result<(Value, [usize; 4])> {
    let x = g.data(0)?;
    let dims = g.ty(x).shape[..].try_into();
    Ok((x, dims.map_err(|_| format!("the input must have rank 4, found {}", g.ty(x)))?))
}

/// A division that must leave nothing over.
pub(super) fn quotient(extent: usize, divisor: usize, what: &str) -> Result<usize> {
    let exact = extent.checked_div(divisor).filter(|quotient| quotient * divisor == extent);
    Ok(exact.ok_or_else(|| format!("{what} must be a multiple of {divisor}, found {extent}"))?)
}
