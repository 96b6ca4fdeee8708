//! The chosen forms, seen from the ops of the source.

use std::collections::HashSet;

use egg::Id;
use tosaka_ir::{Node, OpKind};

use super::history::{History, Rules};
use super::{Form, Outcome};
use crate::optimize::block::{Block, is_skeleton};
use crate::optimize::egraph::Context;
use crate::optimize::extract::{Choice, Problem};
use crate::optimize::price::{Kernel, model_cost};
use crate::rules;

pub(super) fn in_order(names: &Rules) -> Vec<&'static str> {
    let mut names = Vec::from_iter(names.iter().copied());
    names.sort_by_cached_key(|&name| rules().position(|rule| rule.name == name).unwrap_or(usize::MAX));
    names
}

/// Source ops with one fate.
pub(super) struct Group<'a> {
    pub nodes: Vec<&'a Node>,
    pub outcome: Outcome,
}

/// A choice, with what the explanation needs to know of it. Classes and candidates are the problem's.
pub(super) struct Extraction<'a> {
    block: &'a Block<'a>,
    pub problem: &'a Problem,
    kernels: &'a [Kernel],
    pub choice: &'a Choice,
    history: History,
    /// The legal candidates of each class.
    pub candidates: Vec<Vec<usize>>,
    /// How often each class is a root, or an operand of a chosen form.
    pub uses: Vec<usize>,
    /// The place of each needed class in an order in which they can be computed.
    pub ranks: Vec<usize>,
}

impl<'a> Extraction<'a> {
    pub fn new(block: &'a Block, problem: &'a Problem, kernels: &'a [Kernel], choice: &'a Choice) -> Self {
        let history = History::of(&block.egraph);
        let mut candidates = vec![Vec::new(); problem.classes];
        for (index, candidate) in problem.candidates.iter().enumerate() {
            if model_cost(candidate.cost).is_some() {
                candidates[candidate.class].push(index);
            }
        }
        let mut uses = vec![0; problem.classes];
        let operands = choice.iter().flatten().flat_map(|&chosen| &problem.candidates[chosen].children);
        operands.chain(&problem.roots).for_each(|&class| uses[class] += 1);
        let mut extraction =
            Self { block, problem, kernels, choice, history, candidates, uses, ranks: Vec::new() };
        extraction.ranks = extraction.rank();
        extraction
    }

    fn rank(&self) -> Vec<usize> {
        let (mut ranks, mut seen, mut count) = (vec![0; self.problem.classes], HashSet::new(), 0);
        let mut pick = |class: usize| self.choice[class].filter(|_| seen.insert(class));
        for &result in self.block.source.nodes().iter().flat_map(|node| &node.results) {
            let Some(root) = pick(self.block.class(result).into()) else { continue };
            for candidate in self.cone(root, &mut pick) {
                count += 1;
                ranks[self.problem.candidates[candidate].class] = count;
            }
        }
        ranks
    }

    /// An op whose result is no longer computed joins the group of its first user.
    pub fn groups(&self) -> Vec<Group<'a>> {
        let source = self.block.source;
        let class = |node: &Node| usize::from(self.block.class(node.result()));
        let mut known: HashSet<usize> =
            source.inputs().iter().map(|&input| self.block.class(input).into()).collect();
        let mut ops = Vec::new();
        for node in source.nodes() {
            if is_skeleton(node) {
                known.extend(node.results.iter().map(|&result| usize::from(self.block.class(result))));
            } else if node.op.kind() != OpKind::Const {
                ops.push((node, known.insert(class(node))));
            }
        }
        let (mut groups, mut first_user) = (Vec::<Group>::new(), vec![None; source.value_count()]);
        for (node, is_new) in ops.into_iter().rev() {
            let mut alone = |outcome| {
                groups.push(Group { nodes: Vec::new(), outcome });
                groups.len() - 1
            };
            let group = match (self.choice[class(node)], first_user[node.result().index()]) {
                _ if self.is_constant(class(node)) => alone(Outcome::Folded),
                (Some(_), _) => alone(if is_new { Outcome::Computed } else { Outcome::Reused }),
                (None, Some(group)) => group,
                (None, None) => alone(Outcome::Unused),
            };
            groups[group].nodes.push(node);
            if groups[group].outcome != Outcome::Unused {
                node.operands.iter().for_each(|operand| first_user[operand.index()] = Some(group));
            }
        }
        groups.iter_mut().for_each(|group| group.nodes.reverse());
        groups.reverse();
        groups
    }

    /// The class that a group computes.
    pub fn home(&self, group: &Group) -> Option<usize> {
        let last = group.nodes.last().filter(|_| group.outcome == Outcome::Computed)?;
        Some(self.block.class(last.result()).into())
    }

    /// `root` after the candidates that `pick` gives for the classes below it. It must give each only once.
    pub fn cone(&self, root: usize, mut pick: impl FnMut(usize) -> Option<usize>) -> Vec<usize> {
        let children = |candidate: usize| self.problem.candidates[candidate].children.iter();
        let (mut cone, mut stack) = (Vec::new(), vec![(root, children(root))]);
        while let Some((candidate, waiting)) = stack.last_mut() {
            match waiting.next() {
                Some(&class) if self.is_constant(class) => {}
                Some(&class) => stack.extend(pick(class).map(|below| (below, children(below)))),
                None => {
                    cone.push(*candidate);
                    stack.pop();
                }
            }
        }
        cone
    }

    /// The rules that created the candidates of a group's form, and those that removed ops on the way to it.
    pub fn reasons(&self, group: &Group, candidates: &[usize]) -> Rules {
        let made = self.history.rules(self.terms(candidates));
        let is_kept = group.outcome == Outcome::Computed && group.nodes.len() == 1 && made.is_empty();
        let sources = group.nodes.iter().filter(|_| !is_kept).map(|node| self.block.term(node.result()));
        // Rules also find detours that lead back to the chosen form, and those explain nothing.
        let relevant = self.history.equalities(sources).filter(|equality| {
            equality.class.is_none_or(|class| self.choice[usize::from(class)].is_some())
                && (group.outcome == Outcome::Reused || equality.premises.is_subset(&made))
        });
        let rules = relevant.flat_map(|equality| equality.premises.iter().chain([&equality.rule]));
        rules.chain(&made).copied().collect()
    }

    /// The e-nodes of some candidates.
    pub fn terms(&self, candidates: &[usize]) -> impl Iterator<Item = Id> {
        candidates.iter().flat_map(|&candidate| self.kernels[candidate].iter().copied())
    }

    pub fn form(&self, candidates: &[usize]) -> Form {
        let egraph = &self.block.egraph;
        let kind = |&term: &Id| Some(Context::parts(egraph, egraph.id_to_node(term)).step?.op.kind());
        let kinds = |&candidate: &usize| self.kernels[candidate].iter().map(kind).collect();
        Form {
            kernels: candidates.iter().filter_map(kinds).collect(),
            rules: in_order(&self.history.rules(self.terms(candidates))),
            cost: candidates.iter().fold(0, |sum, &candidate| self.cost(candidate).saturating_add(sum)),
        }
    }

    pub fn chosen(&self, class: usize) -> usize {
        self.choice[class].expect("only a needed class is asked for its form")
    }

    pub fn cost(&self, candidate: usize) -> u64 {
        model_cost(self.problem.candidates[candidate].cost).unwrap_or(u64::MAX)
    }

    pub fn is_constant(&self, class: usize) -> bool {
        Context::facts(&self.block.egraph, class.into()).constant.is_some()
    }
}
