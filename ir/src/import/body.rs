//! Turning blocks of operations into nodes, with calls inlined and shapes made static.

use std::collections::HashMap;

use indexmap::IndexMap;

use super::dialect::Dialect;
use super::{CUT_AROUND, ImportOptions};
use crate::infer::{PartialType, check_op};
use crate::limits::{MAX_NESTING, MAX_OPS, VALUES_PER_OP};
use crate::module::{Block, Operation, ValueId, Values};
use crate::op::storage::{is_unsigned_nibble, stored_partial_of};
use crate::op::{Category, Constant, Refusal, read_constant, read_op};
use crate::verify::symbols::{Function, Symbols, blocks, children};
use crate::verify::{Variables, canonical};
use crate::{
    Diagnostic, Graph, Location, Number, Op, OpKind, Port, Quantization, Scalar, Tensor, TensorType, Value,
};

/// What a module's value has become.
#[derive(Clone, Copy)]
pub(super) enum Binding {
    Value(Value),
    /// One of [`Importer::constants`]. It gets a node only in the graphs that use it as a value.
    Constant(usize),
    /// Not a tensor: an optional operand that is left out, or a handle that only its dialect understands.
    Absent,
    /// The op that defines it has been reported. Its users are still looked at, so that all are reported at once.
    Failed,
}

/// The bindings of one call or region.
pub(super) type Frame = HashMap<ValueId, Binding>;

/// Why an operation gives no results.
pub(super) enum Stop {
    Refusal(Refusal),
    /// A cause, and what to do about it.
    Objection(String, String),
    AlreadyReported,
}

impl<T: Into<Refusal>> From<T> for Stop {
    fn from(refusal: T) -> Self {
        Self::Refusal(refusal.into())
    }
}

/// A graph under construction.
#[derive(Default)]
pub(super) struct Target {
    pub graph: Graph,
    /// The results so far, if they are to be kept.
    pub layers: Option<Vec<(Value, Port)>>,
    /// The last result of each name so far.
    pub named: IndexMap<String, (Value, Option<Quantization>)>,
    constants: HashMap<usize, Value>,
}

impl Target {
    pub fn values(&mut self, importer: &Importer, bindings: &[Binding]) -> Result<Vec<Value>, Stop> {
        let value = |binding: &Binding| match *binding {
            Binding::Value(value) => Ok(value),
            Binding::Constant(index) => match &importer.constants[index] {
                (Constant::Tensor(tensor), location) => Ok(*self
                    .constants
                    .entry(index)
                    .or_insert_with(|| self.graph.add_constant(tensor.clone(), *location))),
                (Constant::Shape(_), _) => Err("expected a tensor, found a !tosa.shape".to_owned().into()),
            },
            Binding::Absent => {
                Err("expected a tensor, found one that is left out, empty, or of a size that varies"
                    .to_owned()
                    .into())
            }
            Binding::Failed => Err(Stop::AlreadyReported),
        };
        bindings.iter().map(value).collect()
    }

    /// Appends an op, with the static type that `declared` and its operands give it.
    pub fn checked_op(
        &mut self,
        mut op: Op,
        operands: &[Value],
        declared: &PartialType,
        location: Location,
    ) -> Result<Value, Stop> {
        let types: Vec<PartialType> = operands.iter().map(|&value| self.graph.ty(value).into()).collect();
        let result =
            check_op(&op, &types, declared).map_err(|why| format!("with these input shapes, {why}"))?;
        let result = result.to_static().ok_or_else(|| format!("the shape of {result} cannot be inferred"))?;
        op.resolve_sizes(&result.shape);
        Ok(self.graph.add(op, operands, result, location))
    }

    pub fn types(&self, values: &[Value]) -> Vec<TensorType> {
        values.iter().map(|&value| self.graph.ty(value).clone()).collect()
    }
}

pub(super) struct Importer<'a> {
    pub values: &'a Values,
    pub symbols: &'a Symbols<'a>,
    pub options: &'a ImportOptions,
    dialect: Option<&'a dyn Dialect>,
    pub constants: Vec<(Constant, Location)>,
    /// The functions being inlined, outermost first.
    calls: Vec<&'a Operation>,
    depth: usize,
    op_count: usize,
    pub variables: Variables,
    pub errors: Vec<Diagnostic>,
}

impl<'a> Importer<'a> {
    pub fn new(
        values: &'a Values,
        symbols: &'a Symbols<'a>,
        options: &'a ImportOptions,
        dialect: Option<&'a dyn Dialect>,
    ) -> Self {
        let (constants, calls, variables, errors) = Default::default();
        Self { values, symbols, options, dialect, constants, calls, depth: 0, op_count: 0, variables, errors }
    }

    pub fn inline(
        &mut self,
        target: &mut Target,
        function: Function<'a>,
        arguments: &[Binding],
    ) -> Result<Vec<Binding>, Stop> {
        let name = function.name();
        if self.calls.iter().any(|&caller| std::ptr::eq(caller, function.operation)) {
            return Err(format!("@{name} is recursive, which is not supported").into());
        }
        let block = match function.blocks() {
            [block] => block,
            [] => return Err(format!("@{name} has no body").into()),
            _ => return Err(format!("@{name} has several blocks, which is not supported").into()),
        };
        let frame = block.arguments.iter().copied().zip(arguments.iter().copied()).collect();
        self.calls.push(function.operation);
        let results = self.block(target, frame, block);
        self.calls.pop();
        results
    }

    /// Imports a block whose arguments are bound in `frame`, and returns what it yields.
    pub fn block(
        &mut self,
        target: &mut Target,
        mut frame: Frame,
        block: &'a Block,
    ) -> Result<Vec<Binding>, Stop> {
        if self.depth >= MAX_NESTING {
            return Err(format!("calls and regions nest deeper than the limit of {MAX_NESTING}").into());
        }
        if self.op_count <= MAX_OPS {
            let weight = |op: &Operation| 1 + (op.operands.len() + op.results.len()) / VALUES_PER_OP;
            self.op_count += block.operations.iter().map(weight).sum::<usize>();
        }
        if self.op_count > MAX_OPS {
            return Err(format!(
                "with its calls inlined, the model has more ops than the limit of {MAX_OPS}"
            )
            .into());
        }
        self.depth += 1;
        let mut yielded = None;
        for operation in &block.operations {
            let operands: Vec<_> = operation.operands.iter().map(|&id| lookup(&frame, id)).collect();
            if matches!(
                operation.name.as_str(),
                "func.return"
                    | "tosa.yield"
                    | "tfl.yield"
                    | "onnx.Yield"
                    | "quant.return"
                    | "quantfork.return"
            ) {
                yielded = Some(operands);
                continue;
            }
            match self.operation(target, &frame, operation, &operands) {
                Ok(results) => {
                    target.keep_layer(operation, &results, self.values);
                    frame.extend(operation.results.iter().copied().zip(results));
                }
                Err(stop) => self.stop(operation, stop),
            }
        }
        self.depth -= 1;
        yielded.ok_or(Stop::AlreadyReported)
    }

    fn operation(
        &mut self,
        target: &mut Target,
        frame: &Frame,
        operation: &'a Operation,
        operands: &[Binding],
    ) -> Result<Vec<Binding>, Stop> {
        if let Some(kind) = OpKind::from_name(&operation.name) {
            return self.tosa_op(target, frame, kind, operation, operands);
        }
        if let Some(dialect) = self.dialect.filter(|dialect| dialect.owns(operation)) {
            let results = self.foreign_op(dialect, target, frame, operation, operands);
            if results.is_err() && operands.iter().any(|operand| matches!(operand, Binding::Failed)) {
                // Its regions were never entered, and may hold more ops that the user should hear of now.
                blocks(operation)
                    .for_each(|block| drop(self.block(&mut Target::default(), Frame::new(), block)));
            }
            return results;
        }
        match &*canonical(operation) {
            "tosa.const_shape" | "arith.constant" => {
                Ok(self.constant(read_constant(operation, self.values)?, operation))
            }
            "tosa.variable" => Ok(Vec::new()),
            "tensor.cast" | "quant.scast" => self.retype(target, operation, operands),
            "quant.qcast" | "quant.dcast" => self.cast(target, operation, operands),
            "quant.stats" => self.statistics(target, operation, operands),
            "quant.region" => self.quant_region(target, operation, operands),
            "func.call" => {
                let callee = self.symbols.callee(operation).map_err(|error| error.message)?;
                self.inline(target, callee, operands)
            }
            _ => Err(Refusal::Unsupported("this op is not supported".into()).into()),
        }
    }

    fn tosa_op(
        &mut self,
        target: &mut Target,
        frame: &Frame,
        kind: OpKind,
        operation: &'a Operation,
        operands: &[Binding],
    ) -> Result<Vec<Binding>, Stop> {
        let constant_count = kind.constant_operand_names().count();
        if operands.iter().rev().take(constant_count).any(|operand| matches!(operand, Binding::Failed)) {
            return Err(Stop::AlreadyReported);
        }
        let read = read_op(kind, operation, self.values, |id| match lookup(frame, id) {
            Binding::Constant(index) => Some(self.constants[index].0.clone()),
            _ => None,
        })?;
        let op = match read.op {
            Op::Const(constant) => return Ok(self.constant(Constant::Tensor(constant.values), operation)),
            op if kind.category() == Category::Control => {
                let results = self.control_op(target, frame, op, operation, operands)?;
                for (declared, ty) in read.results.iter().zip(target.types(&results)) {
                    declared.expect_compatible("the result", "its value", &(&ty).into())?;
                }
                return Ok(results.into_iter().map(Binding::Value).collect());
            }
            op => op,
        };
        let values = target.values(self, &operands[..read.operands.len()])?;
        Ok(vec![Binding::Value(if read.is_real {
            self.real_op(target, op, operation, values)?
        } else {
            target.checked_op(op, &values, &read.results[0], operation.location)?
        })])
    }

    pub fn constant(&mut self, constant: Constant, operation: &Operation) -> Vec<Binding> {
        self.constants.push((constant, operation.location));
        vec![Binding::Constant(self.constants.len() - 1)]
    }

    /// An op that changes only what the type says about a tensor, not its bits.
    fn retype(
        &mut self,
        target: &mut Target,
        operation: &Operation,
        operands: &[Binding],
    ) -> Result<Vec<Binding>, Stop> {
        let ([value], [result]) = (&target.values(self, operands)?[..], &operation.results[..]) else {
            return Err("expected one operand and one result".to_owned().into());
        };
        let (input, declared) =
            (target.graph.ty(*value).clone(), stored_partial_of(self.values.ty(*result))?);
        let bits =
            |id, element: Scalar| if is_unsigned_nibble(self.element(id)) { 4 } else { element.bits() };
        let changes_sign = input.element.is_unsigned() != declared.element.is_unsigned()
            && bits(operation.operands[0], input.element) == bits(*result, declared.element)
            && !input.element.is_float()
            && !declared.element.is_float();
        let output = if changes_sign { input.with_element(declared.element) } else { input };
        declared.expect_compatible("the result", "the operand", &(&output).into())?;
        if !changes_sign {
            return Ok(operands.to_vec());
        }
        let (graph, location, mut value) = (&mut target.graph, operation.location, *value);
        if is_unsigned_nibble(self.element(*result)) {
            let bytes = output.with_element(Scalar::I8);
            let wide = graph.add(Op::Cast, &[value], bytes.clone(), location);
            let mask = graph.add_constant(Tensor::splat(bytes.clone(), Number::Int(0xf)), location);
            value = graph.add(Op::BitwiseAnd, &[wide, mask], bytes, location);
        }
        Ok(vec![Binding::Value(graph.add(Op::Cast, &[value], output, location))])
    }

    pub fn stop(&mut self, operation: &Operation, stop: Stop) {
        match stop {
            Stop::Refusal(refusal) => self.report(operation, refusal),
            Stop::Objection(why, help) => self.object(operation, &why, Some(help)),
            Stop::AlreadyReported => {}
        }
        if operation.name != "func.func" {
            self.report_unsupported_inside(operation);
        }
    }

    /// Looks through regions that were never imported.
    fn report_unsupported_inside(&mut self, parent: &Operation) {
        if OpKind::from_name(&parent.name).is_none() {
            return;
        }
        for child in children(parent) {
            if OpKind::from_name(&child.name).is_none() && !STRUCTURAL_OPS.contains(&&*canonical(child)) {
                self.report(child, Refusal::Unsupported("this op is not supported".into()));
            }
            self.report_unsupported_inside(child);
        }
    }

    pub fn report(&mut self, operation: &Operation, refusal: Refusal) {
        match refusal {
            Refusal::Invalid(why) => self.object(operation, &why, None),
            Refusal::Unsupported(why) => self.object(operation, &why, Some(CUT_AROUND.into())),
        }
    }

    pub fn object(&mut self, operation: &Operation, why: &str, help: Option<String>) {
        let error = Diagnostic::error(operation.location, format!("{}: {why}", operation.name));
        self.errors.push(Diagnostic { help, ..error });
    }
}

/// The ops outside the op table that import understands.
const STRUCTURAL_OPS: &[&str] = &[
    "arith.constant",
    "func.call",
    "quant.dcast",
    "quant.qcast",
    "quant.region",
    "quant.scast",
    "quant.stats",
    "tensor.cast",
    "tosa.const_shape",
    "tosa.variable",
    "tosa.yield",
];

pub(super) fn lookup(frame: &Frame, value: ValueId) -> Binding {
    frame.get(&value).copied().unwrap_or(Binding::Failed)
}
