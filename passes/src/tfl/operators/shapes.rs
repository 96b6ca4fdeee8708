//! Shapes as tensors, and tensors made from shapes. Shapes are static, so all of these are known at import.

use tosaka_ir::{Number, OpBuilder, Scalar, Tensor, TensorType, Value, shape_with_rank};

use super::padding::stored_zero;
use super::{Operator, operator};
use crate::foreign::positions;
use crate::tfl::movement::ANY_TYPE;
use crate::tfl::{Result, Writer};

pub(super) const OPERATORS: &[Operator] = &[
    operator("broadcast_args", "i32 i64", "", broadcast_args),
    operator("broadcast_to", ANY_TYPE, "", |g| spread(g, 0, 1)),
    operator("fill", ANY_TYPE, "", |g| spread(g, 1, 0)),
    operator("range", "f32 i32 i64", "The inputs must be constant.", range),
    operator("rank", ANY_TYPE, "", rank),
    operator("shape", ANY_TYPE, "", shape),
    operator("zeros_like", ANY_TYPE, "", zeros_like),
];

fn shape(g: &mut Writer) -> Result<Vec<Value>> {
    let shape = g.input(0)?.ty.shape;
    as_tensor(g, &shape)
}

fn rank(g: &mut Writer) -> Result<Vec<Value>> {
    let rank = g.input(0)?.ty.rank();
    Ok(vec![g.scalar(Scalar::I32, Number::Int(rank as i64))])
}

fn broadcast_args(g: &mut Writer) -> Result<Vec<Value>> {
    let (a, b) = (g.sizes(0, "a shape", 1)?, g.sizes(1, "a shape", 1)?);
    let pairs = shape_with_rank(&a, b.len()).into_iter().zip(shape_with_rank(&b, a.len()));
    let shape: Option<Vec<_>> = pairs.map(|(a, b)| (a == b || a.min(b) == 1).then_some(a.max(b))).collect();
    as_tensor(g, &shape.ok_or_else(|| format!("{a:?} and {b:?} cannot be broadcast together"))?)
}

fn as_tensor(g: &mut Writer, shape: &[usize]) -> Result<Vec<Value>> {
    if shape.is_empty() {
        return Err("a scalar's shape is an empty tensor, which TOSA does not have".into());
    }
    let element = if g.output(0)?.element == Scalar::I64 { Scalar::I64 } else { Scalar::I32 };
    Ok(vec![g.list_of(element, shape.iter().map(|&extent| extent as i64))])
}

/// Broadcasts one input to the shape that another holds.
fn spread(g: &mut Writer, values: usize, shape: usize) -> Result<Vec<Value>> {
    let (x, shape) = (g.data(values)?, g.sizes(shape, "the shape", 1)?);
    let spread = g.broadcast(x, &shape)?;
    g.results(&[spread])
}

fn zeros_like(g: &mut Writer) -> Result<Vec<Value>> {
    let x = g.data(0)?;
    let zeros = g.constant(Tensor::splat(g.ty(x).clone(), stored_zero(g)?));
    g.results(&[zeros])
}

fn range(g: &mut Writer) -> Result<Vec<Value>> {
    let [start, limit, step] = [0, 1, 2].map(|index| -> Result<_> {
        let x = g.data(index)?;
        let known = g.site.graph().constant(x).filter(|tensor| tensor.ty().count() == 1);
        Ok(known.ok_or_else(|| format!("input {index} must be one constant number"))?.get(0))
    });
    let (numbers, element) = ([start?, limit?, step?], g.output(0)?.element);
    let no_steps =
        || format!("there are no steps of {2} from {0} to {1}", numbers[0], numbers[1], numbers[2]);
    if element.is_float() {
        let [start, limit, step] = numbers.map(|number| number.to_f64() as f32);
        let count = Some(((limit - start) / step).ceil()).filter(|count| count.is_normal() && *count > 0.0);
        let count = positions(count.ok_or_else(no_steps)? as usize)?.count();
        // The kernel adds step by step, and so gathers rounding errors.
        let values = std::iter::successors(Some(start), |value| Some(value + step)).take(count);
        return Ok(vec![
            g.constant(Tensor::from_floats(TensorType::new(&[count], element), values.map(f64::from))),
        ]);
    }
    let [start, limit, step] = numbers.map(|number| number.to_i64());
    if start == limit || limit.cmp(&start) != step.cmp(&0) {
        return Err(no_steps().into());
    }
    let count = limit.abs_diff(start).div_ceil(step.unsigned_abs());
    let values = positions(count as usize)?.map(|index| start.wrapping_add(index.wrapping_mul(step)));
    Ok(vec![g.list_of(element, values)])
}
