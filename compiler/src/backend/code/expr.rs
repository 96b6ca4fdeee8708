//! Expressions. Index arithmetic is simplified as it is built, so kernels need no special cases for
//! extents of one or offsets of zero.

use std::ops;
use std::rc::Rc;

use tosaka_ir::{Number, Scalar};

use super::{Type, machine_type};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Expr(Rc<(Type, Kind)>);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Constant(Number),
    /// The name only helps the reader; the number tells variables apart.
    Variable(&'static str, u32),
    Unary(Unary, Expr),
    Binary(Binary, Expr, Expr),
    Compare(Compare, Expr, Expr),
    Select(Expr, Expr, Expr),
    /// Integers wrap and floats round. A float converted to an integer must be a whole number in range.
    Convert(Expr),
    /// The same 32 bits as a float or as an integer.
    Reinterpret(Expr),
    Load(Expr),
    /// An integer made of the bytes at an address that is only known to be a multiple of the number.
    LoadUnaligned(Expr, usize),
    Intrinsic(String, Vec<Expr>),
    /// A call of a function that the user supplies.
    External(String, Vec<Expr>),
}

/// Functions of a float.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Unary {
    Abs,
    Ceil,
    Floor,
    RoundEven,
    Sqrt,
    Exp,
    Log,
    Sin,
    Cos,
    Tanh,
    Erf,
}

/// Both operands have the result's type, except that an index can be added to a pointer.
/// Integers wrap. Shift amounts are less than the width, and integer quotients must exist.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Binary {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    Pow,
    And,
    Or,
    Xor,
    Shl,
    Shr,
    UnsignedShr,
    /// `a < b ? a : b`, so a NaN on either side gives `b`.
    Min,
    /// `a > b ? a : b`, so a NaN on either side gives `b`.
    Max,
}

/// False if either side is NaN.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Compare {
    Equal,
    Greater,
    GreaterEqual,
}

impl Expr {
    pub fn new(ty: Type, kind: Kind) -> Self {
        Self(Rc::new((ty, kind)))
    }

    pub fn constant(scalar: Scalar, value: Number) -> Self {
        Self::new(Type::Scalar(scalar), Kind::Constant(value))
    }

    pub fn of(scalar: Scalar, value: i64) -> Self {
        Self::constant(scalar, Number::of(scalar, value))
    }

    pub fn i32(value: i64) -> Self {
        Self::of(Scalar::I32, Scalar::I32.wrap(value))
    }

    pub fn index(value: i64) -> Self {
        Self::new(Type::Index, Kind::Constant(Number::Int(value)))
    }

    pub fn intrinsic(ty: Type, name: impl Into<String>, arguments: impl IntoIterator<Item = Expr>) -> Self {
        Self::new(ty, Kind::Intrinsic(name.into(), arguments.into_iter().collect()))
    }

    pub fn ty(&self) -> Type {
        self.0.0
    }

    pub fn kind(&self) -> &Kind {
        &self.0.1
    }

    /// The type of a scalar, of a vector's lanes, or of what a pointer points at.
    pub fn element(&self) -> Scalar {
        match self.ty() {
            Type::Scalar(element) | Type::Pointer { element, .. } => element,
            Type::Vector(vector) => vector.element,
            other => unreachable!("{other:?} has no elements"),
        }
    }

    pub fn as_int(&self) -> Option<i64> {
        match self.kind() {
            Kind::Constant(Number::Int(value)) => Some(*value),
            _ => None,
        }
    }

    /// Which variable this is, if it is one.
    pub fn number(&self) -> Option<u32> {
        match self.kind() {
            Kind::Variable(_, number) => Some(*number),
            _ => None,
        }
    }

    pub fn load(&self) -> Self {
        Self::new(Type::Scalar(self.element()), Kind::Load(self.clone()))
    }

    pub fn load_unaligned(&self, scalar: Scalar) -> Self {
        self.load_aligned_to(self.element().bytes(), scalar)
    }

    pub fn load_aligned_to(&self, alignment: usize, scalar: Scalar) -> Self {
        Self::new(Type::Scalar(scalar), Kind::LoadUnaligned(self.clone(), alignment.min(scalar.bytes())))
    }

    pub fn convert(&self, ty: Type) -> Self {
        match (self.as_int(), ty) {
            _ if self.ty() == ty => self.clone(),
            (Some(value), Type::Index) => Self::index(value),
            (Some(value), Type::Scalar(scalar)) if !scalar.is_float() => Self::of(scalar, scalar.wrap(value)),
            (Some(value), Type::Scalar(scalar)) if i32::try_from(value).is_ok() => Self::of(scalar, value),
            _ => Self::new(ty, Kind::Convert(self.clone())),
        }
    }

    pub fn to(&self, scalar: Scalar) -> Self {
        self.convert(Type::Scalar(machine_type(scalar)))
    }

    pub fn compare(&self, how: Compare, other: impl Into<Expr>) -> Self {
        let (other, ty) = (other.into(), Type::Scalar(Scalar::Bool));
        if self.is_same_integer(&other) {
            return Self::of(Scalar::Bool, (how != Compare::Greater).into());
        }
        let (Some(a), Some(b)) = (self.as_int(), other.as_int()) else {
            return Self::new(ty, Kind::Compare(how, self.clone(), other));
        };
        let holds = match how {
            Compare::Equal => a == b,
            Compare::Greater => a > b,
            Compare::GreaterEqual => a >= b,
        };
        Self::of(Scalar::Bool, holds.into())
    }

    /// Whether this index is in `0..end`.
    pub fn is_below(&self, end: impl Into<Expr>) -> Self {
        let below = end.into().compare(Compare::Greater, self);
        self.compare(Compare::GreaterEqual, 0).binary(Binary::And, below)
    }

    pub fn select(&self, then: Expr, otherwise: Expr) -> Self {
        match self.as_int() {
            Some(0) => otherwise,
            Some(_) => then,
            None if then == otherwise => then,
            None => Self::new(then.ty(), Kind::Select(self.clone(), then, otherwise)),
        }
    }

    pub fn min(&self, other: impl Into<Expr>) -> Self {
        self.binary(Binary::Min, other)
    }

    pub fn max(&self, other: impl Into<Expr>) -> Self {
        self.binary(Binary::Max, other)
    }

    pub fn binary(&self, op: Binary, other: impl Into<Expr>) -> Self {
        let other = other.into();
        debug_assert!(self.ty() == other.ty() || other.ty() == Type::Index, "{self:?} {op:?} {other:?}");
        let simpler = match other.ty() {
            _ if matches!(op, Binary::Min | Binary::Max) && self.is_same_integer(&other) => {
                Some(other.clone())
            }
            Type::Index => simplify_index(op, self, &other),
            Type::Scalar(Scalar::Bool) if op == Binary::And => {
                self.as_int().map(|holds| if holds == 0 { self } else { &other }.clone())
            }
            _ => None,
        };
        simpler.unwrap_or_else(|| Self::new(self.ty(), Kind::Binary(op, self.clone(), other)))
    }

    /// This index or pointer as a variable part and a constant that is added to it.
    pub fn split_offset(&self) -> (&Expr, i64) {
        match self.kind() {
            Kind::Binary(Binary::Add, base, offset) if offset.ty() == Type::Index => {
                offset.as_int().map_or((self, 0), |offset| (base, offset))
            }
            _ => (self, 0),
        }
    }

    /// Compilers warn when an integer is compared with itself.
    fn is_same_integer(&self, other: &Expr) -> bool {
        self == other && !matches!(self.ty(), Type::Scalar(scalar) if scalar.is_float())
    }

    /// Calls `action` on this expression and on every part of it.
    pub fn visit(&self, action: &mut impl FnMut(&Expr)) {
        action(self);
        match self.kind() {
            Kind::Constant(_) | Kind::Variable(..) => {}
            Kind::Unary(_, a)
            | Kind::Convert(a)
            | Kind::Reinterpret(a)
            | Kind::Load(a)
            | Kind::LoadUnaligned(a, _) => a.visit(action),
            Kind::Binary(_, a, b) | Kind::Compare(_, a, b) => {
                [a, b].iter().for_each(|part| part.visit(action))
            }
            Kind::Select(a, b, c) => [a, b, c].iter().for_each(|part| part.visit(action)),
            Kind::Intrinsic(_, arguments) | Kind::External(_, arguments) => {
                arguments.iter().for_each(|part| part.visit(action))
            }
        }
    }

    /// The same operation on what `change` makes of each operand.
    pub fn map(&self, mut change: impl FnMut(&Expr) -> Expr) -> Self {
        let mut kind = self.kind().clone();
        let operands = match &mut kind {
            Kind::Constant(_) | Kind::Variable(..) => return self.clone(),
            Kind::Unary(_, a)
            | Kind::Convert(a)
            | Kind::Reinterpret(a)
            | Kind::Load(a)
            | Kind::LoadUnaligned(a, _) => vec![a],
            Kind::Binary(_, a, b) | Kind::Compare(_, a, b) => vec![a, b],
            Kind::Select(a, b, c) => vec![a, b, c],
            Kind::Intrinsic(_, arguments) | Kind::External(_, arguments) => arguments.iter_mut().collect(),
        };
        operands.into_iter().for_each(|operand| *operand = change(operand));
        Self::new(self.ty(), kind)
    }
}

/// Folds constants, and keeps a constant term outermost, where it becomes part of an addressing mode.
fn simplify_index(op: Binary, a: &Expr, b: &Expr) -> Option<Expr> {
    use Binary::*;
    let ((a_base, a_offset), (b_base, b_offset)) = (a.split_offset(), b.split_offset());
    Some(match (op, a.as_int(), b.as_int()) {
        (Add, Some(a), Some(b)) => Expr::index(a + b),
        (Mul, Some(a), Some(b)) => Expr::index(a * b),
        (Div, Some(a), Some(b)) => Expr::index(a / b),
        (Rem, Some(a), Some(b)) => Expr::index(a % b),
        (Min, Some(a), Some(b)) => Expr::index(a.min(b)),
        (Max, Some(a), Some(b)) => Expr::index(a.max(b)),
        (Sub, _, Some(b)) => a + Expr::index(-b),
        (Add, _, Some(0)) | (Mul | Div, _, Some(1)) => a.clone(),
        (Mul, _, Some(0)) | (Rem, _, Some(1)) => Expr::index(0),
        (Add | Mul, Some(_), None) => b.binary(op, a),
        (Add, _, Some(b)) if a_offset != 0 => a_base + Expr::index(a_offset + b),
        (Mul, _, Some(factor)) if a_offset != 0 => a_base * b + Expr::index(a_offset * factor),
        // An intermediate pointer must stay inside its buffer, and a negative term could take it outside.
        (Add, None, None)
            if (a_offset != 0 || b_offset != 0) && (a.ty() == Type::Index || a_offset.min(b_offset) >= 0) =>
        {
            a_base + b_base + Expr::index(a_offset + b_offset)
        }
        _ => return None,
    })
}

impl From<usize> for Expr {
    fn from(value: usize) -> Self {
        Self::index(value as i64)
    }
}

impl From<&Expr> for Expr {
    fn from(value: &Expr) -> Self {
        value.clone()
    }
}

macro_rules! operators {
    ($($name:ident $method:ident),*) => {$(
        impl<T: Into<Expr>> ops::$name<T> for &Expr {
            type Output = Expr;
            fn $method(self, other: T) -> Expr {
                self.binary(Binary::$name, other)
            }
        }

        impl<T: Into<Expr>> ops::$name<T> for Expr {
            type Output = Expr;
            fn $method(self, other: T) -> Expr {
                self.binary(Binary::$name, other)
            }
        }
    )*};
}

operators!(Add add, Sub sub, Mul mul, Div div, Rem rem);
