//! Ops that give back their operand.

use tosaka_ir::op::{Clamp, NanMode};
use tosaka_ir::{OpBuilder, Scalar};

use crate::Rule;
use crate::optimize::egraph::Value;

pub(super) const RULES: &[Rule] = &[
    rule! {
        /// An identity is its operand.
        Optimization "drop-identity": "(identity ?op ?x)" => |_g, x: Value| Some(x)
    },
    rule! {
        /// A clamp to the whole range of its type is its operand.
        Optimization "drop-clamp": "(clamp ?clamp ?x)" => |g, clamp: Clamp, x: Value| {
            keeps_every_value(&clamp, g.result().element).then_some(x)
        }
    },
    rule! {
        /// A reshape, slice, pad or tile that keeps the shape is its operand.
        Optimization "drop-same-shape": "(reshape|slice|pad|tile ?op ?x)" => |g, x: Value| {
            (g.ty(x) == g.result()).then_some(x)
        }
    },
];

fn keeps_every_value(clamp: &Clamp, element: Scalar) -> bool {
    if element.is_float() {
        let bounds = (clamp.min_val.to_f64(), clamp.max_val.to_f64());
        bounds == (f64::NEG_INFINITY, f64::INFINITY) && clamp.nan_mode == NanMode::Propagate
    } else {
        clamp.min_val.to_i64() <= element.min_int() && clamp.max_val.to_i64() >= element.max_int()
    }
}
