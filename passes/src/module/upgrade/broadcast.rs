//! Before TOSA 1.0, an operand of lower rank was read as if it had leading extents of 1.

use std::iter::repeat_n;

use tosaka_ir::OpKind;
use tosaka_ir::module::{Dim, Operation, ValueId, Values};
use tosaka_ir::op::Category;

use super::spelling::new_name;
use super::{Era, Obstacle, Rewriter};

pub(super) fn is_needed(era: Era, values: &Values, op: &Operation) -> bool {
    if era == Era::Current {
        return false;
    }
    let operands = broadcast_operands(op);
    let shapes: Vec<&[Dim]> = operands.iter().filter_map(|&operand| values.dims(operand)).collect();
    let ranks_differ = shapes.iter().any(|shape| shape.len() != shapes[0].len());
    // A rank that is not written may yet be inferred.
    let is_open = operands.len() > 1 && shapes.len() < operands.len();
    // With no sign of the file's age, an op that no release takes is judged by today's rule.
    is_open || (ranks_differ && (era != Era::Unknown || was_sound(values, op, &shapes)))
}

pub(super) fn equalize_ranks(rewriter: &mut Rewriter, op: &mut Operation) -> Result<(), Obstacle> {
    let count = broadcast_operands(op).len();
    let ranks = op.operands[..count].iter().filter_map(|&operand| Some(rewriter.dims(operand)?.len()));
    let rank = ranks.max().unwrap_or(0);
    for operand in &mut op.operands[..count] {
        let Some(dims) = rewriter.dims(*operand).filter(|dims| dims.len() < rank) else { continue };
        let dims: Vec<Dim> = repeat_n(Some(1), rank - dims.len()).chain(dims.iter().copied()).collect();
        *operand = rewriter.reshape(*operand, &dims)?;
    }
    Ok(())
}

fn broadcast_operands(op: &Operation) -> &[ValueId] {
    let kind = OpKind::from_name(new_name(&op.name).unwrap_or(&op.name));
    let kind = kind.filter(|&kind| kind.category() == Category::Elementwise && kind != OpKind::Table);
    kind.and_then(|kind| op.operands.get(..kind.operand_names().len())).unwrap_or_default()
}

/// Whether the shapes, aligned at their last axis, broadcast to that of the result.
fn was_sound(values: &Values, op: &Operation, shapes: &[&[Dim]]) -> bool {
    let rank = shapes.iter().map(|shape| shape.len()).max().unwrap_or(0);
    let result = op.results.first().and_then(|&result| values.dims(result));
    let from_end = |shape: &[Dim], back: usize| shape.iter().rev().nth(back).copied().flatten();
    let agrees = |back: usize| {
        let extents = shapes.iter().filter_map(|shape| from_end(shape, back)).filter(|&extent| extent != 1);
        let mut extents = extents.chain(result.and_then(|result| from_end(result, back)));
        extents.next().is_none_or(|first| extents.all(|extent| extent == first))
    };
    result.is_none_or(|result| result.len() == rank) && (0..rank).all(agrees)
}
