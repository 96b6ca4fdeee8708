//! The ops that pass a value on unchanged, and say what range it has.

use super::{Checked, Expectation, QuantOp, expect_real, string};
use crate::module::{Attribute, Dim, FloatType, Type};

pub(super) fn stats(op: QuantOp) -> Checked {
    let ty = op.unchanged_type()?;
    let tensor = ty.as_tensor().ok_or_else(|| format!("the operand must be a tensor, found {ty}"))?;
    expect_real("the operand", ty)?;
    let layer = op.required("layerStats", constant())?;
    if float_shape(layer) != Some(&[Some(2)]) {
        return Err(format!(
            "attribute 'layerStats' must hold 2 floats, the least and the greatest, found {layer}"
        ));
    }
    let axis = op.optional("axis", integer())?;
    let Some(per_axis) = op.optional("axisStats", constant())? else { return Ok(()) };
    let axis = axis.ok_or("attribute 'axisStats' needs attribute 'axis'")?;
    let Some(&[Some(rows), Some(2)]) = float_shape(per_axis) else {
        return Err(format!("attribute 'axisStats' must hold floats of shape Nx2, found {per_axis}"));
    };
    let Some(shape) = &tensor.shape else { return Ok(()) };
    let slice = usize::try_from(axis).ok().and_then(|axis| shape.get(axis..));
    let slice = slice.ok_or_else(|| format!("attribute 'axis' must be an axis of {ty}, found {axis}"))?;
    match slice.iter().try_fold(1_usize, |product, &extent| Some(product.saturating_mul(extent?))) {
        Some(expected) if expected != rows => Err(format!(
            "attribute 'axisStats' must have {expected} rows, the product of the extents from axis {axis} on, \
             found {rows}"
        )),
        _ => Ok(()),
    }
}

pub(super) fn reference(op: QuantOp, key: &str) -> Checked {
    expect_real("the operand", op.unchanged_type()?)?;
    op.required(key, string())
}

pub(super) fn fake_quant(op: QuantOp) -> Checked {
    check_fake_quant(op, ("an f32, such as 1.0 : f32", single))
}

pub(super) fn fake_quant_per_axis(op: QuantOp) -> Checked {
    let singles = |found: &Attribute| match found {
        Attribute::List(items) => items.iter().try_for_each(single),
        _ => None,
    };
    check_fake_quant(op, ("a list of f32, such as [1.0 : f32]", singles))?;
    op.required("axis", integer()).map(drop)
}

fn check_fake_quant<'a>(op: QuantOp<'a>, bound: Expectation<'a, ()>) -> Checked {
    let ty = op.unchanged_type()?;
    if ty.as_tensor().is_none_or(|tensor| tensor.element != Type::Float(FloatType::F32)) {
        return Err(format!("the operand must be a tensor of f32, found {ty}"));
    }
    op.required("min", bound)?;
    op.required("max", bound)?;
    op.required("num_bits", integer())?;
    let flag = |found: &Attribute| {
        matches!(found, Attribute::Bool(_) | Attribute::Integer(_, Type::Integer { bits: 1, .. }))
            .then_some(())
    };
    ["narrow_range", "is_signed"]
        .iter()
        .try_for_each(|name| op.optional(name, ("true or false", flag)).map(drop))
}

fn single(attribute: &Attribute) -> Option<()> {
    matches!(attribute, Attribute::Float(_, Type::Float(FloatType::F32))).then_some(())
}

fn integer<'a>() -> Expectation<'a, i128> {
    ("an i64", |found| match found {
        Attribute::Integer(value, ty) if *ty == Type::signless(64) => Some(*value),
        _ => None,
    })
}

/// Gives the constant's type.
fn constant<'a>() -> Expectation<'a, &'a Type> {
    ("a dense constant", |found| match found {
        Attribute::Dense(dense) => Some(&dense.ty),
        Attribute::Resource(resource) => Some(&resource.ty),
        _ => None,
    })
}

fn float_shape(ty: &Type) -> Option<&[Dim]> {
    ty.as_tensor().filter(|tensor| matches!(tensor.element, Type::Float(_)))?.shape.as_deref()
}
