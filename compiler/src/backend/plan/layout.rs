//! Layout ops, which become views, or copies of whatever is not already in its place.

use tosaka_ir::op::Pad;
use tosaka_ir::{Node, Op, Shape, resize_repeats};

use super::Planner;
use super::placement::parts;
use crate::backend::view::View;

impl Planner<'_, '_> {
    pub(super) fn layout(&mut self, node: &Node) {
        let (graph, input) = (self.graph, node.operands[0]);
        let (shape, result) = (&graph.ty(input).shape, &graph.ty(node.result()).shape);
        let view = match &node.op {
            Op::Transpose(transpose) => {
                self.derive(input, node, |view| view.transposed(shape, &transpose.perms))
            }
            Op::Slice(slice) => self.derive(input, node, |view| view.sliced(shape, &slice.start, result)),
            Op::Reverse(reverse) => self.derive(input, node, |view| view.reversed(shape, reverse.axis)),
            Op::Tile(_) => self.derive(input, node, |view| view.tiled(shape, result)),
            Op::Resize(resize)
                if let Some([down, across]) =
                    resize_repeats(resize, graph.ty(input), graph.ty(node.result())) =>
            {
                let [images, height, width, channels] = graph.ty(input).dims();
                let [from, to] =
                    [[1, 1], [down, across]].map(|[y, x]| [images, height, y, width, x, channels]);
                self.derive(input, node, |view| view.tiled(&from, &to))
            }
            _ => self.assemble(node),
        };
        self.views[node.result().index()] = Some(view);
    }

    /// A concatenation or a pad.
    fn assemble(&mut self, node: &Node) -> View {
        let home = self.homes[node.result().index()].clone().expect("placement gives it a home");
        for (&operand, part) in node.operands.iter().zip(parts(self.graph, node, &home)) {
            self.copy(&self.view(operand), &part, Some(node));
        }
        if let Op::Pad(pad) = &node.op {
            self.fill_border(node, pad, &home);
        }
        home
    }

    /// Fills the slabs on both sides of each axis in turn, which leaves a smaller box for the next.
    fn fill_border(&mut self, node: &Node, pad: &Pad, home: &View) {
        let shape = &self.graph.ty(node.result()).shape;
        let (mut start, mut size) = (Shape::from_elem(0, shape.len()), shape.clone());
        for (axis, sides) in pad.padding.chunks(2).enumerate() {
            for (first, thickness) in
                [(0, sides[0]), (shape[axis] - sides[1], sides[1])].into_iter().filter(|side| side.1 > 0)
            {
                (start[axis], size[axis]) = (first, thickness);
                let slab = home.sliced(shape, &start, &size).expect("the home is strided");
                self.copy(&View::splat(home.element, pad.pad_const, slab.count()), &slab, Some(node));
            }
            (start[axis], size[axis]) = (sides[0], shape[axis] - sides[0] - sides[1]);
        }
    }
}
