//! An op as a caller describes it, and its conversion to a typed one.

use tosaka_ir::op::Category;
use tosaka_ir::{self as ir, OpKind, Scalar};

use super::parameters::Parameters;
use super::{Value, edges, fault, generic};
use crate::optimize::op_named;
use crate::{Attribute, ElementType};

/// An op to [push](crate::Builder::push). Nothing is checked until then.
///
/// [`new`](Self::new) makes any op from its name in TOSA 1.0, and the other constructors are short for the common
/// ones. [`with`](Self::with) sets a parameter, under the name that it has in [`Attributes`](crate::Attributes).
/// These may be left out:
///
/// | Parameter | Default |
/// | --- | --- |
/// | Zero points, `pad_const`, and the `shift` of `mul` | 0 |
/// | `pad`, `out_pad`, `offset`, `border` | Zeros |
/// | `stride`, `dilation` | Ones |
/// | `round` | False |
/// | `rounding_mode`, `nan_mode` | `SINGLE_ROUND`, `PROPAGATE` |
/// | `acc_type`, `scale32`, `per_channel`, `input_unsigned`, `output_unsigned` | What the types and the multipliers call for |
#[derive(Clone, Debug)]
#[must_use = "an op does nothing until it is pushed"]
pub struct Op {
    name: String,
    pub(super) operands: Vec<Value>,
    pub(super) given: Vec<(String, Attribute)>,
    /// Those of [`Op::rescale`], which become multipliers once the operand's type is known.
    pub(super) scales: Option<Vec<f64>>,
    result: Option<Result<Scalar, ir::Diagnostic>>,
}

impl Op {
    /// The op of this name, such as `sub`. Its operands are in TOSA's order, without those that are parameters here.
    ///
    /// Constants, control flow, variables and ops of several results have methods of [`Builder`](crate::Builder) instead.
    pub fn new(name: &str, operands: &[Value]) -> Self {
        Self { name: name.into(), operands: operands.to_vec(), given: Vec::new(), scales: None, result: None }
    }

    /// Sets a parameter, in place of any earlier value.
    pub fn with(mut self, name: &str, value: impl Into<Attribute>) -> Self {
        self.given.retain(|(earlier, _)| earlier != name);
        self.given.push((name.into(), value.into()));
        self
    }

    /// Sets the result's element type, which only `cast` and `rescale` need.
    pub fn giving(self, element: ElementType) -> Self {
        Self { result: Some(edges::scalar(element)), ..self }
    }

    /// The same for integers of 4 or 48 `bits`.
    pub fn giving_narrow(self, bits: u32) -> Self {
        Self { result: Some(edges::narrow_scalar(bits)), ..self }
    }

    /// Convolves `[N,H,W,IC]` with weights `[OC,KH,KW,IC]`, and adds a bias `[OC]`.
    ///
    /// Its parameters are `input_zp`, `weight_zp`, `pad` (top, bottom, left, right), `stride` and `dilation`.
    pub fn conv2d(input: Value, weight: Value, bias: Value) -> Self {
        Self::new("conv2d", &[input, weight, bias])
    }

    /// As [`conv2d`](Self::conv2d), for each channel of `[N,H,W,C]` alone, with weights `[KH,KW,C,M]`.
    pub fn depthwise_conv2d(input: Value, weight: Value, bias: Value) -> Self {
        Self::new("depthwise_conv2d", &[input, weight, bias])
    }

    /// Multiplies `[N,H,C]` by `[N,C,W]`. Its parameters are `a_zp` and `b_zp`.
    pub fn matmul(a: Value, b: Value) -> Self {
        Self::new("matmul", &[a, b])
    }

    /// Multiplies integers by one real scale, or by one for each index of the last axis, and saturates to `element`.
    ///
    /// Each scale becomes the nearest `multiplier` and `shift`. Its other parameters are `input_zp`, `output_zp`
    /// and `rounding_mode`.
    pub fn rescale(input: Value, element: ElementType, scales: &[f64]) -> Self {
        Self { scales: Some(scales.to_vec()), ..Self::new("rescale", &[input]).giving(element) }
    }

    /// Limits each element to `min..=max`.
    pub fn clamp(input: Value, min: impl Into<Attribute>, max: impl Into<Attribute>) -> Self {
        Self::new("clamp", &[input]).with("min_val", min).with("max_val", max)
    }

    /// The sum of two tensors of equal rank, where an extent of 1 broadcasts.
    pub fn add(a: Value, b: Value) -> Self {
        Self::new("add", &[a, b])
    }

    /// The greatest of each window of `[N,H,W,C]`. Its other parameter is `pad`.
    pub fn max_pool2d(input: Value, kernel: [usize; 2], stride: [usize; 2]) -> Self {
        Self::new("max_pool2d", &[input]).with("kernel", kernel).with("stride", stride)
    }

    /// The mean of each window of `[N,H,W,C]`. Its other parameters are `pad`, `input_zp` and `output_zp`.
    pub fn avg_pool2d(input: Value, kernel: [usize; 2], stride: [usize; 2]) -> Self {
        Self::new("avg_pool2d", &[input]).with("kernel", kernel).with("stride", stride)
    }

    /// The same elements in another shape.
    pub fn reshape(input: Value, shape: &[usize]) -> Self {
        Self::new("reshape", &[input]).with("shape", shape)
    }

    /// Looks an `i8` up in 256 entries, from that for -128 on; or interpolates an `i16` between 513.
    pub fn table(input: Value, table: Value) -> Self {
        Self::new("table", &[input, table])
    }

    /// The op as a program holds it, and the type of its result.
    pub(super) fn typed(
        &self,
        operands: &[&ir::TensorType],
    ) -> Result<(ir::Op, ir::TensorType), ir::Diagnostic> {
        let kind = op_named(&self.name)?;
        let name = kind.name();
        if matches!(kind.category(), Category::Constant | Category::Control) {
            let method = if kind == OpKind::Const { "constant" } else { name.trim_start_matches("tosa.") };
            return Err(fault(format!("{name} cannot be pushed")).with_help(format!("use Builder::{method}")));
        }
        let names = kind.operand_names();
        if operands.len() != names.len() && (operands.is_empty() || !kind.is_variadic()) {
            let (names, found) = (names.join(", "), operands.len());
            return Err(fault(format!("{name}: expected the operands ({names}), found {found}")));
        }
        let giving = |result| generic::import(kind, &Parameters::new(kind, self, operands, result)?);
        match self.result.clone() {
            Some(element) => giving(element?),
            None if matches!(kind, OpKind::Cast | OpKind::Rescale) => {
                Err(fault(format!("{name}: the result's element type is missing"))
                    .with_help("use Op::giving"))
            }
            None => first_that_fits(operands, giving),
        }
    }
}

/// Tries the element types that a result can have, and lets the op table say which one is right.
fn first_that_fits<T>(
    operands: &[&ir::TensorType],
    giving: impl Fn(Scalar) -> Result<T, ir::Diagnostic>,
) -> Result<T, ir::Diagnostic> {
    let (first, last) = (operands[0].element, operands[operands.len() - 1].element);
    // A `mul` of narrow integers may keep their type, but the specification widens it.
    let likeliest = if first.is_float() { first } else { Scalar::I32 };
    let mut faults = Vec::new();
    for result in [likeliest, first, last, Scalar::I32, Scalar::I48, Scalar::Bool] {
        if faults.iter().all(|&(tried, _)| tried != result) {
            match giving(result) {
                Ok(typed) => return Ok(typed),
                Err(fault) => faults.push((result, fault)),
            }
        }
    }
    // The fault that got past the types is the real one. If none did, the operands' types are to blame.
    let rank = |(result, fault): &(Scalar, ir::Diagnostic)| {
        (fault.message.contains("element type"), *result != first)
    };
    faults.sort_by_key(rank);
    Err(faults.swap_remove(0).1)
}
