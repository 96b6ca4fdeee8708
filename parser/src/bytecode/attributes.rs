//! The attributes of the builtin dialect.

use tosaka_ir::Number;
use tosaka_ir::module::{Attribute, Attributes, Dense, ElementFormat, Signedness, Type};

use super::cursor::{Cursor, Result};
use super::{Reader, unsupported};
use crate::mlir::{DenseLayout, excerpt, is_other_float};

const LIST: u64 = 0;
const DICTIONARY: u64 = 1;
const STRING: u64 = 2;
const TYPED_STRING: u64 = 3;
const SYMBOL: u64 = 4;
const NESTED_SYMBOL: u64 = 5;
const TYPE: u64 = 6;
const UNIT: u64 = 7;
const INTEGER: u64 = 8;
const FLOAT: u64 = 9;
const RESOURCE: u64 = 16;
const ARRAY: u64 = 17;
const DENSE: u64 = 18;
const DENSE_STRINGS: u64 = 19;
const SPARSE: u64 = 20;
const DISTINCT: u64 = 21;

impl Reader<'_> {
    /// `code field*`. `index` is the attribute's own.
    pub fn builtin_attribute(&mut self, index: usize, cursor: &mut Cursor) -> Result<Attribute> {
        Ok(match cursor.number()? {
            LIST => Attribute::List(cursor.list(|cursor| self.attribute(cursor))?),
            DICTIONARY => {
                let mut entries = Attributes::new();
                cursor.list(|cursor| add(&mut entries, self.name(cursor)?, self.attribute(cursor)?))?;
                Attribute::Dictionary(entries)
            }
            STRING => self.string(cursor)?,
            TYPED_STRING => {
                Attribute::Other(format!("{} : {}", self.string(cursor)?, self.ty(cursor)?).into())
            }
            SYMBOL => Attribute::Symbol(self.name(cursor)?),
            NESTED_SYMBOL => {
                let root = Attribute::Symbol(self.name(cursor)?);
                let path = cursor.list(|cursor| Ok(format!("::{}", self.attribute(cursor)?)))?;
                self.parse(&format!("{root}{}", path.concat()))?
            }
            TYPE => Attribute::Type(self.ty(cursor)?),
            UNIT => Attribute::Unit,
            INTEGER | FLOAT => self.number(cursor)?,
            RESOURCE => {
                let ty = self.ty(cursor)?;
                self.resources.attribute(&mut self.budget, ty, cursor.index()?)?
            }
            ARRAY => self.array(cursor)?,
            DENSE => self.dense(cursor)?,
            DENSE_STRINGS => return unsupported("it has a constant of strings".into()),
            SPARSE => return unsupported("it has a sparse constant".into()),
            DISTINCT => {
                let inner = self.attribute(cursor)?;
                self.parse(&format!("distinct[{index}]<{inner}>"))?
            }
            code => self.location_attribute(code, cursor)?,
        })
    }

    fn string(&mut self, cursor: &mut Cursor) -> Result<Attribute> {
        let bytes = self.names.string(cursor)?;
        self.budget.spend(bytes.len())?;
        Ok(Attribute::String(bytes.into()))
    }

    /// `attribute`, which is a string.
    pub fn string_attribute(&mut self, cursor: &mut Cursor) -> Result<Vec<u8>> {
        match self.attribute(cursor)? {
            Attribute::String(bytes) => Ok(bytes),
            other => Err(format!("expected a string, found `{}`", excerpt(&other.to_string()))),
        }
    }

    fn name(&mut self, cursor: &mut Cursor) -> Result<String> {
        String::from_utf8(self.string_attribute(cursor)?).map_err(|_| "a name is not UTF-8".into())
    }

    /// `type bits`
    fn number(&mut self, cursor: &mut Cursor) -> Result<Attribute> {
        let ty = self.ty(cursor)?;
        let width =
            width(&ty).ok_or_else(|| format!("a number cannot be of `{}`", excerpt(&ty.to_string())))?;
        let bits = bits(cursor, width)?;
        let Some(format) = ElementFormat::of(&ty) else {
            return self.parse(&match ty {
                Type::Integer { signedness: Signedness::Signless | Signedness::Signed, bits: 65..=128 } => {
                    format!("{} : {ty}", (bits << (128 - width)) as i128 >> (128 - width))
                }
                _ => format!("0x{bits:X} : {ty}"),
            });
        };
        let bits = format.read(&(bits as u64).to_le_bytes());
        Ok(match format {
            ElementFormat::BOOL => Attribute::Bool(bits != 0),
            ElementFormat::Float(float) => Attribute::Float(float.decode(bits), ty),
            _ if format.is_signed_integer() => Attribute::Integer((bits as i64).into(), ty),
            _ => Attribute::Integer(bits.into(), ty),
        })
    }

    /// `type count size byte*`
    fn array(&mut self, cursor: &mut Cursor) -> Result<Attribute> {
        let (element, count, bytes) = (self.ty(cursor)?, cursor.index()?, cursor.sized()?.rest());
        let format =
            ElementFormat::of(&element).ok_or("the elements of an array must be integers or floats")?;
        if count.checked_mul(format.hex_bytes()) != Some(bytes.len()) {
            return Err(format!("an array of {count} elements has {} bytes", bytes.len()));
        }
        self.budget.spend(count.saturating_mul(size_of::<Number>()))?;
        let numbers = bytes.chunks(format.hex_bytes()).map(|bytes| match format {
            ElementFormat::Float(float) => Number::float(float.decode(format.read(bytes))),
            ElementFormat::Integer { .. } => Number::Int(format.read(bytes) as i64),
        });
        Ok(Attribute::Array(element, numbers.collect()))
    }

    /// `type size byte*`, with the bytes of a hexadecimal string in text.
    fn dense(&mut self, cursor: &mut Cursor) -> Result<Attribute> {
        let (ty, bytes) = (self.ty(cursor)?, cursor.sized()?.rest());
        let Some(layout) = DenseLayout::of(&ty)? else {
            return self.parse(&format!("dense<\"0x{}\"> : {ty}", hex(bytes)));
        };
        // As text, the elements are lists within lists.
        self.entries.reach(layout.shape().len())?;
        Ok(Attribute::Dense(Dense { bytes: layout.elements(bytes.into())?, ty }))
    }
}

pub(super) fn add(entries: &mut Attributes, key: String, value: Attribute) -> Result<()> {
    if key.is_empty() {
        return Err("an attribute's name may not be empty".into());
    }
    if entries.contains_key(&key) {
        return Err(format!("the attribute {:?} is given twice", excerpt(&key)));
    }
    entries.insert(key, value);
    Ok(())
}

pub(super) fn hex(bytes: &[u8]) -> String {
    let digit = |half: u8| char::from(b"0123456789ABCDEF"[usize::from(half)]);
    bytes.iter().flat_map(|byte| [digit(byte >> 4), digit(byte & 15)]).collect()
}

/// The bits in a number of this type.
fn width(ty: &Type) -> Option<u32> {
    match ty {
        Type::Integer { bits, .. } => Some(*bits),
        Type::Index => Some(64),
        Type::Float(float) => Some(float.bits()),
        // Such a name has the width first, as in `f8E5M2`. That of `tf32` is 19, which is stored alike.
        Type::Other(name) if is_other_float(name) => name.split(['f', 'E']).nth(1)?.parse().ok(),
        _ => None,
    }
}

/// `byte | signed | list<signed>`, by the width.
fn bits(cursor: &mut Cursor, width: u32) -> Result<u128> {
    let word = |cursor: &mut Cursor| Ok(u128::from(cursor.signed()? as u64));
    match width {
        0..=8 => cursor.byte().map(u128::from),
        9..=64 => word(cursor),
        _ => match cursor.list(word)?[..] {
            [low] => Ok(low),
            [low, high] => Ok(high << 64 | low),
            _ => Err("a number must have 1 to 128 bits".into()),
        },
    }
}
