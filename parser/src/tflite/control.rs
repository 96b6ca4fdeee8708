//! The operators that run other subgraphs. Until all are read, they hold only the subgraphs' indices.

use tosaka_ir::Location;
use tosaka_ir::module::{Attribute, Block, FunctionType, Operation, Region, Type, ValueId, Values};

use super::{checked, function_name};
use crate::binary::{OperatorLabel, region, string};
use crate::flatbuffer::Result;

/// Turns the indices into calls.
pub(super) fn link(functions: &mut [Operation], values: &mut Values, labels: &[OperatorLabel]) -> Result<()> {
    let types = functions.iter().map(|function| function.function_type().cloned().unwrap_or_default());
    let mut linker = Linker { types: types.collect(), values };
    for op in functions.iter_mut().flat_map(|function| &mut function.regions[0].blocks[0].operations) {
        let Location::Operator(place) = op.location else { continue };
        let OperatorLabel { graph, index, name, .. } = &labels[place as usize];
        linker.operator(op).map_err(|why| format!("subgraph {graph}: operator {index} ({name}): {why}"))?;
    }
    Ok(())
}

struct Linker<'l> {
    /// Of each subgraph.
    types: Vec<FunctionType>,
    values: &'l mut Values,
}

impl Linker<'_> {
    fn operator(&mut self, op: &mut Operation) -> Result<()> {
        match op.name.as_str() {
            "tfl.call_once" => {
                let callee = self.callee(op, "init_subgraph_index", 0, 0)?;
                op.attributes.insert("session_init_function".into(), string(&function_name(callee)));
            }
            "tfl.stablehlo_composite" => {
                let callee =
                    self.callee(op, "decomposition_subgraph_index", op.operands.len(), op.results.len())?;
                op.attributes.insert("decomposition".into(), Attribute::Symbol(function_name(callee)));
            }
            "tfl.while" => {
                for (key, outputs) in [("cond_subgraph_index", 1), ("body_subgraph_index", op.results.len())]
                {
                    let callee = self.callee(op, key, op.operands.len(), outputs)?;
                    let types = op.operands.iter().map(|&operand| self.values.ty(operand).clone());
                    let arguments = add_all(&types.collect::<Vec<_>>(), self.values);
                    let mut body = self.call(callee, &arguments, op.location);
                    body.blocks[0].arguments = arguments;
                    op.regions.push(body);
                }
            }
            "tfl.if" => {
                let captured: Vec<_> = op.operands.drain(op.operands.len().min(1)..).collect();
                for key in ["then_subgraph_index", "else_subgraph_index"] {
                    let callee = self.callee(op, key, captured.len(), op.results.len())?;
                    op.regions.push(self.call(callee, &captured, op.location));
                }
            }
            _ => {}
        }
        Ok(())
    }

    /// Takes the index under `key` from the op. That subgraph must have so many inputs and outputs.
    fn callee(&self, op: &mut Operation, key: &str, inputs: usize, outputs: usize) -> Result<usize> {
        let Some(Attribute::Integer(index, _)) = op.attributes.shift_remove(key) else {
            return Err(format!("'{key}' is missing"));
        };
        let callee = checked(index as i64, self.types.len(), "subgraph")?;
        let found = (self.types[callee].inputs.len(), self.types[callee].results.len());
        if found != (inputs, outputs) {
            return Err(format!(
                "subgraph {callee} must have {inputs} inputs and {outputs} outputs, but has {} and {}",
                found.0, found.1
            ));
        }
        Ok(callee)
    }

    /// A region that yields what the subgraph makes of `arguments`.
    fn call(&mut self, callee: usize, arguments: &[ValueId], location: Location) -> Region {
        let op = |name: &str, operands: &[ValueId], results: &[ValueId]| {
            let (operands, results) = (operands.into(), results.into());
            Operation { name: name.into(), operands, results, location, ..Default::default() }
        };
        let (ty, mut operands, mut operations) = (&self.types[callee], arguments.to_vec(), Vec::new());
        for (operand, wanted) in operands.iter_mut().zip(&ty.inputs) {
            if self.values.ty(*operand) != wanted {
                let cast = self.values.add(wanted.clone());
                operations.push(op("tensor.cast", &[std::mem::replace(operand, cast)], &[cast]));
            }
        }
        let results = add_all(&ty.results, self.values);
        let attributes = [("callee".into(), Attribute::Symbol(function_name(callee)))].into();
        operations.push(Operation { attributes, ..op("func.call", &operands, &results) });
        operations.push(op("tfl.yield", &results, &[]));
        region(Block { arguments: Vec::new(), operations })
    }
}

fn add_all(types: &[Type], values: &mut Values) -> Vec<ValueId> {
    types.iter().map(|ty| values.add(ty.clone())).collect()
}
