//! What blocked the other forms of an op that has no legal one.

use std::collections::BTreeMap;

use egg::{Id, Language};
use rustc_hash::FxHashSet;
use tosaka_ir::{Diagnostic, Location};

use super::block::Block;
use super::egraph::{Context, EGraph, describe_illegal};
use super::extract::Problem;
use super::price::model_cost;
use crate::CostModel;

/// The most obstacles that one error names.
const MOST_NOTES: usize = 4;

/// Adds notes to the `errors` about the block's illegal ops.
pub(super) fn explain(errors: &mut [Diagnostic], block: &Block, problem: &Problem, costs: &dyn CostModel) {
    let obstacles = Search::new(&block.egraph, problem, costs).obstacles();
    for error in errors {
        let (mut rules, mut named) = (FxHashSet::default(), FxHashSet::default());
        let found = obstacles.get(&error.location).into_iter().flatten();
        let new = found
            .filter(|(rule, why)| rules.insert(rule) && named.insert(why) && !error.message.starts_with(why));
        let notes = new.take(MOST_NOTES).map(|(rule, why)| (Location::Unknown, format!("for {rule}, {why}")));
        error.notes.extend(Vec::from_iter(notes));
    }
}

struct Search<'a> {
    egraph: &'a EGraph,
    costs: &'a dyn CostModel,
    /// Whether legal kernels compute a class from the source's values.
    has_form: Vec<bool>,
}

impl<'a> Search<'a> {
    fn new(egraph: &'a EGraph, problem: &Problem, costs: &'a dyn CostModel) -> Self {
        let mut has_form = vec![false; problem.classes];
        let sources = terms(egraph).filter(|&term| egraph.analysis.maker(term).is_none());
        sources.for_each(|term| has_form[usize::from(egraph.find(term))] = true);
        let mut waiting =
            Vec::from_iter(problem.candidates.iter().filter(|it| model_cost(it.cost).is_some()));
        let mut before = usize::MAX;
        while std::mem::replace(&mut before, waiting.len()) > waiting.len() {
            waiting.retain(|candidate| {
                has_form[candidate.class] |= candidate.children.iter().all(|&child| has_form[child]);
                !has_form[candidate.class]
            });
        }
        Self { egraph, costs, has_form }
    }

    /// For each illegal op of the source, the rules that matched it, each with an illegal op of its form.
    fn obstacles(&self) -> BTreeMap<Location, Vec<(&'static str, String)>> {
        let (egraph, context) = (self.egraph, &self.egraph.analysis);
        let is_refused = |&term: &Id| context.maker(term).is_none() && self.illegal(term).is_some();
        let refused: FxHashSet<Id> = terms(egraph).filter(is_refused).map(|term| egraph.find(term)).collect();
        let built = terms(egraph).filter(|&term| refused.contains(&egraph.find(term))).filter_map(|term| {
            let rule = context.maker(term)?;
            Some((term, rule, self.illegal(term).or_else(|| self.below(term, &mut FxHashSet::default()))?))
        });
        let asked = context.obstacles.borrow();
        let asked = asked.iter().map(|(&(class, rule), why)| (class, rule, why.clone()));
        let mut obstacles = BTreeMap::<_, Vec<_>>::new();
        // A form that was built and led nowhere says more than one that a rule only asked about.
        for (class, rule, why) in
            built.chain(asked).filter(|(class, ..)| refused.contains(&egraph.find(*class)))
        {
            obstacles.entry(Context::facts(egraph, class).location).or_default().push((rule, why));
        }
        obstacles
    }

    /// An illegal op that stands between `term` and the source's values.
    fn below(&self, term: Id, seen: &mut FxHashSet<Id>) -> Option<String> {
        self.egraph.id_to_node(term).children().iter().find_map(|&child| {
            (!self.has_form[usize::from(self.egraph.find(child))] && seen.insert(child)).then_some(())?;
            self.below(child, seen).or_else(|| self.illegal(child))
        })
    }

    fn illegal(&self, term: Id) -> Option<String> {
        self.egraph[term].data.as_ref()?;
        let op = Context::parts(self.egraph, self.egraph.id_to_node(term)).applied(self.egraph)?;
        self.costs.cost(op.op, &op.operands, op.result).is_none().then(|| describe_illegal(&op, self.costs))
    }
}

fn terms(egraph: &EGraph) -> impl Iterator<Item = Id> {
    (0..egraph.nodes().len()).map(Id::from)
}
