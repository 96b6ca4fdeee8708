//! Finds each value a home inside the buffer that it ends up in, so that concatenating, padding and
//! transposing are done by the stores of the kernel that computes it.

use tosaka_ir::{Graph, Node, Op, Shape, Value};

use super::Shared;
use super::stored::only_users;
use crate::backend::view::View;

/// Every concatenation and pad gets a home that has a stride for each axis.
pub(super) fn homes(shared: &mut Shared, graph: &Graph, outputs: &[View]) -> Vec<Option<View>> {
    let mut homes: Vec<Option<View>> = vec![None; graph.value_count()];
    let only_users = only_users(graph);
    for (output, view) in graph.outputs.iter().zip(outputs) {
        homes[output.index()].get_or_insert_with(|| view.clone());
    }
    for node in graph.nodes().iter().rev() {
        let mut own_home = |homes: &mut [Option<View>]| {
            let (ty, home) = (graph.ty(node.result()), &mut homes[node.result().index()]);
            home.take_if(|home| home.strides(&ty.shape).is_none());
            home.get_or_insert_with(|| shared.temporary(ty)).clone()
        };
        let wishes: Vec<View> = match &node.op {
            Op::Reshape(_) | Op::Identity => homes[node.result().index()].iter().cloned().collect(),
            Op::Concat(_) | Op::Pad(_) => parts(graph, node, &own_home(&mut homes)),
            Op::Transpose(transpose) if only_users[node.operands[0].index()].is_some() => {
                let mut inverse: Shape = transpose.perms.clone();
                transpose.perms.iter().enumerate().for_each(|(to, &from)| inverse[from] = to);
                own_home(&mut homes)
                    .transposed(&graph.ty(node.result()).shape, &inverse)
                    .into_iter()
                    .collect()
            }
            _ => Vec::new(),
        };
        for (operand, home) in node.operands.iter().zip(wishes) {
            homes[operand.index()].get_or_insert(home);
        }
    }
    homes
}

/// Where each operand of a concatenation or a pad lies in the result's `home`.
pub fn parts(graph: &Graph, node: &Node, home: &View) -> Vec<View> {
    let shape = &graph.ty(node.result()).shape;
    let mut start: Shape = match &node.op {
        Op::Pad(pad) => pad.padding.iter().copied().step_by(2).collect(),
        _ => Shape::from_elem(0, shape.len()),
    };
    let part = |&operand: &Value| {
        let size = &graph.ty(operand).shape;
        let part = home.sliced(shape, &start, size).expect("the home is strided");
        if let Op::Concat(concat) = &node.op {
            start[concat.axis] += size[concat.axis];
        }
        part
    };
    node.operands.iter().map(part).collect()
}
