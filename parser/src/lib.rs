//! Readers that turn a model file into a `Module`, as it was written.

mod binary;
mod flatbuffer;
mod mlir;
mod tflite;
mod tosa;

pub use binary::{Binary, OperatorLabel, read_binary};
pub use mlir::{limits, parse};
