//! Runs whole programs: control flow, variables and the lifetimes of tensors.

use indexmap::IndexMap;

use super::{builtins, evaluate, fourier};
use crate::{Diagnostic, Graph, Location, Node, Op, Program, Tensor, TensorType, Value};

/// A program with the state of its variables, which lasts from one run to the next.
pub struct Interpreter<'a> {
    program: &'a Program,
    variables: IndexMap<&'a str, Tensor>,
}

impl<'a> Interpreter<'a> {
    pub fn new(program: &'a Program) -> Self {
        Self::resume(program, program.variables.iter().map(|variable| variable.first_value()).collect())
    }

    /// Goes on from the [`state`](Self::state) of an earlier one.
    pub fn resume(program: &'a Program, state: Vec<Tensor>) -> Self {
        let names = program.variables.iter().map(|variable| variable.name.as_str());
        Self { program, variables: names.zip(state).collect() }
    }

    /// The value of each variable.
    pub fn state(&self) -> Vec<Tensor> {
        self.variables.values().cloned().collect()
    }

    pub fn run(&mut self, inputs: &[Tensor]) -> Result<Vec<Tensor>, Diagnostic> {
        let graph = &self.program.graph;
        check_inputs(graph, inputs).map_err(|message| Diagnostic::error(Location::Unknown, message))?;
        self.run_graph(graph, inputs.to_vec())
    }

    fn run_graph(&mut self, graph: &'a Graph, inputs: Vec<Tensor>) -> Result<Vec<Tensor>, Diagnostic> {
        let mut frame = Frame::new(graph);
        frame.define(graph.inputs(), inputs);
        for node in graph.nodes() {
            let results = self.run_node(graph, node, frame.consume(&node.operands))?;
            frame.define(&node.results, results);
        }
        Ok(frame.consume(&graph.outputs))
    }

    fn run_node(
        &mut self,
        graph: &Graph,
        node: &'a Node,
        mut operands: Vec<Tensor>,
    ) -> Result<Vec<Tensor>, Diagnostic> {
        let error =
            |why: String| Diagnostic::error(node.location, format!("`{}`: {why}", node.op.kind().name()));
        let types: Vec<&TensorType> = node.results.iter().map(|&result| graph.ty(result)).collect();
        if !node.op.kind().has_regions() {
            types.iter().try_for_each(|ty| check_memory(&operands, ty)).map_err(error)?;
        }
        match &node.op {
            Op::CondIf => {
                let branch = if is_true(&operands.remove(0)) { 0 } else { 1 };
                self.run_graph(&node.regions[branch], operands)
            }
            Op::WhileLoop => {
                while is_true(&self.run_graph(&node.regions[0], operands.clone())?[0]) {
                    operands = self.run_graph(&node.regions[1], operands)?;
                }
                Ok(operands)
            }
            Op::VariableRead(variable) => Ok(vec![self.variables[variable.name.as_str()].clone()]),
            Op::VariableWrite(variable) => {
                self.variables.insert(&variable.name, operands.remove(0));
                Ok(Vec::new())
            }
            Op::Fft2d(fft) => Ok(fourier::transform(&operands, fft.inverse, types[0])),
            Op::Rfft2d => Ok(fourier::transform(&operands, false, types[0])),
            Op::Custom(custom) => {
                let name = &custom.operator_name;
                let builtin = custom
                    .builtin()
                    .ok_or_else(|| error(format!("only your own code can compute {name:?}")))?;
                builtins::evaluate(builtin, &operands, &types).map_err(|fault| error(fault.to_string()))
            }
            op => {
                let result = evaluate(op, &Vec::from_iter(&operands), types[0]);
                Ok(vec![result.map_err(|fault| error(fault.to_string()))?])
            }
        }
    }
}

/// The tensors of one run of a graph, each kept until its last use.
struct Frame {
    tensors: Vec<Option<Tensor>>,
    uses_left: Vec<usize>,
}

impl Frame {
    fn new(graph: &Graph) -> Self {
        let mut uses_left = vec![0; graph.value_count()];
        for value in graph.nodes().iter().flat_map(|node| &node.operands).chain(&graph.outputs) {
            uses_left[value.index()] += 1;
        }
        Self { tensors: vec![None; graph.value_count()], uses_left }
    }

    fn define(&mut self, values: &[Value], tensors: Vec<Tensor>) {
        for (value, tensor) in values.iter().zip(tensors) {
            self.tensors[value.index()] = (self.uses_left[value.index()] > 0).then_some(tensor);
        }
    }

    fn consume(&mut self, values: &[Value]) -> Vec<Tensor> {
        let consume = |value: &Value| {
            let (slot, uses_left) = (&mut self.tensors[value.index()], &mut self.uses_left[value.index()]);
            *uses_left -= 1;
            let tensor = if *uses_left == 0 { slot.take() } else { slot.clone() };
            tensor.expect("a graph defines each value before its uses")
        };
        values.iter().map(consume).collect()
    }
}

/// An allocation that fails inside an op would abort the process, so this first tries to reserve the op's memory.
fn check_memory(operands: &[Tensor], result: &TensorType) -> Result<(), String> {
    /// Below this, a process that cannot allocate could not report it either.
    const SMALL: usize = 1 << 24;
    let widened: usize = operands.iter().map(|operand| operand.ty().count()).sum();
    let bytes = (widened + result.count()).saturating_mul(size_of::<f64>());
    let mut probe = Vec::<u8>::new();
    if bytes > SMALL && probe.try_reserve_exact(bytes).is_err() {
        return Err(format!("cannot allocate the {bytes} bytes that interpreting it takes"));
    }
    // An allocation that nothing uses may be optimised away.
    std::hint::black_box(probe);
    Ok(())
}

fn check_inputs(graph: &Graph, inputs: &[Tensor]) -> Result<(), String> {
    if inputs.len() != graph.inputs().len() {
        return Err(format!(
            "wrong number of inputs: expected {}, found {}",
            graph.inputs().len(),
            inputs.len()
        ));
    }
    for (index, (&value, input)) in graph.inputs().iter().zip(inputs).enumerate() {
        if input.ty() != graph.ty(value) {
            return Err(format!(
                "input {index} has the wrong type: expected {}, found {}",
                graph.ty(value),
                input.ty()
            ));
        }
    }
    Ok(())
}

fn is_true(condition: &Tensor) -> bool {
    condition.get(0).to_i64() != 0
}
