//! The sigmoid and tanh of LiteRT's integer LSTM, on 16-bit numbers in `i32`. Results have 15 fraction bits.
//!
//! It computes them in fixed point, with roundings that no short table follows. Full tables would take 64 KB each,
//! so the program computes them too.

use tosaka_ir::{Op, OpBuilder, Value};

use crate::tfl::elementary::SHIFT_ROUNDING;
use crate::tfl::{Result, Writer};

/// The nearest to 1 with 15 fraction bits.
pub(super) const ONE: i64 = 32767;

/// `x` has `bits` fraction bits.
pub(super) fn sigmoid(g: &mut Writer, x: Value, bits: i64) -> Result<Value> {
    let twice = two_over_one_plus_decay(g, x, bits)?;
    let above = g.with_int(Op::MUL, twice, 2).and_then(|y| g.clamp(y, (0, ONE)))?;
    let below = g.subtract_from(ONE, above)?;
    by_sign(g, x, below, 1 << 14, above)
}

pub(super) fn tanh(g: &mut Writer, x: Value, bits: i64) -> Result<Value> {
    let shifted = two_over_one_plus_decay(g, x, bits - 1).and_then(|y| g.with_int(Op::Sub, y, 1 << 13))?;
    let above = g.with_int(Op::MUL, shifted, 4).and_then(|y| g.clamp(y, (-ONE, ONE)))?;
    let below = g.subtract_from(0, above)?;
    by_sign(g, x, below, 0, above)
}

/// `2 / (1 + exp(-|x|))` with 13 fraction bits, by three steps of Newton's method.
fn two_over_one_plus_decay(g: &mut Writer, x: Value, bits: i64) -> Result<Value> {
    let sum = decay(g, x, bits).and_then(|decay| g.with_int(Op::Add, decay, ONE))?;
    let half = g.with_int(SHIFT_ROUNDING, sum, 1)?;
    let slope = times(g, half, -32.0 / 17.0 / 4.0)?;
    let mut y = g.with_int(Op::Add, slope, fraction(48.0 / 17.0 / 4.0))?;
    for _ in 0..3 {
        let error = product(g, half, y).and_then(|near_one| g.subtract_from(1 << 13, near_one))?;
        let step = product(g, y, error).and_then(|step| g.with_int(Op::MUL, step, 4))?;
        y = g.binary(Op::Add, y, step)?;
    }
    Ok(y)
}

/// `exp(-|x|)` for any `x` but 0: a polynomial within a quarter, and then a factor for each higher bit.
fn decay(g: &mut Writer, x: Value, bits: i64) -> Result<Value> {
    let below = g.unary(Op::Abs, x).and_then(|size| g.with_int(Op::Sub, size, 1))?;
    let within = g.with_int(Op::BitwiseAnd, below, (1 << (bits - 2)) - 1)?;
    let unit = 1 << (15 - bits);
    let offset =
        g.with_int(Op::MUL, within, unit).and_then(|within| g.subtract_from((1 << 12) - unit, within))?;
    let (mut y, zero) = (around_an_eighth(g, offset)?, g.like(x, 0));
    for exponent in -2..(15 - bits).min(5) {
        let bit = g.with_int(Op::BitwiseAnd, below, 1 << (bits + exponent))?;
        let less = times(g, y, libm::exp(-2f64.powi(exponent as i32)))?;
        y = g.choose(Op::Equal, [bit, zero], y, less)?;
    }
    if bits < 10 {
        let far = g.like(x, 32 << bits);
        y = g.choose(Op::Greater, [far, below], y, zero)?;
    }
    Ok(y)
}

/// `exp(x - 1/8)`, by Taylor's series to the fourth power.
fn around_an_eighth(g: &mut Writer, x: Value) -> Result<Value> {
    let square = product(g, x, x)?;
    let (cube, fourth) = (product(g, square, x)?, product(g, square, square)?);
    let high = g.with_int(SHIFT_ROUNDING, fourth, 2).and_then(|quarter| g.binary(Op::Add, quarter, cube))?;
    let twice = times(g, high, 1.0 / 3.0).and_then(|third| g.binary(Op::Add, third, square))?;
    // That sum is never negative, so halves may round up.
    let series = g.with_int(SHIFT_ROUNDING, twice, 1).and_then(|rest| g.binary(Op::Add, x, rest))?;
    let centre = libm::exp(-0.125);
    let y = times(g, series, centre).and_then(|change| g.with_int(Op::Add, change, fraction(centre)))?;
    g.clamp(y, (0, ONE))
}

fn by_sign(g: &mut Writer, x: Value, negative: Value, at_zero: i64, positive: Value) -> Result<Value> {
    let (zero, at_zero) = (g.like(x, 0), g.like(x, at_zero));
    let otherwise = g.choose(Op::Equal, [x, zero], at_zero, negative)?;
    g.choose(Op::Greater, [x, zero], positive, otherwise)
}

fn product(g: &mut Writer, a: Value, b: Value) -> Result<Value> {
    g.binary(Op::MUL, a, b).and_then(|wide| g.with_int(SHIFT_ROUNDING, wide, 15))
}

fn times(g: &mut Writer, x: Value, factor: f64) -> Result<Value> {
    let factor = g.like(x, fraction(factor));
    product(g, x, factor)
}

fn fraction(real: f64) -> i64 {
    (real * 32768.0).round() as i64
}
