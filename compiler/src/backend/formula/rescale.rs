//! Rescaling, in the cheapest arithmetic that gives the specification's bits.

use tosaka_ir::Scalar;
use tosaka_ir::op::{Rescale, RoundingMode};

use super::{Formula, Id};
use crate::backend::code::Binary::{Add, And, Mul, Shl, Shr, Sub};
use crate::backend::code::Compare::Greater;
use crate::backend::code::range::Range;

/// Double rounding moves the product this far from zero before rounding it, at shifts above 31.
pub(super) const NUDGE: i64 = 1 << 30;

/// One channel's `multiplier / 2^shift`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Scale {
    pub multiplier: i64,
    pub shift: i64,
    /// Whether double rounding applies.
    pub nudged: bool,
}

impl Scale {
    /// What is added to the product of a value that is not negative.
    fn round(self) -> i64 {
        (1u64 << self.shift >> 1) as i64 + if self.nudged { NUDGE } else { 0 }
    }

    /// The result for `value`. Only if `signed` does the nudge follow its sign.
    pub fn apply(self, value: i128, signed: bool) -> i128 {
        let round = self.round() - if signed && self.nudged && value < 0 { 2 * NUDGE } else { 0 };
        (value * i128::from(self.multiplier) + i128::from(round)) >> self.shift
    }

    /// The least value whose result is at least `level`. The multiplier must not be negative.
    pub fn first_reaching(self, level: i64, signed: bool) -> i128 {
        if self.multiplier == 0 {
            return if level > 0 { i64::MAX } else { i64::MIN }.into();
        }
        let round = self.round() - if signed && self.nudged && level <= 0 { 2 * NUDGE } else { 0 };
        -(i128::from(round) - (i128::from(level) << self.shift)).div_euclid(self.multiplier.into())
    }
}

/// `round(value * scale) + offset`, still to be computed.
#[derive(Clone, Debug)]
pub(super) struct Scaling {
    pub value: Id,
    pub scales: Vec<Scale>,
    pub offset: i64,
    /// Whether the nudge has to follow the value's sign.
    pub signed: bool,
}

impl Scaling {
    /// With each multiplier moved up as far as it takes for the result to lie in the product's high half.
    pub fn normalized(&self) -> Self {
        let plain = self.scales.iter().all(|scale| !scale.nudged && scale.multiplier >= 0);
        let normalized = |&scale: &Scale| {
            let headroom = (i64::from(scale.multiplier.leading_zeros()) - 33).min(33 - scale.shift);
            let by = if plain { headroom.max(0) } else { 0 };
            Scale { multiplier: scale.multiplier << by, shift: scale.shift + by, ..scale }
        };
        Self { scales: self.scales.iter().map(normalized).collect(), ..*self }
    }
}

impl Formula {
    /// `limits` are those of a clamp that follows, and are applied too.
    pub fn rescale(
        &mut self,
        rescale: &Rescale,
        value: Id,
        input: Scalar,
        result: Scalar,
        limits: Option<Range>,
    ) -> Id {
        let unsigned = |element: Scalar| if element.bits() == 8 { Scalar::U8 } else { Scalar::U16 };
        let value = if rescale.input_unsigned { self.wrap(value, unsigned(input)) } else { value };
        let value = self.with(Sub, value, rescale.input_zp);
        let saturation = Range::of(if rescale.output_unsigned { unsigned(result) } else { result });
        let reinterpreted = saturation != Range::of(result);
        let early_limits =
            limits.filter(|_| !reinterpreted).map_or(saturation, |limits| saturation.clamped(limits));

        let double = rescale.rounding_mode == RoundingMode::Double;
        let scales: Vec<Scale> = (rescale.multiplier.iter().zip(rescale.shift.iter()))
            .map(|(&multiplier, &shift)| Scale {
                multiplier,
                shift: shift.clamp(0, 63),
                nudged: double && shift > 31,
            })
            .collect();
        // Under a ReLU every negative value ends at the zero point, however it was rounded.
        let rectified =
            early_limits.low >= rescale.output_zp.into() && scales.iter().all(|scale| scale.multiplier >= 0);
        let signed = self.range(value).low < 0 && !rectified && scales.iter().any(|scale| scale.nudged);
        let scaled = self.scale(Scaling { value, scales, offset: rescale.output_zp, signed });

        let saturated = self.clamp(scaled, early_limits);
        let wrapped = self.wrap(saturated, result);
        limits.map_or(wrapped, |limits| self.clamp(wrapped, limits))
    }

    fn scale(&mut self, mut scaling: Scaling) -> Id {
        let is_unit = |scale: &Scale| scale.shift <= 14 && scale.multiplier == 1 << scale.shift;
        if self.lane(scaling.value) == Scalar::I64 && scaling.scales.iter().all(is_unit) {
            // This is how TOSA spells a cast from `i48`.
            let narrowed = self.convert(scaling.value, Scalar::I32);
            return self.with(Add, narrowed, scaling.offset);
        }
        let range = self.range(scaling.value);
        if range.fits(Scalar::I32) && scaling.scales.iter().all(|scale| (2..=62).contains(&scale.shift)) {
            scaling.value = self.convert(scaling.value, Scalar::I32);
            if scaling.scales.iter().all(|scale| *scale == scaling.scales[0]) {
                scaling.scales.truncate(1);
            }
            let scaled = (self.scale_in_32_bits(&scaling))
                .or_else(|| self.scale_in_one_step(&scaling))
                .or_else(|| self.scale_in_two_steps(&scaling.normalized()));
            if let Some(scaled) = scaled {
                if scaled.0 > scaling.value.0 {
                    self.scalings.insert(scaled, scaling);
                }
                return scaled;
            }
        }
        self.scale_in_64_bits(&scaling)
    }

    /// For one multiplier with so many trailing zeros that the product without them is short.
    fn scale_in_32_bits(&mut self, scaling: &Scaling) -> Option<Id> {
        let (&[scale], value) = (&scaling.scales[..], scaling.value) else { return None };
        let zeros = i64::from(scale.multiplier.trailing_zeros()).min(30);
        if zeros >= scale.shift {
            let product = self.with(Mul, value, scale.multiplier >> scale.shift);
            return Some(self.with(Add, product, scaling.offset));
        }
        let (multiplier, shift) = (scale.multiplier >> zeros, scale.shift - zeros);
        let round = i128::from(scale.round() >> zeros) + (i128::from(scaling.offset) << shift);
        let twice_nudge = (2 * NUDGE) >> zeros;
        let bound = self.range(value).magnitude() * i128::from(multiplier.abs())
            + round.abs()
            + i128::from(if scaling.signed { twice_nudge } else { 0 });
        if shift > 31 || bound > i32::MAX.into() {
            return None;
        }
        let mut sum = self.with(Mul, value, multiplier);
        if scaling.signed {
            let sign = self.with(Shr, value, 31);
            let correction = self.with(Mul, sign, twice_nudge);
            sum = self.binary(Add, sum, correction);
        }
        let sum = self.with(Add, sum, round as i64);
        Some(self.with(Shr, sum, shift))
    }

    /// For one shift and one rounding term.
    fn scale_in_one_step(&mut self, scaling: &Scaling) -> Option<Id> {
        let first = scaling.scales[0];
        if scaling.signed || scaling.scales.iter().any(|scale| scale.shift != first.shift) {
            return None;
        }
        let multiplier = self.per_channel(Scalar::I32, scaling.scales.iter().map(|scale| scale.multiplier));
        // The product has at most 62 bits, so the shifted offset fits beside it at all but the largest shifts.
        let offset_fits = (i128::from(scaling.offset) << first.shift).abs() < 1 << 60;
        let (early, late) =
            if offset_fits { (scaling.offset << first.shift, 0) } else { (0, scaling.offset) };
        let scaled = self.multiply_shift(scaling.value, multiplier, first.round() + early, first.shift);
        Some(self.with(Add, scaled, late))
    }

    /// Takes the product's high half, which is the same step in every lane, and leaves all that differs
    /// between channels to 32-bit arithmetic.
    fn scale_in_two_steps(&mut self, scaling: &Scaling) -> Option<Id> {
        let Scaling { value, ref scales, offset, signed } = *scaling;
        let nudged = scales.iter().any(|scale| scale.nudged);
        let split = if !signed && scales.iter().all(|scale| scale.shift > 32) { 32 } else { 31 };
        // At a shift of exactly 31, the nudge is the rounding term. Smaller shifts are raised to that.
        let least_shift = if nudged { 31 } else { 32 };
        let raise = |scale: &Scale| (least_shift - scale.shift).max(0);
        let rest = |scale: &Scale| scale.shift + raise(scale) - split;

        let magnitude = self.range(value).magnitude();
        let fits = |scale: &Scale, offset: i64| {
            let raised = magnitude << raise(scale);
            let high = ((raised * i128::from(scale.multiplier.abs())) >> split) + 2;
            raised <= 1 << 31
                && (raise(scale) == 0 || raised < 1 << 31)
                && high + (i128::from(2 * offset.abs() + 1) << rest(scale) >> 1) <= i32::MAX.into()
        };
        let early = [offset, 0].into_iter().find(|&offset| scales.iter().all(|scale| fits(scale, offset)))?;

        let mut column =
            |entry: &dyn Fn(&Scale) -> i64| self.per_channel(Scalar::I32, scales.iter().map(entry));
        let [raises, multipliers, sign_masks, rounds, rests] = [
            column(&raise),
            column(&|scale| scale.multiplier),
            column(&|scale| -i64::from(scale.nudged)),
            column(&|scale| (1 << rest(scale) >> 1) + (early << rest(scale))),
            column(&rest),
        ];
        let raised = self.binary(Shl, value, raises);
        let mut high = self.multiply_shift(raised, multipliers, if nudged { NUDGE } else { 0 }, split);
        if signed {
            high = self.follow_sign(high, value, sign_masks);
        }
        let rounded = self.binary(Add, high, rounds);
        let scaled = self.binary(Shr, rounded, rests);
        Some(self.with(Add, scaled, offset - early))
    }

    /// `sum`, plus the channel's mask where `value` is negative. That reverses the nudge.
    pub(super) fn follow_sign(&mut self, sum: Id, value: Id, masks: Id) -> Id {
        let sign = self.with(Shr, value, 31);
        let sign = if self.as_int(masks) == Some(-1) { sign } else { self.binary(And, sign, masks) };
        self.binary(Add, sum, sign)
    }

    /// The specification's own formula.
    fn scale_in_64_bits(&mut self, scaling: &Scaling) -> Id {
        let mut column =
            |entry: &dyn Fn(&Scale) -> i64| self.per_channel(Scalar::I64, scaling.scales.iter().map(entry));
        let [multipliers, shifts, mut round, negative_round] = [
            column(&|scale| scale.multiplier),
            column(&|scale| scale.shift),
            column(&|scale| scale.round()),
            column(&|scale| scale.round() - if scale.nudged { 2 * NUDGE } else { 0 }),
        ];
        let value = self.convert(scaling.value, Scalar::I64);
        if scaling.signed {
            let zero = self.like(value, 0);
            round = self.choose(Greater, [zero, value], negative_round, round);
        }
        let product = self.binary(Mul, value, multipliers);
        let rounded = self.binary(Add, product, round);
        let scaled = self.binary(Shr, rounded, shifts);
        let narrowed = self.convert(scaled, Scalar::I32);
        self.with(Add, narrowed, scaling.offset)
    }
}
