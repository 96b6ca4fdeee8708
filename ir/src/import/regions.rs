//! Importing control flow. The values that a region takes from around it become operands of its op.

use indexmap::IndexMap;

use super::body::{Binding, Frame, Importer, Stop, Target, lookup};
use super::{CALL_CUSTOM, CUT_AROUND};
use crate::module::{Block, Operation, ValueId};
use crate::op::Custom;
use crate::op::storage::partial_of;
use crate::verify::symbols::{blocks, children};
use crate::verify::verify_node;
use crate::{Graph, Op, TensorType, Value};

/// What the regions of one op see.
struct Surroundings {
    /// The types of the blocks' own arguments, then those of `captured`.
    inputs: Vec<TensorType>,
    captured: IndexMap<ValueId, Value>,
    /// Captured constants need no operand, and stay constants inside.
    constants: Frame,
}

impl<'a> Importer<'a> {
    /// Appends the node, and returns its results: those of the operation, then any that only carry captures.
    pub fn control_op(
        &mut self,
        target: &mut Target,
        frame: &Frame,
        op: Op,
        operation: &'a Operation,
        operands: &[Binding],
    ) -> Result<Vec<Value>, Stop> {
        let mut outer =
            Surroundings { inputs: Vec::new(), captured: IndexMap::new(), constants: Frame::new() };
        outer.capture(frame, operation);
        let mut operands = target.values(self, operands)?;
        operands.extend(outer.captured.values());
        outer.inputs = target.types(&operands[usize::from(op == Op::CondIf)..]);
        let regions: Result<Vec<Graph>, Stop> =
            blocks(operation).map(|block| self.region(&outer, block)).collect();
        let mut regions = regions?;

        let results = match (&op, &mut regions[..]) {
            (Op::CondIf, [then, _]) => then.outputs.iter().map(|&output| then.ty(output).clone()).collect(),
            (Op::WhileLoop, [_, body]) => {
                let unchanged = body.inputs()[outer.inputs.len() - outer.captured.len()..].to_vec();
                body.outputs.extend(unchanged);
                outer.inputs
            }
            (Op::VariableRead(access), _) => {
                let variable = self.variables.get(&access.name);
                vec![variable.ok_or_else(|| format!("variable @{} cannot be used", access.name))?.ty.clone()]
            }
            (Op::Fft2d(_) | Op::Rfft2d, _) => {
                let mut ty = outer.inputs.swap_remove(0);
                ty.shape.last_mut().filter(|_| op == Op::Rfft2d).into_iter().for_each(|n| *n = *n / 2 + 1);
                vec![ty; 2]
            }
            (Op::Custom(custom), _) => self.custom_results(custom, operation)?,
            _ => Vec::new(),
        };
        let index = target.graph.nodes().len();
        target.graph.add_node(op, &operands, results, regions, operation.location);
        let node = &target.graph.nodes()[index];
        verify_node(&target.graph, node, &self.variables)?;
        Ok(node.results.to_vec())
    }

    /// Nothing infers these types, so the model must give them.
    fn custom_results(&self, custom: &Custom, operation: &Operation) -> Result<Vec<TensorType>, Stop> {
        if custom.builtin().is_none() && !self.options.custom_ops {
            let why = format!("the custom operator {:?} is not supported", custom.operator_name);
            return Err(Stop::Objection(why, format!("{CALL_CUSTOM}, or {CUT_AROUND}")));
        }
        let result = |&id: &ValueId| -> Result<_, Stop> {
            let ty = partial_of(self.values.ty(id))?;
            Ok(ty.to_static().ok_or_else(|| format!("the shape of {ty} cannot be inferred"))?)
        };
        operation.results.iter().map(result).collect()
    }

    fn region(&mut self, outer: &Surroundings, block: &'a Block) -> Result<Graph, Stop> {
        let (mut target, mut frame) = (Target::default(), outer.constants.clone());
        for (&id, ty) in block.arguments.iter().chain(outer.captured.keys()).zip(&outer.inputs) {
            frame.insert(id, Binding::Value(target.graph.add_input(ty.clone())));
        }
        let yielded = self.block(&mut target, frame, block)?;
        target.graph.outputs = target.values(self, &yielded)?;
        Ok(target.graph)
    }
}

impl Surroundings {
    /// Values are unique in a module, so those that `frame` binds are the ones from outside.
    fn capture(&mut self, frame: &Frame, parent: &Operation) {
        for child in children(parent) {
            for &id in &child.operands {
                match lookup(frame, id) {
                    Binding::Value(value) => drop(self.captured.insert(id, value)),
                    constant @ (Binding::Constant(_) | Binding::Absent) => {
                        self.constants.insert(id, constant);
                    }
                    Binding::Failed => {}
                }
            }
            self.capture(frame, child);
        }
    }
}
