//! Putting values at indices that may repeat.

use tosaka_ir::op::{Builtin, Combiner};
use tosaka_ir::{Number, Op, OpBuilder, Scalar, TensorType, Value};

use super::casts::convert;
use super::indexing::row_indices;
use super::unary::main_input;
use super::{Operator, operator};
use crate::tfl::movement::ANY_TYPE;
use crate::tfl::{Result, Writer};

const COUNTED: &str = "The number of segments must be constant.";

pub(super) const OPERATORS: &[Operator] = &[
    operator("scatter_nd", "f32 i8 u8 i32 i64 bool", "The shape must be constant.", scatter_nd),
    operator("segment_sum", "f32 i32", "The segments must be constant.", segment_sum),
    operator("sparse_to_dense", ANY_TYPE, "The shape must be constant.", sparse_to_dense),
    operator("unsorted_segment_max", "f32 i32", COUNTED, |g| unsorted_segments(g, Combiner::Max)),
    operator("unsorted_segment_min", "f32 i32", COUNTED, |g| unsorted_segments(g, Combiner::Min)),
    operator("unsorted_segment_prod", "f32 i32", COUNTED, |g| unsorted_segments(g, Combiner::Mul)),
    operator("unsorted_segment_sum", "f32 i32", COUNTED, |g| unsorted_segments(g, Combiner::Add)),
];

/// A tensor of `shape`, whose rows combine those of `updates` that have their index.
fn combine(g: &mut Writer, how: Combiner, shape: [usize; 2], rows: Value, updates: Value) -> Result<Value> {
    let (element, count) = (g.ty(updates).element, g.ty(rows).count());
    let start = match (how, element.is_float()) {
        (Combiner::Add, _) => Number::of(element, 0),
        (Combiner::Mul, _) => Number::of(element, 1),
        (Combiner::Max, true) => Number::float(f32::MIN.into()),
        (Combiner::Min, true) => Number::float(f32::MAX.into()),
        (Combiner::Max, false) => Number::Int(element.min_int()),
        (Combiner::Min, false) => Number::Int(element.max_int()),
    };
    let start = g.scalar(element, start);
    let operands =
        [g.broadcast(start, &shape)?, g.reshape(rows, &[count])?, g.reshape(updates, &[count, shape[1]])?];
    Ok(g.site.node(Builtin::Scatter(how).op(), &operands, &[TensorType::new(&shape, element)])?[0])
}

fn scatter_nd(g: &mut Writer) -> Result<Vec<Value>> {
    let (indices, updates, shape) = (g.indices(0)?, g.input(1)?, g.sizes(2, "the shape", 1)?);
    let (rows, matrix) = row_indices(g, indices, &shape)?;
    let element = updates.ty.element;
    let updates = convert(g, updates.value, if element.bits() < 32 { Scalar::I32 } else { element })?;
    let sums = combine(g, Combiner::Add, matrix, rows, updates)?;
    let sums = convert(g, sums, element)?;
    Ok(vec![g.reshape(sums, &shape)?])
}

fn sparse_to_dense(g: &mut Writer) -> Result<Vec<Value>> {
    let (indices, shape, [values, default]) =
        (g.indices(0)?, g.sizes(1, "the shape", 1)?, [g.data(2)?, g.data(3)?]);
    let (element, count) = (g.ty(values).element, g.ty(indices).shape.first().copied().unwrap_or(1));
    let indices = g.reshape(indices, &[count, shape.len()])?;
    let (rows, [total, _]) = row_indices(g, indices, &shape)?;
    let [old, new] = [(default, total), (values, count)].map(|(x, count)| {
        let column = g.reshape(x, &[1, g.ty(x).count(), 1])?;
        g.broadcast(column, &[1, count, 1])
    });
    let rows = g.reshape(rows, &[1, count])?;
    let dense = g.op(Op::Scatter, &[old?, rows, new?], element)?;
    let dense = g.reshape(dense, &shape)?;
    g.results(&[dense])
}

fn segment_sum(g: &mut Writer) -> Result<Vec<Value>> {
    let last = g.sizes(1, "the segments", 0)?.into_iter().max().unwrap_or(0);
    segments(g, Combiner::Add, last + 1)
}

fn unsorted_segments(g: &mut Writer, how: Combiner) -> Result<Vec<Value>> {
    match g.sizes(2, "the number of segments", 1)?[..] {
        [count] => segments(g, how, count),
        _ => Err("the number of segments must be one number".into()),
    }
}

/// A negative index is that of no segment. Its row goes to a spare first one.
fn segments(g: &mut Writer, how: Combiner, count: usize) -> Result<Vec<Value>> {
    let (x, indices) = (main_input(g)?, g.indices(1)?);
    let Some(inner) = x.ty.shape.strip_prefix(&g.shape(indices)[..]) else {
        return Err(format!("segments of {} do not fit {}", g.ty(indices), x.ty).into());
    };
    let rows = g.clamp(indices, (-1, count as i64)).and_then(|indices| g.with_int(Op::Add, indices, 1))?;
    let combined = combine(g, how, [count + 1, inner.iter().product()], rows, x.value)?;
    let combined = g.slice_axis(combined, 0, 1, count)?;
    Ok(vec![g.reshape(combined, &[&[count], inner].concat())?])
}
