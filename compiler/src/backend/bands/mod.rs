//! Running several kernels in alternation, one band of rows at a time, so that their tensors need not exist whole.

mod axis;
pub mod cache;
pub mod interleave;
pub mod kernel;
