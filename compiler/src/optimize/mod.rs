//! From a program to the cheapest equal one.

pub mod chip;
pub mod costs;
pub mod explanation;

use std::cell::RefCell;
use std::sync::Arc;

use tosaka_ir::{self as ir, OpKind};
use tosaka_passes::{CostModel, CostTable, ExternalRule, Options, Report, external, tfl};

use crate::backend::TargetCosts;
use crate::large_stack::on_large_stack;
use crate::model::source::Source;
use crate::{Chip, Costs, Error, ErrorKind, Explanation, Goal, Program, Result, Rewrite, Target};
use costs::UserCosts;

/// What an optimised program may hold, and what counts as cheap.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct OptimizeOptions {
    /// Ops that must be expressed by others, named without `tosa.`. It is an error if one cannot be.
    pub without: Vec<String>,
    /// Whose ops and costs to choose by. The default has every op, and is no machine in particular.
    pub target: Option<Target>,
    /// With [`Goal::Memory`], the target's costs count the bytes that ops store as well as their cycles.
    pub goal: Goal,
    /// Takes the place of the target. What `without` names stays illegal.
    pub chip: Option<Chip>,
    /// Takes the place of the chip's or the target's ops and costs. What `without` names stays illegal.
    pub costs: Option<Arc<dyn Costs>>,
    /// Keeps every legal op as it is, and only replaces the others. Constants are still folded.
    pub lowering_only: bool,
    /// Are applied beside tosaka's own rules.
    pub rewrites: Vec<Rewrite>,
    /// Ops that have no legal form stay as they are, for a host to run. [`Model::optimize`](crate::Model::optimize)
    /// then puts the legal ones into functions of their own.
    pub partition: bool,
}

impl Program {
    /// The cheapest program found that has the same results and only legal ops.
    pub fn optimize(&self, options: &OptimizeOptions) -> Result<Self> {
        Ok(on_large_stack(|| self.rewrite(options, false))?.0)
    }

    /// The same program as [`optimize`](Self::optimize) gives, and the reasons for it.
    pub fn explain(&self, options: &OptimizeOptions) -> Result<(Self, Explanation)> {
        let (optimized, report) = on_large_stack(|| self.rewrite(options, true))?;
        Ok((optimized, Explanation::new(&self.source, report, options.lowering_only)))
    }

    pub(crate) fn rewrite(&self, options: &OptimizeOptions, explain: bool) -> Result<(Self, Report)> {
        let (costs, failure) = (options.cost_model()?, &RefCell::new(None));
        let appliers = Vec::from_iter(options.rewrites.iter().map(|rewrite| {
            move |view: &external::Match, op: external::Producer| rewrite.apply(view, op, failure)
        }));
        let rules = options.rewrites.iter().zip(&appliers).map(|(rewrite, apply)| {
            Ok(ExternalRule { name: rewrite.name, kind: rewrite.kind().map_err(invalid_option)?, apply })
        });
        let rules = &rules.collect::<Result<Vec<_>>>()?;
        let how = Options {
            lowering_only: options.lowering_only,
            keeps_illegal: options.partition,
            rules,
            explain,
        };
        // The targets have variables of every type, and are faster with them.
        let standard = options.target.is_none().then(|| tfl::with_standard_state(&self.ir)).flatten();
        let optimized = tosaka_passes::optimize_with(standard.as_ref().unwrap_or(&self.ir), &*costs, how);
        failure.take().map_or(Ok(()), Err)?;
        let optimized = optimized.map_err(|errors| self.source.error(errors))?;
        Ok((Self::new(self.source.clone(), optimized.program, self.warnings().to_vec()), optimized.report))
    }
}

impl OptimizeOptions {
    pub(crate) fn cost_model(&self) -> Result<Box<dyn CostModel + '_>> {
        let without = self.without.iter().map(|name| op_named(name).map_err(invalid_option));
        let without = without.collect::<Result<Vec<_>>>()?;
        Ok(match self.costs.as_deref() {
            Some(costs) => Box::new(UserCosts { costs, defaults: self.own_costs(Vec::new()), without }),
            None => self.own_costs(without),
        })
    }

    fn own_costs(&self, without: Vec<OpKind>) -> Box<dyn CostModel> {
        match (&self.chip, self.target) {
            (Some(chip), _) => Box::new(tosaka_passes::Chip::clone(&chip.0).without(&without)),
            (None, Some(target)) => Box::new(TargetCosts::new(target, without).for_goal(self.goal)),
            (None, None) => Box::new(CostTable::default().without(without)),
        }
    }
}

fn invalid_option(fault: ir::Diagnostic) -> Error {
    Error::of(ErrorKind::Options, Source::default().locate(vec![fault]))
}

/// The op that is called `name`, with or without `tosa.`.
pub(crate) fn op_named(name: &str) -> Result<OpKind, ir::Diagnostic> {
    let kind = OpKind::from_name(&format!("tosa.{name}")).or_else(|| OpKind::from_name(name));
    kind.ok_or_else(|| {
        let known = OpKind::ALL.iter().filter_map(|kind| kind.name().strip_prefix("tosa."));
        let near = ir::nearest(name.trim_start_matches("tosa."), known);
        ir::Diagnostic {
            help: near.map(|near| format!("did you mean `{near}`?")),
            ..ir::Diagnostic::error(ir::Location::Unknown, format!("there is no TOSA op named `{name}`"))
        }
    })
}

/// The name by which the library calls an op.
pub(crate) fn short_name(kind: OpKind) -> &'static str {
    kind.name().trim_start_matches("tosa.")
}
