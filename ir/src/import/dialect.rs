//! Importing the ops of another dialect, whose meaning is known only outside this crate.

use super::body::{Binding, Frame, Importer, Stop, Target};
use crate::module::{Attribute, Dim, Operation, Type, ValueId};
use crate::op::storage::{encoding_of, partial_of, stored_partial_of, tensor_of};
use crate::op::{Constant, Encoding, Refusal};
use crate::verify::symbols::blocks;
use crate::verify::{Variables, verify_node};
use crate::{Graph, Location, Op, Scalar, Tensor, TensorType, Value};

/// Writes the ops of one dialect as nodes of a graph.
pub trait Dialect {
    fn owns(&self, operation: &Operation) -> bool;

    /// One entry for each of the op's results.
    fn import(&self, site: &mut Site) -> Result<Vec<Imported>, Objection>;
}

/// What a result of a foreign op has become.
pub enum Imported {
    Value(Value),
    /// It stays a constant inside regions, and gets a node only where it is used.
    Constant(Tensor),
    /// Not a tensor.
    Absent,
}

/// Why a foreign op cannot be imported.
#[derive(Debug)]
pub enum Objection {
    New {
        why: String,
        help: Option<String>,
    },
    /// An op that it depends on has failed.
    AlreadyReported,
}

impl Objection {
    pub fn with_help(why: impl Into<String>, help: impl Into<String>) -> Self {
        Self::New { why: why.into(), help: Some(help.into()) }
    }
}

impl From<String> for Objection {
    fn from(why: String) -> Self {
        Self::New { why, help: None }
    }
}

impl From<&str> for Objection {
    fn from(why: &str) -> Self {
        why.to_owned().into()
    }
}

impl From<Stop> for Objection {
    fn from(stop: Stop) -> Self {
        match stop {
            Stop::Refusal(Refusal::Invalid(why) | Refusal::Unsupported(why)) => why.into(),
            Stop::Objection(why, help) => Self::with_help(why, help),
            Stop::AlreadyReported => Self::AlreadyReported,
        }
    }
}

/// What a module says of a tensor.
#[derive(Clone, Debug)]
pub struct Declared {
    pub element: Scalar,
    pub encoding: Option<Encoding>,
    pub shape: Option<Vec<Dim>>,
}

/// One foreign op, and the graph that its nodes go to.
pub struct Site<'s, 'a> {
    importer: &'s mut Importer<'a>,
    target: &'s mut Target,
    frame: &'s Frame,
    operation: &'a Operation,
    operands: &'s [Binding],
}

impl<'a> Site<'_, 'a> {
    pub fn operation(&self) -> &'a Operation {
        self.operation
    }

    pub fn graph(&self) -> &Graph {
        &self.target.graph
    }

    pub fn graph_mut(&mut self) -> &mut Graph {
        &mut self.target.graph
    }

    pub fn variables(&mut self) -> &mut Variables {
        &mut self.importer.variables
    }

    pub fn declared_type(&self, value: ValueId) -> &'a Type {
        self.importer.values.ty(value)
    }

    pub fn declared(&self, value: ValueId) -> Result<Declared, Objection> {
        let ty = self.declared_type(value);
        let partial = partial_of(ty).map_err(Stop::from)?;
        let encoding = ty.as_tensor().and_then(|tensor| encoding_of(&tensor.element));
        Ok(Declared { element: partial.element, encoding, shape: partial.shape.map(|dims| dims.to_vec()) })
    }

    /// The type of a constant's elements, which may be quantized in ways that [`Self::declared`] refuses.
    pub fn storage(&self, value: ValueId) -> Result<Scalar, Objection> {
        Ok(stored_partial_of(self.declared_type(value)).map_err(Stop::from)?.element)
    }

    pub fn allows_custom_ops(&self) -> bool {
        self.importer.options.custom_ops
    }

    /// The elements of a dense attribute, with the signedness of `element`.
    pub fn tensor(&self, attribute: &Attribute, element: Scalar) -> Result<Tensor, Objection> {
        Ok(tensor_of(attribute, Some(element)).map_err(Stop::from)?)
    }

    /// `None` for an operand that is left out.
    pub fn operand(&mut self, index: usize) -> Result<Option<Value>, Objection> {
        self.value(self.operands.get(index).copied().unwrap_or(Binding::Absent))
    }

    /// Appends `op` with the foreign op's own operands and regions.
    pub fn control(&mut self, op: Op) -> Result<Vec<Value>, Objection> {
        let mut results =
            self.importer.control_op(self.target, self.frame, op, self.operation, self.operands)?;
        results.truncate(self.operation.results.len());
        Ok(results)
    }

    /// Appends an op that has no regions, and whose results nothing infers.
    pub fn node(
        &mut self,
        op: Op,
        operands: &[Value],
        results: &[TensorType],
    ) -> Result<Vec<Value>, Objection> {
        let (graph, types) = (&mut self.target.graph, results.iter().cloned());
        let node = graph.add_node(op, operands, types, Vec::new(), self.operation.location).clone();
        verify_node(graph, &node, &self.importer.variables)?;
        Ok(node.results.to_vec())
    }

    /// Inlines a function, with the foreign op's operands as its arguments.
    pub fn call(&mut self, function: &str) -> Result<Vec<Value>, Objection> {
        let callee =
            self.importer.symbols.function(function, Location::Unknown).map_err(|error| error.message)?;
        if callee.ty.inputs.len() != self.operands.len() {
            return Err(format!("@{function} must have {} arguments", self.operands.len()).into());
        }
        let results = self.importer.inline(self.target, callee, self.operands)?;
        Ok(self.target.values(self.importer, &results)?)
    }

    /// Imports one of the foreign op's regions in its place. `None` stands for a tensor that is left out.
    pub fn inline_region(
        &mut self,
        index: usize,
        arguments: &[Option<Value>],
    ) -> Result<Vec<Option<Value>>, Objection> {
        let block =
            blocks(self.operation).nth(index).filter(|block| block.arguments.len() == arguments.len());
        let block = block.ok_or_else(|| format!("region {index} must have {} arguments", arguments.len()))?;
        let operands = self.operation.descendants().flat_map(|op| &op.operands);
        let mut frame: Frame = operands.filter_map(|id| Some((*id, *self.frame.get(id)?))).collect();
        let arguments = arguments.iter().map(|argument| argument.map_or(Binding::Absent, Binding::Value));
        frame.extend(block.arguments.iter().copied().zip(arguments));
        let errors = self.importer.errors.len();
        let results = self.importer.block(self.target, frame, block)?;
        if self.importer.errors.len() > errors {
            return Err(Objection::AlreadyReported);
        }
        results.into_iter().map(|result| self.value(result)).collect()
    }

    fn value(&mut self, binding: Binding) -> Result<Option<Value>, Objection> {
        match binding {
            Binding::Absent => Ok(None),
            _ => Ok(Some(self.target.values(self.importer, &[binding])?[0])),
        }
    }

    /// Imports a function without arguments or results into a graph of its own.
    pub fn outline(&mut self, function: &str) -> Result<Graph, Objection> {
        let callee =
            self.importer.symbols.function(function, Location::Unknown).map_err(|error| error.message)?;
        if !callee.ty.inputs.is_empty() {
            return Err(format!("@{function} must have no arguments").into());
        }
        let (mut target, errors) = (Target::default(), self.importer.errors.len());
        self.importer.inline(&mut target, callee, &[])?;
        if self.importer.errors.len() > errors { Err(Objection::AlreadyReported) } else { Ok(target.graph) }
    }
}

impl<'a> Importer<'a> {
    pub(super) fn foreign_op(
        &mut self,
        dialect: &dyn Dialect,
        target: &mut Target,
        frame: &Frame,
        operation: &'a Operation,
        operands: &[Binding],
    ) -> Result<Vec<Binding>, Stop> {
        let results = match dialect.import(&mut Site { importer: self, target, frame, operation, operands }) {
            Ok(results) => results,
            Err(Objection::AlreadyReported) => return Err(Stop::AlreadyReported),
            Err(Objection::New { why, help }) => {
                self.object(operation, &why, help);
                return Err(Stop::AlreadyReported);
            }
        };
        let binding = |result| match result {
            Imported::Value(value) => Binding::Value(value),
            Imported::Constant(tensor) => self.constant(Constant::Tensor(tensor), operation)[0],
            Imported::Absent => Binding::Absent,
        };
        Ok(results.into_iter().map(binding).collect())
    }
}
