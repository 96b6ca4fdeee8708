//! Turns a stored value, and all that is computed only for it, into a kernel.

use std::collections::{BTreeSet, HashMap};

use tosaka_ir::{Node, Op, Scalar, Value};

use super::operands::computed_type;
use super::stored::{extents, role};
use super::unsigned::{RAISED, reading_raised};
use super::{PlannedKernel, Planner, Stage};
use crate::backend::code::range::Range;
use crate::backend::cost::inputs::CostInputs;
use crate::backend::formula::{Formula, Id};
use crate::backend::fusion::Role;
use crate::backend::kernels::{self, Anchor, Extents, Kernel, suits_channels};
use crate::backend::view::View;

/// A kernel under construction.
struct Group {
    formula: Formula,
    anchor: Option<Anchor>,
    computed: HashMap<Value, Id>,
}

impl<'a> Planner<'a, '_> {
    pub(super) fn group(&mut self, last: &'a Node) {
        let (graph, ty) = (self.graph, self.graph.ty(last.result()));
        let (reductions, extents) = self.reductions(last);
        let target = reductions.first().map_or(last.result(), |first| first.operands[0]);
        let nodes = self.members(target);
        let mut group =
            Group { formula: Formula::new(graph.ty(target).count()), anchor: None, computed: HashMap::new() };
        for node in &nodes {
            let value = self.add_node(&mut group, node);
            group.computed.insert(node.result(), value);
        }
        let value = self.input(&mut group, target, last, &graph.ty(target).shape);
        let Group { mut formula, mut anchor, .. } = group;

        let width = self.shared.width;
        let mut row = anchor.as_ref().map(Anchor::channels);
        // Other anchors write elements that no formula sees.
        let is_raised = self.wants_unsigned[last.result().index()]
            && self.homes[last.result().index()].is_none()
            && matches!(role(graph, last), Role::Step | Role::Anchor);
        let (root, output) = if let Some(extents) = extents {
            row = Some(extents.row_length());
            anchor = Some(Anchor::reduction(&last.op, extents, graph.ty(target).element));
            (value, self.destination(last, computed_type(ty.element), |home| home.access.is_contiguous()))
        } else if is_raised {
            let (root, element) = formula.raised(value, RAISED);
            (root, self.shared.temporary(&ty.with_element(element)))
        } else {
            let suits = |home: &View| match (&last.op, row) {
                (Op::Gather | Op::Scatter, _) => home.access.is_contiguous(),
                (_, Some(channels)) => suits_channels(home, channels, width),
                _ => has_long_runs(home, width),
            };
            (formula.stored(value, ty.element), self.destination(last, ty.element, suits))
        };
        self.note_range(last, target, formula.range(root));
        formula.shorten(root, self.shared.isa);
        formula.relocate(|view| {
            let in_vectors = matches!(view.access.innermost().stride, 0 | 1) || width == 1;
            (!row.map_or(in_vectors, |row| suits_channels(view, row, width)))
                .then(|| self.compact(view, last))
        });

        let mut kernel = Kernel { anchor, formula, root, output: output.clone() };
        if kernel.anchor.is_none() && kernel.formula.len() > 1 {
            self.lengthen_runs(&mut kernel, last);
        }

        let mut members: Vec<_> = nodes.into_iter().chain(reductions).collect();
        let cost_inputs = CostInputs::of(graph, &members, last.result());
        // A kernel goes by its anchor, wherever the steps that it reads beside it stand.
        members.retain(|node| role(graph, node) != Role::Alias);
        members.sort_by_key(|node| role(graph, node) != Role::Anchor);
        let ops = members.iter().map(|node| (node.op.kind(), node.location)).collect();
        self.stages.push(Stage::Run(PlannedKernel { row_group: kernel.into(), ops, cost_inputs }));
        self.views[last.result().index()] = Some(match is_raised {
            true => View { element: Scalar::U8, ..output },
            false => self.converted(output, ty.element, last),
        });
    }

    /// The reductions that are done as one with `last`, in the graph's order, and that one's extents.
    fn reductions(&self, last: &'a Node) -> (Vec<&'a Node>, Option<Extents>) {
        let (mut reductions, mut whole, mut next) = (Vec::new(), None::<Extents>, Some(last));
        while let Some(node) = next {
            match role(self.graph, node) {
                Role::Alias => {}
                Role::Reduction => {
                    let own = extents(self.graph, node);
                    whole = whole.map_or(Some(own), |later| later.after(own));
                    reductions.insert(0, node);
                }
                _ => break,
            }
            next = self
                .graph
                .producer(node.operands[0])
                .filter(|_| self.views[node.operands[0].index()].is_none());
        }
        (reductions, whole)
    }

    /// The nodes that compute `value` from values in memory, in the graph's order.
    fn members(&self, value: Value) -> Vec<&'a Node> {
        let (mut members, mut pending) = (BTreeSet::new(), vec![value]);
        while let Some(value) = pending.pop() {
            if self.views[value.index()].is_none()
                && let Some(index) = self.graph.producer_index(value)
                && members.insert(index)
            {
                pending.extend(&self.graph.nodes()[index].operands);
            }
        }
        members.into_iter().map(|index| &self.graph.nodes()[index]).collect()
    }

    fn add_node(&mut self, group: &mut Group, node: &Node) -> Id {
        let graph = self.graph;
        let (input, result) = (node.operands[0], graph.ty(node.result()));
        match (&node.op, role(graph, node)) {
            (_, Role::Alias) => self.input(group, input, node, &graph.ty(input).shape),
            (Op::Table, _) => {
                let value = self.input(group, input, node, &result.shape);
                let table = self.compact(&self.view(node.operands[1]), node);
                group.formula.table(value, &table, !self.shared.saves_code)
            }
            // Knowing the clamp that follows can make a rescale cheaper.
            (Op::Clamp(clamp), _)
                if let Some(source @ Node { op: Op::Rescale(rescale), .. }) = graph.producer(input)
                    && group.computed.contains_key(&input) =>
            {
                let (value, limits) =
                    (source.operands[0], Range::new(clamp.min_val.to_i64(), clamp.max_val.to_i64()));
                let operand = self.input(group, value, node, &result.shape);
                group.formula.rescale(rescale, operand, graph.ty(value).element, result.element, Some(limits))
            }
            (op, Role::Step) => {
                let operands: Vec<Id> = node
                    .operands
                    .iter()
                    .map(|&operand| self.input(group, operand, node, &result.shape))
                    .collect();
                let value = group.formula.apply(op, &operands, graph.ty(input).element, result.element);
                if self.is_never_positive(node) {
                    group.formula.assume_at_most(value, 0);
                }
                value
            }
            _ => self.add_anchor(group, node),
        }
    }

    /// `value`, broadcast to `shape`.
    fn input(&mut self, group: &mut Group, value: Value, user: &Node, shape: &[usize]) -> Id {
        if let Some(&computed) = group.computed.get(&value) {
            return computed;
        }
        let own_shape = &self.graph.ty(value).shape;
        let view = self.derive(value, user, |view| view.tiled(own_shape, shape));
        let loaded = group.formula.load_within(view, self.known_range(value));
        if self.is_raised(value) { group.formula.plus(loaded, -RAISED) } else { loaded }
    }

    fn add_anchor(&mut self, group: &mut Group, node: &Node) -> Id {
        let result = self.graph.ty(node.result());
        let op = if self.is_raised(node.operands[0]) { reading_raised(&node.op) } else { node.op.clone() };
        let anchor = group.anchor.insert(Anchor::new(op, self.operands(node), result.clone()));
        let (lane, ranges) = kernels::accumulator(anchor);
        let value = group.formula.accumulator(lane, ranges);
        if let (Op::Conv2d(_) | Op::Conv3d(_) | Op::DepthwiseConv2d(_), Some(bias)) =
            (&node.op, anchor.operands.get(2))
            && !bias.view.is_constant()
        {
            let biases = bias.view.tiled(&bias.ty.shape, &[result.count()]).expect("a bias is contiguous");
            let operands = [value, group.formula.load(biases)];
            return group.formula.apply(&Op::Add, &operands, result.element, result.element);
        }
        group.formula.round_to(value, result.element)
    }

    /// The result's home if the kernel can write there, or else a new buffer of `element`s.
    fn destination(&mut self, node: &Node, element: Scalar, suits: impl Fn(&View) -> bool) -> View {
        let home =
            self.homes[node.result().index()].clone().filter(|home| home.element == element && suits(home));
        home.unwrap_or_else(|| self.shared.temporary(&self.graph.ty(node.result()).with_element(element)))
    }
}

/// Whether an elementwise loop over `view` fills its vectors.
fn has_long_runs(view: &View, width: usize) -> bool {
    let run = view.access.innermost();
    view.access.is_contiguous() || width == 1 || (run.stride == 1 && run.extent >= width)
}
