//! The part of the vocabulary in which a whole register of inputs serves several dot products.

use crate::backend::code::{Builder, Expr};

pub trait ElementProducts {
    /// As [`Isa::dot`](crate::backend::target::Isa::dot), with the `index`th `product.depth` of `inputs` in every lane.
    /// `weights` has those of each of `sums` in turn.
    fn dot_by_element(&self, f: &mut Builder, sums: &[Expr], inputs: &Expr, index: usize, weights: &Expr);

    /// As [`Isa::dot`](crate::backend::target::Isa::dot), for operands so narrow that a register has those of two sums.
    fn dot_twice(&self, f: &mut Builder, sums: [&Expr; 2], inputs: &Expr, weights: &Expr);

    /// Each half of `inputs` is a row, and each half of `weights` a channel. Adds their four dot products to
    /// the variable `sum`, row by row.
    fn dot_halves(&self, f: &mut Builder, sum: &Expr, inputs: &Expr, weights: &Expr);

    /// The low halves of `a` and `b` side by side, and the high halves.
    fn zip_halves(&self, a: &Expr, b: &Expr) -> [Expr; 2];
}
