//! A compiler from quantized neural networks to fast, bit-exact, self-contained kernels.
//!
//! A [`Model`] is a `.tflite`, `.tosa` or MLIR file as it was written. Choosing its function and input shapes gives a
//! [`Program`], and so does a [`Builder`]. The library never prints or exits, and its errors are [values](Error).
//!
//! | To | Call |
//! | --- | --- |
//! | Read a program's ops | [`Program::graph`] |
//! | Rewrite it into the ops of your hardware | [`Program::optimize`], with a [`Chip`] or your [`Costs`], and any [`Rewrite`]s |
//! | Get the specification's answers | [`Program::interpret`] |
//! | Get C or Rust, in memory | [`Program::compile`] |
//! | Run that many times in this process | [`Compiled::load`] |
//! | Compile a model into a crate, from `build.rs` | [`compile_for_cargo`] |
//! | Make an integer model of a float one | [`Model::quantize`] |
//! | Tell how far apart two programs are | [`Program::compare`] |
//! | Describe a compilation as a page | [`Program::report`] |
//!
//! ```
//! use tosaka::{Model, ProgramOptions, Tensor};
//!
//! let text = "func.func @main(%x: tensor<3xi32>) -> tensor<3xi32> {
//!     %y = tosa.add %x, %x : (tensor<3xi32>, tensor<3xi32>) -> tensor<3xi32>
//!     return %y : tensor<3xi32>
//! }";
//! let program = Model::load("double.mlir", text)?.program(&ProgramOptions::default())?;
//! let run = program.interpret(&[Tensor::from_slice(&[3], &[1, 2, 3])?])?;
//! assert_eq!(run.outputs[0].to_vec::<i32>(), Some(vec![2, 4, 6]));
//! # Ok::<(), tosaka::Error>(())
//! ```

#![warn(missing_docs)]

mod backend;
mod builder;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
mod compare;
mod compile;
mod diagnostic;
mod error;
mod files;
mod large_stack;
mod lit;
mod model;
mod optimize;
mod program;
mod quantize;
mod report;
mod runner;
mod tensor;

pub use backend::{Arithmetic, Goal, Language, Method, Target, Weights};
pub use builder::rewrite::{Matched, Rewrite, Site};
pub use builder::{Builder, Op, Value};
pub use compare::{CompareOptions, Comparison, Distance, LayerComparison, OutputComparison, Stops, Verdict};
pub use compile::{
    CargoOptions, CargoOutput, CompileOptions, Compiled, CompiledFamily, Member, SourceFile,
    compile_for_cargo,
};
pub use diagnostic::{Diagnostic, Location, Severity};
pub use error::{Error, ErrorKind, Result};
// What is hidden serves the command, and is no part of the library's interface.
#[doc(hidden)]
pub use files::scratch::ScratchFolder;
#[doc(hidden)]
pub use lit::{Chunk, Unexpected};
pub use model::conformance::ConformanceOptions;
pub use model::optimize::Optimized;
pub use model::pass::Pass;
pub use model::{Model, ProgramOptions, Rounding, Syntax};
pub use optimize::OptimizeOptions;
pub use optimize::chip::Chip;
pub use optimize::costs::{Costs, OpInfo, OperandInfo};
pub use optimize::explanation::{Decision, Explanation, Form, Outcome, SourceOp, Stop};
pub use program::Program;
pub use program::attributes::{Attribute, Attributes};
pub use program::graph::{Graph, Node, ValueInfo, Variable};
pub use program::port::{Labels, Normalization, Port, Quantization};
pub use program::signature::Run;
pub use quantize::{
    Accuracy, Activations, Io, LayerAccuracy, OutputAccuracy, PartAccuracy, Precision, Progress,
    QuantizeOptions, QuantizeStep, Quantized, Refinement, Samples, Stack,
};
pub use report::{Report, ReportOptions};
pub use runner::{BenchOptions, BuildOptions, Count, Executable, Instance, Layer, Profile, Timing};
pub use tensor::{Element, ElementType, Tensor, TensorType};

const _: () = {
    const fn shared_between_threads<T: Send + Sync + std::fmt::Debug>() {}
    shared_between_threads::<(Model, Program, Tensor, Error, Pass, Explanation, Quantized, Stack)>();
    shared_between_threads::<(Builder, Op, Value, Graph, Node, ValueInfo, Attributes, OpInfo)>();
    shared_between_threads::<(Compiled, Executable, Instance, Run, Profile, Report)>();
    shared_between_threads::<(ProgramOptions, OptimizeOptions, QuantizeOptions, CompileOptions)>();
    shared_between_threads::<(BuildOptions, BenchOptions, ReportOptions, CargoOptions)>();
    shared_between_threads::<(CompareOptions, Comparison, Chip, Rewrite, Optimized)>();
};

#[cfg(doctest)]
#[doc = include_str!("../../docs/library.md")]
mod manual {}
