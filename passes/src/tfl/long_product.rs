//! `round(sum * factor)` as `f64` gives it, in 32-bit integers alone.
//!
//! The product is formed exactly, by long multiplication. Rounding it to `f64` matters only where that lifts it
//! onto a half, so it is moved away from zero by as much as that could, and then rounded once.

use tosaka_ir::op::{Rescale, RoundingMode};
use tosaka_ir::{Op, OpBuilder, Scalar, Tensor, TensorType, Value};

use super::elementary::SHIFT_RIGHT;
use super::{Result, Writer};

/// Results are exact up to this magnitude, and beyond it stay beyond it.
pub const GREATEST: i64 = 1 << 17;

/// Four products of digits and a carry fit in 31 bits.
const DIGIT_BITS: i64 = 14;
const DIGIT_MASK: i64 = (1 << DIGIT_BITS) - 1;
/// The digits after the point that can decide a rounding.
const DECIDING: usize = 4;
/// A smaller factor takes every sum to 0.
const NEGLIGIBLE: f64 = 1.0 / (1u64 << 49) as f64;

impl Writer<'_, '_, '_> {
    /// `sums` times a factor, or one for each index of the last axis, with halves away from zero.
    pub fn round_long_product(&mut self, sums: Value, factors: &[f64]) -> Result<Value> {
        let sum = self.digits(sums)?;
        let sign = self.floor_shift(sum[sum.len() - 1], 31)?;
        let (factor, point) = factor_digits(factors);
        // One less in the last place lets a negative product's half round down, as a positive one's rounds up.
        let (mut product, mut carry) = (Vec::new(), sign);
        for column in 0..(sum.len() + factor.len() - 1).max(point + 1) {
            for (place, &digit) in sum.iter().enumerate().take(column + 1) {
                if let Some(other) =
                    factor.get(column - place).filter(|other| other.ints().any(|int| int != 0))
                {
                    let term = self.with_tensor(Op::MUL, digit, other)?;
                    carry = self.binary(Op::Add, carry, term)?;
                }
            }
            product.push(self.with_int(Op::BitwiseAnd, carry, DIGIT_MASK)?);
            carry = self.floor_shift(carry, DIGIT_BITS)?;
        }
        let mut whole = carry;
        for &digit in product[point..].iter().rev() {
            let limit = (2 * GREATEST) >> DIGIT_BITS;
            let limited = self.clamp(whole, (-limit, limit))?;
            whole = self.append_digit(limited, digit)?;
        }
        let upper = self.append_digit(product[point - 1], product[point - 2])?;
        let lower = self.append_digit(product[point - 3], product[point - DECIDING])?;

        let reach = self.reach_of_rounding(whole, sign)?;
        let moved = self.binary(Op::Add, lower, reach)?;
        let carry = self.floor_shift(moved, 2 * DIGIT_BITS)?;
        let fraction = self.binary(Op::Add, upper, carry)?;
        let raised = self.with_int(Op::Add, fraction, 1 << (2 * DIGIT_BITS - 1))?;
        let step = self.floor_shift(raised, 2 * DIGIT_BITS)?;
        self.binary(Op::Add, whole, step)
    }

    /// Half the gap from `whole + 0.5` to the next `f64` towards zero, in units of 2^-56 and with its sign.
    fn reach_of_rounding(&mut self, whole: Value, sign: Value) -> Result<Value> {
        let magnitude = self.binary(Op::BitwiseXor, whole, sign)?;
        let zeros = self.unary(Op::Clz, magnitude)?;
        let (bits, four) = (self.subtract_from(32, zeros)?, self.like(whole, 4));
        let reach = self.binary(Op::LogicalLeftShift, four, bits)?;
        // Below 0.5 the gaps are half as wide as above it.
        let (zero, two) = (self.like(whole, 0), self.like(whole, 2));
        let reach = self.choose(Op::Equal, [magnitude, zero], two, reach)?;
        let flipped = self.binary(Op::BitwiseXor, reach, sign)?;
        self.binary(Op::Sub, flipped, sign)
    }

    /// From the lowest. Only the highest has a sign.
    fn digits(&mut self, sums: Value) -> Result<Vec<Value>> {
        let low = self.narrow_sums(sums)?;
        let second = self.floor_shift(low, DIGIT_BITS)?;
        let mut digits = vec![low, second];
        if self.ty(sums).element == Scalar::I48 {
            // A rescale rounds up where the highest bit that it drops is set.
            let down = Rescale { scale32: false, ..Rescale::by(1 << 14, 42, RoundingMode::Single) };
            let rounded = self.op(Op::Rescale(down), &[sums], Scalar::I32)?;
            let dropped = self.floor_shift(low, 2 * DIGIT_BITS - 1)?;
            let excess = self.with_int(Op::BitwiseAnd, dropped, 1)?;
            digits.push(self.binary(Op::Sub, rounded, excess)?);
        }
        let highest = self.floor_shift(digits[digits.len() - 1], DIGIT_BITS)?;
        let masked = digits.into_iter().map(|digit| self.with_int(Op::BitwiseAnd, digit, DIGIT_MASK));
        masked.chain([Ok(highest)]).collect()
    }

    fn append_digit(&mut self, x: Value, digit: Value) -> Result<Value> {
        let raised = self.with_int(Op::MUL, x, 1 << DIGIT_BITS)?;
        self.binary(Op::Add, raised, digit)
    }

    fn floor_shift(&mut self, x: Value, bits: i64) -> Result<Value> {
        self.with_int(SHIFT_RIGHT, x, bits)
    }
}

/// Each digit of all the factors, from the lowest, and how many of the digits come after the point.
fn factor_digits(factors: &[f64]) -> (Vec<Tensor>, usize) {
    // A greater factor takes every sum but 0 out of range too.
    let limited = |&factor: &f64| if factor < NEGLIGIBLE { 0.0 } else { factor.min(2.0 * GREATEST as f64) };
    let factors: Vec<f64> = factors.iter().map(limited).collect();
    let base = (1 << DIGIT_BITS) as f64;
    let shifted = |places: i32| factors.iter().map(move |factor| factor * base.powi(places));
    let is_whole = |&places: &i32| shifted(places).all(|factor| factor.fract() == 0.0);
    let point = (DECIDING as i32..).find(is_whole).expect("a float has a last digit");
    let places = (-1..=point).rev().take_while(|&places| shifted(places).any(|factor| factor >= 1.0));
    let digit = |places| {
        let ty = TensorType::new(&[1, factors.len()], Scalar::I32);
        Tensor::from_ints(ty, shifted(places).map(|factor| (factor % base) as i64))
    };
    (places.map(digit).collect(), point as usize)
}
