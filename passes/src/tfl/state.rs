//! What lasts between calls. Variable tensors and resource variables both become the program's variables.

use std::collections::{HashMap, HashSet};

use indexmap::IndexSet;
use tosaka_ir::module::ValueId;
use tosaka_ir::op::VariableAccess;
use tosaka_ir::{Imported, Op, OpBuilder, Scalar, Tensor, TensorType, Value, Variable};

use super::operators::OpenSlice;
use super::{Result, Writer};

/// How the name of each of these variables starts.
pub(super) const PREFIX: &str = "tfl_";

/// What the ops of a module have declared so far.
#[derive(Default)]
pub(super) struct Declarations {
    /// The name of the variable that stands for each variable tensor.
    tensors: HashMap<ValueId, String>,
    /// Containers and shared names. A handle is an index of this.
    pub resources: IndexSet<(String, String)>,
    /// The functions that `call_once` has run.
    pub initializers: HashSet<String>,
    pub open_slices: HashMap<ValueId, OpenSlice>,
    /// Once there is such a variable, other variables change only while it is not 0.
    pub is_running: Option<String>,
    /// Since the last one with a period of 1.
    pub circular_buffers: usize,
}

impl Writer<'_, '_, '_> {
    /// A constant op that is marked as a variable has no value of its own: each reader sees the latest.
    pub fn variable_tensor(&mut self) -> Result<Imported> {
        if let Imported::Constant(initial) = self.literal()? {
            self.declare_tensor(self.site.operation().results[0], initial);
        }
        Ok(Imported::Absent)
    }

    /// The value of input `index` now, if it is a variable tensor.
    pub fn current_value(&mut self, index: usize) -> Option<Value> {
        let name = self.tensor_variable(index)?;
        Some(self.read_variable(&name))
    }

    /// The variable that input `index` is. Text may have a plain constant there, which equal states of several
    /// operators then share, so that gets a variable for this operator alone.
    pub fn state(&mut self, index: usize) -> Result<String> {
        if let Some(name) = self.tensor_variable(index) {
            return Ok(name);
        }
        let value = self.input(index)?.value;
        let initial = self.site.graph().constant(value).cloned();
        Ok(self.declare_state(initial.ok_or_else(|| format!("input {index} must be a variable tensor"))?))
    }

    pub fn declare(&mut self, name: &str, ty: TensorType, initial: Option<Tensor>) {
        self.site.variables().insert(name.into(), Variable { name: name.into(), ty, initial });
    }

    pub fn read_variable(&mut self, name: &str) -> Value {
        let (ty, location) = (self.site.variables()[name].ty.clone(), self.site.operation().location);
        self.site.graph_mut().add(Op::VariableRead(VariableAccess { name: name.into() }), &[], ty, location)
    }

    pub fn write_variable(&mut self, name: &str, mut value: Value) -> Result<()> {
        let (ty, location) = (self.site.variables()[name].ty.clone(), self.site.operation().location);
        if ty != *self.ty(value) {
            return Err(format!("the variable holds {ty}, and cannot change to {}", self.ty(value)).into());
        }
        let gate = self.declarations.borrow().is_running.clone();
        if let Some(gate) = gate {
            let (is_running, old) = (self.read_variable(&gate), self.read_variable(name));
            let is_running = self.cast(is_running, Scalar::Bool)?;
            value = self.elementwise(Op::Select, &[is_running, value, old], ty.element)?;
        }
        let write = Op::VariableWrite(VariableAccess { name: name.into() });
        self.site.graph_mut().add_node(write, &[value], [], Vec::new(), location);
        Ok(())
    }

    fn tensor_variable(&self, index: usize) -> Option<String> {
        self.declarations.borrow().tensors.get(self.site.operation().operands.get(index)?).cloned()
    }

    /// A function that is called twice has the same state both times.
    fn declare_tensor(&mut self, tensor: ValueId, initial: Tensor) {
        if !self.declarations.borrow().tensors.contains_key(&tensor) {
            let name = self.declare_state(initial);
            self.declarations.borrow_mut().tensors.insert(tensor, name);
        }
    }

    pub fn declare_state(&mut self, initial: Tensor) -> String {
        let name = format!("{PREFIX}state_{}", self.site.variables().len());
        self.declare(&name, initial.ty().clone(), Some(initial));
        name
    }
}
