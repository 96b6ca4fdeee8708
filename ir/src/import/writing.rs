//! A [`Site`] as an [`OpBuilder`]: it checks each op against TOSA's rules, and folds small constants.

use std::collections::HashMap;

use super::{Imported, Objection, Site};
use crate::limits::MAX_OPS;
use crate::op::{Category, Rescale};
use crate::{Op, OpBuilder, Scalar, Tensor, TensorType, Value, check_node, evaluate, infer_shape};

/// Ops on constants of up to so many elements are computed at once, since other ops may need them as shapes.
const MAX_FOLDED: usize = 256;
/// The most ops that [`Site::known`] computes, and the most elements that one of them may make up.
const MAX_KNOWN_OPS: usize = 256;
const MAX_KNOWN_GROWTH: usize = 1 << 22;

impl Site<'_, '_> {
    /// A constant, or what a few cheap ops make of constants.
    pub fn known(&self, x: Value) -> Option<Tensor> {
        let (graph, mut steps, mut pending) = (self.graph(), Vec::new(), vec![x]);
        while let Some(value) = pending.pop() {
            let index = graph.producer_index(value)?;
            if steps.contains(&index) {
                continue;
            }
            let node = &graph.nodes()[index];
            let largest = node.operands.iter().map(|&operand| graph.ty(operand).count()).max();
            let is_cheap = !matches!(
                node.op.kind().category(),
                Category::Control | Category::Contraction | Category::Pool
            ) && largest
                .is_none_or(|largest| graph.ty(value).count() <= largest.max(MAX_KNOWN_GROWTH));
            (is_cheap && steps.len() < MAX_KNOWN_OPS).then(|| steps.push(index))?;
            pending.extend(&node.operands);
        }
        steps.sort_unstable();
        let mut values = HashMap::new();
        for node in steps.into_iter().map(|index| &graph.nodes()[index]) {
            let operands: Vec<&Tensor> = node.operands.iter().map(|operand| &values[operand]).collect();
            values.insert(node.result(), evaluate(&node.op, &operands, graph.ty(node.result())).ok()?);
        }
        values.remove(&x)
    }

    /// Moves unsigned values into the signed range, or back. TOSA computes only on the signed ones.
    pub fn with_sign(&mut self, x: Value, element: Scalar) -> Result<Value, Objection> {
        match self.before_change_of_sign(x) {
            _ if self.ty(x).element == element => Ok(x),
            Some(original) if self.ty(original).element == element => Ok(original),
            _ => self.op(Op::Rescale(Rescale::of_sign(element)), &[x], element),
        }
    }

    /// What [`Self::with_sign`] made `x` of.
    pub fn before_change_of_sign(&self, x: Value) -> Option<Value> {
        let (node, element) = (self.graph().producer(x)?, self.ty(x).element);
        let keeps_width = matches!(element.bits(), 8 | 16)
            && self.ty(*node.operands.first()?).element.bits() == element.bits();
        (keeps_width && node.op == Op::Rescale(Rescale::of_sign(element))).then(|| node.operands[0])
    }

    /// A result of the foreign op. A constant stays one inside regions.
    pub fn imported(&self, value: Value) -> Imported {
        self.graph().constant(value).cloned().map_or(Imported::Value(value), Imported::Constant)
    }
}

impl OpBuilder for Site<'_, '_> {
    type Value = Value;
    type Built = Result<Value, Objection>;

    fn ty(&self, x: Value) -> &TensorType {
        self.graph().ty(x)
    }

    fn op(&mut self, op: Op, operands: &[Value], element: Scalar) -> Self::Built {
        if self.graph().nodes().len() >= MAX_OPS {
            return Err(format!("with it, the program has more ops than the limit of {MAX_OPS}").into());
        }
        let types: Vec<_> = operands.iter().map(|&x| self.ty(x)).collect();
        let result = TensorType { shape: infer_shape(&op, &types)?, element };
        check_node(&op, &types, &result)?;
        let short = |&x: &Value| self.graph().constant(x).filter(|tensor| tensor.ty().count() <= MAX_FOLDED);
        if op.kind().category() != Category::Conversion
            && result.count() <= MAX_FOLDED
            && let Some(constants) = operands.iter().map(short).collect::<Option<Vec<_>>>()
            && let Ok(folded) = evaluate(&op, &constants, &result)
        {
            return Ok(self.constant(folded));
        }
        let location = self.operation().location;
        Ok(self.graph_mut().add(op, operands, result, location))
    }

    fn constant(&mut self, tensor: Tensor) -> Value {
        let location = self.operation().location;
        self.graph_mut().add_constant(tensor, location)
    }
}
