//! `vpmaddubsw`, with which AVX2 takes three instructions for 32 products in place of four.

use tosaka_ir::Scalar;

use super::X86;
use crate::backend::code::{Expr, Type};
use crate::backend::target::{Isa, Product, SAFE_INPUT_PAIR, SaturatingProducts, Timing};

impl X86 {
    /// The sum of the four products in each lane.
    pub(super) fn saturating_dot(&self, inputs: Expr, weights: Expr) -> Expr {
        let pairs = self.op(Scalar::I16, "maddubs_epi16", [inputs, weights]);
        self.op(Scalar::I32, "madd_epi16", [pairs, self.splat(Expr::of(Scalar::I16, 1))])
    }
}

impl SaturatingProducts for X86 {
    fn saturating_product(&self) -> Product {
        let words = self.product(Scalar::I16, Scalar::I16, Scalar::I32);
        // It multiplies twice, the second time by a register of ones.
        let timing = Timing { registers: words.timing.registers - 1, dot: 1.0, ..words.timing };
        Product { input: Scalar::U8, weight: Scalar::I8, depth: 4, timing, ..words }
    }

    fn pair_excess(&self, bytes: Expr, limits: Expr) -> Expr {
        let sums =
            self.op(Scalar::I16, "maddubs_epi16", [bytes.clone(), self.splat(Expr::of(Scalar::I8, 1))]);
        let excess =
            self.op(Scalar::I16, "subs_epu16", [sums, self.splat(Expr::of(Scalar::I16, SAFE_INPUT_PAIR))]);
        self.op(Scalar::U8, "sign_epi16", [excess, self.saturating_difference(bytes, limits)])
    }

    fn saturating_difference(&self, a: Expr, b: Expr) -> Expr {
        self.op(Scalar::U8, "subs_epu8", [a, b])
    }

    fn is_clear(&self, vector: Expr) -> Expr {
        Expr::intrinsic(Type::Scalar(Scalar::I32), "_mm256_testz_si256", [vector.clone(), vector])
    }
}
