//! 32-bit RISC-V with multiplication: many registers, and no vectors.

use crate::backend::target::portable::scalar::Extension;

pub struct Rv32;

impl Extension for Rv32 {
    fn is_single_issue(&self) -> bool {
        true
    }
}
