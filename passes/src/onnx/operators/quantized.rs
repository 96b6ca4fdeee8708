//! Static quantization: the two casts, and the operators that are a float one between them.

use tosaka_ir::module::onnx_element;
use tosaka_ir::op::{Encoding, Quantize, Rounding, RoundingMode};
use tosaka_ir::{Op, OpBuilder, Scalar, Value};

use super::activations::{leaky_relu, rows, softmax};
use super::blocks::remember_blocks;
use super::convolution::{CONVOLVING, convolve};
use super::matmul::gemm;
use super::pool::{average_pool, global_average};
use super::{Operator, one};
use crate::onnx::read::{axis, extent, stored_as};
use crate::onnx::{Result, Writer, require};

const QUANTIZING: &str = "axis block_size output_dtype precision saturate";
const DEQUANTIZING: &str = "axis block_size output_dtype";

pub(super) const OPERATORS: &[Operator] = &[
    one("DequantizeLinear", DEQUANTIZING, dequantize_linear),
    one("QLinearConv", CONVOLVING, |g| {
        let (x, weights, bias) = (real(g, 0, 1)?, real(g, 3, 0)?, real_bias(g, 8)?);
        convolve(g, x, weights, bias).and_then(|sums| stored(g, sums, 6))
    }),
    one("QLinearMatMul", "", |g| {
        let (a, b) = (real(g, 0, -2)?, real(g, 3, -1)?);
        g.matmul(a, b).and_then(|sums| stored(g, sums, 6))
    }),
    one("QuantizeLinear", QUANTIZING, quantize_linear).note("To integers of 4, 8 or 16 bits."),
    one("com.microsoft.DequantizeLinear", DEQUANTIZING, dequantize_linear),
    one("com.microsoft.QGemm", "alpha transA transB", quantized_gemm),
    one("com.microsoft.QLinearAdd", "", |g| binary(g, Op::Add)),
    one(
        "com.microsoft.QLinearAveragePool",
        "auto_pad ceil_mode channels_last count_include_pad kernel_shape pads strides",
        |g| pool(g, average_pool),
    ),
    one("com.microsoft.QLinearConcat", "axis", |g| {
        let parts = (2..g.input_count().max(3))
            .step_by(3)
            .map(|first| real(g, first, 0))
            .collect::<Result<Vec<_>>>()?;
        g.concat(&parts, g.axis_of(parts[0], 0)?).and_then(|joined| stored(g, joined, 0))
    }),
    one("com.microsoft.QLinearGlobalAveragePool", "channels_last", |g| pool(g, global_average)),
    one("com.microsoft.QLinearLeakyRelu", "alpha", |g| {
        let alpha = g.float("alpha", 0.01)?;
        unary(g, |g, x| g.formula([x], |[x]| leaky_relu(x, alpha)))
    }),
    one("com.microsoft.QLinearMul", "", |g| binary(g, Op::MUL)),
    one("com.microsoft.QLinearSigmoid", "", |g| unary(g, |g, x| g.unary(Op::Sigmoid, x))),
    one("com.microsoft.QLinearSoftmax", "axis opset", |g| {
        unary(g, |g, x| rows(g, x, g.int("opset", 13)?, softmax))
    }),
    one("com.microsoft.QLinearWhere", "", |g| {
        let operands = [g.input(0)?, real(g, 1, 0)?, real(g, 4, 0)?];
        g.formula(operands, |[holds, a, b]| holds.select(a, b)).and_then(|chosen| stored(g, chosen, 7))
    }),
    one("com.microsoft.QuantizeLinear", QUANTIZING, quantize_linear),
];

/// Every step rounds once, to come nearest to the result on real numbers.
const ROUNDING: Rounding = Rounding {
    arithmetic: RoundingMode::Single,
    conversion: RoundingMode::Single,
    scale32: true,
    mul_in_f32: false,
    add_in_two_steps: false,
    integer_constants: false,
    zero_point_last: true,
    wide_in_two_steps: true,
};

/// The scales and zero points of a tensor: one of each, or one for each index of an axis, or for each block along it.
#[derive(Clone, Copy)]
pub(super) struct Scaling {
    pub scale: Value,
    pub zero: Option<Value>,
    pub axis: i64,
    /// 0 without blocks.
    pub block: usize,
}

impl Scaling {
    /// From the input `scale` and the one after it.
    fn read(g: &mut Writer, scale: usize, axis: i64) -> Result<Self> {
        let block = extent(g.int("block_size", 0)?, 0, "block_size")?;
        Ok(Self { scale: g.input(scale)?, zero: g.optional(scale + 1)?, axis, block })
    }

    /// For the signed twin of `element`, if the numbers are constant and such as a quantized type has.
    fn encoding(self, g: &Writer, x: Value, element: Scalar, range: (i64, i64)) -> Option<Encoding> {
        let scales = g.site.known(self.scale).filter(|_| self.block == 0)?;
        let count = scales.ty().count();
        let zeros: Vec<i64> =
            self.zero.map_or(Some(vec![0]), |zero| Some(g.site.known(zero)?.ints().collect()))?;
        let axis = axis(self.axis, g.ty(x).rank()).ok().filter(|&axis| g.ty(x).shape[axis] == count);
        let fits = (count == 1 || axis.is_some()) && [1, count].contains(&zeros.len());
        let shift = element.signed().min_int() - element.min_int();
        let channels = scales.floats().zip(zeros.iter().cycle().map(|zero| zero + shift));
        (fits && scales.floats().all(|scale| scale.is_finite() && scale > 0.0))
            .then(|| Encoding::new(channels, axis, (range.0 + shift, range.1 + shift)))
    }

    /// The scale and the zero point as floats that broadcast against `x`.
    fn spread(self, g: &mut Writer, x: Value) -> Result<[Value; 2]> {
        let (shape, zero) = (g.shape(x), self.zero.unwrap_or_else(|| g.number(Scalar::F32, 0.0)));
        let [scale, zero] = [self.scale, zero].map(|each| {
            let each = g.cast(each, Scalar::F32)?;
            if g.ty(each).count() == 1 {
                return g.reshape(each, &[]);
            }
            let axis = axis(self.axis, shape.len())?;
            if self.block == 0 {
                return if g.ty(each).rank() == 1 { g.along(each, axis, shape.len()) } else { Ok(each) };
            }
            let mut blocks = shape.clone();
            blocks[axis] = shape[axis].div_ceil(self.block);
            require(g.shape(each) == blocks, "the scales and zero points do not fit the blocks")?;
            let places = g.tabulate(&[shape[axis]], Scalar::I32, |place| (place / self.block) as f64)?;
            g.take(each, places, axis, 0)
        });
        Ok([scale?, zero?])
    }

    fn check(self, g: &Writer, element: Scalar) -> Result<()> {
        require(
            !element.is_float() && element != Scalar::Bool && element != Scalar::I64,
            "the stored type must be an integer of up to 32 bits",
        )?;
        require(g.ty(self.scale).element.is_float(), "the scale must be float")?;
        require(
            self.zero.is_none_or(|zero| g.ty(zero).element == element),
            "the zero point must have the stored type",
        )
    }

    fn dequantize(self, g: &mut Writer, x: Value) -> Result<Value> {
        let element = g.ty(x).element;
        self.check(g, element)?;
        if let Some(encoding) = self.encoding(g, x, element, (element.min_int(), element.max_int())) {
            let signed = g.signed(x)?;
            return g.op(Op::Dequantize(encoding), &[signed], Scalar::F32);
        }
        let [scale, zero] = self.spread(g, x)?;
        g.formula([x, scale, zero], |[x, scale, zero]| (x.cast(Scalar::F32) - zero) * scale)
    }

    fn quantize(self, g: &mut Writer, x: Value, element: Scalar, range: (i64, i64)) -> Result<Value> {
        self.check(g, element)?;
        let x = g.cast(x, Scalar::F32)?;
        // Weights that were trained for quantization come as floats, and must get exactly ONNX's integers.
        let is_constant = g.site.graph().constant(x).is_some();
        if let Some(encoding) = self.encoding(g, x, element, range).filter(|_| !is_constant) {
            let signed =
                g.op(Op::Quantize(Quantize { encoding, rounding: ROUNDING }), &[x], element.signed())?;
            return g.site.with_sign(signed, element);
        }
        let [scale, zero] = self.spread(g, x)?;
        let stored = g.formula([x, scale, zero], |[x, scale, zero]| {
            let steps = (x.cast(Scalar::F64) / scale.cast(Scalar::F64)).cast(Scalar::F32);
            (steps.round() + zero).clamp(range.0 as f64, range.1 as f64).cast(element)
        })?;
        Ok(g.site.known(stored).map_or(stored, |known| g.constant(known)))
    }
}

fn dequantize_linear(g: &mut Writer) -> Result<Value> {
    let (x, scaling) = (g.input(0)?, Scaling::read(g, 1, g.int("axis", 1)?)?);
    let (real, element) =
        (scaling.dequantize(g, x)?, g.element("output_dtype", Some(g.ty(scaling.scale).element))?);
    remember_blocks(g, x, scaling);
    g.cast(real, element)
}

fn quantize_linear(g: &mut Writer) -> Result<Value> {
    let (x, scaling) = (g.input(0)?, Scaling::read(g, 1, g.int("axis", 1)?)?);
    let (element, range) = match (scaling.zero, g.int("output_dtype", 0)?) {
        (Some(zero), 0) => stored_type(g, 2, zero),
        (None, 0) => (Scalar::U8, (0, 255)),
        (_, code) => stored_as(&onnx_element(code))?,
    };
    scaling.quantize(g, x, element, range)
}

/// That of input `index`. Only its declaration tells 4 bits from 8.
fn stored_type(g: &Writer, index: usize, x: Value) -> (Scalar, (i64, i64)) {
    let declared = g
        .site
        .declared_type(g.site.operation().operands[index])
        .as_tensor()
        .and_then(|ty| stored_as(&ty.element).ok());
    let element = g.ty(x).element;
    let whole = if element.is_float() { (0, 0) } else { (element.min_int(), element.max_int()) };
    declared.filter(|&(declared, _)| declared == element).unwrap_or((element, whole))
}

/// The real numbers of input `index`, whose scale and zero point follow it.
fn real(g: &mut Writer, index: usize, axis: i64) -> Result<Value> {
    let x = g.input(index)?;
    Scaling::read(g, index + 1, axis)?.dequantize(g, x)
}

/// The operator's result, with the scale of input `scale`. Without a zero point it has the type of input 0.
fn stored(g: &mut Writer, real: Value, scale: usize) -> Result<Value> {
    let scaling = Scaling::read(g, scale, 1)?;
    let (index, like) = match scaling.zero {
        Some(zero) => (scale + 1, zero),
        None => (0, g.input(0)?),
    };
    let (element, range) = stored_type(g, index, like);
    scaling.quantize(g, real, element, range)
}

/// A bias counts in steps of the sums of inputs 0 and 3.
fn real_bias(g: &mut Writer, index: usize) -> Result<Option<Value>> {
    let Some(bias) = g.optional(index)? else { return Ok(None) };
    let scales = [g.input(1)?, g.input(4)?];
    let scale = g.formula(scales, |[a, b]| a.cast(Scalar::F32) * b.cast(Scalar::F32))?;
    Scaling { scale, zero: None, axis: -1, block: 0 }.dequantize(g, bias).map(Some)
}

fn unary(g: &mut Writer, function: impl FnOnce(&mut Writer, Value) -> Result<Value>) -> Result<Value> {
    real(g, 0, 0).and_then(|x| function(g, x)).and_then(|result| stored(g, result, 3))
}

fn binary(g: &mut Writer, op: Op) -> Result<Value> {
    let (a, b) = (real(g, 0, 0)?, real(g, 3, 0)?);
    g.binary(op, a, b).and_then(|result| stored(g, result, 6))
}

fn pool(g: &mut Writer, pool: fn(&mut Writer, Value) -> Result<Value>) -> Result<Value> {
    unary(g, |g, x| {
        let last = g.ranked(x, 3, "the input")?.len() - 1;
        let channels = if g.flag("channels_last", false)? { last } else { 1 };
        g.move_axis(x, channels, 1)
            .and_then(|x| pool(g, x))
            .and_then(|pooled| g.move_axis(pooled, 1, channels))
    })
}

/// Here `alpha` scales the bias too, and without a scale for the result that is float.
fn quantized_gemm(g: &mut Writer) -> Result<Value> {
    let (a, b) = (real(g, 0, 0)?, real(g, 3, (!g.flag("transB", false)?).into())?);
    let bias = real_bias(g, 6)?.map(|bias| g.times(bias, g.float("alpha", 1.0)?)).transpose()?;
    let sums = gemm(g, a, b, bias)?;
    if g.optional(7)?.is_some() { stored(g, sums, 7) } else { Ok(sums) }
}
