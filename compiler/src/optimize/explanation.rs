//! What the optimiser did, as data and as text.

use std::collections::BTreeMap;
use std::fmt;

use tosaka_passes as passes;

use super::short_name;
use crate::Location;
use crate::model::source::Source;

/// Why [`Program::explain`](crate::Program::explain) gave the program that it did. It displays as a report.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Explanation {
    /// What became of the ops, in the order of the text. Constants, control flow and variables have none.
    pub decisions: Vec<Decision>,
    /// The cost of the result, with each branch and loop body counted once.
    pub cost: u64,
    /// Why no more rules were applied.
    pub stop: Stop,
    /// How many equalities each rule found, whether or not they were used.
    pub(crate) found: BTreeMap<&'static str, usize>,
}

/// What became of one op, and of those that were merged into it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Decision {
    /// The ops as they were, with the one that absorbed the others last.
    pub sources: Vec<SourceOp>,
    /// When their result is computed, if at all.
    pub outcome: Outcome,
    /// What took their place. It has kernels only if the outcome is [`Outcome::Computed`].
    pub chosen: Form,
    /// The cheapest other form found. Its cost is the chosen one's, plus what switching to it alone would
    /// add to the program's.
    pub runner_up: Option<Form>,
}

/// An op of the program before it was optimised.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SourceOp {
    /// The name without `tosa.`.
    pub name: &'static str,
    /// Where it was written, or where the op was that it is a part of.
    pub location: Option<Location>,
}

/// When the result of a [`Decision`] is computed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Outcome {
    /// At run time.
    Computed,
    /// At compile time.
    Folded,
    /// Never, as it equals an earlier value.
    Reused,
    /// Never, as nothing needs it.
    Unused,
}

/// One way to compute a result.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Form {
    /// The names of its ops, in order, with those that run as one kernel together.
    pub kernels: Vec<Vec<&'static str>>,
    /// The names of the rules that led to it. There are none if it is as the source had it.
    pub rules: Vec<&'static str>,
    /// In estimated cycles, or in the unit of the caller's [`Costs`](crate::Costs).
    pub cost: u64,
}

/// Why no more rules were applied. A budget can leave a program dearer, but never wrong or illegal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stop {
    /// No rule had anything left to add.
    Saturated,
    /// The rules ran for as many iterations as they may.
    IterationBudget,
    /// The rules added as many forms as they may.
    SizeBudget,
    /// Only lowering was asked for.
    LoweringOnly,
}

impl Explanation {
    pub(crate) fn new(source: &Source, report: passes::Report, lowering_only: bool) -> Self {
        let locate = source.locator();
        let form = |form: passes::Form| Form {
            kernels: form
                .kernels
                .into_iter()
                .map(|kinds| kinds.into_iter().map(short_name).collect())
                .collect(),
            rules: form.rules,
            cost: form.cost,
        };
        let source_op = |(at, kind)| SourceOp { name: short_name(kind), location: locate(at) };
        let decision = |decision: passes::Decision| Decision {
            sources: decision.sources.into_iter().map(source_op).collect(),
            outcome: match decision.outcome {
                passes::Outcome::Computed => Outcome::Computed,
                passes::Outcome::Folded => Outcome::Folded,
                passes::Outcome::Reused => Outcome::Reused,
                passes::Outcome::Unused => Outcome::Unused,
            },
            chosen: form(decision.chosen),
            runner_up: decision.runner_up.map(form),
        };
        let stop = match report.stop {
            _ if lowering_only => Stop::LoweringOnly,
            passes::Stop::Saturated => Stop::Saturated,
            passes::Stop::IterationBudget => Stop::IterationBudget,
            passes::Stop::SizeBudget => Stop::SizeBudget,
        };
        let decisions = report.decisions.into_iter().map(decision).collect();
        Self { decisions, cost: report.cost, stop, found: report.applied }
    }
}

impl Stop {
    /// What follows "stopped because".
    pub(crate) fn reason(self) -> &'static str {
        match self {
            Self::Saturated => "no rule had anything left to add",
            Self::IterationBudget => "it reached its limit of rounds",
            Self::SizeBudget => "the e-graph reached its limit of size",
            Self::LoweringOnly => "only lowering was asked for",
        }
    }
}

impl fmt::Display for Explanation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.decisions.iter().try_for_each(|decision| writeln!(f, "{decision}\n"))?;
        write!(f, "total cost {}; saturation stopped because {}", self.cost, self.stop.reason())
    }
}

impl fmt::Display for Decision {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for SourceOp { name, location } in &self.sources {
            if let Some(location) = location {
                write!(f, "{location}: ")?;
            }
            writeln!(f, "{name}")?;
        }
        match self.outcome {
            Outcome::Computed if self.chosen.rules.is_empty() && self.sources.len() == 1 => {
                write!(f, "  kept, cost {}", self.chosen.cost)?
            }
            Outcome::Computed => write!(f, "  chosen, {}", self.chosen)?,
            Outcome::Folded => f.write_str("  computed at compile time")?,
            Outcome::Reused => write!(f, "  equal to an earlier value{}", By(&self.chosen.rules))?,
            Outcome::Unused => f.write_str("  unused")?,
        }
        self.runner_up.iter().try_for_each(|form| write!(f, "\n  runner-up, {form}"))
    }
}

impl fmt::Display for Form {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kernels: Vec<_> = self.kernels.iter().map(|ops| ops.join("+")).collect();
        write!(f, "cost {}: {}{}", self.cost, kernels.join(", "), By(&self.rules))
    }
}

struct By<'a>(&'a [&'static str]);

impl fmt::Display for By<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.0.is_empty() { Ok(()) } else { write!(f, "\n    by {}", self.0.join(", ")) }
    }
}
