//! The constants of a recurrent layer. They are held as tensors, since a loop's body is a graph of its own.

use tosaka_ir::op::Axis;
use tosaka_ir::{Graph, Op, OpBuilder, Scalar, Tensor, TensorType, Value, evaluate};

use crate::tfl::quantized::Affine;
use crate::tfl::sums::Term;
use crate::tfl::{Result, Writer};

/// The most elements in one constant, since even a splat is written out when it is joined with others.
const MAX_WEIGHTS: usize = 1 << 26;

pub(super) struct Weights {
    pub values: Tensor,
    /// 1 unless they are quantized. The kernels ignore a zero point.
    pub scale: f32,
}

impl Weights {
    pub fn read(g: &mut Writer, index: usize, shape: &[usize], element: Scalar) -> Result<Self> {
        Ok(Self::optional(g, index, shape, element)?.ok_or_else(|| format!("input {index} is missing"))?)
    }

    pub fn optional(g: &mut Writer, index: usize, shape: &[usize], element: Scalar) -> Result<Option<Self>> {
        let Some(x) = g.optional_input(index)? else { return Ok(None) };
        let (expected, what) = (TensorType::new(shape, element), format!("input {index}"));
        if x.ty != expected {
            return Err(format!("{what} must be {expected}, found {}", x.ty).into());
        }
        if x.ty.count() > MAX_WEIGHTS {
            return Err(format!("{what} has more weights than the limit of {MAX_WEIGHTS}").into());
        }
        let values = known(g.site.graph(), x.value).ok_or_else(|| format!("{what} must be constant"))?;
        let has_scale = matches!(element, Scalar::I8 | Scalar::I16);
        Ok(Some(Self { values, scale: if has_scale { Affine::of(&x.encoding, &what)?.scale } else { 1.0 } }))
    }
}

/// A constant, which may be stored in a narrower type.
fn known(graph: &Graph, x: Value) -> Option<Tensor> {
    let node = graph.producer(x)?;
    match node.op {
        Op::Cast | Op::Dequantize(_) => {
            evaluate(&node.op, &[graph.constant(node.operands[0])?], graph.ty(x)).ok()
        }
        _ => graph.constant(x).cloned(),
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
