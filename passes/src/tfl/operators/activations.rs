//! Activations that are curves.

use std::f32::consts::FRAC_1_SQRT_2;
use std::f64::consts::FRAC_2_PI;

use tosaka_ir::{Op, OpBuilder, Scalar, Value};

use super::unary::{Stored, ToFixed, either};
use super::{Operator, operator};
use crate::tfl::elementary::ONE;
use crate::tfl::fixed_point::{Multiplier, divide_by_power_of_two};
use crate::tfl::sigmoid::Stretch;
use crate::tfl::tables::{DOUBLE, SINGLE};
use crate::tfl::{Result, Runtime, Writer, math};

const IN_FIXED_POINT: &str = "TFLite Micro computes i8 in fixed point, and LiteRT in floats.";

pub(super) const OPERATORS: &[Operator] = &[
    operator("elu", "f32 i8", "TFLite Micro rounds `exp(x)` before it subtracts 1.", elu),
    operator("gelu", "f32 i8 u8 i16", "", gelu),
    operator("hard_swish", "f32 i8 u8", "TFLite Micro divides the scales in more precision.", |g| {
        either(g, float_hard_swish, hard_swish)
    }),
    operator("logistic", "f32 i8 u8 i16", IN_FIXED_POINT, |g| {
        either(g, |g, x| g.unary(Op::Sigmoid, x), logistic)
    }),
    operator("tanh", "f32 i8 u8 i16", IN_FIXED_POINT, |g| either(g, |g, x| g.unary(Op::Tanh, x), tanh)),
];

fn elu(g: &mut Writer) -> Result<Vec<Value>> {
    let below: fn(f32) -> f32 =
        if g.runtime == Runtime::Micro { |x| math::exp(x) - 1.0 } else { libm::expm1f };
    either(g, float_elu, |g, x| x.sampled(g, |x| if x < 0.0 { below(x) } else { x }))
}

/// `exp(x) - 1` is `2t / (1 - t)` with `t = tanh(x / 2)`, which keeps its precision near 0.
fn float_elu(g: &mut Writer, x: Value) -> Result<Value> {
    let half = g.with_float(Op::MUL, x, 0.5)?;
    let tanh = g.unary(Op::Tanh, half)?;
    let (twice, rest) = (g.binary(Op::Add, tanh, tanh)?, g.subtract_from(1, tanh)?);
    let reciprocal = g.unary(Op::Reciprocal, rest)?;
    let (below, zero) = (g.binary(Op::MUL, twice, reciprocal)?, g.like(x, 0));
    g.choose(Op::Greater, [zero, x], below, x)
}

fn gelu(g: &mut Writer) -> Result<Vec<Value>> {
    const CUBIC: f32 = 0.044715;
    let (is_approximate, gain) = (g.flag("approximate")?, FRAC_2_PI.sqrt() as f32);
    let float = |g: &mut Writer, x| {
        let step = if is_approximate {
            let square = g.binary(Op::MUL, x, x)?;
            let factor = g.with_float(Op::MUL, square, (gain * CUBIC).into())?;
            let factor = g.with_float(Op::Add, factor, gain.into())?;
            let argument = g.binary(Op::MUL, x, factor)?;
            g.unary(Op::Tanh, argument)?
        } else {
            let argument = g.with_float(Op::MUL, x, FRAC_1_SQRT_2.into())?;
            g.unary(Op::Erf, argument)?
        };
        let (half, step) = (g.with_float(Op::MUL, x, 0.5)?, g.with_float(Op::Add, step, 1.0)?);
        g.binary(Op::MUL, half, step)
    };
    let step = |x: f32| {
        if is_approximate {
            1.0 + math::tanh(gain * (x + CUBIC * x * x * x))
        } else {
            libm::erfcf(x * -FRAC_1_SQRT_2)
        }
    };
    either(g, float, |g, x| x.sampled(g, |x| 0.5 * x * step(x)))
}

fn float_hard_swish(g: &mut Writer, x: Value) -> Result<Value> {
    let ramp = g.with_float(Op::Add, x, 3.0)?;
    let ramp = g.limit(ramp, [0.0, 6.0])?;
    let ramp = g.with_float(Op::MUL, ramp, 1.0 / 6.0)?;
    g.binary(Op::MUL, x, ramp)
}

/// The kernels compute in 16 bits, on the input times 128.
fn hard_swish(g: &mut Writer, x: &Stored) -> Result<Value> {
    let round = if g.runtime == Runtime::Micro && !x.was_unsigned { DOUBLE } else { SINGLE };
    let to_scale = |scale: f32| Multiplier::of(round(f64::from(x.from.scale) / 128.0 / f64::from(scale)));
    let (to_output, to_ramp) = (to_scale(x.to.scale)?, to_scale(3.0 / 32768.0)?);
    if to_output.exponent > 0 {
        return Err("the input's scale must be less than 128 times the output's".into());
    }
    let saturated = |x: i64| x.clamp(i16::MIN.into(), i16::MAX.into());
    let times_mantissa =
        |x: i64, factor: Multiplier| (x * saturated((factor.mantissa + (1 << 15)) >> 16) + (1 << 14)) >> 15;
    x.table(g, |x| {
        let fine = x << 7;
        let ramp = match to_ramp.exponent {
            left @ 1.. => saturated(times_mantissa(saturated(fine << (left - 1)), to_ramp) << 1),
            right => divide_by_power_of_two(times_mantissa(fine, to_ramp), -right),
        };
        let product = ((ramp + (1 << 15)) >> 1) * times_mantissa(fine, to_output) / (1 << 15);
        divide_by_power_of_two(product, -to_output.exponent)
    })
}

fn logistic(g: &mut Writer, x: &Stored) -> Result<Value> {
    if x.element == Scalar::I16 {
        x.expect_output(32768, 0)?;
        return g.interpolated_logistic(x.value, stretch(x.from.scale, &[0]));
    }
    if g.runtime == Runtime::LiteRt || x.was_unsigned {
        return x.sampled(g, |x| 1.0 / (1.0 + math::exp(-x)));
    }
    in_fixed_point(g, x, 4, |is_negative, reciprocal| {
        let above = (reciprocal << 1).min(ONE);
        divide_by_power_of_two(if is_negative { ONE - above } else { above }, 23) - 128
    })
}

fn tanh(g: &mut Writer, x: &Stored) -> Result<Value> {
    if x.element == Scalar::I16 {
        x.expect_output(32768, 0)?;
        return g.interpolated_tanh(x.value, stretch(x.from.scale, &[0, 1]));
    }
    if g.runtime == Runtime::LiteRt || x.was_unsigned {
        return x.sampled(g, math::tanh);
    }
    // Read with an integer bit more, the argument is doubled: tanh(x) = 2 / (1 + exp(-2x)) - 1.
    in_fixed_point(g, x, 5, |is_negative, reciprocal| {
        let above = ((reciprocal - (1 << 29)) << 2).min(ONE);
        divide_by_power_of_two(if is_negative { -above } else { above }, 24)
    })
}

/// The kernels take a scale near `2^(power - 12)`, for one of `powers`, as exactly that.
fn stretch(scale: f32, powers: &[i32]) -> Stretch {
    let near = powers.iter().find(|&&power| (math::log2(scale) - (power - 12) as f32).abs() < 1e-3);
    near.map_or_else(|| Stretch::of(scale), |power| Stretch { multiplier: 3 << power, shift: 0 })
}

/// TFLite Micro's table. `finish` gets the input's sign and `1 / (1 + exp(-|x|))` in Q1, where `x` is the input
/// in Q4, read as having `integer_bits`.
fn in_fixed_point(
    g: &mut Writer,
    x: &Stored,
    integer_bits: i32,
    finish: impl Fn(bool, i64) -> i64,
) -> Result<Value> {
    let to_fixed = ToFixed::new(x.from.scale.into(), 4)?;
    let arguments = (-128..128).map(|stored| -to_fixed.of(stored - x.from.zero).unwrap_or(0).abs());
    let arguments = g.list_of(Scalar::I32, arguments);
    let exponentials = g.exp_of_negative(arguments, integer_bits)?;
    let reciprocals = g.reciprocal_of_one_plus(exponentials)?;
    let reciprocals = g.entries(reciprocals)?;
    g.table(x.value, Scalar::I8, |stored| match stored - x.from.zero {
        centered if centered <= -to_fixed.radius => -128,
        centered if centered >= to_fixed.radius => 127,
        centered => finish(centered < 0, reciprocals[(stored + 128) as usize]),
    })
}
