//! Decides which values are written to memory. All others are computed inside the kernels that use them.

use tosaka_ir::op::{Category, ResizeMode};
use tosaka_ir::{Graph, Node, Op, OpKind, Scalar, Value, resize_taps};

use crate::backend::kernels::Extents;

/// Ops in one kernel. Longer formulas spill registers and are slow to compile.
const MOST_OPS: usize = 64;

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// A step of a formula.
    Step,
    /// The same elements in the same order.
    Alias,
    /// Has loops of its own, and hands its results to a formula.
    Anchor,
    /// Has loops of its own, and takes its input from a formula.
    Reduction,
    /// Reads and writes memory, and fuses with nothing.
    Alone,
    Layout,
    Control,
}

pub fn role(graph: &Graph, node: &Node) -> Role {
    match (&node.op, node.op.kind().category()) {
        (Op::Reshape(_) | Op::Identity, _) => Role::Alias,
        (Op::MaxPool2d(_), _) if !graph.ty(node.result()).element.is_float() => Role::Alone,
        (Op::Resize(_), _) if repeats(graph, node).is_some() => Role::Layout,
        (Op::Resize(_), _) | (_, Category::Contraction | Category::Pool) => Role::Anchor,
        (_, Category::Elementwise) => Role::Step,
        (_, Category::Reduction) => Role::Reduction,
        (_, Category::Layout) => Role::Layout,
        (_, Category::Control) => Role::Control,
        _ => Role::Alone,
    }
}

/// How often each row and each column is repeated, if that is all that a resize does.
pub fn repeats(graph: &Graph, node: &Node) -> Option<[usize; 2]> {
    let Op::Resize(resize) = &node.op else { return None };
    let (input, result) = (graph.ty(node.operands[0]), graph.ty(node.result()));
    let along = |axis: usize| {
        let (from, to) = (input.shape[axis + 1], result.shape[axis + 1]);
        let taps = resize_taps(resize, axis, from, to).into_iter().map(|tap| tap.nearest());
        (to.is_multiple_of(from) && taps.eq((0..to).map(|index| index / (to / from)))).then_some(to / from)
    };
    (resize.mode == ResizeMode::Nearest && input.element == result.element)
        .then(|| Some([along(0)?, along(1)?]))?
}

pub fn extents(graph: &Graph, reduction: &Node) -> Extents {
    Extents::of(&reduction.op, &graph.ty(reduction.operands[0]).shape)
}

/// Who wants a value.
#[derive(Clone, Copy, PartialEq)]
enum Demand {
    Nobody,
    Kernel(usize),
    SeveralKernels,
    Memory,
}

impl Demand {
    fn add(&mut self, other: Self) {
        *self = match (*self, other) {
            (Self::Nobody, demand) | (demand, Self::Nobody) => demand,
            (Self::Memory, _) | (_, Self::Memory) => Self::Memory,
            (a, b) if a == b => a,
            _ => Self::SeveralKernels,
        };
    }
}

struct Group {
    ops: usize,
    /// Whether no anchor may join it: it has loops already, or steps that cannot be vectorized.
    closed: bool,
    /// The reduction that it ends in, as long as it has no steps.
    reduction: Option<(OpKind, Extents)>,
}

/// For each value, whether it must be in memory. Kernels grow backwards from their results.
pub fn stored_values(graph: &Graph) -> Vec<bool> {
    let mut stored = vec![false; graph.value_count()];
    let mut demands = vec![Demand::Nobody; graph.value_count()];
    let mut groups: Vec<Group> = Vec::new();
    let only_users = only_users(graph);
    graph.outputs.iter().for_each(|output| demands[output.index()] = Demand::Memory);

    for node in graph.nodes().iter().rev() {
        let role = role(graph, node);
        let demand = if role == Role::Control { Demand::Memory } else { demands[node.result().index()] };
        let passed_on = match (role, demand) {
            (_, Demand::Nobody) => continue,
            (Role::Alias, _) => demand,
            (Role::Step, Demand::Kernel(group)) if groups[group].ops < MOST_OPS => demand,
            (Role::Step, Demand::SeveralKernels) if widens(graph, node) => demand,
            (Role::Anchor, Demand::Kernel(group)) if !groups[group].closed => {
                groups[group].closed = true;
                Demand::Memory
            }
            (Role::Anchor, Demand::Kernel(_)) => {
                let end = narrowest_after(graph, node.result(), &only_users, &stored);
                stored[end.index()] = true;
                Demand::Memory
            }
            (Role::Reduction, Demand::Kernel(group))
                if let Some((kind, later)) = &mut groups[group].reduction
                    && *kind == node.op.kind()
                    && is_associative(graph, node)
                    && let Some(both) = later.after(extents(graph, node)) =>
            {
                *later = both;
                demand
            }
            (Role::Step | Role::Reduction, _) => {
                stored[node.result().index()] = true;
                let reduction = (role == Role::Reduction).then(|| (node.op.kind(), extents(graph, node)));
                groups.push(Group { ops: 0, closed: reduction.is_some(), reduction });
                Demand::Kernel(groups.len() - 1)
            }
            _ => {
                node.results.iter().for_each(|result| stored[result.index()] = true);
                Demand::Memory
            }
        };
        if let (Role::Step, Demand::Kernel(group)) = (role, passed_on) {
            groups[group].ops += 1;
            groups[group].reduction = None;
            groups[group].closed |= needs_one_lane(graph, node);
        }
        for (position, &operand) in node.operands.iter().enumerate() {
            let from_memory = role == Role::Step && is_read_repeatedly(graph, node, position);
            demands[operand.index()].add(if from_memory { Demand::Memory } else { passed_on });
        }
    }
    stored
}

/// Whether a reduction can be one with the next of its kind. Two extrema of floats may differ over NaNs.
fn is_associative(graph: &Graph, node: &Node) -> bool {
    match graph.ty(node.result()).element {
        Scalar::F32 | Scalar::F64 => matches!(node.op, Op::ReduceSum(_)),
        element => !element.is_float() && !matches!(node.op, Op::ArgMax(_)),
    }
}

/// Whether an operand is a table or is broadcast. Fusing it would compute its elements many times.
fn is_read_repeatedly(graph: &Graph, node: &Node, position: usize) -> bool {
    graph.ty(node.operands[position]).count() != graph.ty(node.result()).count()
        || (node.op == Op::Table && position == 1)
}

/// Whether a step is better repeated by each user than stored, because its operand is the smaller.
fn widens(graph: &Graph, node: &Node) -> bool {
    let bytes = |value| graph.ty(value).element.bytes();
    matches!(node.op, Op::Rescale(_) | Op::Cast) && bytes(node.operands[0]) < bytes(node.result())
}

fn needs_one_lane(graph: &Graph, node: &Node) -> bool {
    node.op == Op::IntDiv || graph.ty(node.result()).element.bytes() > 4
}

/// Where to end the kernel of an anchor that cannot join its user's kernel: the last of the narrowest values in
/// the unbranched sequence of steps that follows it.
fn narrowest_after(graph: &Graph, start: Value, only_users: &[Option<&Node>], stored: &[bool]) -> Value {
    let (mut narrowest, mut value) = (start, start);
    while let Some(user) = only_users[value.index()].filter(|_| !stored[value.index()]) {
        let alone =
            user.operands.iter().all(|&operand| operand == value || graph.constant(operand).is_some());
        match role(graph, user) {
            Role::Alias => {}
            Role::Step if alone && !needs_one_lane(graph, user) => {
                if graph.ty(user.result()).bytes() <= graph.ty(narrowest).bytes() {
                    narrowest = user.result();
                }
            }
            _ => break,
        }
        value = user.result();
    }
    narrowest
}

/// For each value that has one use and is no output, the node that uses it.
pub fn only_users(graph: &Graph) -> Vec<Option<&Node>> {
    let mut uses = vec![0usize; graph.value_count()];
    let mut users = vec![None; graph.value_count()];
    for node in graph.nodes() {
        for operand in &node.operands {
            uses[operand.index()] += 1;
            users[operand.index()] = (uses[operand.index()] == 1).then_some(node);
        }
    }
    graph.outputs.iter().for_each(|output| users[output.index()] = None);
    users
}
