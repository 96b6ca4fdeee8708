//! Softmax and its logarithm, along the last axis.

use tosaka_ir::op::{Axis, AxisExtremum, NanMode};
use tosaka_ir::{Op, Scalar, Value};

use super::unary::{Stored, ToFixed, UNIT, either, narrow};
use super::{Operator, operator};
use crate::tfl::build::MUL;
use crate::tfl::elementary::{MINIMUM, PRODUCT, SHIFT_ROUNDING};
use crate::tfl::fixed_point::Multiplier;
use crate::tfl::tables::{DOUBLE, SINGLE, knots};
use crate::tfl::{Result, Runtime, Writer};

pub(super) const OPERATORS: &[Operator] = &[
    operator("log_softmax", "f32 i8 u8", "", |g| either(g, float_log_softmax, log_softmax)),
    operator(
        "softmax",
        "f32 i8 u8 i16",
        "From 8 bits the output may be i16, and a row's exponentials must sum to less than 4096 times the \
         greatest. For i16, TFLite Micro computes the tables in less precision.",
        softmax,
    ),
];

/// The integer bits of the exponential's argument, and of a row's sum.
const ARGUMENT_BITS: i32 = 5;
const SUM_BITS: i64 = 12;

pub(super) fn last_axis(g: &Writer, x: Value) -> Result<usize> {
    Ok(g.ty(x).rank().checked_sub(1).ok_or("the input must have an axis")?)
}

pub(super) fn row_sums(g: &mut Writer, x: Value) -> Result<Value> {
    g.unary(Op::ReduceSum(Axis { axis: last_axis(g, x)? }), x)
}

/// Each element less the greatest of its row. Integers become `i32`.
fn below_greatest(g: &mut Writer, x: Value) -> Result<Value> {
    let x = if g.ty(x).element.is_float() { x } else { g.cast(x, Scalar::I32)? };
    let along = AxisExtremum { axis: last_axis(g, x)?, nan_mode: NanMode::Propagate };
    let greatest = g.unary(Op::ReduceMax(along), x)?;
    g.binary(Op::Sub, x, greatest)
}

fn softmax(g: &mut Writer) -> Result<Vec<Value>> {
    let beta = g.float("beta", Some(1.0))?;
    either(
        g,
        |g, x| float_softmax(g, x, beta),
        |g, x| match x.element {
            _ if beta < 0.0 => Err("'beta' must not be negative".into()),
            Scalar::I16 => softmax_of_16_bits(g, x, beta),
            _ => softmax_of_8_bits(g, x, beta),
        },
    )
}

fn float_softmax(g: &mut Writer, x: Value, beta: f32) -> Result<Value> {
    let x = below_greatest(g, x)?;
    let x = if beta == 1.0 { x } else { g.with_float(MUL, x, beta.into())? };
    let exponentials = g.unary(Op::Exp, x)?;
    let sums = row_sums(g, exponentials)?;
    let reciprocals = g.unary(Op::Reciprocal, sums)?;
    g.binary(MUL, exponentials, reciprocals)
}

fn float_log_softmax(g: &mut Writer, x: Value) -> Result<Value> {
    let x = below_greatest(g, x)?;
    let exponentials = g.unary(Op::Exp, x)?;
    let sums = row_sums(g, exponentials)?;
    let logarithms = g.unary(Op::Log, sums)?;
    g.binary(Op::Sub, x, logarithms)
}

/// The exponentials of 8-bit rows.
struct Exponentials {
    /// For each element, an `i8` that is 127 at the greatest of its row.
    index: Value,
    /// The argument of each index in Q5, unless it is so low that the kernels skip it.
    arguments: Vec<Option<i64>>,
    /// In Q0.
    each: Value,
    /// In Q12.
    sums: Value,
}

fn exponentials(g: &mut Writer, x: &Stored, beta: f32) -> Result<Exponentials> {
    let to_fixed = ToFixed::new(f64::from(beta) * f64::from(x.from.scale), ARGUMENT_BITS)?;
    let arguments: Vec<_> = (-255..=0).map(|difference| to_fixed.of(difference)).collect();
    let list = g.list_of(Scalar::I32, arguments.iter().map(|argument| argument.unwrap_or(0)));
    let list = g.exp_of_negative(list, ARGUMENT_BITS)?;
    let entries: Vec<_> = arguments
        .iter()
        .zip(g.entries(list)?)
        .map(|(argument, entry)| argument.map_or(0, |_| entry))
        .collect();

    let differences = below_greatest(g, x.value)?;
    let index = g.with_int(Op::Add, differences, 127)?;
    let index = g.cast(index, Scalar::I8)?;
    let each = g.wide_table(index, &entries)?;
    let terms = g.with_int(SHIFT_ROUNDING, each, SUM_BITS)?;
    Ok(Exponentials { index, arguments, each, sums: row_sums(g, terms)? })
}

fn softmax_of_8_bits(g: &mut Writer, x: &Stored, beta: f32) -> Result<Value> {
    let element = if g.output(0)?.element == Scalar::I16 { Scalar::I16 } else { Scalar::I8 };
    if element == Scalar::I8 && !x.was_unsigned {
        x.expect_output(256, -128)?;
    }
    let Exponentials { each, sums, .. } = exponentials(g, x, beta)?;
    let (mut reciprocals, zeros) = g.reciprocal_parts(sums)?;
    let mut shifts = g.subtract_from(SUM_BITS + 31 - i64::from(element.bits()), zeros)?;
    if g.ty(x.value).shape[last_axis(g, x.value)?] >> (element.bits() + 1) > 0 {
        // In so long a row every share may round to 0. LiteRT aborts there, as the shift is too long.
        let (longest, zero) = (g.like(shifts, 31), g.like(shifts, 0));
        reciprocals = g.choose(Op::Greater, [shifts, longest], zero, reciprocals)?;
        shifts = g.binary(MINIMUM, shifts, longest)?;
    }
    let shares = g.binary(PRODUCT, each, reciprocals)?;
    let shares = g.binary(SHIFT_ROUNDING, shares, shifts)?;
    narrow(g, shares, UNIT, element.min_int(), element)
}

/// One table has `exp` from -10 to 0, and another `1 / (1 + x)` from 0 to 1.
fn softmax_of_16_bits(g: &mut Writer, x: &Stored, beta: f32) -> Result<Value> {
    const STEPS: f64 = 65535.0;
    x.expect_output(32768, 0)?;
    let round = if g.runtime == Runtime::Micro { SINGLE } else { DOUBLE };
    let factor = Multiplier::of(f64::from(x.from.scale) * f64::from(beta) / (10.0 / STEPS))?;
    let differences = below_greatest(g, x.value)?;
    let arguments = narrow(g, differences, factor, 32767, Scalar::I16)?;
    let each = g.interpolate(arguments, &knots(round, (10.0 / STEPS, 32767), 2.0 / STEPS, f64::exp))?;

    let sums = row_sums(g, each)?;
    let (fractions, zeros) = g.normalized(sums)?;
    let fractions = g.with_int(SHIFT_ROUNDING, fractions, 14)?;
    let fractions = narrow(g, fractions, UNIT, -(3 << 15), Scalar::I16)?;
    let table = knots(round, (1.0 / STEPS, -32768), 2.0 / STEPS, |x| 1.0 / round(1.0 + x));
    let (reciprocals, shifts) = (g.interpolate(fractions, &table)?, g.subtract_from(31, zeros)?);
    let shares = g.binary(MUL, each, reciprocals)?;
    let shares = g.binary(SHIFT_ROUNDING, shares, shifts)?;
    x.output(g, shares, UNIT)
}

fn log_softmax(g: &mut Writer, x: &Stored) -> Result<Value> {
    /// The output ends at -16, so any lower argument does as well as this one, which cannot overflow.
    const LOWEST: i64 = -17 << (31 - ARGUMENT_BITS);
    x.expect_output(16, 127)?;
    let Exponentials { index, arguments, sums, .. } = exponentials(g, x, 1.0)?;
    let arguments: Vec<_> = arguments.iter().map(|argument| argument.unwrap_or(LOWEST).max(LOWEST)).collect();
    let (arguments, logarithms) = (g.wide_table(index, &arguments)?, g.logarithm(sums, SUM_BITS)?);
    let differences = g.binary(Op::Sub, arguments, logarithms)?;
    let sixteenths = g.shift_to_nearest_by(differences, i64::from(31 - ARGUMENT_BITS - 4))?;
    x.output(g, sixteenths, UNIT)
}
