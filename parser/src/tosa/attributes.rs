//! The fields of an operator's attribute table, as MLIR's attributes.

use tosaka_ir::Number;
use tosaka_ir::module::{Attribute, ElementFormat, Type};

use super::tensors::element_type;
use crate::flatbuffer::{Field, Result, Table};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Integer,
    Extents,
    Axes,
    Flag,
    /// A flag that MLIR leaves out unless it is set.
    Hint,
    /// A flag that a later version has added.
    Later,
    ElementType,
    /// The bytes of one number of the result's element type.
    Element,
    /// Its cases, from 1.
    Enum(&'static [&'static str]),
    Text,
    /// The name of the graph that becomes a region.
    Graph,
}

/// `None` if the op is to have no such attribute. The verifier reports those that it needs.
pub(super) fn read(
    table: Table,
    field: Field,
    kind: Kind,
    result: Option<&Type>,
) -> Result<Option<Attribute>> {
    let name = field.1;
    let array = |bits| -> Result<_> {
        let numbers = table.numbers::<i32>(field)?.into_iter().map(|number| Number::Int(number.into()));
        Ok(Attribute::Array(Type::signless(bits), numbers.collect()))
    };
    Ok(Some(match kind {
        Kind::Integer => Attribute::Integer(table.number(field, 0i32)?.into(), Type::signless(32)),
        Kind::Extents => array(64)?,
        Kind::Axes => array(32)?,
        Kind::Hint | Kind::Later if !table.number(field, false)? => return Ok(None),
        Kind::Flag | Kind::Hint => Attribute::Bool(table.number(field, false)?),
        Kind::Later => return Err(format!("'{name}' is not in TOSA 1.0")),
        Kind::ElementType => {
            Attribute::Type(element_type(table.number(field, 0)?).map_err(|why| format!("'{name}': {why}"))?)
        }
        Kind::Element => element(table.bytes(field)?, result).map_err(|why| format!("'{name}' {why}"))?,
        Kind::Enum(cases) => {
            let Some(index) = table.number(field, 0u32)?.checked_sub(1) else { return Ok(None) };
            let case =
                cases.get(index as usize).ok_or_else(|| format!("'{name}' has no case {}", index + 1))?;
            Attribute::Enum { name: Attribute::enum_name(name).unwrap_or(name).into(), case: (*case).into() }
        }
        Kind::Text => Attribute::String(table.bytes(field)?.into()),
        Kind::Graph => return Ok(None),
    }))
}

fn element(bytes: &[u8], result: Option<&Type>) -> Result<Attribute> {
    let ty = result.and_then(Type::as_tensor).ok_or("needs a tensor as the result")?.element.clone();
    let format = ElementFormat::of(&ty).ok_or_else(|| format!("of type {ty} is not supported"))?;
    let too_short = || format!("has {} bytes, but {ty} takes {}", bytes.len(), format.hex_bytes());
    let bits = format.read(bytes.get(..format.hex_bytes()).ok_or_else(too_short)?);
    Ok(match format {
        ElementFormat::Float(float) => Attribute::Float(float.decode(bits), ty),
        ElementFormat::Integer { .. } => Attribute::Integer((bits as i64).into(), ty),
    })
}
