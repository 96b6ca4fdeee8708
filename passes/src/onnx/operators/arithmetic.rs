//! Elementwise operators of several tensors.

use tosaka_ir::{Op, OpBuilder, Scalar, Value};

use super::{Operator, one};
use crate::onnx::formula::Term;
use crate::onnx::{Result, Writer, require, unsupported};

pub(super) const OPERATORS: &[Operator] = &[
    one("Add", "", |g| fold(g, Op::Add)),
    one("And", "", |g| logical(g, Op::LogicalAnd)),
    one("BitShift", "direction", shift),
    one("BitwiseAnd", "", |g| fold(g, Op::BitwiseAnd)),
    one("BitwiseOr", "", |g| fold(g, Op::BitwiseOr)),
    one("BitwiseXor", "", |g| fold(g, Op::BitwiseXor)),
    one("Div", "", |g| g.inputs().and_then(|[a, b]| g.divide(a, b)))
        .note("Floats are multiplied by the reciprocal."),
    one("Equal", "", |g| compare(g, |[a, b]| a.equals(b))),
    one("Greater", "", |g| compare(g, |[a, b]| a.above(b))),
    one("GreaterOrEqual", "", |g| compare(g, |[a, b]| a.at_least(b))),
    one("Less", "", |g| compare(g, |[a, b]| b.above(a))),
    one("LessOrEqual", "", |g| compare(g, |[a, b]| b.at_least(a))),
    one("Max", "", |g| fold(g, Op::MAXIMUM)),
    one("Mean", "", |g| fold(g, Op::Add).and_then(|sum| g.times(sum, 1.0 / g.input_count() as f64))),
    one("Min", "", |g| fold(g, Op::MINIMUM)),
    one("Mod", "fmod", remainder),
    one("Mul", "", |g| fold(g, Op::MUL)),
    one("Or", "", |g| logical(g, Op::LogicalOr)),
    one("Pow", "", power),
    one("Sub", "", |g| fold(g, Op::Sub)),
    one("Sum", "", |g| fold(g, Op::Add)),
    one("Where", "", |g| g.inputs().and_then(|inputs| g.formula(inputs, |[holds, a, b]| holds.select(a, b)))),
    one("Xor", "", |g| logical(g, Op::LogicalXor)),
];

/// `op` of all inputs, from the left. Integers wrap.
fn fold(g: &mut Writer, op: Op) -> Result<Value> {
    let first = g.input(0)?;
    let mut result = g.widened(first)?;
    for index in 1..g.input_count() {
        let next = g.input(index).and_then(|next| g.widened(next))?;
        result = g.binary(op.clone(), result, next)?;
    }
    g.cast(result, g.ty(first).element)
}

fn logical(g: &mut Writer, op: Op) -> Result<Value> {
    g.inputs().and_then(|[a, b]| g.binary(op, a, b))
}

fn compare(g: &mut Writer, comparison: impl for<'f> FnOnce([Term<'f>; 2]) -> Term<'f>) -> Result<Value> {
    let [a, b] = g.inputs()?.map(|x| g.widened(x));
    g.formula([a?, b?], comparison)
}

fn shift(g: &mut Writer) -> Result<Value> {
    let op = match g.word("direction", "")? {
        "LEFT" => Op::LogicalLeftShift,
        "RIGHT" => Op::LogicalRightShift,
        other => return Err(unsupported(format!("the direction {other:?}"))),
    };
    let inputs: [Value; 2] = g.inputs()?;
    let element = g.ty(inputs[0]).element;
    require(element.is_unsigned(), "the inputs must be unsigned")?;
    g.formula(inputs, |[x, amount]| {
        x.cast(Scalar::I32).combine(op, amount.cast(Scalar::I32).min(31.0)).cast(element)
    })
}

/// With the sign of the divisor, or with `fmod` that of the dividend.
fn remainder(g: &mut Writer) -> Result<Value> {
    let (inputs, follows_dividend): ([Value; 2], _) = (g.inputs()?, g.flag("fmod", false)?);
    let element = g.ty(inputs[0]).element;
    g.formula(inputs, |inputs| {
        let [a, b] = inputs.map(|x| x.cast(if element.is_float() { Scalar::F64 } else { Scalar::I64 }));
        let rest = if element.is_float() {
            // The quotient may be off by one, either way.
            let (size, step) = (a.abs(), b.abs());
            let rest = size - (size / step).floor() * step;
            let rest = rest.below(0.0).select(rest + step, rest.at_least(step).select(rest - step, rest));
            step.above(size).select(a, a.below(0.0).select(-rest, rest))
        } else {
            a - a / b * b
        };
        let is_opposed = (rest.below(0.0) & b.above(0.0)) | (rest.above(0.0) & b.below(0.0));
        if follows_dividend { rest } else { is_opposed.select(rest + b, rest) }.cast(element)
    })
}

fn power(g: &mut Writer) -> Result<Value> {
    let [x, exponent] = g.inputs()?;
    let element = g.ty(x).element;
    let known = g
        .site
        .graph()
        .constant(exponent)
        .filter(|known| known.ty().count() == 1 && known.ty().rank() <= g.ty(x).rank());
    match known.map(|known| known.get(0).to_f64()) {
        Some(2.0) => g.formula([x], |[x]| x * x),
        Some(3.0) => g.formula([x], |[x]| x * x * x),
        _ if element.is_float() => {
            g.formula([x, exponent], |[x, exponent]| x.combine(Op::Pow, exponent.cast(element)))
        }
        _ => {
            let real = g.formula([x, exponent], |[x, exponent]| {
                x.cast(Scalar::F64).combine(Op::Pow, exponent.cast(Scalar::F64))
            })?;
            g.convert(real, element)
        }
    }
}
