//! Sums, differences and products of two tensors.

use tosaka_ir::op::{Rescale, Rounding, RoundingMode};
use tosaka_ir::{Declared, Number, Op, OpBuilder, Scalar, Tensor, Value};

use super::{Operator, operator};
use crate::tfl::fixed_point::Multiplier;
use crate::tfl::quantized::{Affine, UNBOUNDED};
use crate::tfl::{Operand, Result, Runtime, Writer, math};

pub(super) const OPERATORS: &[Operator] = &[
    operator("atan2", "f32", "", |g| {
        let (y, x) = (super::unary::main_input(g)?.value, g.input(1)?.value);
        Ok(vec![crate::angle::angle(g.site, y, x)?])
    }),
    operator("add", "f32 i8 u8 i16 i32 i64", "TFLite Micro ignores the fused activation of `i32`.", |g| {
        sum(g, Op::Add)
    }),
    operator("add_n", "f32 i32", "", add_n),
    operator("mul", "f32 i8 u8 i16 i32 i64", "", mul),
    operator("squared_difference", "f32 i8 i16 i32", "Only TFLite Micro has `i16`.", squared_difference),
    operator("stablehlo_add", "f32 i32 i64", "", |g| Pair::read(g)?.plain(g, Op::Add)),
    operator("stablehlo_multiply", "f32 i32 i64", "", |g| Pair::read(g)?.plain(g, Op::MUL)),
    operator(
        "sub",
        "f32 i8 u8 i16 i32 i64",
        "LiteRT forms the factors in `f64`, TFLite Micro in `f32`.",
        |g| sum(g, Op::Sub),
    ),
];

/// The inputs and the output of an operator on two tensors.
pub(super) struct Pair {
    /// Of one rank.
    pub inputs: [Operand; 2],
    pub output: Declared,
    /// The scales of the inputs and the output, unless they are floats or plain integers.
    pub scales: Option<[f32; 3]>,
}

impl Pair {
    pub fn read(g: &mut Writer) -> Result<Self> {
        let (mut inputs, output) = ([g.input(0)?, g.input(1)?], g.output(0)?);
        let ([a, b], element) = (&inputs, output.element);
        if a.ty.element != b.ty.element {
            return Err(format!("the inputs must have one element type, found {} and {}", a.ty, b.ty).into());
        }
        let scale = |encoding, what| Affine::of(encoding, what).map(|affine| affine.scale);
        let scales = if element.is_float() || element.bits() >= 32 {
            None
        } else {
            Some([
                scale(&a.encoding, "input 0")?,
                scale(&b.encoding, "input 1")?,
                scale(&output.encoding, "the output")?,
            ])
        };
        let rank = a.ty.rank().max(b.ty.rank());
        for x in &mut inputs {
            x.value = g.with_rank(x.value, rank)?;
        }
        Ok(Self { inputs, output, scales })
    }

    /// `op` on the stored values.
    pub fn plain(&self, g: &mut Writer, op: Op) -> Result<Vec<Value>> {
        let result = g.binary(op, self.inputs[0].value, self.inputs[1].value)?;
        Ok(vec![g.limit(result, g.activation()?)?])
    }

    fn real(&self, g: &mut Writer, op: Op) -> Result<Value> {
        let (a, b) = (g.real(&self.inputs[0])?, g.real(&self.inputs[1])?);
        g.binary(op, a, b)
    }

    /// Each input less its zero point, and `bits` to the left.
    pub fn widened(&self, g: &mut Writer, bits: i64) -> Result<[Value; 2]> {
        let (a, b) = (g.term(&self.inputs[0])?, g.term(&self.inputs[1])?);
        Ok([g.widened(a, bits)?, g.widened(b, bits)?])
    }
}

fn sum(g: &mut Writer, op: Op) -> Result<Vec<Value>> {
    let mut pair = Pair::read(g)?;
    if g.runtime == Runtime::Micro && op == Op::Add && pair.output.element == Scalar::I32 {
        return Ok(vec![g.binary(op, pair.inputs[0].value, pair.inputs[1].value)?]);
    }
    let Some(scales @ [a, b, output]) = pair.scales else { return pair.plain(g, op) };
    let may_shift = g.runtime == Runtime::LiteRt && pair.output.element == Scalar::I16;
    if may_shift
        && g.flag("pot_scale_int16")?
        && let [Some(a), Some(b), Some(output)] = scales.map(exponent_of_two)
    {
        return shifted_sum(g, op, &pair, [output - a, output - b]);
    }
    // An input whose factor the kernel rounds to 0 adds nothing.
    for (x, scale) in pair.inputs.iter_mut().zip([a, b]) {
        if Multiplier::of(f64::from(scale) / f64::from(2.0 * a.max(b)))?.mantissa == 0 {
            let coarser = if a.max(b) > 0.0 { a.max(b) } else { output };
            x.encoding = x.encoding.as_ref().map(|own| own.map(own.range, |_, _| (coarser.into(), 0)));
            x.value = g.constant(Tensor::splat(g.ty(x.value).clone(), Number::Int(0)));
        }
    }
    let scale = if g.runtime == Runtime::Micro && op == Op::Sub {
        // The scales at which the quotients in `f64` are those in `f32`.
        let coarser = a.max(b);
        for encoding in pair.inputs.iter_mut().flat_map(|x| &mut x.encoding) {
            let scale = |scale: f64| f64::from(scale as f32 / coarser) * f64::from(coarser);
            *encoding = encoding.map(encoding.range, |own, zero| (scale(own), zero));
        }
        f64::from(coarser) / f64::from(coarser / output)
    } else {
        output.into()
    };
    let real = pair.real(g, op)?;
    Ok(vec![g.store_at(real, scale, &pair.output, g.activation()?, Rounding::default())?])
}

/// Kernels take a scale that is near a power of two for that power.
fn exponent_of_two(scale: f32) -> Option<i64> {
    let exponent = math::log2(scale);
    ((exponent - exponent.round()).abs() < 1e-3).then_some(exponent.round() as i64)
}

/// One input has the scale of the output, and the other is rounded to it first.
fn shifted_sum(g: &mut Writer, op: Op, pair: &Pair, shifts: [i64; 2]) -> Result<Vec<Value>> {
    if shifts[0].min(shifts[1]) != 0 {
        return Err(
            "with scales that are powers of two, the output must have that of the coarser input".into()
        );
    }
    let [a, b] = [0, 1].map(|index| {
        // The last bit of the multiplier takes halves away from zero.
        let rescale = Rescale::by((1 << 30) + 1, 30 + shifts[index].min(32), RoundingMode::Single);
        g.op(Op::Rescale(rescale), &[pair.inputs[index].value], Scalar::I32)
    });
    let total = g.binary(op, a?, b?)?;
    Ok(vec![g.store_scaled(total.into(), &[1.0], &pair.output, g.activation()?, RoundingMode::Single)?])
}

fn mul(g: &mut Writer) -> Result<Vec<Value>> {
    let pair = Pair::read(g)?;
    let Some([a, b, scale]) = pair.scales else { return pair.plain(g, Op::MUL) };
    if Multiplier::of(f64::from(a) * f64::from(b) / f64::from(scale))?.mantissa == 0 {
        let [a, b] = pair.widened(g, 0)?;
        let product = g.binary(Op::MUL, a, b)?;
        return Ok(vec![g.store_scaled(
            product.into(),
            &[0.0],
            &pair.output,
            g.activation()?,
            RoundingMode::Single,
        )?]);
    }
    let rounding = Rounding { mul_in_f32: false, ..Rounding::default() };
    let real = pair.real(g, Op::MUL)?;
    Ok(vec![g.store_at(real, scale.into(), &pair.output, g.activation()?, rounding)?])
}

fn squared_difference(g: &mut Writer) -> Result<Vec<Value>> {
    let pair = Pair::read(g)?;
    let square = |g: &mut Writer, a, b| {
        let difference = g.binary(Op::Sub, a, b)?;
        g.binary(Op::MUL, difference, difference)
    };
    let Some(scales) = pair.scales else {
        return Ok(vec![square(g, pair.inputs[0].value, pair.inputs[1].value)?]);
    };
    let [of_a, of_b, of_output] = scales.map(f64::from);
    let (common, gain) = (2.0 * of_a.max(of_b), if pair.inputs[0].ty.element.bits() == 8 { 7 } else { 0 });
    let [a, b] = pair.widened(g, gain)?;
    let a = g.multiply(a, Multiplier::of(of_a / common)?)?;
    let b = g.multiply(b, Multiplier::of(of_b / common)?)?;
    let (squares, factor) = (square(g, a, b)?, common * common / (f64::from(1 << (2 * gain)) * of_output));
    Ok(vec![g.store_scaled(squares.into(), &[factor], &pair.output, UNBOUNDED, RoundingMode::Double)?])
}

fn add_n(g: &mut Writer) -> Result<Vec<Value>> {
    let (first, inputs) = (g.input(0)?, g.inputs()?);
    if !first.ty.element.is_float() && first.ty.element != Scalar::I32 {
        return Err(format!("the inputs must be float or i32, found {}", first.ty).into());
    }
    Ok(vec![inputs[1..].iter().try_fold(first.value, |total, x| g.binary(Op::Add, total, x.value))?])
}
