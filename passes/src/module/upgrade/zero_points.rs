//! Zero points, which were attributes and are now operands.

use tosaka_ir::module::{Attribute, ElementFormat, Operation, QuantKind, Type, ValueId};

use super::attributes::take_integer;
use super::rewriter::{operands, result};
use super::{Obstacle, Rewriter};

pub(super) fn matmul(rewriter: &mut Rewriter, op: &mut Operation) -> Result<(), Obstacle> {
    let [a, b] = operands(op)?;
    append(rewriter, op, [("a_zp", a), ("b_zp", b)])
}

pub(super) fn negate(rewriter: &mut Rewriter, op: &mut Operation) -> Result<(), Obstacle> {
    let name = if op.attributes.contains_key("input1_zp") { "input1_zp" } else { "input_zp" };
    append(rewriter, op, [(name, op.operands[0]), ("output_zp", result(op)?)])
}

/// Gives the op an operand for the zero point of each of these tensors.
pub(super) fn append(
    rewriter: &mut Rewriter,
    op: &mut Operation,
    tensors: [(&str, ValueId); 2],
) -> Result<(), Obstacle> {
    for (name, tensor) in tensors {
        let element = rewriter.element(tensor)?;
        let value = take(op, name, &element)?;
        op.operands.push(operand(rewriter, &element, value)?);
    }
    op.attributes.shift_remove("quantization_info");
    Ok(())
}

/// The zero point that the op states, or else the one that MLIR's builders copied from the element type.
pub(super) fn take(op: &mut Operation, name: &str, element: &Type) -> Result<i64, Obstacle> {
    let value = match op.attributes.get("quantization_info") {
        Some(info) => {
            field(info, name).ok_or_else(|| format!("attribute 'quantization_info' must give {name}"))?
        }
        None if op.attributes.contains_key(name) => take_integer(op, name)?,
        None => of_type(element)?,
    };
    let (least, greatest) = integer_range(element).unwrap_or((0, 0));
    if !(least..=greatest).contains(&value) {
        let range = if least == greatest { "0".into() } else { format!("from {least} to {greatest}") };
        return Err(format!("zero point {name} must be {range} for {element}, found {value}").into());
    }
    Ok(value)
}

/// A zero point is signless whatever its tensor is, so 140 is written as -116.
pub(super) fn operand(rewriter: &mut Rewriter, element: &Type, value: i64) -> Result<ValueId, Obstacle> {
    match ElementFormat::of(element) {
        Some(ElementFormat::Integer { bits, .. }) => rewriter.vector(&Type::signless(bits), &[value]),
        _ => rewriter.vector(element, &[value]),
    }
}

/// The least and greatest values that an integer or quantized element's bits can hold.
pub(super) fn integer_range(element: &Type) -> Option<(i64, i64)> {
    let format @ ElementFormat::Integer { bits, .. } = ElementFormat::of(element)? else { return None };
    Some(if format.is_signed_integer() {
        (i64::MIN >> (64 - bits), i64::MAX >> (64 - bits))
    } else {
        (0, i64::MAX >> 63u32.saturating_sub(bits))
    })
}

/// Before MLIR 15 the record was a dictionary.
fn field(info: &Attribute, name: &str) -> Option<i64> {
    match info {
        Attribute::Record { fields, .. } => {
            fields.iter().find(|(key, _)| key == name).map(|&(_, value)| value)
        }
        Attribute::Dictionary(entries) => entries.get(name)?.as_int(),
        _ => None,
    }
}

fn of_type(element: &Type) -> Result<i64, Obstacle> {
    let Type::Quant(quant) = element else { return Ok(0) };
    let zero_points: &[i64] = match &quant.kind {
        QuantKind::Uniform(quantization) => &quantization.zero_points,
        QuantKind::SubChannel(blocks) => &blocks.zero_points,
        QuantKind::Any | QuantKind::Calibrated { .. } => &[],
    };
    match zero_points {
        [first, rest @ ..] if rest.iter().all(|other| other == first) => Ok(*first),
        _ => Err(Obstacle::Inexpressible("a quantized type has no single zero point".into())),
    }
}
