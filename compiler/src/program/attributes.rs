//! An op's parameters by name, as the op table spells them for text.

use std::fmt;

use tosaka_ir::module::{self, Dense, ElementFormat, Module, Operation, Type};
use tosaka_ir::{self as ir, Op};

/// The value of one of an op's [`Attributes`]. Numbers, arrays of integers and strings convert into it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Attribute {
    /// A flag, such as `per_channel`.
    Bool(bool),
    /// An axis, a zero point, or an element of an integer tensor.
    Int(i64),
    /// An element of a float tensor, such as `min_val`.
    Float(f64),
    /// A list, such as `stride` or `multiplier`.
    Ints(Vec<i64>),
    /// A keyword such as `DOUBLE_ROUND`, a type such as `i32`, or a variable's name.
    Text(String),
}

/// The parameters of an op, under the names that TOSA 1.0 gives them.
///
/// They include what TOSA writes as constant operands: zero points, shapes, `pad_const`, and the multipliers and
/// shifts of `rescale` and `mul`. A zero point is its true value: 140, not -116, on an unsigned side.
#[derive(Clone, Default, PartialEq)]
pub struct Attributes(Vec<(&'static str, Attribute)>);

impl Attributes {
    /// Each name with its value.
    pub fn iter(&self) -> impl Iterator<Item = (&'static str, &Attribute)> {
        self.0.iter().map(|(name, value)| (*name, value))
    }

    /// The value of `name`, if the op has such a parameter.
    pub fn get(&self, name: &str) -> Option<&Attribute> {
        self.iter().find(|&(known, _)| known == name).map(|(_, value)| value)
    }

    /// The value of `name`, if it is a flag.
    pub fn bool(&self, name: &str) -> Option<bool> {
        if let Attribute::Bool(value) = self.get(name)? { Some(*value) } else { None }
    }

    /// The value of `name`, if it is one integer.
    pub fn int(&self, name: &str) -> Option<i64> {
        if let Attribute::Int(value) = self.get(name)? { Some(*value) } else { None }
    }

    /// The value of `name`, if it is a float.
    pub fn float(&self, name: &str) -> Option<f64> {
        if let Attribute::Float(value) = self.get(name)? { Some(*value) } else { None }
    }

    /// The value of `name`, if it is a list.
    pub fn ints(&self, name: &str) -> Option<&[i64]> {
        if let Attribute::Ints(values) = self.get(name)? { Some(values) } else { None }
    }

    /// The value of `name`, if it is text.
    pub fn text(&self, name: &str) -> Option<&str> {
        if let Attribute::Text(text) = self.get(name)? { Some(text) } else { None }
    }

    /// Exports the op alone and reads its parameters back, so that no op is described a second time here.
    pub(crate) fn of<'a>(
        op: &Op,
        operands: impl IntoIterator<Item = &'a ir::TensorType>,
        results: impl IntoIterator<Item = &'a ir::TensorType>,
    ) -> Self {
        let kind = op.kind();
        if kind.fields().is_empty() {
            return Self::default();
        }
        let mut alone = ir::Program::default();
        let operands: Vec<_> = operands.into_iter().map(|ty| alone.graph.add_input(ty.clone())).collect();
        let results = results.into_iter().cloned();
        alone.graph.add_node(op.clone(), &operands, results, Vec::new(), ir::Location::Unknown);
        let module = ir::export(&alone);
        let Some(written) = module.root.descendants().find(|written| written.name == kind.name()) else {
            return Self::default();
        };
        let mut constants = written.operands[operands.len()..].iter();
        let read = |field: &ir::op::Field| {
            let value = match field.is_operand {
                true => constants.next().and_then(|&id| constant(&module, id)),
                false => attribute(written, field.name),
            };
            Some((field.name, unambiguous(op, field.name, value?)))
        };
        Self(kind.fields().iter().filter_map(read).collect())
    }
}

/// Text cannot tell a list of one from a number, and gives a zero point its tensor's type.
fn unambiguous(op: &Op, name: &str, written: Attribute) -> Attribute {
    match (op, name, written) {
        (Op::Rescale(rescale), "multiplier", _) => rescale.multiplier[..].into(),
        (Op::Rescale(rescale), "shift", _) => rescale.shift[..].into(),
        (Op::Rescale(rescale), "input_zp", _) => rescale.input_zp.into(),
        (Op::Rescale(rescale), "output_zp", _) => rescale.output_zp.into(),
        (Op::Custom(custom), "implementation_attrs", _) => {
            Attribute::Ints(custom.implementation_attrs.iter().map(|&byte| byte.into()).collect())
        }
        (_, _, Attribute::Float(_)) if name.ends_with("_zp") => Attribute::Int(0),
        (_, _, written) => written,
    }
}

fn attribute(written: &Operation, name: &str) -> Option<Attribute> {
    let Some(attribute) = written.attributes.get(name) else {
        // Text leaves this default out.
        return (name == "nan_mode").then(|| "PROPAGATE".into());
    };
    Some(match attribute {
        module::Attribute::Bool(value) => Attribute::Bool(*value),
        module::Attribute::Integer(value, _) => Attribute::Int(*value as i64),
        module::Attribute::Float(value, _) => Attribute::Float(*value),
        module::Attribute::Array(_, numbers) => Attribute::Ints(numbers.iter().map(|n| n.to_i64()).collect()),
        module::Attribute::Enum { case, .. } => Attribute::Text(case.clone()),
        module::Attribute::Type(ty) => Attribute::Text(ty.to_string()),
        module::Attribute::String(bytes) => Attribute::Text(String::from_utf8_lossy(bytes).into_owned()),
        _ => return None,
    })
}

/// A shape as a list, or the first element of a tensor.
fn constant(module: &Module, id: module::ValueId) -> Option<Attribute> {
    let definition = module.root.descendants().find(|op| op.results.contains(&id))?;
    let Dense { ty, bytes } = definition.attributes.get("values")?.as_dense()?;
    let format = ElementFormat::of(&ty.as_tensor()?.element)?;
    let mut elements = bytes.chunks(format.bytes()).map(|element| format.read(element));
    Some(match (module.values.ty(id), format) {
        (&Type::Shape(rank), _) => Attribute::Ints(elements.cycle().take(rank).map(|n| n as i64).collect()),
        (_, ElementFormat::Float(float)) => Attribute::Float(float.decode(elements.next()?)),
        _ => Attribute::Int(elements.next()? as i64),
    })
}

impl fmt::Debug for Attributes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.iter()).finish()
    }
}

/// As Rust would write the value: `true`, `-3`, `0.5`, `[1, 1]` or `"i32"`.
impl fmt::Display for Attribute {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bool(value) => write!(f, "{value}"),
            Self::Int(value) => write!(f, "{value}"),
            Self::Float(value) => write!(f, "{value:?}"),
            Self::Ints(values) => write!(f, "{values:?}"),
            Self::Text(text) => write!(f, "{text:?}"),
        }
    }
}

macro_rules! conversions {
    ($($from:ty => $variant:ident),*) => {$(
        impl From<$from> for Attribute {
            fn from(value: $from) -> Self {
                Self::$variant(value.into())
            }
        }
    )*};
}

conversions!(bool => Bool, i8 => Int, i32 => Int, i64 => Int, f32 => Float, f64 => Float, &str => Text, String => Text);

/// No parameter can be as large as `i64::MAX`, so what saturates is still refused.
impl From<usize> for Attribute {
    fn from(value: usize) -> Self {
        Self::Int(value.try_into().unwrap_or(i64::MAX))
    }
}

macro_rules! lists {
    ($($integer:ty),*) => {$(
        impl From<&[$integer]> for Attribute {
            fn from(values: &[$integer]) -> Self {
                Self::Ints(values.iter().map(|&value| (value as i128).min(i64::MAX.into()) as i64).collect())
            }
        }

        impl<const N: usize> From<[$integer; N]> for Attribute {
            fn from(values: [$integer; N]) -> Self {
                values[..].into()
            }
        }

        impl From<Vec<$integer>> for Attribute {
            fn from(values: Vec<$integer>) -> Self {
                values[..].into()
            }
        }
    )*};
}

lists!(i32, i64, usize);
