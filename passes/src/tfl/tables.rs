//! Functions of one stored value, by lookup.

use tosaka_ir::{Op, OpBuilder, Scalar, Tensor, TensorType, Value};

use super::elementary::{SHIFT_LEFT, SHIFT_ROUNDING};
use super::{Result, Writer};

/// A 16-bit table has so many segments, of so many inputs each.
pub(super) const SEGMENTS: usize = 512;
const SEGMENT_BITS: i64 = 7;

impl Writer<'_, '_, '_> {
    /// The elements of what was computed from a short [list](OpBuilder::list_of).
    pub fn entries(&self, x: Value) -> Result<Vec<i64>> {
        Ok(self.site.graph().constant(x).ok_or("its table cannot be computed")?.ints().collect())
    }

    /// One of 256 `i32` entries for each `i8`. TOSA's tables hold a byte of each, and the back end joins them.
    pub fn wide_table(&mut self, x: Value, entries: &[i64]) -> Result<Value> {
        let mut byte = |place: i64| {
            let found =
                self.table(x, Scalar::I8, |x| Scalar::I8.wrap(entries[(x + 128) as usize] >> place))?;
            let wide = self.cast(found, Scalar::I32)?;
            let bits = self.with_int(Op::BitwiseAnd, wide, 255)?;
            self.with_int(SHIFT_LEFT, bits, place)
        };
        let (lowest, others) = (byte(0)?, [byte(8)?, byte(16)?, byte(24)?]);
        others.into_iter().try_fold(lowest, |sum, byte| self.binary(Op::BitwiseOr, sum, byte))
    }

    /// The straight line between the two `knots` around each `i16`, rounded, as `i32`.
    pub fn interpolate(&mut self, x: Value, knots: &[i64]) -> Result<Value> {
        if knots.windows(2).all(|ends| i16::try_from(ends[1] - ends[0]).is_ok()) {
            let table = self.list_of(Scalar::I16, knots.iter().copied());
            let fine = self.op(Op::Table, &[x, table], Scalar::I32)?;
            return self.with_int(SHIFT_ROUNDING, fine, SEGMENT_BITS);
        }
        // TOSA forbids a slope beyond 16 bits. In the kernels it wraps.
        let found = self.gather_each(x, i16::MIN.into(), |x| {
            let (segment, offset) = (((x + 32768) >> SEGMENT_BITS) as usize, x & 127);
            let slope = Scalar::I16.wrap(knots[segment + 1] - knots[segment]);
            Scalar::I16.wrap(knots[segment] + ((slope * offset + 64) >> SEGMENT_BITS))
        })?;
        self.cast(found, Scalar::I32)
    }

    /// `function` of each `i16`, from an entry for every value from `least` up. Lesser ones count as `least`.
    pub fn gather_each(&mut self, x: Value, least: i64, function: impl Fn(i64) -> i64) -> Result<Value> {
        let (ty, values) = (self.ty(x).clone(), least..=i16::MAX.into());
        let rows = TensorType::new(&[1, values.clone().count(), 1], Scalar::I16);
        let rows = self.constant(Tensor::from_ints(rows, values.map(function)));
        let x = self.clamp(x, (least, i64::MAX))?;
        let x = self.cast(x, Scalar::I32)?;
        let indices = self.with_int(Op::Sub, x, least)?;
        let indices = self.reshape(indices, &[1, ty.count()])?;
        let found = self.op(Op::Gather, &[rows, indices], Scalar::I16)?;
        self.reshape(found, &ty.shape)
    }
}

/// Rounds to the precision in which a kernel computes.
pub(super) type Precision = fn(f64) -> f64;
pub(super) const SINGLE: Precision = |x| f64::from(x as f32);
pub(super) const DOUBLE: Precision = |x| x;

/// The knots of `function` from inputs with a scale and zero point to outputs with a scale. Each is moved by half
/// of the error in the middle of the segment after it.
pub(super) fn knots(
    round: Precision,
    (scale, zero): (f64, i64),
    output_scale: f64,
    function: impl Fn(f64) -> f64,
) -> Vec<i64> {
    let ends =
        |scale: f64, zero: i64| [-32768, 32767].map(|end: i64| round(round(scale) * (end - zero) as f64));
    let ([first, last], [least, greatest]) = (ends(scale, zero), ends(output_scale, 0));
    let (step, gain) = (round(last - first) / SEGMENTS as f64, round(65536.0 / round(greatest - least)));
    let start = |segment: usize| round(first + round(segment as f64 * step));
    let height = |x: f64| round(round(function(x)) * gain);
    let knot = |segment: usize| {
        let own = height(start(segment)).round();
        let line = (round(height(start(segment + 1)) + own) / 2.0).round();
        let error = round(line - height(round(start(segment) + step / 2.0)).round());
        // Where the function overflows there is no error to share.
        if error.is_finite() { round(own - (error / 2.0).round()) } else { own }
    };
    (0..SEGMENTS).map(knot).chain([height(last).round()]).map(|knot| i64::from(knot as i16)).collect()
}
