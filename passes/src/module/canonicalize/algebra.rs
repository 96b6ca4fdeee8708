//! Identities of elementwise ops and reductions.

use tosaka_ir::op::{Category, Clamp, NanMode, Negate};
use tosaka_ir::{Number, Op, OpKind, Scalar, Tensor, TensorType, evaluate};

use super::{Form, Match};
use crate::Step;
use crate::rules::algebra::{is_one_cast, neutral_element};
use crate::rules::no_ops::keeps_every_value;

pub(super) fn fold(m: &Match) -> Option<Form> {
    let (x, element) = (m.operand(0), m.values.scalar(m.op.result)?);
    let is_unit = |axis: usize| m.dims(x).is_some_and(|dims| dims.get(axis).is_none_or(|&n| n == Some(1)));
    match (&m.op.op, m.producer(x)) {
        (Op::Select, _) => select(m),
        (Op::Cast, _) if m.same(x).is_some() => m.same(x),
        (Op::Cast, Some((Op::Cast, source))) => {
            is_one_cast(m.values.scalar(source)?, m.values.scalar(x)?, element)
                .then(|| Form::Op(Op::Cast, vec![source]))
        }
        (Op::Clamp(clamp), _) if keeps_every_value(clamp, element) => m.same(x),
        (Op::Clamp(outer), Some((Op::Clamp(inner), source))) => {
            Some(Form::Op(Op::Clamp(merged(inner, outer, element)?), vec![source]))
        }
        (Op::Negate(outer), Some((Op::Negate(inner), source))) => match negated_twice(inner, outer, element)?
        {
            None => m.same(source),
            Some(clamp) => Some(Form::Op(Op::Clamp(clamp), vec![source])),
        },
        (Op::Abs, Some((Op::Abs, _))) | (Op::Ceil | Op::Floor, Some((Op::Ceil | Op::Floor, _))) => m.same(x),
        (Op::BitwiseNot, Some((Op::BitwiseNot, source)))
        | (Op::LogicalNot, Some((Op::LogicalNot, source))) => m.same(source),
        (Op::ArgMax(along), _) if is_unit(along.axis) => m.filled(0),
        (Op::ReduceMax(along) | Op::ReduceMin(along), _) if is_unit(along.axis) => m.same(x),
        (
            Op::ReduceAll(along) | Op::ReduceAny(along) | Op::ReduceProduct(along) | Op::ReduceSum(along),
            _,
        ) if is_unit(along.axis) => m.same(x),
        (op, _) if op.kind().category() == Category::Elementwise && op.kind() != OpKind::Table => {
            binary(m, element)
        }
        _ => None,
    }
}

fn binary(m: &Match, element: Scalar) -> Option<Form> {
    let (op, &[a, b]) = (&m.op.op, &m.op.operands[..]) else { return None };
    let is_all = |x, wanted: Number| match (m.splat(x), wanted) {
        (Some(found @ Number::Float(_)), _) => found.to_f64() == wanted.to_f64(),
        (found, _) => found == Some(wanted),
    };
    let neutral = neutral_element(&Step { op: op.clone(), result: TensorType::new(&[], element) });
    let kept = neutral.and_then(|(neutral, commutes)| {
        let left = m.unbroadcast(a).filter(|_| is_all(b, neutral));
        left.or_else(|| m.unbroadcast(b).filter(|_| commutes && is_all(a, neutral)))
    });
    kept.or_else(|| match op {
        Op::Greater if a == b => m.filled(0),
        // A NaN would tell these apart.
        _ if m.values.scalar(a)?.is_float() => None,
        Op::Equal | Op::GreaterEqual if a == b => m.filled(1),
        Op::Mul(_) if is_all(a, Number::Int(0)) || is_all(b, Number::Int(0)) => m.filled(0),
        _ => None,
    })
}

fn select(m: &Match) -> Option<Form> {
    let [condition, a, b] = [0, 1, 2].map(|index| m.operand(index));
    let chosen =
        if a == b { Some(a) } else { m.splat(condition).map(|is| if is.to_i64() != 0 { a } else { b }) };
    chosen.and_then(|chosen| m.unbroadcast(chosen)).or_else(|| match m.producer(condition)? {
        (Op::LogicalNot, opposite) => Some(Form::Op(Op::Select, vec![opposite, b, a])),
        _ => None,
    })
}

fn merged(inner: &Clamp, outer: &Clamp, element: Scalar) -> Option<Clamp> {
    if element.is_float() && (inner.nan_mode, outer.nan_mode) == (NanMode::Propagate, NanMode::Ignore) {
        return None;
    }
    let ty = TensorType::new(&[2], element);
    let bounds = Tensor::from_numbers(ty.clone(), [inner.min_val, inner.max_val]);
    let reached = evaluate(&Op::Clamp(outer.clone()), &[&bounds], &ty).ok()?;
    Some(Clamp { min_val: reached.get(0), max_val: reached.get(1), ..*inner })
}

/// If two negations undo each other, the clamp that remains where they saturate.
fn negated_twice(inner: &Negate, outer: &Negate, element: Scalar) -> Option<Option<Clamp>> {
    (inner.input1_zp + inner.output_zp == outer.input1_zp + outer.output_zp).then_some(())?;
    if element.is_float() || element.bits() >= 32 {
        return Some(None);
    }
    let ty = TensorType::new(&[2], element);
    let extremes = Tensor::from_ints(ty.clone(), [element.min_int(), element.max_int()]);
    let negate = |ends, op: &Negate| evaluate(&Op::Negate(op.clone()), &[&ends], &ty).ok();
    let reached = [inner, outer].into_iter().try_fold(extremes, negate)?;
    Some(Some(Clamp { min_val: reached.get(0), max_val: reached.get(1), nan_mode: NanMode::Propagate }))
}
