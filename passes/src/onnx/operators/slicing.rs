//! Operators that take parts of a tensor, or add to its edges.

use tosaka_ir::{OpBuilder, Shape, Value};

use super::{Operator, any, one};
use crate::onnx::build::listable;
use crate::onnx::read::{distinct_axes, extent};
use crate::onnx::{Result, Results, Writer, require, unsupported};

pub(super) const OPERATORS: &[Operator] = &[
    one("CenterCropPad", "axes", center).note("The shape must be constant."),
    one("Pad", "mode pads value", pad).note("The amounts must be constant."),
    any("Slice", "axes ends starts", slice).note("The bounds must be constant."),
    any("Split", "axis num_outputs split", split).note("The sizes must be constant."),
];

fn slice(g: &mut Writer) -> Result<Results> {
    let Some(mut x) = g.optional(0)? else { return Ok(vec![None]) };
    let (starts, ends, mut steps) = (g.list(1, "starts")?, g.list(2, "ends")?, g.list(4, "steps")?);
    let mut axes = g.axes(3, g.ty(x).rank())?;
    if axes.is_empty() {
        axes = distinct_axes(&Vec::from_iter(0..starts.len() as i64), g.ty(x).rank())?;
    }
    if steps.is_empty() {
        steps = vec![1; starts.len()];
    }
    require(
        [ends.len(), steps.len(), axes.len()] == [starts.len(); 3],
        "the starts, ends, axes and steps differ in number",
    )?;
    for (index, axis) in axes.into_iter().enumerate() {
        let (size, step) = (g.ty(x).shape[axis] as i64, steps[index]);
        let [start, end] =
            [starts[index], ends[index]].map(|place| if place < 0 { place + size } else { place });
        let (first, span) = match step {
            0 => return Err("a step is 0".into()),
            1.. => (start.clamp(0, size), end.clamp(0, size) - start.clamp(0, size)),
            _ => (start.clamp(0, size - 1), start.clamp(0, size - 1) - end.clamp(-1, size - 1)),
        };
        if span <= 0 {
            return Ok(vec![None]);
        }
        let stride = step.unsigned_abs().min(size as u64) as usize;
        let count = (span as usize).div_ceil(stride);
        let lowest = first as usize - if step < 0 { (count - 1) * stride } else { 0 };
        x = g.slice_strided(x, axis, lowest, stride, count)?;
        if step < 0 {
            x = g.reverse(x, axis)?;
        }
    }
    Ok(vec![Some(x)])
}

fn split(g: &mut Writer) -> Result<Results> {
    let (x, count) = (g.input(0)?, g.output_count());
    let axis = g.axis_of(x, 0)?;
    let total = g.ty(x).shape[axis];
    let mut sizes =
        g.list(1, "split")?.into_iter().map(|size| extent(size, 0, "split")).collect::<Result<Vec<_>>>()?;
    if sizes.is_empty() {
        let each = total.div_ceil(count.max(1));
        sizes = (0..count).map(|part| total.saturating_sub(part * each).min(each)).collect();
    }
    if sizes.len() != count || sizes.iter().sum::<usize>() != total {
        return Err(format!("its {count} outputs must have sizes that add up to {total}").into());
    }
    let mut end = 0;
    let part = |size: usize| {
        end += size;
        (size > 0).then(|| g.slice_axis(x, axis, end - size, size)).transpose()
    };
    sizes.into_iter().map(part).collect()
}

fn pad(g: &mut Writer) -> Result<Value> {
    let (mut x, amounts) = (g.input(0)?, g.list(1, "pads")?);
    let (rank, element) = (g.ty(x).rank(), g.ty(x).element);
    let axes = Some(g.axes(3, rank)?).filter(|axes| !axes.is_empty()).unwrap_or((0..rank).collect());
    require(amounts.len() == 2 * axes.len(), "'pads' must have two amounts for each axis")?;
    let mut padding = vec![[0; 2]; rank];
    for (index, &axis) in axes.iter().enumerate() {
        let [before, after] = [amounts[index], amounts[index + axes.len()]];
        padding[axis] = [extent(before.max(0), 0, "pads")?, extent(after.max(0), 0, "pads")?];
        let left = (g.ty(x).shape[axis] as i64).saturating_add(before.min(0)).saturating_add(after.min(0));
        require(left > 0, "the negative pads leave nothing")?;
        x = g.slice_axis(x, axis, before.min(0).unsigned_abs() as usize, left as usize)?;
    }
    let source: fn(i64, i64) -> i64 = match g.word("mode", "constant")? {
        "constant" => {
            let value = g.float("value", 0.0)?;
            let fill = g.optional(2)?.unwrap_or_else(|| g.number(element, value));
            return g.pad_with(x, &padding, fill);
        }
        "edge" => |place, size| place.clamp(0, size - 1),
        "wrap" => i64::rem_euclid,
        "reflect" => |place, size| size - 1 - (place.rem_euclid((2 * size - 2).max(1)) - (size - 1)).abs(),
        other => return Err(unsupported(format!("the mode {other:?}"))),
    };
    for (axis, [before, after]) in padding.into_iter().enumerate() {
        let size = g.ty(x).shape[axis] as i64;
        let mut side = |first: i64, count: usize| {
            let places: Vec<_> =
                (first..).take(listable(count)?).map(|place| source(place, size) as usize).collect();
            (count > 0).then(|| g.select_places(x, axis, &places)).transpose()
        };
        let parts = [side(-(before as i64), before)?, Some(x), side(size, after)?];
        x = g.concat(&Vec::from_iter(parts.into_iter().flatten()), axis)?;
    }
    Ok(x)
}

fn center(g: &mut Writer) -> Result<Value> {
    let (x, sizes) = (g.input(0)?, g.list(1, "shape")?);
    let rank = g.ty(x).rank();
    let axes = if g.has("axes") { distinct_axes(&g.ints("axes")?, rank)? } else { (0..rank).collect() };
    require(axes.len() == sizes.len(), "there must be a size for each axis")?;
    axes.into_iter().zip(sizes).try_fold(x, |x, (axis, size)| {
        let count = extent(size, 1, "shape")?;
        g.window_of(x, axis, (g.ty(x).shape[axis] as i64 - size) / 2, count)
    })
}

impl Writer<'_, '_, '_> {
    /// These indices of an axis, with no gather if they are evenly spaced.
    pub(super) fn select_places(&mut self, x: Value, axis: usize, places: &[usize]) -> Result<Value> {
        let (first, last) = (places[0], places[places.len() - 1]);
        let step = places.get(1).map_or(1, |&second| second as i64 - first as i64);
        if places.windows(2).any(|pair| pair[1] as i64 - pair[0] as i64 != step) {
            return self.select_indices(x, axis, places);
        }
        if step == 0 {
            let mut multiples = Shape::from_elem(1, self.ty(x).rank());
            multiples[axis] = places.len();
            return self.slice_axis(x, axis, first, 1).and_then(|only| self.tile(only, &multiples));
        }
        let part =
            self.slice_strided(x, axis, first.min(last), step.unsigned_abs() as usize, places.len())?;
        if step < 0 { self.reverse(part, axis) } else { Ok(part) }
    }
}
