//! The rules that prepare a float model for [quantization](crate::ptq).
//!
//! They hold for real numbers, but change how floats round, so nothing that compiles a model uses them.

mod affine;
mod chain;
mod spellings;

use crate::Rule;

/// The float rules, in the order in which they are applied.
pub fn rules() -> impl Iterator<Item = &'static Rule> {
    [spellings::RULES, affine::RULES].into_iter().flatten()
}
