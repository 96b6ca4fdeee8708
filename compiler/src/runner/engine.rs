//! Runs a program in this process: as compiled code, or where that cannot be had, in the interpreter.

use std::time::Duration;

use tosaka_ir as ir;

use super::{BuildOptions, Instance};
use crate::program::signature::{Call, Signature};
use crate::{CompileOptions, Diagnostic, ErrorKind, Program, Result, Run, Severity, Tensor};

/// A program with its state, which lasts from one run to the next.
pub struct Engine(Kind);

enum Kind {
    Compiled(Box<Instance>),
    /// With the values of its variables.
    Interpreted(Box<Program>, Vec<ir::Tensor>),
}

impl Engine {
    /// With no C compiler, it interprets if there are `warnings` to say so in, and otherwise fails.
    pub fn new(
        program: &Program,
        options: &CompileOptions,
        build: &BuildOptions,
        warnings: Option<&mut Vec<Diagnostic>>,
    ) -> Result<Self> {
        match (program.compile(options)?.load(build), warnings) {
            (Err(error), Some(warnings)) if error.kind() == ErrorKind::NoCompiler => {
                let message = format!("{}; using the interpreter, which is much slower", error.message());
                let warning = Diagnostic::new(Severity::Warning, message);
                warnings.extend(Some(warning).filter(|warning| !warnings.contains(warning)));
                Ok(Self::interpreting(program))
            }
            (loaded, _) => Ok(Self(Kind::Compiled(loaded?.into()))),
        }
    }

    /// One that needs no compiler.
    pub fn interpreting(program: &Program) -> Self {
        Self(Kind::Interpreted(program.clone().into(), program.first_state()))
    }

    /// Whether it runs compiled code.
    #[cfg(feature = "cli")]
    pub fn is_compiled(&self) -> bool {
        matches!(self.0, Kind::Compiled(_))
    }

    /// Makes more engines for the same code, each in its first state, also while this one runs.
    #[cfg(feature = "cli")]
    pub fn factory(&self) -> Box<dyn Fn() -> Result<Self> + Send + Sync> {
        match &self.0 {
            Kind::Compiled(instance) => {
                let new = instance.factory();
                Box::new(move || Ok(Self(Kind::Compiled(new()?.into()))))
            }
            Kind::Interpreted(program, _) => {
                let program = program.clone();
                Box::new(move || Ok(Self::interpreting(&program)))
            }
        }
    }

    /// A short way for inputs of exactly the model's types. Where it is `None`, nothing has run.
    #[cfg(feature = "cli")]
    pub fn run_bytes(&mut self, inputs: &[&[u8]]) -> Option<Result<Vec<Vec<u8>>>> {
        let Kind::Compiled(instance) = &mut self.0 else { return None };
        instance.run_bytes(inputs)
    }

    /// As [`Instance::run`].
    pub fn run(&mut self, inputs: &[Tensor]) -> Result<Run> {
        match &mut self.0 {
            Kind::Compiled(instance) => instance.run(inputs),
            Kind::Interpreted(program, state) => {
                let signature = Signature::of(&program.ir);
                let (outputs, times) = program.interpret_calls(signature.calls(inputs)?, state)?;
                signature.stack(outputs, times)
            }
        }
    }

    /// For each output its bytes from every call, and how long each call took.
    pub(crate) fn outputs(&mut self, calls: Vec<Call>) -> Result<(Vec<Vec<u8>>, Vec<Duration>)> {
        match &mut self.0 {
            Kind::Compiled(instance) => instance.outputs(calls),
            Kind::Interpreted(program, state) => program.interpret_calls(calls, state),
        }
    }

    /// Gives the state its first values.
    pub fn reset(&mut self) {
        match &mut self.0 {
            Kind::Compiled(instance) => instance.reset(),
            Kind::Interpreted(program, state) => *state = program.first_state(),
        }
    }
}
