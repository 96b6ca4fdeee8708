//! The float program with a switch for each rounding, so that one build can try them all in turn.

use std::collections::HashMap;

use tosaka_ir::op::{Encoding, Extremum, Mul, NanMode, Slice};
use tosaka_ir::{Location, Op, OpBuilder, Port, Program, Scalar, Shape, TensorType, Value};

use super::time::multiply_adds;
use crate::ptq::masks::tested_scores;
use crate::ptq::parts::Parts;
use crate::ptq::plan::{Plan, is_contraction};
use crate::ptq::writer::{Writer, with_graph};

/// The least value, the greatest, the reciprocal of the step, and the step, which is 0 for no rounding.
const SETTINGS: usize = 4;
/// About how many multiply-adds all trials may take, and how many bytes their samples.
const WORK: f64 = 1.5e10;
const BYTES: usize = 64 << 20;
const SAMPLES: (usize, usize) = (4, 128);

/// One way in which the rounding of a group reaches the outputs. The two can have different precisions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Source {
    pub group: usize,
    /// Whether it is by way of convolutions and matmuls, or of all other readers.
    pub is_operand: bool,
}

pub struct Simulation {
    /// Its last input is the settings, and its outputs are the judged tensors.
    pub program: Program,
    pub(super) sources: Vec<Source>,
}

impl Simulation {
    pub fn new(program: &Program, plan: &Plan, parts: &Parts) -> Self {
        let graph = &program.graph;
        let mut g = Writer::with_inputs(graph);
        let settings = g.graph.add_input(TensorType::new(&[settings_length(plan)], Scalar::F32));
        let mut rounder = Rounder { plan, settings, sources: Vec::new(), rounded: HashMap::new() };
        for (index, node) in
            graph.nodes().iter().enumerate().filter(|(_, node)| !matches!(node.op, Op::Const(_)))
        {
            g.location = node.location;
            // As in integers, a test for a mask is one for saturation.
            if let Some(scores) = tested_scores(graph, plan, node) {
                let scalar = Shape::from_elem(1, graph.ty(scores).rank());
                let operands = [g.floats(&scalar, [graph.ranges[&scores].low]), g.twin(scores)];
                let is_masked = g.op(Op::GreaterEqual, &operands, Scalar::Bool);
                g.define(node.result(), is_masked);
                continue;
            }
            let operand = |&value: &Value| match plan.stays_in_group(graph, index, value) {
                true => g.twin(value),
                false => rounder.read(&mut g, value, is_contraction(node)),
            };
            let operands = Vec::from_iter(node.operands.iter().map(operand));
            g.copy(node, &operands);
        }
        g.location = Location::Unknown;
        g.graph.outputs =
            parts.tensors.iter().map(|judged| rounder.read(&mut g, judged.value, false)).collect();
        let mut program = with_graph(program, g.graph);
        program.inputs.push(Port::default());
        program.outputs = vec![Port::default(); parts.tensors.len()];
        Self { program, sources: rounder.sources }
    }

    /// How many samples each trial can afford.
    pub fn samples(&self) -> usize {
        let graph = &self.program.graph;
        let bytes: usize =
            graph.inputs().iter().chain(&graph.outputs).map(|&edge| graph.ty(edge).bytes()).sum();
        let work =
            graph.nodes().iter().map(|node| multiply_adds(graph, node)).sum::<f64>() + 8.0 * bytes as f64;
        let affordable = (WORK / work / self.sources.len().max(1) as f64) as usize;
        affordable.clamp(SAMPLES.0, SAMPLES.1).min(BYTES / bytes).max(1)
    }

    /// The last input for a trial in which only these sources are rounded.
    pub(super) fn settings(plan: &Plan, rounded: impl IntoIterator<Item = (Source, Encoding)>) -> Vec<f32> {
        let mut settings = vec![0.0; settings_length(plan)];
        for (source, encoding) in rounded {
            let ([low, high], step) =
                (<[i64; 2]>::from(encoding.range).map(|end| encoding.real(0, end)), encoding.channel(0).0);
            settings[source.offset()..][..SETTINGS]
                .copy_from_slice(&[low, high, step.recip(), step].map(|real| real as f32));
        }
        settings
    }
}

fn settings_length(plan: &Plan) -> usize {
    2 * SETTINGS * plan.groups.len()
}

impl Source {
    fn offset(self) -> usize {
        (2 * self.group + usize::from(self.is_operand)) * SETTINGS
    }
}

/// Rounding commutes with the ops within a group, so it is enough to round what leaves one.
struct Rounder<'a> {
    plan: &'a Plan,
    settings: Value,
    sources: Vec<Source>,
    rounded: HashMap<(Value, bool), Value>,
}

impl Rounder<'_> {
    fn read(&mut self, g: &mut Writer, value: Value, is_operand: bool) -> Value {
        let x = g.twin(value);
        let is_rounded = |&group: &usize| !self.plan.groups[group].element.is_float();
        let Some(group) = self.plan.group(value).filter(is_rounded) else { return x };
        let source = Source { group, is_operand };
        *self.rounded.entry((value, is_operand)).or_insert_with(|| {
            if !self.sources.contains(&source) {
                self.sources.push(source);
            }
            round(g, x, self.settings, source.offset())
        })
    }
}

fn round(g: &mut Writer, x: Value, settings: Value, offset: usize) -> Value {
    let scalar = Shape::from_elem(1, g.graph.ty(x).rank());
    let [low, high, density, step] = std::array::from_fn(|index| {
        let setting =
            g.unary(Op::Slice(Slice { start: [offset + index][..].into(), size: [1][..].into() }), settings);
        g.reshape(setting, &scalar)
    });
    let ([half, zero], extremum) =
        ([0.5, 0.0].map(|real| g.floats(&scalar, [real])), Extremum { nan_mode: NanMode::Propagate });
    let times = Op::Mul(Mul { shift: 0 });
    let steps = [
        (Op::Maximum(extremum.clone()), low),
        (Op::Minimum(extremum), high),
        (times.clone(), density),
        (Op::Add, half),
    ];
    let steps = steps.into_iter().fold(x, |x, (op, operand)| g.binary(op, x, operand));
    let whole = g.unary(Op::Floor, steps);
    let (rounded, is_on) = (g.binary(times, whole, step), g.op(Op::Greater, &[step, zero], Scalar::Bool));
    g.op(Op::Select, &[is_on, rounded, x], Scalar::F32)
}
