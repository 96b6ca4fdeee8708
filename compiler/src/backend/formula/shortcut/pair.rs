//! A sum of two rescaled bytes, rescaled again, as one sum of products with 30-bit multipliers.

use tosaka_ir::Scalar;

use super::Search;
use super::cases::Cases;
use super::fit::{Interval, peak};
use crate::backend::code::Binary::{Add, Mul, Shl, Shr, Sub};
use crate::backend::code::range::Range;
use crate::backend::formula::{Formula, Id, Step};

/// A multiplier is applied in two parts of this many bits.
const PART: i64 = 15;
/// How far from the real slopes the search goes, in units of a multiplier's last bit.
const REACH: i64 = 1024;

impl Search<'_> {
    pub(super) fn by_plane(&mut self, id: Id) -> Option<Id> {
        let limits = Some(self.formula.range(id)).filter(|limits| limits.count() <= 256)?;
        let sum = if let Step::Clamp(sum, _) = *self.formula.step(id) { sum } else { id };
        let [(a, a_slope), (b, b_slope)] = slopes(self.formula, sum)?;
        let shift = (2 * PART - 1 - a_slope.abs().max(b_slope.abs()).log2().floor() as i64).min(2 * PART);
        if shift <= PART {
            return None;
        }
        let mut cases = Cases::all(self.formula, &[a, b], 0);
        let points: Vec<Point> = (cases.values(a).into_iter().zip(cases.values(b)).zip(cases.values(id)))
            .map(|((a, b), result)| ([a.into(), b.into()], Interval::giving(result, shift, limits, 50)))
            .collect();
        let estimate = [a_slope, b_slope].map(|slope| (slope * f64::from(1 << shift)).round() as i64);
        let (multipliers, mut addend) = fit_plane(&points, estimate)?;

        let mut words = [a, b].map(|id| self.shortest(id));
        let formula = &mut *self.formula;
        for (word, multiplier) in words.iter_mut().zip(multipliers) {
            let (value, offset) = formula.split_offset(*word);
            if formula.range(value).magnitude() <= 1024 {
                (*word, addend) = (value, addend + offset * multiplier);
            }
        }
        let highs = multipliers.map(|multiplier| multiplier >> PART);
        if !Range::spanning(highs).fits(Scalar::I16) {
            return None;
        }
        let parts = [highs, multipliers.map(|multiplier| multiplier & ((1 << PART) - 1))];
        let [high, low] = if self.target.is_plain() {
            parts.map(|parts| {
                let [first, second] = [0, 1].map(|side| formula.with(Mul, words[side], parts[side]));
                formula.binary(Add, first, second)
            })
        } else {
            let (upper, mask) = (formula.with(Shl, words[1], 16), formula.like(a, 0xFFFF));
            let pair =
                formula.push(Step::MaskOr([words[0], mask, upper]), Scalar::I32, Range::of(Scalar::I32));
            parts.map(|parts| {
                let parts = formula.like(a, parts[0] & 0xFFFF | parts[1] << 16);
                formula.push(Step::PairProducts(pair, parts), Scalar::I32, Range::new(-1 << 26, 1 << 26))
            })
        };
        let low = formula.with(Add, low, addend & ((1 << shift) - 1));
        let carry = formula.with(Shr, low, PART);
        let sum = formula.binary(Add, high, carry);
        let shifted = formula.with(Shr, sum, shift - PART);
        let found = formula.clamp_sum(shifted, addend >> shift, limits);
        self.if_cheaper(found, id, &[a, b])
    }
}

/// Two inputs, and the sums that give their result.
type Point = ([i64; 2], Interval);

fn fit_plane(points: &[Point], estimate: [i64; 2]) -> Option<([i64; 2], i64)> {
    let addends = |points: &[Point], [m, n]: [i64; 2]| {
        Interval::of_addends(points.iter().map(|&([a, b], sums)| (a * m + b * n, sums)))
    };
    // The search needs only the points with the tightest bounds, but its answer must hold for all.
    let (first, margin) = (addends(points, estimate), 512 * REACH);
    let is_near = |&point: &Point| {
        let own = addends(&[point], estimate);
        own.low > first.low - margin || own.high < first.high + margin
    };
    let mut multipliers = estimate;
    if first.width() < 0 {
        let near: Vec<Point> = points.iter().copied().filter(is_near).collect();
        let best_for = |m| [m, peak(estimate[1], REACH, |n| addends(&near, [m, n]).width())];
        multipliers = best_for(peak(estimate[0], REACH, |m| addends(&near, best_for(m)).width()));
    }
    Some((multipliers, addends(points, multipliers).middle()?))
}

/// The two bytes that `root` would be a linear function of if nothing were rounded, and its slope in each.
fn slopes(formula: &Formula, root: Id) -> Option<[(Id, f64); 2]> {
    let (mut slopes, mut bytes) = (vec![None; root.0 + 1], Vec::new());
    slopes[root.0] = Some(1.0);
    for id in formula.needed(root).into_iter().rev() {
        let Some(slope) = slopes[id.0] else { continue };
        let constant = |id| formula.as_int(id).map(|value| value as f64);
        let terms = match *formula.step(id) {
            _ if formula.lane(id) != Scalar::I32 => return None,
            Step::Constant(_) => vec![],
            Step::Binary(Add, a, b) => vec![(a, 1.0), (b, 1.0)],
            Step::Binary(Sub, a, b) => vec![(a, 1.0), (b, -1.0)],
            Step::Binary(Mul, a, b) => vec![(a, constant(b)?)],
            Step::Binary(Shl, a, b) => vec![(a, constant(b)?.exp2())],
            // A sign only adjusts a rounding.
            Step::Binary(Shr, a, b) if formula.as_int(b) == Some(31) => vec![(a, 0.0)],
            Step::Binary(Shr, a, b) => vec![(a, (-constant(b)?).exp2())],
            Step::MultiplyShift { a, b, shift, .. } => vec![(a, constant(b)? / (shift as f64).exp2())],
            _ if formula.range(id).count() <= 256 && formula.range(id).magnitude() <= 256 => {
                bytes.push((id, slope));
                vec![]
            }
            _ => return None,
        };
        for (operand, factor) in terms {
            *slopes[operand.0].get_or_insert(0.0) += slope * factor;
        }
    }
    bytes.try_into().ok().filter(|bytes: &[(Id, f64); 2]| bytes.iter().all(|(_, slope)| slope.is_normal()))
}
