//! Says what became of each op of a block, by which rules, and what else was on offer.

mod extraction;
mod history;
mod runner_up;

use std::collections::HashSet;

use tosaka_ir::{Location, OpKind};

use super::block::Block;
use super::extract::{Choice, Problem};
use super::price::Kernel;
use extraction::{Extraction, Group, in_order};

/// What became of one op, and of any that it absorbed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Decision {
    /// In the order of the source. The last is the one whose result is still there, if any is.
    pub sources: Vec<(Location, OpKind)>,
    pub outcome: Outcome,
    pub chosen: Form,
    /// The cheapest other form found. Its cost is the chosen one's, plus what switching would add to the total.
    pub runner_up: Option<Form>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Computed,
    Folded,
    /// Its result equals an earlier value.
    Reused,
    Unused,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Form {
    /// In an order in which they can run, each with the ops that it fuses.
    pub kernels: Vec<Vec<OpKind>>,
    pub rules: Vec<&'static str>,
    pub cost: u64,
}

/// `kernels` has one for each of the problem's candidates.
pub(crate) fn explain(
    block: &Block,
    problem: &Problem,
    kernels: &[Kernel],
    choice: &Choice,
) -> Vec<Decision> {
    let extraction = Extraction::new(block, problem, kernels, choice);
    let groups = extraction.groups();
    // An op that several forms share is charged to the first, so that their costs add up to the total.
    let mut claimed: HashSet<usize> = groups.iter().filter_map(|group| extraction.home(group)).collect();
    let decide = |group: &Group| {
        let sources = group.nodes.iter().map(|node| (node.location, node.op.kind())).collect();
        let (mut own, mut runner_up) = (Vec::new(), None);
        if let Some(class) = extraction.home(group) {
            own = extraction
                .cone(extraction.chosen(class), |class| choice[class].filter(|_| claimed.insert(class)));
            runner_up = runner_up::find(&extraction, class, &own);
        }
        let chosen = Form { rules: in_order(&extraction.reasons(group, &own)), ..extraction.form(&own) };
        Decision { sources, outcome: group.outcome, chosen, runner_up }
    };
    groups.iter().map(decide).collect()
}
