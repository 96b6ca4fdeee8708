//! Softmax and its logarithm, along the last axis.

use std::f64::consts::LN_2;

use tosaka_ir::op::{Axis, AxisExtremum, NanMode};
use tosaka_ir::{Op, OpBuilder, Scalar, Value};

use super::unary::{Stored, ToFixed, UNIT, either, narrow};
use super::{Operator, operator};
use crate::tfl::elementary::{ONE, PRODUCT, SHIFT_LEFT, SHIFT_RIGHT, SHIFT_ROUNDING, fixed};
use crate::tfl::fixed_point::Multiplier;
use crate::tfl::tables::{DOUBLE, SINGLE, knots};
use crate::tfl::{Result, Runtime, Writer};

pub(super) const OPERATORS: &[Operator] = &[
    operator("log_softmax", "f32 i8 u8", "A quantized row may have 2,097,151 values.", |g| {
        either(g, float_log_softmax, log_softmax)
    }),
    operator(
        "softmax",
        "f32 i8 u8 i16",
        "A quantized row may have 2,097,151 values. From 8 bits the output may be i16. For i16, TFLite Micro \
         computes the tables in less precision.",
        softmax,
    ),
];

/// The integer bits of the exponential's argument, and of a row's sum.
const ARGUMENT_BITS: i32 = 5;
const SUM_BITS: i64 = 12;
/// Beyond this, the bits that [`RowSums`] drops would not sum in 32 bits either.
const LONGEST_ROW: usize = (1 << 21) - 1;

pub(super) fn last_axis(g: &Writer, x: Value) -> Result<usize> {
    Ok(g.ty(x).rank().checked_sub(1).ok_or("the input must have an axis")?)
}

pub(super) fn row_sums(g: &mut Writer, x: Value) -> Result<Value> {
    g.unary(Op::ReduceSum(Axis { axis: last_axis(g, x)? }), x)
}

/// Sums that may need over 32 bits, where the reference kernels wrap.
struct RowSums {
    mantissas: Value,
    /// How far each sum was shifted to the right, unless the rows are too short for any to be. It is 0 wherever
    /// the sum fits, so those rows have the kernels' results.
    exponents: Option<Value>,
}

impl RowSums {
    /// Of `terms` from 0 to `2^term_bits`.
    fn of(g: &mut Writer, terms: Value, term_bits: i64) -> Result<Self> {
        let depth = g.ty(terms).shape[last_axis(g, terms)?];
        if depth > LONGEST_ROW {
            return Err(format!("a row may have {LONGEST_ROW} values, found {depth}").into());
        }
        let dropped = i64::from(depth.ilog2()) + 1 + term_bits - 31;
        if dropped <= 0 {
            return Ok(Self { mantissas: row_sums(g, terms)?, exponents: None });
        }
        let (high, low) = (
            g.with_int(SHIFT_RIGHT, terms, dropped)?,
            g.with_int(Op::BitwiseAnd, terms, (1 << dropped) - 1)?,
        );
        let (high, low) = (row_sums(g, high)?, row_sums(g, low)?);
        let carry = g.with_int(SHIFT_RIGHT, low, dropped)?;
        let coarse = g.binary(Op::Add, high, carry)?;
        let (moved, rest) =
            (g.with_int(SHIFT_LEFT, coarse, dropped)?, g.with_int(Op::BitwiseAnd, low, (1 << dropped) - 1)?);
        let exact = g.binary(Op::BitwiseOr, moved, rest)?;
        let [limit, shifted, unshifted] = [ONE >> dropped, dropped, 0].map(|value| g.like(coarse, value));
        Ok(Self {
            mantissas: g.choose(Op::Greater, [coarse, limit], coarse, exact)?,
            exponents: Some(g.choose(Op::Greater, [coarse, limit], shifted, unshifted)?),
        })
    }

    /// `x`, plus `step` for each doubling that the mantissas lack.
    fn make_up(&self, g: &mut Writer, x: Value, step: i64) -> Result<Value> {
        let Some(exponents) = self.exponents else { return Ok(x) };
        let steps = g.with_int(Op::MUL, exponents, step)?;
        g.binary(Op::Add, x, steps)
    }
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
    let x = if beta == 1.0 { x } else { g.with_float(Op::MUL, x, beta.into())? };
    let exponentials = g.unary(Op::Exp, x)?;
    let sums = row_sums(g, exponentials)?;
    let reciprocals = g.unary(Op::Reciprocal, sums)?;
    g.binary(Op::MUL, exponentials, reciprocals)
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
    sums: RowSums,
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
    Ok(Exponentials { index, arguments, each, sums: RowSums::of(g, terms, 31 - SUM_BITS)? })
}

fn softmax_of_8_bits(g: &mut Writer, x: &Stored, beta: f32) -> Result<Value> {
    let element = if g.output(0)?.element == Scalar::I16 { Scalar::I16 } else { Scalar::I8 };
    if element == Scalar::I8 && !x.was_unsigned {
        x.expect_output(256, -128)?;
    }
    let Exponentials { each, sums, .. } = exponentials(g, x, beta)?;
    let (mut reciprocals, zeros) = g.reciprocal_parts(sums.mantissas)?;
    let shifts = g.subtract_from(SUM_BITS + 31 - i64::from(element.bits()), zeros)?;
    let mut shifts = sums.make_up(g, shifts, 1)?;
    if g.ty(x.value).shape[last_axis(g, x.value)?] >> (element.bits() + 1) > 0 {
        // In so long a row every share may round to 0. LiteRT aborts there, as the shift is too long.
        let (longest, zero) = (g.like(shifts, 31), g.like(shifts, 0));
        reciprocals = g.choose(Op::Greater, [shifts, longest], zero, reciprocals)?;
        shifts = g.binary(Op::MINIMUM, shifts, longest)?;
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
    let each = g.interpolate(arguments, &knots(round, (10.0 / STEPS, 32767), 2.0 / STEPS, libm::exp))?;

    let sums = RowSums::of(g, each, 15)?;
    let (fractions, zeros) = g.normalized(sums.mantissas)?;
    let fractions = g.with_int(SHIFT_ROUNDING, fractions, 14)?;
    let fractions = narrow(g, fractions, UNIT, -(3 << 15), Scalar::I16)?;
    let table = knots(round, (1.0 / STEPS, -32768), 2.0 / STEPS, |x| 1.0 / round(1.0 + x));
    let (reciprocals, mut shifts) = (g.interpolate(fractions, &table)?, g.subtract_from(31, zeros)?);
    if sums.exponents.is_some() {
        // A share has 30 bits, so the longest shift that TOSA has leaves nothing of it.
        shifts = sums.make_up(g, shifts, 1).and_then(|shifts| g.with_int(Op::MINIMUM, shifts, 31))?;
    }
    let shares = g.binary(Op::MUL, each, reciprocals)?;
    let shares = g.binary(SHIFT_ROUNDING, shares, shifts)?;
    x.output(g, shares, UNIT)
}

fn log_softmax(g: &mut Writer, x: &Stored) -> Result<Value> {
    /// The output ends at -16, so any lower argument does as well as this one, which cannot overflow.
    const LOWEST: i64 = -17 << (31 - ARGUMENT_BITS);
    x.expect_output(16, 127)?;
    let Exponentials { index, arguments, sums, .. } = exponentials(g, x, 1.0)?;
    let arguments: Vec<_> = arguments.iter().map(|argument| argument.unwrap_or(LOWEST).max(LOWEST)).collect();
    let (arguments, logarithms) = (g.wide_table(index, &arguments)?, g.logarithm(sums.mantissas, SUM_BITS)?);
    let logarithms = sums.make_up(g, logarithms, fixed(LN_2, ARGUMENT_BITS))?;
    let differences = g.binary(Op::Sub, arguments, logarithms)?;
    let sixteenths = g.shift_to_nearest_by(differences, i64::from(31 - ARGUMENT_BITS - 4))?;
    x.output(g, sixteenths, UNIT)
}
