//! Decides which values are written to memory. All others are computed inside the kernels that use them.

use tosaka_ir::op::Category;
use tosaka_ir::{Graph, Node, Op, OpKind, Scalar, Value};

use crate::backend::fusion::{Role, is_read_repeatedly, needs_one_lane};
use crate::backend::kernels::Extents;

/// Ops in one kernel. Longer formulas spill registers and are slow to compile.
const MOST_OPS: usize = 64;
const MANY_STEPS: usize = 8;

pub fn role(graph: &Graph, node: &Node) -> Role {
    if node.op.kind().category() == Category::Control {
        return Role::Control;
    }
    let result = graph.ty(node.result());
    Role::of(&node.op, node.operands.first().map_or(result, |&input| graph.ty(input)), result)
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
///
/// If `saves_code`, contractions that many steps repeat with the same weights take no formula, so one function serves all.
pub fn stored_values(graph: &Graph, saves_code: bool) -> Vec<bool> {
    let mut uses_as_weights = vec![0; graph.value_count()];
    for node in
        graph.nodes().iter().filter(|node| saves_code && node.op.kind().category() == Category::Contraction)
    {
        let is_trained = graph.constant(node.operands[1]).is_some_and(|weights| weights.as_splat().is_none());
        uses_as_weights[node.operands[1].index()] += usize::from(is_trained);
    }
    let is_repeated = |node: &Node| {
        node.operands.get(1).is_some_and(|weights| uses_as_weights[weights.index()] >= MANY_STEPS)
    };
    let mut stored = vec![false; graph.value_count()];
    let mut demands = vec![Demand::Nobody; graph.value_count()];
    let mut groups: Vec<Group> = Vec::new();
    let only_users = only_users(graph);
    graph.outputs.iter().for_each(|output| demands[output.index()] = Demand::Memory);

    for node in graph.nodes().iter().rev() {
        let role = role(graph, node);
        let demand = if role == Role::Control { Demand::Memory } else { demands[node.result().index()] };
        let passed_on =
            match (if role == Role::Anchor && is_repeated(node) { Role::Alone } else { role }, demand) {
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
            groups[group].closed |= needs_one_lane(&node.op, graph.ty(node.result()));
        }
        for (position, &operand) in node.operands.iter().enumerate() {
            let from_memory = role == Role::Step
                && is_read_repeatedly(&node.op, position, graph.ty(operand), graph.ty(node.result()));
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

/// Whether a step is better repeated by each user than stored, because its operand is the smaller.
fn widens(graph: &Graph, node: &Node) -> bool {
    let bytes = |value| graph.ty(value).element.bytes();
    matches!(node.op, Op::Rescale(_) | Op::Cast) && bytes(node.operands[0]) < bytes(node.result())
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
            Role::Step if alone && !needs_one_lane(&user.op, graph.ty(user.result())) => {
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
