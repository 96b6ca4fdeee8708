//! `exp`, `tanh` and `erf` on vectors of `f32`, within 3 units in the last place.

use std::f64::consts::{LN_2, LOG2_E};

use tosaka_ir::{Number, Scalar};

use super::Search;
use crate::backend::code::Binary::{self, Add, Div, Max, Min, Mul, Shl, Shr, Sub};
use crate::backend::code::Unary;
use crate::backend::code::range::Range;
use crate::backend::formula::{Formula, Id, Step};

/// Adding this rounds a float to an integer, which is then in its low bits.
const ROUNDER: f32 = 12_582_912.0;
/// A minimax fit to `ln(1 - erf(x)) / x + 1` for `x` up to 4, weighted by its effect on `erf`.
const ERF_EXCESS: [f64; 9] = [
    -1.2837917e-01,
    -6.36619382e-01,
    -1.02777831e-01,
    1.91530642e-02,
    1.60395538e-04,
    -1.66702698e-03,
    6.32836608e-04,
    -1.17641207e-04,
    9.25625838e-06,
];

impl Search<'_> {
    pub(super) fn by_polynomial(&mut self, id: Id) -> Option<Id> {
        let (function, x): (fn(&mut Formula, Id) -> Id, Id) = match *self.formula.step(id) {
            // A product that is rounded by itself must be exact, so its factor has few bits.
            Step::Unary(Unary::Exp, x) if !self.target.fuses_multiply_add() => {
                (|formula, x| formula.exp(x, 355.0 / 512.0), x)
            }
            Step::Unary(Unary::Exp, x) => (|formula, x| formula.exp(x, LN_2 as f32), x),
            Step::Unary(Unary::Tanh, x) => (Formula::tanh, x),
            Step::Unary(Unary::Erf, x) => (Formula::erf, x),
            _ => return None,
        };
        let x = self.shortest(x);
        Some(function(self.formula, x))
    }
}

impl Formula {
    fn exp(&mut self, x: Id, ln_2: f32) -> Id {
        // Past these limits the result is zero or infinite. At the lower one both factors are zero, so that a masked
        // input causes no underflow, which is slow.
        let raised = self.after(-176.0, Max, x);
        let limited = self.after(89.0, Min, raised);
        let (fraction, exponent) = self.exp_parts(limited, ln_2);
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
        let numerator = self.exp_minus_one(doubled);
        let denominator = self.after(2.0, Add, numerator);
        let quotient = self.binary(Div, numerator, denominator);
        let sign = self.reinterpret(x);
        self.with_sign(quotient, sign)
    }

    /// `1 - exp(y)` for `y = ln(1 - erf(x))`, which one short polynomial covers.
    fn erf(&mut self, x: Id) -> Id {
        let magnitude = self.unary(Unary::Abs, x);
        let limited = self.after(4.0, Min, magnitude);
        let (excess, negated) = (self.polynomial(limited, &ERF_EXCESS), self.after(0.0, Sub, limited));
        let logarithm = self.multiply_add([limited, excess, negated], false);
        let negative = self.exp_minus_one(logarithm);
        let (unsigned, sign) = (self.unary(Unary::Abs, negative), self.reinterpret(x));
        self.with_sign(unsigned, sign)
    }

    /// Precise near zero too. `exp(x)` must be a normal float.
    fn exp_minus_one(&mut self, x: Id) -> Id {
        let (fraction, exponent) = self.exp_parts(x, LN_2 as f32);
        let power = self.power_of_two(exponent);
        let whole = self.after(-1.0, Add, power);
        self.multiply_add([fraction, power, whole], false)
    }

    /// A small float and an integer for which `exp(x) = (1 + fraction) * 2^exponent`. `ln_2` is its leading part.
    fn exp_parts(&mut self, x: Id, ln_2: f32) -> (Id, Id) {
        let [per_doubling, rounder] = [LOG2_E, ROUNDER.into()].map(|value| self.float(value));
        let rounded = self.multiply_add([x, per_doubling, rounder], false);
        let (doublings, bits) = (self.binary(Sub, rounded, rounder), self.reinterpret(rounded));
        let leading = f64::from(ln_2);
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
