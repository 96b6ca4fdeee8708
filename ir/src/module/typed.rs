//! A module's operations as typed [`Op`]s and back, for passes that leave shapes open.

use std::collections::HashMap;

use super::{Attributes, Operation, Type, ValueId, Values};
use crate::infer::check_op;
use crate::op::storage::{dense_indices, dense_of, scalar_of, tensor_type};
use crate::op::{Category, Constant, read_constant, read_op};
use crate::{Op, OpKind, Scalar, Tensor};

/// An op that is a function of its operands' stored values.
#[derive(Clone, Debug, PartialEq)]
pub struct TypedOp {
    pub op: Op,
    /// Without those that are parameters of `op`.
    pub operands: Vec<ValueId>,
    pub result: ValueId,
}

/// Reads operations in the order of the text, and remembers the constants among them.
#[derive(Default)]
pub struct OpReader {
    constants: HashMap<ValueId, Constant>,
}

impl OpReader {
    /// `None` for an op that is not TOSA's, is unsound, has regions or effects, has a parameter that is not
    /// constant, or works on the real numbers that its quantized types stand for.
    pub fn read(&mut self, operation: &Operation, values: &Values) -> Option<TypedOp> {
        let &[result] = &operation.results[..] else { return None };
        if matches!(operation.name.as_str(), "tosa.const_shape" | "arith.constant") {
            self.constants.insert(result, read_constant(operation, values).ok()?);
        }
        let kind = OpKind::from_name(&operation.name).filter(|kind| kind.category() != Category::Control)?;
        let read = read_op(kind, operation, values, |id| self.constants.get(&id).cloned()).ok()?;
        if read.is_real || check_op(&read.op, &read.operands, &read.results[0]).is_err() {
            return None;
        }
        if let Op::Const(constant) = &read.op {
            self.constants.insert(result, Constant::Tensor(constant.values.clone()));
        }
        Some(TypedOp { op: read.op, operands: operation.operands[..read.operands.len()].into(), result })
    }

    /// The elements of a constant that has been read.
    pub fn tensor(&self, value: ValueId) -> Option<&Tensor> {
        match self.constants.get(&value)? {
            Constant::Tensor(tensor) => Some(tensor),
            Constant::Shape(_) => None,
        }
    }
}

impl TypedOp {
    /// The constants that hold the op's parameters, and then the op.
    ///
    /// It has the place of `original`, and those of its attributes that are no parameters.
    pub fn write(&self, original: &Operation, values: &mut Values) -> Vec<Operation> {
        let elements: Vec<_> = self.operands.iter().filter_map(|&operand| values.scalar(operand)).collect();
        let (mut attributes, constants) = self.op.write(&elements, values.scalar(self.result));
        attributes.extend(original.foreign_attributes());
        let placed = |name: &str, result, attributes| Operation {
            name: name.into(),
            results: [result].into(),
            attributes,
            location: original.location,
            origin: original.origin.clone(),
            ..Default::default()
        };
        let mut operation = placed(self.op.kind().name(), self.result, attributes);
        operation.operands.extend_from_slice(&self.operands);
        let mut written = Vec::new();
        for constant in constants {
            let (name, ty, dense) = match &constant {
                Constant::Tensor(tensor) => ("tosa.const", tensor_type(tensor.ty()), dense_of(tensor)),
                Constant::Shape(sizes) => {
                    ("tosa.const_shape", Type::Shape(sizes.len()), dense_indices(sizes))
                }
            };
            let result = values.add(ty);
            operation.operands.push(result);
            written.push(placed(name, result, [("values".into(), dense)].into()));
        }
        written.push(operation);
        written
    }
}

impl Operation {
    /// The attributes that mean nothing to a TOSA op.
    pub fn foreign_attributes(&self) -> Attributes {
        let kind = OpKind::from_name(&self.name);
        let is_own = |key: &str| kind.is_some_and(|kind| kind.attribute_names().any(|own| own == key));

        let foreign = self.attributes.iter().filter(|(key, _)| !is_own(key));
        foreign.map(|(key, value)| (key.clone(), value.clone())).collect()
    }
}

impl Values {
    /// How a tensor's elements are stored, if a program can hold them.
    pub fn scalar(&self, value: ValueId) -> Option<Scalar> {
        scalar_of(&self.ty(value).as_tensor()?.element).ok()
    }
}
