//! Makes a function that was written for one batch hold for every batch.
//!
//! That is sound where each op keeps the samples apart: the batch is the outermost factor of the first axis of
//! every tensor that depends on it, and no op looks along that axis.

use std::collections::HashSet;
use std::mem::take;

use tosaka_ir::Op;
use tosaka_ir::module::{Module, OpReader, Operation, TypedOp, ValueId, Values};
use tosaka_ir::op::Category;

use super::effects::remove_dead_ops;

/// The least batch that an op cannot mistake for an axis to broadcast or drop.
pub(crate) const SAMPLE_BATCH: usize = 2;

/// Opens the batch of the first argument of an exported program. If it cannot, `form` is not to be used.
pub(crate) fn open_batch(form: &mut Module) -> bool {
    let function = form.root.blocks_mut().flat_map(|block| &mut block.operations).next();
    let Some(body) = function.and_then(|function| function.blocks_mut().next()) else { return false };
    let mut batched: HashSet<ValueId> = body.arguments.first().copied().into_iter().collect();
    let mut reader = OpReader::default();
    for op in take(&mut body.operations) {
        let typed = reader.read(&op, &form.values);
        if op.results.is_empty() || !op.operands.iter().any(|operand| batched.contains(operand)) {
            body.operations.push(op);
            continue;
        }
        let Some(opened) = typed.and_then(|typed| opened(typed, &op, &batched, &mut form.values)) else {
            return false;
        };
        batched.extend(op.results);
        body.operations.extend(opened);
    }
    let is_open =
        body.operations.last().is_some_and(|last| last.operands.iter().all(|x| batched.contains(x)));
    for value in batched {
        let dims = form.values.dims(value).map(|dims| [&[None], &dims[1..]].concat());
        form.values.set_shape(value, dims);
    }
    remove_dead_ops(form);
    is_open
}

/// The op for any batch, if it keeps the samples apart.
fn opened(
    mut typed: TypedOp,
    original: &Operation,
    batched: &HashSet<ValueId>,
    values: &mut Values,
) -> Option<Vec<Operation>> {
    let leading = |value: ValueId| *values.dims(value)?.first()?;
    let (rows, operands) = (leading(typed.result)?, &typed.operands);
    let is_whole = |operand: &ValueId| batched.contains(operand) && leading(*operand) == Some(rows);
    let only_first = is_whole(&operands[0]) && !operands[1..].iter().any(|operand| batched.contains(operand));
    let keeps_apart = match &mut typed.op {
        Op::Reshape(reshape) => {
            reshape.shape[0] = -1;
            rows.is_multiple_of(SAMPLE_BATCH)
        }
        Op::Slice(slice) => {
            slice.size[0] = -1;
            only_first
        }
        Op::Transpose(transpose) => transpose.perms[0] == 0,
        Op::Reverse(along) => along.axis != 0,
        Op::Concat(_) | Op::Matmul(_) => operands.iter().all(is_whole),
        Op::Rescale(_) => values.dims(typed.result)?.len() > 1,
        Op::Conv2d(_) | Op::Pad(_) | Op::Tile(_) | Op::Table | Op::ReduceSum(_) => only_first,
        op if op.kind().category() == Category::Elementwise => {
            operands.iter().all(|operand| is_whole(operand) || leading(*operand) == Some(1))
        }
        _ => false,
    };
    keeps_apart.then(|| match typed.op {
        Op::Reshape(_) | Op::Slice(_) => typed.write(original, values),
        _ => vec![original.clone()],
    })
}
