//! Reading and writing at positions that a tensor holds.

use tosaka_ir::limits::MAX_ELEMENTS;
use tosaka_ir::op::Axis;
use tosaka_ir::{Number, Op, OpBuilder, Scalar, Tensor, TensorType, Value, row_major_strides};

use super::casts::scale_blocks;
use super::slicing::entry;
use super::{Operator, operator};
use crate::foreign::iota;
use crate::tfl::dynamic_range::Scaled;
use crate::tfl::elementary::SHIFT_RIGHT;
use crate::tfl::movement::ANY_TYPE;
use crate::tfl::read::axis;
use crate::tfl::{Result, Writer};

pub(super) const OPERATORS: &[Operator] = &[
    operator("dynamic_update_slice", ANY_TYPE, "", dynamic_update_slice),
    operator("embedding_lookup", "f32 i8 u8 i16 i32 i64 bool hybrid", "", embedding_lookup),
    operator("gather", ANY_TYPE, "", gather),
    operator("gather_nd", ANY_TYPE, "", gather_nd),
    operator("one_hot", ANY_TYPE, "As in the kernel, only the low 32 bits of an i64 index count.", one_hot),
];

fn gather(g: &mut Writer) -> Result<Vec<Value>> {
    let (x, indices) = (g.data(0)?, g.indices(1)?);
    let along = axis(g.int("axis", Some(0))?, g.ty(x).rank())?;
    let batch = match g.int("batch_dims", Some(0))? {
        count @ 0.. => count as usize,
        from_end => axis(from_end, g.ty(indices).rank())?,
    };
    let picked = g.take(x, indices, along, batch)?;
    g.results(&[picked])
}

fn embedding_lookup(g: &mut Writer) -> Result<Vec<Value>> {
    let indices = g.indices(0)?;
    let scaled = match g.blockwise_weights(1)? {
        Some(blocks) => blocks,
        None if let table = g.input(1)?
            && g.output(0)?.element.is_float()
            && !table.ty.element.is_float() =>
        {
            let scaled = g.scaled_weights(&table)?;
            Scaled { scales: scaled.along(axis(0, table.ty.rank())?)?, ..scaled }
        }
        None => {
            let table = g.data(1)?;
            let rows = g.take(table, indices, axis(0, g.ty(table).rank())?, 0)?;
            return g.results(&[rows]);
        }
    };
    let (rows, mut scales) = (stored_rows(g, scaled.values, indices)?, g.constant(scaled.scales));
    if g.ty(scales).count() > 1 {
        scales = g.take(scales, indices, 0, 0)?;
    }
    let real = scale_blocks(g, rows, scales)?;
    Ok(vec![g.cast(real, g.output(0)?.element)?])
}

/// Some rows of a table, as bytes. One of 4 bits is kept with two elements in a byte.
fn stored_rows(g: &mut Writer, table: Value, indices: Value) -> Result<Value> {
    let ty = g.ty(table).clone();
    let width = ty.count() / ty.shape[0];
    let Some(known) = g.site.known(table).filter(|_| ty.element == Scalar::I4 && width.is_multiple_of(2))
    else {
        return g.cast(table, Scalar::I8).and_then(|bytes| g.take(bytes, indices, 0, 0));
    };
    // A row's first half is in the high bits, and its second in the low ones.
    let at = |pair: usize, half: usize| {
        known.get((pair / (width / 2) * 2 + half) * (width / 2) + pair % (width / 2)).to_i64()
    };
    let pairs = (0..ty.count() / 2).map(|pair| at(pair, 0) << 4 | at(pair, 1) & 0xf);
    let pairs = g.constant(Tensor::from_ints(TensorType::new(&[ty.shape[0], width / 2], Scalar::I8), pairs));
    let high = g.take(pairs, indices, 0, 0)?;
    let low = g.with_int(Op::LogicalLeftShift, high, 4)?;
    let [first, second] = [high, low].map(|bits| g.with_int(SHIFT_RIGHT, bits, 4));
    let rows = g.concat(&[first?, second?], g.ty(indices).rank())?;
    g.reshape(rows, &[&g.shape(indices)[..], &ty.shape[1..]].concat())
}

fn gather_nd(g: &mut Writer) -> Result<Vec<Value>> {
    let (x, indices) = (g.data(0)?, g.indices(1)?);
    let shape = g.shape(x);
    let (rows, [count, _]) = row_indices(g, indices, &shape)?;
    let depth = g.ty(indices).count() / g.ty(rows).count();
    let table = g.reshape(x, &[&[count], &shape[depth..]].concat())?;
    let picked = g.take(table, rows, 0, 0)?;
    g.results(&[picked])
}

/// The last axis of `indices` has a place on each of the first axes of `shape`. With those taken as one, and the
/// others too, this gives the indices of rows and the shape of that matrix.
pub(super) fn row_indices(g: &mut Writer, indices: Value, shape: &[usize]) -> Result<(Value, [usize; 2])> {
    let picks = g.shape(indices);
    let count = shape
        .iter()
        .try_fold(1, |count: usize, &extent| count.checked_mul(extent).filter(|&n| n <= MAX_ELEMENTS));
    let Some((&depth, places)) =
        picks.split_last().filter(|&(&depth, _)| depth <= shape.len() && count.is_some())
    else {
        return Err(format!("indices of {} do not fit the shape {shape:?}", g.ty(indices)).into());
    };
    let (indexed, rest) = shape.split_at(depth);
    let strides = g.list_of(Scalar::I32, row_major_strides(indexed).iter().map(|&stride| stride as i64));
    let terms = g.binary(Op::MUL, indices, strides)?;
    let rows = g.unary(Op::ReduceSum(Axis { axis: places.len() }), terms)?;
    let rows = if depth > 1 { g.if_in_range(indices, indexed, rows)? } else { rows };
    Ok((g.reshape(rows, places)?, [indexed, rest].map(|extents| extents.iter().product())))
}

fn one_hot(g: &mut Writer) -> Result<Vec<Value>> {
    let (indices, [on, off]) = (g.stored_indices(0)?, [g.data(2)?, g.data(3)?]);
    let indices = g.cast(indices, Scalar::I32)?;
    let [depth] = g.sizes(1, "the depth", 1)?[..] else { return Err("the depth must be one number".into()) };
    let mut shape = g.shape(indices);
    let axis = axis(g.int("axis", Some(-1))?, shape.len() + 1)?;
    shape.insert(axis, 1);
    let (indices, classes) = (g.reshape(indices, &shape)?, iota(g, depth, axis, shape.len())?);
    let is_hot = g.op(Op::Equal, &[indices, classes], Scalar::Bool)?;
    let choices = [is_hot, g.reshape(on, &[])?, g.reshape(off, &[])?];
    let chosen = g.elementwise(Op::Select, &choices, g.ty(on).element)?;
    g.results(&[chosen])
}

fn dynamic_update_slice(g: &mut Writer) -> Result<Vec<Value>> {
    let (x, update, starts) = (g.data(0)?, g.data(1)?, g.indices(2)?);
    let updated = update_slice(g, x, update, starts)?;
    g.results(&[updated])
}

/// The axes that the update fills at the end make a row, and the rows are scattered.
pub(super) fn update_slice(g: &mut Writer, x: Value, update: Value, starts: Value) -> Result<Value> {
    let (shape, size, element) = (g.shape(x), g.shape(update), g.ty(x).element);
    let fits = size.len() == shape.len() && size.iter().zip(&shape).all(|(size, extent)| size <= extent);
    if !fits || g.ty(starts).count() != shape.len() {
        return Err(
            format!("an update of {} at {} does not fit {}", g.ty(update), g.ty(starts), g.ty(x)).into()
        );
    }
    let Some(last) = (0..shape.len()).rfind(|&axis| size[axis] < shape[axis]) else {
        return Ok(update);
    };
    let mut rows = g.scalar(Scalar::I32, Number::Int(0));
    for axis in 0..=last {
        let start = entry(g, starts, axis)?;
        let start = g.clamp(start, (0, (shape[axis] - size[axis]) as i64))?;
        let steps = iota(g, size[axis], axis, last + 1)?;
        let (outer, own) = (g.with_int(Op::MUL, rows, shape[axis] as i64)?, g.binary(Op::Add, steps, start)?);
        rows = g.binary(Op::Add, outer, own)?;
    }
    let width: usize = shape[last + 1..].iter().product();
    // TOSA scatters no bools.
    let carrier = if element == Scalar::Bool { Scalar::I8 } else { element };
    let [old, new] = [x, update].map(|x| {
        let x = g.cast(x, carrier)?;
        g.reshape(x, &[1, g.ty(x).count() / width, width])
    });
    let rows = g.reshape(rows, &[1, g.ty(rows).count()])?;
    let updated = g.op(Op::Scatter, &[old?, rows, new?], carrier)?;
    let updated = g.reshape(updated, &shape)?;
    g.cast(updated, element)
}
