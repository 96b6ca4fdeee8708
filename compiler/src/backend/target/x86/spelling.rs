//! How intrinsics and register types are named.

use tosaka_ir::Scalar;

use crate::backend::code::{Expr, Type, Vector};

pub fn vector(bytes: usize, element: Scalar) -> Type {
    let name = match (bytes, element.is_float()) {
        (16, false) => "__m128i",
        (32, false) => "__m256i",
        (_, false) => "__m512i",
        (16, true) => "__m128",
        (32, true) => "__m256",
        (_, true) => "__m512",
    };
    Type::Vector(Vector { element, bytes, name })
}

/// The size of the register that holds `a`.
pub fn size(a: &Expr) -> usize {
    match a.ty() {
        Type::Vector(vector) => vector.bytes,
        other => unreachable!("{other:?} is not a vector"),
    }
}

fn prefix(bytes: usize) -> &'static str {
    match bytes {
        16 => "_mm",
        32 => "_mm256",
        _ => "_mm512",
    }
}

pub fn suffix(element: Scalar) -> String {
    match element {
        Scalar::F32 => "ps".into(),
        _ if element.is_unsigned() => format!("epu{}", element.bits()),
        _ => format!("epi{}", element.bits()),
    }
}

/// The intrinsic `name` for registers of `bytes`, giving lanes of `element`.
pub fn call<const N: usize>(bytes: usize, element: Scalar, name: &str, arguments: [Expr; N]) -> Expr {
    Expr::intrinsic(vector(bytes, element), format!("{}_{name}", prefix(bytes)), arguments)
}

/// The same register, read as lanes of another type.
pub fn cast(a: Expr, element: Scalar) -> Expr {
    let (bytes, bits) = (size(&a), size(&a) * 8);
    match (a.element().is_float(), element.is_float()) {
        (true, false) => call(bytes, element, &format!("castps_si{bits}"), [a]),
        (false, true) => call(bytes, element, &format!("castsi{bits}_ps"), [a]),
        _ => Expr::new(vector(bytes, element), a.kind().clone()),
    }
}

/// The `index`th run of `bytes` in an integer register, as a register of that size.
pub fn part(a: Expr, bytes: usize, index: usize) -> Expr {
    let (whole, ty) = (size(&a), vector(bytes, a.element()));
    let name = match (whole, bytes) {
        _ if whole == bytes => return a,
        _ if index == 0 => {
            return Expr::intrinsic(
                ty,
                format!("{}_castsi{}_si{}", prefix(whole), whole * 8, bytes * 8),
                [a],
            );
        }
        (32, _) => "_mm256_extracti128_si256",
        (_, 16) => "_mm512_extracti32x4_epi32",
        _ => "_mm512_extracti64x4_epi64",
    };
    Expr::intrinsic(ty, name, [a, Expr::i32(index as i64)])
}

/// `pointer` as the unaligned loads and stores of a register of `bytes` want it.
pub fn handle(pointer: &Expr, bytes: usize, mutable: bool) -> Expr {
    let Type::Vector(Vector { name, .. }) = vector(bytes, Scalar::I32) else { unreachable!() };
    pointer.convert(Type::Handle { pointee: name, mutable })
}

/// A register of the given 32-bit lanes.
fn lanes_of(values: impl IntoIterator<Item = usize>) -> Expr {
    let values: Vec<Expr> = values.into_iter().map(|value| Expr::i32(value as i64)).collect();
    let bytes = values.len() * 4;
    Expr::intrinsic(vector(bytes, Scalar::I32), format!("{}_setr_epi32", prefix(bytes)), values)
}

/// Lane `i` of the result is 32-bit lane `order(i)` of `a`.
pub fn permute(a: Expr, order: impl Fn(usize) -> usize) -> Expr {
    let (bytes, element) = (size(&a), a.element());
    let indices = lanes_of((0..bytes / 4).map(order));
    match bytes {
        32 => call(bytes, element, "permutevar8x32_epi32", [a, indices]),
        _ => call(bytes, element, "permutexvar_epi32", [indices, a]),
    }
}
