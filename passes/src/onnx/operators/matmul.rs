//! Products of matrices.

use smallvec::smallvec;
use tosaka_ir::op::{Conv, Matmul};
use tosaka_ir::{Op, OpBuilder, Scalar, Value, shape_with_rank};

use super::convolution::accumulator;
use super::{Operator, one};
use crate::onnx::build::common_shape;
use crate::onnx::{Result, Writer};

pub(super) const OPERATORS: &[Operator] = &[
    one("Gemm", "alpha beta transA transB", |g| {
        let ([a, b], c) = (g.inputs()?, g.optional(2)?);
        gemm(g, a, b, c)
    }),
    one("MatMul", "", |g| {
        let [a, b] = g.inputs()?;
        match g.blocked_input(1).filter(|_| g.ty(a).rank() > 0) {
            Some(weights) => weights.multiply(g, a, false),
            // TOSA multiplies no matrix of 16 bits by one of 8, but it does convolve them.
            None if [a, b].map(|x| g.stored_element(x)) == [Some(Scalar::I16), Some(Scalar::I8)]
                && g.ty(b).rank() == 2 =>
            {
                g.transposed(b).and_then(|kernel| dense(g, a, kernel, None))
            }
            None => g.matmul(a, b),
        }
    }),
    one("com.microsoft.FusedMatMul", "alpha transA transB", |g| {
        let (a, b) = g.inputs().and_then(|[a, b]| oriented(g, a, b))?;
        g.matmul(a, b).and_then(|product| g.times(product, g.float("alpha", 1.0)?))
    }),
];

impl Writer<'_, '_, '_> {
    /// NumPy's `matmul`.
    pub(super) fn matmul(&mut self, a: Value, b: Value) -> Result<Value> {
        let element = self.ty(a).element;
        let (a, b) = if element.is_float() { (a, b) } else { (self.widened(a)?, self.widened(b)?) };
        let product = self.batched(a, b, |g, a, b| {
            if element.is_float() {
                return g.op(Op::Matmul(Matmul { a_zp: 0, b_zp: 0 }), &[a, b], accumulator(element));
            }
            // TOSA multiplies no matrices of wide integers.
            let (a, b) = (g.stack(&[a], 3)?, g.stack(&[b], 1)?);
            g.binary(Op::MUL, a, b).and_then(|terms| g.sum(terms, &[2]))
        })?;
        self.cast(product, element)
    }

    /// The `i32` product of `i8` that count from these `zeros`.
    pub(super) fn byte_matmul(&mut self, a: Value, b: Value, [a_zp, b_zp]: [i64; 2]) -> Result<Value> {
        self.batched(a, b, |g, a, b| g.op(Op::Matmul(Matmul { a_zp, b_zp }), &[a, b], Scalar::I32))
    }

    /// Gives `multiply` operands with one axis of batches.
    fn batched(
        &mut self,
        a: Value,
        b: Value,
        multiply: impl FnOnce(&mut Self, Value, Value) -> Result<Value>,
    ) -> Result<Value> {
        let (of_a, of_b) = (self.ranked(a, 1, "a factor")?, self.ranked(b, 1, "a factor")?);
        let rank = of_a.len().max(of_b.len()).max(2);
        let left = shape_with_rank(&of_a, rank);
        let right =
            if of_b.len() == 1 { shape_with_rank(&[of_b[0], 1], rank) } else { shape_with_rank(&of_b, rank) };
        let (rows, depth, columns) = (left[rank - 2], left[rank - 1], right[rank - 1]);
        if depth != right[rank - 2] {
            return Err(format!("{} cannot be multiplied by {}", self.ty(a), self.ty(b)).into());
        }
        let mut shape = common_shape(&left[..rank - 2], &right[..rank - 2]);
        let (a, b) = if self.ty(b).count() == depth * columns {
            // One matrix serves every batch, so those are only more rows.
            (
                self.reshape(a, &[1, self.ty(a).count() / depth, depth])?,
                self.reshape(b, &[1, depth, columns])?,
            )
        } else {
            let [a, b] = [(a, [rows, depth]), (b, [depth, columns])].map(|(x, matrix)| {
                let repeated = self.broadcast(x, &[&shape[..], &matrix].concat())?;
                self.reshape(repeated, &[shape.iter().product(), matrix[0], matrix[1]])
            });
            (a?, b?)
        };
        shape.extend((of_a.len() > 1).then_some(rows).into_iter().chain((of_b.len() > 1).then_some(columns)));
        multiply(self, a, b).and_then(|product| self.reshape(product, &shape))
    }
}

fn oriented(g: &mut Writer, a: Value, b: Value) -> Result<(Value, Value)> {
    let [a, b] = [(a, "transA"), (b, "transB")]
        .map(|(x, name)| if g.flag(name, false)? { g.transposed(x) } else { Ok(x) });
    Ok((a?, b?))
}

pub(super) fn gemm(g: &mut Writer, a: Value, weights: Value, c: Option<Value>) -> Result<Value> {
    let (a, b) = oriented(g, a, weights)?;
    let ([_, _], [_, units], element) = (g.dims(a, "A")?, g.dims(b, "B")?, g.ty(a).element);
    let (alpha, beta) = (g.float("alpha", 1.0)?, g.float("beta", 1.0)?);
    let is_bias = |c: &Value| shape_with_rank(&g.ty(*c).shape, 2)[..] == [1, units];
    // A convolution has a bias of its own, which rescale insertion adds to the integer sums.
    if let Some(bias) = c.filter(is_bias).filter(|_| (alpha, beta) == (1.0, 1.0) && element.is_float()) {
        let kernel = if g.flag("transB", false)? { weights } else { g.transposed(weights)? };
        return dense(g, a, kernel, Some(bias));
    }
    let product = g.matmul(a, b).and_then(|product| g.times(product, alpha))?;
    let c = c.filter(|_| beta != 0.0).map(|c| g.times(c, beta)).transpose()?;
    g.plus(product, c)
}

/// The rows of `x` by a `kernel` of `[units, depth]`, as a convolution.
fn dense(g: &mut Writer, x: Value, kernel: Value, bias: Option<Value>) -> Result<Value> {
    let (mut result, [units, depth]) = (g.ty(x).clone(), g.dims(kernel, "the weights")?);
    if result.shape.pop() != Some(depth) {
        return Err(format!("{} does not have rows of {depth}", g.ty(x)).into());
    }
    let pixels = g.reshape(x, &[result.count(), 1, 1, depth])?;
    let operands = [pixels, g.reshape(kernel, &[units, 1, 1, depth])?, g.bias(bias, units, result.element)?];
    let (pad, stride, dilation) = (smallvec![0; 4], smallvec![1; 2], smallvec![1; 2]);
    let conv =
        Conv { input_zp: 0, weight_zp: 0, pad, stride, dilation, acc_type: accumulator(result.element) };
    result.shape.push(units);
    g.op(Op::Conv2d(conv), &operands, result.element).and_then(|sums| g.reshape(sums, &result.shape))
}
