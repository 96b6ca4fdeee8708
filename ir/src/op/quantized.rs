//! Distinguishes ops whose quantized types are only annotations from those that ask for arithmetic on real numbers.

use super::storage::{quantization_of, scalar_of};
use super::{Category, Op, OpKind, ResizeMode};
use crate::module::Type;
use crate::{Quantization, Scalar};

/// Whether the op would mean something else, or nothing, if its tensors were taken as their storage type.
pub(super) fn lacks_rescales(op: &Op, operands: &[&Type], results: &[&Type]) -> bool {
    use OpKind::*;
    let types = || operands.iter().chain(results).filter(|ty| quantization_of(ty).is_some());
    let quantized: Vec<_> = types().filter_map(|ty| quantization_of(ty)).collect();
    let (Some(first), Some(&result)) = (types().next(), results.first()) else { return false };
    let storage = element(first);
    let same_storage = types().all(|ty| element(ty) == storage && range(ty) == range(first))
        && !operands.iter().chain(results).any(|ty| element(ty).is_some_and(Scalar::is_float));
    let same_scale = same_storage && quantized.iter().all(|other| other.scales == quantized[0].scales);
    let same_type = same_scale && quantized.iter().all(|other| other.zero_points == quantized[0].zero_points);
    let is_symmetric = quantized.iter().flat_map(|other| &other.zero_points).all(|&zero| zero == 0);
    let is_signed = storage.is_some_and(|storage| !storage.is_unsigned());
    let is_wide = storage == Some(Scalar::I32);
    let fills_storage = storage.map(|storage| (storage.min_int(), storage.max_int())) == range(first);
    let gives_accumulator =
        element(result).is_some_and(|element| element.bits() >= 32 && !element.is_float());

    let is_plain = match (op.kind(), op.kind().category()) {
        (Rescale | Table | Cast, _) | (_, Category::Constant | Category::Control) => true,
        (_, Category::Contraction) => gives_accumulator,
        _ if matches!(op, Op::Resize(resize) if resize.mode == ResizeMode::Bilinear) => gives_accumulator,
        // These state their zero points, which only `i8` may have.
        (AvgPool2d | Negate, _) => {
            same_scale && fills_storage && (storage == Some(Scalar::I8) || (is_signed && is_symmetric))
        }
        // Slicing a per-axis tensor slices its scales too, and joining joins them.
        (kind, Category::Layout) if quantized.iter().all(|quantization| quantization.axis.is_some()) => {
            same_type || (same_storage && (kind != Concat || are_joined(&quantized)))
        }
        (_, Category::Layout) | (Select | Gather | Scatter, _) => same_type,
        (MaxPool2d | Clamp | ReduceMax | ReduceMin | ArgMax | Resize, _) => {
            same_type && is_signed && quantized[0].axis.is_none()
        }
        // TOSA has these only for `i32`, and a narrower sum must saturate.
        (Maximum | Minimum | Equal | Greater | GreaterEqual, _) => same_type && is_wide,
        (Add | Sub | Abs | ReduceSum, _) => same_type && is_wide && is_symmetric,
        _ => false,
    };
    !is_plain
}

/// Whether the last has the channels of all the others, in order.
fn are_joined(quantized: &[&Quantization]) -> bool {
    quantized.split_last().is_some_and(|(whole, parts)| {
        parts.iter().flat_map(|part| &part.scales).eq(&whole.scales)
            && parts.iter().flat_map(|part| &part.zero_points).eq(&whole.zero_points)
    })
}

fn element(ty: &Type) -> Option<Scalar> {
    scalar_of(&ty.as_tensor()?.element).ok()
}

fn range(ty: &Type) -> Option<(i64, i64)> {
    let Type::Quant(quant) = &ty.as_tensor()?.element else { return None };
    Some(quant.range)
}
