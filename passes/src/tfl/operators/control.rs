//! Branches and loops.

use tosaka_ir::Op;

use super::{Operator, operator};

pub(super) const OPERATORS: &[Operator] = &[
    operator("if", "any", "Both branches must give the same shapes.", |g| g.site.control(Op::CondIf)),
    operator("while", "any", "Shapes must not change between iterations.", |g| g.site.control(Op::WhileLoop)),
];
