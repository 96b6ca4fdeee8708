//! An operator's options as attributes.

use tosaka_ir::module::{Attribute, Attributes, FloatType, Type};

use super::builtins::{self, Kind};
use super::schema::operator;
use super::types::element_type;
use crate::binary::string;
use crate::flatbuffer::{Field, Number, Result, Table};

pub(super) fn read(operator: Table, name: &str) -> Result<Attributes> {
    let mut attributes = Attributes::new();
    let first = builtins::options(name).map(|found| (found, operator::OPTIONS_TAG, operator::OPTIONS));
    let later =
        builtins::later_options(name).map(|found| (found, operator::OPTIONS_2_TAG, operator::OPTIONS_2));
    let Some(((tag, fields), tag_field, field)) = first.or(later) else { return Ok(attributes) };
    let table = match operator.number(tag_field, 0_u8)? {
        found if found == tag => operator.table(field)?,
        // The runtimes take the options of another operator for none.
        _ => None,
    };
    for (place, &(key, kind)) in fields.iter().enumerate() {
        attributes.extend(option(table, (place, key), kind)?.map(|value| (key.into(), value)));
    }
    attributes.sort_keys();
    Ok(attributes)
}

/// The bytes that only a custom operator's own kernel understands.
pub(super) fn custom(operator: Table) -> Result<Attribute> {
    let bytes = match operator.number(operator::LARGE_OFFSET, 0_u64)? {
        0 | 1 => operator.bytes(operator::CUSTOM_OPTIONS)?,
        offset => operator.file().range(offset, operator.number(operator::LARGE_SIZE, 0)?)?,
    };
    let digits: String = bytes.iter().map(|byte| format!("{byte:02X}")).collect();
    Ok(Attribute::Other(format!("#tfl<const_bytes : \"0x{digits}\">").into()))
}

fn option(table: Option<Table>, field: Field, kind: Kind) -> Result<Option<Attribute>> {
    let float = |value: f32| Attribute::Float(value.into(), Type::Float(FloatType::F32));
    let case = |cases: &[&'static str]| {
        let code = number(table, field, 0_u8)?;
        cases
            .get(usize::from(code))
            .copied()
            .ok_or_else(|| format!("'{}' has the unknown value {code}", field.1))
    };
    Ok(match kind {
        Kind::Int(default) => {
            Some(Attribute::Integer(number(table, field, default)?.into(), Type::signless(32)))
        }
        Kind::Flag(default) => Some(Attribute::Bool(number(table, field, default)?)),
        Kind::Float => Some(float(number(table, field, 0.0)?)),
        Kind::Ints => list(table, field, |value: i32| Attribute::Integer(value.into(), Type::signless(64)))?,
        Kind::Floats => list(table, field, float)?,
        Kind::Text => Some(string(&table.map(|table| table.string(field)).transpose()?.unwrap_or_default())),
        Kind::Word(cases) => Some(string(case(cases)?)),
        Kind::Case(name, cases) => Some(Attribute::Other(format!("#tfl<{name} {}>", case(cases)?).into())),
        Kind::BiasType => match number(table, field, 0)? {
            0 => None,
            code => Some(Attribute::Type(element_type(code)?)),
        },
        Kind::Retired => None,
    })
}

/// Without a table the runtimes take zero, whatever the field's default.
fn number<T: Number + Default>(table: Option<Table>, field: Field, default: T) -> Result<T> {
    table.map_or(Ok(T::default()), |table| table.number(field, default))
}

fn list<T: Number>(
    table: Option<Table>,
    field: Field,
    item: impl Fn(T) -> Attribute,
) -> Result<Option<Attribute>> {
    let Some(table) = table else { return Ok(None) };
    let numbers = table.numbers(field)?;
    table.file().spend(numbers.len() * size_of::<Attribute>())?;
    Ok(Some(Attribute::List(numbers.into_iter().map(item).collect())))
}
