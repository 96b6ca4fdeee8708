//! Moving elements between lanes. Byte shuffles, packs and unpacks work within 128-bit parts.

use tosaka_ir::{Scalar, Tensor, TensorType};

use super::X86;
use super::memory::skip;
use super::spelling::{call, cast, permute, size, vector};
use crate::backend::code::{Binary, Builder, Expr};
use crate::backend::target::registers::{Registers, SHORT_BYTES};
use crate::backend::target::{Isa, Piece};

impl Registers for X86 {
    fn load_short(&self, pointer: Expr, count: usize) -> Expr {
        self.load_bytes(SHORT_BYTES, &pointer, count * pointer.element().bytes())
    }

    fn store_part(&self, f: &mut Builder, pointer: Expr, value: Expr, skipped: usize, count: usize) {
        let size = pointer.element().bytes();
        self.store_bytes(f, pointer, skip(value, skipped * size), count * size);
    }

    fn pack(&self, f: &mut Builder, group: &[Piece], element: Scalar, offset: i64) -> Expr {
        let value = |index: usize| group[index.min(group.len() - 1)].value.clone();
        let last_pack = if element.is_unsigned() { "packus" } else { "packs" };
        // The packs work within 128-bit parts, which leaves each piece spread over all of them.
        let (parts, words_per_piece) = (self.bytes / 16, element.bytes());
        let packed = if element.bytes() == 2 {
            self.op(element, &format!("{last_pack}_epi32"), [value(0), value(1)])
        } else {
            // Saturating to unsigned bytes and flipping their top bits adds the commonest offset in one step.
            let flips = element == Scalar::I8 && offset == -128;
            let words = |first: usize| {
                let words = self.op(Scalar::I16, "packs_epi32", [value(first), value(first + 1)]);
                let offsets = self.splat(Expr::of(Scalar::I16, offset));
                if offset == 0 || flips {
                    words
                } else {
                    self.op(Scalar::I16, "adds_epi16", [words, offsets])
                }
            };
            let low = f.bind("low", words(0));
            let high = if group.len() > 2 { words(2) } else { low.clone() };
            if flips {
                let bytes = self.op(element, "packus_epi16", [low, high]);
                self.binary(Binary::Xor, bytes, self.splat(Expr::of(element, -128))).expect("x86 has xor")
            } else {
                self.op(element, &format!("{last_pack}_epi16"), [low, high])
            }
        };
        permute(packed, |word| {
            let (run, within) = (word / words_per_piece, word % words_per_piece);
            run % parts * 4 + run / parts * words_per_piece + within
        })
    }

    fn look_up_bytes(&self, f: &mut Builder, table: &Tensor, bytes: Expr) -> Expr {
        let bytes = f.bind("bytes", cast(bytes, Scalar::I8));
        if self.is_512() { self.permute_bytes(f, table, bytes) } else { self.shuffle_bytes(f, table, bytes) }
    }

    fn select_bytes(&self, _f: &mut Builder, earlier: Option<Expr>, source: Expr, positions: &[i64]) -> Expr {
        let positions = positions.iter().map(|&position| Expr::i32(position));
        let positions = Expr::intrinsic(vector(SHORT_BYTES, Scalar::I8), "_mm_setr_epi8", positions);
        let selected = call(SHORT_BYTES, Scalar::I8, "shuffle_epi8", [source, positions]);
        earlier.into_iter().fold(selected, |b, a| call(SHORT_BYTES, Scalar::I8, "or_si128", [a, b]))
    }

    fn zip(&self, bits: u32, a: &Expr, b: &Expr) -> [Expr; 2] {
        ["lo", "hi"].map(|half| {
            call(size(a), a.element(), &format!("unpack{half}_epi{bits}"), [a.clone(), b.clone()])
        })
    }

    fn deal(&self, row: Expr, rows: usize) -> Expr {
        let (parts, words_per_run) = (self.bytes / SHORT_BYTES, 4 / rows);
        permute(row, |word| {
            let (part, run, within) = (word / 4, word % 4 / words_per_run, word % words_per_run);
            (run * parts + part) * words_per_run + within
        })
    }
}

impl X86 {
    pub(super) fn unzip_lanes(&self, f: &mut Builder, a: Expr, b: Expr) -> [Expr; 2] {
        let element = a.element();
        [0, 1].map(|parity| {
            let picked = if self.is_512() {
                let [a, b] = [&a, &b].map(|side| cast(side.clone(), Scalar::I32));
                // Compilers take much longer over sixteen literals than over a load.
                let order =
                    Tensor::from_ints(TensorType::new(&[16], Scalar::I32), (parity as i64..32).step_by(2));
                let order = self.load_bytes(self.bytes, &f.constant("order", order), self.bytes);
                self.op(Scalar::I32, "permutex2var_epi32", [a, order, b])
            } else {
                let [a, b] = [&a, &b].map(|side| cast(side.clone(), Scalar::F32));
                let in_halves = self.op(Scalar::F32, "shuffle_ps", [a, b, Expr::i32([0x88, 0xDD][parity])]);
                self.op(Scalar::I32, "permute4x64_epi64", [cast(in_halves, Scalar::I32), Expr::i32(0xD8)])
            };
            cast(picked, element)
        })
    }
}
