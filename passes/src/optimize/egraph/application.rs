//! The record of a rule at work, from which explanations are made.

use std::ops::Range;
use std::sync::Arc;

use egg::{PatternAst, Subst};

use super::Term;

/// One match that a rule acted on.
pub(crate) struct Application {
    pub rule: &'static str,
    pub pattern: Arc<PatternAst<Term>>,
    pub subst: Subst,
    /// The e-nodes that it added. If there are none, it merged two existing classes.
    pub made: Range<usize>,
}
