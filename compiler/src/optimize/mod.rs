//! From a program to the cheapest equal one.

pub mod costs;
pub mod explanation;

use std::sync::Arc;

use tosaka_ir::{self as ir, OpKind};
use tosaka_passes::{CostModel, CostTable, Options, Report, tfl};

use crate::backend::TargetCosts;
use crate::large_stack::on_large_stack;
use crate::{Costs, Error, ErrorKind, Explanation, Goal, Program, Result, Target};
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
    /// Takes the place of the target's ops and costs. What `without` names stays illegal.
    pub costs: Option<Arc<dyn Costs>>,
    /// Keeps every legal op as it is, and only replaces the others. Constants are still folded.
    pub lowering_only: bool,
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

    fn rewrite(&self, options: &OptimizeOptions, explain: bool) -> Result<(Self, Report)> {
        let without = options.without.iter().map(|name| op_named(name)).collect::<Result<Vec<_>, _>>();
        let without =
            without.map_err(|unknown| Error::of(ErrorKind::Options, self.source.locate(vec![unknown])))?;
        let how = Options { lowering_only: options.lowering_only, explain };
        let defaults = |without: Vec<OpKind>| -> Box<dyn CostModel> {
            match options.target {
                Some(target) => Box::new(TargetCosts::new(target, without).for_goal(options.goal)),
                None => Box::new(CostTable::default().without(without)),
            }
        };
        // The targets have variables of every type, and are faster with them.
        let standard = options.target.is_none().then(|| tfl::with_standard_state(&self.ir)).flatten();
        let source = standard.as_ref().unwrap_or(&self.ir);
        let optimized = match options.costs.as_deref() {
            Some(costs) => {
                let costs = UserCosts { costs, defaults: &*defaults(Vec::new()), without };
                tosaka_passes::optimize_with(source, &costs, how)
            }
            None => tosaka_passes::optimize_with(source, &*defaults(without), how),
        };
        let optimized = optimized.map_err(|errors| self.source.error(errors))?;
        Ok((Self::new(self.source.clone(), optimized.program, self.warnings().to_vec()), optimized.report))
    }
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
