//! The profile and the extensions that an op needs for its element types.

use super::elements::Element::{self, *};
use super::elements::exists;
use super::{Checked, Extension, Profile, Validator};
use crate::OpKind;
use crate::module::{Attribute, Operation, Signedness, Type};

pub(super) fn check(validator: &Validator, name: &str, op: &Operation) -> Checked {
    let is_strict = validator.strictness.strict_op_spec_alignment;
    let types = element_types(validator, op)?;
    let signature = || {
        let words: Vec<_> = types.iter().map(Element::to_string).collect();
        format!("({})", words.join(", "))
    };
    let is_known = exists(name, &types) != Some(false) || (!is_strict && is_drafted(name, &types));
    if !is_known && !validator.strictness.allow_invalid_op_datatype_combinations {
        return Err(format!("no profile or extension has this op with the element types {}", signature()));
    }
    if !is_strict || !is_known || matches!(name, "yield" | "apply_scale") {
        return Ok(());
    }
    // The types of control flow and of custom ops say nothing of what they need.
    let (types, subject) = match exists(name, &types) {
        Some(_) => (&types[..], format!("with the element types {}, it", signature())),
        None => (&[][..], "it".into()),
    };
    let profiles = profiles(name, types);
    if !profiles.iter().any(|profile| validator.environment.profiles.contains(profile)) {
        let words: Vec<_> = profiles.iter().map(Profile::to_string).collect();
        return Err(format!("{subject} needs the profile {}", words.join(" or ")));
    }
    extensions(name, types).try_for_each(|extension| validator.require(extension, &subject))
}

/// The types that [`exists`] takes. Those of the other operands must be legal too.
fn element_types(validator: &Validator, op: &Operation) -> Result<Vec<Element>, String> {
    let allows_unsigned = op.name == "tosa.rescale" && !validator.strictness.strict_op_spec_alignment;
    let element = |ty: &Type| match ty.as_tensor().map_or(ty, |tensor| &tensor.element) {
        Type::Shape(_) => Ok(None),
        Type::Integer { bits, signedness: Signedness::Unsigned } if allows_unsigned => {
            Ok(Element::of(&Type::signless(*bits)))
        }
        ty @ Type::Quant(_) => {
            Err(format!("the element type {ty} is quantized, but TOSA has only plain integers"))
        }
        ty => Element::of(ty).map(Some).ok_or_else(|| format!("the element type {ty} is not one of TOSA's")),
    };
    let data_operands = OpKind::from_name(&op.name)
        .filter(|kind| !kind.is_variadic())
        .map_or(op.operands.len(), |kind| kind.operand_names().len());
    let mut types = Vec::new();
    for (index, &operand) in op.operands.iter().enumerate() {
        types.extend(element(validator.values.ty(operand))?.filter(|_| index < data_operands));
    }
    if op.name == "tosa.concat" {
        types.dedup();
    }
    let key = if op.name == "tosa.variable" { "type" } else { "acc_type" };
    if let Some(Attribute::Type(ty)) = op.attributes.get(key) {
        types.extend(element(ty)?);
    }
    for &result in &op.results {
        types.extend(element(validator.values.ty(result))?);
    }
    Ok(types)
}

/// Whether the draft of TOSA 1.1 has the op on `i64`. MLIR lets those pass unless it is strict.
fn is_drafted(name: &str, types: &[Element]) -> bool {
    let narrowed: Vec<_> = types.iter().map(|&ty| if ty == I64 { I32 } else { ty }).collect();
    match name {
        "cast" => matches!(types, [I32 | Bool, I64] | [I64, I32 | Bool]),
        "argmax" => matches!(types, [I32 | I64, I32 | I64]) || exists(name, &narrowed) == Some(true),
        "rescale" | "table" | "resize" | "matmul" => false,
        _ => !name.ends_with("2d") && !name.ends_with("3d") && exists(name, &narrowed) == Some(true),
    }
}

/// Any one of these is enough.
fn profiles(name: &str, types: &[Element]) -> &'static [Profile] {
    let only = |allowed: &[Element]| types.iter().all(|ty| allowed.contains(ty));
    let is_shared = match name {
        "add" | "sub" | "mul" | "intdiv" => only(&[I32]),
        "logical_left_shift" | "logical_right_shift" | "const" | "identity" => only(&[Bool, I8, I16, I32]),
        _ => only(&[Bool]),
    };
    match types.iter().any(|ty| ty.is_float()) {
        true => &[Profile::Float],
        false if is_shared => Profile::ALL,
        false => &[Profile::Integer],
    }
}

/// All of these are needed.
fn extensions(name: &str, types: &[Element]) -> impl Iterator<Item = Extension> {
    let of_op = match name {
        "fft2d" | "rfft2d" => Some(Extension::Fft),
        "cond_if" | "while_loop" => Some(Extension::ControlFlow),
        "variable" | "variable_read" | "variable_write" => Some(Extension::Variable),
        "argmax" | "avg_pool2d" | "max_pool2d" | "clamp" | "table" | "concat" | "resize" => {
            types.contains(&I16).then_some(Extension::Int16)
        }
        _ => None,
    };
    let of_type = |ty: &Element| match ty {
        I4 => Some(Extension::Int4),
        I48 => Some(Extension::Int16),
        Bf16 => Some(Extension::Bf16),
        Fp8E4M3 => Some(Extension::Fp8E4M3),
        Fp8E5M2 => Some(Extension::Fp8E5M2),
        _ => None,
    };
    of_op.into_iter().chain(types.iter().filter_map(of_type))
}
