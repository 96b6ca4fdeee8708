//! A rescale as `(high(value << raise, multiplier) + addend) >> rest`, where one instruction gives the high
//! half of a product and adds to it.
//!
//! Double rounding takes the rounded high half of twice the product, and rounds again in the last shift.
//! Single rounding takes the high half as it is.

use tosaka_ir::Scalar;

use super::Search;
use crate::backend::code::Binary::{Shl, Shr};
use crate::backend::code::range::Range;
use crate::backend::formula::rescale::{Scale, Scaling};
use crate::backend::formula::{Id, Step};

/// One channel's constants.
struct Terms {
    raise: i64,
    multiplier: i64,
    addend: i64,
    rest: i64,
    /// Whether a negative value may lower the sum by one.
    follows_sign: bool,
    /// Of the sum before the last shift.
    sums: Range,
}

impl Search<'_> {
    pub(super) fn by_high_product(&mut self, id: Id) -> Option<Id> {
        self.target.word_products()?;
        let scaling = self.formula.long_scaling(id)?;
        let Scaling { value, ref scales, signed, .. } = scaling;

        let rounded = scales.iter().any(|scale| scale.nudged);
        let channels = scales.iter().zip(self.formula.channel_ranges(value, scales.len()));
        let terms = channels.map(|(&scale, inputs)| Terms::new(&scaling, scale, inputs, rounded));
        let terms: Vec<Terms> = terms.collect::<Option<_>>()?;

        let (value, formula) = (self.shortest(value), &mut *self.formula);
        let mut column = |entry: fn(&Terms) -> i64| formula.per_channel(Scalar::I32, terms.iter().map(entry));
        let [raise, multiplier, mut addend, rest, sign_mask] = [
            column(|terms| terms.raise),
            column(|terms| terms.multiplier),
            column(|terms| terms.addend),
            column(|terms| terms.rest),
            column(|terms| -i64::from(terms.follows_sign)),
        ];
        if signed {
            addend = formula.follow_sign(addend, value, sign_mask);
        }
        let operands = [formula.binary(Shl, value, raise), multiplier, addend];
        let sums = terms.iter().map(|terms| terms.sums).reduce(Range::union)?;
        let sum = formula.push(Step::HighProduct { operands, rounded }, Scalar::I32, sums);
        Some(formula.binary(Shr, sum, rest))
    }
}

impl Terms {
    fn new(scaling: &Scaling, scale: Scale, inputs: Range, rounded: bool) -> Option<Self> {
        let offset = i128::from(scaling.offset);
        let [first, last] = [inputs.low, inputs.high].map(|input| scale.apply(input, scaling.signed));
        // A channel that training left dead gives one result, and its own scale and sums may fit no register.
        let is_level = first == last && scale.multiplier >= 0;
        let (raise, rest) = match scale.shift {
            _ if is_level => (rounded.into(), 1),
            shift if scale.nudged => (1, shift - 31),
            shift if rounded => (32 - shift, 0),
            shift => ((33 - shift).max(0), (shift - 32).max(1)),
        };
        let (multiplier, level) = if is_level { (0, first) } else { (scale.multiplier, 0) };
        let addend = ((offset + level) << rest) + (1 << rest >> 1);
        let raised = Range::new(inputs.low << raise, inputs.high << raise);
        let reach = ((raised.magnitude() * i128::from(multiplier.abs())) >> 32) + 2;
        let sums = Range::new(addend - reach, addend + reach);
        let follows_sign = is_level || scale.nudged;
        ((is_level || raised.fits(Scalar::I32)) && raise < 32 && sums.fits(Scalar::I32)).then_some(Self {
            raise,
            multiplier,
            addend: addend as i64,
            rest,
            follows_sign,
            sums,
        })
    }
}
