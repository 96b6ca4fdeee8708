//! Files as people save them, files that are damaged, and files that are huge.

mod damaged;
mod large;
mod onnx;
mod tflite;
mod variants;
mod wrong_files;

use tosaka::{Model, Program, ProgramOptions, Result};

const ARRAYS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/robustness/arrays");

fn program(file: impl Into<Vec<u8>>) -> Result<Program> {
    Model::load("model.mlir", file)?.program(&ProgramOptions::default())
}

#[track_caller]
fn refused<T>(outcome: Result<T>, phrase: &str) {
    let Err(error) = outcome else { panic!("accepted, where the error was to be: {phrase}") };
    assert!(error.to_string().contains(phrase), "{error}");
}
