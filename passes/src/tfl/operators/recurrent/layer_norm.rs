//! The layer normalization of LiteRT's integer LSTM, with its 64-bit sums in pieces that fit 32 bits.

use tosaka_ir::op::Axis;
use tosaka_ir::{Op, OpBuilder, Scalar, Tensor, Value};

use super::weights::Weights;
use crate::tfl::elementary::{PRODUCT, SHIFT_RIGHT};
use crate::tfl::fixed_point::Multiplier;
use crate::tfl::{Result, Writer};

/// The fraction bits of the mean, and the size of a piece.
const BITS: i64 = 10;
const UNIT: i64 = 1 << BITS;
/// So that the total of a row fits.
const MAX_CELLS: i64 = 1 << 16;
const ROW_TOTAL: Op = Op::ReduceSum(Axis { axis: 1 });

/// Each row of `x` with 12 fraction bits, not yet saturated.
pub(super) fn normalize(g: &mut Writer, x: Value, weights: &Weights, bias: &Tensor) -> Result<Value> {
    let cells = g.ty(x).shape[1] as i64;
    if cells > MAX_CELLS {
        return Err(format!("layer normalization is supported for at most {MAX_CELLS} cells").into());
    }
    let mean = mean(g, x, cells)?;
    let variance = variance(g, x, mean, cells)?;
    let (zero, guard) = (g.like(x, 0), g.like(x, ((10000.0 * weights.scale) as i32).max(1).into()));
    let variance = g.choose(Op::Greater, [variance, zero], variance, guard)?;
    let (mantissa, shift) = g.inverse_root_parts(variance)?;
    let centred = g.with_int(Op::MUL, x, UNIT).and_then(|fine| g.binary(Op::Sub, fine, mean))?;
    let normal = g.binary(PRODUCT, centred, mantissa).and_then(|scaled| g.shift_to_nearest(scaled, shift))?;

    let gains = g.constant(weights.values.clone());
    let weighted = g.cast(gains, Scalar::I32).and_then(|gains| g.binary(Op::MUL, normal, gains))?;
    let moved = g.with_tensor(Op::Add, weighted, bias).and_then(|fine| g.shift_to_nearest_by(fine, BITS))?;
    g.multiply(moved, Multiplier::of(f64::from(weights.scale) * 4096.0)?)
}

/// Rounded toward zero.
fn mean(g: &mut Writer, x: Value, cells: i64) -> Result<Value> {
    let total = g.unary(ROW_TOTAL, x)?;
    let whole = g.with_int(Op::IntDiv, total, cells)?;
    let rest = g.with_int(Op::MUL, whole, cells).and_then(|taken| g.binary(Op::Sub, total, taken))?;
    let part = g.with_int(Op::MUL, rest, UNIT).and_then(|rest| g.with_int(Op::IntDiv, rest, cells))?;
    g.with_int(Op::MUL, whole, UNIT).and_then(|whole| g.binary(Op::Add, whole, part))
}

/// `(sum(x^2) * (2^20 / cells) - mean^2) >> 20`, from the lowest piece up.
fn variance(g: &mut Writer, x: Value, mean: Value, cells: i64) -> Result<Value> {
    let split = |g: &mut Writer, x| -> Result<_> {
        Ok((g.with_int(SHIFT_RIGHT, x, BITS)?, g.with_int(Op::BitwiseAnd, x, UNIT - 1)?))
    };
    let (upper, low) = g.binary(Op::MUL, x, x).and_then(|squares| split(g, squares))?;
    let ((high, middle), (whole, part)) = (split(g, upper)?, split(g, mean)?);
    let (twice, mut variance) = (g.with_int(Op::MUL, whole, 2)?, g.like(x, 0));
    for (piece, a, b) in [(low, part, part), (middle, twice, part), (high, whole, whole)] {
        let total =
            g.unary(ROW_TOTAL, piece).and_then(|total| g.with_int(Op::MUL, total, UNIT * UNIT / cells))?;
        let excess = g.binary(Op::MUL, a, b).and_then(|square| g.binary(Op::Sub, total, square))?;
        variance =
            g.with_int(SHIFT_RIGHT, variance, BITS).and_then(|carry| g.binary(Op::Add, carry, excess))?;
    }
    Ok(variance)
}
