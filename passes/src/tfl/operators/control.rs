//! Branches, loops and calls.

use tosaka_ir::Op;

use super::{Operator, operator};

pub(super) const OPERATORS: &[Operator] = &[
    operator("if", "any", "Both branches must give the same shapes.", |g| g.site.control(Op::CondIf)),
    operator("stablehlo_composite", "any", "Its decomposition is compiled in its place.", |g| {
        g.site.call(g.word("decomposition", None)?)
    }),
    operator("while", "any", "Shapes must not change between iterations.", |g| g.site.control(Op::WhileLoop)),
];
