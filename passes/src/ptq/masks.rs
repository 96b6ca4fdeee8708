//! A mask hides an element by making it so negative that nothing after it sees it. Any value that is low enough does
//! that, so a mask is left to saturate, and takes only as much of a range as it needs.

use tosaka_ir::op::Category;
use tosaka_ir::{Graph, Interval, Node, Op, Value};

use super::plan::Plan;
use super::roles::Role;
use super::{STATED_MASK, scalar, with_scalar};

/// Less than the usual masks of -1e4 and beyond, after the scaling of attention scores.
pub(super) const HUGE: f32 = 1e3;
/// A huge value is a mask only if it is so many times further out than all ordinary ones.
const GAP: f32 = 32.0;
/// No type could hold such a mask beside ordinary values, so in an output its exact value does not count.
const HIDDEN: f32 = -1e8;

/// Whether a tensor has masks below its ordinary values, and above them.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Sides {
    pub low: bool,
    pub high: bool,
}

/// The least and greatest of a tensor's values that are huge and negative, ordinary, and huge and positive.
pub(super) struct Magnitudes([(f32, f32); 3]);

impl Magnitudes {
    pub fn new() -> Self {
        Self([(f32::INFINITY, f32::NEG_INFINITY); 3])
    }

    pub fn add(&mut self, tensor: &[f32]) {
        // Nearly always every value is ordinary. Then the extremes stand for all, and vectors can find them.
        let ((blocks, rest), mut extremes) = (tensor.as_chunks::<16>(), [[0.0; 16]; 2]);
        extremes.fill(blocks.first().copied().unwrap_or_default());
        for block in blocks {
            let [lows, highs] = &mut extremes;
            for ((low, high), &value) in lows.iter_mut().zip(highs).zip(block) {
                (*low, *high) =
                    (if value < *low { value } else { *low }, if value > *high { value } else { *high });
            }
        }
        let is_ordinary =
            !blocks.is_empty() && extremes.as_flattened().iter().all(|value| value.abs() < HUGE);
        for &value in
            if is_ordinary { [extremes.as_flattened(), rest] } else { [tensor, &[]] }.into_iter().flatten()
        {
            let (low, high) = &mut self.0[usize::from(value > -HUGE) + usize::from(value >= HUGE)];
            (*low, *high) = (low.min(value), high.max(value));
        }
    }

    pub fn ordinary(&self) -> Option<Interval> {
        let (low, high) = self.0[1];
        (low <= high).then(|| Interval { low: low.into(), high: high.into() })
    }

    /// A positive mask, which is to be subtracted, has one value. Large features have many.
    pub fn masks(&self) -> Sides {
        let ([negative, _, positive], Some(ordinary)) = (self.0, self.ordinary()) else {
            return Sides::default();
        };
        let gap = GAP * ordinary.reach() as f32;
        Sides {
            low: negative.0 <= negative.1 && -negative.1 >= gap,
            high: positive.0 == positive.1 && positive.0 >= gap,
        }
    }

    pub fn are_all_ordinary(&self) -> bool {
        [self.0[0], self.0[2]].iter().all(|(low, high)| low > high)
    }

    /// Values up to this only say that an element is masked.
    pub fn hidden_up_to(&self) -> f32 {
        if self.masks().low && self.0[0].1 <= HIDDEN { HIDDEN } else { f32::NEG_INFINITY }
    }
}

/// For each value, whether it reaches an exponential with no contraction between, as a mask of scores does.
pub fn may_be_masks(graph: &Graph) -> Vec<bool> {
    let mut reaches = vec![false; graph.value_count()];
    for node in graph.nodes().iter().rev() {
        let passes = matches!(node.op.kind().category(), Category::Layout | Category::Elementwise);
        if node.op == Op::Exp || passes && reaches[node.result().index()] {
            node.operands.iter().for_each(|operand| reaches[operand.index()] = true);
        }
    }
    reaches
}

/// For each group, whether a constant of the model can mask it. The samples need not show that.
pub(super) fn stated_masks(graph: &Graph, plan: &Plan) -> Vec<bool> {
    let (mut is_masked, may_be) = (vec![false; graph.value_count()], may_be_masks(graph));
    let mut groups = vec![false; plan.groups.len()];
    for node in graph.nodes().iter().filter(|node| node.results.len() == 1 && may_be[node.result().index()]) {
        let is_mask = |&operand: &Value| match graph.constant(operand) {
            Some(values) => values.element().is_float() && values.floats().any(|value| value <= STATED_MASK),
            None => is_masked[operand.index()],
        };
        let passes = matches!(node.op, Op::Add | Op::Mul(_) | Op::Select | Op::Minimum(_))
            || node.op.kind().category() == Category::Layout;
        if passes && node.operands.iter().any(is_mask) {
            is_masked[node.result().index()] = true;
            plan.group(node.result()).into_iter().for_each(|group| groups[group] = true);
        }
    }
    groups
}

/// How far out an operand must be to drive the result of `node` to the ends of `result`, whatever the other is.
pub(super) fn needed_reach(
    graph: &Graph,
    node: &Node,
    index: usize,
    result: Interval,
    range_of: impl Fn(Value) -> Interval,
) -> Option<Interval> {
    let negated = |range: Interval| Interval { low: -range.high, high: -range.low };
    let less = |a: Interval, b: Interval| Interval { low: a.low - b.high, high: a.high - b.low };
    let other = || range_of(node.operands[1 - index]);
    match node.op {
        Op::Add => Some(less(result, other())),
        Op::Sub if index == 0 => Some(less(result, negated(other()))),
        Op::Sub => Some(less(other(), result)),
        Op::Negate(_) => Some(negated(result)),
        Op::Identity => Some(result),
        Op::Mul(_) => {
            let factor =
                with_scalar(graph, node).map(|(_, factor)| factor).filter(|factor| factor.is_normal())?;
            Interval::around([result.low / factor, result.high / factor])
        }
        _ => None,
    }
}

/// The scores of a softmax, if `node` asks which of them are masked, as a softmax does that guards against empty rows.
pub(super) fn tested_scores(graph: &Graph, plan: &Plan, node: &Node) -> Option<Value> {
    (node.op == Op::Equal).then_some(())?;
    let is_mask = |value| scalar(graph, value).is_some_and(|number| number <= STATED_MASK);
    let scores = node.operands[usize::from(is_mask(node.operands[0]))];
    let has_softmax =
        plan.readers[scores.index()].iter().any(|&reader| matches!(plan.roles[reader], Role::Idiom(_)));
    (node.operands.iter().copied().any(is_mask) && has_softmax).then_some(scores)
}
