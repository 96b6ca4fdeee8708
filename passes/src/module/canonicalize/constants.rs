//! Ops on constants, computed by the interpreter. None of these folds stores more elements than it was given.

use tosaka_ir::module::Type;
use tosaka_ir::op::Category;
use tosaka_ir::{Op, Shape, Tensor, TensorType, check_node, evaluate};

use super::{Form, Match};
use crate::module::edit::element;
use crate::optimize::survey::evaluate_predictably;

pub(super) fn fold(m: &Match) -> Option<Form> {
    // MLIR keeps these, and its tools expect quantized weights as they were written.
    if matches!(element(m.result_type()), Type::Quant(_)) {
        return None;
    }
    let operands = m.op.operands.iter().map(|&operand| m.facts.reader.tensor(operand));
    let (operands, ty) = (operands.collect::<Option<Vec<_>>>()?, m.static_type(m.op.result)?);
    let are_splats = operands.iter().all(|operand| operand.as_splat().is_some());
    let tensor = match &m.op.op {
        Op::Reshape(_) if !are_splats && !m.has_one_use(m.operand(0)) => return None,
        Op::Reshape(_) if operands[0].ty().count() == ty.count() => operands[0].reshaped(&ty.shape),
        Op::Reverse(_) | Op::Slice(_) | Op::Tile(_) | Op::Transpose(_) if are_splats => {
            operands[0].reshaped(&ty.shape)
        }
        op @ Op::Slice(_) if ty.count() == 1 => {
            check_node(op, &[operands[0].ty()], &ty).ok()?;
            evaluate(op, &operands, &ty).ok()?
        }
        Op::Rescale(_) | Op::Table => return None,
        op if op.kind().category() == Category::Elementwise && are_splats => on_splats(op, &operands, &ty)?,
        _ => return None,
    };
    Some(Form::Op(Op::constant(tensor), Vec::new()))
}

/// An overflow or a fault is left to happen when the op runs.
fn on_splats(op: &Op, operands: &[&Tensor], ty: &TensorType) -> Option<Tensor> {
    let unit = Shape::from_elem(1, 1);
    let elements: Vec<Tensor> = operands.iter().map(|operand| operand.reshaped(&unit)).collect();
    let element = evaluate_predictably(op, &elements.iter().collect::<Vec<_>>(), &ty.with_shape(&unit))?;
    Some(element.reshaped(&ty.shape))
}
