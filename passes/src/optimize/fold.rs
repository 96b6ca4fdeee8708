//! Constant folding. The e-graph only predicts what will fold; elements are computed after
//! extraction, so that forms which lose cost no time or memory.

use std::collections::HashMap;

use tosaka_ir::op::{Category, Const};
use tosaka_ir::{Graph, Op, Scalar, Shape, Tensor, Value, evaluate};

use super::cost::terms_per_element;
use crate::{Operand, Step};

/// A folded tensor may always take this many bytes.
const FREE_BYTES: usize = 256 << 10;
/// Beyond that, it may be this many times the largest literal that it comes from: enough to widen
/// or pad weights, but not to spell out a large broadcast.
const MAX_GROWTH: usize = 8;
/// The most terms that a folded op may combine, unless it only visits each element once.
const MAX_WORK: f64 = (1 << 24) as f64;

const MANY_SCALINGS: usize = 8;

/// What is known of a constant without computing it. The greater of two descriptions lets more fold.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Constant {
    pub is_splat: bool,
    /// The stored size of the largest literal that it comes from.
    literal_bytes: usize,
}

/// Describes the result of `step` on constant operands, if it is small enough to fold.
pub(crate) fn predict(step: &Step, operands: &[Operand], constants: &[Constant]) -> Option<Constant> {
    if let Op::Const(literal) = &step.op {
        let values = &literal.values;
        return Some(Constant {
            is_splat: values.as_splat().is_some(),
            literal_bytes: values.stored_bytes().len(),
        });
    }
    if matches!(&step.op, Op::Quantize(quantize) if quantize.rounding.integer_constants) {
        return None;
    }
    let literal_bytes = constants.iter().map(|constant| constant.literal_bytes).max()?;
    let is_splat = keeps_splats(&step.op) && constants.iter().all(|constant| constant.is_splat);
    let max_bytes = literal_bytes.saturating_mul(MAX_GROWTH).max(FREE_BYTES);
    let is_small =
        operands.iter().map(|operand| operand.ty).chain([&step.result]).all(|ty| ty.bytes() <= max_bytes);
    let terms = terms_per_element(&step.op, operands);
    let is_quick = terms <= 1.0 || terms * step.result.count() as f64 <= MAX_WORK;
    (is_splat || (is_small && is_quick)).then_some(Constant { is_splat, literal_bytes })
}

pub(crate) fn widens_bytes(step: &Step, operands: &[Operand]) -> bool {
    matches!(step.op, Op::Rescale(_))
        && (operands[0].ty.element, step.result.element) == (Scalar::I8, Scalar::I32)
}

/// Whether many ops scale one constant of bytes, as the steps of an unrolled loop do its bias.
pub(crate) fn repeats_a_constant(graph: &Graph) -> bool {
    let (mut literals, mut scalings) = (HashMap::new(), HashMap::<Value, usize>::new());
    for node in graph.nodes() {
        match (&node.op, node.operands.first().and_then(|operand| literals.get(operand)).copied()) {
            (Op::Const(Const { values }), _)
                if values.element() == Scalar::I8 && values.as_splat().is_none() =>
            {
                literals.insert(node.result(), node.result());
            }
            (op @ (Op::Reshape(_) | Op::Rescale(_) | Op::Dequantize(_)), Some(literal)) => {
                literals.insert(node.result(), literal);
                *scalings.entry(literal).or_default() += usize::from(!matches!(op, Op::Reshape(_)));
            }
            _ => {}
        }
    }
    scalings.into_values().any(|count| count >= MANY_SCALINGS)
}

/// The result of `step`, unless it faults. A fault is left to happen at run time, if the op ever runs.
pub(crate) fn fold(Step { op, result }: &Step, operands: &[&Tensor]) -> Option<Tensor> {
    let on_splats = keeps_splats(op) && operands.iter().all(|operand| operand.as_splat().is_some());
    match op {
        Op::Const(literal) => Some(literal.values.clone()),
        Op::Reshape(_) | Op::Identity => Some(operands[0].reshaped(&result.shape)),
        _ if on_splats && op.kind().category() == Category::Layout => {
            Some(operands[0].reshaped(&result.shape))
        }
        _ if on_splats => {
            let unit = Shape::from_elem(1, result.rank());
            let elements: Vec<Tensor> = operands.iter().map(|operand| operand.reshaped(&unit)).collect();
            let element =
                evaluate(op, &elements.iter().collect::<Vec<_>>(), &result.with_shape(&unit)).ok()?;
            Some(element.reshaped(&result.shape))
        }
        _ => evaluate(op, operands, result).ok(),
    }
}

/// Whether the op gives a splat when its operands are splats, so that one element tells all.
fn keeps_splats(op: &Op) -> bool {
    match op {
        Op::Identity | Op::Reshape(_) | Op::Reverse(_) | Op::Slice(_) | Op::Tile(_) | Op::Transpose(_) => {
            true
        }
        Op::Rescale(rescale) => !rescale.per_channel,
        Op::Table => false,
        _ => op.kind().category() == Category::Elementwise,
    }
}
