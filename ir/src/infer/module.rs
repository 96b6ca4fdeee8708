//! Shape inference over a module's operations, whose types may say less than is known.

use std::collections::HashMap;

use super::Operands;
use super::partial::{check_limits, unify};
use crate::module::{Block, Dim, Operation, Type, ValueId, Values};
use crate::op::storage::{element_type, scalar_of};
use crate::op::{Category, Constant, read_constant, read_op_with_stand_ins};
use crate::verify::symbols::blocks;
use crate::{Op, OpKind};

/// The ops outside TOSA whose one result has the shape of their one operand.
pub(super) const CASTS: &[&str] = &["tensor.cast", "quant.qcast", "quant.dcast", "quant.scast"];

/// Adds to the types of values, op by op in the order of the text.
///
/// It only ever fills in what a type leaves open. An op that is unsound is left for the verifier.
#[derive(Default)]
pub struct ShapeInference {
    constants: HashMap<ValueId, Constant>,
}

impl ShapeInference {
    /// Infers the arguments of the op's regions, before their ops are visited.
    pub fn enter(&mut self, op: &Operation, values: &mut Values) {
        if let ("tosa.cond_if", [_, inputs @ ..]) = (op.name.as_str(), &op.operands[..]) {
            blocks(op).for_each(|block| refine_each(values, &block.arguments, inputs));
        }
    }

    /// Infers the op's results, once the ops of its regions have been visited.
    pub fn leave(&mut self, op: &Operation, values: &mut Values) {
        match (op.name.as_str(), &op.results[..]) {
            ("tosa.const_shape" | "arith.constant", &[result]) => {
                self.constants.extend(read_constant(op, values).ok().map(|constant| (result, constant)));
            }
            ("tosa.cond_if", results) => {
                let [then, otherwise] = blocks(op).map(yielded).collect::<Vec<_>>()[..] else { return };
                for ((&result, &then), &otherwise) in results.iter().zip(then).zip(otherwise) {
                    let either = common(values.dims(then), values.dims(otherwise));
                    refine(values, result, either);
                }
            }
            ("tosa.while_loop", results) => {
                blocks(op).take(1).for_each(|test| refine_each(values, results, &test.arguments));
            }
            (name, results) if CASTS.contains(&name) => refine_each(values, results, &op.operands),
            (_, &[result]) => {
                let shape = self.result_shape(op, values);
                refine(values, result, shape);
            }
            _ => {}
        }
    }

    fn result_shape(&mut self, operation: &Operation, values: &Values) -> Option<Vec<Dim>> {
        let kind = OpKind::from_name(&operation.name).filter(|kind| kind.category() != Category::Control)?;
        // Scales have no bearing on shapes, so the op is read with storage types in place of quantized ones.
        let mut stored = Values::default();
        let mut store =
            |ids: &[ValueId]| ids.iter().map(|&id| stored.add(storage(values.ty(id)))).collect::<Vec<_>>();
        let (operands, results) = (store(&operation.operands).into(), store(&operation.results).into());
        let plain =
            Operation { operands, results, attributes: operation.attributes.clone(), ..Default::default() };
        let constant = |id: ValueId| self.constants.get(&operation.operands[id.index()]).cloned();
        let read = read_op_with_stand_ins(kind, &plain, &stored, constant).ok()?;
        let dims = read.op.infer(&Operands::new(kind, &read.operands).ok()?).ok()??;
        if let Op::Const(constant) = read.op {
            self.constants.insert(operation.results[0], Constant::Tensor(constant.values));
        }
        // An operand of unknown rank may have more axes than the others, for as long as ranks may differ.
        let is_open =
            kind.category() == Category::Elementwise && read.operands.iter().any(|ty| ty.shape.is_none());
        (!is_open && check_limits(&dims).is_ok()).then(|| dims.to_vec())
    }
}

/// Adds what `shape` says to the value's type, unless the two contradict each other.
pub(super) fn refine(values: &mut Values, value: ValueId, shape: Option<Vec<Dim>>) {
    let refined = match (values.dims(value), shape) {
        (Some(old), Some(new)) if old.len() == new.len() => {
            old.iter().zip(new).map(|(&a, b)| unify(a, b)).collect()
        }
        (None, new) => new,
        _ => None,
    };
    if refined.is_some() {
        values.set_shape(value, refined);
    }
}

/// What holds for a tensor that has one shape or the other.
pub(super) fn common(a: Option<&[Dim]>, b: Option<&[Dim]>) -> Option<Vec<Dim>> {
    let (a, b) = a.zip(b).filter(|(a, b)| a.len() == b.len())?;
    Some(a.iter().zip(b).map(|(&a, &b)| a.filter(|_| a == b)).collect())
}

pub(super) fn yielded(block: &Block) -> &[ValueId] {
    block.operations.last().map_or(&[], |last| &last.operands)
}

fn refine_each(values: &mut Values, targets: &[ValueId], sources: &[ValueId]) {
    for (&target, &source) in targets.iter().zip(sources) {
        refine(values, target, values.dims(source).map(Vec::from));
    }
}

fn storage(ty: &Type) -> Type {
    let stored = ty.as_tensor().and_then(|tensor| Some((tensor, scalar_of(&tensor.element).ok()?)));
    stored.map_or_else(
        || ty.clone(),
        |(tensor, scalar)| Type::tensor(tensor.shape.clone(), element_type(scalar)),
    )
}
