//! The op table.
//!
//! An entry gives the variant with its parameters, the name, the operands that are values and the category;
//! then the element types allowed, the shape inference, and any further check of the parameters.

use super::codec::{Constant, Field, Parameters, Reader, Refusal};
use super::declare::{ops, or_unit};
use super::encoding::{Encoding, Quantize};
use super::parameters::*;
use crate::Scalar;
use crate::infer::{Inferred, Operands, elements, layout, shape, values, window};
use crate::module::Attributes;

/// The families of ops that rules and kernels treat alike.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Category {
    /// Sums of products.
    Contraction,
    Pool,
    /// Each result depends on the operands' elements at its own index, with broadcasting.
    Elementwise,
    Reduction,
    /// Moves elements without looking at them.
    Layout,
    /// Reads or writes at computed positions.
    Indexing,
    /// Between real numbers and quantized ones. Not TOSA, and gone once rescales are inserted.
    Conversion,
    Constant,
    /// Has regions, effects or several results, so it stays outside the e-graph and keeps its place in the order.
    Control,
}

ops! {
    /// Convolves `[N,H,W,IC]` with weights `[OC,KH,KW,IC]`.
    Conv2d(Conv) "tosa.conv2d" (input, weight, bias) [Contraction] => CONVOLUTION, window::conv2d, values::conv;
    /// Convolves `[N,D,H,W,IC]` with weights `[OC,KD,KH,KW,IC]`.
    Conv3d(Conv) "tosa.conv3d" (input, weight, bias) [Contraction] => CONVOLUTION, window::conv3d, values::conv;
    /// Convolves each channel of `[N,H,W,C]` alone, with weights `[KH,KW,C,M]`.
    DepthwiseConv2d(Conv) "tosa.depthwise_conv2d" (input, weight, bias) [Contraction] => CONVOLUTION, window::depthwise_conv2d, values::conv;
    /// Spreads each pixel of `[N,H,W,IC]` over a window, with weights `[OC,KH,KW,IC]`.
    TransposeConv2d(TransposeConv) "tosa.transpose_conv2d" (input, weight, bias) [Contraction] => CONVOLUTION, window::transpose_conv2d, values::transpose_conv;
    /// Multiplies `[N,H,C]` by `[N,C,W]`.
    Matmul(Matmul) "tosa.matmul" (a, b) [Contraction] => MATMUL, shape::matmul, values::matmul;

    /// Averages each window, leaving padding out.
    AvgPool2d(AvgPool) "tosa.avg_pool2d" (input) [Pool] => POOL, window::avg_pool2d, values::avg_pool;
    /// Takes the greatest of each window, leaving padding out.
    MaxPool2d(MaxPool) "tosa.max_pool2d" (input) [Pool] => POOL, window::max_pool2d;

    /// The absolute value.
    Abs "tosa.abs" (input1) [Elementwise] => ARITHMETIC, shape::broadcast;
    /// The sum.
    Add "tosa.add" (input1, input2) [Elementwise] => ARITHMETIC, shape::broadcast;
    /// Shifts right, keeping the sign and optionally rounding.
    ArithmeticRightShift(RightShift) "tosa.arithmetic_right_shift" (input1, input2) [Elementwise] => INTEGER, shape::broadcast;
    /// The bits set in both.
    BitwiseAnd "tosa.bitwise_and" (input1, input2) [Elementwise] => INTEGER, shape::broadcast;
    /// Every bit inverted.
    BitwiseNot "tosa.bitwise_not" (input1) [Elementwise] => INTEGER, shape::broadcast;
    /// The bits set in either.
    BitwiseOr "tosa.bitwise_or" (input1, input2) [Elementwise] => INTEGER, shape::broadcast;
    /// The bits set in exactly one.
    BitwiseXor "tosa.bitwise_xor" (input1, input2) [Elementwise] => INTEGER, shape::broadcast;
    /// Converts to the result's type: integers wrap, floats round to even and saturate.
    Cast "tosa.cast" (input) [Elementwise] => ANY, shape::broadcast;
    /// Rounds up.
    Ceil "tosa.ceil" (input1) [Elementwise] => FLOAT, shape::broadcast;
    /// Limits to `min_val..=max_val`.
    Clamp(Clamp) "tosa.clamp" (input) [Elementwise] => ARITHMETIC, shape::broadcast, values::clamp;
    /// Counts leading zero bits.
    Clz "tosa.clz" (input1) [Elementwise] => WIDE_INTEGER, shape::broadcast;
    /// The cosine.
    Cos "tosa.cos" (input1) [Elementwise] => FLOAT, shape::broadcast;
    /// Whether the two are equal.
    Equal "tosa.equal" (input1, input2) [Elementwise] => COMPARISON, shape::broadcast;
    /// The error function.
    Erf "tosa.erf" (input) [Elementwise] => FLOAT, shape::broadcast;
    /// The exponential.
    Exp "tosa.exp" (input1) [Elementwise] => FLOAT, shape::broadcast;
    /// Rounds down.
    Floor "tosa.floor" (input1) [Elementwise] => FLOAT, shape::broadcast;
    /// Whether the first is greater.
    Greater "tosa.greater" (input1, input2) [Elementwise] => COMPARISON, shape::broadcast;
    /// Whether the first is greater or equal.
    GreaterEqual "tosa.greater_equal" (input1, input2) [Elementwise] => COMPARISON, shape::broadcast;
    /// The quotient, rounded towards zero.
    IntDiv "tosa.intdiv" (input1, input2) [Elementwise] => WIDE_INTEGER, shape::broadcast;
    /// The natural logarithm.
    Log "tosa.log" (input1) [Elementwise] => FLOAT, shape::broadcast;
    /// Whether both are true.
    LogicalAnd "tosa.logical_and" (input1, input2) [Elementwise] => LOGICAL, shape::broadcast;
    /// Shifts left.
    LogicalLeftShift "tosa.logical_left_shift" (input1, input2) [Elementwise] => INTEGER, shape::broadcast;
    /// Whether it is false.
    LogicalNot "tosa.logical_not" (input1) [Elementwise] => LOGICAL, shape::broadcast;
    /// Whether either is true.
    LogicalOr "tosa.logical_or" (input1, input2) [Elementwise] => LOGICAL, shape::broadcast;
    /// Shifts right, filling with zeros.
    LogicalRightShift "tosa.logical_right_shift" (input1, input2) [Elementwise] => INTEGER, shape::broadcast;
    /// Whether exactly one is true.
    LogicalXor "tosa.logical_xor" (input1, input2) [Elementwise] => LOGICAL, shape::broadcast;
    /// The greater.
    Maximum(Extremum) "tosa.maximum" (input1, input2) [Elementwise] => ARITHMETIC, shape::broadcast;
    /// The lesser.
    Minimum(Extremum) "tosa.minimum" (input1, input2) [Elementwise] => ARITHMETIC, shape::broadcast;
    /// The product, for `i32` shifted right with rounding.
    Mul(Mul) "tosa.mul" (input1, input2) [Elementwise] => MUL, shape::broadcast, values::mul;
    /// The negation, between zero points.
    Negate(Negate) "tosa.negate" (input1) [Elementwise] => ARITHMETIC, shape::broadcast, values::negate;
    /// The first to the power of the second.
    Pow "tosa.pow" (input1, input2) [Elementwise] => FLOAT, shape::broadcast;
    /// One over the value.
    Reciprocal "tosa.reciprocal" (input1) [Elementwise] => FLOAT, shape::broadcast;
    /// Multiplies by a fixed-point scale between zero points, and saturates.
    Rescale(Rescale) "tosa.rescale" (input) [Elementwise] => RESCALE, shape::rescale, values::rescale;
    /// One over the square root.
    Rsqrt "tosa.rsqrt" (input1) [Elementwise] => FLOAT, shape::broadcast;
    /// The second where the first is true, else the third.
    Select "tosa.select" (input1, input2, input3) [Elementwise] => SELECT, shape::broadcast;
    /// The logistic function.
    Sigmoid "tosa.sigmoid" (input) [Elementwise] => FLOAT, shape::broadcast;
    /// The sine.
    Sin "tosa.sin" (input1) [Elementwise] => FLOAT, shape::broadcast;
    /// The difference.
    Sub "tosa.sub" (input1, input2) [Elementwise] => ARITHMETIC, shape::broadcast;
    /// Looks an `i8` up in 256 entries, or interpolates an `i16` between 513.
    Table "tosa.table" (input1, table) [Elementwise] => TABLE, shape::table;
    /// The hyperbolic tangent.
    Tanh "tosa.tanh" (input) [Elementwise] => FLOAT, shape::broadcast;

    /// The index of the first greatest element along an axis.
    ArgMax(AxisExtremum) "tosa.argmax" (input) [Reduction] => ARGMAX, shape::argmax;
    /// Whether all are true along an axis.
    ReduceAll(Axis) "tosa.reduce_all" (input) [Reduction] => LOGICAL, shape::reduce;
    /// Whether any is true along an axis.
    ReduceAny(Axis) "tosa.reduce_any" (input) [Reduction] => LOGICAL, shape::reduce;
    /// The greatest along an axis.
    ReduceMax(AxisExtremum) "tosa.reduce_max" (input) [Reduction] => ARITHMETIC, shape::reduce_extremum;
    /// The least along an axis.
    ReduceMin(AxisExtremum) "tosa.reduce_min" (input) [Reduction] => ARITHMETIC, shape::reduce_extremum;
    /// The product along an axis.
    ReduceProduct(Axis) "tosa.reduce_product" (input) [Reduction] => ARITHMETIC, shape::reduce;
    /// The sum along an axis.
    ReduceSum(Axis) "tosa.reduce_sum" (input) [Reduction] => ARITHMETIC, shape::reduce;

    /// Joins any number of tensors along an axis.
    Concat(Axis) "tosa.concat" (input1) [Layout] => SAME, layout::concat;
    /// The tensor itself.
    Identity "tosa.identity" (input1) [Layout] => SAME, shape::broadcast;
    /// Surrounds the tensor with a constant.
    Pad(Pad) "tosa.pad" (input1) [Layout] => SAME, layout::pad;
    /// The same elements in another shape.
    Reshape(Reshape) "tosa.reshape" (input1) [Layout] => SAME, layout::reshape;
    /// Reverses an axis.
    Reverse(Axis) "tosa.reverse" (input1) [Layout] => SAME, layout::reverse;
    /// A box cut out of the tensor.
    Slice(Slice) "tosa.slice" (input1) [Layout] => SAME, layout::slice;
    /// Repeats the tensor along each axis.
    Tile(Tile) "tosa.tile" (input1) [Layout] => SAME, layout::tile;
    /// Reorders the axes.
    Transpose(Transpose) "tosa.transpose" (input1) [Layout] => SAME, layout::transpose;

    /// Picks rows of `[N,K,C]` by indices `[N,W]`.
    Gather "tosa.gather" (values, indices) [Indexing] => GATHER, shape::gather;
    /// Samples `[N,H,W,C]` on another grid.
    Resize(Resize) "tosa.resize" (input) [Indexing] => RESIZE, window::resize, values::resize;
    /// Replaces rows of `[N,K,C]` at indices `[N,W]`.
    Scatter "tosa.scatter" (values_in, indices, input) [Indexing] => SCATTER, shape::scatter;

    /// The stored values nearest to real numbers.
    Quantize(Quantize) "quant.qcast" (input) [Conversion] => QUANTIZE, shape::broadcast, values::quantize;
    /// The real numbers that stored values stand for.
    Dequantize(Encoding) "quant.dcast" (input) [Conversion] => DEQUANTIZE, shape::broadcast, values::encoding;

    /// A constant tensor.
    Const(Const) "tosa.const" () [Constant] => ANY, shape::constant, values::constant;

    /// Runs one of two regions on the operands after the condition.
    CondIf "tosa.cond_if" (condition, input_list) [Control] => ANY, shape::from_context;
    /// Runs its body on the operands for as long as its condition holds.
    WhileLoop "tosa.while_loop" (input_list) [Control] => ANY, shape::from_context;
    /// The current value of a variable.
    VariableRead(VariableAccess) "tosa.variable_read" () [Control] => ANY, shape::from_context;
    /// Sets a variable.
    VariableWrite(VariableAccess) "tosa.variable_write" (input1) [Control] => ANY, shape::from_context;
    /// The Fourier transform of each complex matrix of `[N,H,W]`, as its real and its imaginary part.
    Fft2d(Fft) "tosa.fft2d" (input_real, input_imag) [Control] => FLOAT, shape::from_context;
    /// The same for real matrices, without the columns that mirror others.
    Rfft2d "tosa.rfft2d" (input_real) [Control] => FLOAT, shape::from_context;
    /// One of tosaka's own [`super::Builtin`] ops, or else a function that the user supplies.
    Custom(Custom) "tosa.custom" (input_list) [Control] => ANY, shape::from_context;
}
