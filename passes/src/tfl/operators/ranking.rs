//! The places of values in an order.

use tosaka_ir::op::Builtin;
use tosaka_ir::{Number, Op, OpBuilder, Scalar, Tensor, TensorType, Value};

use super::unary::main_input;
use super::{Operator, operator};
use crate::tfl::{Result, Writer};

pub(super) const OPERATORS: &[Operator] = &[
    operator("bucketize", "f32 i32 i64", "", bucketize),
    operator(
        "topk_v2",
        "f32 i8 u8 i16 i32 i64",
        "`k` must be constant. A NaN counts as minus infinity.",
        top_k,
    ),
];

fn top_k(g: &mut Writer) -> Result<Vec<Value>> {
    let (x, count) = (g.data(0)?, g.sizes(1, "k", 1)?);
    let mut shape = g.shape(x);
    let (Some(width), &[count]) = (shape.pop(), &count[..]) else {
        return Err("the input must have an axis, and k must be one number".into());
    };
    let rows = g.reshape(x, &[g.ty(x).count() / width, width])?;
    let (values, indices) = greatest(g, rows, count)?;
    shape.push(count);
    let (values, indices) = (g.reshape(values, &shape)?, g.reshape(indices, &shape)?);
    Ok(vec![g.results(&[values])?[0], g.cast(indices, g.output(1)?.element)?])
}

/// The `count` greatest of each row of a matrix in falling order, and their indices.
pub(super) fn greatest(g: &mut Writer, rows: Value, count: usize) -> Result<(Value, Value)> {
    let ty = TensorType::new(&[g.ty(rows).shape[0], count], Scalar::I32);
    let indices = g.site.node(Builtin::TopK.op(), &[rows], &[ty])?[0];
    Ok((g.take(rows, indices, 1, 1)?, indices))
}

/// A binary search for the number of boundaries that are not above each value.
fn bucketize(g: &mut Writer) -> Result<Vec<Value>> {
    let (x, boundaries) = (main_input(g)?.value, g.float_list("boundaries")?);
    if !boundaries.is_sorted() {
        return Err("the boundaries must rise".into());
    }
    let element = g.ty(x).element;
    let (mut boundaries, beyond): (Vec<_>, _) = if element.is_float() {
        (boundaries.into_iter().map(Number::float).collect(), Number::float(f64::INFINITY))
    } else {
        let integers = boundaries.into_iter().filter_map(|boundary| least_reaching(boundary as f32, element));
        (integers.map(Number::Int).collect(), Number::Int(element.max_int()))
    };
    let count = boundaries.len();
    boundaries.resize((count + 1).next_power_of_two(), beyond);
    let zero = g.scalar(Scalar::I32, Number::Int(0));
    let mut passed = g.broadcast(zero, &g.shape(x))?;
    let length = boundaries.len();
    let table = g.constant(Tensor::from_numbers(TensorType::new(&[length], element), boundaries));
    for step in (0..length.ilog2()).rev().map(|bit| 1 << bit) {
        let (last, further) = (g.with_int(Op::Add, passed, step - 1)?, g.with_int(Op::Add, passed, step)?);
        let boundary = g.take(table, last, 0, 0)?;
        passed = g.choose(Op::Greater, [boundary, x], passed, further)?;
    }
    Ok(vec![g.with_int(Op::MINIMUM, passed, count as i64)?])
}

/// The least integer that is not below `boundary` once it is an `f32`, which is how the kernel compares them.
fn least_reaching(boundary: f32, element: Scalar) -> Option<i64> {
    let reaches = |value: i64| value as f32 >= boundary;
    let lower = |least: i64, bit: u32| {
        let next = i64::try_from(i128::from(least) - (1 << bit)).ok();
        next.filter(|&next| next >= element.min_int() && reaches(next)).unwrap_or(least)
    };
    reaches(element.max_int()).then(|| (0..64).rev().fold(element.max_int(), lower))
}
