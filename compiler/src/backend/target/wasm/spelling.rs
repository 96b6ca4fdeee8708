//! How intrinsics are named, in C and in Rust. One type serves for all lanes.

use tosaka_ir::Scalar;

use crate::backend::code::{Expr, Type, Vector, integer, machine_type};

pub const BYTES: usize = 16;

fn register(element: Scalar) -> Type {
    Type::Vector(Vector { element: machine_type(element), bytes: BYTES, name: "v128_t" })
}

/// Lanes of this type as intrinsics call them, such as `u8x16`.
pub fn shape(element: Scalar) -> String {
    let element = machine_type(element);
    let kind = match element {
        _ if element.is_float() => 'f',
        _ if element.is_unsigned() => 'u',
        _ => 'i',
    };
    format!("{kind}{}x{}", element.bits(), BYTES / element.bytes())
}

/// The intrinsic of this name, which gives lanes of `element`.
pub fn call(element: Scalar, name: &str, arguments: impl IntoIterator<Item = Expr>) -> Expr {
    Expr::intrinsic(register(element), format!("wasm_{name}"), arguments)
}

/// The intrinsic `stem` for lanes like those of its first argument, which it also gives.
pub fn op<const N: usize>(stem: &str, arguments: [Expr; N]) -> Expr {
    let element = arguments[0].element();
    call(element, &format!("{}_{stem}", shape(element)), arguments)
}

/// As [`op`], for an operation that has no name for unsigned lanes, since it is the same for them.
pub fn signless<const N: usize>(stem: &str, arguments: [Expr; N]) -> Expr {
    let element = arguments[0].element();
    call(element, &format!("{}_{stem}", shape(element).replace('u', "i")), arguments)
}

/// The same register, read as lanes of another type.
pub fn cast(a: Expr, element: Scalar) -> Expr {
    Expr::new(register(element), a.kind().clone())
}

/// One of the 32-bit lanes.
pub fn lane(a: &Expr, index: usize) -> Expr {
    let arguments = [a.clone(), Expr::i32(index as i64)];
    Expr::intrinsic(Type::Scalar(Scalar::I32), "wasm_i32x4_extract_lane", arguments)
}

/// Lanes of `bytes` from `a` and then `b`, at `positions`.
pub fn shuffle(bytes: usize, [a, b]: [&Expr; 2], positions: impl Iterator<Item = usize>) -> Expr {
    let arguments = [a.clone(), b.clone()].into_iter().chain(positions.map(|at| Expr::i32(at as i64)));
    call(a.element(), &format!("{}_shuffle", shape(integer(bytes))), arguments)
}

/// A call in Rust, whose intrinsics have no prefix, take lanes as generic arguments, and want pointers of a type.
pub fn in_rust(name: &str, arguments: &[String]) -> Option<String> {
    let name = name.strip_prefix("wasm_")?;
    let (lanes, stem) = name.split_once('_')?;
    let mut arguments = arguments.to_vec();
    let generics = match stem {
        "shuffle" => arguments.split_off(2),
        _ if stem.ends_with("_lane") => arguments.split_off(arguments.len() - 1),
        _ => Vec::new(),
    };
    if stem.starts_with("load") || stem.starts_with("store") {
        let is_choice = arguments[0].starts_with("if ");
        arguments[0] =
            if is_choice { format!("({})", arguments[0]) } else { arguments[0].clone() } + ".cast()";
        if !generics.is_empty() {
            arguments.swap(0, 1);
        }
    }
    let name = match stem {
        "make" => lanes.into(),
        "load8x8" | "load16x4" => format!("{lanes}_load_extend_{}{}", &lanes[..1], &stem["load".len()..]),
        _ => name.into(),
    };
    let generics = if generics.is_empty() { String::new() } else { format!("::<{}>", generics.join(", ")) };
    Some(format!("{name}{generics}({})", arguments.join(", ")))
}
