//! Constants, casts, and the operators whose results follow from shapes.

use tosaka_ir::{Number, OpBuilder, Scalar, Tensor, TensorType, Value, row_major_strides};

use super::{Operator, any, one};
use crate::foreign::iota;
use crate::onnx::build::listable;
use crate::onnx::read::{axis, extent, extents};
use crate::onnx::{Result, Results, Writer, require};

pub(super) const OPERATORS: &[Operator] = &[
    any("Cast", "round_mode saturate to", |g| g.element("to", None).and_then(|to| cast(g, to))),
    any("CastLike", "round_mode saturate", |g| g.input(1).and_then(|like| cast(g, g.ty(like).element))),
    any("Constant", "value value_float value_floats value_int value_ints", constant),
    any("ConstantOfShape", "value", constant_of_shape).note("The shape must be constant."),
    one("EyeLike", "dtype k", eye),
    any("NonZero", "", non_zero).note("Only of constants, since its shape depends on the values."),
    one("OneHot", "axis", one_hot).note("The depth must be constant."),
    any("Range", "stash_type", range).note("The inputs must be constant."),
    any("Shape", "end start", shape),
    one("Size", "", |g| g.input(0).map(|x| g.number(Scalar::I64, g.ty(x).count() as f64))),
    one("Trilu", "upper", triangle),
];

fn cast(g: &mut Writer, to: Scalar) -> Result<Results> {
    Ok(vec![g.optional(0)?.map(|x| g.convert(x, to)).transpose()?])
}

fn constant(g: &mut Writer) -> Result<Results> {
    let ints = [g.ints("value_int")?, g.ints("value_ints")?].concat().into_iter().map(Number::Int);
    let floats =
        [g.floats("value_float")?, g.floats("value_floats")?].concat().into_iter().map(Number::float);
    let element = if ints.len() > 0 { Scalar::I64 } else { Scalar::F32 };
    let numbers: Vec<_> = ints.chain(floats).collect();
    let tensor = if g.has("value_ints") || g.has("value_floats") {
        (!numbers.is_empty())
            .then(|| Tensor::from_numbers(TensorType::new(&[numbers.len()], element), numbers))
    } else if let [only] = numbers[..] {
        Some(Tensor::splat(TensorType::new(&[], element), only))
    } else {
        g.literal()?
    };
    Ok(vec![tensor.map(|tensor| g.constant(tensor))])
}

fn constant_of_shape(g: &mut Writer) -> Result<Results> {
    let shape = g.list(0, "shape")?;
    if shape.contains(&0) {
        return Ok(vec![None]);
    }
    let value = if g.has("value") { g.literal()? } else { None };
    let (element, number) =
        value.map_or((Scalar::F32, Number::float(0.0)), |value| (value.element(), value.get(0)));
    Ok(vec![Some(g.constant(Tensor::splat(TensorType::new(&extents(&shape, "shape")?, element), number)))])
}

fn shape(g: &mut Writer) -> Result<Results> {
    let shape = g.input(0).map(|x| g.shape(x))?;
    let rank = shape.len() as i64;
    let place = |index: i64| if index < 0 { index + rank } else { index }.clamp(0, rank) as usize;
    let part =
        shape.get(place(g.int("start", 0)?)..place(g.int("end", rank)?)).filter(|part| !part.is_empty());
    Ok(vec![part.map(|part| g.list_of(Scalar::I64, part.iter().map(|&extent| extent as i64)))])
}

fn range(g: &mut Writer) -> Result<Results> {
    let [first, limit, step] = [0, 1, 2]
        .map(|index| -> Result<_> { Ok(g.fixed(index, "a range")?.ok_or("it needs three inputs")?) });
    let (first, limit, step) = (first?, limit?.get(0), step?.get(0));
    let (element, first) = (first.element(), first.get(0));
    require(step.to_f64() != 0.0, "the step is 0")?;
    let count = match (first, limit) {
        (Number::Int(first), Number::Int(limit)) => {
            (i128::from(limit) - i128::from(first)) as f64 / step.to_f64()
        }
        _ => (limit.to_f64() - first.to_f64()) / step.to_f64(),
    };
    let count = listable(count.ceil() as usize)?;
    let numbers = (0..count).map(|index| match first {
        Number::Int(first) => Number::Int(first.wrapping_add((index as i64).wrapping_mul(step.to_i64()))),
        _ => Number::float(first.to_f64() + index as f64 * step.to_f64()),
    });
    Ok(vec![
        (count > 0).then(|| g.constant(Tensor::from_numbers(TensorType::new(&[count], element), numbers))),
    ])
}

fn non_zero(g: &mut Writer) -> Result<Results> {
    let Some(x) = g.fixed(0, "the shape of its result")? else { return Ok(vec![None]) };
    let found: Vec<usize> =
        (0..listable(x.ty().count())?).filter(|&index| x.get(index).to_f64() != 0.0).collect();
    let (shape, strides) = (x.shape(), row_major_strides(x.shape()));
    if found.is_empty() || shape.is_empty() {
        return Ok(vec![None]);
    }
    let coordinate = |index: usize| {
        (found[index % found.len()] / strides[index / found.len()] % shape[index / found.len()]) as f64
    };
    Ok(vec![Some(g.tabulate(&[shape.len(), found.len()], Scalar::I64, coordinate)?)])
}

/// Each element's column less its row.
fn diagonals(g: &mut Writer, x: Value) -> Result<Value> {
    let shape = g.ranked(x, 2, "the input")?;
    let (rows, columns) = (iota(g, shape[shape.len() - 2], 0, 2)?, iota(g, shape[shape.len() - 1], 1, 2)?);
    g.formula([rows, columns], |[rows, columns]| (columns - rows).cast(Scalar::I64))
}

fn eye(g: &mut Writer) -> Result<Value> {
    let x = g.input(0)?;
    let (diagonals, chosen, element) =
        (diagonals(g, x)?, g.int("k", 0)?, g.element("dtype", Some(g.ty(x).element))?);
    g.formula([diagonals], |[diagonals]| diagonals.equals(chosen as f64).cast(element))
}

fn triangle(g: &mut Writer) -> Result<Value> {
    let (x, is_upper) = (g.input(0)?, g.flag("upper", true)?);
    let (diagonals, edge) = (diagonals(g, x)?, g.optional(1)?.unwrap_or_else(|| g.number(Scalar::I64, 0.0)));
    g.formula([x, diagonals, edge], |[x, diagonals, edge]| {
        if is_upper { diagonals.at_least(edge) } else { edge.at_least(diagonals) }.select(x, 0.0)
    })
}

fn one_hot(g: &mut Writer) -> Result<Value> {
    let ([indices, _, values], depth) =
        (g.inputs()?, g.fixed(1, "the depth")?.ok_or("the depth is missing")?);
    let (depth, mut shape) = (extent(depth.get(0).to_f64() as i64, 1, "depth")?, g.shape(indices));
    let axis = axis(g.int("axis", -1)?, shape.len() + 1)?;
    shape.insert(axis, 1);
    let indices = g.convert(indices, Scalar::I64).and_then(|indices| g.reshape(indices, &shape))?;
    let (places, values) = (iota(g, depth, axis, shape.len())?, g.reshape(values, &[2])?);
    let (off, on) = (g.pick(values, 0, 0)?, g.pick(values, 0, 1)?);
    g.formula([indices, places, off, on], |[indices, places, off, on]| {
        indices
            .below(0.0)
            .select(indices + depth as f64, indices)
            .equals(places.cast(Scalar::I64))
            .select(on, off)
    })
}
