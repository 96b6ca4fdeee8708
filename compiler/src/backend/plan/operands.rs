//! Gives kernels their operands with the strides and types that they need, copying where a view will not do.

use tosaka_ir::{Node, Op, Scalar, Tensor, TensorType, Value};

use super::Planner;
use crate::backend::kernels::Operand;
use crate::backend::view::{Storage, View};

impl Planner<'_, '_> {
    /// What the anchor `node` reads from memory.
    pub(super) fn operands(&mut self, node: &Node) -> Vec<Operand> {
        let mut operands: Vec<Operand> =
            node.operands.iter().map(|&operand| self.operand(operand, node)).collect();
        if matches!(node.op, Op::DepthwiseConv2d(_)) && operands[1].view.is_constant() {
            operands[0] = self.repeat_channels(&operands[0], operands[1].ty.shape[3], node);
        }
        operands
    }

    /// What `derive` makes of a value's view. If it makes nothing of it, the value is moved to a
    /// contiguous buffer first, where later readers find it too.
    pub(super) fn derive(
        &mut self,
        value: Value,
        cause: &Node,
        derive: impl Fn(&View) -> Option<View>,
    ) -> View {
        let view = self.view(value);
        derive(&view).unwrap_or_else(|| {
            let compact = self.compact(&view, cause);
            derive(self.views[value.index()].insert(compact)).expect("a contiguous view suits every use")
        })
    }

    /// The same elements, contiguous.
    pub(super) fn compact(&mut self, view: &View, cause: &Node) -> View {
        if view.access.is_contiguous() { view.clone() } else { self.duplicate(view, view.element, cause) }
    }

    pub(super) fn converted(&mut self, view: View, element: Scalar, cause: &Node) -> View {
        if view.element == element { view } else { self.duplicate(&view, element, cause) }
    }

    fn duplicate(&mut self, view: &View, element: Scalar, cause: &Node) -> View {
        let ty = TensorType::new(&[view.count()], element);
        if let Some(tensor) = view.to_tensor() {
            let tensor = if element == view.element {
                tensor
            } else {
                Tensor::from_numbers(ty.clone(), tensor.numbers())
            };
            return View::whole(Storage::Constant(tensor), &ty);
        }
        let duplicate = self.shared.temporary(&ty);
        self.copy(view, &duplicate, Some(cause));
        duplicate
    }

    fn operand(&mut self, value: Value, user: &Node) -> Operand {
        let ty = self.graph.ty(value);
        let view = self
            .derive(value, user, |view| (view.strides(&ty.shape)?.last() == Some(&1)).then(|| view.clone()));
        // Anchors that only move elements can move an `f16`'s bits.
        let element = match user.op {
            Op::Gather | Op::Scatter => ty.element,
            _ if self.is_raised(value) => view.element,
            _ => computed_type(ty.element),
        };
        Operand { view: self.converted(view, element, user), ty: ty.with_element(element) }
    }

    /// Each channel `times` over, which turns a depth multiplier into more channels.
    fn repeat_channels(&mut self, input: &Operand, times: usize, user: &Node) -> Operand {
        if times == 1 {
            return input.clone();
        }
        let (count, mut ty) = (input.ty.count(), input.ty.clone());
        let repeated = input.view.tiled(&[count, 1], &[count, times]).expect("every view has an axis of one");
        ty.shape[3] *= times;
        Operand { view: self.compact(&repeated, user), ty }
    }
}

/// The type in which an anchor's loops see an element.
pub fn computed_type(element: Scalar) -> Scalar {
    if element == Scalar::F16 { Scalar::F32 } else { element }
}
