//! The types of the builtin dialect.

use std::sync::Arc;

use tosaka_ir::module::{Attribute, Dim, FloatType, FunctionType, Type};

use super::cursor::{Cursor, Result};
use super::{Reader, unsupported};
use crate::limits::RANK;
use crate::mlir::tensor_of;

const INTEGER: u64 = 0;
const INDEX: u64 = 1;
const FUNCTION: u64 = 2;
const BF16: u64 = 3;
const F16: u64 = 4;
const F32: u64 = 5;
const F64: u64 = 6;
const F80: u64 = 7;
const F128: u64 = 8;
const COMPLEX: u64 = 9;
const MEMREF: u64 = 10;
const MEMREF_IN_SPACE: u64 = 11;
const NONE: u64 = 12;
const TENSOR: u64 = 13;
const ENCODED_TENSOR: u64 = 14;
const TUPLE: u64 = 15;
const UNRANKED_MEMREF: u64 = 16;
const UNRANKED_MEMREF_IN_SPACE: u64 = 17;
const UNRANKED_TENSOR: u64 = 18;
const VECTOR: u64 = 19;
const SCALABLE_VECTOR: u64 = 20;

/// The extent that stands for `?`.
const DYNAMIC: i64 = i64::MIN;

impl Reader<'_> {
    /// `code field*`
    pub fn builtin_type(&mut self, cursor: &mut Cursor) -> Result<Attribute> {
        Ok(Attribute::Type(match cursor.number()? {
            INDEX => Type::Index,
            BF16 => Type::Float(FloatType::Bf16),
            F16 => Type::Float(FloatType::F16),
            F32 => Type::Float(FloatType::F32),
            F64 => Type::Float(FloatType::F64),
            FUNCTION => {
                let (inputs, results) = (self.types(cursor)?, self.types(cursor)?);
                Type::Function(Arc::new(FunctionType { inputs, results }))
            }
            TENSOR => tensor_of(Some(shape(cursor)?), self.ty(cursor)?)?,
            UNRANKED_TENSOR => tensor_of(None, self.ty(cursor)?)?,
            code => {
                let text = self.type_text(code, cursor)?;
                return self.parse(&text);
            }
        }))
    }

    fn types(&mut self, cursor: &mut Cursor) -> Result<Vec<Type>> {
        cursor.list(|cursor| self.ty(cursor))
    }

    fn type_text(&mut self, code: u64, cursor: &mut Cursor) -> Result<String> {
        // A tensor's encoding and a memref's space are stored first, and written last.
        let last = match code {
            ENCODED_TENSOR | MEMREF_IN_SPACE | UNRANKED_MEMREF_IN_SPACE => {
                format!(", {}", self.attribute(cursor)?)
            }
            _ => String::new(),
        };
        Ok(match code {
            INTEGER => {
                let both = cursor.number()?;
                let prefix =
                    ["i", "si", "ui"].get(both as usize & 3).ok_or("an integer has no such signedness")?;
                format!("{prefix}{}", both >> 2)
            }
            F80 => "f80".into(),
            F128 => "f128".into(),
            NONE => "none".into(),
            COMPLEX => format!("complex<{}>", self.ty(cursor)?),
            TUPLE => {
                let types: Vec<_> = self.types(cursor)?.iter().map(Type::to_string).collect();
                format!("tuple<{}>", types.join(", "))
            }
            ENCODED_TENSOR => format!("tensor<{}{last}>", self.shaped(cursor, &[])?),
            MEMREF | MEMREF_IN_SPACE => {
                format!("memref<{}, {}{last}>", self.shaped(cursor, &[])?, self.attribute(cursor)?)
            }
            UNRANKED_MEMREF | UNRANKED_MEMREF_IN_SPACE => format!("memref<*x{}{last}>", self.ty(cursor)?),
            VECTOR => format!("vector<{}>", self.shaped(cursor, &[])?),
            SCALABLE_VECTOR => {
                let scalable = cursor.list(|cursor| Ok(cursor.byte()? != 0))?;
                format!("vector<{}>", self.shaped(cursor, &scalable)?)
            }
            _ => return unsupported(format!("it has a type with the unknown code {code}")),
        })
    }

    /// `shape type`, as in `2x?xf32`.
    fn shaped(&mut self, cursor: &mut Cursor, scalable: &[bool]) -> Result<String> {
        let extents = shape(cursor)?.into_iter().enumerate().map(|(axis, extent)| match extent {
            Some(extent) if scalable.get(axis) == Some(&true) => format!("[{extent}]x"),
            Some(extent) => format!("{extent}x"),
            None => "?x".into(),
        });
        Ok(format!("{}{}", extents.collect::<String>(), self.ty(cursor)?))
    }
}

/// `list<signed>`
fn shape(cursor: &mut Cursor) -> Result<Vec<Dim>> {
    let rank = cursor.index()?;
    if rank > RANK {
        return Err(format!("a type has more axes than the limit of {RANK}"));
    }
    cursor.repeat(rank, |cursor| match cursor.signed()? {
        DYNAMIC => Ok(None),
        extent => usize::try_from(extent).map(Some).map_err(|_| format!("a type has the extent {extent}")),
    })
}
