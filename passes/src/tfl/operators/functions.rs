//! Mathematical functions, element by element.

use tosaka_ir::op::Negate;
use tosaka_ir::{Number, Op, OpBuilder, Scalar, Value};

use super::unary::{Stored, either, main_input, plain};
use super::{Operator, operator};
use crate::tfl::elementary::{PRODUCT, SHIFT_LEFT};
use crate::tfl::fixed_point::Multiplier;
use crate::tfl::{Result, Runtime, Writer, math};

pub(super) const OPERATORS: &[Operator] = &[
    operator("abs", "f32 i8 i16 i32", "", abs),
    operator("ceil", "f32", "", |g| plain(g, |g, x| g.unary(Op::Ceil, x))),
    operator("cos", "f32", "", |g| plain(g, |g, x| g.unary(Op::Cos, x))),
    operator("exp", "f32 i8 i16", "", |g| {
        either(g, |g, x| g.unary(Op::Exp, x), |g, x| x.sampled(g, math::exp))
    }),
    operator("floor", "f32", "", |g| plain(g, |g, x| g.unary(Op::Floor, x))),
    operator("log", "f32 i8 i16", "", |g| either(g, |g, x| g.unary(Op::Log, x), log)),
    operator("neg", "f32 i8 i16 i32 i64", "It negates stored values, whatever their scales.", |g| {
        plain(g, negate)
    }),
    operator("pow", "f32 i32", "", pow),
    operator("round", "f32", "", |g| plain(g, round)),
    operator(
        "rsqrt",
        "f32 i8 i16",
        "A quantized input below 0, where the runtimes stop, counts as 0. LiteRT interpolates i16 in a table, \
         and TFLite Micro computes each value.",
        |g| either(g, |g, x| g.unary(Op::Rsqrt, x), rsqrt),
    ),
    operator("sign", "f32 i32", "", |g| plain(g, sign)),
    operator("sin", "f32", "", |g| plain(g, |g, x| g.unary(Op::Sin, x))),
    operator(
        "sqrt",
        "f32 i8 i16",
        "A quantized input below 0 counts as 0. For i16 it takes a table of 64 KiB.",
        |g| either(g, |g, x| g.square_root(x), sqrt),
    ),
    operator("square", "f32", "", |g| plain(g, |g, x| g.binary(Op::MUL, x, x))),
];

fn abs(g: &mut Writer) -> Result<Vec<Value>> {
    let x = main_input(g)?;
    if x.encoding.is_none() || x.ty.element == Scalar::I32 {
        return Ok(vec![widened(g, Op::Abs, x.value)?]);
    }
    let x = Stored::new(g, &x)?;
    let centered = x.centered(g)?;
    let magnitude = g.unary(Op::Abs, centered)?;
    Ok(vec![x.output(g, magnitude, x.ratio()?)?])
}

fn negate(g: &mut Writer, x: Value) -> Result<Value> {
    widened(g, Op::Negate(Negate { input1_zp: 0, output_zp: 0 }), x)
}

/// Narrow integers are computed in 32 bits, and wrap on their way back.
fn widened(g: &mut Writer, op: Op, x: Value) -> Result<Value> {
    let element = g.ty(x).element;
    let wide = if element.is_float() || element == Scalar::I64 { x } else { g.cast(x, Scalar::I32)? };
    let result = g.unary(op, wide)?;
    g.cast(result, element)
}

fn log(g: &mut Writer, x: &Stored) -> Result<Value> {
    let least = (x.element.min_int() - x.to.zero) as f32 * x.to.scale;
    x.sampled(g, |x| if x <= 0.0 { least } else { math::ln(x) })
}

/// The kernel computes in floats and truncates, which no shorter table repeats.
fn sqrt(g: &mut Writer, x: &Stored) -> Result<Value> {
    let root = |stored: i64| ((x.from.scale * stored.max(0) as f32).sqrt() / x.to.scale) as i64;
    if x.element == Scalar::I8 {
        x.table(g, root)
    } else {
        g.gather_each(x.value, 0, |x| root(x).min(i16::MAX.into()))
    }
}

fn rsqrt(g: &mut Writer, x: &Stored) -> Result<Value> {
    if x.element == Scalar::I8 {
        let value = g.list_of(Scalar::I8, -128..128);
        let table = integer_rsqrt(g, &Stored { value, ..*x })?;
        return g.op(Op::Table, &[x.value, table], Scalar::I8);
    }
    if g.runtime == Runtime::Micro {
        return integer_rsqrt(g, x);
    }
    let greatest = f32::from(i16::MAX) * x.to.scale;
    x.sampled(g, |x| if x <= 0.0 { greatest } else { 1.0 / x.sqrt() })
}

fn integer_rsqrt(g: &mut Writer, x: &Stored) -> Result<Value> {
    const FRACTION_BITS: i64 = 20;
    let centered = x.centered(g)?;
    let (mantissas, shifts) = g.inverse_root_parts(centered)?;
    let (one, shifts) = (g.like(shifts, 1), g.subtract_from(FRACTION_BITS, shifts)?);
    let powers = g.binary(SHIFT_LEFT, one, shifts)?;
    let roots = g.binary(PRODUCT, powers, mantissas)?;
    let factor = 1.0 / (f64::from(x.from.scale).sqrt() * f64::from(x.to.scale));
    let results = x.output(g, roots, Multiplier::of(factor / f64::from(1 << FRACTION_BITS))?)?;
    let greatest = g.like(results, x.element.max_int());
    g.choose(Op::GreaterEqual, [centered, one], results, greatest)
}

fn sign(g: &mut Writer, x: Value) -> Result<Value> {
    let [minus_one, zero, one] = [-1, 0, 1].map(|value| g.like(x, value));
    let others = g.choose(Op::Greater, [zero, x], minus_one, x)?;
    g.choose(Op::Greater, [x, zero], one, others)
}

/// Halves go to the even neighbour.
fn round(g: &mut Writer, x: Value) -> Result<Value> {
    let (below, above) = (g.unary(Op::Floor, x)?, g.unary(Op::Ceil, x)?);
    let (fraction, half) = (g.binary(Op::Sub, x, below)?, g.scalar(Scalar::F32, Number::float(0.5)));
    let even = by_parity(g, below, below, above)?;
    let nearest = g.choose(Op::Greater, [fraction, half], above, below)?;
    g.choose(Op::Equal, [fraction, half], even, nearest)
}

/// `even` where the float `x` is an even integer.
fn by_parity(g: &mut Writer, x: Value, even: Value, otherwise: Value) -> Result<Value> {
    let half = g.with_float(Op::MUL, x, 0.5)?;
    let whole = g.unary(Op::Floor, half)?;
    g.choose(Op::Equal, [half, whole], even, otherwise)
}

fn pow(g: &mut Writer) -> Result<Vec<Value>> {
    let (x, y) = (main_input(g)?.value, g.input(1)?);
    if y.ty.element != g.ty(x).element {
        return Err(format!("the exponent must be {}, found {}", g.ty(x).element, y.ty.element).into());
    }
    let is_scalar = y.ty.count() == 1 && y.ty.rank() <= g.ty(x).rank();
    let known = g.site.graph().constant(y.value).filter(|_| is_scalar).map(|y| y.get(0).to_f64());
    Ok(vec![match known {
        Some(count @ 1.0..=8.0) if count.fract() == 0.0 => {
            (1..count as usize).try_fold(x, |product, _| g.binary(Op::MUL, product, x))?
        }
        _ if y.ty.element.is_float() => float_pow(g, x, y.value)?,
        _ => integer_pow(g, x, y.value)?,
    }])
}

/// TOSA's power takes no negative base.
fn float_pow(g: &mut Writer, x: Value, y: Value) -> Result<Value> {
    let base = g.unary(Op::Abs, x)?;
    let magnitude = g.binary(Op::Pow, base, y)?;
    let negated = negate(g, magnitude)?;
    let (signed, whole) = (by_parity(g, y, magnitude, negated)?, g.unary(Op::Floor, y)?);
    let (nan, zero) = (g.scalar(Scalar::F32, Number::float(f64::NAN)), g.like(x, 0));
    // As in C, negative zero and negative infinity keep their sign in odd powers, and have fractional ones too.
    let inverse = g.unary(Op::Reciprocal, x)?;
    let (sign, lowest) =
        (g.binary(Op::Add, x, inverse)?, g.scalar(Scalar::F32, Number::float(f32::MIN.into())));
    let of_nonzero = g.choose(Op::GreaterEqual, [x, lowest], nan, magnitude)?;
    let fractional = g.choose(Op::Greater, [zero, x], of_nonzero, magnitude)?;
    let of_negative = g.choose(Op::Equal, [y, whole], signed, fractional)?;
    g.choose(Op::Greater, [zero, sign], of_negative, magnitude)
}

/// By squaring. Beyond five bits of exponent only -1, 0 and 1 have powers that fit, and for them parity is enough.
fn integer_pow(g: &mut Writer, mut x: Value, y: Value) -> Result<Value> {
    let zero = g.like(y, 0);
    let is_natural = g.elementwise(Op::GreaterEqual, &[y, zero], Scalar::Bool)?;
    let y = g.require(is_natural, y, "an integer exponent must not be negative")?;
    let parity = g.with_int(Op::BitwiseAnd, y, 1)?;
    let limit = g.with_int(Op::Add, parity, 30)?;
    let (y, one) = (g.binary(Op::MINIMUM, y, limit)?, g.like(x, 1));
    let mut product = one;
    for place in 0..5 {
        let bit = g.with_int(Op::BitwiseAnd, y, 1 << place)?;
        let factor = g.choose(Op::Equal, [bit, zero], one, x)?;
        (product, x) = (g.binary(Op::MUL, product, factor)?, g.binary(Op::MUL, x, x)?);
    }
    Ok(product)
}
