//! Ways around the limits of a chip. Each rule applies only to an op that is illegal as it stands, and gives ops that
//! are legal or nearer to it, so they compose and come to an end.
//!
//! A target only says yes or no to an op, so a rule finds out what it allows by asking about candidates.

pub(crate) mod convolution;
pub(crate) mod movement;
pub(crate) mod pool;
pub(crate) mod rank;
pub(crate) mod reduction;
mod taps;

/// The largest kernel and stride that a target is asked about, beside an op's own.
const MOST_PROBED: usize = 16;

/// Whether `rule` is one of these, and so has nothing to do while every op of its kinds is legal.
pub(crate) fn contains(rule: &crate::Rule) -> bool {
    let all = [convolution::RULES, movement::RULES, pool::RULES, rank::RULES, reduction::RULES];
    all.into_iter().flatten().any(|own| own.name == rule.name)
}
