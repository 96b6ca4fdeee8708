//! How packed weights are loaded: as they are, widened from half their width, or a part of each at a time.

use tosaka_ir::{Number, Scalar, Tensor};

use crate::backend::code::{Binary, Builder, Expr};
use crate::backend::kernels::common::step::combine;
use crate::backend::target::Isa;

/// The bits of an `f32`'s fraction that an `f16` lacks.
const DROPPED_BITS: u32 = 13;
/// The exponents that five bits tell apart, besides that of zero.
const EXPONENTS: u32 = 31;
/// The biased exponent of an `f32` just below the least `f16`. Layers that can use this one share their code.
const USUAL_FLOOR: u32 = 127 - 25;
/// The instructions that widen a [`WeightCode::Halves`].
pub const WIDENING_INSTRUCTIONS: usize = 4;

#[derive(Clone, Copy)]
pub enum WeightCode {
    Plain,
    /// Bytes, to which this is added.
    Bytes {
        offset: i64,
    },
    /// A sign, five bits of exponent above `floor`, and ten of fraction. Unlike `f16` these have no subnormals, which
    /// would take longer to widen or else depend on the CPU's mode.
    Halves {
        floor: u32,
    },
    /// One half of each byte, which loads as 16 times its value.
    Nibble {
        is_high: bool,
    },
    /// Plain weights of 16 bits, whose products are too large to be summed in 32.
    Words,
    /// One byte of each of those. The low one is unsigned.
    Byte {
        is_high: bool,
    },
}

impl WeightCode {
    /// The narrowest form of `weights`, if it `is_wanted`.
    pub fn encode(weights: Tensor, is_wanted: bool) -> (Tensor, Self) {
        let code = if is_wanted { Self::narrowest(&weights) } else { Self::Plain };
        let narrow = |element| weights.ty().with_element(element);
        let encoded = match code {
            Self::Plain | Self::Nibble { .. } | Self::Words | Self::Byte { .. } => weights,
            Self::Bytes { offset } => {
                Tensor::from_ints(narrow(Scalar::I8), weights.ints().map(|weight| weight - offset))
            }
            Self::Halves { floor } => {
                let half = |bits: u32| {
                    bits >> 31 << 15 | (bits << 1 >> 1).saturating_sub(floor << 23) >> DROPPED_BITS
                };
                Tensor::from_ints(narrow(Scalar::I16), float_bits(&weights).map(|bits| half(bits).into()))
            }
        };
        (encoded, code)
    }

    pub fn narrowest(weights: &Tensor) -> Self {
        let span = |numbers: &mut dyn Iterator<Item = i64>| {
            numbers.fold((i64::MAX, i64::MIN), |(least, greatest), number| {
                (number.min(least), number.max(greatest))
            })
        };
        match weights.element() {
            Scalar::I16
                if let (least, greatest) = span(&mut weights.ints())
                    && greatest - least <= u8::MAX.into() =>
            {
                Self::Bytes { offset: least - i64::from(i8::MIN) }
            }
            Scalar::F16 | Scalar::F32
                if float_bits(weights).all(|bits| bits.trailing_zeros() >= DROPPED_BITS) =>
            {
                let mut exponents =
                    float_bits(weights).filter(|bits| bits << 1 != 0).map(|bits| (bits << 1 >> 24).into());
                let (least, greatest) = span(&mut exponents);
                let floor = (greatest.max(0) as u32).saturating_sub(EXPONENTS).max(USUAL_FLOOR);
                // A greater floor has no float for its factor.
                if least > floor.into() && floor < 128 { Self::Halves { floor } } else { Self::Plain }
            }
            _ => Self::Plain,
        }
    }

    /// As [`Isa::load`].
    pub fn load(self, f: &mut Builder, isa: &dyn Isa, pointer: Expr, count: usize, lane: Scalar) -> Expr {
        match self {
            Self::Plain | Self::Words => isa.load(f, pointer, count, lane),
            Self::Byte { is_high: true } => isa.shift(Binary::Shr, isa.load(f, pointer, count, lane), 8),
            Self::Byte { is_high: false } => {
                combine(isa, Binary::And, isa.load(f, pointer, count, lane), isa.splat(Expr::of(lane, 0xFF)))
            }
            Self::Bytes { offset } => combine(
                isa,
                Binary::Add,
                isa.load(f, pointer, count, lane),
                isa.splat(Expr::of(lane, offset)),
            ),
            Self::Nibble { is_high: true } => {
                combine(isa, Binary::And, isa.load(f, pointer, count, lane), isa.splat(Expr::of(lane, -16)))
            }
            Self::Nibble { is_high: false } => {
                let spare = i64::from(lane.bits()) - 8;
                let raised = isa.shift(Binary::Shl, isa.load(f, pointer, count, lane), spare + 4);
                if spare == 0 { raised } else { isa.shift(Binary::Shr, raised, spare) }
            }
            Self::Halves { floor } => {
                let moved =
                    isa.shift(Binary::Shl, isa.load(f, pointer, count, Scalar::I32), DROPPED_BITS.into());
                let bits = combine(isa, Binary::And, moved, isa.splat(Expr::i32(0x8FFF_FFFF)));
                let factor = isa.constant(lane, Number::float(2f64.powi(floor as i32)));
                combine(isa, Binary::Mul, isa.reinterpret(bits, lane), factor)
            }
        }
    }
}

fn float_bits(weights: &Tensor) -> impl Iterator<Item = u32> {
    weights.floats().map(|weight| (weight as f32).to_bits())
}
