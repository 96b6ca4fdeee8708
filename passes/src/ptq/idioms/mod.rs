//! Softmax and normalisation. Their parts span far too wide a range for 8 or 16 bits, so each is recognised as a
//! whole and written in 32-bit integers.

mod fixed;
mod normalize;
mod softmax;

use tosaka_ir::op::Encoding;
use tosaka_ir::{Graph, Node, OpKind, Shape, Value};

use super::is_activation;
use super::writer::Writer;
use normalize::Normalize;
pub(super) use softmax::Softmax;

#[derive(Clone, Debug)]
pub(super) struct Idiom {
    pub input: Value,
    pub kind: Kind,
    /// The indices of the nodes that it stands for, besides the one that gives its result.
    pub inner: Vec<usize>,
}

#[derive(Clone, Debug)]
pub(super) enum Kind {
    Softmax(Softmax),
    Normalize(Normalize),
}

impl Idiom {
    /// The idiom that the node with this index ends, unless something else needs one of its parts.
    pub fn ending_at(graph: &Graph, users: &[Vec<usize>], last: usize) -> Option<Self> {
        let &[result] = &graph.nodes()[last].results[..] else { return None };
        is_activation(graph, result).then_some(())?;
        let (input, kind) = (Softmax::find(graph, result)
            .map(|(input, found)| (input, Kind::Softmax(found))))
        .or_else(|| Normalize::find(graph, result).map(|(input, found)| (input, Kind::Normalize(found))))?;
        let (mut inner, mut pending) = (Vec::new(), graph.nodes()[last].operands.to_vec());
        while let Some(value) = pending.pop() {
            if value != input && is_activation(graph, value) {
                let index = graph.producer_index(value)?;
                if !inner.contains(&index) {
                    inner.push(index);
                    pending.extend(&graph.nodes()[index].operands);
                }
            }
        }
        let mut users = inner.iter().flat_map(|&index| &users[graph.nodes()[index].result().index()]);
        (users.all(|user| *user == last || inner.contains(user)) && is_activation(graph, input))
            .then_some(Self { input, kind, inner })
    }

    /// The result as `i32`, from the input as it is stored.
    pub fn write(&self, writer: &mut Writer, stored: Value, from: &Encoding) -> (Value, Encoding) {
        match &self.kind {
            Kind::Softmax(softmax) => softmax.write(writer, stored, from),
            Kind::Normalize(normalize) => normalize.write(writer, stored, from),
        }
    }
}

/// The node that gives `value`, if it is of this kind.
fn given_by(graph: &Graph, value: Value, kind: OpKind) -> Option<&Node> {
    graph.producer(value).filter(|node| node.op.kind() == kind)
}

/// The same, but for reshapes after it, as when a framework drops the reduced axes and puts them back.
fn reshaped_from(graph: &Graph, mut value: Value, kind: OpKind) -> Option<&Node> {
    while let Some(reshape) = given_by(graph, value, OpKind::Reshape) {
        value = reshape.operands[0];
    }
    given_by(graph, value, kind)
}

/// The two operands of the product that gives `value`, in both orders.
fn factors(graph: &Graph, value: Value) -> impl Iterator<Item = (Value, Value)> {
    let product = given_by(graph, value, OpKind::Mul).map(|node| (node.operands[0], node.operands[1]));
    product.into_iter().flat_map(|(a, b)| [(a, b), (b, a)])
}

/// `shape` with an extent of 1 for each of `axes`.
fn reduced(shape: &[usize], axes: &[usize]) -> Shape {
    (0..shape.len()).map(|axis| if axes.contains(&axis) { 1 } else { shape[axis] }).collect()
}
