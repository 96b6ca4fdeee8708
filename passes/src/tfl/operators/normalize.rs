//! Dividing by the size of the neighbours along the last axis.

use tosaka_ir::{Number, Op, OpBuilder, Value};

use super::softmax::{last_axis, row_sums};
use super::unary::{Stored, UNIT, either, plain};
use super::{Operator, operator};
use crate::tfl::elementary::{PRODUCT, SHIFT_LEFT};
use crate::tfl::quantized::UNBOUNDED;
use crate::tfl::{Result, Writer};

/// Each neighbour takes an op.
const MAX_RADIUS: usize = 256;

pub(super) const OPERATORS: &[Operator] = &[
    operator("l2_normalization", "f32 i8 u8", "", |g| {
        if g.activation()? != UNBOUNDED {
            return Err("a fused activation is not supported".into());
        }
        either(g, float_l2, l2)
    }),
    operator("local_response_normalization", "f32", "The radius is at most 256.", |g| {
        plain(g, local_response)
    }),
];

fn float_l2(g: &mut Writer, x: Value) -> Result<Value> {
    const LEAST_NORM: f64 = 1e-6;
    let squares = g.binary(Op::MUL, x, x)?;
    let sums = row_sums(g, squares)?;
    let factors = g.unary(Op::Rsqrt, sums)?;
    let factors = g.with_float(Op::MINIMUM, factors, 1.0 / LEAST_NORM)?;
    g.binary(Op::MUL, x, factors)
}

fn l2(g: &mut Writer, x: &Stored) -> Result<Value> {
    x.expect_output(128, 0)?;
    let centered = x.centered(g)?;
    let squares = g.binary(Op::MUL, centered, centered)?;
    let sums = row_sums(g, squares)?;
    let (mantissas, shifts) = g.inverse_root_parts(sums)?;
    // The factor of 128 comes first for `u8`. For `i8` it is part of the shift.
    let (left, right) = if x.was_unsigned {
        (g.like(shifts, 7), shifts)
    } else {
        let shifts = g.with_int(Op::Sub, shifts, 7)?;
        g.split_shift(shifts)?
    };
    let raised = g.binary(SHIFT_LEFT, centered, left)?;
    let products = g.binary(PRODUCT, raised, mantissas)?;
    let quotients = g.shift_to_nearest(products, right)?;
    x.output(g, quotients, UNIT)
}

fn local_response(g: &mut Writer, x: Value) -> Result<Value> {
    let (bias, alpha, beta) = (g.float("bias", None)?, g.float("alpha", None)?, g.float("beta", None)?);
    let axis = last_axis(g, x)?;
    let depth = g.ty(x).shape[axis];
    let radius = usize::try_from(g.int("radius", None)?).map(|radius| radius.min(depth));
    let Ok(radius @ ..=MAX_RADIUS) = radius else {
        return Err(format!("'radius' must be from 0 to {MAX_RADIUS}").into());
    };
    let mut padding = vec![[0, 0]; axis];
    padding.push([radius, radius]);
    let squares = g.binary(Op::MUL, x, x)?;
    let squares = g.pad(squares, &padding, Number::float(0.0))?;
    // The reference kernel leaves out the window's upper end, against the definition and LiteRT's other kernels.
    let mut sums = g.like(x, 0);
    for first in 0..=2 * radius {
        let neighbours = g.slice_axis(squares, axis, first, depth)?;
        sums = g.binary(Op::Add, sums, neighbours)?;
    }
    let base = g.with_float(Op::MUL, sums, alpha.into())?;
    let base = g.with_float(Op::Add, base, bias.into())?;
    let factors = g.with_float(Op::Pow, base, (-beta).into())?;
    g.binary(Op::MUL, x, factors)
}
