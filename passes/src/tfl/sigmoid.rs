//! The logistic function and tanh of `i16`, which the kernels interpolate in one table of the first.

use tosaka_ir::{Op, OpBuilder, Scalar, Value};

use super::elementary::{SHIFT_RIGHT, SHIFT_ROUNDING};
use super::tables::SEGMENTS;
use super::{Result, Writer};

/// The factor `multiplier / 2^shift` from stored values to steps of `1 / (3 * 4096)`. For Q3.12 it is 3.
#[derive(Clone, Copy)]
pub(super) struct Stretch {
    pub multiplier: i64,
    pub shift: i64,
}

impl Stretch {
    /// With 15 bits of the factor, truncated.
    pub fn of(scale: f32) -> Self {
        let (mut multiplier, mut shift) = (f64::from(scale) * 4096.0 * 3.0, 0);
        while multiplier <= 32767.0 / 2.0 && shift <= 30 {
            (multiplier, shift) = (multiplier * 2.0, shift + 1);
        }
        Self { multiplier: i64::from(multiplier as i32), shift }
    }
}

/// What [`Writer::above_half`] lacks, since its knots are moved down to fit `i16`.
const OFFSET: i64 = 32768 << 7;

impl Writer<'_, '_, '_> {
    /// The logistic function of `i16`, as `i16` in Q0.15.
    pub fn interpolated_logistic(&mut self, x: Value, stretch: Stretch) -> Result<Value> {
        let change = self.odd_function(x, stretch, 254 << 9, |g, magnitude| {
            // The position has one bit more than a table takes, so both of its neighbours are looked up.
            let [below, above] = [SHIFT_RIGHT, SHIFT_ROUNDING].map(|halve| {
                let position = g.with_int(halve, magnitude, 1)?;
                g.above_half(position)
            });
            let sum = g.binary(Op::Add, below?, above?)?;
            let sum = g.with_int(Op::Add, sum, 2 * OFFSET)?;
            g.with_int(SHIFT_ROUNDING, sum, 10)
        })?;
        let result = self.with_int(Op::Add, change, 1 << 14)?;
        self.cast(result, Scalar::I16)
    }

    /// The tanh of `i16`, as `i16` in Q0.15.
    pub fn interpolated_tanh(&mut self, x: Value, stretch: Stretch) -> Result<Value> {
        let result = self.odd_function(x, stretch, 255 << 8, |g, magnitude| {
            let found = g.above_half(magnitude)?;
            let found = g.with_int(Op::Add, found, OFFSET)?;
            g.with_int(SHIFT_ROUNDING, found, 8)
        })?;
        self.cast(result, Scalar::I16)
    }

    /// `function` of the stretched magnitude up to `limit`, with the sign of `x`.
    fn odd_function(
        &mut self,
        x: Value,
        stretch: Stretch,
        limit: i64,
        function: impl Fn(&mut Self, Value) -> Result<Value>,
    ) -> Result<Value> {
        let x = self.cast(x, Scalar::I32)?;
        // A greater multiplier could overflow, and this one takes all but zero past the limit or nearly.
        let x = if stretch.multiplier < 1 << 16 { x } else { self.clamp(x, (-2, 2))? };
        let x = self.with_int(Op::MUL, x, stretch.multiplier.min(limit))?;
        let x = self.with_int(SHIFT_ROUNDING, x, stretch.shift)?;
        let magnitude = self.unary(Op::Abs, x)?;
        let magnitude = self.with_int(Op::MINIMUM, magnitude, limit)?;
        let positive = function(self, magnitude)?;
        let (negative, zero) = (self.subtract_from(0, positive)?, self.like(x, 0));
        self.choose(Op::GreaterEqual, [x, zero], positive, negative)
    }

    /// `logistic(position / (24 * 256)) - 1/2` with 24 bits of fraction, less [`OFFSET`].
    fn above_half(&mut self, position: Value) -> Result<Value> {
        // TOSA's segments are half as long as the kernels', so every other knot is a mean.
        let knots = (0..=SEGMENTS).map(|half| sample(half / 2) + sample(half.div_ceil(2)) - 3 * 32768);
        let table = self.list_of(Scalar::I16, knots);
        let position = self.with_int(Op::Sub, position, 32768)?;
        let position = self.cast(position, Scalar::I16)?;
        self.op(Op::Table, &[position, table], Scalar::I32)
    }
}

/// The kernels' entry for `index / 24`, which is raised by half of what interpolation loses after it.
fn sample(index: usize) -> i64 {
    if index >= 255 {
        return 65535;
    }
    let [own, middle, next] =
        [0.0, 0.5, 1.0].map(|offset| 65536.0 / (1.0 + libm::exp(-(index as f64 + offset) / 24.0)));
    (own + (middle - (own + next) / 2.0) / 2.0).round() as i64
}
