//! One subgraph as a function, and its tensors as values.

use tosaka_ir::module::{Attribute, Attributes, Block, FunctionType, Operation, Type, ValueId, Values};
use tosaka_ir::{Location, Port};

use super::schema::{signature, subgraph, tensor};
use super::signatures::Signature;
use super::types::Declaration;
use super::{Shared, blocks, checked, constants, function_name};
use crate::binary::{self, OperatorLabel, string};
use crate::flatbuffer::{Field, Result, Table};

/// About the bytes that an op with its attributes takes, and that a value with its type does.
pub(super) const OP_COST: usize = 1024;
const VALUE_COST: usize = 256;

/// A tensor is read when it is first needed, so one that nothing uses is never at fault.
pub(super) struct Graph<'g, 'a> {
    pub shared: &'g Shared<'a>,
    pub values: &'g mut Values,
    pub table: Table<'a>,
    pub index: usize,
    tensors: Vec<Table<'a>>,
    /// For each tensor, once it has been written or loaded.
    defined: Vec<Option<ValueId>>,
    pub operations: Vec<Operation>,
    /// The operator being read. Its constants share its place.
    pub location: Location,
}

impl<'g, 'a> Graph<'g, 'a> {
    pub fn new(
        shared: &'g Shared<'a>,
        values: &'g mut Values,
        table: Table<'a>,
        index: usize,
    ) -> Result<Self> {
        table.file().spend(2 * OP_COST)?;
        let tensors = table.tables(subgraph::TENSORS)?;
        let defined = vec![None; tensors.len()];
        Ok(Self {
            shared,
            values,
            table,
            index,
            tensors,
            defined,
            operations: Vec::new(),
            location: Location::Unknown,
        })
    }

    pub fn function(
        mut self,
        signatures: &[Signature],
        labels: &mut Vec<OperatorLabel>,
    ) -> Result<Operation> {
        let is_entry = self.index == 0 || !signatures.is_empty();
        let (inputs, outputs) =
            (self.table.numbers(subgraph::INPUTS)?, self.table.numbers(subgraph::OUTPUTS)?);
        let arguments = each(&inputs, "the subgraph's input", |tensor| self.argument(tensor, is_entry))?;
        for (index, operator) in self.table.tables(subgraph::OPERATORS)?.into_iter().enumerate() {
            self.operator(operator, index, labels)?;
        }
        self.location = Location::Unknown;
        let results = each(&outputs, "the subgraph's output", |tensor| self.read(tensor))?;

        let mut attributes = Attributes::new();
        if !is_entry {
            attributes.insert("sym_visibility".into(), string("private"));
        }
        let metadata = Some(&self.shared.metadata).filter(|_| self.index == 0);
        for (key, list, ports, described) in [
            ("arg_attrs", signature::INPUTS, &inputs, metadata.map(|metadata| &metadata.inputs[..])),
            ("res_attrs", signature::OUTPUTS, &outputs, metadata.map(|metadata| &metadata.outputs[..])),
        ] {
            let described = described.filter(|described| described.len() == ports.len()).unwrap_or_default();
            let found = self.port_attributes(ports, signatures.first(), list, described)?;
            attributes.extend(found.map(|dictionaries| (key.into(), dictionaries)));
        }
        if !signatures.is_empty() {
            let keys = signatures.iter().map(|signature| string(&signature.key)).collect();
            attributes.insert("tf_saved_model.exported_names".into(), Attribute::List(keys));
        }
        let types = |values: &[ValueId]| values.iter().map(|&value| self.values.ty(value).clone()).collect();
        let ty = FunctionType { inputs: types(&arguments), results: types(&results) };
        let mut operations = self.operations;
        operations.push(Operation {
            name: "func.return".into(),
            operands: results.into(),
            ..Default::default()
        });
        let mut function = binary::function(&function_name(self.index), ty, Block { arguments, operations });
        function.attributes.extend(attributes);
        Ok(function)
    }

    /// `None` if no port has any. `described` has what the metadata says of each.
    fn port_attributes(
        &self,
        ports: &[i32],
        signature: Option<&Signature>,
        list: Field,
        described: &[Port],
    ) -> Result<Option<Attribute>> {
        self.table.file().spend(ports.len().saturating_mul(OP_COST))?;
        let aliases =
            signature.map(|signature| signature.names(list, ports, self.tensors.len())).transpose()?;
        let mut aliases = aliases.into_iter().flatten();
        let mut dictionaries = Vec::new();
        for (index, &tensor) in ports.iter().enumerate() {
            let (name, signature_name) =
                (Some(self.name(tensor)?).filter(|name| !name.is_empty()), aliases.next().flatten());
            dictionaries.push(
                Port { name, signature_name, ..described.get(index).cloned().unwrap_or_default() }
                    .attributes(),
            );
        }
        let says_anything = dictionaries.iter().any(|entries| !entries.is_empty());
        Ok(says_anything
            .then(|| Attribute::List(dictionaries.into_iter().map(Attribute::Dictionary).collect())))
    }

    fn argument(&mut self, tensor: i32, is_entry: bool) -> Result<ValueId> {
        self.with_tensor(tensor, |graph, index, table| {
            let mut declared = Declaration::read(table, false)?;
            // Nothing else gives an entry's input a rank, so there the runtimes take an empty shape for a scalar.
            if is_entry {
                declared.signature.get_or_insert_default();
            }
            graph.define(index, declared.ty())
        })
    }

    pub fn name(&self, tensor: i32) -> Result<String> {
        self.tensors[checked(tensor, self.tensors.len(), "tensor")?].string(tensor::NAME)
    }

    pub fn declared_type(&mut self, tensor: i32) -> Result<Type> {
        self.with_tensor(tensor, |_, _, table| Ok(Declaration::read(table, false)?.ty()))
    }

    /// The value of an operator's output.
    pub fn write(&mut self, tensor: i32) -> Result<ValueId> {
        self.with_tensor(tensor, |graph, index, table| {
            if !graph.shared.buffers.of(table)?.is_empty() {
                return Err("it is a constant, but is written".into());
            }
            graph.define(index, Declaration::read(table, false)?.ty())
        })
    }

    /// The value of a tensor that has been written, or else is a constant or a variable.
    pub fn read(&mut self, tensor: i32) -> Result<ValueId> {
        self.with_tensor(tensor, |graph, index, table| match graph.defined[index] {
            Some(value) => Ok(value),
            None => graph.load(index, table),
        })
    }

    fn load(&mut self, index: usize, table: Table) -> Result<ValueId> {
        let data = self.shared.buffers.of(table)?;
        let mut declared = Declaration::read(table, !data.is_empty())?;
        let blockwise = blocks::element(table, &declared, &self.tensors, &self.shared.buffers)?;
        declared.element = blockwise.unwrap_or(declared.element);
        let mut attributes = Attributes::new();
        let value = if table.number(tensor::IS_VARIABLE, false)? {
            attributes.insert("tfl.is_variable".into(), Attribute::Unit);
            constants::reset_value(&declared)?
        } else if data.is_empty() && !declared.shape.contains(&Some(0)) && !table.has(tensor::SPARSITY) {
            return Err("it is used before it is written, and has no data".into());
        } else {
            constants::value(table, &declared, data)?
        };
        let is_quantized = declared.element != declared.storage;
        let ty = Type::tensor(Some(declared.shape), declared.element);
        if is_quantized {
            attributes.insert("qtype".into(), Attribute::Type(ty.clone()));
        }
        attributes.insert("value".into(), value);
        let result = self.define(index, ty)?;
        let name = if is_quantized { "tfl.pseudo_qconst" } else { "tfl.pseudo_const" };
        self.push(
            Operation { attributes, ..self.operation(name, &[], &[result]) },
            &[table.string(tensor::NAME)?],
        )?;
        Ok(result)
    }

    fn define(&mut self, index: usize, ty: Type) -> Result<ValueId> {
        if self.defined[index].is_some() {
            return Err("it is written twice".into());
        }
        self.table.file().spend(VALUE_COST)?;
        Ok(*self.defined[index].insert(self.values.add(ty)))
    }

    pub fn operation(&self, name: &str, operands: &[ValueId], results: &[ValueId]) -> Operation {
        let (operands, results) = (operands.into(), results.into());
        Operation { name: name.into(), operands, results, location: self.location, ..Default::default() }
    }

    /// Appends an op whose results are the tensors of these `names`.
    pub fn push(&mut self, mut operation: Operation, names: &[String]) -> Result<()> {
        self.table.file().spend(OP_COST)?;
        operation.origin = crate::binary::origin(names);
        self.operations.push(operation);
        Ok(())
    }

    /// Checks the index, and names the tensor in any error of `work`.
    fn with_tensor<T>(
        &mut self,
        tensor: i32,
        work: impl FnOnce(&mut Self, usize, Table<'a>) -> Result<T>,
    ) -> Result<T> {
        let index = checked(tensor, self.tensors.len(), "tensor")?;
        work(self, index, self.tensors[index]).map_err(|why| match self.name(tensor) {
            Ok(name) if !name.is_empty() => format!("tensor {index} ({name:?}): {why}"),
            _ => format!("tensor {index}: {why}"),
        })
    }
}

/// What each of a list of tensors gives, with its place in the list named in any error.
pub(super) fn each<T>(tensors: &[i32], what: &str, mut work: impl FnMut(i32) -> Result<T>) -> Result<Vec<T>> {
    let one = |(place, &tensor)| work(tensor).map_err(|why| format!("{what} {place}: {why}"));
    tensors.iter().enumerate().map(one).collect()
}
