//! Rules that hold for real numbers, but change how floats round.
//!
//! Every compilation folds constants into weights, since a convolution's sums have no fixed rounding anyway. The
//! other rules only prepare a model for [quantization](crate::ptq).

pub(super) mod affine;
mod chain;
mod spellings;

use super::algebra::EXTREMUM_TO_CLAMP;
use crate::Rule;

/// The rules that only the quantizer runs.
pub fn own_rules() -> impl Iterator<Item = &'static Rule> {
    spellings::RULES.iter().chain([&affine::MERGE_AFFINE])
}

/// The rules that prepare a model for quantization, in the order in which they are applied.
pub(crate) fn rules() -> impl Iterator<Item = &'static Rule> {
    [&[EXTREMUM_TO_CLAMP], spellings::RULES, affine::RULES, &[affine::MERGE_AFFINE]].into_iter().flatten()
}
