//! TOSA's only integer variables are of `i8`, so a wider state is kept as one variable for each of its bytes.

use std::collections::HashMap;

use tosaka_ir::op::{Rescale, VariableAccess};
use tosaka_ir::{Graph, Location, Number, Op, Program, Scalar, Tensor, Value, Variable};

use super::elementary::SHIFT_RIGHT;
use super::state::PREFIX;

/// The same program with the state of its TFLite operators in standard variables, unless it is so already.
pub fn with_standard_state(program: &Program) -> Option<Program> {
    use Scalar::{Bool, I16, I32, U8};
    let is_split = |variable: &&Variable| {
        variable.name.starts_with(PREFIX) && matches!(variable.ty.element, Bool | U8 | I16 | I32)
    };
    let parts: Parts =
        program.variables.iter().filter(is_split).map(|whole| (&*whole.name, bytes_of(whole))).collect();
    if parts.is_empty() {
        return None;
    }
    let variables = program.variables.iter().flat_map(|whole| {
        parts.get(&*whole.name).map_or(std::slice::from_ref(whole), Vec::as_slice).iter().cloned()
    });
    Some(Program {
        variables: variables.collect(),
        graph: rewrite(&program.graph, &parts),
        ..program.clone()
    })
}

/// By a variable's name, those that hold its bytes, from the lowest.
type Parts<'a> = HashMap<&'a str, Vec<Variable>>;

fn bytes_of(whole: &Variable) -> Vec<Variable> {
    let (ty, first) = (whole.ty.with_element(Scalar::I8), whole.first_value());
    let offset = if whole.ty.element == Scalar::U8 { 128 } else { 0 };
    let part = |byte: usize| {
        let pick = |value: i64| (value - offset) >> (8 * byte);
        let initial = match first.as_splat() {
            Some(value) => Tensor::splat(ty.clone(), Number::Int(pick(value.to_i64()))),
            None => Tensor::from_ints(ty.clone(), first.ints().map(pick)),
        };
        Variable { name: format!("{}_byte_{byte}", whole.name), ty: ty.clone(), initial: Some(initial) }
    };
    (0..whole.ty.element.bytes()).map(part).collect()
}

fn rewrite(source: &Graph, parts: &Parts) -> Graph {
    let mut graph = Graph::default();
    let mut moved: HashMap<Value, Value> =
        source.inputs().iter().map(|&input| (input, graph.add_input(source.ty(input).clone()))).collect();
    for node in source.nodes() {
        let operands: Vec<Value> = node.operands.iter().map(|operand| moved[operand]).collect();
        let mut writer = Writer { graph: &mut graph, location: node.location };
        match &node.op {
            Op::VariableRead(access) if let Some(bytes) = parts.get(&*access.name) => {
                moved.insert(node.result(), writer.read(bytes, source.ty(node.result()).element));
            }
            Op::VariableWrite(access) if let Some(bytes) = parts.get(&*access.name) => {
                writer.write(bytes, operands[0]);
            }
            op => {
                let types = node.results.iter().map(|&result| source.ty(result).clone());
                let regions = node.regions.iter().map(|region| rewrite(region, parts)).collect();
                let copy = graph.add_node(op.clone(), &operands, types, regions, node.location);
                moved.extend(node.results.iter().copied().zip(copy.results.iter().copied()));
            }
        }
    }
    graph.outputs = source.outputs.iter().map(|output| moved[output]).collect();
    graph.names = source.names.iter().map(|(value, name)| (moved[value], name.clone())).collect();
    graph
}

struct Writer<'g> {
    graph: &'g mut Graph,
    location: Location,
}

impl Writer<'_> {
    fn read(&mut self, bytes: &[Variable], element: Scalar) -> Value {
        let mut whole = None;
        for Variable { name, ty, .. } in bytes.iter().rev() {
            let read = Op::VariableRead(VariableAccess { name: name.clone() });
            let byte = self.graph.add(read, &[], ty.clone(), self.location);
            let wide = self.convert(byte, element);
            whole = Some(whole.map_or(wide, |higher| {
                let raised = self.with_int(Op::LogicalLeftShift, higher, 8);
                let low = self.with_int(Op::BitwiseAnd, wide, 0xff);
                self.graph.add(Op::BitwiseOr, &[raised, low], ty.with_element(element), self.location)
            }));
        }
        whole.expect("every type has a byte")
    }

    fn write(&mut self, bytes: &[Variable], whole: Value) {
        for (index, variable) in (0..).zip(bytes) {
            let lowered = if index == 0 { whole } else { self.with_int(SHIFT_RIGHT, whole, 8 * index) };
            let byte = self.convert(lowered, Scalar::I8);
            let write = Op::VariableWrite(VariableAccess { name: variable.name.clone() });
            self.graph.add_node(write, &[byte], [], Vec::new(), self.location);
        }
    }

    /// TOSA casts no unsigned type, so those are moved by half their range.
    fn convert(&mut self, x: Value, element: Scalar) -> Value {
        let ty = self.graph.ty(x);
        let changes_sign = [ty.element, element].contains(&Scalar::U8);
        let op = if changes_sign { Op::Rescale(Rescale::of_sign(element)) } else { Op::Cast };
        self.graph.add(op, &[x], ty.with_element(element), self.location)
    }

    fn with_int(&mut self, op: Op, x: Value, value: i64) -> Value {
        let ty = self.graph.ty(x).clone();
        let constant = Tensor::splat(ty.with_shape(&vec![1; ty.rank()]), Number::Int(value));
        let constant = self.graph.add_constant(constant, self.location);
        self.graph.add(op, &[x, constant], ty, self.location)
    }
}
