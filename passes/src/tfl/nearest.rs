//! Scaling sums as `round(sum * factor)` does in `f64`, with halves away from zero.
//!
//! For an 8-bit result, a rescale does the same: both are staircases, so it is enough to compare them on each side of
//! every step. Where no multiplier gets all steps right, the few sums that would go wrong are moved by one beforehand.

use tosaka_ir::op::RoundingMode;
use tosaka_ir::{Declared, Op, OpBuilder, Scalar, Tensor, TensorType, Value, multiplier_and_shift};

use super::quantized::{Affine, stored_range};
use super::{Result, Writer, long_product};

/// The changes to the nearest multiplier that are tried.
const NUDGES: [i64; 7] = [0, 1, -1, 2, -2, 3, -3];
/// Each costs a comparison for every sum.
const MAX_MOVES: usize = 4;

/// How one channel is rescaled.
struct Fit {
    factor: f64,
    /// Sums, and what stands in for each.
    moves: Vec<[i64; 2]>,
}

impl Writer<'_, '_, '_> {
    /// [`Self::dense_sums`] times a factor, or one for each channel, as `to` within the real `bounds`.
    pub fn store_nearest(
        &mut self,
        sums: Value,
        factors: &[f64],
        to: &Declared,
        bounds: [f32; 2],
    ) -> Result<Value> {
        let affine = Affine::of(&to.encoding, "the output")?;
        let (least, greatest) = stored_range(affine, to.element, bounds);
        let levels = (least.saturating_sub(affine.zero), greatest.saturating_sub(affine.zero));
        let is_short = self.ty(sums).element == Scalar::I32 && levels.0 >= -0xff && levels.1 <= 0xff;
        let fits =
            is_short.then(|| factors.iter().map(|&factor| fit(factor, levels)).collect::<Option<Vec<_>>>());
        let Some(fits) = fits.flatten() else {
            let rounded = if levels.0 >= -long_product::GREATEST && levels.1 <= long_product::GREATEST {
                self.round_long_product(sums, factors)?
            } else {
                self.round_in_f64(sums, factors, levels)?
            };
            return self.store_scaled(rounded.into(), &[1.0], to, bounds, RoundingMode::Single);
        };
        let mut moved = sums;
        for index in 0..fits.iter().map(|fit| fit.moves.len()).max().unwrap_or(0) {
            let [from, onto] = [0, 1].map(|side| {
                let values = fits.iter().map(|fit| fit.moves.get(index).map_or(0, |pair| pair[side]));
                self.constant(Tensor::from_ints(TensorType::new(&[1, fits.len()], Scalar::I32), values))
            });
            let is_wrong = self.op(Op::Equal, &[moved, from], Scalar::Bool)?;
            moved = self.op(Op::Select, &[is_wrong, onto, moved], Scalar::I32)?;
        }
        let factors: Vec<f64> = fits.iter().map(|fit| fit.factor).collect();
        self.store_scaled(moved.into(), &factors, to, bounds, RoundingMode::Single)
    }

    /// The kernel's own formula, within `levels`.
    fn round_in_f64(&mut self, sums: Value, factors: &[f64], levels: (i64, i64)) -> Result<Value> {
        let ty = TensorType::new(&[1, factors.len()], Scalar::F64);
        let factors = self.constant(Tensor::from_floats(ty, factors.iter().copied()));
        let sums = self.cast(sums, Scalar::F64)?;
        let product = self.binary(Op::MUL, sums, factors)?;
        let limited = self.limit(product, [levels.0 as f32, levels.1 as f32])?;
        let rounded = self.round_away(limited)?;
        self.cast(rounded, Scalar::I32)
    }
}

/// `None` if too many steps of the rescale lie elsewhere.
fn fit(factor: f64, (least, greatest): (i64, i64)) -> Option<Fit> {
    let exact = |sum: i64| ((sum as f64 * factor).round() as i64).clamp(least, greatest);
    let (nearest, shift) = multiplier_and_shift(factor, 31)?;
    // The last sum below each step and the first on it, each with its level and its neighbour away from the step.
    let mut edges = Vec::new();
    for level in least + 1..=greatest {
        let near = ((level as f64 - 0.5) / factor).ceil();
        if near.abs() < f64::from(i32::MAX - 2) {
            let first = (near as i64 - 1..=near as i64 + 1).find(|&sum| exact(sum) >= level)?;
            edges.extend([[first - 1, exact(first - 1), first - 2], [first, exact(first), first + 1]]);
        }
    }
    let mut best: Option<Fit> = None;
    for multiplier in NUDGES.map(|nudge| (nearest + nudge).clamp(0, i32::MAX.into())) {
        let rescaled = |sum: i64| ((sum * multiplier + (1 << (shift - 1))) >> shift).clamp(least, greatest);
        let wrong = edges.iter().filter(|&&[sum, level, _]| rescaled(sum) != level);
        let mended = |&[sum, level, next]: &[i64; 3]| (rescaled(next) == level).then_some([sum, next]);
        let Some(moves) = wrong.map(mended).collect::<Option<Vec<_>>>() else { continue };
        let fit = Fit { factor: multiplier as f64 * 2f64.powi(-shift as i32), moves };
        if fit.moves.is_empty() {
            return Some(fit);
        }
        best = best.into_iter().chain([fit]).min_by_key(|fit| fit.moves.len());
    }
    best.filter(|fit| fit.moves.len() <= MAX_MOVES)
}

#[cfg(test)]
mod tests {
    use super::{fit, multiplier_and_shift};

    #[test]
    fn a_fitted_rescale_rounds_every_sum_as_f64_does() {
        let awkward = (1..4000).map(|index| 1e-5 + f64::from(index) * 1.234_567e-9);
        let needs_moves = |&factor: &f64| fit(factor, (-128, 127)).is_some_and(|fit| !fit.moves.is_empty());
        let moved = awkward.clone().find(needs_moves).unwrap();
        for factor in [0.25, 1.0 / 3.0, 0.1, 1.5, moved] {
            let fit = fit(factor, (-128, 127)).unwrap();
            let (multiplier, shift) = multiplier_and_shift(fit.factor, 31).unwrap();
            let steps = (-130..130).map(|level| ((f64::from(level) + 0.5) / factor) as i64);
            for sum in steps.flat_map(|step| step - 4..step + 4) {
                let used = fit.moves.iter().find(|pair| pair[0] == sum).map_or(sum, |pair| pair[1]);
                let rescaled = (used * multiplier + (1 << (shift - 1))) >> shift;
                let exact = (sum as f64 * factor).round() as i64;
                assert_eq!(rescaled.clamp(-128, 127), exact.clamp(-128, 127), "{sum} * {factor}");
            }
        }
    }
}
