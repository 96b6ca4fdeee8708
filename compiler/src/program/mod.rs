//! A verified function with static shapes.

pub mod attributes;
mod dot;
pub mod graph;
pub mod port;
pub mod signature;

use std::borrow::Cow;
use std::fmt;
use std::ops::RangeInclusive;
use std::sync::Arc;
use std::time::{Duration, Instant};

use tosaka_ir as ir;

use crate::model::source::Source;
use crate::{Diagnostic, Error, ErrorKind, Model, Port, Result, Run, Syntax, Tensor, TensorType};
use signature::{Call, Signature, storage_type};

/// One function as TOSA 1.0, verified and with every shape known.
///
/// It comes from [`Model::program`] or from a [`Builder`](crate::Builder).
#[derive(Clone)]
pub struct Program {
    pub(crate) source: Arc<Source>,
    pub(crate) ir: ir::Program,
    warnings: Vec<Diagnostic>,
}

impl Program {
    pub(crate) fn new(source: Arc<Source>, ir: ir::Program, warnings: Vec<Diagnostic>) -> Self {
        Self { source, ir, warnings }
    }

    /// The warnings and notes that came of making this program.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }

    /// The types of the inputs, in order.
    pub fn inputs(&self) -> Vec<TensorType> {
        Signature::of(&self.ir).inputs.iter().map(storage_type).collect()
    }

    /// The values that each input may hold, unless it is a float. An `i4` has fewer than its storage.
    pub fn input_ranges(&self) -> Vec<Option<RangeInclusive<i64>>> {
        let range = |scalar: ir::Scalar| (!scalar.is_float()).then(|| scalar.min_int()..=scalar.max_int());
        Signature::of(&self.ir).inputs.iter().map(|ty| range(ty.element)).collect()
    }

    /// The types of the outputs, in order.
    pub fn outputs(&self) -> Vec<TensorType> {
        Signature::of(&self.ir).outputs.iter().map(storage_type).collect()
    }

    /// The names, scales and zero points of the inputs, in order.
    pub fn input_ports(&self) -> Vec<Port> {
        self.ir.inputs.iter().map(Port::of).collect()
    }

    /// The names, scales and zero points of the outputs, in order.
    pub fn output_ports(&self) -> Vec<Port> {
        let locate = self.source.locator();
        let port = |port: &ir::Port| Port {
            location: port.layer.as_ref().and_then(|&(_, location)| locate(location)),
            ..Port::of(port)
        };
        self.ir.outputs.iter().map(port).collect()
    }

    /// Whether one call can leave something behind for the next.
    pub fn has_state(&self) -> bool {
        !self.ir.variables.is_empty()
    }

    /// The same program, except that every call starts from the first state.
    pub fn resetting_state(&self) -> Self {
        Self { ir: self.ir.resetting(), ..self.clone() }
    }

    /// Fails as a run on `inputs` would if they do not fit, without the wait for a build.
    pub fn check_inputs(&self, inputs: &[Tensor]) -> Result<()> {
        Signature::of(&self.ir).calls(inputs).map(drop)
    }

    /// Prints the program as standard TOSA 1.0.
    pub fn to_text(&self, syntax: Syntax) -> String {
        syntax.print(&ir::export(&self.ir))
    }

    /// The contents of a `.tosa` file: the program as a TOSA 1.0 FlatBuffer.
    ///
    /// The format has no scales, and no unsigned types: an unsigned input or output becomes the signed one with
    /// the same bits. A program with `i64` is marked as of the draft of TOSA 1.1, which adds that type.
    /// Fails on what TOSA lacks, such as `f64` and the casts of the quant dialect.
    pub fn to_tosa(&self) -> Result<Vec<u8>> {
        tosaka_parser::write_tosa(&self.ir).map_err(|error| self.source.error(vec![error]))
    }

    /// A model with this program as its only function, as for [`Model::quantize`].
    pub fn to_model(&self) -> Model {
        Model { source: self.source.clone(), module: ir::export(&self.ir) }
    }

    /// Computes the outputs op by op, exactly as the TOSA specification says. It is slow.
    ///
    /// Inputs whose first extent is 1 may be given stacked along that axis. The model is then called once
    /// for each, keeping its state from one call to the next, and the outputs are stacked alike.
    pub fn interpret(&self, inputs: &[Tensor]) -> Result<Run> {
        let signature = Signature::of(&self.ir);
        let (outputs, times) = self.interpret_calls(signature.calls(inputs)?, &mut self.first_state())?;
        signature.stack(outputs, times)
    }

    /// The value of each variable before any call.
    pub(crate) fn first_state(&self) -> Vec<ir::Tensor> {
        ir::Interpreter::new(&self.ir).state()
    }

    /// For each output, its bytes from every call; and the time of each call.
    pub(crate) fn interpret_calls(
        &self,
        calls: Vec<Call>,
        state: &mut Vec<ir::Tensor>,
    ) -> Result<(Vec<Vec<u8>>, Vec<Duration>)> {
        let signature = Signature::of(&self.ir);
        let mut interpreter = ir::Interpreter::resume(&self.ir, state.clone());
        let (mut outputs, mut times) = (vec![Vec::new(); signature.outputs.len()], Vec::new());
        for call in calls {
            let tensor = |(ty, bytes): (&ir::TensorType, Cow<[u8]>)| {
                ir::Tensor::from_bytes(ty.clone(), bytes.into_owned())
            };
            let inputs: Vec<_> = signature.inputs.iter().zip(call).map(tensor).collect();
            let start = Instant::now();
            let results = interpreter
                .run(&inputs)
                .map_err(|error| Error::of(ErrorKind::Run, self.source.locate(vec![error])))?;
            times.push(start.elapsed());
            outputs.iter_mut().zip(results).for_each(|(bytes, result)| bytes.extend(result.to_bytes()));
        }
        *state = interpreter.state();
        Ok((outputs, times))
    }
}

impl fmt::Debug for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Program")
            .field("source", &self.source)
            .field("inputs", &self.inputs())
            .field("outputs", &self.outputs())
            .finish_non_exhaustive()
    }
}
