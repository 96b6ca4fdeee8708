//! `exp`, `tanh` and `erf` on vectors of `f32`, within 3 units in the last place.

use std::f64::consts::{FRAC_2_SQRT_PI, LN_2, LOG2_E};

use tosaka_ir::{Number, Scalar};

use super::Search;
use crate::backend::code::Binary::{self, Add, Div, Max, Min, Mul, Shl, Shr, Sub};
use crate::backend::code::Compare::Greater;
use crate::backend::code::Unary;
use crate::backend::code::range::Range;
use crate::backend::formula::{Formula, Id, Step};

/// Adding this rounds a float to an integer, which is then in its low bits.
const ROUNDER: f32 = 12_582_912.0;
/// A least-squares fit to `ln(1 - erf(1 + t))` for `t` up to 3, weighted by its effect on `erf`.
const ERF_TAIL: [f64; 7] = [
    -1.8496056e+00,
    -2.6389635e+00,
    -8.431485e-01,
    -4.139576e-02,
    9.730752e-03,
    -1.7180243e-03,
    1.5936351e-04,
];

impl Search<'_> {
    pub(super) fn by_polynomial(&mut self, id: Id) -> Option<Id> {
        let (function, x): (fn(&mut Formula, Id) -> Id, Id) = match *self.formula.step(id) {
            Step::Unary(Unary::Exp, x) => (Formula::exp, x),
            Step::Unary(Unary::Tanh, x) => (Formula::tanh, x),
            Step::Unary(Unary::Erf, x) => (Formula::erf, x),
            _ => return None,
        };
        let x = self.shortest(x);
        Some(function(self.formula, x))
    }
}

impl Formula {
    fn exp(&mut self, x: Id) -> Id {
        // Past these limits the result is zero or infinite. At the lower one both factors are zero, so that a masked
        // input causes no underflow, which is slow.
        let raised = self.after(-176.0, Max, x);
        let limited = self.after(89.0, Min, raised);
        let (fraction, exponent) = self.exp_parts(limited);
        // Two factors reach the subnormals and infinity, which one cannot.
        let half = self.with(Shr, exponent, 1);
        let rest = self.binary(Sub, exponent, half);
        let [first, second] = [half, rest].map(|exponent| self.power_of_two(exponent));
        let scaled = self.multiply_add([fraction, first, first], false);
        self.binary(Mul, scaled, second)
    }

    /// `e / (e + 2)` for `e = exp(2x) - 1`, in which nothing cancels.
    fn tanh(&mut self, x: Id) -> Id {
        let magnitude = self.unary(Unary::Abs, x);
        let limited = self.after(10.0, Min, magnitude);
        let doubled = self.binary(Add, limited, limited);
        let (fraction, exponent) = self.exp_parts(doubled);
        let power = self.power_of_two(exponent);
        let whole = self.after(-1.0, Add, power);
        let numerator = self.multiply_add([fraction, power, whole], false);
        let denominator = self.after(2.0, Add, numerator);
        let quotient = self.binary(Div, numerator, denominator);
        let sign = self.reinterpret(x);
        self.with_sign(quotient, sign)
    }

    fn erf(&mut self, x: Id) -> Id {
        let magnitude = self.unary(Unary::Abs, x);
        let limited = self.after(4.0, Min, magnitude);
        let square = self.binary(Mul, limited, limited);
        let mut taylor: Vec<f64> =
            (0..11).map(|k| FRAC_2_SQRT_PI * (-1f64).powi(k) / factorial(k) / f64::from(2 * k + 1)).collect();
        taylor[0] -= 1.0;
        let excess = self.polynomial(square, &taylor);
        let near = self.multiply_add([limited, excess, limited], false);

        let beyond = self.after(-1.0, Add, limited);
        let logarithm = self.polynomial(beyond, &ERF_TAIL);
        let (fraction, exponent) = self.exp_parts(logarithm);
        let (power, one) = (self.power_of_two(exponent), self.float(1.0));
        let complement = self.multiply_add([fraction, power, power], false);
        let far = self.binary(Sub, one, complement);
        let (unsigned, sign) = (self.choose(Greater, [limited, one], far, near), self.reinterpret(x));
        self.with_sign(unsigned, sign)
    }

    /// A small float and an integer for which `exp(x) = (1 + fraction) * 2^exponent`.
    fn exp_parts(&mut self, x: Id) -> (Id, Id) {
        let [per_doubling, rounder] = [LOG2_E, ROUNDER.into()].map(|value| self.float(value));
        let rounded = self.multiply_add([x, per_doubling, rounder], false);
        let (doublings, bits) = (self.binary(Sub, rounded, rounder), self.reinterpret(rounded));
        let leading = f64::from(LN_2 as f32);
        let rest = [leading, LN_2 - leading].into_iter().fold(x, |rest, part| {
            let part = self.float(-part);
            self.multiply_add([doublings, part, rest], false)
        });
        let taylor: Vec<f64> = (2..8).map(|k| 1.0 / factorial(k)).collect();
        let (higher, square) = (self.polynomial(rest, &taylor), self.binary(Mul, rest, rest));
        (self.multiply_add([higher, square, rest], false), self.with(Sub, bits, ROUNDER.to_bits().into()))
    }

    fn power_of_two(&mut self, exponent: Id) -> Id {
        let biased = self.with(Add, exponent, 127);
        let bits = self.with(Shl, biased, 23);
        self.reinterpret(bits)
    }

    /// The constant term is the first.
    fn polynomial(&mut self, x: Id, coefficients: &[f64]) -> Id {
        let terms: Vec<Id> = coefficients.iter().rev().map(|&value| self.float(value)).collect();
        terms.into_iter().reduce(|sum, term| self.multiply_add([sum, x, term], false)).expect("a term")
    }

    /// With the constant on the left, a minimum or maximum passes a NaN on.
    fn after(&mut self, constant: f64, op: Binary, x: Id) -> Id {
        let constant = self.float(constant);
        self.binary(op, constant, x)
    }

    fn float(&mut self, value: f64) -> Id {
        self.push(Step::Constant(Number::float(value)), Scalar::F32, Range::only(0))
    }
}

fn factorial(n: i32) -> f64 {
    (1..=n).map(f64::from).product()
}
