//! The other layout in which each value is worth computing: the one that the nearest transpose or
//! reshape comes from, or else leads to. With only one for each value, the e-graph stays linear.

use tosaka_ir::op::Category;
use tosaka_ir::{Graph, Node, Op, Shape, Value};

use super::axes::{inverse, moves_elements, order_after_reshape, permuted};

#[derive(Clone, Debug)]
pub(crate) enum Arrangement {
    /// The value, transposed by this order.
    Transposed(Shape),
    /// The value, in this shape.
    Reshaped(Shape),
}

/// An entry for each value of `graph`. Constants get none, as they fold in any layout.
pub(crate) fn arrangements(graph: &Graph, is_constant: impl Fn(Value) -> bool) -> Vec<Option<Arrangement>> {
    let mut survey = Survey { graph, found: vec![None; graph.value_count()] };
    let is_computed =
        |node: &&Node| node.op.kind().category() != Category::Control && !is_constant(node.result());
    let nodes = graph.nodes().iter().filter(is_computed);
    for node in nodes.clone() {
        survey.offer_order(node.result(), survey.order_from_operands(node));
    }
    for node in nodes.clone().rev() {
        for &operand in data_operands(node).iter().filter(|&&operand| !is_constant(operand)) {
            survey.offer_order(operand, survey.order_from_result(node, operand));
        }
    }
    for node in nodes {
        if survey.found[node.result().index()].is_none() {
            survey.found[node.result().index()] = survey.shape_from_operands(node).map(Arrangement::Reshaped);
        }
    }
    survey.found
}

/// For each value that is transposed from the result of a convolution or pool, the order that undoes that.
pub(crate) fn native_orders(graph: &Graph) -> Vec<Option<Shape>> {
    let mut orders: Vec<Option<Shape>> = vec![None; graph.value_count()];
    for node in graph.nodes().iter().filter(|node| node.op.kind().category() != Category::Control) {
        let shape = &graph.ty(node.result()).shape;
        let known = data_operands(node).iter().filter_map(|&x| Some((x, orders[x.index()].as_ref()?)));
        let leader = known.max_by_key(|&(x, _)| (graph.ty(x).count(), x.index()));
        orders[node.result().index()] = match (&node.op, leader) {
            (op, _) if matches!(op.kind().category(), Category::Contraction | Category::Pool) => {
                Some((0..shape.len()).collect())
            }
            (Op::Transpose(transpose), Some((_, order))) => Some(permuted(&inverse(&transpose.perms), order)),
            (Op::Reshape(_), Some((x, order))) => order_after_reshape(&graph.ty(x).shape, order, shape),
            (op, Some((_, order))) if keeps_axes(op) => Some(order.clone()),
            _ => None,
        };
    }
    for result in graph.nodes().iter().flat_map(|node| &node.results) {
        orders[result.index()].take_if(|order| !moves_elements(&graph.ty(*result).shape, order));
    }
    orders
}

struct Survey<'a> {
    graph: &'a Graph,
    found: Vec<Option<Arrangement>>,
}

impl Survey<'_> {
    fn order_from_operands(&self, node: &Node) -> Option<Shape> {
        // The latest of the largest operands is the one that a residual branch has just computed.
        let ordered = data_operands(node).iter().filter(|&&operand| self.order(operand).is_some());
        let leader = ordered.max_by_key(|&&operand| (self.graph.ty(operand).count(), operand.index()));
        let order = leader.and_then(|&operand| self.order(operand));
        match &node.op {
            Op::Transpose(transpose) => Some(self.across(&inverse(&transpose.perms), order, node.result())),
            Op::Reshape(_) => {
                order_after_reshape(self.shape(node.operands[0]), order?, self.shape(node.result()))
            }
            _ => order.filter(|_| keeps_axes(&node.op)).cloned(),
        }
    }

    fn order_from_result(&self, node: &Node, operand: Value) -> Option<Shape> {
        let order = self.order(node.result());
        match &node.op {
            Op::Transpose(transpose) => Some(self.across(&transpose.perms, order, operand)),
            Op::Reshape(_) => order_after_reshape(self.shape(node.result()), order?, self.shape(operand)),
            _ => order.filter(|_| keeps_axes(&node.op)).cloned(),
        }
    }

    /// The order for `value`, which `step` turns into a neighbour that has the order `beyond`.
    fn across(&self, step: &[usize], beyond: Option<&Shape>, value: Value) -> Shape {
        let both = beyond.map(|beyond| permuted::<_, Shape>(step, beyond));
        both.filter(|both| moves_elements(self.shape(value), both)).unwrap_or_else(|| step.into())
    }

    fn shape_from_operands(&self, node: &Node) -> Option<Shape> {
        let result = self.shape(node.result());
        let earlier = |operand: &Value| match &self.found[operand.index()] {
            Some(Arrangement::Reshaped(shape)) if shape[..] != *result => Some(shape.clone()),
            _ => None,
        };
        match node.op {
            Op::Reshape(_) => {
                earlier(&node.operands[0]).or_else(|| Some(self.shape(node.operands[0]).into()))
            }
            _ if node.op.kind().category() == Category::Elementwise => {
                data_operands(node).iter().filter(|&&operand| self.shape(operand) == result).find_map(earlier)
            }
            _ => None,
        }
    }

    fn offer_order(&mut self, value: Value, order: Option<Shape>) {
        if let Some(order) = order.filter(|order| moves_elements(self.shape(value), order)) {
            self.found[value.index()].get_or_insert(Arrangement::Transposed(order));
        }
    }

    fn order(&self, value: Value) -> Option<&Shape> {
        match &self.found[value.index()] {
            Some(Arrangement::Transposed(order)) => Some(order),
            _ => None,
        }
    }

    fn shape(&self, value: Value) -> &[usize] {
        &self.graph.ty(value).shape
    }
}

/// Whether each axis of the result is the same axis of the operands.
fn keeps_axes(op: &Op) -> bool {
    matches!(op.kind().category(), Category::Elementwise | Category::Reduction | Category::Layout)
        && !matches!(op, Op::ArgMax(_))
}

/// All but a table's entries.
fn data_operands(node: &Node) -> &[Value] {
    if node.op == Op::Table { &node.operands[..1] } else { &node.operands }
}
