//! How intrinsics and register types are named.

use std::fmt;

use tosaka_ir::Scalar;

use crate::backend::code::{Expr, Kind, Type, Vector, machine_type};

/// Of a vector.
pub const BYTES: usize = 16;

/// How an intrinsic reads a register's lanes. It prints as the end of the intrinsic's name.
#[derive(Clone, Copy)]
pub struct Lanes {
    bytes: usize,
    unsigned: bool,
    float: bool,
}

pub const U32: Lanes = Lanes { bytes: 4, unsigned: true, float: false };

impl Lanes {
    /// With the size of `sized` and the signedness of `signed`.
    pub fn mixed(signed: Scalar, sized: Scalar) -> Self {
        Self { unsigned: signed.is_unsigned(), ..sized.into() }
    }

    pub fn unsigned(sized: Scalar) -> Self {
        Self { unsigned: true, ..sized.into() }
    }
}

impl From<Scalar> for Lanes {
    fn from(element: Scalar) -> Self {
        let element = machine_type(element);
        assert!(element.bytes() <= 4, "{element} goes one lane at a time");
        Self { bytes: element.bytes(), unsigned: element.is_unsigned(), float: element.is_float() }
    }
}

impl fmt::Display for Lanes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let letter = if self.float {
            'f'
        } else if self.unsigned {
            'u'
        } else {
            's'
        };
        write!(f, "{letter}{}", self.bytes * 8)
    }
}

pub fn vector(lanes: impl Into<Lanes>) -> Type {
    let Lanes { bytes, unsigned, float } = lanes.into();
    let (element, name) = match (bytes, unsigned) {
        _ if float => (Scalar::F32, "float32x4_t"),
        (1, false) => (Scalar::I8, "int8x16_t"),
        (1, true) => (Scalar::U8, "uint8x16_t"),
        (2, false) => (Scalar::I16, "int16x8_t"),
        (2, true) => (Scalar::U16, "uint16x8_t"),
        (_, false) => (Scalar::I32, "int32x4_t"),
        (_, true) => (Scalar::I32, "uint32x4_t"),
    };
    Type::Vector(Vector { element, bytes: BYTES, name })
}

/// The letter by which loads and stores name the size of an element in memory.
pub fn size_letter(element: Scalar) -> char {
    match element.bytes() {
        1 => 'b',
        2 => 'h',
        _ => 'w',
    }
}

/// The intrinsic `name` for `lanes`, which it also gives.
pub fn call<const N: usize>(lanes: impl Into<Lanes>, name: &str, arguments: [Expr; N]) -> Expr {
    let lanes = lanes.into();
    Expr::intrinsic(vector(lanes), format!("{name}_{lanes}"), arguments)
}

/// The same register, read as other lanes.
pub fn cast(a: Expr, lanes: impl Into<Lanes>) -> Expr {
    let ty = vector(lanes);
    if a.ty() == ty { a } else { Expr::new(ty, Kind::Convert(a)) }
}

pub fn predicate<const N: usize>(name: String, arguments: [Expr; N]) -> Expr {
    Expr::intrinsic(Type::Opaque("mve_pred16_t"), name, arguments)
}
