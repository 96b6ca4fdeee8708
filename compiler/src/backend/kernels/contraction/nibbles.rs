//! Weights of 4 bits, two to a byte. A panel is unpacked into scratch memory, where any microkernel can read it.
//!
//! The first half of a panel is in the low bits, and the second in the high ones. Each weight is stored plus 8.

use tosaka_ir::{Scalar, Tensor, TensorType};

use super::staging::WORD;
use crate::backend::code::{Binary, Builder, Expr, Stmt, Type};
use crate::backend::kernels::common::step::combine;
use crate::backend::target::{Isa, Piece};

const BIAS: i64 = 8;

pub struct Nibbles<'a> {
    isa: &'a dyn Isa,
    packed: Expr,
    unpacked: Expr,
    /// Of one packed panel.
    bytes: usize,
}

impl<'a> Nibbles<'a> {
    /// `weights` are panels of `length` bytes each.
    pub fn new(f: &mut Builder, isa: &'a dyn Isa, weights: &Tensor, length: usize) -> Self {
        let (bytes, panels) =
            (length.div_ceil(2).next_multiple_of(isa.width() * WORD), weights.ty().count() / length);
        let nibble = |panel: usize, index: usize| {
            BIAS + if index < length { weights.get(panel * length + index).to_i64() } else { 0 }
        };
        let pairs = (0..panels)
            .flat_map(|panel| (0..bytes).map(move |at| nibble(panel, at) | nibble(panel, bytes + at) << 4));
        let packed =
            f.constant("weights", Tensor::from_ints(TensorType::new(&[panels * bytes], Scalar::I8), pairs));
        Self { isa, packed, unpacked: f.scratch("unpacked", Scalar::I8, 2 * bytes), bytes }
    }

    /// Gives the first weight of that `panel`, as a byte.
    pub fn unpack(&self, f: &mut Builder, panel: Expr) -> Expr {
        let (isa, from) = (self.isa, f.bind("from", &self.packed + panel * self.bytes));
        let as_words =
            |pointer: Expr, mutable| pointer.convert(Type::Pointer { element: Scalar::I32, mutable });
        let in_each_byte =
            |op, words, byte: i64| combine(isa, op, words, isa.splat(Expr::i32(byte * 0x0101_0101)));
        f.range("i", 0, self.bytes, isa.width() * WORD, |f, at| {
            let words = match isa.width() {
                1 => (from + &at).load_aligned_to(WORD, Scalar::I32),
                width => isa.load(f, as_words(from + &at, false), width, Scalar::I32),
            };
            let low = f.bind("v", words);
            for (start, words) in [(0, low.clone()), (self.bytes, isa.shift(Binary::Shr, low, 4))] {
                // Subtracting the bias would borrow from the next byte. Adding 128 as well, and flipping that bit, does not.
                let raised = in_each_byte(Binary::Add, in_each_byte(Binary::And, words, 0xF), 0x80 - BIAS);
                let (value, pointer) =
                    (in_each_byte(Binary::Xor, raised, 0x80), &self.unpacked + (&at + start));
                match isa.width() {
                    1 => f.push(Stmt::StoreUnaligned { pointer, value }),
                    count => isa.store(f, Piece { pointer: as_words(pointer, true), count, value }),
                }
            }
        });
        self.unpacked.clone()
    }
}
