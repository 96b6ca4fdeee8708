//! Turns a saturated e-graph into the extractor's problem, by putting a price on each e-node.

use std::collections::HashSet;

use egg::Id;
use tosaka_ir::op::Category;
use tosaka_ir::{Op, Scalar, check_node};

use super::block::Block;
use super::egraph::{Context, EGraph, Head};
use super::extract::{Candidate, Cost, Problem};
use crate::{CostModel, Operand, Options, Step};

/// Each op adds a small fraction of the cost model's unit, so that the shorter of two forms of equal cost wins.
const UNIT: Cost = 1 << 16;
/// More than any legal program costs, so that avoiding illegal ops is extraction's first priority.
const ILLEGAL: Cost = 1 << 100;

/// The problem, and the e-node that each of its candidates stands for.
pub(crate) fn price(block: &Block, costs: &dyn CostModel, options: Options) -> (Problem, Vec<Id>) {
    let egraph = &block.egraph;
    let terms = (0..egraph.nodes().len()).map(Id::from);
    let mut priced: Vec<_> = terms.filter_map(|term| Some((candidate(egraph, term, costs)?, term))).collect();
    if options.lowering_only {
        let legal: HashSet<_> =
            priced.iter().filter(|(form, _)| form.preferred).map(|(form, _)| form.class).collect();
        priced.retain(|(form, _)| form.preferred || !legal.contains(&form.class));
    }
    let (candidates, terms) = priced.into_iter().unzip();
    let roots = block.roots().map(usize::from).collect();
    (Problem { classes: egraph.nodes().len(), candidates, roots }, terms)
}

fn candidate(egraph: &EGraph, id: Id, costs: &dyn CostModel) -> Option<Candidate> {
    let (term, class) = (egraph.id_to_node(id), &egraph[id]);
    let facts = class.data.as_ref()?;
    let parts = Context::parts(egraph, term);
    // A form that waits for a later node of the skeleton may come too late for the class's users.
    if parts.epoch(egraph) > facts.epoch {
        return None;
    }
    let in_source = egraph.analysis.maker(id).is_none();
    let cost = if matches!(term.head, Head::Opaque(_)) || parts.constant(egraph).is_some() {
        0
    } else {
        let operands = parts.typed_operands(egraph);
        let may_exist = in_source || term.head == Head::Fused || is_standard(parts.steps[0], &operands);
        match kernel_cost(costs, &parts.steps, &operands) {
            Some(cost) if may_exist => Cost::from(cost) * UNIT + 1,
            // If nothing is legal the source's op should win, since that is the one to report.
            _ if in_source => ILLEGAL,
            _ => return None,
        }
    };
    let children = parts.operands.iter().map(|&operand| usize::from(operand)).collect();
    Some(Candidate { class: class.id.into(), children, cost, preferred: in_source && cost < ILLEGAL })
}

/// A candidate's cost in the model's unit, unless it is illegal.
pub(crate) fn model_cost(cost: Cost) -> Option<u64> {
    u64::try_from(cost / UNIT).ok()
}

/// The cost of one op, or of several that are fused.
pub(crate) fn kernel_cost(costs: &dyn CostModel, steps: &[&Step], operands: &[Operand]) -> Option<u64> {
    match steps.split_first()? {
        (only, []) => costs.cost(&only.op, operands, &only.result),
        (contraction, epilogue) => costs.fused_cost(contraction, operands, epilogue),
    }
}

/// Whether TOSA has this op at these types. Rules may pass through forms that it lacks, such as
/// a reshape of `i48`, on their way to one that it has.
fn is_standard(Step { op, result }: &Step, operands: &[Operand]) -> bool {
    let moves_elements = op.kind().category() == Category::Layout && *op != Op::Identity;
    let types: Vec<_> = operands.iter().map(|operand| operand.ty).collect();
    !(moves_elements && matches!(result.element, Scalar::I4 | Scalar::I48))
        && check_node(op, &types, result).is_ok()
}
