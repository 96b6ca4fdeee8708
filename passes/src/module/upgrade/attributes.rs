//! Reading the attributes of old ops, and writing those of new ones.

use std::sync::Arc;

use tosaka_ir::Number;
use tosaka_ir::module::{Attribute, Dense, ElementFormat, Operation, Type};

pub(super) fn take(op: &mut Operation, name: &str) -> Result<Attribute, String> {
    op.attributes.shift_remove(name).ok_or_else(|| missing(name))
}

pub(super) fn take_integer(op: &mut Operation, name: &str) -> Result<i64, String> {
    take(op, name)?.as_int().ok_or_else(|| must_be(name, "an integer"))
}

pub(super) fn take_float(op: &mut Operation, name: &str) -> Result<f64, String> {
    take(op, name)?.as_float().ok_or_else(|| must_be(name, "a float"))
}

pub(super) fn take_flag(op: &mut Operation, name: &str) -> Result<bool, String> {
    let value = flag(op, name)?;
    op.attributes.shift_remove(name);
    Ok(value)
}

pub(super) fn take_integers(op: &mut Operation, name: &str) -> Result<Vec<i64>, String> {
    let values = integers(op, name)?;
    op.attributes.shift_remove(name);
    Ok(values)
}

/// An integer for each of the two axes of an image.
pub(super) fn take_pair(op: &mut Operation, name: &str) -> Result<[i64; 2], String> {
    take_integers(op, name)?.try_into().map_err(|_| must_be(name, "a list of two integers"))
}

pub(super) fn take_float_pair(op: &mut Operation, name: &str) -> Result<[f64; 2], String> {
    let values: Option<Vec<f64>> = match take(op, name)? {
        Attribute::List(items) => items.iter().map(Attribute::as_float).collect(),
        Attribute::Array(Type::Float(_), numbers) => Some(numbers.into_iter().map(Number::to_f64).collect()),
        _ => None,
    };
    values.and_then(|values| values.try_into().ok()).ok_or_else(|| must_be(name, "a list of two floats"))
}

pub(super) fn flag(op: &Operation, name: &str) -> Result<bool, String> {
    match op.attributes.get(name).ok_or_else(|| missing(name))? {
        Attribute::Bool(value) => Ok(*value),
        Attribute::Integer(value, Type::Integer { bits: 1, .. }) => Ok(*value != 0),
        _ => Err(must_be(name, "true or false")),
    }
}

/// Either `[1, 2]` or `array<i64: 1, 2>`.
pub(super) fn integers(op: &Operation, name: &str) -> Result<Vec<i64>, String> {
    let values = match op.attributes.get(name).ok_or_else(|| missing(name))? {
        Attribute::List(items) => items.iter().map(Attribute::as_int).collect(),
        Attribute::Array(Type::Integer { .. }, numbers) => Some(numbers.iter().map(|n| n.to_i64()).collect()),
        _ => None,
    };
    values.ok_or_else(|| must_be(name, "a list of integers"))
}

pub(super) fn set(op: &mut Operation, name: &str, value: Attribute) {
    op.attributes.insert(name.into(), value);
}

pub(super) fn array(bits: u32, values: &[i64]) -> Attribute {
    Attribute::Array(Type::signless(bits), values.iter().copied().map(Number::Int).collect())
}

/// A constant of rank 1, from the bits of its elements.
pub(super) fn dense(element: Type, format: ElementFormat, values: &[i64]) -> Attribute {
    let mut bytes = Vec::new();
    for value in values {
        format.write(format.read(&value.to_le_bytes()[..format.bytes()]), &mut bytes);
    }
    Attribute::Dense(Dense {
        ty: Type::tensor(Some(vec![Some(values.len())]), element),
        bytes: Arc::new(bytes),
    })
}

fn missing(name: &str) -> String {
    format!("attribute '{name}' is missing")
}

fn must_be(name: &str, what: &str) -> String {
    format!("attribute '{name}' must be {what}")
}

pub(super) fn string(text: &str) -> Attribute {
    Attribute::String(text.into())
}
