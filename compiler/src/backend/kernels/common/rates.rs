//! What a target takes for the work around its dot products, in cycles.

use tosaka_ir::Scalar;

use crate::backend::target::Isa;

/// Calling a kernel and setting up its loops.
pub const KERNEL_CYCLES: f64 = 30.0;

#[derive(Clone, Copy)]
pub struct Rates {
    /// A simple instruction.
    pub instruction: f64,
    /// Reading or writing a byte: in the second-level cache, or else by the instructions that do it.
    pub byte: f64,
    /// An iteration of a loop that moves or multiplies one element.
    pub scalar_iteration: f64,
    /// Whether cycles are a count of instructions.
    pub is_single_issue: bool,
}

impl Rates {
    pub fn of(isa: &dyn Isa) -> Self {
        if isa.is_single_issue() {
            // A word, or a vector of bytes that widen to 32-bit lanes, takes one instruction.
            return Self { instruction: 1.0, byte: 0.25, scalar_iteration: 5.0, is_single_issue: true };
        }
        let instruction = isa.product(Scalar::I8, Scalar::I8, Scalar::I32).timing.simple;
        Self { instruction, byte: 1.0 / 32.0, scalar_iteration: 1.2, is_single_issue: false }
    }

    /// Waiting for so many bytes that a kernel's own instructions read or write.
    pub fn waiting_for(self, bytes: usize) -> f64 {
        if self.is_single_issue { 0.0 } else { bytes as f64 * self.byte }
    }
}
