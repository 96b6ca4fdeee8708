//! The values that no op computes, and those that leave the program: inputs, constants and outputs.

use tosaka_ir::{self as ir, Scalar};

use super::{Builder, Value, fault, located, mistake};
use crate::program::signature::storage_element;
use crate::tensor::convert::convert;
use crate::{ElementType, Quantization, Result, Tensor};

/// Where two are stored alike, the one that fills its storage comes first.
pub(super) const SCALARS: [Scalar; 12] = {
    use Scalar::*;
    [Bool, I8, I4, I16, I32, I64, I48, U8, U16, F16, F32, F64]
};

impl Builder {
    /// Adds the next input. Its name is any text, or empty for none.
    #[track_caller]
    pub fn input(&mut self, name: &str, element: ElementType, shape: &[usize]) -> Result<Value> {
        self.add_input(name, located(scalar(element))?, shape)
    }

    /// Adds the next input, of integers of 4 or 48 `bits`. They are stored as `i8` and as `i64`.
    #[track_caller]
    pub fn narrow_input(&mut self, name: &str, bits: u32, shape: &[usize]) -> Result<Value> {
        self.add_input(name, located(narrow_scalar(bits))?, shape)
    }

    /// Makes `value` the next output. Its name is any text, or empty for none.
    #[track_caller]
    pub fn output(&mut self, name: &str, value: Value) -> Result<()> {
        self.expect_function("an output")?;
        let value = self.block.own(value)?;
        self.block.graph.outputs.push(value);
        self.outputs.push(name.into());
        Ok(())
    }

    /// Adds a constant.
    #[track_caller]
    pub fn constant(&mut self, tensor: &Tensor) -> Result<Value> {
        self.add_constant(located(typed_tensor(tensor))?)
    }

    /// Adds a constant of a type that has no storage of its own, from any tensor of integers that fit: weights
    /// of 4 `bits`, or the bias of 48 that a convolution of `i16` takes.
    #[track_caller]
    pub fn narrow_constant(&mut self, tensor: &Tensor, bits: u32) -> Result<Value> {
        if tensor.ty().element.is_float() {
            return Err(mistake(format!("a narrow constant must be of integers, found {}", tensor.ty())));
        }
        self.add_constant(located(narrow_scalar(bits).and_then(|scalar| converted(tensor, scalar)))?)
    }

    /// Says what the integers of an input or an output stand for, to its [`Port`](crate::Port) and to the
    /// emitted header. It changes no arithmetic: each op states its own zero points and scales.
    #[track_caller]
    pub fn set_quantization(&mut self, value: Value, quantization: Quantization) -> Result<()> {
        self.expect_function("a quantization")?;
        let value = self.block.own(value)?;
        located(check_quantization(&quantization, self.block.graph.ty(value)).map_err(fault))?;
        let Quantization { scales, zero_points, axis } = quantization;
        self.block.quantization.insert(value, ir::Quantization { scales, zero_points, axis });
        Ok(())
    }

    #[track_caller]
    fn add_input(&mut self, name: &str, scalar: Scalar, shape: &[usize]) -> Result<Value> {
        self.expect_function("an input")?;
        let input = self.block.graph.add_input(located(checked_type(scalar, shape))?);
        self.inputs.push(name.into());
        Ok(self.block.value(input))
    }

    #[track_caller]
    fn add_constant(&mut self, tensor: ir::Tensor) -> Result<Value> {
        let location = self.location()?;
        let constant = self.block.graph.add_constant(tensor, location);
        Ok(self.block.value(constant))
    }

    #[track_caller]
    pub(super) fn expect_function(&self, what: &str) -> Result<()> {
        if self.block.depth == 0 { Ok(()) } else { Err(mistake(format!("a region cannot have {what}"))) }
    }
}

pub(super) fn scalar(element: ElementType) -> Result<Scalar, ir::Diagnostic> {
    let found = SCALARS.into_iter().find(|&scalar| storage_element(scalar) == element);
    found.ok_or_else(|| fault(format!("TOSA has no tensors of {element}")))
}

pub(super) fn narrow_scalar(bits: u32) -> Result<Scalar, ir::Diagnostic> {
    match bits {
        4 => Ok(Scalar::I4),
        48 => Ok(Scalar::I48),
        _ => Err(fault(format!("a narrow integer has 4 or 48 bits, found {bits}"))),
    }
}

pub(super) fn typed_tensor(tensor: &Tensor) -> Result<ir::Tensor, ir::Diagnostic> {
    converted(tensor, scalar(tensor.ty().element)?)
}

fn converted(tensor: &Tensor, scalar: Scalar) -> Result<ir::Tensor, ir::Diagnostic> {
    let ty = checked_type(scalar, tensor.shape())?;
    let bytes = convert(tensor, scalar).map_err(|why| fault(format!("the tensor {why}")))?;
    Ok(ir::Tensor::from_bytes(ty, bytes.into_owned()))
}

/// Any op checks its operands against the limits, and this one checks nothing else.
pub(super) fn checked_type(scalar: Scalar, shape: &[usize]) -> Result<ir::TensorType, ir::Diagnostic> {
    let ty = ir::TensorType::new(shape, scalar);
    ir::check_node(&ir::Op::Identity, &[&ty], &ty).map_err(fault)?;
    Ok(ty)
}

fn check_quantization(quantization: &Quantization, ty: &ir::TensorType) -> Result<(), String> {
    let Quantization { scales, zero_points, axis } = quantization;
    if ty.element.is_float() {
        return Err(format!("only integers can be quantized, found {ty}"));
    }
    let count = match *axis {
        Some(axis) => *ty.shape.get(axis).ok_or_else(|| format!("{ty} has no axis {axis}"))?,
        None => 1,
    };
    if [scales.len(), zero_points.len()] != [count; 2] {
        let found = format!("{} and {}", scales.len(), zero_points.len());
        return Err(format!("the numbers of scales and of zero points must be {count}, found {found}"));
    }
    if let Some(scale) = scales.iter().find(|scale| !(scale.is_finite() && **scale > 0.0)) {
        return Err(format!("a scale must be positive and finite, found {scale:?}"));
    }
    match zero_points.iter().find(|&&zero| ty.element.wrap(zero) != zero) {
        Some(zero) => Err(format!("the zero point {zero} is not a value of {}", ty.element)),
        None => Ok(()),
    }
}
