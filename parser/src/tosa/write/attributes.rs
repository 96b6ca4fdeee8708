//! MLIR's attributes, as the fields of an operator's attribute table.

use tosaka_ir::module::{Attribute, ElementFormat, Operation, Type};

use super::data::type_code;
use super::{Stored, Writer, Written};
use crate::tosa::attributes::Kind;
use crate::tosa::operators::Fields;

impl Writer<'_> {
    /// `graphs` are the names of the op's regions.
    pub fn attributes(
        &mut self,
        op: &Operation,
        fields: Fields,
        graphs: Vec<String>,
    ) -> Result<Written, String> {
        let (mut stored, mut graphs) = (Vec::new(), graphs.into_iter());
        for (place, &(name, kind)) in fields.iter().enumerate() {
            let field = match (kind, op.attributes.get(name)) {
                (Kind::Graph, _) => graphs.next().map(|graph| self.string(&graph)),
                // MLIR leaves out a default, which is the first case. The file's own default is no case at all.
                (Kind::Enum(_), None) => Some(Stored::Word(1)),
                (_, None) => None,
                (_, Some(attribute)) => {
                    Some(self.field(kind, attribute).map_err(|why| format!("'{name}': {why}"))?)
                }
            };
            stored.extend(field.map(|field| ((place, name), field)));
        }
        Ok(self.table(&stored))
    }

    fn field(&mut self, kind: Kind, attribute: &Attribute) -> Result<Stored, String> {
        let no_form = || format!("the file has no form for {attribute}");
        Ok(match (kind, attribute) {
            (Kind::Integer, &Attribute::Integer(value, _)) => Stored::Word(value as u32),
            (Kind::Extents | Kind::Axes, Attribute::Array(_, numbers)) => {
                self.integers(numbers.iter().map(|number| number.to_i64()))?
            }
            (Kind::Flag | Kind::Hint, &Attribute::Bool(flag)) => Stored::Byte(flag.into()),
            (Kind::Text, Attribute::String(bytes)) => self.data(bytes),
            (Kind::ElementType, Attribute::Type(ty)) => Stored::Word(type_code(ty)?),
            (Kind::Element, Attribute::Integer(value, ty)) => {
                let format = ElementFormat::of(ty).ok_or_else(no_form)?;
                self.data(&value.to_le_bytes()[..format.hex_bytes()])
            }
            (Kind::Element, &Attribute::Float(value, Type::Float(float))) => {
                self.data(&float.encode(value).to_le_bytes()[..ElementFormat::Float(float).hex_bytes()])
            }
            (Kind::Enum(cases), Attribute::Enum { case, .. }) => {
                Stored::Word(cases.iter().position(|known| known == case).ok_or_else(no_form)? as u32 + 1)
            }
            _ => return Err(no_form()),
        })
    }
}
