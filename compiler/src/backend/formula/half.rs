//! `f16` as bits in integer lanes, since C has no portable type for it. Arithmetic is done in `f32`.

use tosaka_ir::{Number, Scalar};

use super::{Formula, Id};
use crate::backend::code::Binary::{Add, And, Mul, Or, Shl, Shr};
use crate::backend::code::Compare::{Greater, GreaterEqual};
use crate::backend::code::range::Range;

/// How many more mantissa bits an `f32` has.
const EXTRA_BITS: i64 = 13;
/// The difference between the two exponents' biases.
const REBIAS: i64 = 127 - 15;
const LEAST_HALF: f64 = 1.0 / (1 << 24) as f64;
const HALF_LEAST_NORMAL: i64 = 0x0400;
const HALF_INFINITY: i64 = 0x7C00;
const HALF_NAN: i64 = 0x7E00;
const FLOAT_INFINITY: i64 = 0x7F80_0000;

impl Formula {
    pub(super) fn decode_half(&mut self, bits: Id) -> Id {
        let magnitude = self.with(And, bits, 0x7FFF);
        let moved = self.with(Shl, magnitude, EXTRA_BITS);
        let normal = self.with(Add, moved, REBIAS << 23);
        // A subnormal is a multiple of the least one. This avoids subnormal `f32`s, which a CPU may flush to zero.
        let (steps, step) =
            (self.convert(magnitude, Scalar::F32), self.constant(Scalar::F32, Number::float(LEAST_HALF)));
        let subnormal = self.binary(Mul, steps, step);
        let (subnormal, least_normal) = (self.reinterpret(subnormal), self.like(bits, HALF_LEAST_NORMAL));
        let finite = self.choose(GreaterEqual, [magnitude, least_normal], normal, subnormal);
        let special = self.with(Or, moved, FLOAT_INFINITY);
        let infinity = self.like(bits, HALF_INFINITY);
        let unsigned = self.choose(GreaterEqual, [magnitude, infinity], special, finite);
        let sign = self.with(And, bits, 0x8000);
        let sign = self.with(Shl, sign, 16);
        let signed = self.binary(Or, unsigned, sign);
        let value = self.reinterpret(signed);
        self.half_bits.insert(value, bits);
        value
    }

    /// Rounds to the nearest, with ties to even.
    pub(super) fn encode_half(&mut self, value: Id) -> Id {
        if let Some(&bits) = self.half_bits.get(&value) {
            return bits;
        }
        let bits = self.reinterpret(value);
        let magnitude = self.with(And, bits, 0x7FFF_FFFF);

        // Near 0.5, an `f32`'s last bit is worth the least subnormal `f16`, so adding 0.5 does the rounding.
        let (absolute, one_half) =
            (self.reinterpret(magnitude), self.constant(Scalar::F32, Number::float(0.5)));
        let beside_half = self.binary(Add, absolute, one_half);
        let beside_half = self.reinterpret(beside_half);
        let subnormal = self.with(Add, beside_half, -i64::from(0.5f32.to_bits()));

        let last_bit = self.with(Shr, magnitude, EXTRA_BITS);
        let last_bit = self.with(And, last_bit, 1);
        let biased = self.with(Add, magnitude, (1 << (EXTRA_BITS - 1)) - 1 - (REBIAS << 23));
        let biased = self.binary(Add, biased, last_bit);
        let normal = self.with(Shr, biased, EXTRA_BITS);

        let [least_normal, float_infinity, nan] =
            [(REBIAS + 1) << 23, FLOAT_INFINITY, HALF_NAN].map(|bits| self.like(magnitude, bits));
        let finite = self.choose(GreaterEqual, [magnitude, least_normal], normal, subnormal);
        let number = self.clamp(finite, Range::new(0, HALF_INFINITY));
        let unsigned = self.choose(Greater, [magnitude, float_infinity], nan, number);
        let sign = self.with(Shr, bits, 16);
        let sign = self.with(And, sign, 0x8000);
        self.binary(Or, unsigned, sign)
    }

    /// The nearest value that `element` holds, for a float `value` in that element's lanes.
    pub fn round_to(&mut self, value: Id, element: Scalar) -> Id {
        if element != Scalar::F16 {
            return value;
        }
        let bits = self.encode_half(value);
        self.decode_half(bits)
    }
}
