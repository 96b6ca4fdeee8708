//! Shorter formulas, with no fused multiply-add.

use tosaka_ir::Scalar;

use super::Wasm;
use super::spelling::{call, op};
use crate::backend::code::Expr;
use crate::backend::target::Shortcuts;

impl Shortcuts for Wasm {
    fn fuses_multiply_add(&self) -> bool {
        false
    }

    fn rounds_toward_zero(&self) -> bool {
        false
    }

    fn multiply_add(&self, [a, b, c]: [Expr; 3], _toward_zero: bool) -> Expr {
        op("add", [op("mul", [a, b]), c])
    }

    fn mask_or(&self, [a, mask, b]: [Expr; 3]) -> Expr {
        call(Scalar::I32, "v128_or", [call(Scalar::I32, "v128_and", [a, mask]), b])
    }

    fn pair_products(&self, a: Expr, b: Expr) -> Expr {
        call(Scalar::I32, "i32x4_dot_i16x8", [a, b])
    }
}
