//! Readers that turn a model file into a `Module`, as it was written.

mod flatbuffer;
mod mlir;

pub use mlir::{limits, parse};
