//! A block of ops as one graph of the file.

use std::collections::{HashMap, HashSet};

use tosaka_ir::module::{Attribute, Block, Operation, Type, ValueId};
use tosaka_ir::{Diagnostic, Location};

use super::data::{self, check_cast};
use super::{Stored, Writer, Written, offset, text};
use crate::tosa::operators::{code_of, fields_of};
use crate::tosa::schema;

const IDENTITY: &str = "IDENTITY";

#[derive(Default)]
struct Graph {
    operators: Vec<Written>,
    tensors: Vec<Written>,
    shapes: Vec<Written>,
    names: HashMap<ValueId, String>,
    /// The tensors among `tensors` that stand for variables.
    variables: HashSet<String>,
}

impl Writer<'_> {
    /// Gives a region of the file, with its one block. `inputs` and `outputs` are names that nothing else has.
    pub fn graph(
        &mut self,
        name: &str,
        block: &Block,
        inputs: Vec<String>,
        outputs: Vec<String>,
    ) -> Result<Written, Diagnostic> {
        let (terminator, operations) = block.operations.split_last().expect("a block has a terminator");
        let mut graph = Graph::default();
        let about = |noun, name: &str, why| refusal(Location::Unknown, &format!("the {noun} {name:?}"), why);
        for (&argument, name) in block.arguments.iter().zip(&inputs) {
            graph.names.insert(argument, name.clone());
            self.declare(&mut graph, name, argument, None).map_err(|why| about("input", name, why))?;
        }
        for (&result, name) in terminator.operands.iter().zip(&outputs) {
            graph.names.entry(result).or_insert_with(|| name.clone());
        }
        for op in operations {
            let regions = op.regions.iter().map(|region| self.inner_graph(op, &region.blocks[0]));
            let regions = regions.collect::<Result<_, _>>()?;
            self.operation(&mut graph, op, regions)
                .map_err(|why| refusal(op.location, &format!("'{}'", op.name), why))?;
        }
        // A tensor has one name, so an input that is returned, or a result that is returned twice, is copied.
        for (&result, name) in terminator.operands.iter().zip(&outputs) {
            let source = graph.names[&result].clone();
            if source != *name {
                self.declare(&mut graph, name, result, None).map_err(|why| about("output", name, why))?;
                let attributes = self.table(&[]);
                self.operator(&mut graph, IDENTITY, attributes, &[source], std::slice::from_ref(name));
            }
        }
        let fields = [
            (schema::NAME, self.string(name)),
            (schema::block::OPERATORS, self.tables(&graph.operators)),
            (schema::block::TENSORS, self.tables(&graph.tensors)),
            (schema::block::INPUTS, self.strings(&inputs)),
            (schema::block::OUTPUTS, self.strings(&outputs)),
            (schema::block::SHAPES, self.tables(&graph.shapes)),
        ];
        let block = self.table(&fields);
        let fields = [(schema::NAME, self.string(name)), (schema::region::BLOCKS, self.tables(&[block]))];
        Ok(self.table(&fields))
    }

    /// Gives the graph's name.
    fn inner_graph(&mut self, op: &Operation, block: &Block) -> Result<String, Diagnostic> {
        let name = self.unique(&op.name);
        let mut ports =
            |count, noun| (0..count).map(|index| self.unique(&format!("{name}/{noun}_{index}"))).collect();
        let results = block.operations.last().map_or(0, |terminator| terminator.operands.len());
        let (inputs, outputs) = (ports(block.arguments.len(), "input"), ports(results, "output"));
        let graph = self.graph(&name, block, inputs, outputs)?;
        self.graphs.push(graph);
        Ok(name)
    }

    fn operation(&mut self, graph: &mut Graph, op: &Operation, regions: Vec<String>) -> Result<(), String> {
        let name = match op.name.as_str() {
            // A range is only a note for the quantizer.
            "quant.stats" => IDENTITY.into(),
            name => name.strip_prefix("tosa.").ok_or("it is not an op of TOSA")?.to_uppercase(),
        };
        let mut inputs: Vec<_> = op.operands.iter().map(|operand| graph.names[operand].clone()).collect();
        let mut outputs = Vec::new();
        for &result in &op.results {
            let name = graph.names.entry(result).or_insert_with(|| self.unique(&label(op, result))).clone();
            self.declare(graph, &name, result, op.attributes.get("values"))?;
            outputs.push(name);
        }
        match name.as_str() {
            "VARIABLE_READ" => inputs.push(self.variable(graph, op, op.results[0])?),
            "VARIABLE_WRITE" => outputs.push(self.variable(graph, op, op.operands[0])?),
            "CAST" => check_cast(self.values.ty(op.operands[0]), self.values.ty(op.results[0]))?,
            _ => {}
        }
        let attributes = self.attributes(op, fields_of(&name), regions)?;
        self.operator(graph, &name, attributes, &inputs, &outputs);
        Ok(())
    }

    fn operator(
        &mut self,
        graph: &mut Graph,
        name: &str,
        attributes: Written,
        inputs: &[String],
        outputs: &[String],
    ) {
        let code = |name| code_of(name).expect("every op of a program is in TOSA 1.0");
        // As Arm's tools have it, a variable is copied from or to, and only the attributes say so.
        let op = if name.starts_with("VARIABLE_") { IDENTITY } else { name };
        let fields = [
            (schema::operator::OP, Stored::Word(code(op).into())),
            (schema::operator::ATTRIBUTE_TYPE, Stored::Byte(code(name))),
            (schema::operator::ATTRIBUTE, offset(attributes)),
            (schema::operator::INPUTS, self.strings(inputs)),
            (schema::operator::OUTPUTS, self.strings(outputs)),
        ];
        graph.operators.push(self.table(&fields));
    }

    /// Lists a tensor or a shape with the type of `value`.
    fn declare(
        &mut self,
        graph: &mut Graph,
        name: &str,
        value: ValueId,
        constant: Option<&Attribute>,
    ) -> Result<(), String> {
        let data = constant.map_or(Ok(Vec::new()), |constant| self.packed(constant))?;
        match self.values.ty(value) {
            &Type::Shape(rank) => {
                let fields = [
                    (schema::NAME, self.string(name)),
                    (schema::shape::RANK, Stored::Word(rank as u32)),
                    (schema::shape::DATA, self.data(&data)),
                ];
                graph.shapes.push(self.table(&fields));
            }
            ty => graph.tensors.push(self.tensor(name, ty, &data, false)?),
        }
        Ok(())
    }

    /// The name of the tensor that stands for the variable of `op`, which has the type of `value`.
    fn variable(&mut self, graph: &mut Graph, op: &Operation, value: ValueId) -> Result<String, String> {
        let (name, ty) = (text(op, "name"), self.values.ty(value));
        let variable = &self.variables[name];
        let tensor = variable.tensor.clone();
        if graph.variables.insert(tensor.clone()) {
            // TOSA does not let a variable be read before it has a value.
            let initial = variable.declaration.attributes.get("initial_value").cloned();
            let data = self.packed(&initial.unwrap_or_else(|| data::zeros(ty)))?;
            graph.tensors.push(self.tensor(&tensor, ty, &data, true)?);
        }
        Ok(tensor)
    }
}

/// The name of the layer that a value comes from, where it has a plain one.
fn label(op: &Operation, result: ValueId) -> String {
    let quoted = op.origin.as_deref().and_then(|origin| origin.strip_prefix('"')?.strip_suffix('"'));
    let plain = quoted.filter(|name| !name.is_empty() && !name.contains('\\'));
    plain.map_or_else(|| format!("tensor_{}", result.index()), String::from)
}

fn refusal(location: Location, subject: &str, why: String) -> Diagnostic {
    Diagnostic::error(location, format!("{subject} cannot be written to a .tosa file: {why}"))
        .with_help("write the program as MLIR text")
}
