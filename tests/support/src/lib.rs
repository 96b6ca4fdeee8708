//! What the integration tests and the fuzzers share: building, running and comparing models.

pub mod browser;
pub mod c;
pub mod cpus;
pub mod cross;
pub mod properties;
pub mod rust;
mod tensors;

pub use tensors::{arrays_named, check_same, input_sets};

/// The program of a valid model in MLIR text, with the default options.
pub fn program(text: &str) -> tosaka::Program {
    let model = tosaka::Model::load("model.mlir", text).unwrap();
    model.program(&tosaka::ProgramOptions::default()).unwrap()
}
