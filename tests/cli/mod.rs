//! The command line, used as a person would use it.

mod cache;
mod chips;
mod choices;
mod compare;
mod conformance;
mod cutting;
pub mod desk;
mod edges;
mod help;
mod json;
mod killed;
mod memory;
mod models;
mod modules;
mod onnx;
mod overwriting;
mod quantize;
mod running;
mod streams;
mod terminal;
mod tools;
mod writing;

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

use desk::*;
use serde_json::json;
use tosaka::Tensor;
