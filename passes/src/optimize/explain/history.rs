//! Which rules led to each e-node. egg's own proofs are far too slow for whole networks.

use std::collections::{BTreeSet, HashMap};

use egg::{ENodeOrVar, Id, Language};

use crate::optimize::egraph::{Application, EGraph, Term};

pub(super) type Rules = BTreeSet<&'static str>;

pub(super) struct History {
    /// For each e-node, the first that has turned out to be the same.
    earliest: Vec<Id>,
    /// For each e-node, its index in `lineages`. The source's have none.
    makers: Vec<Option<usize>>,
    lineages: Vec<Lineage>,
    /// By the source's e-node that they go back to.
    equalities: HashMap<Id, Vec<Equality>>,
}

struct Lineage {
    /// An application's rule, and all those that led to what it matched.
    rules: Rules,
    /// The source's e-node at the root of the first of those matches.
    source: Id,
}

/// An application that added nothing, and so left no mark on the e-nodes.
pub(super) struct Equality {
    pub rule: &'static str,
    /// The rules that led to what it matched.
    pub premises: Rules,
    /// Absent if the rule matched the source's own e-node.
    pub class: Option<Id>,
}

impl History {
    pub fn of(egraph: &EGraph) -> Self {
        let mut firsts = HashMap::new();
        let first = |(id, term): (usize, &Term)| {
            *firsts.entry(term.clone().map_children(|child| egraph.find(child))).or_insert(Id::from(id))
        };
        let earliest: Vec<Id> = egraph.nodes().iter().enumerate().map(first).collect();
        let makers = vec![None; earliest.len()];
        let mut history = Self { earliest, makers, lineages: Vec::new(), equalities: HashMap::new() };
        for application in egraph.analysis.history.iter().flatten() {
            let matched = matched_terms(egraph, &firsts, application);
            let Some(&root) = matched.last() else { continue };
            let (rule, mut rules) = (application.rule, history.rules(matched.into_iter()));
            let source = history.lineage(root).map_or(root, |lineage| lineage.source);
            if application.made.is_empty() {
                let class = (root != source).then(|| egraph.find(root));
                history.equalities.entry(source).or_default().push(Equality { rule, premises: rules, class });
            } else {
                rules.insert(rule);
                history.makers[application.made.clone()].fill(Some(history.lineages.len()));
                history.lineages.push(Lineage { rules, source });
            }
        }
        history
    }

    fn earliest(&self, term: Id) -> Id {
        self.earliest[usize::from(term)]
    }

    /// The rules that made `terms`.
    pub fn rules(&self, terms: impl Iterator<Item = Id>) -> Rules {
        terms.filter_map(|term| self.lineage(term)).flat_map(|lineage| &lineage.rules).copied().collect()
    }

    /// The equalities found for these e-nodes of the source, or for what rules made of them.
    pub fn equalities(&self, sources: impl Iterator<Item = Id>) -> impl Iterator<Item = &Equality> {
        sources.filter_map(|source| self.equalities.get(&self.earliest(source))).flatten()
    }

    fn lineage(&self, term: Id) -> Option<&Lineage> {
        Some(&self.lineages[self.makers[usize::from(self.earliest(term))]?])
    }
}

/// The e-nodes that the ops of the pattern stood for, with the root last.
fn matched_terms(egraph: &EGraph, firsts: &HashMap<Term, Id>, application: &Application) -> Vec<Id> {
    let (mut classes, mut terms) = (Vec::<Id>::new(), Vec::new());
    for part in application.pattern.iter() {
        let id = match part {
            ENodeOrVar::Var(variable) => application.subst[*variable],
            ENodeOrVar::ENode(term) => {
                let id = firsts[&term.clone().map_children(|child| classes[usize::from(child)])];
                terms.push(id);
                id
            }
        };
        classes.push(egraph.find(id));
    }
    terms
}
