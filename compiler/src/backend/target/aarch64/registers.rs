//! Moving bytes within and between registers: saturating narrows, zips and table lookups.

use tosaka_ir::{Scalar, Tensor, TensorType};

use super::spelling::{BYTES, call, call_half, cast, lane, op, suffix, whole};
use super::{Aarch64, memory};
use crate::backend::code::range::Range;
use crate::backend::code::{Binary, Builder, Expr, Type, integer};
use crate::backend::target::registers::Registers;
use crate::backend::target::{Isa, Piece};

/// What one `tbl` chooses from.
const TABLE_BYTES: usize = 4 * BYTES;

impl Registers for Aarch64 {
    fn load_short(&self, pointer: Expr, count: usize) -> Expr {
        memory::load(&pointer, count, pointer.element())
    }

    fn store_part(&self, f: &mut Builder, pointer: Expr, value: Expr, skipped: usize, count: usize) {
        memory::store(f, &pointer, value, skipped, count);
    }

    fn pack(&self, _f: &mut Builder, group: &[Piece], element: Scalar, offset: i64) -> Expr {
        let values: Vec<Expr> = group.iter().map(|piece| piece.value.clone()).collect();
        if element.bytes() == 2 {
            return narrow(&values, element);
        }
        let words = |pair: &[Expr]| match offset {
            0 => narrow(pair, Scalar::I16),
            _ => op("vqaddq", [narrow(pair, Scalar::I16), self.splat(Expr::of(Scalar::I16, offset))]),
        };
        narrow(&values.chunks(2).map(words).collect::<Vec<_>>(), element)
    }

    fn look_up_bytes(&self, f: &mut Builder, table: &Tensor, bytes: Expr) -> Expr {
        self.entries(f, &table.select(&[256], (128..256).chain(0..128)), bytes)
    }

    fn select_bytes(&self, f: &mut Builder, earlier: Option<Expr>, source: Expr, positions: &[i64]) -> Expr {
        let positions = Tensor::from_ints(TensorType::new(&[BYTES], Scalar::I8), positions.iter().copied());
        let positions = memory::load(&f.constant("order", positions), BYTES, Scalar::U8);
        match earlier {
            None => op("vqtbl1q", [cast(source, Scalar::I8), positions]),
            Some(earlier) => op("vqtbx1q", [earlier, cast(source, Scalar::I8), positions]),
        }
    }

    fn zip(&self, bits: u32, a: &Expr, b: &Expr) -> [Expr; 2] {
        let lanes = [a, b].map(|side| cast(side.clone(), integer(bits as usize / 8)));
        ["vzip1q", "vzip2q"].map(|stem| cast(op(stem, lanes.clone()), a.element()))
    }
}

impl Aarch64 {
    /// [`Isa::lookup`]: in registers for as many bytes as a byte can count, and else lane by lane.
    pub(super) fn look_up(&self, f: &mut Builder, table: &Tensor, index: Expr) -> Expr {
        let (count, element) = (table.ty().count(), Range::spanning(table.ints()).narrowest());
        if element == Scalar::I8 && count <= 256 {
            let found = cast(self.entries(f, table, index), Scalar::I32);
            return self.shift(Binary::Shr, self.shift(Binary::Shl, found, 24), 24);
        }
        // A lane that is not in use may hold any index.
        let index = f.bind(
            "index",
            op(
                "vminq",
                [op("vmaxq", [index, self.splat(Expr::i32(0))]), self.splat(Expr::i32(count as i64 - 1))],
            ),
        );
        let entries =
            f.constant("table", Tensor::from_ints(table.ty().with_element(Scalar::I32), table.ints()));
        let entry = |position| (&entries + lane(index.clone(), position).convert(Type::Index)).load();
        (1..self.width()).fold(self.splat(entry(0)), |found, position| {
            call(Scalar::I32, "vsetq_lane_s32", [entry(position), found, Expr::i32(position as i64)])
        })
    }

    /// The entries of a table of bytes at each byte of `index`. Each lookup leaves alone the bytes whose
    /// index is not in its part of the table.
    fn entries(&self, f: &mut Builder, table: &Tensor, index: Expr) -> Expr {
        let count = table.ty().count().next_multiple_of(TABLE_BYTES);
        let padded = table.ints().chain(std::iter::repeat(0)).take(count);
        let entries = f.constant("table", Tensor::from_ints(TensorType::new(&[count], Scalar::I8), padded));
        let part =
            |first: usize| Expr::intrinsic(Type::Opaque("int8x16x4_t"), "vld1q_s8_x4", [&entries + first]);
        let mut index = f.bind("index", cast(index, Scalar::U8));
        let mut found = call(Scalar::I8, "vqtbl4q_s8", [part(0), index.clone()]);
        for first in (TABLE_BYTES..count).step_by(TABLE_BYTES) {
            found = f.bind("found", found);
            index =
                f.bind("index", op("vsubq", [index, self.splat(Expr::of(Scalar::U8, TABLE_BYTES as i64))]));
            found = op("vqtbx4q", [found, part(first), index.clone()]);
        }
        found
    }
}

/// The lanes of one or two registers, saturated to `element`, which has half their size.
fn narrow(registers: &[Expr], element: Scalar) -> Expr {
    let stem = if element.is_unsigned() { "vqmovun" } else { "vqmovn" };
    let from = suffix(registers[0].element());
    let first = call_half(element, format!("{stem}_{from}"), [registers[0].clone()]);
    match registers {
        [_, second] => call(element, format!("{stem}_high_{from}"), [first, second.clone()]),
        _ => whole(first),
    }
}
