//! The part of the vocabulary that [`DotForm::Across`](crate::backend::target::DotForm::Across) needs.

use crate::backend::code::Expr;

pub trait AcrossLanes {
    /// The sum of the products of all lanes, added to `sum` if there is one. Both sums are scalars.
    fn dot_across(&self, sum: Option<Expr>, inputs: Expr, weights: Expr) -> Expr;

    /// A whole vector from an address that is a multiple of four, which allows longer offsets. If `is_ordered`, the
    /// compiler must take the offset as written, which is quicker unless registers are short.
    fn load_aligned(&self, pointer: Expr, is_ordered: bool) -> Expr;

    /// A vector with these scalars in lanes 0 and 2, and anything in the others.
    fn even_lanes(&self, values: [Expr; 2]) -> Expr;

    /// `even` with these scalars in lanes 1 and 3.
    fn with_odd_lanes(&self, even: Expr, values: [Expr; 2]) -> Expr;
}
