//! Types, constants and attributes.

use std::sync::Arc;

use tosaka_ir::Number;
use tosaka_ir::limits::{MAX_ELEMENTS, MAX_RANK};
use tosaka_ir::module::{Attribute, Dense, FloatType, Type, onnx_element};

use super::Result;
use super::schema::{self, kind};
use crate::binary::DataFiles;

/// What a file need not say of its inner tensors, and the legalization finds out.
pub(super) fn unknown_type() -> Type {
    Type::tensor(None, onnx_element(0))
}

pub(super) fn declared_type(info: &schema::ValueInfo) -> Type {
    let Some(tensor) = info.tensor() else {
        return if info.ty.is_some() { Type::Other("!onnx.collection".into()) } else { unknown_type() };
    };
    // Exporters write an open extent as a name, as nothing or as -1.
    let extent = |dim: &schema::Dim| usize::try_from(dim.extent).ok().filter(|&extent| extent > 0);
    let shape = tensor.shape.as_ref().filter(|shape| shape.dims.len() <= MAX_RANK);
    let shape = shape.map(|shape| shape.dims.iter().map(extent).collect());
    Type::tensor(shape, onnx_element(tensor.element.into()))
}

pub(super) fn constant(tensor: &schema::Tensor, data: &mut dyn DataFiles) -> Result<Dense> {
    let element = onnx_element(tensor.element.into());
    let bits = match element {
        Type::Integer { bits: 1, .. } => 8,
        Type::Integer { bits, .. } => bits as usize,
        Type::Float(FloatType::F16 | FloatType::Bf16) => 16,
        Type::Float(FloatType::F32) => 32,
        Type::Float(FloatType::F64) => 64,
        _ => return Err(format!("the element type {element} is not supported")),
    };
    let shape: Option<Vec<usize>> = tensor.shape.iter().map(|&extent| usize::try_from(extent).ok()).collect();
    let shape = shape.filter(|shape| shape.len() <= MAX_RANK);
    let shape =
        shape.ok_or_else(|| format!("its shape must have at most {MAX_RANK} extents, and none negative"))?;
    let count = shape.iter().fold(1, |count: usize, &extent| count.saturating_mul(extent));
    if count > MAX_ELEMENTS {
        return Err(format!("it has more elements than the limit of {MAX_ELEMENTS}"));
    }
    let ty = Type::tensor(Some(shape.into_iter().map(Some).collect()), element.clone());
    let size = count.saturating_mul(bits).div_ceil(8);
    let mut bytes =
        if tensor.is_external { external(tensor, size, data)? } else { stored(tensor, bits.div_ceil(8)) };
    if bytes.len() != size {
        return Err(format!("it has {} bytes, but {ty} takes {size}", bytes.len()));
    }
    if bits == 4 {
        let is_signed = element == Type::signless(4);
        let widen = |high: u8| if is_signed { (high as i8 >> 4) as u8 } else { high >> 4 };
        bytes = bytes.iter().flat_map(|&pair| [pair << 4, pair].map(widen)).take(count).collect();
    } else if element == Type::signless(1) {
        bytes.iter_mut().for_each(|byte| *byte = u8::from(*byte != 0));
    }
    Ok(Dense { ty, bytes: Arc::new(bytes) })
}

/// The bytes of whichever field holds them, where a number gives `width` of them.
fn stored(tensor: &schema::Tensor, width: usize) -> Vec<u8> {
    let floats =
        tensor.floats.iter().map(|x| x.to_bits().into()).chain(tensor.doubles.iter().map(|x| x.to_bits()));
    let ints = tensor.ints.iter().map(|&x| x as u64).chain(tensor.longs.iter().map(|&x| x as u64));
    let numbers = floats.chain(ints).chain(tensor.unsigned.iter().copied());
    let mut bytes = tensor.raw.clone();
    bytes.extend(numbers.flat_map(|bits| bits.to_le_bytes().into_iter().take(width)));
    bytes
}

fn external(tensor: &schema::Tensor, size: usize, data: &mut dyn DataFiles) -> Result<Vec<u8>> {
    let entry = |key| tensor.external.iter().find(|entry| entry.key == key).map(|entry| &entry.value);
    let number = |key| {
        let parsed = entry(key).map(|text| text.parse::<u64>()).transpose();
        parsed.map_err(|_| format!("the {key} of its external data is not a number"))
    };
    if let Some(length) = number("length")?.filter(|&length| length != size as u64) {
        return Err(format!("its external data has {length} bytes, but its type takes {size}"));
    }
    data.read(
        entry("location").ok_or("its external data has no location")?,
        number("offset")?.unwrap_or(0),
        size,
    )
}

/// Any attribute but a graph.
pub(super) fn attribute(attribute: &schema::Attribute, data: &mut dyn DataFiles) -> Result<Attribute> {
    let (int, float) = (Type::signless(64), Type::Float(FloatType::F32));
    Ok(match attribute.kind {
        kind::FLOAT => Attribute::Float(attribute.float.into(), float),
        kind::INT => Attribute::Integer(attribute.int.into(), int),
        kind::TEXT => Attribute::String(attribute.text.clone()),
        kind::TENSOR => {
            Attribute::Dense(constant(attribute.tensor.as_ref().ok_or("it has no tensor")?, data)?)
        }
        kind::FLOATS => {
            Attribute::Array(float, attribute.floats.iter().map(|&x| Number::float(x.into())).collect())
        }
        kind::INTS => Attribute::Array(int, attribute.ints.iter().copied().map(Number::Int).collect()),
        kind::TEXTS => Attribute::List(attribute.texts.iter().cloned().map(Attribute::String).collect()),
        // No supported operator has any other kind, and the legalization says so along with the rest.
        _ => Attribute::Unit,
    })
}
