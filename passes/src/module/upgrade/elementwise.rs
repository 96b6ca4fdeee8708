//! Rescale, mul and clamp, whose parameters were attributes of fixed types.

use tosaka_ir::module::{Attribute, ElementFormat, FloatType, Operation, Signedness, Type};

use super::attributes::{flag, set, take_flag, take_float, take_integer, take_integers};
use super::rewriter::{operands, result, storage};
use super::zero_points::integer_range;
use super::{Obstacle, Rewriter, zero_points};

pub(super) fn rescale(rewriter: &mut Rewriter, op: &mut Operation) -> Result<(), Obstacle> {
    if op.attributes.contains_key("multiplier") {
        operands::<1>(op)?;
        multipliers(rewriter, op)?;
    }
    let [input, _, _] = operands(op)?;
    for (side, tensor) in [("input", input), ("output", result(op)?)] {
        let (name, mut element) = (format!("{side}_unsigned"), rewriter.element(tensor)?);
        let Some(format @ ElementFormat::Integer { bits, .. }) = ElementFormat::of(&element) else {
            return Err(format!("the {side} must hold integers, found {element}").into());
        };
        let unsigned = !format.is_signed_integer() || (op.attributes.contains_key(&name) && flag(op, &name)?);
        if unsigned && format.is_signed_integer() {
            element = Type::Integer { bits, signedness: Signedness::Unsigned };
        }
        set(op, &name, Attribute::Bool(unsigned));
        let zero_point = zero_points::take(op, &format!("{side}_zp"), &element)?;
        op.operands.push(zero_points::operand(rewriter, &element, zero_point)?);
    }
    if op.attributes.contains_key("rounding_mode") { Ok(()) } else { rounding_mode(rewriter, op) }
}

fn multipliers(rewriter: &mut Rewriter, op: &mut Operation) -> Result<(), Obstacle> {
    let (mut multipliers, mut shifts) = (take_integers(op, "multiplier")?, take_integers(op, "shift")?);
    let bits = if flag(op, "scale32")? { 32 } else { 16 };
    expect_fit("multiplier", &multipliers, bits)?;
    expect_fit("shift", &shifts, 8)?;
    // MLIR 15 caps shifts at 63, one above the limit. No product is large enough to survive that.
    for (multiplier, shift) in multipliers.iter_mut().zip(&mut shifts) {
        if *shift == 63 && *multiplier >= 0 {
            (*multiplier, *shift) = (0, 62);
        }
    }
    op.operands.push(rewriter.vector(&Type::signless(bits), &multipliers)?);
    op.operands.push(rewriter.vector(&Type::signless(8), &shifts)?);
    Ok(())
}

pub(super) fn rounding_mode(_: &mut Rewriter, op: &mut Operation) -> Result<(), Obstacle> {
    let case = if take_flag(op, "double_round")? { "DOUBLE_ROUND" } else { "SINGLE_ROUND" };
    set(op, "rounding_mode", Attribute::Enum { name: "tosa.rounding_mode".into(), case: case.into() });
    Ok(())
}

pub(super) fn mul(rewriter: &mut Rewriter, op: &mut Operation) -> Result<(), Obstacle> {
    let shift = if op.attributes.contains_key("shift") { take_integer(op, "shift")? } else { 0 };
    expect_fit("shift", &[shift], 8)?;
    op.operands.push(rewriter.vector(&Type::signless(8), &[shift])?);
    Ok(())
}

/// The element type picks the integer or the float bounds, which may lie outside its range.
pub(super) fn clamp(rewriter: &mut Rewriter, op: &mut Operation) -> Result<(), Obstacle> {
    let [input] = operands(op)?;
    let element = rewriter.element(input)?;
    for side in ["min", "max"] {
        let (integer, float) = (format!("{side}_int"), format!("{side}_fp"));
        let bound = match (&element, integer_range(&element)) {
            (Type::Float(ty), _) => {
                Attribute::Float(ty.decode(ty.encode(take_float(op, &float)?)), element.clone())
            }
            (_, Some((least, greatest))) => {
                integer_of(&element, take_integer(op, &integer)?.clamp(least, greatest))
            }
            _ => return Err(Obstacle::Inexpressible(format!("bounds of {element} are not supported"))),
        };
        op.attributes.retain(|name, _| *name != integer && *name != float);
        set(op, &format!("{side}_val"), bound);
    }
    Ok(())
}

pub(super) fn relu_n(rewriter: &mut Rewriter, op: &mut Operation) -> Result<(), Obstacle> {
    op.name = "tosa.clamp".into();
    set(op, "min_int", Attribute::Integer(0, Type::signless(64)));
    set(op, "min_fp", Attribute::Float(0.0, Type::Float(FloatType::F32)));
    clamp(rewriter, op)
}

/// A quantized element's value is written with the signless type of its storage.
fn integer_of(element: &Type, value: i64) -> Attribute {
    let ty = storage(element);
    let bits = ElementFormat::of(&ty)
        .map_or(value, |format| format.read(&value.to_le_bytes()[..format.bytes()]) as i64);
    Attribute::Integer(bits.into(), ty)
}

/// Keeps a value from wrapping into one that the verifier would take.
fn expect_fit(name: &str, values: &[i64], bits: u32) -> Result<(), String> {
    if values.is_empty() {
        return Err(format!("attribute '{name}' must not be empty"));
    }
    match values.iter().find(|&&value| !matches!(value >> (bits - 1), 0 | -1)) {
        Some(value) => Err(format!("{name} must fit in i{bits}, found {value}")),
        None => Ok(()),
    }
}
