//! Makes a function that was written for one batch hold for every batch.
//!
//! That is sound where each op keeps the samples apart: the batch is the outermost factor of the first axis of
//! every tensor that depends on it, and no op looks along that axis.

use std::collections::HashSet;
use std::mem::take;

use tosaka_ir::module::{Module, OpReader, Operation, TypedOp, ValueId, Values};
use tosaka_ir::op::{Category, Slice, tensor_type};
use tosaka_ir::{Number, Op, Scalar, Shape, Tensor, TensorType};

use super::effects::remove_dead_ops;

/// The least batch that an op cannot mistake for an axis to broadcast or drop.
pub(crate) const SAMPLE_BATCH: usize = 2;

/// Opens the batch of the first argument of an exported program. If it cannot, `form` is not to be used.
pub(crate) fn open_batch(form: &mut Module) -> bool {
    let function = form.root.blocks_mut().flat_map(|block| &mut block.operations).next();
    let Some(body) = function.and_then(|function| function.blocks_mut().next()) else { return false };
    let mut batched: HashSet<ValueId> = body.arguments.first().copied().into_iter().collect();
    let mut reader = OpReader::default();
    for mut op in take(&mut body.operations) {
        let typed = reader.read(&op, &form.values);
        if op.results.is_empty() || !op.operands.iter().any(|operand| batched.contains(operand)) {
            body.operations.push(op);
            continue;
        }
        let Some(mut typed) = typed else { return false };
        if let (Op::Concat(_), Some(&like)) = (&typed.op, op.operands.iter().find(|x| batched.contains(x))) {
            for operand in &mut typed.operands {
                if !batched.contains(operand) {
                    let Some(steps) = repeated(*operand, like, &mut form.values) else { return false };
                    body.operations.extend(steps.iter().flat_map(|step| step.write(&op, &mut form.values)));
                    let [.., part, whole] = steps.map(|step| step.result);
                    batched.extend([part, whole]);
                    *operand = whole;
                }
            }
            op.operands = typed.operands[..].into();
        }
        let Some(opened) = opened(typed, &op, &batched, &mut form.values) else { return false };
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

/// Repeats the first sample of `fixed`, such as a tiled bias, for the batch of `like`. The last two steps have that
/// batch. Only broadcasting can follow an open extent, and a select broadcasts without touching a value.
fn repeated(fixed: ValueId, like: ValueId, values: &mut Values) -> Option<[TypedOp; 4]> {
    let shape: Shape = values.dims(fixed)?.iter().copied().collect::<Option<_>>()?;
    let ([SAMPLE_BATCH, rest @ ..], element) = (&shape[..], values.scalar(fixed)?) else { return None };
    let (sample, unit) = ([&[1], rest].concat(), vec![1; shape.len()]);
    let mut step = |op, operands: &[ValueId], shape: &[usize], element| {
        let result = values.add(tensor_type(&TensorType::new(shape, element)));
        TypedOp { op, operands: operands.into(), result }
    };
    let corner = |rows: i64, rest: &[usize]| {
        let size = [rows].into_iter().chain(rest.iter().map(|&extent| extent as i64)).collect();
        Op::Slice(Slice { start: Shape::from_elem(0, shape.len()), size })
    };
    let truth = Tensor::splat(TensorType::new(&unit, Scalar::Bool), Number::Int(1));
    let always = step(Op::constant(truth), &[], &unit, Scalar::Bool);
    let first = step(corner(1, rest), &[fixed], &sample, element);
    let column = step(corner(-1, &unit[1..]), &[like], &[&[SAMPLE_BATCH], &unit[1..]].concat(), element);
    let whole = step(Op::Select, &[always.result, first.result, column.result], &shape, element);
    Some([always, first, column, whole])
}
