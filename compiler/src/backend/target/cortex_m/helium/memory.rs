//! Loads and stores, which widen and narrow for free, and touch no byte outside their length.

use tosaka_ir::{Scalar, Tensor};

use super::Helium;
use super::spelling::{BYTES, Lanes, U32, call, cast, predicate, size_letter};
use crate::backend::code::range::Range;
use crate::backend::code::{Binary, Builder, Expr, Stmt, Type};
use crate::backend::target::{Isa, Narrowing, Piece};

/// An instruction adds at most this many elements to its base register, or takes them from it.
const REACH: i64 = 127;

pub fn load(pointer: Expr, count: usize, lane: Scalar) -> Expr {
    let stored = pointer.element();
    let (name, widened) = (format!("vldr{}q", size_letter(stored)), Lanes::mixed(stored, lane));
    if count * lane.bytes() == BYTES && stored.bytes() < lane.bytes() && !stored.is_unsigned() {
        return cast(load_by_helper(&name, pointer, widened), lane);
    }
    let pointer = within_reach(pointer);
    if count * lane.bytes() == BYTES {
        return cast(call(widened, &name, [pointer]), lane);
    }
    let first = predicate(format!("vctp{}q", lane.bytes() * 8), [Expr::i32(count as i64)]);
    cast(call(widened, &format!("{name}_z"), [pointer, first]), lane)
}

/// A whole vector, by the helper that stands in for the intrinsic of this `name`.
pub fn load_by_helper(name: &str, pointer: Expr, lanes: Lanes) -> Expr {
    let pointer = within_reach(pointer);
    let (base, offset) = pointer.split_offset();
    call(lanes, &format!("$_{name}"), [base.clone(), Expr::index(offset)])
}

/// Writes the low bits of each lane.
pub fn store(f: &mut Builder, Piece { pointer, count, value }: Piece) {
    let (stored, lane) = (pointer.element(), value.element());
    if count * lane.bytes() == BYTES {
        let lane = Lanes::mixed(stored, lane);
        let name = format!("vstr{}q", size_letter(stored));
        return f.push(Stmt::Effect(call(lane, &name, [within_reach(pointer), cast(value, lane)])));
    }
    // GCC 12 takes a predicated store to write a whole vector, and drops earlier stores to those bytes.
    let (value, mut done) = (f.bind("v", value), 0);
    let part = |part: Scalar, index: usize| {
        let arguments = [cast(value.clone(), part), Expr::i32(index as i64)];
        Expr::intrinsic(Type::Scalar(part), format!("vgetq_lane_{}", Lanes::from(part)), arguments)
    };
    while stored.bytes() == lane.bytes() && lane.bytes() < 4 && (count - done) * lane.bytes() >= 4 {
        let value = part(Scalar::I32, done * lane.bytes() / 4);
        f.push(Stmt::StoreUnaligned { pointer: &pointer + done, value });
        done += 4 / lane.bytes();
    }
    (done..count).for_each(|index| f.store(&pointer + index, part(lane, index)));
}

pub fn store_narrowed(f: &mut Builder, piece: &Piece, narrowing: &Narrowing) {
    let (mut value, lane) = (piece.value.clone(), piece.value.element());
    let plus = |value, term: i64| call(lane, "vaddq_n", [value, Expr::of(lane, term)]);
    if narrowing.offset != 0 {
        value = plus(value, narrowing.offset);
    }
    if let Some(range) = &narrowing.clamp {
        let limits = Range::new(*range.start(), *range.end());
        let keeps_low_byte = piece.pointer.element().bytes() == 1 && narrowing.table.is_none();
        let saturates = lane == Scalar::I32 && limits == Range::of(Scalar::I8) && keeps_low_byte;
        value = if saturates {
            saturated_bytes(value, narrowing.is_short)
        } else {
            let limit = |limit: i64| Helium.splat(Expr::of(lane, limit));
            call(lane, "vminq", [call(lane, "vmaxq", [value, limit(*range.start())]), limit(*range.end())])
        };
    }
    if let Some(table) = &narrowing.table {
        value = look_up(f, table, plus(value, 128));
    }
    store(f, Piece { value, ..piece.clone() });
}

/// Lanes whose low bytes are those of `value` limited to `i8`. That takes no register for either limit.
fn saturated_bytes(value: Expr, is_short: bool) -> Expr {
    let halve = |name: &str, value: Expr| Expr::intrinsic(value.ty(), name, [value]);
    halve("$_saturate_halves", if is_short { value } else { halve("$_saturate_words", value) })
}

pub fn look_up(f: &mut Builder, table: &Tensor, index: Expr) -> Expr {
    let element = Range::spanning(table.ints()).narrowest();
    let entries = f.constant("table", Tensor::from_ints(table.ty().with_element(element), table.ints()));
    // A lane that is not in use may hold any index.
    let last = call(U32, "vdupq_n", [Expr::i32(table.ty().count() as i64 - 1)]);
    let index = call(U32, "vminq", [cast(index, U32), last]);
    let scaled = if element == Scalar::I8 { "" } else { "_shifted" };
    call(Scalar::I32, &format!("vldr{}q_gather{scaled}_offset", size_letter(element)), [entries, index])
}

/// The same address, from a base that is near enough for an immediate offset. Neighbours get the same base,
/// where a compiler would work out each address by itself.
fn within_reach(pointer: Expr) -> Expr {
    let (base, offset) = pointer.split_offset();
    let moved = (offset + REACH).div_euclid(2 * REACH + 1) * (2 * REACH + 1);
    if moved == 0 {
        return pointer;
    }
    let bytes = Expr::index(moved * pointer.element().bytes() as i64);
    let untyped = Type::Handle { pointee: "void", mutable: true };
    let base = Expr::intrinsic(untyped, "$_moved", [base.clone(), bytes]).convert(pointer.ty());
    base.binary(Binary::Add, Expr::index(offset - moved))
}
