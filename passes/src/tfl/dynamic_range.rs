//! Dynamic-range, or hybrid, quantization: floats are quantized at run time to meet integer weights.

use tosaka_ir::module::{QuantKind, Type};
use tosaka_ir::op::{Axis, AxisExtremum, Builtin, NanMode};
use tosaka_ir::{Op, OpBuilder, Scalar, Tensor, TensorType, Value, evaluate};

use super::quantized::scale_of;
use super::sums::Term;
use super::{Operand, Result, Writer};

/// The option that gives the bytes a zero point.
pub(super) const ASYMMETRIC: &str = "asymmetric_quantize_inputs";

/// A smaller range counts as this one, so that its reciprocal exists.
const LEAST_RANGE: f64 = 1e-35;

/// How each row of some floats becomes bytes. These tensors have a last extent of 1.
#[derive(Clone, Copy)]
pub(super) struct RowScales {
    scale: Value,
    inverse: Value,
    /// A whole float. Symmetric bytes have none.
    zero: Option<Value>,
}

/// Integer weights that count from 0, and scales that broadcast against them.
#[derive(Clone)]
pub(super) struct Scaled {
    pub values: Value,
    pub scales: Tensor,
}

impl Writer<'_, '_, '_> {
    /// Each index of the first `outer` axes of `x` is a row.
    pub fn row_scales(&mut self, x: Value, outer: usize, is_asymmetric: bool) -> Result<RowScales> {
        let mut shape = self.shape(x);
        let length: usize = shape[outer..].iter().product();
        shape[outer..].fill(1);
        let rows = self.reshape(x, &[self.ty(x).count() / length, length])?;
        let along_rows = AxisExtremum { axis: 1, nan_mode: NanMode::Ignore };
        let extremum = |g: &mut Self, op, of| g.unary(op, of).and_then(|found| g.reshape(found, &shape));
        let (range, least, steps) = if is_asymmetric {
            let least = extremum(self, Op::ReduceMin(along_rows.clone()), rows)?;
            let greatest = extremum(self, Op::ReduceMax(along_rows), rows)?;
            let (least, greatest) =
                (self.with_float(Op::MINIMUM, least, 0.0)?, self.with_float(Op::MAXIMUM, greatest, 0.0)?);
            (self.binary(Op::Sub, greatest, least)?, Some(least), 255.0)
        } else {
            let magnitudes = self.unary(Op::Abs, rows)?;
            (extremum(self, Op::ReduceMax(along_rows), magnitudes)?, None, 127.0)
        };
        let range = self.with_float(Op::MAXIMUM, range, LEAST_RANGE)?;
        let scale = self.with_float(Op::MUL, range, 1.0 / steps)?;
        let inverse = self.unary(Op::Reciprocal, scale)?;
        let zero = least.map(|least| {
            let below = self.binary(Op::MUL, least, inverse)?;
            let zero = self.subtract_from(-128, below)?;
            self.nearest_byte(zero).and_then(|zero| self.cast(zero, Scalar::F32))
        });
        Ok(RowScales { scale, inverse, zero: zero.transpose()? })
    }

    pub fn quantize_rows(&mut self, x: Value, rows: RowScales) -> Result<Value> {
        let steps = self.binary(Op::MUL, x, rows.inverse)?;
        let moved = rows.zero.map_or(Ok(steps), |zero| self.binary(Op::Add, steps, zero))?;
        self.nearest_byte(moved)
    }

    /// [`Self::quantize_rows`] less the zero point, as `i16`.
    pub fn quantize_and_centre(&mut self, x: Value, rows: RowScales) -> Result<(Value, RowScales)> {
        let mut steps = self.quantize_rows(x, rows).and_then(|bytes| self.cast(bytes, Scalar::I32))?;
        if let Some(zero) = rows.zero {
            steps = self.cast(zero, Scalar::I32).and_then(|zero| self.binary(Op::Sub, steps, zero))?;
        }
        Ok((self.cast(steps, Scalar::I16)?, RowScales { zero: None, ..rows }))
    }

    /// A cast takes halves to even, and the kernels take them away from zero.
    fn nearest_byte(&mut self, x: Value) -> Result<Value> {
        let nudged = self.with_float(Op::MUL, x, 1f32.next_up().into())?;
        self.cast(nudged, Scalar::I8)
    }

    /// The real numbers of the `sums` of bytes by weights. `totals` gives the sum of each channel's weights.
    pub fn real_sums(
        &mut self,
        mut sums: Value,
        rows: RowScales,
        scales: Value,
        totals: impl FnOnce(&mut Self) -> Result<Value>,
    ) -> Result<Value> {
        if let Some(zero) = rows.zero {
            let (zero, totals) = (self.cast(zero, Scalar::I32)?, totals(self)?);
            let excess = self.binary(Op::MUL, zero, totals)?;
            sums = self.binary(Op::Sub, sums, excess)?;
        }
        let steps = self.cast(sums, Scalar::F32)?;
        let weighted = self.binary(Op::MUL, steps, scales)?;
        self.binary(Op::MUL, weighted, rows.scale)
    }

    /// The `i32` sums of integer weights along an axis, which stays.
    pub fn weight_totals(&mut self, weights: Value, axis: usize) -> Result<Value> {
        let (sum, mut ty) = (Op::ReduceSum(Axis { axis }), self.ty(weights).with_element(Scalar::I32));
        ty.shape[axis] = 1;
        match self.site.known(weights).and_then(|known| evaluate(&sum, &[&known], &ty).ok()) {
            Some(totals) => Ok(self.constant(totals)),
            None => self.cast(weights, Scalar::I32).and_then(|wide| self.unary(sum, wide)),
        }
    }

    /// The kernels ignore a zero point, and read `u8` weights as `i8`.
    pub fn scaled_weights(&mut self, weights: &Operand) -> Result<Scaled> {
        let encoding = weights.encoding.as_ref().ok_or("the weights must be quantized")?;
        let values = match (weights.ty.element, self.site.known(weights.value)) {
            (Scalar::U8, Some(known)) => {
                self.constant(Tensor::from_ints(weights.ty.with_element(Scalar::I8), known.ints()))
            }
            (Scalar::I4 | Scalar::I8, _) => weights.value,
            _ => return Err(format!("float inputs with weights of {} are not supported", weights.ty).into()),
        };
        let shape = encoding.channel_shape(&weights.ty.shape).ok_or("the scales do not fit the weights")?;
        let scales = encoding.channels().iter().map(|&(scale, _)| scale_of(scale).into());
        Ok(Scaled { values, scales: Tensor::from_floats(TensorType::new(&shape, Scalar::F32), scales) })
    }

    /// Input `index` with a scale for each block of a row, if it is quantized so.
    pub fn blockwise_weights(&mut self, index: usize) -> Result<Option<Scaled>> {
        let ty =
            self.site.operation().operands.get(index).and_then(|&id| self.site.declared_type(id).as_tensor());
        let Some(Type::Quant(quant)) = ty.map(|ty| &ty.element) else { return Ok(None) };
        let (QuantKind::SubChannel(blocks), Some(values)) = (&quant.kind, self.site.operand(index)?) else {
            return Ok(None);
        };
        let fits = match (&self.shape(values)[..], &blocks.shape[..]) {
            (&[units, depth], &[rows, count]) => units == rows && depth.is_multiple_of(count),
            _ => false,
        };
        if !fits || !quant.signed || blocks.zero_points.iter().any(|&zero| zero != 0) {
            return Err("blocks must be parts of the rows of a matrix, with no zero points".into());
        }
        let scales = blocks.scales.iter().map(|&scale| scale_of(scale).into());
        Ok(Some(Scaled {
            values,
            scales: Tensor::from_floats(TensorType::new(&blocks.shape, Scalar::F32), scales),
        }))
    }

    /// The floats `[rows, depth]` by weights `[units, depth]`, as `[rows, units]`.
    pub fn hybrid_product(&mut self, x: Value, weights: &Scaled, is_asymmetric: bool) -> Result<Value> {
        let (rows, units) = (self.row_scales(x, 1, is_asymmetric)?, self.ty(weights.values).shape[0]);
        let (bytes, scales) = (self.quantize_rows(x, rows)?, weights.along(0)?);
        let (sums, scales) =
            (self.dense_sums(Term::from(bytes), weights.values.into(), None)?, self.constant(scales));
        self.real_sums(sums, rows, scales, |g| {
            g.weight_totals(weights.values, 1).and_then(|x| g.reshape(x, &[units]))
        })
    }

    /// As [`Self::hybrid_product`], for [`Self::blockwise_weights`].
    pub fn blockwise_product(&mut self, x: Value, weights: &Scaled) -> Result<Value> {
        let known = self.site.known(weights.values).ok_or("weights in blocks must be constant")?;
        let ([units, blocks], depth) = (weights.scales.ty().dims(), known.shape()[1]);
        let (mut stored, mut scales) = (known.ints(), weights.scales.floats());
        let block = |scale: f64| scale * stored.by_ref().take(depth / blocks).sum::<i64>() as f64;
        let per_block: Vec<f64> = scales.by_ref().map(block).collect();
        let totals = per_block.chunks(blocks).map(|row| row.iter().sum());
        let totals = Tensor::from_floats(TensorType::new(&[units], Scalar::F32), totals);

        let rows = self.row_scales(x, 1, true)?;
        let operands = [self.quantize_rows(x, rows)?, weights.values, self.constant(weights.scales.clone())];
        let result = TensorType::new(&[self.ty(x).shape[0], units], Scalar::F32);
        let mut sums = self.site.node(Builtin::BlockwiseMatmul.op(), &operands, &[result])?[0];
        if let Some(zero) = rows.zero {
            sums = self
                .with_tensor(Op::MUL, zero, &totals)
                .and_then(|excess| self.binary(Op::Sub, sums, excess))?;
        }
        self.binary(Op::MUL, sums, rows.scale)
    }
}

impl Operand {
    /// Whether these weights are integers although the `input` is not.
    pub fn is_hybrid_with(&self, input: &Self) -> bool {
        input.ty.element == Scalar::F32 && !self.ty.element.is_float()
    }
}

impl RowScales {
    pub fn has_zero_point(self) -> bool {
        self.zero.is_some()
    }
}

impl Scaled {
    /// The scales as a vector, if only their `axis` has several.
    pub fn along(&self, axis: usize) -> Result<Tensor> {
        let count = self.scales.ty().count();
        if self.scales.shape()[axis] != count {
            return Err("the weights may have a scale for each output channel, but no others".into());
        }
        Ok(self.scales.reshaped(&[count]))
    }
}
