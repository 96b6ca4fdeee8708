//! Shape inference, and every rule of the specification that types and parameters alone can break.
//!
//! It all works on shapes that are only partly known, so modules and programs share it.
//! Extents are computed in `i128`, from operands within the limits, so nothing overflows.

pub(crate) mod control;
pub(crate) mod elements;
pub(crate) mod layout;
mod module;
mod operands;
mod partial;
mod pass;
mod routines;
pub(crate) mod shape;
pub(crate) mod values;
pub(crate) mod window;

pub use module::ShapeInference;
pub(crate) use operands::{Operands, check_operand_count};
pub(crate) use partial::{Dims, PartialType};
pub use pass::infer_shapes;

use crate::op::{Reshape, Slice};
use crate::{Op, Shape, TensorType};

/// The result's extents, or `None` if not even its rank is known.
pub(crate) type Inferred = Result<Option<Dims>, String>;

/// The shape of the result of `op`. Ops with regions or variables have none of their own.
pub fn infer_shape(op: &Op, operands: &[&TensorType]) -> Result<Shape, String> {
    let operands: Vec<PartialType> = operands.iter().map(|&ty| ty.into()).collect();
    let dims = op.infer(&Operands::new(op.kind(), &operands)?)?;
    let shape = dims.as_ref().and_then(|dims| dims.iter().copied().collect());
    partial::check_limits(dims.as_deref().unwrap_or_default())?;
    shape.ok_or_else(|| format!("the shape of {} does not follow from its operands", op.kind().name()))
}

/// Checks that `op` can make `result` from `operands` in a graph.
pub fn check_node(op: &Op, operands: &[&TensorType], result: &TensorType) -> Result<(), String> {
    if let Op::Reshape(Reshape { shape: sizes }) | Op::Slice(Slice { size: sizes, .. }) = op
        && sizes.contains(&-1)
    {
        return Err(format!("a graph's sizes must be explicit, found {sizes:?}"));
    }
    let operands: Vec<PartialType> = operands.iter().map(|&ty| ty.into()).collect();
    check_op(op, &operands, &result.into()).map(drop)
}

/// Checks an op with one result, and returns all that `declared` and inference together say of it.
pub(crate) fn check_op(
    op: &Op,
    operands: &[PartialType],
    declared: &PartialType,
) -> Result<PartialType, String> {
    let operands = Operands::new(op.kind(), operands)?;
    elements::check(op.kind().signatures(), &operands, declared.element)?;
    op.check_values(&operands, declared.element)?;
    let inferred = PartialType { shape: op.infer(&operands)?, element: declared.element };
    let result = declared.refined(&inferred).ok_or_else(|| {
        let differs = if declared.rank() == inferred.rank() { "shape" } else { "rank" };
        format!("the result has the wrong {differs}: expected {inferred}, found {declared}")
    })?;
    result.check_limits()?;
    Ok(result)
}
