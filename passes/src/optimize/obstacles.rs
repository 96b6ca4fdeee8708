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
        let here =
            obstacles.range((error.location, "")..).take_while(|((place, _), _)| *place == error.location);
        let mut rules_by_obstacle = BTreeMap::<&str, Vec<&str>>::new();
        here.for_each(|((_, rule), obstacle)| rules_by_obstacle.entry(obstacle).or_default().push(rule));
        let others =
            rules_by_obstacle.into_iter().filter(|(obstacle, _)| !error.message.starts_with(obstacle));
        let note = |(obstacle, rules): (&str, Vec<&str>)| {
            (Location::Unknown, format!("for {}, {obstacle}", rules.join(" and ")))
        };
        error.notes.extend(Vec::from_iter(others.take(MOST_NOTES).map(note)));
    }
}

struct Search<'a> {
    egraph: &'a EGraph,
    costs: &'a dyn CostModel,
    /// Whether a class has a legal kernel, whatever its operands have.
    has_kernel: Vec<bool>,
}

impl<'a> Search<'a> {
    fn new(egraph: &'a EGraph, problem: &Problem, costs: &'a dyn CostModel) -> Self {
        let mut has_kernel = vec![false; problem.classes];
        let legal = problem.candidates.iter().filter(|candidate| model_cost(candidate.cost).is_some());
        legal.for_each(|candidate| has_kernel[candidate.class] = true);
        Self { egraph, costs, has_kernel }
    }

    /// For each illegal op of the source and each rule that matched it, an illegal op of that rule's form.
    fn obstacles(&self) -> BTreeMap<(Location, &'static str), String> {
        let (egraph, context) = (self.egraph, &self.egraph.analysis);
        let terms = (0..egraph.nodes().len()).map(Id::from);
        let is_refused = |&term: &Id| context.maker(term).is_none() && self.illegal(term).is_some();
        let refused: FxHashSet<Id> = terms.clone().filter(is_refused).map(|term| egraph.find(term)).collect();
        let asked = context.obstacles.borrow();
        let asked = asked.iter().map(|(&(class, rule), obstacle)| (class, rule, obstacle.clone()));
        let built = terms.filter(|&term| refused.contains(&egraph.find(term))).filter_map(|term| {
            let rule = context.maker(term)?;
            Some((term, rule, self.illegal(term).or_else(|| self.below(term, &mut FxHashSet::default()))?))
        });
        // A form that was built and led nowhere says more than one that a rule only asked about, so it comes last.
        let found = asked.chain(built).filter(|(class, ..)| refused.contains(&egraph.find(*class)));
        found.map(|(class, rule, why)| ((Context::facts(egraph, class).location, rule), why)).collect()
    }

    /// An op without a kernel among those that rules have made for `term`.
    fn below(&self, term: Id, seen: &mut FxHashSet<Id>) -> Option<String> {
        self.egraph.id_to_node(term).children().iter().find_map(|&child| {
            (self.egraph.analysis.maker(child).is_some() && seen.insert(child)).then_some(())?;
            let lacks_kernel = !self.has_kernel[usize::from(self.egraph.find(child))];
            self.illegal(child).filter(|_| lacks_kernel).or_else(|| self.below(child, seen))
        })
    }

    fn illegal(&self, term: Id) -> Option<String> {
        self.egraph[term].data.as_ref()?;
        let op = Context::parts(self.egraph, self.egraph.id_to_node(term)).applied(self.egraph)?;
        self.costs.cost(op.op, &op.operands, op.result).is_none().then(|| describe_illegal(&op, self.costs))
    }
}
