//! Moving bytes within and between registers: saturating narrows, zips and table lookups.

use tosaka_ir::{Scalar, Tensor};

use super::spelling::{BYTES, call, cast, lane, op, shape, shuffle};
use super::{Wasm, memory};
use crate::backend::code::{Builder, Expr, Type};
use crate::backend::target::registers::Registers;
use crate::backend::target::{Isa, Piece};

/// Written out in full, a lookup among 256 bytes would be most of a kernel's code.
const TABLE_ROWS_PER_ITERATION: usize = 4;

impl Registers for Wasm {
    fn load_short(&self, pointer: Expr, count: usize) -> Expr {
        memory::load(&pointer, count, pointer.element())
    }

    fn store_part(&self, f: &mut Builder, pointer: Expr, value: Expr, skipped: usize, count: usize) {
        memory::store(f, &pointer, value, skipped, count);
    }

    fn pack(&self, _f: &mut Builder, group: &[Piece], element: Scalar, offset: i64) -> Expr {
        let values: Vec<Expr> = group.iter().map(|piece| cast(piece.value.clone(), Scalar::I32)).collect();
        if element.bytes() == 2 {
            return narrow(&values, element);
        }
        let words = |pair: &[Expr]| match offset {
            0 => narrow(pair, Scalar::I16),
            _ => op("add_sat", [narrow(pair, Scalar::I16), self.splat(Expr::of(Scalar::I16, offset))]),
        };
        narrow(&values.chunks(2).map(words).collect::<Vec<_>>(), element)
    }

    /// A swizzle looks up one row of 16 entries, and gives zero for an index outside it.
    fn look_up_bytes(&self, f: &mut Builder, table: &Tensor, bytes: Expr) -> Expr {
        let rows = f.constant("table", table.select(&[256], (128..256).chain(0..128)));
        let splat = |value| self.splat(Expr::of(Scalar::I8, value));
        let (index, found) = (f.mutable("index", cast(bytes, Scalar::I8)), f.mutable("found", splat(0)));
        f.range("row", 0, 256, TABLE_ROWS_PER_ITERATION * BYTES, |f, first| {
            for row in 0..TABLE_ROWS_PER_ITERATION {
                let entries = memory::load(&(&rows + (&first + row * BYTES)), BYTES, Scalar::I8);
                f.set(
                    &found,
                    call(Scalar::I8, "v128_or", [found.clone(), op("swizzle", [entries, index.clone()])]),
                );
                f.set(&index, op("sub", [index.clone(), splat(BYTES as i64)]));
            }
        });
        found
    }

    /// For a shuffle that is no single instruction, V8 builds the positions anew each time. It keeps a swizzle's.
    fn select_bytes(&self, _f: &mut Builder, earlier: Option<Expr>, source: Expr, positions: &[i64]) -> Expr {
        let positions = call(Scalar::I8, "i8x16_make", positions.iter().map(|&position| Expr::i32(position)));
        let selected = op("swizzle", [cast(source, Scalar::I8), positions]);
        earlier.into_iter().fold(selected, |b, a| call(Scalar::I8, "v128_or", [a, b]))
    }

    fn zip(&self, bits: u32, a: &Expr, b: &Expr) -> [Expr; 2] {
        let bytes = bits as usize / 8;
        let lanes = BYTES / bytes;
        [0, lanes / 2]
            .map(|first| shuffle(bytes, [a, b], (0..lanes).map(|at| first + at / 2 + at % 2 * lanes)))
    }
}

impl Wasm {
    /// [`Isa::lookup`], lane by lane.
    pub(super) fn look_up(&self, f: &mut Builder, table: &Tensor, index: Expr) -> Expr {
        // A lane that is not in use may hold any index.
        let last = self.splat(Expr::i32(table.ty().count() as i64 - 1));
        let index = f.bind("index", call(Scalar::I32, "u32x4_min", [index, last]));
        let entries =
            f.constant("table", Tensor::from_ints(table.ty().with_element(Scalar::I32), table.ints()));
        let entry = |position| (&entries + lane(&index, position).convert(Type::Index)).load();
        call(Scalar::I32, "i32x4_make", (0..self.width()).map(entry))
    }
}

/// The lanes of one or two registers, saturated to `element`, which has half their size.
fn narrow(registers: &[Expr], element: Scalar) -> Expr {
    let (first, last) = (&registers[0], &registers[registers.len() - 1]);
    call(
        element,
        &format!("{}_narrow_{}", shape(element), shape(first.element())),
        [first.clone(), last.clone()],
    )
}
