//! Reshapes and transposes.

use tosaka_ir::op::{Clamp, Rescale, Transpose};
use tosaka_ir::{Op, OpBuilder};

use crate::optimize::egraph::Value;
use crate::optimize::survey::axes::{canonical, moves_elements, permuted};
use crate::{Rule, Step};

pub(super) const RULES: &[Rule] = &[
    rule! {
        /// Two reshapes are one, or none.
        Optimization "merge-reshapes": "(reshape ?outer (reshape ?inner ?x))" => |g, x: Value| {
            g.reshape(x, &g.result().shape.clone())
        }
    },
    rule! {
        /// Two transposes are one, or none.
        Optimization "merge-transposes": "(transpose ?outer (transpose ?inner ?x))"
        => |g, outer: Transpose, inner: Transpose, x: Value| {
            g.transpose(x, &canonical(&g.ty(x).shape, permuted(&inner.perms, &outer.perms)))
        }
    },
    rule! {
        /// A transpose that moves only axes of extent 1 is a reshape, or nothing.
        Optimization "transpose-to-reshape": "(transpose ?order ?x)" => |g, order: Transpose, x: Value| {
            if moves_elements(&g.ty(x).shape, &order.perms) { None } else { g.reshape(x, &g.result().shape.clone()) }
        }
    },
    rule! {
        /// A clamp moves before a reshape that parts it from a rescale.
        Optimization "clamp-before-reshape": "(clamp ?clamp (reshape ?op (rescale ?rescale ?x)))"
        => |g, clamp: Clamp, rescale: Step, x: Value| {
            let scaled = g.op(rescale.op, &[x], rescale.result.element)?;
            let clamped = g.unary(Op::Clamp(clamp), scaled)?;
            g.reshape(clamped, &g.result().shape.clone())
        }
    },
    rule! {
        /// A rescale moves before a reshape that parts it from a matmul; one per channel only if the last axis survives.
        Optimization "rescale-before-reshape": "(rescale ?rescale (reshape ?op (matmul ?matmul ?a ?b)))"
        => |g, rescale: Rescale, matmul: Step, a: Value, b: Value| {
            if rescale.per_channel && matmul.result.shape.last() != g.result().shape.last() {
                return None;
            }
            let sums = g.op(matmul.op, &[a, b], matmul.result.element)?;
            let scaled = g.op(Op::Rescale(rescale), &[sums], g.result().element)?;
            g.reshape(scaled, &g.result().shape.clone())
        }
    },
];
