//! Finds the `i8` values that are a function, element by element, of one earlier `i8` value,
//! by running the ops between them on all 256 inputs.

use std::rc::Rc;

use smallvec::SmallVec;
use tosaka_ir::op::Category;
use tosaka_ir::{Graph, Node, Op, Scalar, Tensor, TensorType, Value};

use super::evaluate_predictably;

/// The most reshapes and transposes that one lookup reaches across.
const MAX_MOVES: usize = 4;

/// A value that is `entries`, looked up by `source` after `moves`.
#[derive(Clone, Debug)]
pub(crate) struct Lookup<V> {
    pub source: V,
    pub moves: Rc<[Op]>,
    pub entries: Tensor,
}

/// The lookups that stand for more than one op, with the values that they give.
pub(crate) fn lookups(graph: &Graph) -> Vec<(Value, Lookup<Value>)> {
    let inputs = every_value(Scalar::I8);
    let mut survey = Survey { graph, known: vec![Known::Nothing; graph.value_count()], inputs };
    let mut found = Vec::new();
    for node in graph.nodes().iter().filter(|node| node.op.kind().category() != Category::Control) {
        let known = survey.result(node).unwrap_or(Known::Nothing);
        if let Known::Function { lookup, ops: 2.. } = &known
            && lookup.entries.element() == Scalar::I8
        {
            found.push((node.result(), lookup.clone()));
        }
        survey.known[node.result().index()] = known;
    }
    found
}

/// All the values of a narrow integer type, rising.
pub(crate) fn every_value(element: Scalar) -> Tensor {
    Tensor::from_ints(TensorType::new(&[1 << element.bits()], element), element.min_int()..=element.max_int())
}

#[derive(Clone)]
enum Known {
    Nothing,
    /// Every element is the only one of this tensor.
    Splat(Tensor),
    /// The entries may have any type. `ops` counts the longest chain from the source.
    Function {
        lookup: Lookup<Value>,
        ops: usize,
    },
}

struct Survey<'a> {
    graph: &'a Graph,
    known: Vec<Known>,
    inputs: Tensor,
}

impl Survey<'_> {
    fn result(&self, node: &Node) -> Option<Known> {
        match &node.op {
            Op::Const(constant) => {
                constant.values.as_splat().map(|_| Known::Splat(constant.values.reshaped(&[1])))
            }
            Op::Identity => Some(self.known[node.operands[0].index()].clone()),
            Op::Reshape(_) | Op::Transpose(_) => match self.known[node.operands[0].index()].clone() {
                Known::Function { lookup, ops } if lookup.moves.len() < MAX_MOVES => {
                    let moves = lookup.moves.iter().chain([&node.op]).cloned().collect();
                    Some(Known::Function { lookup: Lookup { moves, ..lookup }, ops })
                }
                Known::Function { .. } => None,
                other => Some(other),
            },
            Op::Rescale(rescale) if rescale.multiplier.len() > 1 => None,
            op if op.kind().category() == Category::Elementwise => self.elementwise(node),
            _ => None,
        }
    }

    fn elementwise(&self, node: &Node) -> Option<Known> {
        let ty = self.graph.ty(node.result());
        let (mut origin, mut ops) = (None, 0);
        let mut samples: SmallVec<[Tensor; 3]> = SmallVec::new();
        for (index, &operand) in node.operands.iter().enumerate() {
            if node.op == Op::Table && index == 1 {
                samples.push(self.graph.constant(operand)?.clone());
                continue;
            }
            match self.operand(operand) {
                Known::Nothing => return None,
                Known::Splat(element) => samples.push(element),
                Known::Function { lookup: Lookup { source, moves, entries }, ops: before } => {
                    let own = (source, moves);
                    if *origin.get_or_insert(own.clone()) != own || self.graph.ty(operand).shape != ty.shape {
                        return None;
                    }
                    ops = ops.max(before + 1);
                    samples.push(entries);
                }
            }
        }
        let sampled = ty.with_shape(if origin.is_some() { self.inputs.shape() } else { &[1] });
        let entries = evaluate_predictably(&node.op, &samples.iter().collect::<Vec<_>>(), &sampled)?;
        Some(match origin {
            Some((source, moves)) => Known::Function { lookup: Lookup { source, moves, entries }, ops },
            None => Known::Splat(entries),
        })
    }

    /// An `i8` value of which nothing is known starts a new function.
    fn operand(&self, value: Value) -> Known {
        match &self.known[value.index()] {
            Known::Nothing if self.graph.ty(value).element == Scalar::I8 => {
                let lookup = Lookup { source: value, moves: Rc::new([]), entries: self.inputs.clone() };
                Known::Function { lookup, ops: 0 }
            }
            known => known.clone(),
        }
    }
}
