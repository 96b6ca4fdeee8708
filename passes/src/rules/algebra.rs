//! Identities of elementwise ops. Each holds for every value of its type: `x * 0` is 0 only for integers, and a
//! division by anything but 1 stays, since it may fault.

use tosaka_ir::op::{Axis, Clamp, NanMode, Negate};
use tosaka_ir::{Number, Op, OpBuilder, OpKind, Scalar, Tensor, TensorType, evaluate};

use crate::optimize::egraph::{Builder, Value};
use crate::{Rule, Step};

pub(super) const RULES: &[Rule] = &[
    rule! {
        /// An op with its neutral element, as in `x + 0` and `x * 1`, is the other operand.
        Optimization "drop-neutral": "(binary ?step ?a ?b)" => |g, step: Step, a: Value, b: Value| {
            let (neutral, commutes) = neutral_element(&step)?;
            let leaves = |x, other| *g.ty(x) == step.result && is_all(g, other, neutral);
            if leaves(a, b) { Some(a) } else { (commutes && leaves(b, a)).then_some(b) }
        }
    },
    rule! {
        /// An op with its absorbing element, as in `x * 0` for integers, is that element.
        Optimization "absorb": "(mul|bitwise_and|bitwise_or|logical_and|logical_or ?step ?a ?b)"
        => |g, step: Step, a: Value, b: Value| {
            let absorbing = match step.op {
                _ if step.result.element.is_float() => return None,
                Op::BitwiseOr => -1,
                Op::LogicalOr => 1,
                _ => 0,
            };
            [a, b].iter().any(|&x| is_all(g, x, Number::Int(absorbing))).then(|| splat(g, absorbing))?
        }
    },
    rule! {
        /// An op on a value and itself is that value or a constant, unless a NaN could tell.
        Optimization "same-operands": "(binary ?step ?x ?x)" => |g, step: Step, x: Value| match step.op {
            Op::Maximum(_) | Op::Minimum(_) | Op::BitwiseAnd | Op::BitwiseOr | Op::LogicalAnd | Op::LogicalOr => Some(x),
            Op::Greater => splat(g, 0),
            _ if g.ty(x).element.is_float() => None,
            Op::Equal | Op::GreaterEqual => splat(g, 1),
            Op::Sub | Op::BitwiseXor | Op::LogicalXor => splat(g, 0),
            _ => None,
        }
    },
    rule! {
        /// A select with a constant condition, or between equal values, is one of them.
        Optimization "drop-select": "(select ?op ?condition ?a ?b)" => |g, condition: Value, a: Value, b: Value| {
            let chosen = if g.is_same(a, b) || g.splat_value(condition)? != 0.0 { a } else { b };
            g.broadcast(chosen, &g.result().shape.clone())
        }
    },
    rule! {
        /// A select on a negated condition swaps its choices.
        Optimization "select-of-not": "(select ?op (logical_not ?not ?condition) ?a ?b)"
        => |g, condition: Value, a: Value, b: Value| g.op(Op::Select, &[condition, b, a], g.result().element)
    },
    rule! {
        /// A second `not` undoes the first.
        Optimization "cancel-nots":
        "(bitwise_not ?outer (bitwise_not ?inner ?x)), (logical_not ?outer (logical_not ?inner ?x))"
        => |_g, x: Value| Some(x)
    },
    rule! {
        /// A second reversal of an axis undoes the first.
        Optimization "cancel-reversals": "(reverse ?outer (reverse ?inner ?x))"
        => |_g, outer: Axis, inner: Axis, x: Value| (outer == inner).then_some(x)
    },
    rule! {
        /// A second negation undoes the first, but for a clamp where 8 or 16 bits saturate.
        Optimization "cancel-negations": "(negate ?outer (negate ?inner ?x))"
        => |g, outer: Negate, inner: Negate, x: Value| negated_twice(g, inner, outer, x)
    },
    rule! {
        /// The absolute value of one, or the rounding of what is rounded, is its operand.
        Optimization "drop-repeated": "(abs ?outer (abs ?inner ?x)), (ceil|floor ?outer (ceil|floor ?inner ?x))"
        => |g, inner: Step, x: Value| g.unary(inner.op, x)
    },
    rule! {
        /// Two casts are one, or none, if the first loses nothing.
        Optimization "merge-casts": "(cast ?outer (cast ?inner ?x))" => |g, inner: Step, x: Value| {
            let (from, to) = (g.ty(x).element, g.result().element);
            is_one_cast(from, inner.result.element, to).then(|| g.cast(x, to))?
        }
    },
    EXTREMUM_TO_CLAMP,
];

pub(super) const EXTREMUM_TO_CLAMP: Rule = rule! {
    /// A maximum or minimum with a scalar is a clamp, at the types that TOSA clamps.
    Optimization "extremum-to-clamp": "(maximum|minimum ?op ?x ?bound), (maximum|minimum ?op ?bound ?x)"
    => |g, op: Step, x: Value, bound: Value| as_clamp(g, op, x, bound)
};

/// The right operand with which an op gives its left one, and whether it does so from the left too.
pub(crate) fn neutral_element(Step { op, result }: &Step) -> Option<(Number, bool)> {
    let number = |value| Number::of(result.element, value);
    Some(match op {
        Op::Add | Op::BitwiseOr | Op::BitwiseXor | Op::LogicalOr | Op::LogicalXor => (number(0), true),
        Op::Sub | Op::ArithmeticRightShift(_) | Op::LogicalLeftShift | Op::LogicalRightShift => {
            (number(0), false)
        }
        Op::Mul(mul) => {
            (number(1i64.checked_shl(u32::try_from(mul.shift).ok()?).filter(|&unit| unit > 0)?), true)
        }
        Op::IntDiv | Op::Pow => (number(1), false),
        Op::BitwiseAnd => (number(-1), true),
        Op::LogicalAnd => (number(1), true),
        Op::Maximum(_) if !result.element.is_float() => (number(result.element.min_int()), true),
        Op::Minimum(_) if !result.element.is_float() => (number(result.element.max_int()), true),
        _ => return None,
    })
}

fn is_all(g: &Builder, x: Value, wanted: Number) -> bool {
    g.splat_number(x).is_some_and(|number| match (number, wanted) {
        (Number::Int(_), Number::Int(_)) => number == wanted,
        _ => number.to_f64() == wanted.to_f64(),
    })
}

/// A constant of the matched tensor's type.
fn splat(g: &mut Builder, value: i64) -> Option<Value> {
    let TensorType { shape, element } = g.result().clone();
    g.splat(&shape, element, value)
}

fn negated_twice(g: &mut Builder, inner: Negate, outer: Negate, x: Value) -> Option<Value> {
    let element = g.ty(x).element;
    (inner.input1_zp + inner.output_zp == outer.input1_zp + outer.output_zp).then_some(())?;
    if element.is_float() || element.bits() >= 32 {
        return Some(x);
    }
    let ty = TensorType::new(&[2], element);
    let extremes = Tensor::from_ints(ty.clone(), [element.min_int(), element.max_int()]);
    let reached = [inner, outer]
        .into_iter()
        .try_fold(extremes, |ends, op| evaluate(&Op::Negate(op), &[&ends], &ty).ok())?;
    g.clamp(x, (reached.get(0).to_i64(), reached.get(1).to_i64()))
}

pub(crate) fn is_one_cast(from: Scalar, middle: Scalar, to: Scalar) -> bool {
    use Scalar::{Bool, F16, F32, F64, I8, I16, I32, I48, I64};
    let holds = |wide: Scalar, narrow: Scalar| match narrow {
        Bool => true,
        I8 => matches!(wide, I8 | I16 | I32 | I48 | I64 | F16 | F32 | F64),
        I16 => matches!(wide, I16 | I32 | I48 | I64 | F32 | F64),
        I32 => matches!(wide, I32 | I48 | I64 | F64),
        _ => narrow.is_float() && wide.is_float() && wide.bits() >= narrow.bits(),
    };
    let is_number = |element| matches!(element, I8 | I16 | I32 | F16 | F32);
    let is_standard = match (from, to) {
        (Bool, other) | (other, Bool) => matches!(other, I8 | I16 | I32),
        _ => is_number(from) && is_number(to),
    };
    // A float saturates where an integer wraps.
    let narrows_alike =
        from.is_float() == middle.is_float() || to.is_float() || to == Bool || holds(to, from);
    holds(middle, from) && (from == to || (is_standard && narrows_alike))
}

fn as_clamp(g: &mut Builder, Step { op, result }: Step, x: Value, bound: Value) -> Option<Value> {
    let [least, greatest] = match result.element {
        Scalar::F16 | Scalar::F32 => [f64::NEG_INFINITY, f64::INFINITY].map(Number::float),
        element @ (Scalar::I8 | Scalar::I16) => [element.min_int(), element.max_int()].map(Number::Int),
        _ => return None,
    };
    (*g.ty(x) == result && !g.matched_a_constant()).then_some(())?;
    let bound = g.splat_number(bound).filter(|bound| !bound.to_f64().is_nan())?;
    let clamp = match op {
        Op::Maximum(extremum) => Clamp { min_val: bound, max_val: greatest, nan_mode: extremum.nan_mode },
        // A clamp that ignores a NaN gives its lower bound.
        Op::Minimum(extremum) if extremum.nan_mode == NanMode::Propagate || has_no_nan(g, x) => {
            Clamp { min_val: least, max_val: bound, nan_mode: NanMode::Propagate }
        }
        _ => return None,
    };
    g.unary(Op::Clamp(clamp), x)
}

fn has_no_nan(g: &Builder, x: Value) -> bool {
    let replaces_nan =
        |(op, _): (&Op, Value)| matches!(op, Op::Clamp(clamp) if clamp.nan_mode == NanMode::Ignore);
    !g.ty(x).element.is_float() || g.producers(x, OpKind::Clamp).any(replaces_nan)
}
