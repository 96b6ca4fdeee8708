//! The `portable` target: plain C or Rust for any machine.

pub mod bare_core;
pub mod scalar;

use scalar::OneLane;

use super::description::{Architecture, CSupport, Description, MOST_BYTES_64_BIT, RustSupport};
use crate::backend::code::MemoryPolicy;

pub static PORTABLE: Description = Description {
    name: "portable",
    isa: &OneLane,
    architecture: &ARCHITECTURE,
    without_matrix_unit: None,
    emulation: None,
};

const ARCHITECTURE: Architecture = Architecture {
    runs_here: |_| true,
    // The emitted code also checks the limit of the machine that it is compiled for.
    most_bytes: MOST_BYTES_64_BIT,
    memory_policy: MemoryPolicy::Ample,
    constant_alignment: size_of::<i64>(),
    c: |_| CSupport::default(),
    rust: Some(RustSupport::PLAIN),
};
