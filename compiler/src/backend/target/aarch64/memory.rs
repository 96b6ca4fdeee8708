//! Loads and stores of any length that touch no byte outside it.

use tosaka_ir::Scalar;

use super::spelling::{BYTES, UNSIGNED, call, call_half, cast, lane, low, op, suffix, whole};
use crate::backend::code::{Builder, Expr, Stmt, integer};
use crate::backend::target::registers::parts;

const HALF: usize = BYTES / 2;

pub fn load(pointer: &Expr, count: usize, lanes: Scalar) -> Expr {
    let (stored, bytes) = (pointer.element(), count * pointer.element().bytes());
    if bytes == BYTES {
        return cast(call(stored, format!("vld1q_{}", suffix(stored)), [pointer.clone()]), lanes);
    }
    let first = load_half(pointer, bytes.min(HALF));
    if stored.bytes() < lanes.bytes() {
        return cast(widen(first, lanes.bytes()), lanes);
    }
    let loaded = match bytes {
        1 | 2 | 4 => load_word(pointer, bytes),
        ..=HALF => whole(first),
        _ => op("vcombine", [first, load_half(&(pointer + HALF / stored.bytes()), bytes - HALF)]),
    };
    cast(loaded, lanes)
}

/// Of one, two or four bytes.
fn load_word(pointer: &Expr, bytes: usize) -> Expr {
    let bits = pointer.load_unaligned([Scalar::U8, Scalar::U16, Scalar::I32][bytes / 2]);
    call(Scalar::I32, "$_word", [bits.to(Scalar::I32)])
}

fn load_half(pointer: &Expr, bytes: usize) -> Expr {
    let stored = pointer.element();
    if bytes == HALF {
        return call_half(stored, format!("vld1_{}", suffix(stored)), [pointer.clone()]);
    }
    let first = 1 << bytes.ilog2();
    let filled =
        parts(first, bytes - first).fold(low(load_word(pointer, first)), |earlier, (start, size)| {
            let part = integer(size);
            let value = (pointer + start / stored.bytes()).load_unaligned(part);
            let arguments = [value, cast(earlier, part), Expr::i32((start / size) as i64)];
            call_half(part, format!("vset_lane_{}", suffix(part)), arguments)
        });
    cast(filled, stored)
}

/// The first lanes of half a register, as a whole one with lanes of `bytes`.
fn widen(half: Expr, bytes: usize) -> Expr {
    let (from, to) = (half.element(), integer(2 * half.element().bytes()));
    let name = format!("vmovl_{}", suffix(from));
    let widened = match from {
        Scalar::U8 => cast(call(Scalar::U16, name, [half]), to),
        Scalar::U16 => call(to, "vreinterpretq_s32_u32", [Expr::intrinsic(UNSIGNED, name, [half])]),
        _ => call(to, name, [half]),
    };
    if to.bytes() == bytes { widened } else { widen(low(widened), bytes) }
}

/// Writes the `count` elements that follow the first `skipped` in a register.
pub fn store(f: &mut Builder, pointer: &Expr, value: Expr, skipped: usize, count: usize) {
    let (element, size) = (pointer.element(), pointer.element().bytes());
    let value = if count * size == BYTES { value } else { f.bind("v", value) };
    for (start, bytes) in parts(skipped * size, count * size) {
        let (pointer, typed) = (pointer + (start / size - skipped), cast(value.clone(), element));
        let effect = |stem: &str, value: Expr| {
            Stmt::Effect(call(element, format!("{stem}_{}", suffix(element)), [pointer.clone(), value]))
        };
        f.push(match (start, bytes) {
            (_, BYTES) => effect("vst1q", typed),
            (0, HALF) => effect("vst1", low(typed)),
            _ => Stmt::StoreUnaligned { value: lane(cast(typed, integer(bytes)), start / bytes), pointer },
        });
    }
}
