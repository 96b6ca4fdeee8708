//! Dynamic quantization: bytes whose scale is found at run time, and their exact sums of products.

use tosaka_ir::{OpBuilder, Scalar, Shape, Value};

use super::convolution::{CONVOLVING, slide};
use super::window::Window;
use super::{Operator, any, one};
use crate::onnx::{Result, Writer, all, require};

pub(super) const OPERATORS: &[Operator] = &[
    one("ConvInteger", CONVOLVING, convolve),
    any("DynamicQuantizeLinear", "", |g| g.input(0).and_then(|x| quantize(g, x)).map(all)),
    one("MatMulInteger", "", |g| {
        let ([a, b], zeros) = (g.inputs()?, [g.optional(2)?, g.optional(3)?]);
        multiply(g, a, b, zeros)
    }),
    one("com.microsoft.DynamicQuantizeMatMul", "", |g| {
        let ([x, weights, scale], zero, bias) = (g.inputs()?, g.optional(3)?, g.optional(4)?);
        dynamic_matmul(g, x, weights, scale, zero).and_then(|sums| g.plus(sums, bias))
    }),
    one("com.microsoft.MatMulIntegerToFloat", "", |g| {
        let ([a, b, left, right], zeros, bias) =
            (g.inputs()?, [g.optional(4)?, g.optional(5)?], g.optional(6)?);
        multiply(g, a, b, zeros)
            .and_then(|sums| scaled(g, sums, [left, right]))
            .and_then(|sums| g.plus(sums, bias))
    }),
];

/// `u8` values, their scale and their zero point.
fn quantize(g: &mut Writer, x: Value) -> Result<[Value; 3]> {
    require(g.ty(x).element == Scalar::F32, "the input must be f32")?;
    let axes: Shape = (0..g.ty(x).rank()).collect();
    let [least, greatest] = [g.least(x, &axes)?, g.greatest(x, &axes)?].map(|end| g.reshape(end, &[]));
    let least = g.formula([least?], |[least]| least.min(0.0))?;
    // In `f64`, the reciprocal gives the quotient that a division of `f32` would.
    let scale = g.formula([least, greatest?], |[least, greatest]| {
        let range = greatest.max(0.0) - least;
        range.above(0.0).select((range.cast(Scalar::F64) / 255.0).cast(Scalar::F32), 1.0)
    })?;
    let zero = g.formula([least, scale], |[least, scale]| {
        (-least.cast(Scalar::F64) / scale.cast(Scalar::F64)).cast(Scalar::F32).cast(Scalar::I32).min(255.0)
            - 128.0
    })?;
    let bytes = g.formula([x, scale, zero], |[x, scale, zero]| {
        // What the reciprocal loses in `f32` can decide on which side of a half a quotient falls.
        let inverse = 1.0 / scale.cast(Scalar::F64);
        let near = inverse.cast(Scalar::F32);
        let rest = (inverse - near.cast(Scalar::F64)).cast(Scalar::F32);
        ((x * near + x * rest).cast(Scalar::I32) + zero).max(-128.0).min(127.0)
    })?;
    let [bytes, zero] =
        [bytes, zero].map(|x| g.cast(x, Scalar::I8).and_then(|x| g.site.with_sign(x, Scalar::U8)));
    Ok([bytes?, scale, zero?])
}

pub(super) fn dynamic_matmul(
    g: &mut Writer,
    x: Value,
    weights: Value,
    scale: Value,
    zero: Option<Value>,
) -> Result<Value> {
    let [bytes, own_scale, own_zero] = quantize(g, x)?;
    multiply(g, bytes, weights, [Some(own_zero), zero]).and_then(|sums| scaled(g, sums, [own_scale, scale]))
}

fn scaled(g: &mut Writer, sums: Value, [left, right]: [Value; 2]) -> Result<Value> {
    let element = g.ty(right).element;
    g.formula([sums, left, right], |[sums, left, right]| {
        (sums.cast(Scalar::F32) * (left * right).cast(Scalar::F32)).cast(element)
    })
}

/// `i8` values and their zero point: a number that TOSA's ops can take, or else 0 and a tensor of `i8`.
struct Factor {
    bytes: Value,
    fixed: i64,
    varying: Option<Value>,
}

impl Factor {
    fn new(g: &mut Writer, x: Value, zero: Option<Value>) -> Result<Self> {
        let element = g.ty(x).element;
        let zero = zero.unwrap_or_else(|| g.number(element, 0.0));
        require(
            element.bits() == 8 && g.ty(zero).element == element,
            "a factor and its zero point must be bytes of one type",
        )?;
        let (bytes, zero) = (g.signed(x)?, g.signed(zero)?);
        let fixed = g.site.known(zero).and_then(|known| {
            let first = known.get(0).to_i64();
            known.ints().all(|other| other == first).then_some(first)
        });
        Ok(Self { bytes, fixed: fixed.unwrap_or(0), varying: fixed.is_none().then_some(zero) })
    }

    /// The sums along `axes` of the values less the fixed zero point.
    fn totals(&self, g: &mut Writer, axes: &[usize]) -> Result<Value> {
        let terms = g.formula([self.bytes], |[bytes]| bytes.cast(Scalar::I32) - self.fixed as f64)?;
        let totals = g.sum(terms, axes)?;
        Ok(g.site.known(totals).map_or(totals, |known| g.constant(known)))
    }
}

/// Takes a zero point out of `sums`, given the `totals` of what it was multiplied by.
fn less(g: &mut Writer, sums: Value, zero: Value, totals: Value) -> Result<Value> {
    g.formula([sums, zero, totals], |[sums, zero, totals]| sums - zero.cast(Scalar::I32) * totals)
}

fn multiply(g: &mut Writer, a: Value, b: Value, zeros: [Option<Value>; 2]) -> Result<Value> {
    let (of_a, of_b) = (g.ranked(a, 1, "A")?, g.ranked(b, 2, "B")?);
    let a = g.with_rank(a, 2)?;
    let (left, right) = (Factor::new(g, a, zeros[0])?, Factor::new(g, b, zeros[1])?);
    let mut sums = g.byte_matmul(left.bytes, right.bytes, [left.fixed, right.fixed])?;
    let of_rows = left
        .varying
        .map(|zero| if g.ty(zero).rank() == 1 { g.along(zero, 0, 2) } else { Ok(zero) })
        .transpose()?;
    if let Some(zero) = of_rows {
        sums = right.totals(g, &[of_b.len() - 2]).and_then(|totals| less(g, sums, zero, totals))?;
    }
    if let Some(zero) = right.varying {
        let mut totals = left.totals(g, &[g.ty(a).rank() - 1])?;
        if let Some(own) = of_rows {
            let depth = g.number(Scalar::I32, of_a[of_a.len() - 1] as f64);
            totals = less(g, totals, own, depth)?;
        }
        sums = less(g, sums, zero, totals)?;
    }
    if of_a.len() == 1 { g.pick(sums, g.ty(sums).rank() - 2, 0) } else { Ok(sums) }
}

fn convolve(g: &mut Writer) -> Result<Value> {
    let ([x, weights], zeros) = (g.inputs()?, [g.optional(2)?, g.optional(3)?]);
    let kernel = g.ranked(weights, 3, "the weights")?;
    let mut windows = g.windows(x, &kernel[2..])?;
    let (mut input, filter) = (Factor::new(g, x, zeros[0])?, Factor::new(g, weights, zeros[1])?);
    if let Some(zero) = input.varying {
        let padding = Vec::from_iter([[0; 2]; 2].into_iter().chain(windows.iter().map(|window| window.pad)));
        input.bytes = g.pad_with(input.bytes, &padding, zero)?;
        for Window { extent, pad, .. } in &mut windows {
            *extent += std::mem::take(pad).iter().sum::<usize>();
        }
    }
    let sums_by = |g: &mut Writer, filter: &Factor| {
        let sums = slide(g, [input.bytes, filter.bytes], [input.fixed, filter.fixed], None, &windows)?;
        let Some(zero) = input.varying else { return Ok(sums) };
        let totals = filter
            .totals(g, &Shape::from_iter(1..kernel.len()))
            .and_then(|totals| g.along(totals, 1, kernel.len()))?;
        less(g, sums, zero, totals)
    };
    let sums = sums_by(g, &filter)?;
    let Some(zero) = filter.varying else { return Ok(sums) };
    let groups = g.size("group", 1)?;
    let ones =
        g.filled(&[&[if groups == 1 { 1 } else { kernel[0] }], &kernel[1..]].concat(), Scalar::I8, 1)?;
    let (totals, zero) =
        (sums_by(g, &Factor { bytes: ones, fixed: 0, varying: None })?, g.along(zero, 1, kernel.len())?);
    less(g, sums, zero, totals)
}
