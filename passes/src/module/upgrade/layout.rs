//! Ops that move elements. Their shapes were attributes or tensors, and are now `!tosa.shape` operands.

use tosaka_ir::module::{ElementFormat, Operation, QuantKind, Type, ValueId};

use super::attributes::{array, set, take_integers};
use super::rewriter::{operands, result, storage};
use super::{Obstacle, Rewriter, zero_points};

/// How MLIR holds a `?` since release 16, which some producers copied into attributes.
const DYNAMIC: i64 = i64::MIN;

pub(super) fn reshape(rewriter: &mut Rewriter, op: &mut Operation) -> Result<(), Obstacle> {
    let mut sizes = take_sizes(op, "new_shape")?;
    let is_ambiguous = |sizes: &[i64]| sizes.iter().filter(|&&size| size == -1).count() > 1;
    if is_ambiguous(&sizes) {
        let result = result(op)?;
        for (axis, size) in sizes.iter_mut().enumerate().filter(|(_, size)| **size == -1) {
            *size = rewriter.extent(result, axis).map_or(-1, |extent| extent as i64);
        }
    }
    op.operands.push(rewriter.shape(&sizes));
    Ok(())
}

pub(super) fn slice(rewriter: &mut Rewriter, op: &mut Operation) -> Result<(), Obstacle> {
    let (start, size) = (take_integers(op, "start")?, take_sizes(op, "size")?);
    op.operands.extend([rewriter.shape(&start), rewriter.shape(&size)]);
    Ok(())
}

pub(super) fn tile(rewriter: &mut Rewriter, op: &mut Operation) -> Result<(), Obstacle> {
    let multiples = take_integers(op, "multiples")?;
    op.operands.push(rewriter.shape(&multiples));
    Ok(())
}

pub(super) fn transpose(rewriter: &mut Rewriter, op: &mut Operation) -> Result<(), Obstacle> {
    let [_, perms] = operands(op)?;
    if rewriter.dims(perms).is_some_and(|dims| dims.len() != 1) {
        return Err(format!("perms must have rank 1, found {}", rewriter.ty(perms)).into());
    }
    let perms = constant_integers(rewriter, "perms", perms)?;
    if perms.iter().any(|&axis| i32::try_from(axis).is_err()) {
        return Err(format!("perms must hold axes, found {perms:?}").into());
    }
    op.operands.pop();
    set(op, "perms", array(32, &perms));
    Ok(())
}

pub(super) fn pad(rewriter: &mut Rewriter, op: &mut Operation) -> Result<(), Obstacle> {
    let (element, padding) = (rewriter.element(op.operands[0])?, op.operands[1]);
    if rewriter.ty(padding).as_tensor().is_some() {
        if !matches!(rewriter.dims(padding), None | Some([_] | [_, None | Some(2)])) {
            return Err(format!("padding must have two columns, found {}", rewriter.ty(padding)).into());
        }
        let padding = constant_integers(rewriter, "padding", padding)?;
        op.operands[1] = rewriter.shape(&padding);
    }
    match op.operands.get(2) {
        Some(&fill) if rewriter.dims(fill) == Some(&[]) => {
            op.operands[2] = match rewriter.absorb(fill) {
                Some(bits) => rewriter.vector(&rewriter.element(fill)?, &bits)?,
                None => rewriter.reshape(fill, &[Some(1)])?,
            };
        }
        Some(_) => {}
        None => {
            let zero_point = zero_points::take(op, "input_zp", &element)?;
            op.operands.push(rewriter.vector(&single_element(element), &[zero_point])?);
        }
    }
    op.attributes.retain(|name, _| name != "quantization_info" && name != "input_zp");
    Ok(())
}

/// The element type for a tensor of one value, which cannot have a scale for each channel.
fn single_element(element: Type) -> Type {
    let Type::Quant(quant) = &element else { return element };
    match &quant.kind {
        QuantKind::Uniform(quantization) if quantization.axis.is_none() => element,
        _ => storage(&element),
    }
}

fn take_sizes(op: &mut Operation, name: &str) -> Result<Vec<i64>, String> {
    Ok(take_integers(op, name)?.into_iter().map(|size| if size == DYNAMIC { -1 } else { size }).collect())
}

fn constant_integers(rewriter: &mut Rewriter, name: &str, value: ValueId) -> Result<Vec<i64>, Obstacle> {
    if !matches!(
        ElementFormat::of(&rewriter.element(value)?),
        Some(ElementFormat::Integer { bits: 32 | 64, .. })
    ) {
        return Err(format!("{name} must hold i32 or i64, found {}", rewriter.ty(value)).into());
    }
    rewriter
        .absorb(value)
        .ok_or_else(|| Obstacle::Inexpressible(format!("operand {name} is not a short constant")))
}
