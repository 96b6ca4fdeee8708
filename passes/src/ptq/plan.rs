//! Which tensors are stored as integers, in how many bits, and which of them share a scale.

use std::collections::BTreeSet;

use tosaka_ir::op::Category;
use tosaka_ir::{Diagnostic, Graph, Interval, Node, Op, Program, Scalar, Severity, Tensor, Value};

use super::idioms::Kind;
use super::roles::{Role, roles};
use super::sets::DisjointSets;
use super::{embeddings, is_activation, users};

pub struct Plan {
    /// One for each node.
    pub(super) roles: Vec<Role>,
    pub(super) groups: Vec<Group>,
    /// The tensors whose values decide the ranges, in the order in which they are computed.
    pub(super) observed: Vec<Value>,
    /// For each value, the nodes that take it as integers.
    pub(super) readers: Vec<Vec<usize>>,
    group_of: Vec<Option<usize>>,
}

/// Tensors with one type.
pub(super) struct Group {
    pub members: Vec<Value>,
    /// The nodes that compute on them. Those that only pick among them do not count.
    pub readers: BTreeSet<usize>,
    pub is_output: bool,
    /// `i8`, `i16`, or `f32` if they are not rounded at all.
    pub element: Scalar,
    /// The range that a softmax, sigmoid or tanh always has.
    pub fixed: Option<Interval>,
}

impl Plan {
    /// Of a prepared graph whose activations are to be `i8` or `i16`.
    pub fn new(graph: &Graph, activations: Scalar) -> Self {
        let roles = roles(graph, &users(graph));
        let mut readers = vec![Vec::new(); graph.value_count()];
        for (index, (role, node)) in roles.iter().zip(graph.nodes()).enumerate() {
            role.inputs(graph, node).iter().for_each(|input| readers[input.index()].push(index));
        }
        let group_of = vec![None; graph.value_count()];
        let mut plan = Self { roles, groups: Vec::new(), observed: Vec::new(), readers, group_of };
        plan.form_groups(graph, activations);
        plan.observe(graph);
        for index in 0..plan.groups.len() {
            plan.groups[index].element = plan.precision(graph, &plan.groups[index]);
        }
        plan
    }

    /// The program with the observed tensors as further outputs.
    pub fn probe(&self, program: &Program) -> Program {
        with_outputs(program, &self.observed)
    }

    pub fn is_empty(&self) -> bool {
        self.groups.is_empty()
    }

    /// One for each op that stays in float.
    pub fn warnings(&self, graph: &Graph) -> Vec<Diagnostic> {
        let is_float = |value: &Value| graph.ty(*value).element.is_float();
        let left = self.roles.iter().zip(graph.nodes()).filter(|(role, node)| {
            // Casts between floats are only there for control flow, which has its own warning.
            matches!(role, Role::Float)
                && !(node.op == Op::Cast && node.operands.iter().chain(&node.results).all(is_float))
        });
        left.map(|(_, node)| {
            let why =
                format!("{}: this op has no integer form, so it is computed in float", node.op.kind().name());
            Diagnostic::new(Severity::Warning, node.location, why)
        })
        .collect()
    }

    /// The index of its group, if the value is stored.
    pub(super) fn group(&self, value: Value) -> Option<usize> {
        self.group_of[value.index()]
    }

    /// Its place among the observed tensors.
    pub(super) fn position(&self, value: Value) -> Option<usize> {
        self.observed.binary_search(&value).ok()
    }

    pub(super) fn role_of(&self, graph: &Graph, value: Value) -> Option<&Role> {
        graph.producer_index(value).map(|index| &self.roles[index])
    }

    /// The role of the one node that computes on a group, if nothing else sees it.
    pub(super) fn only_reader(&self, group: &Group) -> Option<(usize, &Role)> {
        let reader = group.readers.first().filter(|_| group.readers.len() == 1 && !group.is_output)?;
        Some((*reader, &self.roles[*reader]))
    }

    fn form_groups(&mut self, graph: &Graph, element: Scalar) {
        let results = graph.nodes().iter().flat_map(|node| &node.results);
        let stored: Vec<Value> = graph
            .inputs()
            .iter()
            .chain(results)
            .copied()
            .filter(|&value| self.is_stored(graph, value))
            .collect();
        let mut sets = DisjointSets::new(graph.value_count());
        let mut fixed = vec![None; graph.value_count()];
        for &value in &stored {
            let Some(index) = graph.producer_index(value) else { continue };
            let (node, role) = (&graph.nodes()[index], &self.roles[index]);
            fixed[value.index()] = fixed_range(&node.op, role);
            if !matches!(role, Role::Pick | Role::Blend) {
                continue;
            }
            // These bring no values of their own, so a fixed range holds for their results too.
            let only_moves = node.operands.len() == 1 && !matches!(node.op, Op::Clamp(_) | Op::Pad(_));
            for input in role.inputs(graph, node) {
                if only_moves {
                    fixed[value.index()] = fixed[input.index()];
                }
                if only_moves || fixed[input.index()].is_none() {
                    sets.join(value.index(), input.index());
                }
            }
        }
        let mut numbers = vec![None; graph.value_count()];
        for value in stored {
            let index = *numbers[sets.find(value.index())].get_or_insert(self.groups.len());
            if index == self.groups.len() {
                let (members, readers, fixed) = (Vec::new(), BTreeSet::new(), fixed[value.index()]);
                self.groups.push(Group { members, readers, is_output: false, element, fixed });
            }
            self.groups[index].members.push(value);
            self.group_of[value.index()] = Some(index);
        }
    }

    fn is_stored(&self, graph: &Graph, value: Value) -> bool {
        is_activation(graph, value)
            && match self.role_of(graph, value) {
                Some(Role::InFunction | Role::InIdiom) => false,
                Some(Role::Float) => {
                    !self.readers[value.index()].is_empty() || graph.outputs.contains(&value)
                }
                _ => true,
            }
    }

    fn observe(&mut self, graph: &Graph) {
        let users = users(graph);
        for index in 0..self.groups.len() {
            for value in self.groups[index].members.clone() {
                let stays = |&reader: &usize| self.stays_in_group(graph, reader, value);
                let readers: Vec<usize> =
                    self.readers[value.index()].iter().copied().filter(|reader| !stays(reader)).collect();
                let is_output = users[value.index()]
                    .iter()
                    .any(|&user| self.roles.get(user).is_none_or(|role| matches!(role, Role::Float)));
                if is_output
                    || !readers.is_empty()
                    || has_bound(graph, value)
                    || users[value.index()].is_empty()
                {
                    self.observed.push(value);
                }
                self.groups[index].is_output |= is_output;
                self.groups[index].readers.extend(readers);
            }
        }
        self.observed.sort();
    }

    fn precision(&self, graph: &Graph, group: &Group) -> Scalar {
        match stated_precision(graph, group) {
            Some(Scalar::F32) if self.operands(graph, group).next().is_some() => Scalar::I16,
            Some(stated) => stated,
            None if self.is_private(graph, group) => Scalar::I16,
            None => group.element,
        }
    }

    /// The members that a convolution or a matmul reads. It takes them only as integers.
    pub(super) fn operands(&self, graph: &Graph, group: &Group) -> impl Iterator<Item = Value> {
        let is_read = |member: &Value| {
            self.readers[member.index()].iter().any(|&reader| is_contraction(&graph.nodes()[reader]))
        };
        group.members.iter().copied().filter(is_read)
    }

    /// Whether the node only picks among the elements of `operand`, and keeps their type.
    pub(super) fn stays_in_group(&self, graph: &Graph, reader: usize, operand: Value) -> bool {
        matches!(self.roles[reader], Role::Pick)
            && self.group(graph.nodes()[reader].result()) == self.group(operand)
    }

    /// Whether one sum, product or idiom alone takes the group. That is computed in 32 bits, and mostly in the same
    /// kernel, so more bits are nearly free. Not so in a residual sum, for which two bytes have much faster code.
    fn is_private(&self, graph: &Graph, group: &Group) -> bool {
        let is_computed = |&member: &Value| {
            let role = self.role_of(graph, member);
            matches!(
                role,
                Some(Role::Layer | Role::Arithmetic | Role::Scale(..) | Role::Pick | Role::Idiom(_))
            )
        };
        let takes_any_width = |(reader, role): (usize, &Role)| match role {
            Role::Arithmetic if matches!(graph.nodes()[reader].op, Op::Add | Op::Sub) => {
                !group.members.iter().any(|&member| matches!(self.role_of(graph, member), Some(Role::Layer)))
            }
            Role::Arithmetic => matches!(
                graph.nodes()[reader].op.kind().category(),
                Category::Elementwise | Category::Reduction
            ),
            _ => matches!(role, Role::Scale(..) | Role::Idiom(_)),
        };
        group.fixed.is_none()
            && tables(graph, group).all(|table| table.shape()[2] == 1)
            && group.members.iter().all(is_computed)
            && self.only_reader(group).is_some_and(takes_any_width)
    }
}

pub(super) fn is_contraction(node: &Node) -> bool {
    node.op.kind().category() == Category::Contraction
}

/// The widest that the model or the user gives to any member.
pub(super) fn stated_precision(graph: &Graph, group: &Group) -> Option<Scalar> {
    group.members.iter().filter_map(|member| graph.precisions.get(member).copied()).max_by_key(|ty| ty.bits())
}

/// The constants that the group's members are gathered from, which share their type.
pub(super) fn tables<'a>(graph: &'a Graph, group: &Group) -> impl Iterator<Item = &'a Tensor> {
    group.members.iter().filter_map(|&member| embeddings::table(graph, graph.producer(member)?))
}

pub(super) fn with_outputs(program: &Program, values: &[Value]) -> Program {
    let mut program = program.clone();
    program.graph.clear_ranges();
    program.graph.outputs.extend(values);
    program.outputs.resize(program.graph.outputs.len(), Default::default());
    program
}

/// Whether `value` is given by a clamp that has a bound other than 0, which equalization must keep within.
fn has_bound(graph: &Graph, value: Value) -> bool {
    let Some(Op::Clamp(clamp)) = graph.producer(value).map(|node| &node.op) else { return false };
    [clamp.min_val, clamp.max_val]
        .iter()
        .any(|bound| bound.to_f64() != 0.0 && bound.to_f64().abs() < f32::MAX.into())
}

fn fixed_range(op: &Op, role: &Role) -> Option<Interval> {
    let low = match (role, op) {
        (Role::Idiom(idiom), _) if matches!(idiom.kind, Kind::Softmax(softmax) if !softmax.is_logarithm) => {
            0.0
        }
        (Role::Function(_), Op::Sigmoid) => 0.0,
        (Role::Function(_), Op::Tanh) => -1.0,
        _ => return None,
    };
    Some(Interval { low, high: 1.0 })
}
