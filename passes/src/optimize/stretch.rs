//! Cuts a very long block into stretches, so that each e-graph fits in the cache and time stays linear.

use std::collections::HashMap;

use indexmap::IndexMap;
use tosaka_ir::op::Transpose;
use tosaka_ir::{Graph, Location, Node, Op, Shape, Tensor, Value};

use super::block::is_skeleton;
use super::survey::axes::{inverse, permuted};
use super::survey::native_orders;

/// More ops than most networks have. No rule sees across a cut.
const MOST_OPS: usize = 1_500;

/// `source` with `rewrite` applied to each of its stretches.
pub(crate) fn rewrite_by_stretches(source: &Graph, mut rewrite: impl FnMut(&Graph) -> Graph) -> Graph {
    if source.nodes().iter().filter(|node| !is_constant(node)).count() <= MOST_OPS {
        return rewrite(source);
    }
    let (nodes, last_uses) = needed_nodes(source);
    let mut joined = Joined::default();
    let mut known: HashMap<Value, Known> = HashMap::new();
    for &input in source.inputs() {
        known.insert(input, Known::Value(joined.graph.add_input(source.ty(input).clone())));
    }
    known.extend(
        source.nodes().iter().filter_map(|node| Some((*node.results.first()?, Known::constant(node)?))),
    );

    let live_bytes = live_bytes(source, &nodes, &last_uses);
    // Values cross a cut in the layout of their kernels, or the transposes on both sides of it would stay.
    let mut orders = native_orders(source);
    source.outputs.iter().for_each(|output| orders[output.index()] = None);
    let mut start = 0;
    while start < nodes.len() {
        let end = match nodes.len() - start {
            ..=MOST_OPS => nodes.len(),
            // Where least is live, no accumulator is parted from its rescale.
            _ => (start + MOST_OPS / 2..start + MOST_OPS).min_by_key(|&end| live_bytes[end]).unwrap_or(start),
        };
        let results = nodes[start..end].iter().flat_map(|node| node.results.iter().copied());
        let outputs: Vec<Value> = results.filter(|result| last_uses[result.index()] >= Some(end)).collect();
        let (stretch, inputs) = cut_out(source, &nodes[start..end], &outputs, &known, &orders);
        known.extend(outputs.into_iter().zip(joined.append(&rewrite(&stretch), inputs)));
        start = end;
    }
    joined.graph.outputs = source.outputs.iter().map(|output| joined.value(&known[output])).collect();
    joined.graph
}

fn is_constant(node: &Node) -> bool {
    matches!(node.op, Op::Const(_))
}

/// The live nodes other than constants, and the position among them of each value's last use.
fn needed_nodes(source: &Graph) -> (Vec<&Node>, Vec<Option<usize>>) {
    let mut used = vec![false; source.value_count()];
    source.outputs.iter().for_each(|output| used[output.index()] = true);
    let mut nodes = Vec::new();
    for node in source.nodes().iter().rev().filter(|node| !is_constant(node)) {
        if is_skeleton(node) || used[node.result().index()] {
            node.operands.iter().for_each(|operand| used[operand.index()] = true);
            nodes.push(node);
        }
    }
    nodes.reverse();
    let mut last_uses = vec![None; source.value_count()];
    for (position, operands) in
        nodes.iter().map(|node| &node.operands[..]).chain([&source.outputs[..]]).enumerate()
    {
        operands.iter().for_each(|operand| last_uses[operand.index()] = Some(position));
    }
    (nodes, last_uses)
}

/// For each position, the bytes that are live there: computed earlier, and used there or later.
fn live_bytes(source: &Graph, nodes: &[&Node], last_uses: &[Option<usize>]) -> Vec<i64> {
    let mut bytes = vec![0; nodes.len() + 2];
    for (position, node) in nodes.iter().enumerate() {
        for &result in &node.results {
            let size = source.ty(result).bytes() as i64;
            bytes[position + 1] += size;
            bytes[last_uses[result.index()].unwrap_or(position) + 1] -= size;
        }
    }
    (1..bytes.len()).for_each(|position| bytes[position] += bytes[position - 1]);
    bytes
}

/// `nodes` as a graph of their own, and what its inputs stand for.
fn cut_out(
    source: &Graph,
    nodes: &[&Node],
    outputs: &[Value],
    known: &HashMap<Value, Known>,
    orders: &[Option<Shape>],
) -> (Graph, Vec<Known>) {
    let (mut graph, mut inputs, mut copies) = (Graph::default(), Vec::new(), HashMap::new());
    for node in nodes {
        let copy = |&operand: &Value| {
            *copies.entry(operand).or_insert_with(|| {
                let (ty, order) = (source.ty(operand), orders[operand.index()].as_ref());
                let crossed = match &known[&operand] {
                    Known::Constant(tensor, location) => graph.add_constant(tensor.clone(), *location),
                    input => {
                        inputs.push(input.clone());
                        graph.add_input(order.map_or_else(
                            || ty.clone(),
                            |order| ty.with_shape(&permuted::<_, Shape>(&ty.shape, order)),
                        ))
                    }
                };
                transposed(&mut graph, crossed, order.map(|order| inverse(order)), node.location)
            })
        };
        let operands: Vec<Value> = node.operands.iter().map(copy).collect();
        copies.extend(copy_node(&mut graph, source, node, &operands));
    }
    for &output in outputs {
        let location = source.producer(output).map_or(Location::Unknown, |node| node.location);
        let crossing = transposed(&mut graph, copies[&output], orders[output.index()].clone(), location);
        graph.outputs.push(crossing);
    }
    (graph, inputs)
}

fn transposed(graph: &mut Graph, x: Value, order: Option<Shape>, location: Location) -> Value {
    let Some(perms) = order else { return x };
    let ty = graph.ty(x).with_shape(&permuted::<_, Shape>(&graph.ty(x).shape, &perms));
    graph.add(Op::Transpose(Transpose { perms }), &[x], ty, location)
}

/// Appends `node` of `source` to `graph`, and pairs its results with their copies.
fn copy_node(graph: &mut Graph, source: &Graph, node: &Node, operands: &[Value]) -> Vec<(Value, Value)> {
    let types = node.results.iter().map(|&result| source.ty(result).clone());
    let copy = graph.add_node(node.op.clone(), operands, types, node.regions.clone(), node.location);
    let pairs: Vec<_> = node.results.iter().copied().zip(copy.results.iter().copied()).collect();
    graph.names.extend(pairs.iter().filter_map(|(old, new)| Some((*new, source.names.get(old)?.clone()))));
    pairs
}

/// What has become of a value. A constant stays one, so that later stretches can fold it.
#[derive(Clone)]
enum Known {
    Value(Value),
    Constant(Tensor, Location),
}

impl Known {
    fn constant(node: &Node) -> Option<Self> {
        let Op::Const(constant) = &node.op else { return None };
        Some(Self::Constant(constant.values.clone(), node.location))
    }
}

/// The stretches that have been rewritten, end to end.
#[derive(Default)]
struct Joined {
    graph: Graph,
    constants: IndexMap<Tensor, Value>,
}

impl Joined {
    fn append(&mut self, stretch: &Graph, inputs: Vec<Known>) -> Vec<Known> {
        let mut known: HashMap<Value, Known> = stretch.inputs().iter().copied().zip(inputs).collect();
        for node in stretch.nodes() {
            if let Some(constant) = Known::constant(node) {
                known.insert(node.result(), constant);
                continue;
            }
            let operands: Vec<Value> =
                node.operands.iter().map(|operand| self.value(&known[operand])).collect();
            let copies = copy_node(&mut self.graph, stretch, node, &operands);
            known.extend(copies.into_iter().map(|(result, copy)| (result, Known::Value(copy))));
        }
        stretch.outputs.iter().map(|output| known[output].clone()).collect()
    }

    fn value(&mut self, known: &Known) -> Value {
        match known {
            Known::Value(value) => *value,
            Known::Constant(tensor, location) => {
                let add = || self.graph.add_constant(tensor.clone(), *location);
                *self.constants.entry(tensor.clone()).or_insert_with(add)
            }
        }
    }
}
