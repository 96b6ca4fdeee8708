//! TFLite's fixed-point arithmetic, on numbers at compile time and on tensors of `i32`.

use tosaka_ir::op::{Rescale, RoundingMode};
use tosaka_ir::{Op, OpBuilder, Scalar, Value, multiplier_and_shift};

use super::{Result, Writer};

/// The factor `mantissa * 2^(exponent - 31)`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Multiplier {
    pub mantissa: i64,
    pub exponent: i64,
}

impl Multiplier {
    /// A factor below 2^-32 counts as zero, and so does the quotient of two scales of 0.
    pub fn of(factor: f64) -> Result<Self> {
        if factor.abs() < 2f64.powi(-32) || factor.is_nan() {
            return Ok(Self { mantissa: 0, exponent: 0 });
        }
        let (magnitude, shift) = multiplier_and_shift(factor.abs(), 31)
            .ok_or_else(|| format!("the scales ask for a factor of {factor:.3e}, which is too large"))?;
        Ok(Self { mantissa: if factor < 0.0 { -magnitude } else { magnitude }, exponent: 31 - shift })
    }

    /// The product, rounded first to 31 bits fewer and then, with halves away from zero, to an integer.
    pub fn times(self, x: i64) -> i64 {
        let shifted = Scalar::I32.wrap(x << self.exponent.max(0));
        divide_by_power_of_two((shifted * self.mantissa + (1 << 30)) >> 31, (-self.exponent).max(0))
    }
}

/// Halves round away from zero.
pub(super) fn divide_by_power_of_two(x: i64, exponent: i64) -> i64 {
    x.signum() * ((x.abs() + (1 << exponent >> 1)) >> exponent)
}

impl Writer<'_, '_, '_> {
    /// [`Multiplier::times`] on each element, as `i32`. The factor must not be negative, and the products must
    /// fit in 30 bits.
    pub fn multiply(&mut self, x: Value, factor: Multiplier) -> Result<Value> {
        let rescale = Rescale::by(factor.mantissa, 31 - factor.exponent, RoundingMode::Double);
        self.op(Op::Rescale(rescale), &[x], Scalar::I32)
    }
}
