//! The part of the vocabulary that a target may lack. Formulas are shorter where it is present.

use crate::backend::code::Expr;

pub trait Shortcuts {
    /// Whether every CPU of the target has a quick [`Shortcuts::multiply_add`].
    fn uses_floats(&self) -> bool {
        true
    }

    /// The operation that divides `i32` lanes by powers of two, with halves rounded up. It takes the exponents
    /// negated: in lanes, or as one constant.
    fn rounding_shift(&self) -> Option<fn(Expr, Expr) -> Expr> {
        None
    }

    /// Whether [`Shortcuts::multiply_add`] rounds only the sum, and not the product too.
    fn fuses_multiply_add(&self) -> bool {
        true
    }

    fn word_products(&self) -> Option<&dyn WordProducts> {
        None
    }

    /// Whether it takes only the steps of plain integer arithmetic, where the high half of a product is the quickest part.
    fn is_plain(&self) -> bool {
        false
    }

    /// Whether [`Shortcuts::multiply_add`] can round toward zero at no cost.
    fn rounds_toward_zero(&self) -> bool;

    /// `a * b + c` in `f32`, rounded toward zero, or else to the nearest.
    fn multiply_add(&self, operands: [Expr; 3], toward_zero: bool) -> Expr;

    /// `a & mask | b`.
    fn mask_or(&self, operands: [Expr; 3]) -> Expr;

    /// Reads each lane as two `i16`s, and adds the product of the low ones to that of the high ones.
    fn pair_products(&self, a: Expr, b: Expr) -> Expr;
}

/// The multiplications of a signal processor without vectors. All operands are `i32`.
pub trait WordProducts {
    /// The even bytes of a word as its two halves, and the odd ones likewise.
    fn widen_bytes(&self, bytes: Expr) -> [Expr; 2];

    /// The low halves of `a` and `b` as one word, and the high ones as another.
    fn zip_halves(&self, a: Expr, b: Expr) -> [Expr; 2];

    /// [`Shortcuts::pair_products`] of the first two, plus the third.
    fn add_pair_products(&self, operands: [Expr; 3]) -> Expr;

    /// The high 32 bits of the product of the first two, plus the third. If `rounded`, a half rounds up.
    fn add_high_product(&self, operands: [Expr; 3], rounded: bool) -> Expr;
}
