//! One block of a program, loaded into an e-graph.
//!
//! Control flow and variables stay outside, in their order, as the block's *skeleton*: their
//! operands are roots of the e-graph, and their results are opaque leaves.

use std::collections::BTreeMap;
use std::rc::Rc;

use egg::Id;
use tosaka_ir::op::Category;
use tosaka_ir::{Graph, Node, OpKind, Value};

use super::egraph::{Builder, Context, EGraph, Facts, Head, Origin, Term};
use super::fold;
use super::survey::{Lookup, arrangements, demands, lookups};
use crate::Step;

pub(crate) struct Block<'a> {
    pub source: &'a Graph,
    pub egraph: EGraph,
    /// The class of each value of the source.
    classes: Vec<Id>,
}

impl<'a> Block<'a> {
    /// See [`CostModel::shares_constants`](crate::CostModel::shares_constants).
    pub fn load(source: &'a Graph, shares_constants: bool) -> Self {
        let mut block =
            Self { source, egraph: EGraph::default(), classes: vec![Id::from(0); source.value_count()] };
        block.egraph.analysis.keeps_bytes = shares_constants && fold::repeats_a_constant(source);
        let mut epoch = 0;
        block.add_opaque(source.inputs(), epoch);
        for node in source.nodes() {
            block.egraph.analysis.origin = Origin { location: node.location, rule: None };
            if is_skeleton(node) {
                epoch += 1;
                block.add_opaque(&node.results, epoch);
            } else {
                let step = Step { op: node.op.clone(), result: source.ty(node.result()).clone() };
                let operands = node.operands.iter().map(|operand| block.classes[operand.index()]);
                block.classes[node.result().index()] = Builder::add(&mut block.egraph, step, operands);
            }
        }
        block.egraph.rebuild();
        block.survey();
        block
    }

    pub fn class(&self, value: Value) -> Id {
        self.egraph.find(self.term(value))
    }

    /// The e-node that computes `value` as the source does.
    pub fn term(&self, value: Value) -> Id {
        self.classes[value.index()]
    }

    /// The classes that must be computed.
    pub fn roots(&self) -> impl Iterator<Item = Id> {
        let skeleton = self.source.nodes().iter().filter(|node| is_skeleton(node));
        skeleton.flat_map(|node| &node.operands).chain(&self.source.outputs).map(|&value| self.class(value))
    }

    /// What is known of the source's values, for each class that has the same elements as one of them, in any order.
    pub fn spread<T: Copy>(&self, facts: &BTreeMap<Value, T>) -> BTreeMap<Id, T> {
        let mut pending: Vec<_> = facts.iter().map(|(&value, &fact)| (self.class(value), fact)).collect();
        let mut known = BTreeMap::new();
        while let Some((class, fact)) = pending.pop() {
            if known.contains_key(&class) {
                continue;
            }
            known.insert(class, fact);
            let own = self.egraph[class].nodes.iter().map(|term| (term, term.children.last().copied()));
            let users = self.egraph[class].parents().map(|user| (self.egraph.id_to_node(user), Some(user)));
            let rearranged = own.chain(users).filter_map(|(term, other)| {
                other.filter(|_| matches!(term.head, Head::Op(OpKind::Reshape | OpKind::Transpose)))
            });
            pending.extend(rearranged.map(|other| (self.egraph.find(other), fact)));
        }
        known
    }

    fn survey(&mut self) {
        let is_constant = |value| Context::facts(&self.egraph, self.class(value)).constant.is_some();
        let (arrangements, demands) =
            (arrangements(self.source, is_constant), demands(self.source, is_constant));
        for (index, arrangement) in arrangements.into_iter().enumerate() {
            if let Some(arrangement) = arrangement {
                self.facts(self.classes[index]).arrangement = Some(Rc::new(arrangement));
            }
        }
        for (value, region) in demands {
            let demand = &mut self.facts(self.class(value)).demand;
            // Equal ops of the source share a class.
            *demand = Some(Rc::new(demand.take().map_or(region.clone(), |other| other.union(&region))));
        }
        for (value, Lookup { source, moves, entries }) in lookups(self.source) {
            let lookup = Lookup { source: self.class(source), moves, entries };
            self.facts(self.class(value)).lookup = Some(Rc::new(lookup));
        }
    }

    fn facts(&mut self, class: Id) -> &mut Facts {
        self.egraph[class].data.as_mut().expect("a value of the source is a tensor")
    }

    fn add_opaque(&mut self, values: &[Value], epoch: u32) {
        for &value in values {
            let head = self.egraph.analysis.new_opaque(self.source.ty(value).clone(), epoch);
            self.classes[value.index()] = self.egraph.add(Term::new(head, []));
        }
    }
}

pub(crate) fn is_skeleton(node: &Node) -> bool {
    node.op.kind().category() == Category::Control
}
