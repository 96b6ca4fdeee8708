//! Writes the chosen forms out as a block, folding constants on the way.
//!
//! The order decides peak memory, so it follows the source: a value is computed where the source
//! computed it. What rules have added comes just before its first use, and so does a layer that gives more than it reads.

use egg::Id;
use tosaka_ir::{Diagnostic, Graph, Location, Node, Tensor, Value};

use super::Optimizer;
use super::block::{Block, is_skeleton};
use super::egraph::{Context, describe_illegal};
use super::fold::fold;
use super::price::{Kernel, kernel_cost};
use crate::Applied;

/// A kernel, and the classes that it reads.
type Chosen<'a> = (&'a Kernel, &'a [usize]);

/// `chosen` has an item for each class, which is `None` unless the class is needed.
pub(super) fn emit<'a>(
    optimizer: &'a mut Optimizer,
    block: &'a Block,
    chosen: impl Iterator<Item = Option<Chosen<'a>>>,
) -> Graph {
    let slots = chosen.map(|chosen| Slot { chosen, ..Slot::default() }).collect();
    let mut emitter = Emitter { optimizer, block, slots, graph: Graph::default() };
    for &input in block.source.inputs() {
        let value = emitter.graph.add_input(block.source.ty(input).clone());
        emitter.slot(block.class(input)).value = Some(value);
    }
    block.roots().for_each(|root| emitter.slot(root).is_root = true);
    for node in block.source.nodes() {
        if is_skeleton(node) {
            emitter.skeleton_node(node);
        } else if emitter.runs_in_place(block.class(node.result())) {
            emitter.compute(block.class(node.result()));
        }
    }
    emitter.graph.outputs =
        block.source.outputs.iter().map(|&output| emitter.value(block.class(output))).collect();
    for (&value, name) in &block.source.names {
        if let Some(value) = emitter.slot(block.class(value)).any_value() {
            emitter.graph.name(value, name);
        }
    }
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
    slots: Vec<Slot<'a>>,
    graph: Graph,
}

/// What has become of one class.
#[derive(Default)]
struct Slot<'a> {
    chosen: Option<Chosen<'a>>,
    is_root: bool,
    constant: Option<Tensor>,
    /// A constant gets one only when an op that is not folded uses it.
    value: Option<Value>,
    /// Where a fused kernel computes it on the way to another class.
    intermediate: Option<Value>,
}

impl Slot<'_> {
    fn any_value(&self) -> Option<Value> {
        self.value.or(self.intermediate)
    }

    fn is_computed(&self) -> bool {
        self.constant.is_some() || self.value.is_some()
    }
}

impl<'a> Emitter<'a, '_> {
    fn skeleton_node(&mut self, node: &Node) {
        let block = self.block;
        if !self.optimizer.costs.allows_control(node.op.kind()) {
            self.refuse(&format!("`{}` is not allowed", node.op.kind().name()), node.location);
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

    /// Whether a class is needed, and is not better left until its first use.
    fn runs_in_place(&self, class: Id) -> bool {
        let facts = |class| Context::facts(&self.block.egraph, class);
        let slot = &self.slots[usize::from(class)];
        slot.chosen.is_some_and(|(kernel, operands)| {
            let read = operands
                .iter()
                .map(|&operand| facts(operand.into()))
                .filter(|facts| facts.constant.is_none());
            slot.is_root
                || kernel.len() == 1
                || facts(class).ty.bytes() <= read.map(|facts| facts.ty.bytes()).sum()
        })
    }

    /// Folds or emits `root`, after whatever it needs.
    fn compute(&mut self, root: Id) {
        let mut stack = vec![root];
        while let Some(&class) = stack.last() {
            if self.slot(class).is_computed() {
                stack.pop();
                continue;
            }
            let (kernel, operands) =
                self.slot(class).chosen.expect("the operands of a needed class are needed");
            let depth = stack.len();
            let missing = operands.iter().rev().filter(|&&operand| !self.slots[operand].is_computed());
            stack.extend(missing.map(|&operand| Id::from(operand)));
            if stack.len() == depth {
                match self.fold(kernel) {
                    Some(constant) => self.slot(class).constant = Some(constant),
                    None => self.slot(class).value = Some(self.kernel(kernel, operands)),
                }
            }
        }
    }

    fn fold(&mut self, kernel: &Kernel) -> Option<Tensor> {
        let (egraph, &[term]) = (&self.block.egraph, &kernel[..]) else { return None };
        let parts = Context::parts(egraph, egraph.id_to_node(term));
        parts.constant(egraph)?;
        let operands =
            parts.operands.iter().map(|&operand| self.slots[usize::from(operand)].constant.as_ref());
        let constant = fold(parts.step?, &operands.collect::<Option<Vec<_>>>()?)?;
        self.optimizer.report.folded += usize::from(!parts.operands.is_empty());
        Some(constant)
    }

    /// Emits the ops of one kernel, next to each other.
    fn kernel(&mut self, kernel: &Kernel, operands: &[usize]) -> Value {
        let egraph = &self.block.egraph;
        let mut known: Vec<(Id, Value)> =
            operands.iter().map(|&class| (class.into(), self.value(class.into()))).collect();
        let first = self.graph.nodes().len();
        for &term in kernel {
            let parts = Context::parts(egraph, egraph.id_to_node(term));
            let value_of = |class: &Id| Some(known.iter().rfind(|(other, _)| other == class)?.1);
            let operands: Vec<Value> = parts.operands.iter().filter_map(value_of).collect();
            let step = parts.step.expect("an opaque value is there from the start");
            let location = Context::facts(egraph, term).location;
            let value = self.graph.add(step.op.clone(), &operands, step.result.clone(), location);
            self.slot(egraph.find(term)).intermediate.get_or_insert(value);
            known.push((egraph.find(term), value));
            if let Some(rule) = egraph.analysis.maker(term) {
                *self.optimizer.report.chosen.entry(rule).or_default() += 1;
            }
        }
        self.account(first);
        known[known.len() - 1].1
    }

    /// Adds the kernel that starts at node `first` to the report, or to the errors if the target cannot run it.
    fn account(&mut self, first: usize) {
        let (graph, nodes) = (&self.graph, &self.graph.nodes()[first..]);
        let ops = Vec::from_iter(nodes.iter().map(|node| Applied::of(graph, node)));
        let costs = self.optimizer.costs;
        let cost = kernel_cost(costs, &Vec::from_iter(&ops)).ok_or_else(|| describe_illegal(&ops[0], costs));
        let location = nodes[0].location;
        drop(ops);
        match cost {
            Ok(cost) => self.optimizer.report.cost = self.optimizer.report.cost.saturating_add(cost),
            Err(illegal) => self.refuse(&illegal, location),
        }
    }

    /// The value of a needed class.
    fn value(&mut self, class: Id) -> Value {
        self.compute(class);
        let location = Context::facts(&self.block.egraph, class).location;
        let slot = &mut self.slots[usize::from(class)];
        *slot.value.get_or_insert_with(|| {
            self.graph
                .add_constant(slot.constant.clone().expect("a class is computed before it is used"), location)
        })
    }

    fn refuse(&mut self, illegal: &str, location: Location) {
        if !self.optimizer.options.keeps_illegal {
            let message = format!("{illegal}, and no rule can replace it with ops that are");
            self.optimizer.errors.push(Diagnostic::error(location, message));
        }
    }

    fn slot(&mut self, class: Id) -> &mut Slot<'a> {
        &mut self.slots[usize::from(class)]
    }
}
