//! The limits of level 8K. Level none has no limits to check.

use super::elements::Element;
use super::{Checked, Level, Validator};
use crate::module::{Attribute, Dim, Operation, Type};
use crate::op::storage::indices_of;

const MAX_RANK: u128 = 6;
const MAX_KERNEL: u128 = 8192;
const MAX_STRIDE: u128 = 8192;
const MAX_SCALE: u128 = 256;
const MAX_BYTES: u128 = (1 << 31) - 1;
const MAX_NESTING: u128 = 6;
const MAX_TENSOR_LIST_SIZE: u128 = 64;

/// `depth` is the number of ops between this one and its function.
pub(super) fn check(validator: &Validator, name: &str, op: &Operation, depth: usize) -> Checked {
    if validator.environment.level == Level::None || matches!(name, "yield" | "apply_scale") {
        return Ok(());
    }
    tensors(validator, name, op)?;
    window(validator, name, op)?;
    if matches!(name, "concat" | "custom" | "cond_if" | "while_loop") {
        let inputs = op.operands.len().saturating_sub(usize::from(name == "cond_if"));
        at_most("a list of tensors with length", inputs.max(op.results.len()) as u128, MAX_TENSOR_LIST_SIZE)?;
    }
    if matches!(name, "cond_if" | "while_loop") {
        // The function's own body is the first level.
        at_most("a nesting depth of", depth as u128 + 2, MAX_NESTING)?;
    }
    Ok(())
}

fn tensors(validator: &Validator, name: &str, op: &Operation) -> Checked {
    if let (Some(shape), Some(Attribute::Type(element))) =
        (op.attributes.get("var_shape").and_then(|shape| indices_of(shape).ok()), op.attributes.get("type"))
    {
        let dims: Vec<Dim> = shape.iter().map(|&extent| usize::try_from(extent).ok()).collect();
        at_most("a rank of", dims.len() as u128, MAX_RANK)?;
        return size(&Type::tensor(Some(dims), element.clone()));
    }
    for (index, &id) in op.operands.iter().chain(&op.results).enumerate() {
        let only_passes_on = matches!(name, "custom" | "while_loop") || (name == "cond_if" && index > 0);
        if let Some(dims) = validator.values.dims(id).filter(|_| !only_passes_on) {
            at_most("a rank of", dims.len() as u128, MAX_RANK)?;
        }
        size(validator.values.ty(id))?;
    }
    Ok(())
}

fn size(ty: &Type) -> Checked {
    let Some(tensor) = ty.as_tensor() else { return Ok(()) };
    let element = Element::of(&tensor.element).map_or(1, Element::bytes);
    let bytes = tensor.shape.as_ref().and_then(|dims| {
        dims.iter().try_fold(element, |bytes, &dim| Some(bytes.saturating_mul(dim? as u128)))
    });
    let bytes = bytes.ok_or_else(|| format!("level 8k needs static shapes, found {ty}"))?;
    at_most("a tensor whose size in bytes is", bytes, MAX_BYTES)
}

fn window(validator: &Validator, name: &str, op: &Operation) -> Checked {
    // The operand that has the extents of the window, and the axes where it has them.
    let kernel = match name {
        "conv2d" | "transpose_conv2d" => Some((1, 1..3)),
        "conv3d" => Some((1, 1..4)),
        "depthwise_conv2d" => Some((1, 0..2)),
        "fft2d" | "rfft2d" => Some((0, 1..3)),
        "avg_pool2d" | "max_pool2d" => None,
        "resize" => return scale(validator, op),
        _ => return Ok(()),
    };
    let numbers = |key: &str| match op.attributes.get(key) {
        Some(Attribute::Array(_, numbers)) => numbers.iter().map(|n| n.to_i64().max(0) as u128).collect(),
        _ => Vec::new(),
    };
    for key in ["kernel", "dilation", "pad", "out_pad", "stride"] {
        let limit = if key == "stride" { MAX_STRIDE } else { MAX_KERNEL };
        numbers(key).into_iter().try_for_each(|value| at_most(&format!("{key} ="), value, limit))?;
    }
    let extents = kernel.and_then(|(at, axes)| validator.values.dims(*op.operands.get(at)?)?.get(axes));
    let dilations = numbers("dilation").into_iter().chain(std::iter::repeat(1));
    for (&extent, dilation) in extents.unwrap_or_default().iter().zip(dilations) {
        at_most("a window of", extent.unwrap_or(1) as u128 * dilation, MAX_KERNEL)?;
    }
    Ok(())
}

fn scale(validator: &Validator, op: &Operation) -> Checked {
    let scale = op.operands.get(1).and_then(|&id| validator.shape(id)).unwrap_or_default();
    let mut ratios = scale.as_chunks().0.iter().map(|&[n, d]| n.max(0) / d.max(1));
    ratios.try_for_each(|ratio| at_most("a scale of", ratio as u128, MAX_SCALE))
}

fn at_most(what: &str, value: u128, limit: u128) -> Checked {
    if value <= limit { Ok(()) } else { Err(format!("{what} {value} is above level 8k's limit of {limit}")) }
}
