//! Parts cut out of a tensor.

use tosaka_ir::module::ValueId;
use tosaka_ir::op::RightShift;
use tosaka_ir::{Op, OpBuilder, Scalar, Shape, Value};

use super::indexing::update_slice;
use super::layout::quotient;
use super::{Operator, operator};
use crate::foreign::iota;
use crate::tfl::movement::ANY_TYPE;
use crate::tfl::read::axis;
use crate::tfl::{Result, Writer};

pub(super) const OPERATORS: &[Operator] = &[
    operator(
        "slice",
        ANY_TYPE,
        "The size must be constant, except where Keras 3 joins two slices around one step of a sequence.",
        slice,
    ),
    operator("split", ANY_TYPE, "", split),
    operator("split_v", ANY_TYPE, "", split_v),
    operator(
        "strided_slice",
        ANY_TYPE,
        "Only the index of a dropped axis may vary at run time.",
        strided_slice,
    ),
    operator("unpack", ANY_TYPE, "", unpack),
];

fn slice(g: &mut Writer) -> Result<Vec<Value>> {
    let (x, begin, size) = (g.data(0)?, g.indices(1)?, g.indices(2)?);
    let shape = g.shape(x);
    if g.ty(begin).count() != shape.len() || g.ty(size).count() != shape.len() {
        return Err(format!("the begin and size must have a number for each axis of {}", g.ty(x)).into());
    }
    let is_fixed = g.site.graph().constant(begin).is_some();
    let Some(sizes) = g.list(2, "the size").ok().filter(|sizes| is_fixed || !sizes.contains(&-1)) else {
        let operation = g.site.operation();
        let open = OpenSlice { source: operation.operands[0], x, begin, size };
        g.declarations
            .borrow_mut()
            .open_slices
            .extend(operation.results.first().map(|&result| (result, open)));
        return Ok(g.no_values());
    };
    let start = if is_fixed { g.sizes(1, "the begin", 0)? } else { vec![0; shape.len()] };
    let size = |axis: usize| -> Result<_> {
        let left = shape[axis].saturating_sub(start[axis]);
        let size = if sizes[axis] == -1 { Some(left) } else { usize::try_from(sizes[axis]).ok() };
        Ok(size.filter(|size| (0..=left).contains(size)).ok_or_else(|| {
            format!("a size of {} from {} does not fit axis {axis} of {}", sizes[axis], start[axis], g.ty(x))
        })?)
    };
    let size = (0..shape.len()).map(size).collect::<Result<Shape>>()?;
    if size.contains(&0) {
        return Ok(g.no_values());
    }
    if is_fixed {
        let part = g.slice(x, &start, &size)?;
        return g.results(&[part]);
    }
    // An axis that is taken whole needs no gather, so the first gather checks the begin for all of them.
    let ends: Shape = shape.iter().zip(&size).map(|(extent, size)| extent - size + 1).collect();
    let begin = g.reshape(begin, &[shape.len()])?;
    let begin = g.if_in_range(begin, &ends, begin)?;
    let is_gathered = |&axis: &usize| size[axis] < shape[axis] || (axis == 0 && size == shape);
    let part = (0..shape.len()).filter(is_gathered).try_fold(x, |x, axis| {
        let (first, steps) = (entry(g, begin, axis)?, iota(g, size[axis], 0, 1)?);
        let indices = g.binary(Op::Add, steps, first)?;
        g.take(x, indices, axis, 0)
    })?;
    g.results(&[part])
}

/// A slice whose size is only known at run time.
#[derive(Clone, Copy)]
pub(in crate::tfl) struct OpenSlice {
    source: ValueId,
    x: Value,
    begin: Value,
    size: Value,
}

impl Writer<'_, '_, '_> {
    pub(in crate::tfl) fn open_slice(&self, input: usize) -> Option<OpenSlice> {
        self.declarations.borrow().open_slices.get(self.site.operation().operands.get(input)?).copied()
    }
}

/// A concatenation of the rows of a tensor before some place, new rows, and those after them. That is how Keras 3
/// stores a step of a sequence. The run fails if the two slices turn out to be any others.
pub(super) fn spliced(g: &mut Writer) -> Result<Option<Value>> {
    let (Some(head), Some(tail)) = (g.open_slice(0), g.open_slice(2)) else { return Ok(None) };
    if head.source != tail.source || g.site.operation().operands.len() != 3 || g.int("axis", Some(0))? != 0 {
        return Ok(None);
    }
    let (rows, shape) = (g.data(1)?, g.shape(head.x));
    let Some(&count) = g.shape(rows).first().filter(|_| g.shape(rows).get(1..) == shape.get(1..)) else {
        return Ok(None);
    };
    let (first, extents) =
        (entry(g, head.size, 0)?, g.list_of(Scalar::I32, shape.iter().map(|&extent| extent as i64)));
    let start = g.window_of(first, 0, 0, shape.len())?;
    let end = g.with_int(Op::Add, first, count as i64).and_then(|end| g.window_of(end, 0, 0, shape.len()))?;
    let (origin, place) = (g.like(first, 0), iota(g, shape.len(), 0, 1)?);
    let head_end = g.choose(Op::Equal, [place, origin], first, extents)?;
    let mut holds = g.elementwise(Op::GreaterEqual, &[extents, end], Scalar::Bool)?;
    for (OpenSlice { begin, size, .. }, from, to) in [(head, origin, head_end), (tail, end, extents)] {
        let (to_the_end, reached) = (g.like(size, -1), g.binary(Op::Add, begin, size)?);
        let reached = g.choose(Op::Equal, [size, to_the_end], extents, reached)?;
        for (op, pair) in
            [(Op::Equal, [begin, from]), (Op::Equal, [reached, to]), (Op::GreaterEqual, [reached, begin])]
        {
            holds = g
                .elementwise(op, &pair, Scalar::Bool)
                .and_then(|also| g.binary(Op::LogicalAnd, holds, also))?;
        }
    }
    let start = g.require(holds, start, "the slices do not leave room for the rows between them")?;
    update_slice(g, head.x, rows, start).map(Some)
}

/// One element, as a vector.
pub(super) fn entry(g: &mut Writer, list: Value, index: usize) -> Result<Value> {
    let flat = g.reshape(list, &[g.ty(list).count()])?;
    g.slice_axis(flat, 0, index, 1)
}

fn strided_slice(g: &mut Writer) -> Result<Vec<Value>> {
    let (mut x, strides) = (g.data(0)?, g.list(3, "the strides")?);
    let shape = g.shape(x);
    if strides.len() > 32 || [g.input(1)?, g.input(2)?].iter().any(|bound| bound.ty.count() != strides.len())
    {
        return Err("the begin, end and strides must have one length, of at most 32".into());
    }
    let (mut axis, mut result) = (0, Shape::new());
    let mut new_axes = 0;
    for index in 0..strides.len() {
        new_axes += usize::from(is_set(g, "new_axis_mask", index)? && !is_set(g, "ellipsis_mask", index)?);
    }
    for (index, &stride) in strides.iter().enumerate() {
        if is_set(g, "ellipsis_mask", index)? {
            let skipped = (shape.len() + new_axes + 1).saturating_sub(strides.len()).min(shape.len() - axis);
            result.extend_from_slice(&shape[axis..axis + skipped]);
            axis += skipped;
        } else if is_set(g, "new_axis_mask", index)? {
            result.push(1);
        } else if axis == shape.len() {
            return Err(format!("there are more bounds than axes in {shape:?}").into());
        } else {
            if is_set(g, "shrink_axis_mask", index)? {
                x = pick_one(g, x, axis, index, stride)?;
            } else {
                let Some(picked) = pick_range(g, x, axis, index, stride)? else { return Ok(g.no_values()) };
                x = picked;
                result.push(g.ty(x).shape[axis]);
            }
            axis += 1;
        }
    }
    result.extend_from_slice(&shape[axis..]);
    let part = g.reshape(x, &result)?;
    g.results(&[part])
}

fn is_set(g: &Writer, mask: &str, index: usize) -> Result<bool> {
    Ok(g.int(mask, Some(0))? >> index & 1 == 1)
}

/// Entry `index` of the begin, as a place on an axis of this extent.
fn first_index(g: &mut Writer, index: usize, extent: i64, stride: i64) -> Result<i64> {
    if is_set(g, "begin_mask", index)? {
        return Ok(if stride > 0 { 0 } else { extent - 1 });
    }
    Ok(bounded(g.list(1, "the begin")?[index], extent, stride))
}

/// A bound may count from the end, and stops one step outside the axis.
fn bounded(bound: i64, extent: i64, stride: i64) -> i64 {
    let back = i64::from(stride < 0);
    (if bound < 0 { bound + extent } else { bound }).clamp(-back, extent - back)
}

fn pick_one(g: &mut Writer, x: Value, axis: usize, index: usize, stride: i64) -> Result<Value> {
    let (begin, extent) = (g.indices(1)?, g.ty(x).shape[axis] as i64);
    if g.site.graph().constant(begin).is_some() || is_set(g, "begin_mask", index)? {
        let first = usize::try_from(first_index(g, index, extent, stride)?);
        return g.slice_axis(x, axis, first.map_err(|_| format!("the begin is outside axis {axis}"))?, 1);
    }
    let first = entry(g, begin, index)?;
    let sign = g.with_int(Op::ArithmeticRightShift(RightShift { round: false }), first, 31)?;
    let wrap = g.with_int(Op::BitwiseAnd, sign, extent)?;
    let first = g.binary(Op::Add, first, wrap)?;
    g.take(x, first, axis, 0)
}

/// `None` if the range is empty.
fn pick_range(g: &mut Writer, x: Value, axis: usize, index: usize, stride: i64) -> Result<Option<Value>> {
    let extent = g.ty(x).shape[axis] as i64;
    let first = first_index(g, index, extent, stride)?;
    let end = if is_set(g, "end_mask", index)? {
        if stride > 0 { extent } else { -1 }
    } else {
        let origin = if g.flag("offset")? { first } else { 0 };
        bounded(g.list(2, "the end")?[index].saturating_add(origin), extent, stride)
    };
    if stride == 0 {
        return Err(format!("the stride of axis {axis} is 0").into());
    }
    if end.cmp(&first) != stride.cmp(&0) {
        return Ok(None);
    }
    let step = stride.unsigned_abs() as usize;
    let count = (end.abs_diff(first) as usize).div_ceil(step);
    if stride > 0 {
        return g.slice_strided(x, axis, first as usize, step, count).map(Some);
    }
    let rising = g.slice_strided(x, axis, first as usize - (count - 1) * step, step, count)?;
    g.reverse(rising, axis).map(Some)
}

fn split(g: &mut Writer) -> Result<Vec<Value>> {
    let (x, count) = (g.data(1)?, g.output_count());
    let axis = axis(g.single(0, "the axis")?, g.ty(x).rank())?;
    let size = quotient(g.ty(x).shape[axis], count, "the axis's extent")?;
    let parts = cut(g, x, axis, &vec![size as i64; count])?;
    g.results(&parts)
}

fn split_v(g: &mut Writer) -> Result<Vec<Value>> {
    let (x, mut sizes) = (g.data(0)?, g.list(1, "the sizes")?);
    let axis = axis(g.single(2, "the axis")?, g.ty(x).rank())?;
    if let Some(open) = sizes.iter().position(|&size| size == -1) {
        let extent = g.ty(x).shape[axis] as i64;
        sizes[open] = sizes.iter().fold(extent - 1, |left, &size| left.saturating_sub(size));
    }
    let parts = cut(g, x, axis, &sizes)?;
    g.results(&parts)
}

fn unpack(g: &mut Writer) -> Result<Vec<Value>> {
    let x = g.data(0)?;
    let mut shape = g.shape(x);
    let axis = axis(g.int("axis", Some(0))?, shape.len())?;
    shape.remove(axis);
    let parts = cut(g, x, axis, &vec![1; g.output_count()])?;
    let parts = parts.into_iter().map(|part| g.reshape(part, &shape)).collect::<Result<Vec<_>>>()?;
    g.results(&parts)
}

fn cut(g: &mut Writer, x: Value, axis: usize, sizes: &[i64]) -> Result<Vec<Value>> {
    let total: i128 = sizes.iter().map(|&size| i128::from(size)).sum();
    if sizes.iter().any(|&size| size < 0) || total != g.ty(x).shape[axis] as i128 {
        return Err(format!("axis {axis} of {} cannot be cut into parts of {sizes:?}", g.ty(x)).into());
    }
    g.absent = (0..sizes.len()).filter(|&index| sizes[index] == 0).collect();
    let mut end = 0;
    let part = |&size: &i64| {
        end += size as usize;
        g.slice_axis(x, axis, end - size as usize, size as usize)
    };
    sizes.iter().filter(|&&size| size > 0).map(part).collect()
}
