//! Between MLIR's types and constants and those of a program. A quantized type counts as its storage type.

use std::sync::Arc;

use super::{Encoding, Offsets, Refusal};
use crate::infer::PartialType;
use crate::limits::MAX_RANK;
use crate::module::{Attribute, Dense, FloatType, QuantKind, Signedness, Type};
use crate::{Quantization, Scalar, Tensor, TensorType};

pub(crate) fn scalar_of(element: &Type) -> Result<Scalar, Refusal> {
    let scalar = match element {
        Type::Integer { bits, signedness } => integer(*bits, *signedness != Signedness::Unsigned),
        Type::Quant(quant) if uniform(element).is_some() => integer(quant.bits, quant.signed),
        Type::Float(FloatType::F16) => Some(Scalar::F16),
        Type::Float(FloatType::F32) => Some(Scalar::F32),
        Type::Float(FloatType::F64) => Some(Scalar::F64),
        _ => None,
    };
    scalar.ok_or_else(|| {
        let how = if cast_only_storage(element).is_some() {
            "only supported in constants and the quant dialect's casts"
        } else {
            "not supported"
        };
        Refusal::Unsupported(format!("the element type {element} is {how}"))
    })
}

fn integer(bits: u32, signed: bool) -> Option<Scalar> {
    Some(match (bits, signed) {
        (1, true) => Scalar::Bool,
        (4, true) => Scalar::I4,
        (8, true) => Scalar::I8,
        (16, true) => Scalar::I16,
        (32, true) => Scalar::I32,
        (48, true) => Scalar::I48,
        (64, true) => Scalar::I64,
        (8, false) => Scalar::U8,
        (16, false) => Scalar::U16,
        _ => return None,
    })
}

fn uniform(element: &Type) -> Option<&Quantization> {
    let Type::Quant(quant) = element else { return None };
    let QuantKind::Uniform(quantization) = &quant.kind else { return None };
    Some(quantization)
}

/// The scales and zero points of a tensor type.
pub(crate) fn quantization_of(ty: &Type) -> Option<&Quantization> {
    uniform(&ty.as_tensor()?.element)
}

/// What the stored values of an element type mean, if it is quantized.
pub(crate) fn encoding_of(element: &Type) -> Option<Encoding> {
    let (Type::Quant(quant), Quantization { scales, zero_points, axis }) = (element, uniform(element)?)
    else {
        return None;
    };
    Some(Encoding::new(scales.iter().copied().zip(zero_points.iter().copied()), *axis, quant.range))
}

/// What is known of a tensor type, which is within the limits.
pub(crate) fn partial_of(ty: &Type) -> Result<PartialType, Refusal> {
    partial_with(ty, scalar_of)
}

/// As [`partial_of`], with the types that can be cast, passed and constant, but that no op computes on.
pub(crate) fn stored_partial_of(ty: &Type) -> Result<PartialType, Refusal> {
    partial_with(ty, |element| cast_only_storage(element).map_or_else(|| scalar_of(element), Ok))
}

fn cast_only_storage(element: &Type) -> Option<Scalar> {
    match element {
        _ if is_unsigned_nibble(element) => Some(Scalar::U8),
        Type::Quant(quant) if matches!(quant.kind, QuantKind::SubChannel(_)) => {
            integer(quant.bits, quant.signed)
        }
        _ => None,
    }
}

/// Whether this is a quantized type with `u4` storage, which a program holds as `ui8`.
pub(crate) fn is_unsigned_nibble(element: &Type) -> bool {
    let Type::Quant(quant) = element else { return false };
    (quant.bits, quant.signed) == (4, false)
        && matches!(quant.kind, QuantKind::Uniform(_) | QuantKind::SubChannel(_))
}

fn partial_with(ty: &Type, scalar: fn(&Type) -> Result<Scalar, Refusal>) -> Result<PartialType, Refusal> {
    let tensor = ty.as_tensor().ok_or_else(|| format!("expected a tensor, found {ty}"))?;
    let partial =
        PartialType { shape: tensor.shape.as_deref().map(Into::into), element: scalar(&tensor.element)? };
    partial.check_limits()?;
    Ok(partial)
}

pub fn element_type(scalar: Scalar) -> Type {
    match scalar {
        Scalar::F16 => Type::Float(FloatType::F16),
        Scalar::F32 => Type::Float(FloatType::F32),
        Scalar::F64 => Type::Float(FloatType::F64),
        Scalar::U8 | Scalar::U16 => Type::Integer { bits: scalar.bits(), signedness: Signedness::Unsigned },
        _ => Type::signless(scalar.bits()),
    }
}

pub fn tensor_type(ty: &TensorType) -> Type {
    Type::tensor(Some(ty.shape.iter().copied().map(Some).collect()), element_type(ty.element))
}

/// A dense attribute's elements. They take the signedness of `wanted`, since quantized constants are signless.
pub(crate) fn tensor_of(attribute: &Attribute, wanted: Option<Scalar>) -> Result<Tensor, Refusal> {
    let dense = as_dense(attribute)?;
    let partial = stored_partial_of(&dense.ty)?;
    let mut ty = partial.to_static().ok_or_else(|| format!("must have a static shape, found {partial}"))?;
    if let Some(wanted) = wanted.filter(|&wanted| wanted.signed() == ty.element.signed()) {
        ty.element = wanted;
    }
    if ![ty.element.bytes(), ty.bytes()].contains(&dense.bytes.len()) {
        return Err(format!("has {} bytes, but {ty} takes {}", dense.bytes.len(), ty.bytes()).into());
    }
    if (ty.element, wanted) == (Scalar::I4, Some(Scalar::U8)) {
        let nibbles: Vec<u8> = dense.bytes.iter().map(|byte| byte & 0xf).collect();
        return Ok(Tensor::from_bytes(ty.with_element(Scalar::U8), nibbles));
    }
    Ok(Tensor::from_bytes(ty, dense.bytes.clone()))
}

pub(crate) fn dense_of(tensor: &Tensor) -> Attribute {
    Attribute::Dense(Dense { ty: tensor_type(tensor.ty()), bytes: tensor.stored_bytes().clone() })
}

/// The elements of a `dense<[..]> : tensor<Nxindex>`.
pub(crate) fn indices_of(attribute: &Attribute) -> Result<Offsets, Refusal> {
    let dense = as_dense(attribute)?;
    let count = match dense.ty.as_tensor().map(|tensor| (tensor.shape.as_deref(), &tensor.element)) {
        Some((Some(&[Some(count)]), Type::Index)) if count <= 2 * MAX_RANK => count,
        _ => {
            return Err(format!(
                "must be a tensor<Nxindex> with N at most {}, found {}",
                2 * MAX_RANK,
                dense.ty
            )
            .into());
        }
    };
    let (stored, _) = dense.bytes.as_chunks();
    Ok(stored.iter().copied().map(i64::from_le_bytes).cycle().take(count).collect())
}

pub(crate) fn dense_indices(values: &[i64]) -> Attribute {
    let bytes = Arc::new(values.iter().flat_map(|value| value.to_le_bytes()).collect());
    Attribute::Dense(Dense { ty: Type::tensor(Some(vec![Some(values.len())]), Type::Index), bytes })
}

fn as_dense(attribute: &Attribute) -> Result<&Dense, Refusal> {
    attribute.as_dense().ok_or_else(|| match attribute {
        Attribute::Resource(resource) if resource.blob.is_none() => Refusal::Unsupported(ELIDED.into()),
        Attribute::Resource(resource) => {
            Refusal::Unsupported(format!("constants of {} are not supported", resource.ty))
        }
        _ => Refusal::Invalid("must be a dense constant".into()),
    })
}

const ELIDED: &str = "the constant's values were elided from the text; print the model again without \
    --mlir-elide-elementsattrs-if-larger and --mlir-elide-resource-strings-if-larger";
