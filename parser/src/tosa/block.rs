//! One graph of the file as a block of ops.

use std::collections::HashMap;

use tosaka_ir::Location;
use tosaka_ir::limits::MAX_NESTING;
use tosaka_ir::module::{Block, Operation, ValueId};

use super::attributes::{self, Kind};
use super::operators::Operator;
use super::schema::NAME;
use super::schema::block::{INPUTS, OPERATORS, OUTPUTS, SHAPES, TENSORS};
use super::tensors::Declaration;
use super::{Reader, order};
use crate::binary::{self, OperatorLabel};
use crate::flatbuffer::{Result, Table};

type Declarations<'a> = HashMap<String, Declaration<'a>>;

struct Builder<'r, 'a> {
    reader: &'r mut Reader<'a>,
    declarations: &'r Declarations<'a>,
    /// This graph, after those that it lies within.
    path: Vec<usize>,
    defined: HashMap<String, ValueId>,
    operations: Vec<Operation>,
    /// That of the operator in hand.
    location: Location,
}

impl<'a> Reader<'a> {
    /// `outer` are the graphs whose operators have led here.
    pub(super) fn block(&mut self, graph: usize, outer: &[usize], terminator: &str) -> Result<Block> {
        if outer.contains(&graph) {
            return Err("it contains itself".into());
        }
        if outer.len() >= MAX_NESTING {
            return Err(format!("graphs nest deeper than the limit of {MAX_NESTING}"));
        }
        let table = self.blocks[graph];
        let declarations = &self.declarations(table)?;
        let operator =
            |(index, table)| Operator::read(table).map_err(|why| format!("operator {index}: {why}"));
        let operators = table.tables(OPERATORS)?.into_iter().enumerate().map(operator);
        let operators = operators.collect::<Result<Vec<_>>>()?;
        let is_variable = |name: &str| declarations.get(name).is_some_and(|found| found.variable.is_some());

        let (defined, operations, location) = Default::default();
        let path = [outer, &[graph]].concat();
        let mut builder = Builder { reader: self, declarations, path, defined, operations, location };
        let arguments =
            table.strings(INPUTS)?.iter().map(|name| builder.define(name)).collect::<Result<_>>()?;
        for index in order::sorted(&operators, is_variable)? {
            let (operator, name) = (&operators[index], operators[index].name);
            builder.location = Location::Operator(builder.reader.labels.len() as u32);
            let output = operator.outputs.first().cloned().unwrap_or_default();
            builder.reader.labels.push(OperatorLabel { graph, index, name: name.into(), output });
            builder.operator(operator).map_err(|why| format!("operator {index} ({name}): {why}"))?;
        }
        builder.location = Location::Unknown;
        let operands =
            table.strings(OUTPUTS)?.iter().map(|name| builder.value(name)).collect::<Result<_>>()?;
        builder.push(Operation { name: terminator.into(), operands, ..Default::default() });
        Ok(Block { arguments, operations: builder.operations })
    }

    fn declarations(&mut self, block: Table<'a>) -> Result<Declarations<'a>> {
        let mut declarations = Declarations::new();
        for (field, read) in [(TENSORS, Declaration::tensor as fn(_) -> _), (SHAPES, Declaration::shape)] {
            for table in block.tables(field)? {
                let name = table.string(NAME)?;
                let about = |why| format!("tensor {name:?}: {why}");
                let declaration = read(table).map_err(about)?;
                if let Some(variable) = &declaration.variable
                    && !self.variables.contains_key(variable)
                {
                    self.variables.insert(variable.clone(), declaration.variable(variable).map_err(about)?);
                }
                if declarations.insert(name.clone(), declaration).is_some() {
                    return Err(format!("two tensors have the name {name:?}"));
                }
            }
        }
        Ok(declarations)
    }
}

impl<'r, 'a> Builder<'r, 'a> {
    fn operator(&mut self, operator: &Operator) -> Result<()> {
        match (operator.name, &operator.outputs[..]) {
            ("VARIABLE", _) => return Ok(()),
            ("CONST" | "CONST_SHAPE", [name]) => return self.constant(name).map(drop),
            _ => {}
        }
        let mut operation = Operation {
            name: operator.mlir_name(),
            operands: operator.inputs.iter().map(|name| self.value(name)).collect::<Result<_>>()?,
            results: operator.outputs.iter().map(|name| self.define(name)).collect::<Result<_>>()?,
            origin: binary::origin(&operator.outputs),
            ..Default::default()
        };
        if let Some(table) = operator.attributes {
            for (place, &(name, kind)) in operator.fields.iter().enumerate() {
                if kind == Kind::Graph {
                    operation.regions.push(binary::region(self.graph(&table.string((place, name))?)?));
                }
                let result = operation.results.first().map(|&result| self.reader.values.ty(result));
                let attribute = attributes::read(table, (place, name), kind, result)?;
                operation.attributes.extend(attribute.map(|attribute| (name.into(), attribute)));
            }
        }
        let results = operation.results.clone();
        self.push(operation);
        for (name, result) in operator.outputs.iter().zip(results) {
            if let Some(variable) = &self.declaration(name)?.variable {
                self.push(Operation {
                    operands: [result][..].into(),
                    ..access("tosa.variable_write", variable)
                });
            }
        }
        Ok(())
    }

    fn graph(&mut self, name: &str) -> Result<Block> {
        let graph = *self.reader.graphs.get(name).ok_or_else(|| format!("there is no graph {name:?}"))?;
        self.reader.block(graph, &self.path, "tosa.yield").map_err(|why| format!("graph {name:?}: {why}"))
    }

    fn value(&mut self, name: &str) -> Result<ValueId> {
        let declaration = self.declaration(name)?;
        if let Some(variable) = &declaration.variable {
            let value = self.define(name)?;
            self.push(Operation { results: [value].into(), ..access("tosa.variable_read", variable) });
            return Ok(value);
        }
        match self.defined.get(name) {
            Some(&value) => Ok(value),
            None if declaration.data.is_empty() => Err(format!("nothing gives the tensor {name:?}")),
            None => self.constant(name),
        }
    }

    fn constant(&mut self, name: &str) -> Result<ValueId> {
        let constant = self.declaration(name)?.constant().map_err(|why| format!("tensor {name:?}: {why}"))?;
        let value = self.define(name)?;
        self.push(Operation { results: [value].into(), origin: binary::origin(&[name.into()]), ..constant });
        Ok(value)
    }

    fn define(&mut self, name: &str) -> Result<ValueId> {
        let declaration = self.declaration(name)?;
        let value = self.reader.values.add(declaration.ty.clone());
        if let Some(variable) = &declaration.variable {
            // Every use of a variable copies its name.
            self.reader.blocks[0].file().spend(variable.len())?;
        } else if self.defined.insert(name.into(), value).is_some() {
            return Err(format!("the tensor {name:?} is given twice"));
        }
        Ok(value)
    }

    fn declaration(&self, name: &str) -> Result<&'r Declaration<'a>> {
        self.declarations.get(name).ok_or_else(|| format!("there is no tensor {name:?}"))
    }

    fn push(&mut self, operation: Operation) {
        self.operations.push(Operation { location: self.location, ..operation });
    }
}

fn access(op: &str, variable: &str) -> Operation {
    let attributes = [("name".into(), binary::string(variable))].into();
    Operation { name: op.into(), attributes, ..Default::default() }
}
