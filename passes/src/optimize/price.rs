//! Turns a saturated e-graph into the extractor's problem, by putting a price on each e-node and on each kernel
//! that the target can fuse of them.

use egg::{Id, Language};
use rustc_hash::FxHashSet;
use smallvec::{SmallVec, smallvec};
use tosaka_ir::op::Category;
use tosaka_ir::{Op, Scalar, check_node};

use super::block::Block;
use super::egraph::Context;
use super::extract::{Candidate, Cost, Problem};
use super::fusion::{Fusible, fused_kernels};
use crate::{Applied, CostModel};

/// Each op and each kernel adds a small fraction of the cost model's unit, so that the shorter of two forms of equal
/// cost wins.
const UNIT: Cost = 1 << 16;
/// More than any legal program costs, so that avoiding illegal ops is extraction's first priority.
const ILLEGAL: Cost = 1 << 100;

/// The e-nodes that a candidate stands for, in the order in which they run.
pub(crate) type Kernel = SmallVec<[Id; 4]>;

/// The problem, and a kernel for each of its candidates.
pub(crate) fn price(block: &Block, costs: &dyn CostModel, lowering_only: bool) -> (Problem, Vec<Kernel>) {
    let egraph = &block.egraph;
    let (mut priced, mut fusible, mut seen) = (Vec::new(), Vec::new(), FxHashSet::default());
    for (id, term) in egraph.nodes().iter().enumerate().map(|(index, term)| (Id::from(index), term)) {
        let (class, Some(facts)) = (usize::from(egraph.find(id)), &egraph[id].data) else { continue };
        let parts = Context::parts(egraph, term);
        // A form that waits for a later node of the skeleton may come too late for the class's users.
        let is_in_time = parts.epoch(egraph) <= facts.epoch;
        if !is_in_time || !seen.insert(term.clone().map_children(|child| egraph.find(child))) {
            continue;
        }
        let in_source = egraph.analysis.maker(id).is_none();
        let children: SmallVec<_> = parts.operands.iter().map(|&operand| usize::from(operand)).collect();
        let cost = match parts.applied(egraph).filter(|_| parts.constant(egraph).is_none()) {
            None => Some(0),
            Some(op) if in_source || is_standard(&op) => {
                let cost = kernel_cost(costs, &[&op]).map(|cost| with_ties_broken(cost, 1));
                fusible.push(Fusible {
                    id,
                    class,
                    operands: children.clone(),
                    op,
                    in_source,
                    location: facts.location,
                });
                // If nothing is legal the source's op should win, since that is the one to report.
                cost.or(in_source.then_some(ILLEGAL))
            }
            Some(_) => None,
        };
        if let Some(cost) = cost {
            let preferred = in_source && cost < ILLEGAL;
            priced.push((Candidate { class, children, cost, preferred }, smallvec![id]));
        }
    }
    let (classes, roots): (_, Vec<_>) = (egraph.nodes().len(), block.roots().map(usize::from).collect());
    if lowering_only {
        let legal: FxHashSet<_> =
            priced.iter().filter(|(form, _)| form.preferred).map(|(form, _)| form.class).collect();
        priced.retain(|(form, _)| form.preferred || !legal.contains(&form.class));
    } else {
        let fused = fused_kernels(&fusible, classes, &roots, costs);
        priced.extend(fused.iter().map(|(members, cost)| fused_candidate(members, *cost)));
    }
    let (candidates, kernels) = priced.into_iter().unzip();
    (Problem { classes, candidates, roots }, kernels)
}

fn fused_candidate(members: &[&Fusible], cost: u64) -> (Candidate, Kernel) {
    let mut children = SmallVec::new();
    for (position, member) in members.iter().enumerate() {
        let is_outside = |class: &usize| members[..position].iter().all(|earlier| earlier.class != *class);
        children.extend(member.operands.iter().copied().filter(is_outside));
    }
    let (class, cost) = (members[members.len() - 1].class, with_ties_broken(cost, members.len()));
    (Candidate { class, children, cost, preferred: false }, members.iter().map(|member| member.id).collect())
}

fn with_ties_broken(cost: u64, ops: usize) -> Cost {
    Cost::from(cost) * UNIT + 1 + ops as Cost
}

/// A candidate's cost in the model's unit, unless it is illegal.
pub(crate) fn model_cost(cost: Cost) -> Option<u64> {
    u64::try_from(cost / UNIT).ok()
}

/// The cost of one op, or of several that are fused.
pub(crate) fn kernel_cost(costs: &dyn CostModel, ops: &[&Applied]) -> Option<u64> {
    match ops {
        [only] => costs.cost(only.op, &only.operands, only.result),
        _ => costs.fused_cost(ops),
    }
}

/// Whether TOSA has this op at these types. Rules may pass through forms that it lacks, such as
/// a reshape of `i48`, on their way to one that it has.
fn is_standard(Applied { op, operands, result }: &Applied) -> bool {
    let moves_elements =
        matches!(op.kind().category(), Category::Layout | Category::Indexing) && **op != Op::Identity;
    let types: SmallVec<[_; 4]> = operands.iter().map(|operand| operand.ty).collect();
    !(moves_elements && matches!(types[0].element, Scalar::I4 | Scalar::I48))
        && check_node(op, &types, result).is_ok()
}
