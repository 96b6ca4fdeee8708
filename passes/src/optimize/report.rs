//! What the optimizer did.

use std::collections::BTreeMap;

use crate::Decision;

/// Totals over all the blocks of a program.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Report {
    /// How many equalities each rule found, by its name.
    pub applied: BTreeMap<&'static str, usize>,
    /// How many of the chosen forms each rule made, by its name.
    pub chosen: BTreeMap<&'static str, usize>,
    /// How many ops were computed at compile time.
    pub folded: usize,
    /// The cost of the result, with each region counted once.
    pub cost: u64,
    /// How many e-nodes saturation ended with.
    pub nodes: usize,
    pub stop: Stop,
    /// In the order of the text, if [`crate::Options::explain`] asks for them.
    pub decisions: Vec<Decision>,
}

/// Why saturation ended. Reaching a budget can make the result slower, but never wrong or illegal.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stop {
    /// No rule had anything left to add.
    #[default]
    Saturated,
    IterationBudget,
    SizeBudget,
}
