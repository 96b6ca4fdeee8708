//! Reading and writing at positions that a tensor holds.

use tosaka_ir::op::Axis;
use tosaka_ir::{Number, Op, OpBuilder, Scalar, Value, row_major_strides};

use super::slicing::entry;
use super::{Operator, operator};
use crate::tfl::build::MUL;
use crate::tfl::movement::ANY_TYPE;
use crate::tfl::read::axis;
use crate::tfl::{Result, Writer};

pub(super) const OPERATORS: &[Operator] = &[
    operator("dynamic_update_slice", ANY_TYPE, "", dynamic_update_slice),
    operator("embedding_lookup", ANY_TYPE, "", embedding_lookup),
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
    g.refuse_hybrid_of(g.site.operation().results.first(), 1)?;
    let (table, indices) = (g.data(1)?, g.indices(0)?);
    let rows = g.take(table, indices, axis(0, g.ty(table).rank())?, 0)?;
    g.results(&[rows])
}

fn gather_nd(g: &mut Writer) -> Result<Vec<Value>> {
    let (x, indices) = (g.data(0)?, g.indices(1)?);
    let (shape, picks) = (g.shape(x), g.shape(indices));
    let Some((&depth, places)) = picks.split_last().filter(|&(&depth, _)| depth <= shape.len()) else {
        return Err(format!("indices of {} do not fit {}", g.ty(indices), g.ty(x)).into());
    };
    let (indexed, rest) = shape.split_at(depth);
    let strides = g.list_of(Scalar::I32, row_major_strides(indexed).iter().map(|&stride| stride as i64));
    let terms = g.binary(MUL, indices, strides)?;
    let rows = g.unary(Op::ReduceSum(Axis { axis: places.len() }), terms)?;
    let rows = if depth > 1 { g.if_in_range(indices, indexed, rows)? } else { rows };
    let rows = g.reshape(rows, places)?;
    let table = g.reshape(x, &[&[indexed.iter().product()], rest].concat())?;
    let picked = g.take(table, rows, 0, 0)?;
    g.results(&[picked])
}

fn one_hot(g: &mut Writer) -> Result<Vec<Value>> {
    let (indices, [on, off]) = (g.stored_indices(0)?, [g.data(2)?, g.data(3)?]);
    let indices = g.cast(indices, Scalar::I32)?;
    let [depth] = g.sizes(1, "the depth", 1)?[..] else { return Err("the depth must be one number".into()) };
    let mut shape = g.shape(indices);
    let axis = axis(g.int("axis", Some(-1))?, shape.len() + 1)?;
    shape.insert(axis, 1);
    let (indices, classes) = (g.reshape(indices, &shape)?, g.iota(depth, axis, shape.len())?);
    let is_hot = g.op(Op::Equal, &[indices, classes], Scalar::Bool)?;
    let choices = [is_hot, g.reshape(on, &[])?, g.reshape(off, &[])?];
    let chosen = g.elementwise(Op::Select, &choices, g.ty(on).element)?;
    g.results(&[chosen])
}

/// The axes that the update fills at the end make a row, and the rows are scattered.
fn dynamic_update_slice(g: &mut Writer) -> Result<Vec<Value>> {
    let (x, update, starts) = (g.data(0)?, g.data(1)?, g.indices(2)?);
    let (shape, size, element) = (g.shape(x), g.shape(update), g.ty(x).element);
    let fits = size.len() == shape.len() && size.iter().zip(&shape).all(|(size, extent)| size <= extent);
    if !fits || g.ty(starts).count() != shape.len() {
        return Err(
            format!("an update of {} at {} does not fit {}", g.ty(update), g.ty(starts), g.ty(x)).into()
        );
    }
    let Some(last) = (0..shape.len()).rfind(|&axis| size[axis] < shape[axis]) else {
        return g.results(&[update]);
    };
    let mut rows = g.scalar(Scalar::I32, Number::Int(0));
    for axis in 0..=last {
        let start = entry(g, starts, axis)?;
        let start = g.clamp(start, (0, (shape[axis] - size[axis]) as i64))?;
        let steps = g.iota(size[axis], axis, last + 1)?;
        let (outer, own) = (g.with_int(MUL, rows, shape[axis] as i64)?, g.binary(Op::Add, steps, start)?);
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
    let updated = g.cast(updated, element)?;
    g.results(&[updated])
}
