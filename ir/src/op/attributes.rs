//! Parameters that text holds as attributes.

use super::Offsets;
use super::codec::{Codec, Reader, Refusal, Site};
use super::storage::{dense_of, element_type, scalar_of, tensor_of};
use crate::module::{Attribute, Type};
use crate::{Number, Scalar, Shape, Tensor};

/// An attribute that must be given.
pub(super) struct Required;

/// An attribute that may be left out.
pub(super) struct DefaultsTo<T>(pub T);

/// A list of axes, which unlike every other list is of `i32`.
pub(super) struct Permutation;

impl<T: AttributeValue> Codec<T> for Required {
    fn read(&self, name: &str, reader: &mut Reader) -> Result<T, Refusal> {
        let attribute =
            reader.site.attributes.get(name).ok_or_else(|| format!("attribute '{name}' is missing"))?;
        T::read(attribute, &reader.site).map_err(|refusal| match refusal {
            Refusal::Invalid(why) => Refusal::Invalid(format!("attribute '{name}' {why}")),
            unsupported => unsupported,
        })
    }

    fn attribute(&self, value: &T, site: &Site) -> Option<Attribute> {
        Some(value.write(site))
    }
}

impl<T: AttributeValue + Copy + PartialEq> Codec<T> for DefaultsTo<T> {
    fn read(&self, name: &str, reader: &mut Reader) -> Result<T, Refusal> {
        if reader.site.attributes.contains_key(name) { Required.read(name, reader) } else { Ok(self.0) }
    }

    fn attribute(&self, value: &T, site: &Site) -> Option<Attribute> {
        (*value != self.0).then(|| value.write(site))
    }
}

impl Codec<Shape> for Permutation {
    fn read(&self, name: &str, reader: &mut Reader) -> Result<Shape, Refusal> {
        Required.read(name, reader)
    }

    fn attribute(&self, axes: &Shape, _: &Site) -> Option<Attribute> {
        Some(array(32, axes.iter().map(|&axis| axis as i64)))
    }
}

/// A fault from `read` completes the sentence "attribute 'name' ...".
pub(super) trait AttributeValue: Sized {
    fn read(attribute: &Attribute, site: &Site) -> Result<Self, Refusal>;
    fn write(&self, site: &Site) -> Attribute;
}

/// An enum whose cases are words in text.
pub(super) trait Keyword: Copy + PartialEq + 'static {
    const ATTRIBUTE: &str;
    const CASES: &[(Self, &str)];
}

impl<T: Keyword> AttributeValue for T {
    fn read(attribute: &Attribute, _: &Site) -> Result<Self, Refusal> {
        let word = match attribute {
            Attribute::Enum { case, .. } => Some(case.clone()),
            other => other.text(),
        };
        let case = T::CASES.iter().find(|(_, known)| Some(*known) == word.as_deref());
        case.map(|&(case, _)| case).ok_or_else(|| {
            let words: Vec<_> = T::CASES.iter().map(|&(_, word)| word).collect();
            let found = word.map(|word| format!(", found {word}")).unwrap_or_default();
            must_be(&(words.join(" or ") + &found))
        })
    }

    fn write(&self, _: &Site) -> Attribute {
        let case = T::CASES.iter().filter(|(case, _)| case == self).map(|&(_, word)| word).collect();
        Attribute::Enum { name: T::ATTRIBUTE.into(), case }
    }
}

impl AttributeValue for bool {
    fn read(attribute: &Attribute, _: &Site) -> Result<Self, Refusal> {
        match attribute {
            Attribute::Bool(value) => Ok(*value),
            Attribute::Integer(value, Type::Integer { bits: 1, .. }) => Ok(*value != 0),
            _ => Err(must_be("true or false")),
        }
    }

    fn write(&self, _: &Site) -> Attribute {
        Attribute::Bool(*self)
    }
}

impl AttributeValue for usize {
    fn read(attribute: &Attribute, _: &Site) -> Result<Self, Refusal> {
        let Attribute::Integer(value, _) = attribute else { return Err(must_be("an integer")) };
        Self::try_from(*value).map_err(|_| must_be(&format!("at least 0, found {value}")))
    }

    fn write(&self, _: &Site) -> Attribute {
        Attribute::Integer(*self as i128, Type::signless(32))
    }
}

impl AttributeValue for Offsets {
    fn read(attribute: &Attribute, _: &Site) -> Result<Self, Refusal> {
        let Attribute::Array(Type::Integer { .. }, numbers) = attribute else {
            return Err(must_be("an array of integers, such as array<i64: 1, 1>"));
        };
        let values: Self = numbers.iter().map(|number| number.to_i64()).collect();
        match values.iter().find(|&&value| i32::try_from(value).is_err()) {
            Some(value) => Err(must_be(&format!("within 32 bits, found {value}"))),
            None => Ok(values),
        }
    }

    fn write(&self, _: &Site) -> Attribute {
        array(64, self.iter().copied())
    }
}

impl AttributeValue for Shape {
    fn read(attribute: &Attribute, site: &Site) -> Result<Self, Refusal> {
        let values = <Offsets as AttributeValue>::read(attribute, site)?;
        Ok(non_negative(&values)?)
    }

    fn write(&self, _: &Site) -> Attribute {
        array(64, self.iter().map(|&value| value as i64))
    }
}

impl AttributeValue for Scalar {
    fn read(attribute: &Attribute, _: &Site) -> Result<Self, Refusal> {
        let Attribute::Type(ty) = attribute else { return Err(must_be("a type")) };
        scalar_of(ty)
    }

    fn write(&self, _: &Site) -> Attribute {
        Attribute::Type(element_type(*self))
    }
}

/// A number of the result's element type.
impl AttributeValue for Number {
    fn read(attribute: &Attribute, site: &Site) -> Result<Self, Refusal> {
        let element = site.result.unwrap_or(Scalar::I64);
        match attribute {
            Attribute::Float(value, _) if element.is_float() => Ok(Self::float(element.round(*value))),
            // A signless 200 and -56 are the same eight bits.
            Attribute::Integer(value, Type::Integer { bits, .. })
                if !element.is_float() && *bits == element.bits() =>
            {
                Ok(Self::Int(element.wrap(*value as i64)))
            }
            Attribute::Integer(_, ty) | Attribute::Float(_, ty) => {
                Err(must_be(&format!("of the element type {element}, found {ty}")))
            }
            _ => Err(must_be(&format!("a number of type {element}"))),
        }
    }

    fn write(&self, site: &Site) -> Attribute {
        let ty = element_type(site.result.unwrap_or(Scalar::I64));
        match self {
            Self::Int(value) => Attribute::Integer((*value).into(), ty),
            Self::Float(_) => Attribute::Float(self.to_f64(), ty),
        }
    }
}

impl AttributeValue for String {
    fn read(attribute: &Attribute, _: &Site) -> Result<Self, Refusal> {
        attribute.text().ok_or_else(|| must_be("a name"))
    }

    fn write(&self, _: &Site) -> Attribute {
        Attribute::String(self.clone().into_bytes())
    }
}

impl AttributeValue for Vec<u8> {
    fn read(attribute: &Attribute, _: &Site) -> Result<Self, Refusal> {
        let Attribute::String(bytes) = attribute else { return Err(must_be("a string")) };
        Ok(bytes.clone())
    }

    fn write(&self, _: &Site) -> Attribute {
        Attribute::String(self.clone())
    }
}

/// Elements of the result's type.
impl AttributeValue for Tensor {
    fn read(attribute: &Attribute, site: &Site) -> Result<Self, Refusal> {
        tensor_of(attribute, site.result)
    }

    fn write(&self, _: &Site) -> Attribute {
        dense_of(self)
    }
}

pub(super) fn non_negative(values: &[i64]) -> Result<Shape, String> {
    let converted: Result<Shape, _> = values.iter().map(|&value| usize::try_from(value)).collect();
    converted.map_err(|_| format!("must not be negative, found {values:?}"))
}

fn array(bits: u32, values: impl Iterator<Item = i64>) -> Attribute {
    Attribute::Array(Type::signless(bits), values.map(Number::Int).collect())
}

fn must_be(what: &str) -> Refusal {
    Refusal::Invalid(format!("must be {what}"))
}
