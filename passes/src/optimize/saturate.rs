//! Runs rules as egg rewrites. Budgets are counts, so the outcome is the same on every machine.

use std::sync::Arc;

use egg::{
    Applier, ENodeOrVar, Id, Language, Pattern, PatternAst, SearchMatches, Searcher, Subst, Symbol, Var,
};
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::egraph::Application;
use super::egraph::{Bind, Builder, Changes, Context, EGraph, Head, Origin, Term, Value};
use crate::rules::limits;
use crate::{CostModel, ExternalRule, Report, Rule, Stage, Step, Stop};

/// Most rules saturate in a few iterations. This limit stops those that advance by only one op per iteration.
const MAX_ITERATIONS: usize = 16;
/// The factor by which optimization may grow the number of e-nodes, which keeps time and memory linear.
const MAX_GROWTH: usize = 8;
/// The e-nodes that any block may gain, so that small ones saturate.
const FREE_NODES: usize = 20_000;
/// A rule from outside is shown an op again when anything changes this far below it.
const EXTERNAL_DEPTH: usize = 4;

/// Like egg's own, which cannot borrow the costs.
struct Rewrite<'a> {
    searcher: Pattern<Term>,
    /// All of the pattern's, whether or not the rule reads them.
    variables: Vec<Var>,
    /// Of what the rule reads below its root.
    depth: usize,
    /// Whether it applies only to an illegal op.
    needs_illegal: bool,
    applier: RuleApplier<'a>,
}

#[derive(Clone, Copy)]
enum AnyRule<'a> {
    Own(&'static Rule),
    External(&'a ExternalRule<'a>),
}

impl AnyRule<'_> {
    fn name(self) -> &'static str {
        match self {
            Self::Own(rule) => rule.name,
            Self::External(rule) => rule.name,
        }
    }

    /// Nothing says that a rule from outside comes to an end, so it runs within the budget.
    fn stage(self) -> Stage {
        if let Self::Own(rule) = self { rule.stage } else { Stage::Optimization }
    }
}

pub(crate) struct Rewrites<'a>(Vec<Rewrite<'a>>);

impl<'a> Rewrites<'a> {
    pub fn new(rules: impl Iterator<Item = &'static Rule>, costs: &'a dyn CostModel) -> Self {
        let rewrites = |rule: &'static Rule| {
            rule.patterns().map(move |pattern| rewrite(AnyRule::Own(rule), &pattern, rule.variables, costs))
        };
        Self(rules.flat_map(rewrites).collect())
    }

    pub fn with_external(mut self, rules: &'a [ExternalRule<'a>], costs: &'a dyn CostModel) -> Self {
        let external = |rule: &'a ExternalRule<'a>| Rewrite {
            depth: EXTERNAL_DEPTH,
            ..rewrite(AnyRule::External(rule), &rule.pattern(), &["step"], costs)
        };
        self.0.extend(rules.iter().map(external));
        self
    }

    /// Runs the rules of the stages up to `last`.
    pub fn saturate(&self, egraph: &mut EGraph, last: Stage, report: &mut Report) {
        let mut changes = Changes::default();
        changes.record(egraph);
        let (tried, searched_at) = (FxHashSet::default(), vec![0; self.0.len()]);
        let mut run = Run {
            rewrites: self,
            egraph,
            report,
            tried,
            changes,
            searched_at,
            illegal: IllegalOps::default(),
        };
        while run.iterate(Stage::Lowering, usize::MAX).is_none() {}
        let budget = run.egraph.nodes().len() * MAX_GROWTH + FREE_NODES;
        let stop = (0..MAX_ITERATIONS).find_map(|_| run.iterate(last, budget));
        report.stop = report.stop.max(stop.unwrap_or(Stop::IterationBudget));
        report.nodes += egraph.total_number_of_nodes();
    }
}

struct Run<'a> {
    rewrites: &'a Rewrites<'a>,
    egraph: &'a mut EGraph,
    report: &'a mut Report,
    /// A class that has changed gives its old matches again, and building their answers anew is slow.
    tried: FxHashSet<(usize, SmallVec<[Id; 8]>)>,
    changes: Changes,
    /// The time of each rewrite's last search.
    searched_at: Vec<usize>,
    illegal: IllegalOps,
}

/// The kinds of op of which the e-graph has an illegal one. Mostly there is none, which spares many searches.
#[derive(Default)]
struct IllegalOps {
    heads: FxHashSet<Head>,
    terms_seen: usize,
}

impl IllegalOps {
    fn has_root_of(&mut self, rewrite: &Rewrite, egraph: &EGraph) -> bool {
        let is_illegal = |term: &&Term| {
            let op = matches!(term.head, Head::Op(_)).then(|| Context::parts(egraph, term));
            op.and_then(|parts| parts.applied(egraph))
                .is_some_and(|op| rewrite.applier.costs.estimate(op.op, &op.operands, op.result).is_none())
        };
        let first_new = std::mem::replace(&mut self.terms_seen, egraph.nodes().len());
        self.heads.extend(egraph.nodes()[first_new..].iter().filter(is_illegal).map(|term| term.head));
        matches!(rewrite.searcher.ast.last(), Some(ENodeOrVar::ENode(root)) if self.heads.contains(&root.head))
    }
}

impl Run<'_> {
    /// Applies the rules up to `stage` in turn, each seeing what those before it added. Says why to
    /// stop, if there is a reason.
    ///
    /// `budget` limits the e-nodes, and also each rule's matches, which can grow much faster.
    fn iterate(&mut self, stage: Stage, budget: usize) -> Option<Stop> {
        let (started_at, mut over_budget) = (self.changes.now, false);
        let rewrites =
            self.rewrites.0.iter().enumerate().filter(|(_, rewrite)| rewrite.applier.rule.stage() <= stage);
        for (index, rewrite) in rewrites {
            let rule = rewrite.applier.rule;
            let searched_at = std::mem::replace(&mut self.searched_at[index], self.changes.now);
            if rewrite.needs_illegal && !self.illegal.has_root_of(rewrite, self.egraph) {
                continue;
            }
            let mut matches = self.search(rewrite, searched_at, budget);
            over_budget |= matches.iter().map(|found| found.substs.len()).sum::<usize>() >= budget;
            for found in &mut matches {
                let bound =
                    |subst: &Subst| rewrite.variables.iter().map(|&variable| subst[variable]).collect();
                // A rule from outside is shown all of a class's ops with one step at once, and shown them again.
                let mut steps = FxHashSet::default();
                found.substs.retain(|subst| match rule {
                    AnyRule::Own(_) => self.tried.insert((index, bound(subst))),
                    AnyRule::External(_) => steps.insert(subst[rewrite.applier.variables[0]]),
                });
            }
            let equalities = rewrite.applier.apply_matches(self.egraph, &matches, rule.name().into()).len();
            if equalities > 0 {
                *self.report.applied.entry(rule.name()).or_default() += equalities;
            }
            if !self.egraph.clean {
                self.egraph.rebuild();
            }
            self.changes.record(self.egraph);
        }
        if over_budget || self.egraph.nodes().len() > budget {
            return Some(Stop::SizeBudget);
        }
        (self.changes.now == started_at).then_some(Stop::Saturated)
    }

    /// Up to `limit` matches, in the classes where any can have arisen after `time`.
    fn search<'r>(
        &self,
        rewrite: &'r Rewrite,
        time: usize,
        mut limit: usize,
    ) -> Vec<SearchMatches<'r, Term>> {
        let Some(ENodeOrVar::ENode(root)) = rewrite.searcher.ast.last() else { return Vec::new() };
        if time == self.changes.now || lacks_an_op(self.egraph, rewrite) {
            return Vec::new();
        }
        let classes = self.egraph.classes_for_op(&root.head).into_iter().flatten();
        let search = |class| {
            let found = rewrite.searcher.search_eclass_with_limit(self.egraph, class, limit)?;
            limit -= found.substs.len();
            Some(found)
        };
        let filters = if let AnyRule::Own(rule) = rewrite.applier.rule { rule.filters } else { &[] };
        let may_match = |&class: &Id| {
            self.changes.since(time, class, rewrite.depth)
                && filters.iter().all(|passes| passes(self.egraph, class))
        };
        classes.filter(may_match).filter_map(search).collect()
    }
}

/// Whether the pattern names an op that is nowhere in the e-graph, which is much quicker than a search.
fn lacks_an_op(egraph: &EGraph, rewrite: &Rewrite) -> bool {
    rewrite.searcher.ast.iter().any(|part| match part {
        ENodeOrVar::ENode(term) => egraph.classes_for_op(&term.head).is_none(),
        ENodeOrVar::Var(_) => false,
    })
}

fn rewrite<'a>(
    rule: AnyRule<'a>,
    pattern: &str,
    variables: &[&str],
    costs: &'a dyn CostModel,
) -> Rewrite<'a> {
    let build = || -> Result<Rewrite, Box<dyn std::error::Error>> {
        let searcher: Pattern<Term> = pattern.parse().map_err(|error| format!("{error:?}"))?;
        let variables = variables.iter().map(|name| format!("?{name}").parse()).collect::<Result<_, _>>()?;
        let pattern = Arc::new(searcher.ast.clone());
        let mut depths = Vec::new();
        for part in &searcher.ast {
            depths
                .push(part.children().iter().map(|&child| depths[usize::from(child)] + 1).max().unwrap_or(0));
        }
        let depth = depths.pop().unwrap_or(0);
        Ok(Rewrite {
            variables: searcher.vars(),
            searcher,
            depth,
            needs_illegal: matches!(rule, AnyRule::Own(rule) if limits::contains(rule)),
            applier: RuleApplier { rule, pattern, variables, costs },
        })
    };
    build().unwrap_or_else(|error| panic!("the rule `{}` is malformed: {error}", rule.name()))
}

struct RuleApplier<'a> {
    rule: AnyRule<'a>,
    pattern: Arc<PatternAst<Term>>,
    variables: Vec<Var>,
    costs: &'a dyn CostModel,
}

impl Applier<Term, Context> for RuleApplier<'_> {
    fn apply_one(
        &self,
        egraph: &mut EGraph,
        root: Id,
        subst: &Subst,
        _: Option<&PatternAst<Term>>,
        _: Symbol,
    ) -> Vec<Id> {
        let location = Context::facts(egraph, root).location;
        egraph.analysis.origin = Origin { location, rule: Some(self.rule.name()) };
        let bound: SmallVec<[Id; 8]> = self.variables.iter().map(|&variable| subst[variable]).collect();
        let first_new = egraph.nodes().len();
        let mut builder = Builder::new(egraph, self.costs, root);
        match self.rule {
            AnyRule::Own(rule) => {
                (rule.apply)(&mut builder, &bound)
                    .into_iter()
                    .for_each(|equal| builder.equate(Value(root), equal));
            }
            AnyRule::External(rule) => {
                Step::bind(&builder, bound[0]).iter().for_each(|step| rule.offer(&mut builder, step));
            }
        }
        let equated = builder.has_equated;
        let made = first_new..egraph.nodes().len();
        if let Some(history) = egraph.analysis.history.as_mut().filter(|_| equated || !made.is_empty()) {
            let (rule, pattern, subst) = (self.rule.name(), self.pattern.clone(), subst.clone());
            history.push(Application { rule, pattern, subst, made });
        }
        if equated { vec![root] } else { Vec::new() }
    }
}
