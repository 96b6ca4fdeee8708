//! Counts the instructions and the stack of a model for Arm or RISC-V, on an emulated board.

use super::BuildOptions;
use super::driver::Mode;
use super::machine::Machine;
use crate::{Compiled, Result, Run, Tensor};

/// What one call of a model took under emulation. The same code and inputs always give the same figures.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Count {
    /// Emulated instructions, with the few that make the call. They are not cycles.
    pub instructions: u64,
    /// How far below its caller's stack the call wrote.
    pub stack_bytes: usize,
}

impl Compiled {
    /// Builds a model for an Arm or RISC-V target and runs it on an emulated board, so that the run has [`Run::counts`].
    ///
    /// A board has one core, on which the tasks of a split kernel run in turn.
    pub fn count(&self, options: &BuildOptions, inputs: &[Tensor]) -> Result<Run> {
        self.build_for(Machine::counting(self.running_target())?, options, Mode::Plain, None)?.run(inputs)
    }
}
