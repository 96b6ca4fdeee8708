//! Activations that are made of straight lines.

use tosaka_ir::{Op, OpBuilder, Scalar, Value};

use super::unary::{Stored, UNIT, either, narrow};
use super::{Operator, operator};
use crate::tfl::quantized::{Affine, stored_range};
use crate::tfl::{Result, Runtime, Writer};

pub(super) const OPERATORS: &[Operator] = &[
    operator("leaky_relu", "f32 i8 u8 i16", "", leaky_relu),
    operator("prelu", "f32 i8 u8 i16", "", prelu),
    operator("relu", "f32 i8 u8 i16", "", |g| relu(g, [0.0, f32::INFINITY])),
    operator("relu6", "f32 i8 u8 i16", "TFLite Micro ignores the output's scale and zero point.", relu6),
    operator("relu_0_to_1", "f32 i8 u8", "", |g| relu(g, [0.0, 1.0])),
    operator("relu_n1_to_1", "f32 i8 u8", "", |g| relu(g, [-1.0, 1.0])),
];

fn relu(g: &mut Writer, bounds: [f32; 2]) -> Result<Vec<Value>> {
    either(g, |g, x| g.limit(x, bounds), |g, x| limited(g, x, bounds))
}

fn relu6(g: &mut Writer) -> Result<Vec<Value>> {
    let bounds = [0.0, 6.0];
    either(
        g,
        |g, x| g.limit(x, bounds),
        |g, x| {
            let to = if g.runtime == Runtime::Micro && !x.was_unsigned { x.from } else { x.to };
            limited(g, &Stored { to, ..*x }, bounds)
        },
    )
}

fn limited(g: &mut Writer, x: &Stored, bounds: [f32; 2]) -> Result<Value> {
    let result = x.requantized(g, x.ratio()?)?;
    g.clamp(result, stored_range(x.to, x.element, bounds))
}

/// `below` where `x` is negative, and else `above`.
fn by_sign(g: &mut Writer, x: Value, above: Value, below: Value) -> Result<Value> {
    let zero = g.like(x, 0);
    g.choose(Op::GreaterEqual, [x, zero], above, below)
}

fn leaky_relu(g: &mut Writer) -> Result<Vec<Value>> {
    let alpha = g.float("alpha", None)?;
    let float = |g: &mut Writer, x| {
        let below = g.with_float(Op::MUL, x, alpha.into())?;
        by_sign(g, x, x, below)
    };
    either(g, float, |g, x| {
        let slope = x.ratio_times(alpha.abs())?;
        let (centered, above) = (x.centered(g)?, x.requantized(g, x.ratio()?)?);
        let below = if alpha >= 0.0 {
            x.requantized(g, slope)?
        } else {
            let product = narrow(g, centered, slope, 0, Scalar::I32)?;
            let negated = g.subtract_from(0, product)?;
            let negated = g.clamp(negated, (0, 1 << 16))?;
            x.output(g, negated, UNIT)?
        };
        by_sign(g, centered, above, below)
    })
}

fn prelu(g: &mut Writer) -> Result<Vec<Value>> {
    let (input, alpha) = (g.input(0)?, g.input(1)?);
    let expected = if input.ty.element == Scalar::I16 { Scalar::I8 } else { input.ty.element };
    if alpha.ty.element != expected {
        return Err(format!("alpha must be {expected}, found {}", alpha.ty.element).into());
    }
    let float = |g: &mut Writer, x| {
        let below = g.binary(Op::MUL, x, alpha.value)?;
        by_sign(g, x, x, below)
    };
    either(g, float, |g, x| {
        let Affine { scale, zero } = Affine::of(&alpha.encoding, "alpha")?;
        let alphas = g.site.with_sign(alpha.value, Scalar::I8)?;
        let alphas = g.cast(alphas, Scalar::I32)?;
        let alphas = g.with_int(Op::Sub, alphas, zero - if x.was_unsigned { 128 } else { 0 })?;
        let centered = x.centered(g)?;
        let product = g.binary(Op::MUL, centered, alphas)?;
        let above = x.requantized(g, x.ratio()?)?;
        let below = x.output(g, product, x.ratio_times(scale)?)?;
        by_sign(g, centered, above, below)
    })
}
