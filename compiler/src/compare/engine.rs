//! Runs two programs in step, compiled or interpreted.

use super::CompareOptions;
use crate::runner::Engine;
use crate::{CompileOptions, Diagnostic, ErrorKind, Program, Result, Target, Tensor};

pub(super) struct Engines([Engine; 2]);

impl Engines {
    pub fn new(
        programs: [&Program; 2],
        options: &CompareOptions,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<Self> {
        if options.interpret {
            return Ok(Self(programs.map(Engine::interpreting)));
        }
        // Optimising a program here would repeat the very rewrite that the other may be there to check.
        let target = options.target.unwrap_or_else(Target::native);
        let how = CompileOptions { target, lowering_only: true, ..Default::default() };
        let mut load = |program| {
            Engine::new(program, &how, &options.build, options.target.is_none().then_some(&mut *warnings))
        };
        Ok(Self([load(programs[0])?, load(programs[1])?]))
    }

    /// Each program's outputs, or why it stopped. A stop leaves state half written, so both then start afresh.
    pub fn run(&mut self, inputs: &[Vec<Tensor>; 2]) -> Result<[Result<Vec<Tensor>>; 2]> {
        let outcomes: [Result<_>; 2] = [0, 1].map(|side| Ok(self.0[side].run(&inputs[side])?.outputs));
        for error in outcomes.iter().filter_map(|outcome| outcome.as_ref().err()) {
            if error.kind() != ErrorKind::Run {
                return Err(error.clone());
            }
            self.0.iter_mut().for_each(Engine::reset);
        }
        Ok(outcomes)
    }
}
