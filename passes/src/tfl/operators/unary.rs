//! What the operators of one tensor share: their types, and the ways from its stored values to the result's.

use tosaka_ir::op::{Rescale, RoundingMode};
use tosaka_ir::{Op, OpBuilder, Scalar, Value};

use super::operators;
use crate::tfl::fixed_point::Multiplier;
use crate::tfl::quantized::Affine;
use crate::tfl::tables::{SINGLE, knots};
use crate::tfl::{Operand, Result, Writer};

pub(super) const UNIT: Multiplier = Multiplier { mantissa: 1 << 30, exponent: 1 };

/// The first input, which must have one of the types that the manual lists for the operator.
pub(super) fn main_input(g: &mut Writer) -> Result<Operand> {
    let (x, name) = (g.input(0)?, &g.site.operation().name["tfl.".len()..]);
    let types = operators().find(|operator| operator.name == name).map_or("", |operator| operator.types);
    let element = x.ty.element.to_string().replace("ui", "u");
    if !types.split(' ').any(|listed| listed == element) {
        return Err(format!("the input is {element}, but must be one of: {types}").into());
    }
    Ok(x)
}

/// An operator that has one form for floats and another for quantized values.
pub(super) fn either(
    g: &mut Writer,
    float: impl FnOnce(&mut Writer, Value) -> Result<Value>,
    quantized: impl FnOnce(&mut Writer, &Stored) -> Result<Value>,
) -> Result<Vec<Value>> {
    let x = main_input(g)?;
    if x.ty.element.is_float() {
        return Ok(vec![float(g, x.value)?]);
    }
    let (stored, element) = (Stored::new(g, &x)?, g.output(0)?.element);
    let result = quantized(g, &stored)?;
    let is_unsigned = x.ty.element == Scalar::U8 && g.ty(result).element == Scalar::I8;
    let result =
        if is_unsigned && element == Scalar::U8 { g.site.with_sign(result, element)? } else { result };
    Ok(vec![result])
}

/// An operator that ignores scales.
pub(super) fn plain(
    g: &mut Writer,
    function: impl FnOnce(&mut Writer, Value) -> Result<Value>,
) -> Result<Vec<Value>> {
    let x = main_input(g)?;
    Ok(vec![function(g, x.value)?])
}

/// A quantized input, and how the output is quantized. `u8` is moved to `i8` on both sides.
#[derive(Clone, Copy)]
pub(super) struct Stored {
    pub value: Value,
    pub element: Scalar,
    pub was_unsigned: bool,
    pub from: Affine,
    pub to: Affine,
}

impl Stored {
    pub fn new(g: &mut Writer, x: &Operand) -> Result<Self> {
        let (output, was_unsigned) = (g.output(0)?, x.ty.element == Scalar::U8);
        if was_unsigned != (output.element == Scalar::U8) && output.element != Scalar::I16 {
            return Err(format!("{} to {} is not supported", x.ty.element, output.element).into());
        }
        let signed = |affine: Affine, element| Affine {
            zero: affine.zero - if element == Scalar::U8 { 128 } else { 0 },
            ..affine
        };
        let from = signed(Affine::of(&x.encoding, "the input")?, x.ty.element);
        let to = signed(Affine::of(&output.encoding, "the output")?, output.element);
        let element = if was_unsigned { Scalar::I8 } else { x.ty.element };
        if element == Scalar::I16 && (from.zero, to.zero) != (0, 0) {
            return Err("the zero points of i16 must be 0".into());
        }
        Ok(Self { value: g.site.with_sign(x.value, element)?, element, was_unsigned, from, to })
    }

    /// For a kernel that writes in one quantization only. The scale may be a thousandth off.
    pub fn expect_output(&self, steps_per_unit: u32, zero: i64) -> Result<()> {
        if self.to.zero == zero && (self.to.scale * steps_per_unit as f32 - 1.0).abs() <= 1e-3 {
            return Ok(());
        }
        let zero = zero + if self.was_unsigned { 128 } else { 0 };
        Err(format!("the output must have the scale 1/{steps_per_unit} and the zero point {zero}").into())
    }

    /// The input less its zero point, as `i32`.
    pub fn centered(&self, g: &mut Writer) -> Result<Value> {
        let rescale = Rescale { input_zp: self.from.zero, ..Rescale::by(1 << 30, 30, RoundingMode::Single) };
        g.op(Op::Rescale(rescale), &[self.value], Scalar::I32)
    }

    /// The input's scale over the output's.
    pub fn ratio(&self) -> Result<Multiplier> {
        self.ratio_times(1.0)
    }

    pub fn ratio_times(&self, slope: f32) -> Result<Multiplier> {
        Multiplier::of(f64::from(self.from.scale) * f64::from(slope) / f64::from(self.to.scale))
    }

    /// `x` times `factor`, as an output.
    pub fn output(&self, g: &mut Writer, x: Value, factor: Multiplier) -> Result<Value> {
        narrow(g, x, factor, self.to.zero, self.element)
    }

    /// The input times `factor`, as an output.
    pub fn requantized(&self, g: &mut Writer, factor: Multiplier) -> Result<Value> {
        if factor == UNIT && self.from.zero == self.to.zero {
            return Ok(self.value);
        }
        if factor.exponent > SAFE_EXPONENT {
            let centered = self.centered(g)?;
            return self.output(g, centered, factor);
        }
        let rescale = Rescale { input_zp: self.from.zero, output_zp: self.to.zero, ..rescale(factor) };
        g.op(Op::Rescale(rescale), &[self.value], self.element)
    }

    /// A table of `function`, which takes and gives 8-bit values less their zero points.
    pub fn table(&self, g: &mut Writer, function: impl Fn(i64) -> i64) -> Result<Value> {
        g.table(self.value, Scalar::I8, |x| function(x - self.from.zero).saturating_add(self.to.zero))
    }

    /// A function of real numbers, sampled as the kernels do: at every 8-bit value, or at knots for 16 bits.
    pub fn sampled(&self, g: &mut Writer, function: impl Fn(f32) -> f32) -> Result<Value> {
        let (from, to) = (self.from.scale, self.to.scale);
        if self.element == Scalar::I8 {
            return self.table(g, |x| (function(from * x as f32) * to.recip()).round() as i64);
        }
        let knots = knots(SINGLE, (from.into(), 0), to.into(), |x| function(x as f32).into());
        let found = g.interpolate(self.value, &knots)?;
        g.cast(found, Scalar::I16)
    }
}

/// Up to here, a rescale takes any value of 25 bits.
const SAFE_EXPONENT: i64 = 6;

fn rescale(factor: Multiplier) -> Rescale {
    Rescale::by(factor.mantissa, 31 - factor.exponent, RoundingMode::Double)
}

/// `x * factor + zero`, saturated to `element`. `x` is an `i32` of at most 25 bits.
pub(super) fn narrow(
    g: &mut Writer,
    mut x: Value,
    factor: Multiplier,
    zero: i64,
    element: Scalar,
) -> Result<Value> {
    if factor.exponent > SAFE_EXPONENT {
        let limit = (1 << (30 - factor.exponent)) - 1;
        x = g.clamp(x, (-limit, limit))?;
    }
    if element == Scalar::I8 || zero == 0 {
        return g.op(Op::Rescale(Rescale { output_zp: zero, ..rescale(factor) }), &[x], element);
    }
    let product = g.multiply(x, factor)?;
    let sum = g.with_int(Op::Add, product, zero)?;
    g.op(Op::Rescale(rescale(UNIT)), &[sum], element)
}

/// Takes stored values to fixed point with some integer bits.
pub(super) struct ToFixed {
    factor: Multiplier,
    /// The greatest magnitude that the kernels trust to fit.
    pub radius: i64,
}

impl ToFixed {
    pub fn new(scale: f64, integer_bits: i32) -> Result<Self> {
        let unit = 2f64.powi(31 - integer_bits);
        // The factor may be greater than a rescale's.
        let factor = Multiplier::of((scale * unit).min(i32::MAX.into()) / 256.0)?;
        let factor = Multiplier { exponent: factor.exponent + 8, ..factor };
        let radius = f64::from((1 << integer_bits) - 1) * unit / 2f64.powi(factor.exponent as i32);
        Ok(Self { factor, radius: radius as i64 })
    }

    /// `None` beyond the radius.
    pub fn of(&self, x: i64) -> Option<i64> {
        (x.abs() <= self.radius).then(|| self.factor.times(x))
    }
}
