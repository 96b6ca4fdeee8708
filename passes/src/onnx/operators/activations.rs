//! Activation functions, and softmax.

use std::f64::consts::{FRAC_1_SQRT_2, FRAC_2_PI};

use tosaka_ir::op::{AxisExtremum, NanMode};
use tosaka_ir::{Op, OpBuilder, Scalar, Value};

use super::functions::map;
use super::{Operator, one};
use crate::foreign::iota;
use crate::onnx::formula::{Operand, Term};
use crate::onnx::{Result, Writer, require, unsupported};

pub(super) const OPERATORS: &[Operator] = &[
    one("Celu", "alpha", |g| {
        with_alpha(g, 1.0, |x, alpha| x.above(0.0).select(x, alpha * ((x / alpha).exp() - 1.0)))
    }),
    one("Clip", "max min", clip),
    one("Elu", "alpha", |g| with_alpha(g, 1.0, elu)),
    one("Gelu", "approximate", |g| match g.word("approximate", "none")? {
        "none" => map(g, gelu),
        "tanh" => map(g, gelu_by_tanh),
        other => Err(unsupported(format!("the approximation {other:?}"))),
    }),
    one("HardSigmoid", "alpha beta", |g| {
        let beta = g.float("beta", 0.5)?;
        with_alpha(g, 0.2, |x, alpha| (x * alpha + beta).clamp(0.0, 1.0))
    }),
    one("HardSwish", "", |g| map(g, |x| x * (x * (1.0 / 6.0) + 0.5).clamp(0.0, 1.0))),
    one("Hardmax", "axis", |g| along_axis(g, hardmax)),
    one("LeakyRelu", "alpha", |g| with_alpha(g, 0.01, leaky_relu)),
    one("LogSoftmax", "axis", |g| along_axis(g, log_softmax)),
    one("Mish", "", |g| map(g, |x| x * softplus(x).apply(Op::Tanh))),
    one("PRelu", "", |g| {
        g.inputs().and_then(|inputs| g.formula(inputs, |[x, slope]| x.at_least(0.0).select(x, x * slope)))
    }),
    one("Relu", "", |g| g.input(0).and_then(|x| limited(g, x, 0.0, f64::INFINITY))),
    one("Selu", "alpha gamma", |g| {
        let gamma = g.float("gamma", 1.0507009873554805)?;
        with_alpha(g, 1.6732632423543772, |x, alpha| elu(x, alpha) * gamma)
    }),
    one("Shrink", "bias lambd", |g| {
        let (bias, limit) = (g.float("bias", 0.0)?, g.float("lambd", 0.5)?);
        map(g, |x| x.above(limit).select(x - bias, x.below(-limit).select(x + bias, 0.0)))
    }),
    one("Sigmoid", "", |g| map(g, |x| x.apply(Op::Sigmoid))),
    one("Softmax", "axis", |g| along_axis(g, softmax)),
    one("Softplus", "", |g| map(g, softplus)),
    one("Softsign", "", |g| map(g, |x| x / (x.abs() + 1.0))),
    one("Swish", "alpha", |g| with_alpha(g, 1.0, swish)),
    one("Tanh", "", |g| map(g, |x| x.apply(Op::Tanh))),
    one("ThresholdedRelu", "alpha", |g| with_alpha(g, 1.0, |x, alpha| x.above(alpha).select(x, 0.0))),
    one("com.microsoft.BiasGelu", "", |g| biased(g, gelu)),
    one("com.microsoft.FastGelu", "", |g| biased(g, gelu_by_tanh)),
    one("com.microsoft.Gelu", "", |g| map(g, gelu)),
    one("com.microsoft.QuickGelu", "alpha", |g| with_alpha(g, 1.702, swish)),
];

fn with_alpha(
    g: &mut Writer,
    default: f64,
    function: impl for<'f> FnOnce(Term<'f>, f64) -> Term<'f>,
) -> Result<Value> {
    let alpha = g.float("alpha", default)?;
    map(g, |x| function(x, alpha))
}

fn biased(g: &mut Writer, function: fn(Term) -> Term) -> Result<Value> {
    let (x, bias) = (g.input(0)?, g.optional(1)?);
    g.plus(x, bias).and_then(|x| g.formula([x], |[x]| function(x)))
}

fn elu(x: Term, alpha: f64) -> Term {
    x.above(0.0).select(x, (x.exp() - 1.0) * alpha)
}

pub(super) fn leaky_relu(x: Term, alpha: f64) -> Term {
    x.at_least(0.0).select(x, x * alpha)
}

fn gelu(x: Term) -> Term {
    x * (((x * FRAC_1_SQRT_2).apply(Op::Erf) + 1.0) * 0.5)
}

fn gelu_by_tanh(x: Term) -> Term {
    x * ((((x + x * x * x * 0.044715) * FRAC_2_PI.sqrt()).apply(Op::Tanh) + 1.0) * 0.5)
}

fn swish(x: Term, alpha: f64) -> Term {
    x * (x * alpha).apply(Op::Sigmoid)
}

/// Far below zero, adding 1 would lose the exponential, so the logarithm's series stands in.
fn softplus(x: Term) -> Term {
    let tail = (-x.abs()).exp();
    x.max(0.0) + tail.below(0.01).select(tail * (1.0 - tail * (0.5 - tail * (1.0 / 3.0))), (tail + 1.0).ln())
}

fn clip(g: &mut Writer) -> Result<Value> {
    let (x, given) = (g.input(0)?, [g.optional(1)?, g.optional(2)?]);
    let mut bounds = [g.float("min", f64::NEG_INFINITY)?, g.float("max", f64::INFINITY)?];
    let known = given.map(|bound| bound.and_then(|bound| g.site.known(bound)?.as_splat()));
    let element = g.ty(x).element;
    if element != Scalar::I64 && (0..2).all(|side| given[side].is_some() == known[side].is_some()) {
        (0..2).for_each(|side| bounds[side] = known[side].map_or(bounds[side], |bound| bound.to_f64()));
        return limited(g, x, bounds[0].min(bounds[1]), bounds[1]);
    }
    let mut x = g.widened(x)?;
    for (bound, op) in given.into_iter().zip([Op::MAXIMUM, Op::MINIMUM]) {
        if let Some(bound) = bound {
            x = g.widened(bound).and_then(|bound| g.binary(op, x, bound))?;
        }
    }
    g.cast(x, element)
}

fn limited(g: &mut Writer, x: Value, least: f64, greatest: f64) -> Result<Value> {
    let element = g.ty(x).element;
    require(least <= greatest, "a bound is not a number")?;
    if element.is_float() {
        return g.formula([x], |[x]| x.clamp(least, greatest));
    }
    let clamped = g.widened(x).and_then(|x| g.clamp(x, (least as i64, greatest as i64)))?;
    g.cast(clamped, element)
}

type RowFunction = fn(&mut Writer, Value, usize) -> Result<Value>;

fn along_axis(g: &mut Writer, function: RowFunction) -> Result<Value> {
    let (x, opset) = (g.input(0)?, g.opset()?);
    rows(g, x, opset, function)
}

/// Before opset 13, a row has all the axes from `axis` on.
pub(super) fn rows(g: &mut Writer, x: Value, opset: i64, function: RowFunction) -> Result<Value> {
    if opset >= 13 {
        return function(g, x, g.axis_of(x, -1)?);
    }
    let (shape, axis) = (g.shape(x), g.axis_of(x, 1)?);
    let joined = g.reshape(x, &[&shape[..axis], &[shape[axis..].iter().product()]].concat())?;
    function(g, joined, axis).and_then(|result| g.reshape(result, &shape))
}

/// With a table and a sum of integers, every target gives the same bits.
fn softmax_of_bytes(g: &mut Writer, steps: Value, scale: f64, axis: usize) -> Result<Value> {
    let (element, unit) = if g.ty(steps).shape[axis] < 512 {
        (Scalar::I32, 2f64.powi(22))
    } else {
        (Scalar::I64, 2f64.powi(31))
    };
    let table = g.tabulate(&[256], Scalar::F32, |distance| libm::exp(-scale * distance as f64) * unit)?;
    let distances = g.greatest(steps, &[axis]).and_then(|greatest| g.binary(Op::Sub, greatest, steps))?;
    let each = g.take(table, distances, 0, 0)?;
    g.formula([each], |[each]| {
        each / each.cast(element).then(|g, terms| g.sum(terms, &[axis])).cast(Scalar::F32)
    })
}

pub(super) fn softmax(g: &mut Writer, x: Value, axis: usize) -> Result<Value> {
    if let Some((steps, encoding)) = g.steps_behind(x)?.filter(|(_, encoding)| encoding.reach() < 256) {
        return softmax_of_bytes(g, steps, encoding.channel(0).0, axis);
    }
    let (element, x) = (g.ty(x).element, g.in_single(x)?);
    g.formula([x], |[x]| {
        let each = (x - x.then(|g, x| g.greatest(x, &[axis]))).exp();
        (each / each.then(|g, each| g.sum(each, &[axis]))).cast(element)
    })
}

fn log_softmax(g: &mut Writer, x: Value, axis: usize) -> Result<Value> {
    let (element, x) = (g.ty(x).element, g.in_single(x)?);
    g.formula([x], |[x]| {
        let lowered = x - x.then(|g, x| g.greatest(x, &[axis]));
        (lowered - lowered.exp().then(|g, each| g.sum(each, &[axis])).ln()).cast(element)
    })
}

fn hardmax(g: &mut Writer, x: Value, axis: usize) -> Result<Value> {
    let mut shape = g.shape(x);
    let places = iota(g, std::mem::replace(&mut shape[axis], 1), axis, shape.len())?;
    let first = g.op(Op::ArgMax(AxisExtremum { axis, nan_mode: NanMode::Propagate }), &[x], Scalar::I32)?;
    let first = g.reshape(first, &shape)?;
    g.formula([x, places, first], |[x, places, first]| places.equals(first).select(1f64.beside(x), 0.0))
}
