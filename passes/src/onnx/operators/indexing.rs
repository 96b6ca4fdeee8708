//! Gathers and scatters. An index out of range fails the run.

use tosaka_ir::op::{Builtin, Combiner};
use tosaka_ir::{Op, OpBuilder, Scalar, Shape, TensorType, Value};

use super::{Operator, one};
use crate::foreign::iota;
use crate::onnx::build::listable;
use crate::onnx::read::axis;
use crate::onnx::{Result, Writer, require, unsupported};

pub(super) const OPERATORS: &[Operator] = &[
    one("Gather", "axis", gather),
    one("GatherElements", "axis", |g| {
        let [x, indices] = g.inputs()?;
        let (places, flat) = (element_places(g, x, indices)?, g.reshape(x, &[g.ty(x).count()])?);
        g.take(flat, places, 0, 0)
    }),
    one("GatherND", "batch_dims", gather_nd),
    one("ReverseSequence", "batch_axis time_axis", reverse_sequence),
    one("Scatter", "axis", scatter_elements),
    one("ScatterElements", "axis reduction", scatter_elements),
    one("ScatterND", "reduction", |g| {
        let [x, indices, updates] = g.inputs()?;
        let (rows, depth) = row_places(g, x, indices, 0)?;
        scatter(g, x, rows, updates, g.ty(x).shape[depth..].iter().product())
    }),
];

impl Writer<'_, '_, '_> {
    /// `indices` that may count from the end of an axis, as `i32` from its start. Those out of range stay so.
    pub(super) fn places(&mut self, indices: Value, extent: usize) -> Result<Value> {
        let element = self.ty(indices).element;
        require(matches!(element, Scalar::I32 | Scalar::I64), "the indices must be i32 or i64")?;
        let extent = extent as i64;
        let near =
            self.clamp(indices, (-extent - 1, extent)).and_then(|near| self.cast(near, Scalar::I32))?;
        self.formula([near], |[near]| near.below(0.0).select(near + extent as f64, near))
    }
}

fn gather(g: &mut Writer) -> Result<Value> {
    let [x, indices] = g.inputs()?;
    let (axis, shape) = (g.axis_of(x, 0)?, g.shape(x));
    if let Some(known) = g
        .site
        .known(indices)
        .filter(|known| !known.element().is_float() && listable(known.ty().count()).is_ok())
    {
        let outside = |index| format!("index {index} is out of range for an extent of {}", shape[axis]);
        let place = |index: i64| self::axis(index, shape[axis]).map_err(|_| outside(index).into());
        let picked = g.select_places(x, axis, &known.ints().map(place).collect::<Result<Vec<_>>>()?)?;
        return g.reshape(picked, &[&shape[..axis], known.shape(), &shape[axis + 1..]].concat());
    }
    let places = g.places(indices, shape[axis])?;
    g.take(x, places, axis, 0)
}

/// One index for a place on each of several axes with these extents, or -1 if any is out of range.
fn flat_places(g: &mut Writer, coordinates: &[(Value, usize)]) -> Result<Value> {
    let (mut flat, mut inside) = (g.number(Scalar::I32, 0.0), g.number(Scalar::Bool, 1.0));
    for &(places, extent) in coordinates {
        let extent = extent as f64;
        inside = g.formula([inside, places], |[inside, places]| {
            inside & places.at_least(0.0) & places.below(extent)
        })?;
        flat =
            g.formula([flat, places], |[flat, places]| flat * extent + places.max(0.0).min(extent - 1.0))?;
    }
    g.formula([inside, flat], |[inside, flat]| inside.select(flat, -1.0))
}

/// The index in all of `x` of each element that `indices` picks along the attribute `axis`.
fn element_places(g: &mut Writer, x: Value, indices: Value) -> Result<Value> {
    let (along, shape, picks) = (g.axis_of(x, 0)?, g.shape(x), g.shape(indices));
    require(shape.len() == picks.len(), "the indices must have the rank of the data")?;
    let coordinate = |axis: usize| {
        let places = if axis == along {
            g.places(indices, shape[axis])
        } else {
            iota(g, picks[axis], axis, shape.len())
        };
        Ok((places?, shape[axis]))
    };
    let coordinates = (0..shape.len()).map(coordinate).collect::<Result<Vec<_>>>()?;
    flat_places(g, &coordinates)
}

/// The rows that the last axis of `indices` names, and the first axis of `x` that lies within a row.
fn row_places(g: &mut Writer, x: Value, indices: Value, batch: usize) -> Result<(Value, usize)> {
    let (shape, picks) = (g.shape(x), g.ranked(indices, batch + 1, "the indices")?);
    let (last, end) = (picks.len() - 1, batch + picks[picks.len() - 1]);
    require(end <= shape.len(), "an index has more axes than the data")?;
    let coordinate = |axis: usize| {
        let own = g.pick(indices, last, axis - batch)?;
        Ok((g.places(own, shape[axis])?, shape[axis]))
    };
    let coordinates = (batch..end).map(coordinate).collect::<Result<Vec<_>>>()?;
    Ok((flat_places(g, &coordinates)?, end))
}

fn gather_nd(g: &mut Writer) -> Result<Value> {
    let [x, indices] = g.inputs()?;
    let (shape, batch) = (g.shape(x), axis(g.int("batch_dims", 0)?, g.ty(x).rank())?);
    let (rows, end) = row_places(g, x, indices, batch)?;
    let joined =
        g.reshape(x, &[&shape[..batch], &[shape[batch..end].iter().product()], &shape[end..]].concat())?;
    g.take(joined, rows, batch, batch)
}

fn scatter_elements(g: &mut Writer) -> Result<Value> {
    let [x, indices, updates] = g.inputs()?;
    let places = element_places(g, x, indices)?;
    scatter(g, x, places, updates, 1)
}

/// `x` as rows of `width` elements, with `updates` at these `rows`.
fn scatter(g: &mut Writer, x: Value, rows: Value, updates: Value, width: usize) -> Result<Value> {
    let (ty, count) = (g.ty(x).clone(), g.ty(rows).count());
    let how = match g.word("reduction", "none")? {
        "none" => {
            let old = g.reshape(x, &[1, ty.count() / width, width])?;
            let operands = [old, g.reshape(rows, &[1, count])?, g.reshape(updates, &[1, count, width])?];
            return g.op(Op::Scatter, &operands, ty.element).and_then(|new| g.reshape(new, &ty.shape));
        }
        "add" => Combiner::Add,
        "mul" => Combiner::Mul,
        "max" => Combiner::Max,
        "min" => Combiner::Min,
        other => return Err(unsupported(format!("the reduction {other:?}"))),
    };
    let (x, updates) = (g.in_single(x)?, g.in_single(updates)?);
    let matrix = TensorType::new(&[ty.count() / width, width], g.ty(x).element);
    let operands =
        [g.reshape(x, &matrix.shape)?, g.reshape(rows, &[count])?, g.reshape(updates, &[count, width])?];
    let new = g.site.node(Builtin::Scatter(how).op(), &operands, &[matrix])?[0];
    g.reshape(new, &ty.shape).and_then(|new| g.cast(new, ty.element))
}

fn reverse_sequence(g: &mut Writer) -> Result<Value> {
    let [x, lengths] = g.inputs()?;
    let (rank, time) = (g.ranked(x, 2, "the input")?.len(), axis(g.int("time_axis", 0)?, 2)?);
    let order: Shape = [1 - time, time].into_iter().chain(2..rank).collect();
    let batches = g.transpose(x, &order)?;
    let (steps, lengths) = (iota(g, g.ty(batches).shape[1], 1, 2)?, g.along(lengths, 0, 2)?);
    let places = g.formula([steps, lengths], |[steps, lengths]| {
        let lengths = lengths.cast(Scalar::I32);
        steps.below(lengths).select(lengths - 1.0 - steps, steps)
    })?;
    g.take(batches, places, 1, 1).and_then(|reversed| g.transpose(reversed, &order))
}
