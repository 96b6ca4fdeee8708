//! The constants of a recurrent layer. They are held as tensors, since a loop's body is a graph of its own.

use tosaka_ir::op::Axis;
use tosaka_ir::{Op, OpBuilder, Scalar, Tensor, TensorType, Value, evaluate};

use crate::tfl::dynamic_range::{ASYMMETRIC, Scaled};
use crate::tfl::quantized::Affine;
use crate::tfl::sums::Term;
use crate::tfl::{Result, Writer};

/// The most elements in one constant, since even a splat is written out when it is joined with others.
const MAX_WEIGHTS: usize = 1 << 26;

pub(super) struct Weights {
    pub values: Tensor,
    /// 1 unless they are quantized. The kernels ignore a zero point.
    pub scale: f32,
    /// For a matrix of integers among floats, the scale of each row.
    row_scales: Option<Vec<f64>>,
}

impl Weights {
    pub fn read(g: &mut Writer, index: usize, shape: &[usize], element: Scalar) -> Result<Self> {
        Ok(Self::optional(g, index, shape, element)?.ok_or_else(|| format!("input {index} is missing"))?)
    }

    pub fn optional(g: &mut Writer, index: usize, shape: &[usize], element: Scalar) -> Result<Option<Self>> {
        let Some(x) = g.optional_input(index)? else { return Ok(None) };
        let (expected, what) = (TensorType::new(shape, element), format!("input {index}"));
        let is_hybrid = element == Scalar::F32 && !x.ty.element.is_float() && x.ty.shape == expected.shape;
        if x.ty != expected && !is_hybrid {
            return Err(format!("{what} must be {expected}, found {}", x.ty).into());
        }
        if x.ty.count() > MAX_WEIGHTS {
            return Err(format!("{what} has more weights than the limit of {MAX_WEIGHTS}").into());
        }
        let scaled = is_hybrid.then(|| g.scaled_weights(&x)).transpose()?;
        let values = g.site.known(scaled.as_ref().map_or(x.value, |scaled| scaled.values));
        let values = values.ok_or_else(|| format!("{what} must be constant"))?;
        let has_scale = matches!(element, Scalar::I8 | Scalar::I16);
        let scale = if has_scale { Affine::of(&x.encoding, &what)?.scale } else { 1.0 };
        let scales = scaled.map(|scaled| scaled.along(0)).transpose()?;
        let row_scales = scales.map(|scales| (0..shape[0]).map(|row| scales.get(row).to_f64()).collect());
        Ok(Some(Self { values, scale, row_scales }))
    }

    /// Floats, also where a hybrid layer stores integers.
    pub fn real(&self) -> Tensor {
        let Some(scales) = &self.row_scales else { return self.values.clone() };
        let width = self.values.ty().count() / scales.len();
        let real = self.values.floats().enumerate().map(|(index, steps)| steps * scales[index / width]);
        Tensor::from_floats(self.values.ty().with_element(Scalar::F32), real)
    }
}

/// The extents of the matrix in input `index`.
pub(super) fn matrix(g: &mut Writer, index: usize) -> Result<[usize; 2]> {
    let ty = g.input(index)?.ty;
    Ok(ty.shape[..].try_into().map_err(|_| format!("input {index} must be a matrix, found {ty}"))?)
}

pub(super) fn rows(g: &mut Writer, index: usize) -> Result<usize> {
    Ok(matrix(g, index)?[0])
}

/// One below the other.
pub(super) fn stacked<'w>(parts: impl Iterator<Item = &'w Weights>) -> Result<Tensor> {
    let parts: Vec<&Tensor> = parts.map(|part| &part.values).collect();
    let mut ty = parts[0].ty().clone();
    ty.shape[0] *= parts.len();
    Ok(evaluate(&Op::Concat(Axis { axis: 0 }), &parts, &ty).map_err(|fault| fault.to_string())?)
}

/// The products of the rows of `x` with those of `weights`.
pub(super) fn sums(
    g: &mut Writer,
    x: Value,
    zero: i64,
    weights: &Tensor,
    bias: Option<&Tensor>,
) -> Result<Value> {
    let (weights, bias) = (g.constant(weights.clone()), bias.map(|bias| g.constant(bias.clone())));
    g.dense_sums(Term { value: x, zero }, Term { value: weights, zero: 0 }, bias)
}

/// As [`sums`], for floats by matrices that lie one below the other, and may be hybrid.
pub(super) fn float_sums(
    g: &mut Writer,
    x: Value,
    parts: &[&Weights],
    bias: Option<&Tensor>,
) -> Result<Value> {
    if parts.iter().any(|part| part.values.element() != parts[0].values.element()) {
        return Err("the weights of all gates must have one type".into());
    }
    let values = stacked(parts.iter().copied())?;
    if values.element().is_float() {
        return sums(g, x, 0, &values, bias);
    }
    let scales = parts.iter().flat_map(|part| part.row_scales.iter().flatten().copied());
    let scales = Tensor::from_floats(TensorType::new(&[values.shape()[0], 1], Scalar::F32), scales);
    let weights = Scaled { values: g.constant(values), scales };
    let product = g.hybrid_product(x, &weights, g.flag(ASYMMETRIC)?)?;
    bias.map_or(Ok(product), |bias| g.with_tensor(Op::Add, product, bias))
}
