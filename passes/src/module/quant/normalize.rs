//! `normalize-quant-types`

use std::sync::Arc;

use tosaka_ir::Quantization;
use tosaka_ir::module::{Module, QuantKind, QuantType, Type};

use crate::module::retype::retype;

/// Makes a sub-channel type with one scale per-tensor, and one with a scale for each index of one axis per-axis.
pub(crate) fn normalize_types(module: &mut Module) {
    retype(module, normalized);
}

fn normalized(element: &Type) -> Option<Type> {
    let Type::Quant(quant) = element else { return None };
    let QuantKind::SubChannel(blocks) = &quant.kind else { return None };
    let varying: Vec<_> = (0..blocks.shape.len()).filter(|&axis| blocks.shape[axis] != 1).collect();
    let axis = match varying[..] {
        [] => None,
        // With longer blocks, a per-axis type would have too few scales.
        [axis] if blocks.blocks.contains(&(axis, 1)) => Some(axis),
        _ => return None,
    };
    let uniform =
        Quantization { scales: blocks.scales.clone(), zero_points: blocks.zero_points.clone(), axis };
    Some(Type::Quant(Arc::new(QuantType { kind: QuantKind::Uniform(uniform), ..**quant })))
}
