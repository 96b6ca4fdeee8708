//! Writes the chosen forms out as a block, folding constants on the way.
//!
//! The order decides peak memory, so it follows the source: a value is computed where the source
//! computed it, and what rules have added comes just before its first use.

use egg::Id;
use tosaka_ir::{Diagnostic, Graph, Location, Node, OpKind, Tensor, Value};

use super::Optimizer;
use super::block::{Block, is_skeleton};
use super::egraph::{Context, Head, Term};
use super::fold::fold;
use super::price::kernel_cost;
use crate::{Operand, Step};

/// `chosen` holds the e-node of each class that is needed.
pub(super) fn emit(optimizer: &mut Optimizer, block: &Block, chosen: Vec<Option<Id>>) -> Graph {
    let slots = chosen.into_iter().map(|term| Slot { term, constant: None, value: None }).collect();
    let mut emitter = Emitter { optimizer, block, slots, graph: Graph::default() };
    for &input in block.source.inputs() {
        let value = emitter.graph.add_input(block.source.ty(input).clone());
        emitter.slot(block.class(input)).value = Some(value);
    }
    for node in block.source.nodes() {
        if is_skeleton(node) {
            emitter.skeleton_node(node);
        } else if emitter.slot(block.class(node.result())).term.is_some() {
            emitter.compute(block.class(node.result()));
        }
    }
    for (&value, name) in &block.source.names {
        if let Some(value) = emitter.slot(block.class(value)).value {
            emitter.graph.name(value, name);
        }
    }
    emitter.graph.outputs =
        block.source.outputs.iter().map(|&output| emitter.value(block.class(output))).collect();
    let value = |class: Id| emitter.slots[usize::from(class)].value;
    let (ranges, precisions) = (block.spread(&block.source.ranges), block.spread(&block.source.precisions));
    emitter.graph.ranges.extend(ranges.into_iter().filter_map(|(class, range)| Some((value(class)?, range))));
    emitter
        .graph
        .precisions
        .extend(precisions.into_iter().filter_map(|(class, ty)| Some((value(class)?, ty))));
    emitter.graph
}

struct Emitter<'a, 'b> {
    optimizer: &'a mut Optimizer<'b>,
    block: &'a Block<'a>,
    slots: Vec<Slot>,
    graph: Graph,
}

/// What has become of one class.
struct Slot {
    term: Option<Id>,
    constant: Option<Tensor>,
    /// A constant gets one only when an op that is not folded uses it.
    value: Option<Value>,
}

impl Slot {
    fn is_computed(&self) -> bool {
        self.constant.is_some() || self.value.is_some()
    }
}

impl Emitter<'_, '_> {
    fn skeleton_node(&mut self, node: &Node) {
        let block = self.block;
        if !self.optimizer.costs.allows_control(node.op.kind()) {
            self.refuse(node.op.kind(), node.location);
        }
        let operands: Vec<Value> =
            node.operands.iter().map(|&operand| self.value(block.class(operand))).collect();
        let regions = node.regions.iter().map(|region| self.optimizer.optimize_block(region)).collect();
        let types = node.results.iter().map(|&result| block.source.ty(result).clone());
        let results =
            self.graph.add_node(node.op.clone(), &operands, types, regions, node.location).results.clone();
        for (&old, new) in node.results.iter().zip(results) {
            self.slot(block.class(old)).value = Some(new);
        }
    }

    /// Folds or emits `root`, after whatever it needs.
    fn compute(&mut self, root: Id) {
        let egraph = &self.block.egraph;
        let mut stack = vec![root];
        while let Some(&class) = stack.last() {
            if self.slot(class).is_computed() {
                stack.pop();
                continue;
            }
            let term = self.slot(class).term.expect("the operands of a needed class are needed");
            let operands = Context::parts(egraph, egraph.id_to_node(term)).operands;
            let depth = stack.len();
            stack.extend(operands.into_iter().rev().filter(|&operand| !self.slot(operand).is_computed()));
            if stack.len() == depth {
                match self.fold(term) {
                    Some(constant) => self.slot(class).constant = Some(constant),
                    None => self.slot(class).value = Some(self.kernel(term)),
                }
            }
        }
    }

    fn fold(&mut self, term: Id) -> Option<Tensor> {
        let egraph = &self.block.egraph;
        let parts = Context::parts(egraph, egraph.id_to_node(term));
        parts.constant(egraph)?;
        let operands =
            parts.operands.iter().map(|&operand| self.slots[usize::from(operand)].constant.as_ref());
        let constant = fold(parts.steps[0], &operands.collect::<Option<Vec<_>>>()?)?;
        self.optimizer.report.folded += usize::from(!parts.operands.is_empty());
        Some(constant)
    }

    /// Emits the ops of one e-node. Those of a fused one come out adjacent, each used once.
    fn kernel(&mut self, id: Id) -> Value {
        let egraph = &self.block.egraph;
        let term = egraph.id_to_node(id);
        let parts = Context::parts(egraph, term);
        let values: Vec<Value> = parts.operands.iter().map(|&operand| self.value(operand)).collect();
        self.account(id, &parts.steps, &values);

        let mut outside = parts.operands.iter().copied().zip(values);
        let mut previous = None;
        for (step, &leaf) in parts.steps.iter().zip(&term.children) {
            let kind = step.op.kind();
            let count = if term.head == Head::Fused { kind.operand_names().len() } else { usize::MAX };
            let (classes, operands): (Vec<Id>, Vec<Value>) =
                previous.into_iter().chain(&mut outside).take(count).unzip();
            // A fused step takes the location of its unfused twin.
            let twin = Term::new(Head::Op(kind), std::iter::once(leaf).chain(classes));
            let class = egraph.lookup(twin).unwrap_or(id);
            let location = Context::facts(egraph, class).location;
            previous =
                Some((class, self.graph.add(step.op.clone(), &operands, step.result.clone(), location)));
        }
        previous.expect("an e-node that is not opaque has a step").1
    }

    /// Adds an e-node to the report, or to the errors if the target cannot run it.
    fn account(&mut self, id: Id, steps: &[&Step], values: &[Value]) {
        let (egraph, graph, report) = (&self.block.egraph, &self.graph, &mut self.optimizer.report);
        if let Some(rule) = egraph.analysis.maker(id) {
            *report.chosen.entry(rule).or_default() += 1;
        }
        let operand = |&value| Operand { ty: graph.ty(value), is_constant: graph.constant(value).is_some() };
        let operands: Vec<Operand> = values.iter().map(operand).collect();
        match kernel_cost(self.optimizer.costs, steps, &operands) {
            Some(cost) => report.cost = report.cost.saturating_add(cost),
            None => self.refuse(steps[0].op.kind(), Context::facts(egraph, id).location),
        }
    }

    /// The value of a class that has been computed.
    fn value(&mut self, class: Id) -> Value {
        let location = Context::facts(&self.block.egraph, class).location;
        let slot = &mut self.slots[usize::from(class)];
        *slot.value.get_or_insert_with(|| {
            self.graph
                .add_constant(slot.constant.clone().expect("a class is computed before it is used"), location)
        })
    }

    fn refuse(&mut self, kind: OpKind, location: Location) {
        let message =
            format!("`{}` is not allowed, and no rule can replace it with ops that are", kind.name());
        self.optimizer.errors.push(Diagnostic::error(location, message));
    }

    fn slot(&mut self, class: Id) -> &mut Slot {
        &mut self.slots[usize::from(class)]
    }
}
