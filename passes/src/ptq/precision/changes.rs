//! Writes a choice of precisions into a float program, as the types of its tensors and the conversions between them.

use std::collections::{BTreeMap, HashMap};

use tosaka_ir::op::Mul;
use tosaka_ir::{Graph, Location, Op, OpBuilder, Program, Scalar, Shape, Value};

use super::indices::sources_of_indices;
use super::smoothing::Smoothing;
use crate::ptq::layer::Layer;
use crate::ptq::plan::{Plan, is_contraction, stated_precision};
use crate::ptq::writer::Writer;

/// How a group is kept.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Precision {
    pub storage: Scalar,
    /// As contractions read it.
    pub operand: Scalar,
    pub is_smoothed: bool,
}

impl Precision {
    pub fn of(storage: Scalar) -> Self {
        Self { storage, operand: if storage.is_float() { Scalar::I16 } else { storage }, is_smoothed: false }
    }

    pub fn converts(self) -> bool {
        self.storage != self.operand || self.is_smoothed
    }
}

#[derive(Default)]
pub struct Changes {
    pub(super) groups: BTreeMap<usize, Precision>,
    pub(super) smoothings: Vec<Smoothing>,
}

impl Changes {
    /// What needs no measuring: floats for the sources of indices, and the types that the model states.
    pub fn required(graph: &Graph, plan: &Plan) -> Self {
        let exact = sources_of_indices(graph).into_iter().filter_map(|value| plan.group(value));
        let mut groups = BTreeMap::from_iter(exact.map(|group| (group, Precision::of(Scalar::F32))));
        for (index, group) in plan.groups.iter().enumerate() {
            groups.extend(stated_precision(graph, group).map(|stated| (index, Precision::of(stated))));
        }
        Self { groups, smoothings: Vec::new() }
    }

    /// The last tensor of the op at `location` that has a type of its own.
    pub fn stored_at(graph: &Graph, plan: &Plan, location: Location) -> Option<Value> {
        let results =
            graph.nodes().iter().filter(|node| node.location == location).flat_map(|node| &node.results);
        results.copied().rfind(|&value| plan.group(value).is_some())
    }

    pub fn is_empty(&self) -> bool {
        self.groups.is_empty()
    }

    /// The changed program, and for each value of this one its twin there.
    pub fn apply(&self, program: &Program, plan: &Plan) -> (Program, HashMap<Value, Value>) {
        let source = &program.graph;
        let mut stated = BTreeMap::new();
        for (&group, precision) in &self.groups {
            stated.extend(plan.groups[group].members.iter().map(|&member| (member, precision.storage)));
        }
        let converted =
            |value: Value| self.groups.get(&plan.group(value)?).copied().filter(|it| it.converts());
        let values =
            || source.inputs().iter().chain(source.nodes().iter().flat_map(|node| &node.results)).copied();
        let contractions = || source.nodes().iter().filter(|node| is_contraction(node));
        if contractions().flat_map(|node| &node.operands).all(|&operand| converted(operand).is_none()) {
            // With the same values, the program need not be built again.
            let mut program = program.clone();
            program.graph.precisions.extend(stated);
            return (program, values().map(|value| (value, value)).collect());
        }

        let (mut g, mut operands_of) = (Writer::with_inputs(source), HashMap::new());
        for node in source.nodes().iter().filter(|node| !matches!(node.op, Op::Const(_))) {
            g.location = node.location;
            let mut operands = g.twins(&node.operands);
            let smoothing = |value| self.smoothings.iter().find(|smoothing| smoothing.value == value);
            for (operand, &old) in operands.iter_mut().zip(&node.operands).filter(|_| is_contraction(node)) {
                let Some(precision) = converted(old) else { continue };
                *operand = *operands_of
                    .entry(old)
                    .or_insert_with(|| convert(&mut g, *operand, precision, smoothing(old)));
            }
            g.copy(node, &operands);
            if is_contraction(node)
                && let Some(smoothing) = smoothing(node.operands[0])
            {
                let result = g.twin(node.result());
                let mut layer =
                    Layer::read(&g.graph, g.graph.producer(result).expect("it has just been added"));
                smoothing.undo_in(&mut layer);
                layer.write(&mut g.graph);
            }
        }
        let twins = HashMap::from_iter(values().filter_map(|value| Some((value, g.known_twin(value)?))));
        g.graph.precisions.extend(stated.into_iter().map(|(value, precision)| (twins[&value], precision)));
        (g.finish(program), twins)
    }
}

fn convert(g: &mut Writer, mut x: Value, precision: Precision, smoothing: Option<&Smoothing>) -> Value {
    let operand = match smoothing {
        None => g.unary(Op::Identity, x),
        Some(Smoothing { centers, gains, .. }) => {
            let mut shape = Shape::from_elem(1, g.graph.ty(x).rank() - 1);
            shape.push(gains.len());
            if centers.iter().any(|&center| center != 0.0) {
                let centers = g.floats(&shape, centers.iter().copied());
                x = g.binary(Op::Sub, x, centers);
                g.graph.precisions.insert(x, precision.storage);
            }
            let gains = g.floats(&shape, gains.iter().copied());
            g.binary(Op::Mul(Mul { shift: 0 }), x, gains)
        }
    };
    g.graph.precisions.insert(operand, precision.operand);
    operand
}
