//! What a kernel does, in the cost model's terms. That decides how far it is split, and describes it in a profile.

use tosaka_ir::op::Category;
use tosaka_ir::{Graph, Node, Op, TensorType, Value};
use tosaka_passes::{Operand, Step};

use super::{SHORTEST_RUN, TargetCosts};
use crate::backend::kernels::Anchor;
use crate::backend::view::{StridedDim, View};

pub struct CostInputs {
    /// What is read from memory: all that is not constant, and a contraction's weights.
    pub inputs: Vec<TensorType>,
    pub output: TensorType,
    kind: Kind,
}

enum Kind {
    Ops(Vec<Applied>),
    Copy { in_runs: bool },
    Routine { cycles: u64 },
}

struct Applied {
    step: Step,
    /// Each with whether it is a constant.
    operands: Vec<(TensorType, bool)>,
}

impl CostInputs {
    /// That of `nodes`, which are in the graph's order and end in `result`.
    pub fn of(graph: &Graph, nodes: &[&Node], result: Value) -> Self {
        let is_constant = |value| graph.constant(value).is_some();
        let mut seen: Vec<Value> = nodes.iter().map(|node| node.result()).collect();
        let mut inputs = Vec::new();
        for node in nodes {
            for (position, &operand) in node.operands.iter().enumerate() {
                let is_weights = position == 1 && is_contraction(&node.op);
                if (is_weights || !is_constant(operand)) && !seen.contains(&operand) {
                    seen.push(operand);
                    inputs.push(graph.ty(operand).clone());
                }
            }
        }
        let applied = |node: &&Node| Applied {
            step: Step { op: node.op.clone(), result: graph.ty(node.result()).clone() },
            operands: node
                .operands
                .iter()
                .map(|&value| (graph.ty(value).clone(), is_constant(value)))
                .collect(),
        };
        Self {
            inputs,
            output: graph.ty(result).clone(),
            kind: Kind::Ops(nodes.iter().map(applied).collect()),
        }
    }

    pub fn routine(anchor: &Anchor, cycles: u64) -> Self {
        let inputs = anchor.operands.iter().map(|operand| operand.ty.clone()).collect();
        Self { inputs, output: anchor.result.clone(), kind: Kind::Routine { cycles } }
    }

    pub fn copy(from: &View, to: &View) -> Self {
        let flat = |view: &View| TensorType::new(&[view.count()], view.element);
        let has_runs =
            |run: StridedDim| matches!(run.stride, 0 | 1) && run.extent >= SHORTEST_RUN.min(to.count());
        let in_runs = [from, to].iter().all(|view| has_runs(view.access.innermost()));
        let inputs = if from.is_constant() { Vec::new() } else { vec![flat(from)] };
        Self { inputs, output: flat(to), kind: Kind::Copy { in_runs } }
    }

    /// Adds work that continues from this one's output.
    pub fn append(&mut self, next: Self) {
        self.output = next.output;
        if let (Kind::Ops(ops), Kind::Ops(more)) = (&mut self.kind, next.kind) {
            ops.extend(more);
        }
    }

    /// The estimate for one thread, of any kernel but a contraction, whose schedule has its own.
    pub fn cycles(&self, costs: &TargetCosts) -> u64 {
        let ops = match &self.kind {
            Kind::Ops(ops) => ops,
            Kind::Routine { cycles } => return *cycles,
            Kind::Copy { in_runs } => return costs.copy(&self.output, *in_runs),
        };
        ops.iter()
            .map(|op| costs.cycles(&op.step.op, &op.operands(), &op.step.result).ceil() as u64)
            .fold(0, u64::saturating_add)
    }
}

impl Applied {
    fn operands(&self) -> Vec<Operand<'_>> {
        self.operands.iter().map(|(ty, is_constant)| Operand { ty, is_constant: *is_constant }).collect()
    }
}

fn is_contraction(op: &Op) -> bool {
    op.kind().category() == Category::Contraction
}
