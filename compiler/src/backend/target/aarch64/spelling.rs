//! How intrinsics and register types are named.

use tosaka_ir::Scalar;

use crate::backend::code::{Expr, Kind, Type, Vector, machine_type};

pub const BYTES: usize = 16;

/// A whole register, or one of half the size.
fn register(bytes: usize, element: Scalar) -> Type {
    let element = machine_type(element);
    let [half, whole] = match element {
        Scalar::I8 => ["int8x8_t", "int8x16_t"],
        Scalar::U8 => ["uint8x8_t", "uint8x16_t"],
        Scalar::I16 => ["int16x4_t", "int16x8_t"],
        Scalar::U16 => ["uint16x4_t", "uint16x8_t"],
        Scalar::I32 => ["int32x2_t", "int32x4_t"],
        Scalar::F32 => ["float32x2_t", "float32x4_t"],
        Scalar::F64 => ["float64x1_t", "float64x2_t"],
        _ => ["int64x1_t", "int64x2_t"],
    };
    Type::Vector(Vector { element, bytes, name: if bytes == BYTES { whole } else { half } })
}

pub fn suffix(element: Scalar) -> String {
    let element = machine_type(element);
    let kind = match element {
        _ if element.is_float() => 'f',
        _ if element.is_unsigned() => 'u',
        _ => 's',
    };
    format!("{kind}{}", element.bits())
}

/// The intrinsic of this name, which gives a whole register of `element`.
pub fn call<const N: usize>(element: Scalar, name: impl Into<String>, arguments: [Expr; N]) -> Expr {
    Expr::intrinsic(register(BYTES, element), name, arguments)
}

/// As [`call`], for a register of half the size.
pub fn call_half<const N: usize>(element: Scalar, name: impl Into<String>, arguments: [Expr; N]) -> Expr {
    Expr::intrinsic(register(BYTES / 2, element), name, arguments)
}

/// The intrinsic `stem` for lanes like those of its first argument, which it also gives.
pub fn op<const N: usize>(stem: &str, arguments: [Expr; N]) -> Expr {
    let element = arguments[0].element();
    call(element, format!("{stem}_{}", suffix(element)), arguments)
}

/// The same register, read as lanes of another type.
pub fn cast(a: Expr, element: Scalar) -> Expr {
    let Type::Vector(Vector { bytes, element: from, .. }) = a.ty() else {
        unreachable!("{a:?} is no vector")
    };
    match a.kind() {
        _ if from == machine_type(element) => a,
        Kind::Intrinsic(name, inner)
            if name.starts_with("vreinterpret") && matches!(inner[0].ty(), Type::Vector(_)) =>
        {
            cast(inner[0].clone(), element)
        }
        _ => {
            let size = if bytes == BYTES { "q" } else { "" };
            let name = format!("vreinterpret{size}_{}_{}", suffix(element), suffix(from));
            Expr::intrinsic(register(bytes, element), name, [a])
        }
    }
}

pub fn low(a: Expr) -> Expr {
    call_half(a.element(), format!("vget_low_{}", suffix(a.element())), [a])
}

/// Half a register as the low half of a whole one.
pub fn whole(half: Expr) -> Expr {
    let element = half.element();
    let zeros = call_half(element, format!("vcreate_{}", suffix(element)), [Expr::i32(0)]);
    op("vcombine", [half, zeros])
}

pub fn lane(a: Expr, index: usize) -> Expr {
    let name = format!("vgetq_lane_{}", suffix(a.element()));
    Expr::intrinsic(Type::Scalar(a.element()), name, [a, Expr::i32(index as i64)])
}

/// Unsigned lanes only pass from one intrinsic to another, since no tensor has them in 32 bits.
pub const UNSIGNED: Type = Type::Opaque("unsigned lanes");

/// Signed lanes, for [`as_unsigned`].
pub fn unsigned(a: Expr) -> Expr {
    Expr::intrinsic(UNSIGNED, format!("vreinterpretq_u{0}_s{0}", a.element().bits()), [a])
}

/// The intrinsic `stem` for unsigned lanes, with its result read as the signed `element`.
pub fn as_unsigned<const N: usize>(stem: &str, element: Scalar, arguments: [Expr; N]) -> Expr {
    let bits = element.bits();
    let result = Expr::intrinsic(UNSIGNED, format!("{stem}_u{bits}"), arguments);
    call(element, format!("vreinterpretq_s{bits}_u{bits}"), [result])
}
