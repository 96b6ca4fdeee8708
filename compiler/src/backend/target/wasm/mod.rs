//! The vocabulary in WebAssembly's 128-bit SIMD.

mod target;

pub use target::SIMD128;

use super::OneLane as Wasm;
