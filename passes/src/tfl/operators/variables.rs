//! Resource variables. A handle is a constant that numbers its variable.

use indexmap::IndexSet;
use tosaka_ir::op::VariableAccess;
use tosaka_ir::{
    Graph, Interpreter, Location, Number, Op, OpBuilder, Program, Scalar, Shape, Tensor, TensorType, Value,
    Variable,
};

use super::{Operator, operator};
use crate::tfl::state::PREFIX;
use crate::tfl::{Result, Writer};

pub(super) const OPERATORS: &[Operator] = &[
    operator("assign_variable", "any", "A variable keeps one shape.", assign),
    operator(
        "call_once",
        "any",
        "Runs at compile time, and gives the values that a reset restores.",
        call_once,
    ),
    operator("read_variable", "any", "A variable that was never assigned holds zeros.", read),
    operator("var_handle", "any", "A handle cannot be carried through a loop.", handle),
];

/// The most elements that an initializer may compute, over all its ops.
const MAX_COMPUTED: usize = 1 << 26;

fn handle(g: &mut Writer) -> Result<Vec<Value>> {
    let key = (g.word("container", Some(""))?.to_owned(), g.word("shared_name", Some(""))?.to_owned());
    let (index, _) = g.declarations.borrow_mut().resources.insert_full(key);
    Ok(vec![g.scalar(Scalar::I32, Number::Int(index as i64))])
}

/// The name of the variable whose handle is the first input.
fn variable(g: &mut Writer) -> Result<String> {
    let handle = g.site.operand(0)?.and_then(|handle| g.site.graph().constant(handle));
    let handle = handle.filter(|handle| *handle.ty() == TensorType::new(&[], Scalar::I32));
    let index = handle.and_then(|handle| handle.ints().next());
    Ok(format!("{PREFIX}resource_{}", index.ok_or("the handle must come straight from a tfl.var_handle")?))
}

fn assign(g: &mut Writer) -> Result<Vec<Value>> {
    let (name, new) = (variable(g)?, g.input(1)?);
    if !g.site.variables().contains_key(&name) {
        g.declare(&name, new.ty, None);
    }
    g.write_variable(&name, new.value)?;
    Ok(Vec::new())
}

fn read(g: &mut Writer) -> Result<Vec<Value>> {
    let name = variable(g)?;
    if !g.site.variables().contains_key(&name) {
        let declared = g.output(0)?;
        let shape: Option<Shape> = declared.shape.and_then(|dims| dims.into_iter().collect());
        let ty = TensorType {
            shape: shape.ok_or("the variable's shape is not known")?,
            element: declared.element,
        };
        let zero = declared.encoding.and_then(|encoding| encoding.single()).map_or(0, |(_, zero)| zero);
        g.declare(&name, ty.clone(), Some(Tensor::splat(ty, Number::of(declared.element, zero))));
    }
    Ok(vec![g.read_variable(&name)])
}

fn call_once(g: &mut Writer) -> Result<Vec<Value>> {
    let function = g.word("session_init_function", None)?;
    if !g.declarations.borrow_mut().initializers.insert(function.into()) {
        return Ok(Vec::new());
    }
    let mut graph = g.site.outline(function)?;
    let computed =
        graph.nodes().iter().filter(|node| !node.operands.is_empty()).flat_map(|node| &node.results);
    if graph.nodes().iter().any(|node| !node.regions.is_empty())
        || computed.map(|&value| graph.ty(value).count()).sum::<usize>() > MAX_COMPUTED
    {
        return Err(format!(
            "@{function} must have no branch or loop, and compute at most {MAX_COMPUTED} values"
        )
        .into());
    }
    let names = accessed(&graph);
    if !accessed(g.site.graph()).is_disjoint(&names) {
        return Err("it must come before any other use of its variables".into());
    }
    let variables: Vec<Variable> = names.iter().map(|name| g.site.variables()[name].clone()).collect();
    for Variable { name, ty, .. } in &variables {
        let read = Op::VariableRead(VariableAccess { name: name.clone() });
        let last = graph.add(read, &[], ty.clone(), Location::Unknown);
        graph.outputs.push(last);
    }
    let program = Program { graph, variables, ..Program::default() };
    let values = Interpreter::new(&program).run(&[]).map_err(|error| error.message)?;
    for (name, value) in names.iter().zip(values) {
        g.declare(name, value.ty().clone(), Some(value));
    }
    Ok(Vec::new())
}

/// The variables that a graph reads or writes.
fn accessed(graph: &Graph) -> IndexSet<String> {
    let mut names = IndexSet::new();
    for node in graph.nodes() {
        if let Op::VariableRead(access) | Op::VariableWrite(access) = &node.op {
            names.insert(access.name.clone());
        }
        names.extend(node.regions.iter().flat_map(accessed));
    }
    names
}
