//! A rescale as `(high(value << raise, multiplier) + addend) >> rest`, where one instruction gives the high
//! half of a product and adds to it.
//!
//! Double rounding takes the rounded high half of twice the product, and rounds again in the last shift.
//! Where the high half cannot be rounded, it takes that of four times the product, in which the nudge is one.
//! Single rounding takes the high half as it is.

use tosaka_ir::Scalar;

use super::Search;
use crate::backend::code::Binary::{Add, Shl, Shr};
use crate::backend::code::range::Range;
use crate::backend::formula::rescale::{Scale, Scaling};
use crate::backend::formula::{Id, Step};

/// Where the nudge of double rounding is added.
#[derive(Clone, Copy, PartialEq)]
enum Nudge {
    Nowhere,
    InProduct,
    InAddend,
}

/// One channel's constants.
struct Terms {
    raise: i64,
    multiplier: i64,
    addend: i64,
    rest: i64,
    /// What a negative value adds to the sum.
    reversal: i64,
    /// Of the sum before the last shift.
    sums: Range,
}

impl Search<'_> {
    pub(super) fn by_high_product(&mut self, id: Id) -> Option<Id> {
        let is_one_instruction = self.target.word_products().is_some();
        (is_one_instruction || self.target.is_plain()).then_some(())?;
        let scaling = self.formula.long_scaling(id)?;
        let Scaling { value, ref scales, signed, .. } = scaling;

        let nudge = match scales.iter().any(|scale| scale.nudged) {
            false => Nudge::Nowhere,
            true if is_one_instruction => Nudge::InProduct,
            true => Nudge::InAddend,
        };
        let channels = scales.iter().zip(self.formula.channel_ranges(value, scales.len()));
        let terms = channels.map(|(&scale, inputs)| Terms::new(&scaling, scale, inputs, nudge));
        let terms: Vec<Terms> = terms.collect::<Option<_>>()?;

        let (value, formula) = (self.shortest(value), &mut *self.formula);
        let mut column = |entry: fn(&Terms) -> i64| formula.per_channel(Scalar::I32, terms.iter().map(entry));
        let [raise, multiplier, mut addend, rest, sign_mask] = [
            column(|terms| terms.raise),
            column(|terms| terms.multiplier),
            column(|terms| terms.addend),
            column(|terms| terms.rest),
            column(|terms| terms.reversal),
        ];
        if signed {
            addend = formula.follow_sign(addend, value, sign_mask);
        }
        let operands = [formula.binary(Shl, value, raise), multiplier, addend];
        let sums = terms.iter().map(|terms| terms.sums).reduce(Range::union)?;
        let sum = if is_one_instruction {
            formula.push(
                Step::HighProduct { operands, rounded: nudge == Nudge::InProduct },
                Scalar::I32,
                sums,
            )
        } else {
            let high = formula.multiply_shift(operands[0], multiplier, 0, 32);
            formula.push(Step::Binary(Add, high, addend), Scalar::I32, sums)
        };
        Some(formula.binary(Shr, sum, rest))
    }
}

impl Terms {
    fn new(scaling: &Scaling, scale: Scale, inputs: Range, nudge: Nudge) -> Option<Self> {
        let offset = i128::from(scaling.offset);
        let [first, last] = [inputs.low, inputs.high].map(|input| scale.apply(input, scaling.signed));
        // A channel that training left dead gives one result, and its own scale and sums may fit no register.
        let is_level = first == last && scale.multiplier >= 0;
        let (rounded, is_nudged) = (nudge == Nudge::InProduct, is_level || scale.nudged);
        let adds_nudge = nudge == Nudge::InAddend && is_nudged;
        let (raise, rest) = match scale.shift {
            _ if is_level && adds_nudge => (2, 2),
            _ if is_level => (rounded.into(), 1),
            shift if adds_nudge => (2, shift - 30),
            shift if scale.nudged => (1, shift - 31),
            shift if rounded => (32 - shift, 0),
            shift => ((33 - shift).max(0), (shift - 32).max(1)),
        };
        let (multiplier, level) = if is_level { (0, first) } else { (scale.multiplier, 0) };
        let addend = ((offset + level) << rest) + (1 << rest >> 1) + i128::from(adds_nudge);
        let raised = Range::new(inputs.low << raise, inputs.high << raise);
        let reach = ((raised.magnitude() * i128::from(multiplier.abs())) >> 32) + 2 + i128::from(adds_nudge);
        let sums = Range::new(addend - reach, addend + reach);
        let reversal = -i64::from(is_nudged) - i64::from(adds_nudge);
        ((is_level || raised.fits(Scalar::I32)) && raise.max(rest) < 32 && sums.fits(Scalar::I32))
            .then_some(Self { raise, multiplier, addend: addend as i64, rest, reversal, sums })
    }
}
