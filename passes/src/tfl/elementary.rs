//! The reciprocal, exponential, logarithm and inverse square root in 32-bit fixed point, rounded step by step as
//! the kernels round them. Qn has n integer bits after the sign.
//!
//! On a short constant they are computed at once, which is how tables get their entries.

use std::f64::consts::{FRAC_1_SQRT_2, LN_2, SQRT_2};

use tosaka_ir::op::{Mul, RightShift};
use tosaka_ir::{Op, OpBuilder, Value};

use super::{Result, Writer};

/// The product of Qm and Qn, in Q(m + n).
pub(super) const PRODUCT: Op = Op::Mul(Mul { shift: 31 });
pub(super) const SHIFT_LEFT: Op = Op::LogicalLeftShift;
pub(super) const SHIFT_RIGHT: Op = Op::ArithmeticRightShift(RightShift { round: false });
/// Halves round up.
pub(super) const SHIFT_ROUNDING: Op = Op::ArithmeticRightShift(RightShift { round: true });
/// The nearest that Q0 comes to 1.
pub(super) const ONE: i64 = i32::MAX as i64;

pub(super) fn fixed(real: f64, integer_bits: i32) -> i64 {
    (real * 2f64.powi(31 - integer_bits)).round() as i64
}

impl Writer<'_, '_, '_> {
    /// `x / 2^amount`, with halves away from zero.
    pub fn shift_to_nearest(&mut self, x: Value, amount: Value) -> Result<Value> {
        let (sign, negated) = (self.with_int(SHIFT_RIGHT, x, 31)?, self.subtract_from(0, amount)?);
        let nudge = self.binary(Op::MAXIMUM, sign, negated)?;
        let nudged = self.binary(Op::Add, x, nudge)?;
        self.binary(SHIFT_ROUNDING, nudged, amount)
    }

    pub fn shift_to_nearest_by(&mut self, x: Value, amount: i64) -> Result<Value> {
        let amount = self.like(x, amount);
        self.shift_to_nearest(x, amount)
    }

    /// `x * 2^amount` for an `x` that is not negative, or the greatest `i32` if that is less.
    fn shift_saturating(&mut self, x: Value, amount: i64) -> Result<Value> {
        let (limit, greatest) = (self.like(x, ONE >> amount), self.like(x, ONE));
        let shifted = self.with_int(SHIFT_LEFT, x, amount)?;
        self.choose(Op::Greater, [x, limit], greatest, shifted)
    }

    /// `1 / x` in Q2, of a Q0 from a half to 1. Newton's method starts from the best straight line.
    fn reciprocal_of_fraction(&mut self, x: Value) -> Result<Value> {
        let slope = self.with_int(PRODUCT, x, fixed(-32.0 / 17.0, 2))?;
        let mut estimate = self.with_int(Op::Add, slope, fixed(48.0 / 17.0, 2))?;
        for _ in 0..3 {
            let nearly_one = self.binary(PRODUCT, x, estimate)?;
            let error = self.subtract_from(fixed(1.0, 2), nearly_one)?;
            let step = self.binary(PRODUCT, estimate, error)?;
            let step = self.with_int(SHIFT_LEFT, step, 2)?;
            estimate = self.binary(Op::Add, estimate, step)?;
        }
        Ok(estimate)
    }

    /// `1 / (1 + x)` in Q1, of a Q0.
    pub fn reciprocal_of_one_plus(&mut self, x: Value) -> Result<Value> {
        let half = self.with_int(SHIFT_RIGHT, x, 1)?;
        let half = self.with_int(Op::Add, half, fixed(0.5, 0))?;
        self.reciprocal_of_fraction(half)
    }

    /// A positive `x` moved up to bit 30, and the count of zeros that led it.
    pub fn normalized(&mut self, x: Value) -> Result<(Value, Value)> {
        let zeros = self.unary(Op::Clz, x)?;
        let headroom = self.with_int(Op::Sub, zeros, 1)?;
        Ok((self.binary(SHIFT_LEFT, x, headroom)?, zeros))
    }

    /// `1 / x` of a positive integer, as a Q0 mantissa to multiply by `2^(zeros - 31)`, and those `zeros`.
    pub fn reciprocal_parts(&mut self, x: Value) -> Result<(Value, Value)> {
        let (fraction, zeros) = self.normalized(x)?;
        let reciprocal = self.reciprocal_of_fraction(fraction)?;
        Ok((self.shift_saturating(reciprocal, 1)?, zeros))
    }

    /// `exp(x)` in Q0, of an `x` that is not positive and has up to 5 integer bits.
    pub fn exp_of_negative(&mut self, x: Value, integer_bits: i32) -> Result<Value> {
        let quarter = fixed(0.25, integer_bits);
        let rest = self.with_int(Op::BitwiseAnd, x, quarter - 1)?;
        let rest = self.with_int(Op::Sub, rest, quarter)?;
        let quarters = self.binary(Op::Sub, rest, x)?;
        let rest = self.with_int(SHIFT_LEFT, rest, integer_bits.into())?;
        let mut result = self.exp_of_last_quarter(rest)?;
        let (zero, one) = (self.like(x, 0), self.like(x, ONE));
        for power in (-2..integer_bits).map(|bit| 2f64.powi(bit)) {
            let bit = self.with_int(Op::BitwiseAnd, quarters, fixed(power, integer_bits))?;
            let smaller = self.with_int(PRODUCT, result, fixed(libm::exp(-power), 0))?;
            result = self.choose(Op::Equal, [bit, zero], result, smaller)?;
        }
        self.choose(Op::Equal, [x, zero], one, result)
    }

    /// Taylor's series around -1/8, to the fourth power.
    fn exp_of_last_quarter(&mut self, x: Value) -> Result<Value> {
        let x = self.with_int(Op::Add, x, fixed(0.125, 0))?;
        let square = self.binary(PRODUCT, x, x)?;
        let (cube, fourth) = (self.binary(PRODUCT, square, x)?, self.binary(PRODUCT, square, square)?);
        let terms = self.shift_to_nearest_by(fourth, 2)?;
        let terms = self.binary(Op::Add, terms, cube)?;
        let terms = self.with_int(PRODUCT, terms, fixed(1.0 / 3.0, 0))?;
        let terms = self.binary(Op::Add, terms, square)?;
        let terms = self.shift_to_nearest_by(terms, 1)?;
        let terms = self.binary(Op::Add, terms, x)?;
        let middle = fixed(libm::exp(-0.125), 0);
        let change = self.with_int(PRODUCT, terms, middle)?;
        self.with_int(Op::Add, change, middle)
    }

    /// `ln(x)` in Q5, of an `x` of at least 1.
    pub fn logarithm(&mut self, x: Value, integer_bits: i64) -> Result<Value> {
        // x = fraction * 2^(power + 1/4 or - 1/4), whichever way leaves the fraction between sqrt(1/2) and 1.
        let (root_half, quarter) = (fixed(FRAC_1_SQRT_2, 0), fixed(0.25, 6));
        let (top, zeros) = self.normalized(x)?;
        let raised = self.with_int(PRODUCT, top, root_half)?;
        let raised = self.shift_saturating(raised, 1)?;
        let lowered = self.with_int(PRODUCT, x, root_half)?;
        let lowered_zeros = self.unary(Op::Clz, lowered)?;
        let fraction = self.choose(Op::Greater, [lowered_zeros, zeros], raised, top)?;
        let [low, high] = [(zeros, 0, quarter), (lowered_zeros, 1, -quarter)].map(|(zeros, sign, offset)| {
            let power = self.subtract_from(integer_bits + sign, zeros)?;
            let power = self.with_int(SHIFT_LEFT, power, 25)?;
            self.with_int(Op::Add, power, offset)
        });
        let power = self.binary(Op::MAXIMUM, low?, high?)?;
        let (whole, part) = (self.with_int(PRODUCT, power, fixed(LN_2, 0))?, self.log_of_fraction(fraction)?);
        let sum = self.binary(Op::Add, whole, part)?;
        self.with_int(SHIFT_LEFT, sum, 1)
    }

    /// `ln(x * 2^(1/4))` in Q6, of a Q0 from `sqrt(1/2)` to 1, as a quotient of polynomials.
    fn log_of_fraction(&mut self, x: Value) -> Result<Value> {
        let root = SQRT_2.sqrt();
        let middle = fixed(1.0 / root, 0);
        let mean = self.with_int(SHIFT_RIGHT, x, 1)?;
        let mean = self.with_int(Op::Add, mean, (middle + 1) / 2)?;
        let distance = self.with_int(Op::Sub, x, middle)?;
        let distance = self.with_int(SHIFT_LEFT, distance, 1)?;
        let square = self.binary(PRODUCT, distance, distance)?;

        let (first, cube) = (self.binary(PRODUCT, distance, x)?, self.binary(PRODUCT, distance, square)?);
        let third = self.with_int(PRODUCT, cube, fixed(11.0 / 240.0 * root, 0))?;
        let numerator = self.binary(Op::Add, first, third)?;
        let numerator = self.shift_to_nearest_by(numerator, 6)?;

        let terms = self.with_int(PRODUCT, square, fixed(root / 20.0, 0))?;
        let terms = self.binary(Op::Add, terms, distance)?;
        let terms = self.with_int(Op::Add, terms, fixed(2.0 / root - root, 0))?;
        let terms = self.binary(PRODUCT, mean, terms)?;
        let last = self.with_int(PRODUCT, distance, fixed(root / 4.0, 0))?;
        let terms = self.binary(Op::Add, terms, last)?;
        let reciprocal = self.reciprocal_of_one_plus(terms)?;
        let reciprocal = self.shift_saturating(reciprocal, 1)?;
        self.binary(PRODUCT, numerator, reciprocal)
    }

    /// `1 / sqrt(x)` of an integer, as a Q0 mantissa and a shift to the right. Below 2 it gives 1.
    pub fn inverse_root_parts(&mut self, x: Value) -> Result<(Value, Value)> {
        // An even shift, to the left by `2 * pairs - 2`, puts the leading bit at 27 or 28.
        let positive = self.with_int(Op::MAXIMUM, x, 2)?;
        let (top, zeros) = self.normalized(positive)?;
        let headroom = self.with_int(Op::Sub, zeros, 1)?;
        let (pairs, odd) =
            (self.with_int(SHIFT_RIGHT, headroom, 1)?, self.with_int(Op::BitwiseAnd, headroom, 1)?);
        let back = self.with_int(Op::Add, odd, 3)?;
        let fraction = self.binary(SHIFT_RIGHT, top, back)?;
        let half = self.with_int(SHIFT_ROUNDING, fraction, 1)?;

        let mut estimate = self.like(x, fixed(1.0, 3));
        for _ in 0..5 {
            let square = self.binary(PRODUCT, estimate, estimate)?;
            let cube = self.binary(PRODUCT, square, estimate)?;
            let cube = self.shift_saturating(cube, 6)?;
            let (gain, loss) =
                (self.with_int(PRODUCT, estimate, fixed(1.5, 3))?, self.binary(PRODUCT, half, cube)?);
            let next = self.binary(Op::Sub, gain, loss)?;
            estimate = self.with_int(SHIFT_LEFT, next, 3)?;
        }
        let mantissa = self.with_int(PRODUCT, estimate, fixed(FRAC_1_SQRT_2, 0))?;
        let shift = self.subtract_from(12, pairs)?;
        let (left, right) = self.split_shift(shift)?;
        let mantissa = self.binary(SHIFT_LEFT, mantissa, left)?;
        let (two, one) = (self.like(x, 2), self.like(x, ONE));
        Ok((self.choose(Op::Greater, [two, x], one, mantissa)?, right))
    }

    /// A shift to the right that may be negative, as one to the left and one to the right.
    pub fn split_shift(&mut self, amount: Value) -> Result<(Value, Value)> {
        let right = self.with_int(Op::MAXIMUM, amount, 0)?;
        Ok((self.binary(Op::Sub, right, amount)?, right))
    }
}
