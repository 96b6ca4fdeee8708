//! Which ops only compute their results, and the removal of those whose results have no use.

use tosaka_ir::OpKind;
use tosaka_ir::module::{Module, Operation};
use tosaka_ir::op::Category;

pub(crate) fn is_constant(op: &Operation) -> bool {
    matches!(op.name.as_str(), "tosa.const" | "tosa.const_shape" | "arith.constant")
}

/// Whether the op has neither regions nor effects. An op that tosaka does not know may have any.
pub(crate) fn is_pure(op: &Operation) -> bool {
    const OTHERS: &[&str] = &["tosa.apply_scale", "tensor.cast", "quant.qcast", "quant.dcast", "quant.scast"];
    let is_function = match OpKind::from_name(&op.name) {
        Some(OpKind::Fft2d | OpKind::Rfft2d) => true,
        Some(kind) => kind.category() != Category::Control,
        None => is_constant(op) || OTHERS.contains(&op.name.as_str()),
    };
    is_function && op.regions.is_empty()
}

/// How many operands each value is, by its index.
pub(crate) fn count_uses(module: &Module) -> Vec<usize> {
    let mut uses = vec![0; module.values.count()];
    module.root.descendants().flat_map(|op| &op.operands).for_each(|operand| uses[operand.index()] += 1);
    uses
}

pub(crate) fn remove_dead_ops(module: &mut Module) {
    let mut uses = count_uses(module);
    sweep(&mut module.root, &mut uses);
}

/// Goes backwards, so that users go before what they use.
fn sweep(parent: &mut Operation, uses: &mut [usize]) {
    for block in parent.blocks_mut().rev() {
        block.operations.reverse();
        block.operations.retain_mut(|op| {
            let is_dead = op.results.iter().all(|result| uses[result.index()] == 0) && has_no_effects(op);
            if is_dead {
                let operands = op.descendants().chain([&*op]).flat_map(|op| &op.operands);
                operands.for_each(|operand| uses[operand.index()] -= 1);
            } else {
                sweep(op, uses);
            }
            !is_dead
        });
        block.operations.reverse();
    }
}

fn has_no_effects(op: &Operation) -> bool {
    let is_harmless =
        |op: &Operation| is_pure(op) || OpKind::from_name(&op.name).is_some_and(OpKind::has_regions);
    is_harmless(op) && op.descendants().all(|inner| is_harmless(inner) || inner.name == "tosa.yield")
}
