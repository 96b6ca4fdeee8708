//! MLIR's attributes.

use std::sync::Arc;

use indexmap::IndexMap;

use super::Type;
use crate::Number;

pub type Attributes = IndexMap<String, Attribute>;

#[derive(Clone, Debug, PartialEq)]
pub enum Attribute {
    Unit,
    Bool(bool),
    /// A signless value is sign-extended, so `255 : i8` is -1.
    Integer(i128, Type),
    /// Already rounded to its type.
    Float(f64, Type),
    /// MLIR's strings are bytes, and need not be UTF-8.
    String(Vec<u8>),
    Type(Type),
    /// `@name`.
    Symbol(String),
    /// `[a, b]`.
    List(Vec<Attribute>),
    /// `array<i64: 1, 2>`.
    Array(Type, Vec<Number>),
    Dictionary(Attributes),
    Dense(Dense),
    Resource(Box<Resource>),
    /// `#tosa.rounding_mode<DOUBLE_ROUND>`, which custom syntax writes as a bare word.
    Enum {
        name: String,
        case: String,
    },
    /// `#tosa.conv_quant<input_zp = 1, weight_zp = 2>` and its kin, from before TOSA 1.0.
    Record {
        name: String,
        fields: Vec<(String, i64)>,
    },
    /// An attribute that tosaka only carries along, as its text.
    Other(Arc<str>),
}

impl Attribute {
    /// An integer, if it fits.
    pub fn as_int(&self) -> Option<i64> {
        if let Self::Integer(value, _) = self { i64::try_from(*value).ok() } else { None }
    }

    pub fn as_float(&self) -> Option<f64> {
        if let Self::Float(value, _) = self { Some(*value) } else { None }
    }

    /// A string, if it is UTF-8.
    pub fn as_str(&self) -> Option<&str> {
        if let Self::String(bytes) = self { str::from_utf8(bytes).ok() } else { None }
    }

    /// The text of a string or a symbol.
    pub fn text(&self) -> Option<String> {
        match self {
            Self::String(bytes) => Some(String::from_utf8_lossy(bytes).into_owned()),
            Self::Symbol(name) => Some(name.clone()),
            _ => None,
        }
    }

    /// The elements of a `dense`, or of a `dense_resource` whose data is in the file.
    pub fn as_dense(&self) -> Option<&Dense> {
        match self {
            Self::Dense(dense) => Some(dense),
            Self::Resource(resource) => resource.elements.as_ref(),
            _ => None,
        }
    }

    /// The enum whose cases a tosa op's custom syntax writes as bare words under this key.
    pub fn enum_name(key: &str) -> Option<&'static str> {
        match key {
            "rounding_mode" => Some("tosa.rounding_mode"),
            "nan_mode" => Some("tosa.nan_mode"),
            "mode" => Some("tosa.resize_mode"),
            "block_size" => Some("tosa.block_size"),
            _ => None,
        }
    }
}

/// The elements of a constant, whichever literal form they were written in.
#[derive(Clone, Debug, PartialEq)]
pub struct Dense {
    /// A shaped type with static extents.
    pub ty: Type,
    /// Laid out as in [`crate::Tensor`], with `index` as `i64`: every element, or one for a splat.
    pub bytes: Arc<Vec<u8>>,
}

/// `dense_resource<key> : type`.
#[derive(Clone, Debug, PartialEq)]
pub struct Resource {
    pub key: String,
    pub ty: Type,
    /// `None` if the constant was elided.
    pub blob: Option<Blob>,
    /// The blob's meaning, where the element type has an [`super::ElementFormat`].
    pub elements: Option<Dense>,
}

/// A resource's data, as the file holds it.
#[derive(Clone, Debug, PartialEq)]
pub struct Blob {
    pub alignment: u32,
    pub bytes: Arc<Vec<u8>>,
}
