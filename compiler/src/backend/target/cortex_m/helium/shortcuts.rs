//! The steps that make formulas shorter.

use tosaka_ir::Scalar::{I16, I32};

use super::Helium;
use super::spelling::{call, cast, vector};
use crate::backend::code::Expr;
use crate::backend::target::Shortcuts;

impl Shortcuts for Helium {
    fn uses_floats(&self) -> bool {
        false
    }

    fn rounding_shift(&self) -> Option<fn(Expr, Expr) -> Expr> {
        Some(|a, amounts| match amounts.as_int() {
            Some(amount) => call(I32, "vrshrq_n", [a, Expr::i32(-amount)]),
            None => call(I32, "vrshlq", [a, amounts]),
        })
    }

    fn rounds_toward_zero(&self) -> bool {
        false
    }

    fn multiply_add(&self, _operands: [Expr; 3], _toward_zero: bool) -> Expr {
        unreachable!("floats go one lane at a time")
    }

    fn mask_or(&self, [a, mask, b]: [Expr; 3]) -> Expr {
        call(I32, "vorrq", [call(I32, "vandq", [a, mask]), b])
    }

    fn pair_products(&self, a: Expr, b: Expr) -> Expr {
        let halves = [a, b].map(|words| cast(words, I16));
        let product = |name| Expr::intrinsic(vector(I32), name, halves.clone());
        call(I32, "vaddq", ["vmullbq_int_s16", "vmulltq_int_s16"].map(product))
    }
}
