//! Runs a program on calibration samples, compiled if there is a C compiler.

use std::cell::RefCell;
use std::sync::Arc;
use std::thread;

use rayon::prelude::*;
use tosaka_ir as ir;

use crate::model::source::Source;
use crate::program::signature::{Call, Signature, storage_element};
use crate::{CompileOptions, Diagnostic, Program, QuantizeOptions, Result, Weights, runner};

/// About how many bytes the inputs and outputs of the calls in one chunk take.
const CHUNK_BYTES: usize = 16 << 20;
const MOST_THREADS: usize = 8;

pub(super) struct Engine {
    pub program: Program,
    pub signature: Signature,
    runner: RefCell<runner::Engine>,
}

/// The outputs of several calls.
pub(super) struct Outputs<'a> {
    types: &'a [ir::TensorType],
    bytes: Vec<Vec<u8>>,
}

impl Engine {
    /// `program` may lack its rescales.
    pub fn new(
        source: &Arc<Source>,
        program: &ir::Program,
        options: &QuantizeOptions,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<Self> {
        let lowered =
            tosaka_passes::insert_rescales(program).map_err(|errors| source.error(errors))?.0.program;
        let program = Program::new(source.clone(), lowered, Vec::new());
        let threads = thread::available_parallelism().ok().map(|cores| cores.get().min(MOST_THREADS));
        let how = CompileOptions { weights: Weights::InFile, threads, ..Default::default() };
        let runner = runner::Engine::new(&program, &how, &options.build, Some(warnings))?.into();
        Ok(Self { signature: Signature::of(&program.ir), program, runner })
    }

    pub fn calls_at_once(&self) -> usize {
        let bytes: usize =
            self.signature.inputs.iter().chain(&self.signature.outputs).map(ir::TensorType::bytes).sum();
        (CHUNK_BYTES / bytes.max(1)).clamp(1, 1024)
    }

    /// Any state is reset before the first of the calls.
    pub fn run(&self, calls: Vec<Call>) -> Result<Outputs<'_>> {
        let mut runner = self.runner.borrow_mut();
        runner.reset();
        Ok(Outputs { types: &self.signature.outputs, bytes: runner.outputs(calls)?.0 })
    }
}

impl Outputs<'_> {
    /// The elements of each output of one call. Integers are converted as they are.
    pub fn of_call(&self, call: usize) -> Vec<Vec<f32>> {
        let elements = |(ty, bytes): (&ir::TensorType, &Vec<u8>)| {
            let bytes = &bytes[call * ty.bytes()..][..ty.bytes()];
            match ty.element {
                ir::Scalar::F32 => bytes.as_chunks().0.iter().copied().map(f32::from_le_bytes).collect(),
                ir::Scalar::I8 => bytes.iter().map(|&byte| f32::from(byte as i8)).collect(),
                ir::Scalar::I16 => {
                    bytes.as_chunks().0.iter().map(|&pair| i16::from_le_bytes(pair).into()).collect()
                }
                other => bytes
                    .chunks(other.bytes())
                    .map(|element| storage_element(other).to_f64(element) as f32)
                    .collect(),
            }
        };
        self.types.par_iter().zip(&self.bytes).map(elements).collect()
    }
}
