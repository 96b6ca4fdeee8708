//! Readers that turn a model file into a `Module`, as it was written, and the writer of `.tosa` files.

mod binary;
mod bytecode;
mod c_array;
mod flatbuffer;
mod mlir;
mod onnx;
mod tflite;
mod tosa;

pub use binary::{Binary, DataFiles, OperatorLabel, read_binary};
pub use c_array::model_in_c_array;
pub use mlir::{limits, parse};
pub use tosa::write_tosa;
