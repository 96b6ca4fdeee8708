//! Runs two programs in step, compiled or interpreted.

use tosaka_ir as ir;

use super::CompareOptions;
use crate::program::signature::{Signature, storage_type};
use crate::{
    CompileOptions, Diagnostic, Error, ErrorKind, Instance, Program, Result, Severity, Target, Tensor,
};

pub(super) struct Engines<'a>([Engine<'a>; 2]);

enum Engine<'a> {
    Compiled(Box<Instance>),
    Interpreted(&'a Program, ir::Interpreter<'a>),
}

impl<'a> Engines<'a> {
    pub fn new(
        programs: [&'a Program; 2],
        options: &CompareOptions,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<Self> {
        let interpreted = || Self(programs.map(|it| Engine::Interpreted(it, ir::Interpreter::new(&it.ir))));
        if options.interpret {
            return Ok(interpreted());
        }
        // Optimising a program here would repeat the very rewrite that the other may be there to check.
        let target = options.target.unwrap_or_else(Target::native);
        let how = CompileOptions { target, lowering_only: true, ..Default::default() };
        let load =
            |program: &Program| Ok(Engine::Compiled(program.compile(&how)?.load(&options.build)?.into()));
        let loaded: Result<_> = load(programs[0]).and_then(|a| Ok([a, load(programs[1])?]));
        match loaded {
            Err(error) if error.kind() == ErrorKind::NoCompiler && options.target.is_none() => {
                let message = format!("{}; using the interpreter, which is much slower", error.message());
                warnings.push(Diagnostic::new(Severity::Warning, message));
                Ok(interpreted())
            }
            loaded => loaded.map(Self),
        }
    }

    /// Each program's outputs, or why it stopped. A stop leaves state half written, so both then start afresh.
    pub fn run(&mut self, inputs: &[Vec<Tensor>; 2]) -> Result<[Result<Vec<Tensor>>; 2]> {
        let outcomes = [0, 1].map(|side| self.0[side].run(&inputs[side]));
        for error in outcomes.iter().filter_map(|outcome| outcome.as_ref().err()) {
            if error.kind() != ErrorKind::Run {
                return Err(error.clone());
            }
            self.0.iter_mut().for_each(Engine::reset);
        }
        Ok(outcomes)
    }
}

impl Engine<'_> {
    fn run(&mut self, inputs: &[Tensor]) -> Result<Vec<Tensor>> {
        let (program, interpreter) = match self {
            Self::Compiled(instance) => return Ok(instance.run(inputs)?.outputs),
            Self::Interpreted(program, interpreter) => (program, interpreter),
        };
        let signature = Signature::of(&program.ir);
        let call = signature.calls(inputs)?.concat();
        let inputs = signature.inputs.iter().zip(call);
        let inputs =
            Vec::from_iter(inputs.map(|(ty, bytes)| ir::Tensor::from_bytes(ty.clone(), bytes.into_owned())));
        let results = interpreter.run(&inputs);
        let results =
            results.map_err(|error| Error::of(ErrorKind::Run, program.source.locate(vec![error])))?;
        results
            .iter()
            .map(|result| Tensor::from_bytes(storage_type(result.ty()), result.to_bytes()))
            .collect()
    }

    fn reset(&mut self) {
        match self {
            Self::Compiled(instance) => instance.reset(),
            Self::Interpreted(_, interpreter) => interpreter.reset(),
        }
    }
}
