//! Fits a caller's arrays to a program's inputs and outputs, for the interpreter and compiled code alike.

use std::borrow::Cow;
use std::time::Duration;

use tosaka_ir::{self as ir, Scalar};

use crate::tensor::convert::convert;
use crate::{Count, Diagnostic, ElementType, Error, ErrorKind, Port, Result, Severity, Tensor, TensorType};

/// What came of running a model.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Run {
    /// The model's outputs, stacked if its inputs were.
    pub outputs: Vec<Tensor>,
    /// How long each call of the model took. There are several if the inputs were stacked. Under
    /// emulation they are zero.
    pub times: Vec<Duration>,
    /// What each call took on an emulated board, if it ran on one. See [`Compiled::count`](crate::Compiled::count).
    pub counts: Vec<Count>,
}

/// The bytes of each input for one call of the model.
pub(crate) type Call<'a> = Vec<Cow<'a, [u8]>>;

#[derive(Clone, Debug)]
pub(crate) struct Signature {
    pub inputs: Vec<ir::TensorType>,
    pub outputs: Vec<ir::TensorType>,
    input_ports: Vec<Port>,
}

impl Signature {
    pub fn of(program: &ir::Program) -> Self {
        let graph = &program.graph;
        let types = |values: &[ir::Value]| values.iter().map(|&value| graph.ty(value).clone()).collect();
        let input_ports = program.inputs.iter().map(Port::of).collect();
        Self { inputs: types(graph.inputs()), outputs: types(&graph.outputs), input_ports }
    }

    /// Checks `given`, converts it to the inputs' types, and cuts it into calls of the model.
    pub fn calls<'a>(&self, given: &'a [Tensor]) -> Result<Vec<Call<'a>>> {
        let mut calls = vec![Call::new(); self.count_calls(given)?];
        for (index, (ty, tensor)) in self.inputs.iter().zip(given).enumerate() {
            let bytes = convert(tensor, ty.element).map_err(|why| self.misfit(index, why, None))?;
            for (position, call) in calls.iter_mut().enumerate() {
                let part = position * ty.bytes()..(position + 1) * ty.bytes();
                call.push(match &bytes {
                    Cow::Borrowed(bytes) => Cow::Borrowed(&bytes[part]),
                    Cow::Owned(bytes) => Cow::Owned(bytes[part].to_vec()),
                });
            }
        }
        Ok(calls)
    }

    /// Makes tensors of each output's bytes from all the calls that took `times`.
    pub fn stack(&self, outputs: Vec<Vec<u8>>, times: Vec<Duration>) -> Result<Run> {
        let stack = |(ty, bytes)| {
            let mut ty = storage_type(ty);
            match ty.shape.first_mut() {
                _ if times.len() == 1 => {}
                Some(first @ 1) => *first = times.len(),
                _ => ty.shape.insert(0, times.len()),
            }
            Tensor::from_bytes(ty, bytes)
        };
        let outputs = self.outputs.iter().zip(outputs).map(stack).collect::<Result<_>>()?;
        Ok(Run { outputs, times, counts: Vec::new() })
    }

    fn count_calls(&self, given: &[Tensor]) -> Result<usize> {
        if given.len() != self.inputs.len() {
            return Err(Error::new(ErrorKind::Data, self.wrong_count(given.len())));
        }
        let mut first = None;
        for (index, (ty, tensor)) in self.inputs.iter().zip(given).enumerate() {
            let count = count_stacked(ty, tensor)
                .map_err(|why| self.misfit(index, why, self.advice_on_floats(index, tensor)))?;
            let expected = *first.get_or_insert(count);
            if count != expected {
                let why = format!("is a stack of {count}, but input 0 is a stack of {expected}");
                return Err(self.misfit(index, why, None));
            }
        }
        Ok(first.unwrap_or(1))
    }

    fn wrong_count(&self, found: usize) -> String {
        let describe = |(ty, port): (_, &Port)| format!("{}{}", storage_type(ty), port.names());
        let types: Vec<String> = self.inputs.iter().zip(&self.input_ports).map(describe).collect();
        match types.len() {
            0 => format!("the model takes no inputs, but got {found}"),
            1 => format!("the model takes 1 input ({}), but got {found}", types[0]),
            count => format!("the model takes {count} inputs ({}), but got {found}", types.join(", ")),
        }
    }

    pub fn misfit(&self, index: usize, why: String, help: Option<String>) -> Error {
        let message = format!("input {index}{} {why}", self.input_ports[index].names());
        let error = Diagnostic { help, ..Diagnostic::new(Severity::Error, message) };
        Error::of(ErrorKind::Input(index), vec![error])
    }

    fn advice_on_floats(&self, index: usize, given: &Tensor) -> Option<String> {
        let is_needed = given.ty().element.is_float() && !self.inputs[index].element.is_float();
        is_needed.then(|| match &self.input_ports[index].quantization {
            Some(quantization) => format!("--real quantizes floats for this input, which has {quantization}"),
            None => "the model gives this input no scale, so floats cannot be quantized for it".into(),
        })
    }
}

/// How many tensors of type `ty` are in `tensor`.
fn count_stacked(ty: &ir::TensorType, tensor: &Tensor) -> Result<usize, String> {
    let (expected, found) = (storage_type(ty), tensor.ty());
    let count = match (&expected.shape[..], &found.shape[..]) {
        (expected, found) if expected == found => Some(1),
        ([1, expected @ ..], [count, found @ ..]) if expected == found && *count > 0 => Some(*count),
        _ => None,
    };
    // Between reals and a quantized model's integers lies a scale, which no conversion may guess.
    let wrong = match (count, expected.element.is_float() == found.element.is_float()) {
        (Some(count), true) => return Ok(count),
        (Some(_), false) => "dtype",
        (None, true) => "shape",
        (None, false) => "dtype and shape",
    };
    Err(format!("has the wrong {wrong}: expected {expected}, found {found}"))
}

pub(crate) fn storage_type(ty: &ir::TensorType) -> TensorType {
    TensorType::new(storage_element(ty.element), &ty.shape)
}

pub(crate) fn storage_element(scalar: Scalar) -> ElementType {
    match scalar {
        Scalar::Bool => ElementType::Bool,
        Scalar::I4 | Scalar::I8 => ElementType::I8,
        Scalar::I16 => ElementType::I16,
        Scalar::I32 => ElementType::I32,
        Scalar::I48 | Scalar::I64 => ElementType::I64,
        Scalar::U8 => ElementType::U8,
        Scalar::U16 => ElementType::U16,
        Scalar::F16 => ElementType::F16,
        Scalar::F32 => ElementType::F32,
        Scalar::F64 => ElementType::F64,
    }
}
