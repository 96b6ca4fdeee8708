//! What accuracy is judged on. A concat may join large boxes to small scores, so each of its parts counts alone.

use tosaka_ir::op::Category;
use tosaka_ir::{Graph, Location, Node, Number, Op, Scalar, Tensor, Value, evaluate};

use super::calibration::Calibrated;
use super::plan::Plan;
use super::ratio::Ratio;

/// The most concats that are split for each output. Any further ones are judged whole.
const MOST_CONCATS: usize = 64;

pub struct Parts {
    pub list: Vec<Part>,
    pub(super) tensors: Vec<Judged>,
}

#[derive(Clone, Debug)]
pub struct Part {
    pub output: usize,
    /// Of the op that computes it.
    pub location: Location,
    pub shape: Vec<usize>,
}

/// An output, or for one that is no float, such as a class, the last floats before it.
pub(super) struct Judged {
    pub value: Value,
    /// Among the observed tensors.
    pub position: usize,
    /// The part of each element, or one for all.
    parts: Vec<u32>,
    hidden_up_to: f32,
}

impl Parts {
    pub fn new(calibrated: &Calibrated, plan: &Plan) -> Self {
        let (graph, mut parts) = (&calibrated.program.graph, Self { list: Vec::new(), tensors: Vec::new() });
        for (output, &result) in graph.outputs.iter().enumerate() {
            for (value, position) in last_floats(graph, plan, result) {
                let labels = label_parts(graph, value, output, &mut parts.list);
                let hidden_up_to = calibrated.extents[position].magnitudes.hidden_up_to();
                parts.tensors.push(Judged { value, position, parts: labels, hidden_up_to });
            }
        }
        parts
    }

    /// The judged ones among the observed tensors of a run.
    pub fn pick(&self, observed: &[Vec<f32>]) -> Vec<Vec<f32>> {
        self.tensors.iter().map(|judged| observed[judged.position].clone()).collect()
    }

    /// An output's values up to this only say that an element is masked, so their errors do not count.
    pub fn hidden_up_to(&self, output: usize) -> f32 {
        let is_own = |judged: &&Judged| self.list[judged.parts[0] as usize].output == output;
        self.tensors.iter().find(is_own).map_or(f32::NEG_INFINITY, |judged| judged.hidden_up_to)
    }
}

impl Judged {
    /// `ratios` has one for each part of the model.
    pub fn add(&self, ratios: &mut [Ratio], exact: &[f32], copy: &[f32]) {
        for ((&exact, &copy), &part) in exact.iter().zip(copy).zip(self.parts.iter().cycle()) {
            if exact > self.hidden_up_to {
                ratios[part as usize].add(exact.into(), copy.into());
            }
        }
    }
}

/// With their places among the observed tensors.
fn last_floats(graph: &Graph, plan: &Plan, output: Value) -> Vec<(Value, usize)> {
    let (mut pending, mut seen, mut found) = (vec![output], vec![false; graph.value_count()], Vec::new());
    while let Some(value) = pending.pop() {
        if std::mem::replace(&mut seen[value.index()], true) {
            continue;
        }
        match plan.position(value) {
            Some(position) => found.push((value, position)),
            None => pending.extend(graph.producer(value).into_iter().flat_map(|node| &node.operands)),
        }
    }
    found
}

/// Adds the parts of `value` to `list`, and gives the place there of each element's part, or one for all.
pub fn label_parts(graph: &Graph, value: Value, output: usize, list: &mut Vec<Part>) -> Vec<u32> {
    let labels = Labeller { graph, output, list, concats: MOST_CONCATS }.label(value);
    let count = if labels.as_splat().is_some() { 1 } else { labels.ty().count() };
    labels.ints().take(count).map(|part| part as u32).collect()
}

struct Labeller<'a> {
    graph: &'a Graph,
    output: usize,
    list: &'a mut Vec<Part>,
    concats: usize,
}

impl Labeller<'_> {
    /// A tensor of the shape of `value` that holds the part of each element. The ops that move elements move these.
    fn label(&mut self, value: Value) -> Tensor {
        let (graph, mut source, mut moves) = (self.graph, value, Vec::new());
        while let Some((node, operand)) =
            graph.producer(source).and_then(|node| Some((node, carrier(graph, node)?)))
        {
            moves.extend(Some(node).filter(|node| node.op.kind().category() != Category::Elementwise));
            source = operand;
        }
        let ty = |value| graph.ty(value).with_element(Scalar::I32);
        let Some(concat) =
            graph.producer(source).filter(|node| matches!(node.op, Op::Concat(_)) && self.concats > 0)
        else {
            let location = graph.producer(value).map_or(Location::Unknown, |node| node.location);
            self.list.push(Part { output: self.output, location, shape: graph.ty(value).shape.to_vec() });
            return Tensor::splat(ty(value), Number::Int(self.list.len() as i64 - 1));
        };
        self.concats -= 1;
        let apply = |node: &Node, operands: &[Tensor]| {
            evaluate(&node.op, &Vec::from_iter(operands), &ty(node.result()))
                .expect("moving elements cannot fail")
        };
        let joined = apply(concat, &Vec::from_iter(concat.operands.iter().map(|&part| self.label(part))));
        moves.into_iter().rev().fold(joined, |labels, node| match node.op {
            // Rows are picked at run time, so the first stands for all.
            Op::Gather => apply(node, &[labels, Tensor::splat(ty(node.operands[1]), Number::Int(0))]),
            _ => apply(node, &[labels]),
        })
    }
}

/// The one tensor whose elements the op moves, or maps one by one.
fn carrier(graph: &Graph, node: &Node) -> Option<Value> {
    let data = if node.op == Op::Gather { &node.operands[..1] } else { &node.operands[..] };
    let mut computed = data.iter().copied().filter(|&operand| graph.constant(operand).is_none());
    let operand = computed.next().filter(|_| computed.next().is_none())?;
    match (&node.op, node.op.kind().category()) {
        (Op::Reshape(_) | Op::Transpose(_) | Op::Slice(_) | Op::Reverse(_) | Op::Tile(_) | Op::Gather, _) => {
            Some(operand)
        }
        (_, Category::Elementwise) if graph.ty(operand).shape == graph.ty(node.result()).shape => {
            Some(operand)
        }
        _ => None,
    }
}
