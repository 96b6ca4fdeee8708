//! What kernels of every kind are made of: tiles, windows, and the evaluation of a formula on them.

pub mod epilogue;
pub mod evaluator;
pub mod rates;
pub mod step;
pub mod tile;
pub mod window;
