//! Reductions, running totals and ranking.

use tosaka_ir::op::{Axis, AxisExtremum, Builtin, NanMode};
use tosaka_ir::{Number, Op, OpBuilder, Scalar, Shape, TensorType, Value};

use super::pool::average;
use super::{Operator, any, one};
use crate::onnx::formula::Term;
use crate::onnx::read::{axis, extent};
use crate::onnx::{Result, Results, Writer, all};

const REDUCING: &str = "axes keepdims noop_with_empty_axes";
const SEARCHING: &str = "axis keepdims select_last_index";

pub(super) const OPERATORS: &[Operator] = &[
    one("ArgMax", SEARCHING, |g| search(g, false)),
    one("ArgMin", SEARCHING, |g| search(g, true)),
    one("CumProd", "exclusive reverse", |g| accumulate(g, Op::MUL, 1)),
    one("CumSum", "exclusive reverse", |g| accumulate(g, Op::Add, 0)),
    one("ReduceL1", REDUCING, |g| of_sum(g, |x| x.abs(), |sum| sum)),
    one("ReduceL2", REDUCING, |g| of_sum(g, |x| x * x, |sum| sum.sqrt())),
    one("ReduceLogSum", REDUCING, |g| of_sum(g, |x| x, |sum| sum.ln())),
    one("ReduceLogSumExp", REDUCING, |g| reduce(g, log_of_exponentials)),
    one("ReduceMax", REDUCING, |g| reduce(g, |g, x, axes| g.greatest(x, axes))),
    one("ReduceMean", REDUCING, |g| reduce(g, average)),
    one("ReduceMin", REDUCING, |g| reduce(g, |g, x, axes| g.least(x, axes))),
    one("ReduceProd", REDUCING, |g| {
        reduce(g, |g, x, axes| g.reduce(x, axes, |axis| Op::ReduceProduct(Axis { axis })))
    }),
    one("ReduceSum", REDUCING, |g| of_sum(g, |x| x, |sum| sum)),
    one("ReduceSumSquare", REDUCING, |g| of_sum(g, |x| x * x, |sum| sum)),
    any("TopK", "axis k largest sorted", top_k).note("`k` must be constant."),
];

fn reduce(
    g: &mut Writer,
    reduction: impl FnOnce(&mut Writer, Value, &[usize]) -> Result<Value>,
) -> Result<Value> {
    let x = g.input(0)?;
    let (ty, mut axes) = (g.ty(x).clone(), g.axes(1, g.ty(x).rank())?);
    if axes.is_empty() && !g.flag("noop_with_empty_axes", false)? {
        axes = (0..ty.rank()).collect();
    }
    axes.sort_unstable();
    let wide = g.widened(x).and_then(|x| g.in_single(x))?;
    let result = reduction(g, wide, &axes).and_then(|result| g.cast(result, ty.element))?;
    g.reshape(result, &reduced(&ty.shape, &axes, g.flag("keepdims", true)?))
}

pub(super) fn reduced(shape: &[usize], axes: &[usize], keeps: bool) -> Shape {
    let extent = |axis: usize| if axes.contains(&axis) { keeps.then_some(1) } else { Some(shape[axis]) };
    (0..shape.len()).filter_map(extent).collect()
}

fn of_sum(g: &mut Writer, term: fn(Term) -> Term, result: fn(Term) -> Term) -> Result<Value> {
    reduce(g, |g, x, axes| g.formula([x], |[x]| result(term(x).then(|g, terms| g.sum(terms, axes)))))
}

fn log_of_exponentials(g: &mut Writer, x: Value, axes: &[usize]) -> Result<Value> {
    g.formula([x], |[x]| {
        let greatest = x.then(|g, x| g.greatest(x, axes));
        let shift = greatest.abs().below(f64::INFINITY).select(greatest, 0.0);
        (x - shift).exp().then(|g, each| g.sum(each, axes)).ln() + shift
    })
}

/// Values in the opposite order. An integer's complement cannot overflow.
fn opposed(g: &mut Writer, x: Value) -> Result<Value> {
    if g.ty(x).element.is_float() { g.formula([x], |[x]| -x) } else { g.unary(Op::BitwiseNot, x) }
}

fn search(g: &mut Writer, for_least: bool) -> Result<Value> {
    let x = g.input(0).and_then(|x| g.widened(x))?;
    let (axis, shape, from_end) = (g.axis_of(x, 0)?, g.shape(x), g.flag("select_last_index", false)?);
    let x = if for_least { opposed(g, x)? } else { x };
    let x = if from_end { g.reverse(x, axis)? } else { x };
    let place = g.op(Op::ArgMax(AxisExtremum { axis, nan_mode: NanMode::Propagate }), &[x], Scalar::I32)?;
    let place = if from_end { g.subtract_from(shape[axis] as i64 - 1, place)? } else { place };
    let place = g.cast(place, Scalar::I64)?;
    g.reshape(place, &reduced(&shape, &[axis], g.flag("keepdims", true)?))
}

/// Each step doubles the number of elements that a total covers.
fn accumulate(g: &mut Writer, op: Op, neutral: i64) -> Result<Value> {
    let mut x = g.input(0)?;
    let axis = axis(g.single(1, "axis", None)?, g.ty(x).rank())?;
    let (length, neutral, backwards) =
        (g.ty(x).shape[axis], Number::of(g.ty(x).element, neutral), g.flag("reverse", false)?);
    let delayed = |g: &mut Writer, x, by: usize| {
        let padded = g.pad_axis(x, axis, if backwards { [0, by] } else { [by, 0] }, neutral)?;
        g.slice_axis(padded, axis, if backwards { by } else { 0 }, length)
    };
    if g.flag("exclusive", false)? {
        x = delayed(g, x, 1)?;
    }
    for bit in 0..length.next_power_of_two().ilog2() {
        x = delayed(g, x, 1 << bit).and_then(|earlier| g.binary(op.clone(), x, earlier))?;
    }
    Ok(x)
}

fn top_k(g: &mut Writer) -> Result<Results> {
    let (x, count) = (g.input(0)?, extent(g.single(1, "k", None)?, 1, "k")?);
    let (axis, last) = (g.axis_of(x, -1)?, g.ty(x).rank() - 1);
    let lines = g.move_axis(x, axis, last)?;
    let mut shape = g.shape(lines);
    let (width, rows) = (std::mem::replace(&mut shape[last], count), shape[..last].iter().product());
    let matrix = g.reshape(lines, &[rows, width])?;
    let keys = g.widened(matrix).and_then(|keys| g.in_single(keys))?;
    let keys = if g.flag("largest", true)? { keys } else { opposed(g, keys)? };
    let places =
        g.site.node(Builtin::TopK.op(), &[keys], &[TensorType::new(&[rows, count], Scalar::I32)])?[0];
    let results = [g.take(matrix, places, 1, 1)?, g.cast(places, Scalar::I64)?];
    let [values, places] = results.map(|x| g.reshape(x, &shape).and_then(|x| g.move_axis(x, last, axis)));
    Ok(all([values?, places?]))
}
