//! One spelling for what frameworks write in several, so that the quantizer has few forms to recognise.

use tosaka_ir::{Op, OpBuilder, OpKind, Scalar};

use crate::optimize::egraph::{Builder, Value};
use crate::{Rule, Step};

pub(super) const RULES: &[Rule] = &[
    rule! {
        /// A power of 2 is a product, and one of -1/2 an `rsqrt`.
        Optimization "simple-power": "(pow ?op ?x ?exponent)" => |g, x: Value, exponent: Value| {
            match g.splat_value(exponent).filter(|_| g.ty(x) == g.result())? {
                2.0 => g.op(Op::MUL, &[x, x], g.result().element),
                -0.5 => g.unary(Op::Rsqrt, x),
                _ => None,
            }
        }
    },
    rule! {
        /// The reciprocal of a square root is an `rsqrt`.
        Optimization "reciprocal-of-root": "(reciprocal ?op ?root)" => |g, root: Value| {
            if let Some(inner) = g.definition(root, OpKind::Reciprocal) {
                return Some(inner.operands[0]);
            }
            let &[x, exponent] = &g.definition(root, OpKind::Pow)?.operands[..] else { return None };
            (g.splat_value(exponent)? == 0.5 && g.ty(x) == g.result()).then(|| g.unary(Op::Rsqrt, x))?
        }
    },
    rule! {
        /// `x * g + (b - m * g)`, as Keras writes layer normalisation, is `(x - m) * g + b`.
        Optimization "center-before-gain": "(add|sub ?op (mul ?mul ?x ?gain) ?rest), (add|sub ?op (mul ?mul ?gain ?x) ?rest)"
        => |g, op: Step, x: Value, gain: Value, rest: Value| {
            let (mean, offset) = match op.op {
                Op::Sub => (other_operand(g, rest, OpKind::Mul, gain)?, None),
                _ => mean_and_offset(g, rest, gain)?,
            };
            (is_real(g) && !g.is_constant(gain) && g.ty(mean).count() < g.ty(x).count()).then_some(())?;
            let centered = g.op(Op::Sub, &[x, mean], Scalar::F32)?;
            let scaled = g.op(Op::MUL, &[centered, gain], Scalar::F32)?;
            offset.map_or(Some(scaled), |offset| g.op(Op::Add, &[scaled, offset], Scalar::F32))
        }
    },
    rule! {
        /// `x * (r * c)`, with an `r` for each row and a constant `c`, is `(x * r) * c`.
        Optimization "constant-gain-last":
        "(mul ?op ?x (mul ?inner ?rows ?c)), (mul ?op ?x (mul ?inner ?c ?rows)), \
         (mul ?op (mul ?inner ?rows ?c) ?x), (mul ?op (mul ?inner ?c ?rows) ?x)"
        => |g, inner: Step, x: Value, rows: Value, c: Value| {
            let is_outer_product = g.ty(rows).count() < inner.result.count();
            (is_real(g) && is_outer_product && g.is_constant(c) && !g.is_constant(rows)).then_some(())?;
            let normalized = g.op(Op::MUL, &[x, rows], Scalar::F32)?;
            g.op(Op::MUL, &[normalized, c], Scalar::F32)
        }
    },
];

fn is_real(g: &Builder) -> bool {
    g.result().element == Scalar::F32 && !g.matched_a_constant()
}

/// The operand that a commutative op takes with `known`, to give `x`.
fn other_operand(g: &Builder, x: Value, kind: OpKind, known: Value) -> Option<Value> {
    let operands = g.definition(x, kind)?.operands;
    (0..2).find(|&side| g.is_same(operands[side], known)).map(|side| operands[1 - side])
}

/// `m` and any `b`, where `x` is `b - m * gain`.
fn mean_and_offset(g: &Builder, x: Value, gain: Value) -> Option<(Value, Option<Value>)> {
    let negated = |x| Some(g.definition(x, OpKind::Negate)?.operands[0]);
    let mean_in = |x| {
        let outside = || other_operand(g, negated(x)?, OpKind::Mul, gain);
        other_operand(g, x, OpKind::Mul, gain).and_then(negated).or_else(outside)
    };
    if let Some(difference) = g.definition(x, OpKind::Sub) {
        return Some((
            other_operand(g, difference.operands[1], OpKind::Mul, gain)?,
            Some(difference.operands[0]),
        ));
    }
    match g.definition(x, OpKind::Add) {
        Some(sum) => {
            (0..2).find_map(|side| Some((mean_in(sum.operands[side])?, Some(sum.operands[1 - side]))))
        }
        None => Some((mean_in(x)?, None)),
    }
}
