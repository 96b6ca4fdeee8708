//! Reading typed ops, constants and variables from a module's operations.

use super::codec::{Constant, Reader, Refusal, Site};
use super::quantized::lacks_rescales;
use super::storage::{indices_of, partial_of, scalar_of, stored_partial_of, tensor_of};
use super::{Op, OpKind};
use crate::infer::{PartialType, check_operand_count};
use crate::limits::MIN_SHIFT;
use crate::module::{Attribute, Operation, Type, ValueId, Values};
use crate::{Number, Scalar, Tensor, TensorType, Variable};

/// An op with the types that the text gives to its results and to those operands that stay values.
pub(crate) struct ReadOp {
    pub op: Op,
    pub operands: Vec<PartialType>,
    pub results: Vec<PartialType>,
    /// Whether the op works on the real numbers that its quantized types stand for.
    pub is_real: bool,
}

pub(crate) fn read_op(
    kind: OpKind,
    operation: &Operation,
    values: &Values,
    constant: impl Fn(ValueId) -> Option<Constant>,
) -> Result<ReadOp, Refusal> {
    read_op_by_position(kind, operation, values, |position| constant(operation.operands[position]))
}

/// As [`read_op`], for checks and inference only: a tensor operand that should be a constant but is not gets a
/// harmless value of its type. No shape depends on such a value.
pub(crate) fn read_op_with_stand_ins(
    kind: OpKind,
    operation: &Operation,
    values: &Values,
    constant: impl Fn(ValueId) -> Option<Constant>,
) -> Result<ReadOp, Refusal> {
    // No program rounds inexactly, but the rest of such a rescale follows the usual rules.
    if let Some(Attribute::Enum { name, case }) = operation.attributes.get("rounding_mode")
        && case == "INEXACT_ROUND"
    {
        let mut exact = operation.clone();
        exact.attributes["rounding_mode"] =
            Attribute::Enum { name: name.clone(), case: "SINGLE_ROUND".into() };
        return read_op_with_stand_ins(kind, &exact, values, constant);
    }
    let operands = &operation.operands;
    read_op_by_position(kind, operation, values, |position| {
        constant(operands[position]).or_else(|| stand_in(kind, operation, values, position))
    })
}

fn stand_in(kind: OpKind, operation: &Operation, values: &Values, position: usize) -> Option<Constant> {
    let name = kind.constant_operand_names().nth(position - kind.operand_names().len())?;
    let ty = partial_of(values.ty(operation.operands[position])).ok()?;
    let site = Site { attributes: &operation.attributes, operands: &[], result: None };
    let mut open_extent = 1;
    if site.is_set("per_channel") && matches!(name, "multiplier" | "shift") {
        // The input, the multiplier and the shift must agree, so any of them may say how many channels there are.
        let channels = operation.operands[..3].iter().find_map(|&id| *values.dims(id)?.last()?);
        open_extent = channels.unwrap_or(1);
    }
    let dims = ty.shape.as_deref().unwrap_or(&[None]);
    let shape = dims.iter().map(|dim| dim.unwrap_or(open_extent)).collect();
    let value = if (kind, name) == (OpKind::Rescale, "shift") { MIN_SHIFT } else { 0 };
    let ty = TensorType { shape, element: ty.element };
    PartialType::from(&ty).check_limits().ok()?;
    let value = Number::of(ty.element, value);
    Some(Constant::Tensor(Tensor::splat(ty, value)))
}

fn read_op_by_position(
    kind: OpKind,
    operation: &Operation,
    values: &Values,
    constant: impl Fn(usize) -> Option<Constant>,
) -> Result<ReadOp, Refusal> {
    let constant_count = kind.constant_operand_names().count();
    check_operand_count(kind, operation.operands.len(), kind.constant_operand_names())?;
    expect_count("results", kind.result_count().unwrap_or(operation.results.len()), operation.results.len())?;
    expect_count("regions", if kind.has_regions() { 2 } else { 0 }, operation.regions.len())?;

    let operands = &operation.operands[..operation.operands.len() - constant_count];
    let types = |ids: &[ValueId]| ids.iter().map(|&id| values.ty(id)).collect::<Vec<_>>();
    let partial = if kind == OpKind::Const { stored_partial_of } else { partial_of };
    let partials = |types: &[&Type]| types.iter().map(|ty| partial(ty)).collect::<Result<Vec<_>, _>>();
    let (operand_types, result_types) = (types(operands), types(&operation.results));
    let (operands, results) = (partials(&operand_types)?, partials(&result_types)?);

    let elements: Vec<Scalar> = operands.iter().map(|operand| operand.element).collect();
    let result = results.first().map(|result| result.element);
    let site = Site { attributes: &operation.attributes, operands: &elements, result };
    let constants = &mut (operands.len()..operation.operands.len()).map(constant);
    let op = Op::read(kind, &mut Reader { site, constants })?;
    Ok(ReadOp { is_real: lacks_rescales(&op, &operand_types, &result_types), op, operands, results })
}

/// The value of a `tosa.const_shape` or an `arith.constant`.
pub(crate) fn read_constant(operation: &Operation, values: &Values) -> Result<Constant, Refusal> {
    expect_count("operands", 0, operation.operands.len())?;
    expect_count("results", 1, operation.results.len())?;
    let ty = values.ty(operation.results[0]);
    if operation.name == "tosa.const_shape" {
        let extents = attribute(operation, "values", indices_of)?;
        return match ty {
            // MLIR also spells the empty shape with one placeholder.
            Type::Shape(0) if extents.len() <= 1 => Ok(Constant::Shape(Default::default())),
            Type::Shape(rank) if *rank == extents.len() => Ok(Constant::Shape(extents)),
            _ => Err(format!("the result must be !tosa.shape<{}>, found {ty}", extents.len()).into()),
        };
    }
    if ty.as_tensor().is_none() {
        return Err(Refusal::Unsupported(format!("only tensors are supported, found {ty}")));
    }
    // TOSA has no empty tensors, but `arith` has.
    if ty.as_tensor().and_then(|tensor| tensor.shape.as_ref()).is_some_and(|shape| shape.contains(&Some(0))) {
        return Err(Refusal::Unsupported(format!("empty tensors are not supported, found {ty}")));
    }
    let declared = stored_partial_of(ty)?;
    let tensor = attribute(operation, "value", |value| tensor_of(value, Some(declared.element)))?;
    declared.expect_compatible("the result", "its value", &tensor.ty().into())?;
    Ok(Constant::Tensor(tensor))
}

/// What a `tosa.variable` declares.
pub(crate) fn read_variable(operation: &Operation) -> Result<Variable, Refusal> {
    let name = ["sym_name", "name"].iter().find_map(|key| operation.attributes.get(*key)?.text());
    let name = name.ok_or_else(|| "attribute 'sym_name' is missing".to_owned())?;
    let element = attribute(operation, "type", |attribute| match attribute {
        Attribute::Type(ty) => scalar_of(ty),
        _ => Err(Refusal::Invalid("must be a type".into())),
    })?;
    let extents = attribute(operation, "var_shape", indices_of)?;
    let declared =
        PartialType { shape: Some(extents.iter().map(|&n| usize::try_from(n).ok()).collect()), element };
    declared.check_limits()?;
    let ty = declared
        .to_static()
        .ok_or_else(|| Refusal::Unsupported(format!("{declared} is not a static shape")))?;
    let mut initial = None;
    if operation.attributes.contains_key("initial_value") {
        let tensor = attribute(operation, "initial_value", |value| tensor_of(value, Some(element)))?;
        PartialType::from(tensor.ty()).expect_compatible("initial_value", "the variable", &declared)?;
        initial = Some(tensor);
    }
    Ok(Variable { name, ty, initial })
}

fn attribute<T>(
    operation: &Operation,
    name: &str,
    read: impl Fn(&Attribute) -> Result<T, Refusal>,
) -> Result<T, Refusal> {
    let attribute = operation.attributes.get(name).ok_or_else(|| format!("attribute '{name}' is missing"))?;
    read(attribute).map_err(|refusal| match refusal {
        Refusal::Invalid(why) => Refusal::Invalid(format!("attribute '{name}' {why}")),
        unsupported => unsupported,
    })
}

pub(crate) fn expect_count(what: &str, expected: usize, found: usize) -> Result<(), String> {
    if expected == found {
        Ok(())
    } else {
        Err(format!("the number of {what} must be {expected}, found {found}"))
    }
}
