//! Mathematical functions of one tensor.

use tosaka_ir::{Op, OpBuilder, Scalar, Value};

use super::{Operator, one};
use crate::angle::angle;
use crate::onnx::formula::{Operand, Term};
use crate::onnx::{Result, Writer};

pub(super) const OPERATORS: &[Operator] = &[
    one("Abs", "", |g| map(g, |x| x.abs())),
    one("Acos", "", |g| trigonometric(g, |g, x, side| angle(g.site, side, x))),
    one("Acosh", "", |g| precise(g, |x| (x + (x * x - 1.0).sqrt()).ln())),
    one("Asin", "", |g| trigonometric(g, |g, x, side| angle(g.site, x, side))),
    one("Asinh", "", |g| precise(g, |x| sign(x) * (x.abs() + (x * x + 1.0).sqrt()).ln())),
    one("Atan", "", |g| {
        let x = g.input(0)?;
        let one = g.like(x, 1);
        angle(g.site, x, one)
    }),
    one("Atanh", "", |g| precise(g, |x| 0.5 * ((1.0 + x) / (1.0 - x)).ln())),
    one("BitwiseNot", "", |g| map(g, |x| x.apply(Op::BitwiseNot))),
    one("Ceil", "", |g| map(g, |x| x.apply(Op::Ceil))),
    one("Cos", "", |g| map(g, |x| x.apply(Op::Cos))),
    one("Cosh", "", |g| precise(g, |x| 0.5 * (x.exp() + (-x).exp()))),
    one("Erf", "", |g| map(g, |x| x.apply(Op::Erf))),
    one("Exp", "", |g| map(g, |x| x.exp())),
    one("Floor", "", |g| map(g, |x| x.floor())),
    one("IsInf", "detect_negative detect_positive", is_infinite),
    one("IsNaN", "", |g| g.inputs().and_then(|x| g.formula(x, |[x]| !x.equals(x)))),
    one("Log", "", |g| map(g, |x| x.ln())),
    one("Neg", "", |g| map(g, |x| -x)),
    one("Not", "", |g| g.input(0).and_then(|x| g.unary(Op::LogicalNot, x))),
    one("Reciprocal", "", |g| map(g, |x| x.apply(Op::Reciprocal))),
    one("Round", "", |g| map(g, |x| x.round())),
    one("Sign", "", |g| map(g, sign)),
    one("Sin", "", |g| map(g, |x| x.apply(Op::Sin))),
    one("Sinh", "", |g| precise(g, |x| 0.5 * (x.exp() - (-x).exp()))),
    one("Sqrt", "", |g| map(g, |x| x.sqrt())),
    one("Tan", "", |g| map(g, |x| x.apply(Op::Sin) / x.apply(Op::Cos))),
];

/// `function` of input 0, in its type.
pub(super) fn map(g: &mut Writer, function: impl for<'f> FnOnce(Term<'f>) -> Term<'f>) -> Result<Value> {
    let x = g.input(0)?;
    let (element, wide) = (g.ty(x).element, g.widened(x)?);
    g.formula([wide], |[x]| function(x).cast(element))
}

/// For formulas that lose digits near zero, or overflow early.
fn precise(g: &mut Writer, function: impl for<'f> FnOnce(Term<'f>) -> Term<'f>) -> Result<Value> {
    let x = g.input(0)?;
    let element = g.ty(x).element;
    g.formula([x], |[x]| function(x.cast(Scalar::F64)).cast(element))
}

/// `function` of the two short sides of a right triangle whose long side is 1.
fn trigonometric(g: &mut Writer, function: fn(&mut Writer, Value, Value) -> Result<Value>) -> Result<Value> {
    let x = g.input(0)?;
    let side = g.formula([x], |[x]| ((1.0 - x) * (1.0 + x)).sqrt())?;
    function(g, x, side)
}

fn sign(x: Term) -> Term {
    x.above(0.0).select(1f64.beside(x), x.below(0.0).select((-1f64).beside(x), x))
}

fn is_infinite(g: &mut Writer) -> Result<Value> {
    // Nothing equals a NaN.
    let sought = |name, infinity| g.flag(name, true).map(|wanted| if wanted { infinity } else { f64::NAN });
    let (low, high) =
        (sought("detect_negative", f64::NEG_INFINITY)?, sought("detect_positive", f64::INFINITY)?);
    g.inputs().and_then(|x| g.formula(x, |[x]| x.equals(low) | x.equals(high)))
}
