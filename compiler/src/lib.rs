//! A compiler from quantized neural networks to fast, bit-exact, self-contained kernels.
//!
//! A [`Model`] is MLIR as it was written. Choosing its function and input shapes gives a [`Program`],
//! which can be interpreted, optimised, printed, or compiled to source files in memory. The library never
//! prints or exits, and only building, running and profiling compiled code touch files or start processes.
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

mod attributes;
mod backend;
mod builder;
mod compile;
mod convert;
mod costs;
mod diagnostic;
mod dot;
mod error;
mod explanation;
mod graph;
mod legalize;
mod lit;
mod model;
mod npy;
mod npz;
mod optimize;
mod pass;
mod port;
mod program;
mod quantize;
mod real;
mod recursion;
mod report;
mod runner;
mod signature;
mod source;
mod tensor;

pub use attributes::{Attribute, Attributes};
pub use backend::{Arithmetic, Goal, Target, Weights};
pub use builder::{Builder, Op, Value};
pub use compile::*;
pub use costs::{Costs, OpInfo, OperandInfo};
pub use diagnostic::{Diagnostic, Location, Severity};
pub use error::{Error, ErrorKind, Result};
pub use explanation::{Decision, Explanation, Form, Outcome, SourceOp, Stop};
pub use graph::{Graph, Node, ValueInfo, Variable};
// These serve the command's `lit` tests, and are no part of the library's interface.
#[doc(hidden)]
pub use lit::{Chunk, Unexpected};
pub use model::{Model, ProgramOptions, Rounding, Syntax};
pub use optimize::OptimizeOptions;
pub use pass::Pass;
pub use port::{Port, Quantization};
pub use program::Program;
pub use quantize::{
    Accuracy, Activations, Io, LayerAccuracy, OutputAccuracy, Progress, QuantizeOptions, QuantizeStep,
    Quantized, Refinement, Samples, Stack,
};
pub use report::*;
pub use runner::*;
pub use signature::Run;
pub use tensor::{Element, ElementType, Tensor, TensorType};

const _: () = {
    const fn shared_between_threads<T: Send + Sync + std::fmt::Debug>() {}
    shared_between_threads::<(Model, Program, Tensor, Error, Pass, Explanation, Quantized, Stack)>();
    shared_between_threads::<(Builder, Op, Value, Graph, Node, ValueInfo, Attributes, OpInfo)>();
    shared_between_threads::<(Compiled, Executable, Run, Profile)>();
    shared_between_threads::<(ProgramOptions, OptimizeOptions, QuantizeOptions, CompileOptions, BuildOptions)>(
    );
};

#[cfg(doctest)]
#[doc = include_str!("../../docs/library.md")]
mod manual {}
