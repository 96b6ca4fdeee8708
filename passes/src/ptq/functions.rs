//! Finds the elementwise functions of one tensor, such as GELU and hard-swish, however they are spelled.
//! Each becomes one table, so only its input and its result are rounded.

use std::collections::{BTreeMap, BTreeSet};

use tosaka_ir::op::Category;
use tosaka_ir::{Graph, Node, Number, Op, Scalar, Tensor, TensorType, Value, evaluate};

use super::{is_activation, scalar};

/// With a constant for each, that stays within what the rule for tables takes.
const MAX_OPS: usize = 22;

#[derive(Clone, Debug)]
pub(super) struct Function {
    pub input: Value,
    /// The indices of its nodes. The last gives the result.
    pub nodes: BTreeSet<usize>,
}

/// Each function whose result something else needs, by its last node. It has none of the nodes that are `taken`.
pub(super) fn find(graph: &Graph, users: &[Vec<usize>], taken: &[bool]) -> BTreeMap<usize, Function> {
    let (mut barred, mut ends) = (taken.to_vec(), BTreeSet::new());
    loop {
        let mut found = grow(graph, users, &barred, &ends);
        let mut is_settled = true;
        for (&index, function) in &found {
            let result = graph.nodes()[index].result();
            let goes_on = |user| found.get(user).is_some_and(|next: &Function| next.input == function.input);
            if ends.contains(&index) || users[result.index()].iter().all(goes_on) {
                continue;
            }
            is_settled = false;
            // A table cannot give booleans.
            if is_activation(graph, result) { _ = ends.insert(index) } else { barred[index] = true }
        }
        if is_settled {
            // One that has since lost its single input ends nothing, but may have parted others. They stay parted.
            found.retain(|index, _| ends.contains(index));
            return found;
        }
    }
}

/// The function that each node would be the end of, if no function went on past `ends`.
fn grow(
    graph: &Graph,
    users: &[Vec<usize>],
    barred: &[bool],
    ends: &BTreeSet<usize>,
) -> BTreeMap<usize, Function> {
    let mut found = BTreeMap::<usize, Function>::new();
    for (index, node) in graph.nodes().iter().enumerate().filter(|&(index, _)| !barred[index]) {
        let behind = |value| found.get(&graph.producer_index(value).filter(|index| !ends.contains(index))?);
        let Some(mut function) = extended(graph, node, behind) else { continue };
        // A clamp that is the only user of a tensor narrows its range instead, which gives a table finer steps.
        let only_narrows = matches!(node.op, Op::Clamp(_))
            && function.nodes.is_empty()
            && users[function.input.index()].len() == 1;
        if !only_narrows && function.nodes.len() < MAX_OPS {
            function.nodes.insert(index);
            found.insert(index, function);
        }
    }
    found
}

/// All that `node` takes, if that is scalars and functions of one tensor.
fn extended<'a>(
    graph: &Graph,
    node: &Node,
    behind: impl Fn(Value) -> Option<&'a Function>,
) -> Option<Function> {
    (node.op.kind().category() == Category::Elementwise).then_some(())?;
    let result = graph.ty(node.result());
    matches!(result.element, Scalar::F32 | Scalar::Bool).then_some(())?;
    let mut operands = node.operands.iter().copied().filter(|&operand| scalar(graph, operand).is_none());
    let part = |value| behind(value).cloned().unwrap_or(Function { input: value, nodes: BTreeSet::new() });
    let mut function = part(operands.next()?);
    for Function { input, nodes } in operands.map(part) {
        (input == function.input).then(|| function.nodes.extend(nodes))?;
    }
    (is_activation(graph, function.input) && graph.ty(function.input).shape == result.shape)
        .then_some(function)
}

impl Function {
    pub fn at(&self, graph: &Graph, points: &[f64]) -> Option<Vec<f64>> {
        let ty = |count, element: Scalar| {
            TensorType::new(&[count], if element.is_float() { Scalar::F64 } else { element })
        };
        let mut last = Tensor::from_floats(ty(points.len(), Scalar::F64), points.iter().copied());
        let mut values = BTreeMap::from([(self.input, last.clone())]);
        for node in self.nodes.iter().map(|&index| &graph.nodes()[index]) {
            let constant = |value| {
                Some(Tensor::splat(ty(1, graph.ty(value).element), Number::float(scalar(graph, value)?)))
            };
            let operands: Vec<Tensor> = node
                .operands
                .iter()
                .map(|&value| values.get(&value).cloned().or_else(|| constant(value)))
                .collect::<Option<_>>()?;
            let result = ty(points.len(), graph.ty(node.result()).element);
            last = evaluate(&node.op, &operands.iter().collect::<Vec<_>>(), &result).ok()?;
            values.insert(node.result(), last.clone());
        }
        Some(last.floats().collect())
    }
}
