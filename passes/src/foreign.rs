//! What the legalizers of TFLite and ONNX read and write alike.

use std::ops::Range;

use tosaka_ir::limits::MAX_ELEMENTS;
use tosaka_ir::module::{Attribute, Operation};
use tosaka_ir::{Objection, OpBuilder, Scalar, Tensor, Value};

type Result<T> = std::result::Result<T, Objection>;

/// The longest constant that is read as a list of numbers, such as a shape or the sizes of a split.
const MAX_LIST: usize = 1 << 16;

/// The longest axis for which a constant with an entry for each index is made.
const MAX_POSITIONS: usize = 1 << 24;

/// `read` gives `None` for an attribute that is not of this `kind`. Without a `default`, it must be there.
pub(crate) fn attribute<'a, T>(
    operation: &'a Operation,
    name: &str,
    kind: &str,
    default: Option<T>,
    read: impl Fn(&'a Attribute) -> Option<T>,
) -> Result<T> {
    Ok(match operation.attribute(name) {
        Some(attribute) => read(attribute).ok_or_else(|| format!("'{name}' must be {kind}"))?,
        None => default.ok_or_else(|| format!("'{name}' is missing"))?,
    })
}

pub(crate) fn short_list(list: &Tensor, what: &str) -> Result<Vec<i64>> {
    if list.element().is_float() || list.ty().count() > MAX_LIST {
        return Err(format!("{what} must be a short list of integers, found {}", list.ty()).into());
    }
    Ok(list.ints().collect())
}

pub(crate) fn size(value: i64, least: usize, what: impl std::fmt::Display) -> Result<usize> {
    let fitting = usize::try_from(value).ok().filter(|size| (least..=MAX_ELEMENTS).contains(size));
    Ok(fitting.ok_or_else(|| format!("{what} must be from {least} to {MAX_ELEMENTS}, found {value}"))?)
}

/// The indices of an axis, if they are few enough to list.
pub(crate) fn positions(count: usize) -> Result<Range<i64>> {
    if count > MAX_POSITIONS {
        return Err(format!("an axis of {count} is too long: the limit here is {MAX_POSITIONS}").into());
    }
    Ok(0..count as i64)
}

/// The `i32` numbers below `count`, laid along `axis` of a tensor of that `rank`.
pub(crate) fn iota(
    g: &mut impl OpBuilder<Value = Value, Built = Result<Value>>,
    count: usize,
    axis: usize,
    rank: usize,
) -> Result<Value> {
    let numbers = g.list_of(Scalar::I32, positions(count)?);
    g.along(numbers, axis, rank)
}
