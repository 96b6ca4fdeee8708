//! Loads and stores of any length that touch no byte outside it.

use tosaka_ir::Scalar;

use super::spelling::{BYTES, call, cast, shape};
use crate::backend::code::{Builder, Expr, Stmt, integer};
use crate::backend::target::registers::parts;

pub fn load(pointer: &Expr, count: usize, lanes: Scalar) -> Expr {
    let (stored, bytes) = (pointer.element(), count * pointer.element().bytes());
    let mut loaded = match stored.bytes() {
        size @ (1 | 2) if size < lanes.bytes() && bytes == BYTES / 2 => {
            let name = format!("{}_load{}x{count}", doubled(stored), 8 * size);
            call(integer(2 * size), &name, [pointer.clone()])
        }
        _ => load_bytes(pointer, bytes),
    };
    while loaded.element().bytes() < lanes.bytes() {
        let narrow = loaded.element();
        let name = format!("{}_extend_low_{}", doubled(narrow), shape(narrow));
        loaded = call(integer(2 * narrow.bytes()), &name, [loaded]);
    }
    cast(loaded, lanes)
}

/// The shape of lanes of twice the size, and of the same signedness.
fn doubled(element: Scalar) -> String {
    shape(element)[..1].to_owned() + &shape(integer(2 * element.bytes()))[1..]
}

fn load_bytes(pointer: &Expr, bytes: usize) -> Expr {
    let stored = pointer.element();
    let zeros = call(stored, "i32x4_splat", [Expr::i32(0)]);
    parts(0, bytes).fold(zeros, |earlier, (start, size)| {
        let (pointer, bits) = (pointer + start / stored.bytes(), 8 * size);
        match (start, size) {
            (_, BYTES) => call(stored, "v128_load", [pointer]),
            (0, 4 | 8) => call(stored, &format!("v128_load{bits}_zero"), [pointer]),
            _ => call(stored, &format!("v128_load{bits}_lane"), [pointer, earlier, position(start, size)]),
        }
    })
}

/// Writes the `count` elements that follow the first `skipped` in a register.
pub fn store(f: &mut Builder, pointer: &Expr, value: Expr, skipped: usize, count: usize) {
    let (element, size) = (pointer.element(), pointer.element().bytes());
    let value = if count * size == BYTES { value } else { f.bind("v", value) };
    for (start, bytes) in parts(skipped * size, count * size) {
        let (pointer, value) = (pointer + (start / size - skipped), value.clone());
        f.push(Stmt::Effect(match bytes {
            BYTES => call(element, "v128_store", [pointer, value]),
            _ => call(
                element,
                &format!("v128_store{}_lane", 8 * bytes),
                [pointer, value, position(start, bytes)],
            ),
        }));
    }
}

/// Of the lane of `size` bytes at the byte `start`.
fn position(start: usize, size: usize) -> Expr {
    Expr::i32((start / size) as i64)
}
