//! Ops that fuse with nothing and may have several results. Those lie side by side in one buffer.

use tosaka_ir::{Node, Number, Op, Scalar, TensorType, Value};

use super::operands::computed_type;
use super::{PlannedKernel, Planner, Stage};
use crate::backend::cost::inputs::CostInputs;
use crate::backend::external::Signature;
use crate::backend::formula::Formula;
use crate::backend::kernels::{Anchor, Kernel, Operand, Routine, routine_cycles};
use crate::backend::view::{ALIGNMENT, View};

impl Planner<'_, '_> {
    pub(super) fn routine(&mut self, node: &Node) {
        let graph = self.graph;
        let symbol = match &node.op {
            Op::Custom(op) if op.builtin().is_none() => {
                let signature = Signature::of(self.shared.program, graph, node, op);
                let external = self.shared.externals.iter().find(|external| external.signature == signature);
                Some(external.expect("every custom op has its function").symbol.clone())
            }
            _ => None,
        };
        let seen = |&value: &Value| {
            let ty = graph.ty(value);
            ty.with_element(if symbol.is_some() { ty.element } else { computed_type(ty.element) })
        };
        let mut operands = Vec::new();
        for (value, ty) in node.operands.iter().map(|value| (*value, seen(value))) {
            let view = self.compact(&self.view(value), node);
            operands.push(Operand { view: self.converted(view, ty.element, node), ty });
        }
        let types: Vec<TensorType> = node.results.iter().map(seen).collect();
        let (mut starts, mut end) = (Vec::new(), 0_usize);
        for ty in &types {
            end = *starts.push_mut(end.next_multiple_of(ALIGNMENT)) + ty.bytes();
        }
        let whole = TensorType::new(&[end.max(1)], Scalar::U8);
        let output = self.shared.temporary(&whole);
        let place = |(ty, start): (TensorType, usize)| Operand {
            view: View { offset: start / ty.element.bytes(), ..View::whole(output.source.clone(), &ty) },
            ty,
        };
        let results: Vec<Operand> = types.into_iter().zip(starts).map(place).collect();

        let (mut formula, result) =
            (Formula::new(1), results.first().map_or(whole, |first| first.ty.clone()));
        let routine = Some(Routine { results: results.clone(), symbol });
        let anchor = Anchor { routine, ..Anchor::new(node.op.clone(), operands, result) };
        let cost_inputs = CostInputs::routine(&anchor, routine_cycles(&anchor, self.shared.isa));
        let root = formula.constant(Scalar::I32, Number::Int(0));
        let row_group = Kernel { anchor: Some(anchor), formula, root, output }.into();
        self.stages.push(Stage::Run(PlannedKernel {
            row_group,
            ops: vec![(node.op.kind(), node.location)],
            cost_inputs,
        }));
        for (&value, Operand { view, ty }) in node.results.iter().zip(results) {
            let view = if ty.element.fills_its_bytes() {
                self.converted(view, graph.ty(value).element, node)
            } else {
                // The user's bytes may hold more than the type does.
                let checked = self.shared.temporary(&ty);
                self.stages.push(Stage::Run(PlannedKernel::narrow(&view, &checked)));
                checked
            };
            self.views[value.index()] = Some(view);
        }
    }
}
