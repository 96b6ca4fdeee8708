//! The reference interpreter: what each op means, written for reading rather than for speed.
//!
//! Nodes are assumed to be verified. Floats are computed in `f64` and rounded once per op. Where
//! TOSA calls a result unpredictable it is defined here, so that compiled code has one answer to
//! match: integers wrap, unless the op's own function says otherwise.

mod builtins;
mod contraction;
mod element;
mod elementwise;
mod fixed_point;
mod fourier;
mod indexing;
mod interpreter;
mod layout;
mod pool;
mod reduction;
#[cfg(test)]
mod tests;
mod window;

use std::fmt;

pub use fixed_point::{multiplier_and_shift, reciprocal_scale};
pub use indexing::{ResizeTap, resize_repeats, resize_taps};
pub use interpreter::Interpreter;
pub use window::Windows;

use crate::{Op, Tensor, TensorType};
use element::Element;
use elementwise::{binary, compare, unary};

/// The result of an op on operands of the types that the verifier accepts for it.
///
/// # Panics
/// If the op is of [`crate::op::Category::Control`], which takes an [`Interpreter`].
pub fn evaluate(op: &Op, operands: &[&Tensor], result: &TensorType) -> Result<Tensor, Fault> {
    // The last operand is never a condition, and an index only where no arithmetic is done.
    if operands.last().is_some_and(|operand| operand.element().is_float()) {
        evaluate_in::<f64>(op, operands, result)
    } else {
        evaluate_in::<i64>(op, operands, result)
    }
}

/// Ops that take both integers and floats compute in `T`.
fn evaluate_in<T: Element>(op: &Op, x: &[&Tensor], ty: &TensorType) -> Result<Tensor, Fault> {
    Ok(match op {
        Op::Conv2d(conv) | Op::Conv3d(conv) => contraction::conv::<T>(conv, x[0], x[1], x[2], ty),
        Op::DepthwiseConv2d(conv) => contraction::depthwise_conv::<T>(conv, x[0], x[1], x[2], ty),
        Op::TransposeConv2d(conv) => contraction::transpose_conv::<T>(conv, x[0], x[1], x[2], ty),
        Op::Matmul(matmul) => contraction::matmul::<T>(matmul, x[0], x[1], ty),

        Op::AvgPool2d(pool) if ty.element.is_float() => pool::float_average(pool, x[0], ty),
        Op::AvgPool2d(pool) => pool::integer_average(pool, x[0], ty),
        Op::MaxPool2d(pool) => pool::maximum::<T>(pool, x[0], ty),

        Op::Abs => unary(x, ty, T::magnitude),
        Op::Add => binary(x, ty, T::plus),
        Op::ArithmeticRightShift(shift) => elementwise::arithmetic_right_shift(shift, x, ty),
        Op::BitwiseAnd | Op::LogicalAnd => binary(x, ty, |a: i64, b| a & b),
        Op::BitwiseNot | Op::LogicalNot => unary(x, ty, |a: i64| !a),
        Op::BitwiseOr | Op::LogicalOr => binary(x, ty, |a: i64, b| a | b),
        Op::BitwiseXor | Op::LogicalXor => binary(x, ty, |a: i64, b| a ^ b),
        Op::Cast => elementwise::cast(x[0], ty),
        Op::Ceil => unary(x, ty, libm::ceil),
        Op::Clamp(clamp) => elementwise::clamp::<T>(clamp, x, ty),
        Op::Clz => elementwise::count_leading_zeros(x, ty),
        Op::Cos => unary(x, ty, libm::cos),
        Op::Equal => compare(x, ty, T::eq),
        Op::Erf => unary(x, ty, libm::erf),
        Op::Exp => unary(x, ty, libm::exp),
        Op::Floor => unary(x, ty, libm::floor),
        Op::Greater => compare(x, ty, T::gt),
        Op::GreaterEqual => compare(x, ty, T::ge),
        Op::IntDiv => elementwise::divide(x, ty)?,
        Op::Log => unary(x, ty, libm::log),
        Op::LogicalLeftShift => elementwise::left_shift(x, ty),
        Op::LogicalRightShift => elementwise::logical_right_shift(x, ty),
        Op::Maximum(op) => binary(x, ty, |a: T, b| a.greater(b, op.nan_mode)),
        Op::Minimum(op) => binary(x, ty, |a: T, b| a.lesser(b, op.nan_mode)),
        Op::Mul(mul) if mul.shift > 0 => binary(x, ty, |a, b| fixed_point::multiply(a, b, mul.shift)),
        Op::Mul(_) => binary(x, ty, T::times),
        Op::Negate(_) if ty.element.is_float() => unary(x, ty, |a: f64| -a),
        Op::Negate(negate) => elementwise::negate(negate, x, ty),
        Op::Pow => binary(x, ty, |a, b| if b == 0.5 { libm::sqrt(a) } else { libm::pow(a, b) }),
        Op::Reciprocal => unary(x, ty, f64::recip),
        Op::Rescale(rescale) => fixed_point::rescale(rescale, x[0], ty),
        Op::Rsqrt => unary(x, ty, |a| libm::sqrt(a).recip()),
        Op::Select => elementwise::select(x[0], x[1], x[2], ty),
        Op::Sigmoid => unary(x, ty, |a: f64| (1.0 + libm::exp(-a)).recip()),
        Op::Sin => unary(x, ty, libm::sin),
        Op::Sub => binary(x, ty, T::minus),
        Op::Table => fixed_point::table(x[0], x[1], ty),
        Op::Tanh => unary(x, ty, libm::tanh),

        Op::ArgMax(op) => reduction::argmax::<T>(op, x[0], ty),
        Op::ReduceAll(op) => reduction::reduce(op.axis, x[0], ty, |a: i64, b| a & b),
        Op::ReduceAny(op) => reduction::reduce(op.axis, x[0], ty, |a: i64, b| a | b),
        Op::ReduceMax(op) => reduction::reduce(op.axis, x[0], ty, |a: T, b| a.greater(b, op.nan_mode)),
        Op::ReduceMin(op) => reduction::reduce(op.axis, x[0], ty, |a: T, b| a.lesser(b, op.nan_mode)),
        Op::ReduceProduct(op) => reduction::reduce(op.axis, x[0], ty, T::times),
        Op::ReduceSum(op) => reduction::reduce(op.axis, x[0], ty, T::plus),

        Op::Concat(op) => layout::concat(op.axis, x, ty),
        Op::Identity | Op::Reshape(_) => x[0].reshaped(&ty.shape),
        Op::Pad(pad) => layout::pad(pad, x[0], ty),
        Op::Reverse(op) => layout::reverse(op.axis, x[0]),
        Op::Slice(slice) => layout::slice(&slice.start, x[0], &ty.shape),
        Op::Tile(_) => layout::tile(x[0], &ty.shape),
        Op::Transpose(transpose) => layout::transpose(&transpose.perms, x[0], &ty.shape),

        Op::Gather => indexing::gather(x[0], x[1], ty)?,
        Op::Resize(resize) => indexing::resize::<T>(resize, x[0], ty),
        Op::Scatter => indexing::scatter(x[0], x[1], x[2])?,

        Op::Quantize(quantize) => fixed_point::quantize(&quantize.encoding, x[0], ty),
        Op::Dequantize(encoding) => fixed_point::dequantize(encoding, x[0], ty),

        Op::Const(constant) => constant.values.clone(),

        Op::CondIf
        | Op::WhileLoop
        | Op::VariableRead(_)
        | Op::VariableWrite(_)
        | Op::Fft2d(_)
        | Op::Rfft2d
        | Op::Custom(_) => {
            unreachable!("{} takes an interpreter", op.kind().name())
        }
    })
}

/// Operand values for which an op has no result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    /// A gather or scatter names a row that the tensor does not have.
    IndexOutOfRange {
        index: i64,
        rows: usize,
    },
    DivisionByZero,
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::IndexOutOfRange { index, rows } => {
                write!(f, "index {index} is out of range for {rows} rows")
            }
            Self::DivisionByZero => write!(f, "division by zero, or a negative integer exponent"),
        }
    }
}

impl std::error::Error for Fault {}
