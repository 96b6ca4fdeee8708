//! Building a program in code.

mod control;
mod edges;
mod generic;
mod op;
mod parameters;
pub mod rewrite;

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{fmt, iter, panic};

use tosaka_ir as ir;
use tosaka_ir::limits::MAX_OPS;

use crate::model::source::Source;
use crate::program::signature::storage_type;
use crate::{Diagnostic, Error, ErrorKind, Location, Program, Result, Severity, TensorType};
pub use op::Op;

/// Builds a [`Program`] op by op, and infers the type of each result.
///
/// Every call checks what it is given. A mistake is an error that points at that call, and adds nothing to the
/// program. Later errors about an op, as from a run, point at the call that added it.
///
/// ```
/// use tosaka::{Builder, ElementType, Op, Tensor};
///
/// let mut builder = Builder::new();
/// let x = builder.input("x", ElementType::I8, &[1, 1, 2])?;
/// let weights = builder.constant(&Tensor::from_slice(&[1, 2, 2], &[1i8, 2, 3, 4])?)?;
/// let sums = builder.push(Op::matmul(x, weights).with("a_zp", -1))?;
/// let y = builder.push(Op::rescale(sums, ElementType::I8, &[0.5]))?;
/// builder.output("y", y)?;
///
/// let run = builder.finish().interpret(&[Tensor::from_slice(&[1, 1, 2], &[9i8, 19])?])?;
/// assert_eq!(run.outputs[0].to_vec::<i8>(), Some(vec![35, 50]));
/// # Ok::<(), tosaka::Error>(())
/// ```
#[derive(Default)]
pub struct Builder {
    /// The function, or the region that is being built.
    block: Block,
    inputs: Vec<String>,
    outputs: Vec<String>,
    variables: Vec<ir::Variable>,
    /// An op's location is the index of its call here.
    calls: Vec<Call>,
}

/// A tensor in the [`Builder`] that gave it: an input, a constant or the result of an op.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Value {
    block: usize,
    ir: ir::Value,
}

type Call = &'static panic::Location<'static>;

struct Block {
    /// Unique in the process, so that a value from elsewhere is recognised.
    id: usize,
    /// How many regions are around it.
    depth: usize,
    graph: ir::Graph,
    quantization: HashMap<ir::Value, ir::Quantization>,
}

impl Builder {
    /// A builder with no inputs and no ops.
    pub fn new() -> Self {
        Self::default()
    }

    /// Appends an op, and gives its result.
    #[track_caller]
    pub fn push(&mut self, op: Op) -> Result<Value> {
        let operands = self.block.resolve(&op.operands)?;
        let types: Vec<_> = operands.iter().map(|&operand| self.block.graph.ty(operand)).collect();
        let (op, result) = located(op.typed(&types))?;
        let location = self.location()?;
        let result = self.block.graph.add(op, &operands, result, location);
        Ok(self.block.value(result))
    }

    /// The type of a value.
    #[track_caller]
    pub fn ty(&self, value: Value) -> Result<TensorType> {
        Ok(storage_type(self.block.graph.ty(self.block.own(value)?)))
    }

    /// The program as it stands. [`Program::to_model`] makes a model of it.
    pub fn finish(self) -> Program {
        let Block { graph, quantization, .. } = self.block;
        let port = |(value, name): (&ir::Value, String)| ir::Port {
            name: Some(name).filter(|name| !name.is_empty()),
            quantization: quantization.get(value).cloned(),
            ..Default::default()
        };
        // Even the builder of a region can be taken and finished, and its inputs have no names.
        let names = |names: Vec<String>| names.into_iter().chain(iter::repeat(String::new()));
        let inputs = graph.inputs().iter().zip(names(self.inputs)).map(port).collect();
        let outputs = graph.outputs.iter().zip(names(self.outputs)).map(port).collect();
        let program = ir::Program { name: "main".into(), graph, inputs, outputs, variables: self.variables };
        Program::new(Arc::new(Source::built(self.calls)), program, Vec::new())
    }

    /// The place of one more op.
    #[track_caller]
    fn location(&mut self) -> Result<ir::Location> {
        if self.calls.len() == MAX_OPS {
            return Err(mistake(format!("the program has more ops than the limit of {MAX_OPS}")));
        }
        self.calls.push(panic::Location::caller());
        Ok(ir::Location::Operator(self.calls.len() as u32 - 1))
    }
}

impl Block {
    fn value(&self, ir: ir::Value) -> Value {
        Value { block: self.id, ir }
    }

    fn values(&self, values: &[ir::Value]) -> Vec<Value> {
        values.iter().map(|&value| self.value(value)).collect()
    }

    #[track_caller]
    fn own(&self, value: Value) -> Result<ir::Value> {
        Ok(self.resolve(&[value])?[0])
    }

    #[track_caller]
    fn resolve(&self, values: &[Value]) -> Result<Vec<ir::Value>> {
        let Some(index) = values.iter().position(|value| value.block != self.id) else {
            return Ok(values.iter().map(|value| value.ir).collect());
        };
        let which = if values.len() == 1 { "the value".into() } else { format!("value {index} of the list") };
        let mut stranger = fault(format!("{which} belongs to another builder or another region"));
        stranger.help = (self.depth > 0).then(|| "a region sees only the values that it is given".into());
        located(Err(stranger))
    }
}

impl Default for Block {
    fn default() -> Self {
        static BLOCKS: AtomicUsize = AtomicUsize::new(0);
        let id = BLOCKS.fetch_add(1, Ordering::Relaxed);
        Self { id, depth: 0, graph: ir::Graph::default(), quantization: HashMap::new() }
    }
}

impl fmt::Debug for Builder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Builder")
            .field("inputs", &self.inputs)
            .field("outputs", &self.outputs)
            .finish_non_exhaustive()
    }
}

/// What is wrong, before it has a place.
fn fault(message: impl Into<String>) -> ir::Diagnostic {
    ir::Diagnostic::error(ir::Location::Unknown, message)
}

#[track_caller]
fn mistake(message: impl Into<String>) -> Error {
    at_caller(fault(message))
}

/// Unlike a closure in `map_err`, this knows who called the builder.
#[track_caller]
fn located<T>(outcome: Result<T, ir::Diagnostic>) -> Result<T> {
    match outcome {
        Ok(value) => Ok(value),
        Err(fault) => Err(at_caller(fault)),
    }
}

#[track_caller]
fn at_caller(ir::Diagnostic { message, help, .. }: ir::Diagnostic) -> Error {
    let location = Some(Location::of_call(panic::Location::caller()));
    Error::of(
        ErrorKind::Model,
        vec![Diagnostic { location, help, ..Diagnostic::new(Severity::Error, message) }],
    )
}
