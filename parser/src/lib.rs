//! Readers that turn a model file into a `Module`, as it was written, and the writer of `.tosa` files.

mod binary;
mod bytecode;
mod flatbuffer;
mod mlir;
mod tflite;
mod tosa;

pub use binary::{Binary, OperatorLabel, read_binary};
pub use mlir::{limits, parse};
pub use tosa::write_tosa;
