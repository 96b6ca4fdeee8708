//! Equality saturation. Each block of a program is loaded into an e-graph. Rules add equal forms of its values, a
//! [`CostModel`] prices them, and the cheapest legal choice is written out as a block again.

pub(crate) mod block;
pub mod chip;
pub(crate) mod cost;
pub(crate) mod egraph;
pub(crate) mod explain;
pub mod external;
mod extract;
mod fold;
mod fusion;
mod obstacles;
mod price;
mod refusals;
pub(crate) mod report;
pub(crate) mod saturate;
mod stretch;
pub(crate) mod survey;
mod write_back;

use tosaka_ir::{Diagnostic, Graph, Program};

use crate::{CostModel, ExternalRule, Report, Rule, Stage, rules};
use block::Block;
use refusals::refusals;
use saturate::Rewrites;

/// How far [`optimize_with`] goes.
#[derive(Clone, Copy, Default)]
pub struct Options<'a> {
    /// Replaces only the ops that are illegal, and by lowering rules alone if those are enough.
    pub lowering_only: bool,
    /// Leaves the ops that have no legal form as they are.
    pub keeps_illegal: bool,
    /// Applied after the optimizer's own.
    pub rules: &'a [ExternalRule<'a>],
    /// Fills in [`Report::decisions`].
    pub explain: bool,
}

/// What [`optimize`] gives.
#[derive(Clone, Debug)]
pub struct Optimized {
    pub program: Program,
    pub report: Report,
}

/// The cheapest program found that equals the verified `program` and holds only ops that `costs` allows.
///
/// Every op that has no legal form is an error. The same arguments always give the same result.
pub fn optimize(program: &Program, costs: &dyn CostModel) -> Result<Optimized, Vec<Diagnostic>> {
    optimize_with(program, costs, Options::default())
}

pub fn optimize_with(
    program: &Program,
    costs: &dyn CostModel,
    options: Options,
) -> Result<Optimized, Vec<Diagnostic>> {
    Optimizer::new(costs, options).run(program)
}

/// As [`optimize`], by these rules, and with each block in one e-graph however long it is.
pub(crate) fn rewrite_whole(
    program: &Program,
    rules: impl Iterator<Item = &'static Rule>,
    costs: &dyn CostModel,
) -> Result<Optimized, Vec<Diagnostic>> {
    Optimizer { cuts_blocks: false, ..Optimizer::with_rules(rules, costs, Options::default()) }.run(program)
}

struct Optimizer<'a> {
    rewrites: Rewrites<'a>,
    costs: &'a dyn CostModel,
    options: Options<'a>,
    /// Whether a long block is rewritten in stretches.
    cuts_blocks: bool,
    report: Report,
    errors: Vec<Diagnostic>,
}

impl<'a> Optimizer<'a> {
    fn new(costs: &'a dyn CostModel, options: Options<'a>) -> Self {
        Self::with_rules(rules(), costs, options)
    }

    fn with_rules(
        rules: impl Iterator<Item = &'static Rule>,
        costs: &'a dyn CostModel,
        options: Options<'a>,
    ) -> Self {
        Self {
            rewrites: Rewrites::new(rules, costs).with_external(options.rules, costs),
            costs,
            options,
            cuts_blocks: true,
            report: Report::default(),
            errors: Vec::new(),
        }
    }

    fn run(mut self, source: &Program) -> Result<Optimized, Vec<Diagnostic>> {
        let graph = self.optimize_block(&source.graph);
        if !self.errors.is_empty() {
            return Err(self.errors);
        }
        let program = Program {
            name: source.name.clone(),
            graph,
            inputs: source.inputs.clone(),
            outputs: source.outputs.clone(),
            variables: source.variables.clone(),
        };
        program.verify().map_err(|error| vec![error])?;
        self.report.decisions.sort_by_key(|decision| decision.sources.last().map(|&(location, _)| location));
        Ok(Optimized { program, report: self.report })
    }

    fn optimize_block(&mut self, source: &Graph) -> Graph {
        if !self.cuts_blocks {
            return self.optimize_stretch(source);
        }
        stretch::rewrite_by_stretches(source, |stretch| self.optimize_stretch(stretch))
    }

    fn optimize_stretch(&mut self, source: &Graph) -> Graph {
        let mut solution = self.solve(source, self.options.lowering_only);
        // Lowering leaves reshapes of a high rank to be merged, and sums to be fused with their rescales.
        if self.options.lowering_only && !solution.is_legal() {
            solution = self.solve(source, false);
        }
        let Solution { block, problem, kernels, choice } = solution;
        self.errors.extend(refusals(&block));
        if self.options.explain {
            self.report.decisions.extend(explain::explain(&block, &problem, &kernels, &choice));
        }
        let chosen = choice.into_iter().map(|candidate| {
            candidate.map(|candidate| (&kernels[candidate], &problem.candidates[candidate].children[..]))
        });
        let earlier = self.errors.len();
        let graph = write_back::emit(self, &block, chosen);
        if self.errors.len() > earlier {
            obstacles::explain(&mut self.errors[earlier..], &block, &problem, self.costs);
        }
        graph
    }

    fn solve<'g>(&mut self, source: &'g Graph, lowering_only: bool) -> Solution<'g> {
        let mut block = Block::load(source, self.costs.shares_constants());
        block.egraph.analysis.history = self.options.explain.then(Vec::new);
        let last = if lowering_only { Stage::Lowering } else { Stage::Optimization };
        self.rewrites.saturate(&mut block.egraph, last, &mut self.report);
        let (problem, kernels) = price::price(&block, self.costs, lowering_only);
        Solution { choice: extract::extract(&problem), block, problem, kernels }
    }
}

/// A saturated block, and what extraction has chosen of it.
struct Solution<'g> {
    block: Block<'g>,
    problem: extract::Problem,
    kernels: Vec<price::Kernel>,
    choice: extract::Choice,
}

impl Solution<'_> {
    fn is_legal(&self) -> bool {
        self.choice
            .iter()
            .flatten()
            .all(|&chosen| price::model_cost(self.problem.candidates[chosen].cost).is_some())
    }
}
