//! Ops and attributes that mean what they did, and are only named or written differently.

use tosaka_ir::module::{Attribute, Operation, TensorType, Type};

use super::attributes::{array, integers, set, string, take};
use super::rewriter::{indices, sizes};
use super::{Obstacle, Rewriter};

pub(super) fn new_name(name: &str) -> Option<&'static str> {
    match name {
        "tosa.div" | "tosa.int_div" => Some("tosa.intdiv"),
        "tosa.reduce_prod" => Some("tosa.reduce_product"),
        "tosa.variable.read" => Some("tosa.variable_read"),
        "tosa.variable.write" => Some("tosa.variable_write"),
        _ => None,
    }
}

pub(super) fn is_outdated(op: &Operation) -> bool {
    new_name(&op.name).is_some()
        || has_old_value(op)
        || op.attributes.keys().any(|key| new_attribute(op, key).is_some())
}

pub(super) fn respell(_: &mut Rewriter, op: &mut Operation) -> Result<(), Obstacle> {
    if let Some(name) = new_name(&op.name) {
        op.name = name.into();
    }
    if has_old_value(op) {
        let value = take(op, "value")?;
        set(op, "values", value);
    }
    let changed = op.attributes.keys().filter_map(|key| Some((key.clone(), new_attribute(op, key)?)));
    let changed: Vec<_> = changed.collect();
    op.attributes.extend(changed);
    Ok(())
}

fn has_old_value(op: &Operation) -> bool {
    matches!(op.name.as_str(), "tosa.const" | "tosa.const_shape")
        && op.attributes.contains_key("value")
        && !op.attributes.contains_key("values")
}

/// What is malformed stays as it is, for the verifier to report.
fn new_attribute(op: &Operation, key: &str) -> Option<Attribute> {
    if !op.name.starts_with("tosa.") || op.name == "tosa.custom" {
        return None;
    }
    match (key, &op.attributes[key]) {
        ("dilation" | "kernel" | "pad" | "stride", Attribute::List(_)) => {
            Some(array(64, &integers(op, key).ok()?))
        }
        ("axis", &Attribute::Integer(axis, Type::Integer { bits: 64, .. })) => {
            Some(Attribute::Integer(i32::try_from(axis).ok()?.into(), Type::signless(32)))
        }
        ("name", Attribute::Symbol(name)) => Some(string(name)),
        (_, Attribute::String(case)) => Some(Attribute::Enum {
            name: Attribute::enum_name(key)?.into(),
            case: String::from_utf8(case.clone()).ok()?,
        }),
        _ => None,
    }
}

pub(super) fn custom(_: &mut Rewriter, op: &mut Operation) -> Result<(), Obstacle> {
    let (name, domain) = (take(op, "identifier")?, take(op, "config").unwrap_or_else(|_| string("")));
    set(op, "operator_name", name);
    set(op, "domain_name", domain);
    op.attributes.entry("implementation_attrs".into()).or_insert_with(|| string(""));
    Ok(())
}

/// The name was once `name`, and `type` once held the shape too.
pub(super) fn variable(_: &mut Rewriter, op: &mut Operation) -> Result<(), Obstacle> {
    match take(op, "name") {
        Ok(Attribute::Symbol(name)) => set(op, "sym_name", string(&name)),
        Ok(name) => set(op, "sym_name", name),
        Err(_) => {}
    }
    if let Some(Attribute::Type(ty)) = op.attributes.get("type")
        && let Some(TensorType { shape: Some(shape), element }) = ty.as_tensor().cloned()
    {
        set(op, "var_shape", indices(&sizes(&shape)));
        set(op, "type", Attribute::Type(element));
    }
    Ok(())
}
