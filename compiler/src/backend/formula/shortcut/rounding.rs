//! Rescales for a target that can shift each lane by its own amount, and round as it does so.

use tosaka_ir::Scalar;

use super::Search;
use crate::backend::code::Binary::{Add, Shl};
use crate::backend::code::range::Range;
use crate::backend::formula::rescale::{NUDGE, Scale, Scaling};
use crate::backend::formula::{Formula, Id, Step};

/// The product is doubled on its way to the high half.
const SPLIT: i64 = 31;

impl Search<'_> {
    pub(super) fn by_rounding_shift(&mut self, id: Id) -> Option<Id> {
        self.target.rounding_shift()?;
        let scaling = self.formula.long_scaling(id)?.normalized();
        let value = self.shortest(scaling.value);
        self.formula.scale_by_rounding_shift(&Scaling { value, ..scaling })
    }
}

impl Formula {
    fn scale_by_rounding_shift(&mut self, scaling: &Scaling) -> Option<Id> {
        let Scaling { value, ref scales, offset, signed } = *scaling;
        let nudged = scales.iter().any(|scale| scale.nudged);
        // Without a nudge only the shift rounds, so it must have a bit to drop.
        let raise = |scale: &Scale| (SPLIT + i64::from(!nudged) - scale.shift).max(0);
        let magnitude = self.range(value).magnitude();
        let fits = |scale: &Scale| raise(scale) == 0 || magnitude << raise(scale) < 1 << 31;
        if !scales.iter().all(|scale| scale.multiplier >= 0 && fits(scale)) {
            return None;
        }
        let mut column =
            |entry: &dyn Fn(&Scale) -> i64| self.per_channel(Scalar::I32, scales.iter().map(entry));
        let [raises, multipliers, sign_masks, amounts] = [
            column(&raise),
            column(&|scale| scale.multiplier),
            column(&|scale| -i64::from(scale.nudged)),
            column(&|scale| SPLIT - scale.shift - raise(scale)),
        ];
        let raised = self.binary(Shl, value, raises);
        let mut high = self.multiply_shift(raised, multipliers, if nudged { NUDGE } else { 0 }, SPLIT);
        if signed {
            high = self.follow_sign(high, value, sign_masks);
        }
        let scaled = match self.as_int(amounts) {
            Some(0) => high,
            _ => self.push(Step::RoundingShift(high, amounts), Scalar::I32, self.scaled_range(scaling)),
        };
        Some(self.with(Add, scaled, offset))
    }

    /// Before the offset. Taking the channels one by one gives a range that often fits 16 bits.
    fn scaled_range(&self, Scaling { value, scales, .. }: &Scaling) -> Range {
        let ends = scales.iter().zip(self.channel_ranges(*value, scales.len())).flat_map(|(scale, range)| {
            let scaled = |end: i128| (end * i128::from(scale.multiplier)) >> scale.shift;
            [scaled(range.low) - 1, scaled(range.high) + 2]
        });
        Range::spanning(ends).wrapped(Scalar::I32)
    }
}
