//! Lookups in tables that fit in registers, which beat a gather several times over.

use tosaka_ir::{Scalar, Tensor, TensorType};

use super::X86;
use super::spelling::{cast, suffix};
use crate::backend::code::range::Range;
use crate::backend::code::{Binary, Builder, Expr, Type};
use crate::backend::target::Isa;

/// What one AVX-512 permutation chooses from.
const PAIR_BYTES: usize = 128;
/// Past this many permutations a gather is as fast.
const MOST_PAIRS: usize = 8;

impl X86 {
    /// The entries at `i32` indices, if the table is small enough. Narrow entries share 32-bit words.
    pub(super) fn look_up_in_registers(&self, f: &mut Builder, table: &Tensor, index: &Expr) -> Option<Expr> {
        let element = Range::spanning(table.ints()).narrowest();
        let bytes = (table.ty().count() * element.bytes()).next_power_of_two().max(PAIR_BYTES);
        if !self.is_512() || bytes > MOST_PAIRS * PAIR_BYTES {
            return None;
        }
        let count = bytes / element.bytes();
        let padded = table.ints().chain(std::iter::repeat(0)).take(count);
        let entries = f.constant("table", Tensor::from_ints(TensorType::new(&[count], element), padded));
        let (index, shared) = (f.bind("index", index.clone()), (4 / element.bytes()).ilog2().into());
        if shared == 0 {
            return Some(self.permute_among(f, &entries, bytes, &index));
        }
        let word_index = f.bind("index", self.shift(Binary::UnsignedShr, index.clone(), shared));
        let word = self.permute_among(f, &entries, bytes, &word_index);
        // A rotation takes its count modulo 32, so the index needs no mask.
        let (bits, unused) = (self.shift(Binary::Shl, index, 5 - shared), i64::from(32 - element.bits()));
        let rotated = self.op(Scalar::I32, "rorv_epi32", [word, bits]);
        Some(self.shift(Binary::Shr, self.shift(Binary::Shl, rotated, unused), unused))
    }

    /// The low seven bits find a 16-bit word of two entries, and the sign picks one of them.
    pub(super) fn permute_bytes(&self, f: &mut Builder, table: &Tensor, bytes: Expr) -> Expr {
        let words = f.constant("table", table.select(&[256], (0..128).flat_map(|low| [128 + low, low])));
        let even = cast(bytes.clone(), Scalar::I16);
        let odd = f.bind("odd", self.shift(Binary::UnsignedShr, even.clone(), 8));
        let [even, odd] = [even, odd].map(|index| self.permute_among(f, &words, 256, &index));
        let blend = |mask, a, b| self.op(Scalar::I8, "mask_blend_epi8", [mask, a, b]);
        let even_bytes = Expr::of(Scalar::I64, 0x5555_5555_5555_5555);
        let positive = blend(even_bytes.clone(), self.shift(Binary::Shl, odd.clone(), 8), even.clone());
        let negative = blend(even_bytes, odd, self.shift(Binary::UnsignedShr, even, 8));
        blend(Expr::intrinsic(Type::Opaque("__mmask64"), "_mm512_movepi8_mask", [bytes]), positive, negative)
    }

    /// Reads `bytes` at `table` as lanes like those of `index`, whose higher bits are ignored.
    fn permute_among(&self, f: &mut Builder, table: &Expr, bytes: usize, index: &Expr) -> Expr {
        let (lane, step) = (index.element(), table.element());
        let register =
            |byte: usize| self.load_widened(64, table + byte / step.bytes(), self.lanes(step), step);
        let name = |operation: &str| format!("{operation}_{}", suffix(lane));
        let permuted =
            |byte| self.op(lane, &name("permutex2var"), [register(byte), index.clone(), register(byte + 64)]);
        let mut found: Vec<Expr> = (0..bytes).step_by(PAIR_BYTES).map(permuted).collect();
        let mut bit = (PAIR_BYTES / lane.bytes()) as i64;
        while found.len() > 1 {
            let ty = Type::Opaque(if lane == Scalar::I16 { "__mmask32" } else { "__mmask16" });
            let tested = [index.clone(), self.splat(Expr::of(lane, bit))];
            let mask = f.bind("upper", Expr::intrinsic(ty, format!("_mm512_{}_mask", name("test")), tested));
            let blend = |two: &[Expr]| {
                self.op(lane, &name("mask_blend"), [mask.clone(), two[0].clone(), two[1].clone()])
            };
            (found, bit) = (found.chunks(2).map(blend).collect(), bit * 2);
        }
        f.bind("found", found.remove(0))
    }

    /// A byte shuffle looks up 16 entries, and gives zero for a negative index. So each half of the table
    /// is stored as differences between its rows, and an index collects those up to its own row.
    pub(super) fn shuffle_bytes(&self, f: &mut Builder, table: &Tensor, bytes: Expr) -> Expr {
        let entry = |index: usize| table.get(index).to_i64();
        let differences =
            (0..256).map(|index| entry(index) ^ if index % 128 < 16 { 0 } else { entry(index - 16) });
        let rows = f.constant("table", Tensor::from_ints(TensorType::new(&[256], Scalar::I8), differences));
        let splat = |value| self.splat(Expr::of(Scalar::I8, value));
        let xor = |a, b| self.binary(Binary::Xor, a, b).expect("x86 has xor");

        let low_bits = self.binary(Binary::And, bytes.clone(), splat(127)).expect("x86 has and");
        let (index, sixteen) = (f.mutable("index", low_bits), f.bind("sixteen", splat(16)));
        let halves = [f.mutable("negative", splat(0)), f.mutable("positive", splat(0))];
        // Written out in full, this would be most of a kernel's code.
        f.range("row", 0, 8, 4, |f, first| {
            for row in 0..4 {
                for (half, found) in halves.iter().enumerate() {
                    let entries =
                        self.load_widened(16, &rows + ((&first + row) * 16 + half * 128), 16, Scalar::I8);
                    let entries = self.op(Scalar::I8, "broadcastsi128_si256", [entries]);
                    f.set(
                        found,
                        xor(found.clone(), self.op(Scalar::I8, "shuffle_epi8", [entries, index.clone()])),
                    );
                }
                f.set(&index, self.op(Scalar::I8, "sub_epi8", [index.clone(), sixteen.clone()]));
            }
        });
        let [negative, positive] = halves;
        self.op(Scalar::I8, "blendv_epi8", [positive, negative, bytes])
    }
}
