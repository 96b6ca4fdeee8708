//! A tensor's shape, element type and quantization.

use std::sync::Arc;

use tosaka_ir::Quantization;
use tosaka_ir::limits::{MAX_ELEMENTS, MAX_RANK};
use tosaka_ir::module::{Dim, FloatType, QuantKind, QuantType, Signedness, TFLITE_ZERO_SCALE, Type};

use super::blocks;
use super::schema::{quantization, tensor};
use crate::flatbuffer::{Result, Table};

const RESOURCE: &str = "!tf_type.resource";

/// What a file says of one tensor, apart from its data.
pub(super) struct Declaration {
    /// The extents that it had at conversion. A constant has exactly these.
    pub shape: Vec<Dim>,
    /// The extents that it may have, or `None` if even the rank is open.
    pub signature: Option<Vec<Dim>>,
    pub storage: Type,
    /// The storage type, with the quantization if there is any.
    pub element: Type,
}

impl Declaration {
    pub fn read(table: Table, has_data: bool) -> Result<Self> {
        let storage = element_type(table.number(tensor::TYPE, 0)?)?;
        // A handle's shape says nothing, and differs between the subgraphs that pass it on.
        if storage == Type::Other(RESOURCE.into()) {
            return Ok(Self {
                shape: Vec::new(),
                signature: Some(Vec::new()),
                element: storage.clone(),
                storage,
            });
        }
        let shape = extents(&table.numbers(tensor::SHAPE)?)?;
        let signature = match extents(&table.numbers(tensor::SHAPE_SIGNATURE)?)? {
            // Files from before `has_rank` do not tell a scalar from a tensor of unknown shape.
            _ if shape.is_empty() && !table.number(tensor::HAS_RANK, false)? => None,
            signature if signature.len() == shape.len() => Some(signature),
            _ => Some(shape.clone()),
        };
        let quantized = match table.table(tensor::QUANTIZATION)? {
            Some(parameters) => quantized_type(parameters, &storage, &shape, has_data)?,
            None => None,
        };
        Ok(Self { shape, signature, element: quantized.unwrap_or_else(|| storage.clone()), storage })
    }

    pub fn ty(&self) -> Type {
        Type::tensor(self.signature.clone(), self.element.clone())
    }
}

pub(super) fn element_type(code: u8) -> Result<Type> {
    let unsigned = |bits| Type::Integer { bits, signedness: Signedness::Unsigned };
    let other = |text: &str| Type::Other(text.into());
    Ok(match code {
        0 => Type::Float(FloatType::F32),
        1 => Type::Float(FloatType::F16),
        2 => Type::signless(32),
        3 => unsigned(8),
        4 => Type::signless(64),
        5 => other("!tf_type.string"),
        6 => Type::signless(1),
        7 => Type::signless(16),
        8 => other("complex<f32>"),
        9 => Type::signless(8),
        10 => Type::Float(FloatType::F64),
        11 => other("complex<f64>"),
        12 => unsigned(64),
        13 => other(RESOURCE),
        14 => other("!tf_type.variant"),
        15 => unsigned(32),
        16 => unsigned(16),
        17 => Type::signless(4),
        18 => Type::Float(FloatType::Bf16),
        19 => Type::signless(2),
        20 => unsigned(4),
        21 => other("f8E4M3FN"),
        22 => other("f8E5M2"),
        _ => return Err(format!("the element type {code} is unknown")),
    })
}

/// -1 is an extent that is left open.
fn extents(numbers: &[i32]) -> Result<Vec<Dim>> {
    if numbers.len() > MAX_RANK {
        return Err(format!("its rank of {} is above the limit of {MAX_RANK}", numbers.len()));
    }
    if numbers.iter().any(|&extent| extent < -1) {
        return Err(format!("its shape {numbers:?} has a negative extent"));
    }
    let dims: Vec<_> = numbers.iter().map(|&extent| usize::try_from(extent).ok()).collect();
    if dims.iter().flatten().fold(1_usize, |count, &extent| count.saturating_mul(extent.max(1)))
        > MAX_ELEMENTS
    {
        return Err(format!("its shape {numbers:?} has more elements than the limit of {MAX_ELEMENTS}"));
    }
    Ok(dims)
}

/// `None` where the parameters mean nothing to a runtime, as on a float tensor or with only `min` and `max`.
fn quantized_type(table: Table, storage: &Type, shape: &[Dim], has_data: bool) -> Result<Option<Type>> {
    let &Type::Integer { bits: bits @ 2..=32, signedness } = storage else { return Ok(None) };
    if ![0, blocks::DETAILS_TAG].contains(&table.number(quantization::DETAILS_TAG, 0_u8)?) {
        return Err("it is quantized by a custom scheme, which is not supported".into());
    }
    let scales: Vec<f32> = table.numbers(quantization::SCALES)?;
    // No kernel reads the scale of a bias, so converters leave zeros there. Some write zeros for a plain integer too.
    let is_plain = || {
        Ok::<_, String>(
            !has_data && table.numbers::<i64>(quantization::ZERO_POINTS)?.iter().all(|&zero| zero == 0),
        )
    };
    if scales.is_empty() || (bits == 32 && scales.contains(&0.0)) || (scales == [0.0] && is_plain()?) {
        return Ok(None);
    }
    let scales = positive_scales(scales.into_iter())?;
    let count = scales.len();
    let zero_points = match table.numbers::<i64>(quantization::ZERO_POINTS)? {
        each if each.len() == count => each,
        shared if shared.len() <= 1 => vec![shared.first().copied().unwrap_or(0); count],
        other => return Err(format!("it has {count} scales, but {} zero points", other.len())),
    };
    let signed = signedness != Signedness::Unsigned;
    let range = QuantType::full_range(signed, bits);
    if let Some(zero) = zero_points.iter().find(|zero| !(range.0..=range.1).contains(zero)) {
        return Err(format!("its zero point {zero} is outside the range of {storage}"));
    }
    let axis = (count > 1).then(|| channel_axis(table, shape, count)).transpose()?;
    let kind = QuantKind::Uniform(Quantization { scales, zero_points, axis });
    Ok(Some(Type::Quant(Arc::new(QuantType { signed, bits, range, expressed: Some(FloatType::F32), kind }))))
}

pub(super) fn positive_scales(scales: impl Iterator<Item = f32>) -> Result<Vec<f64>> {
    let positive = |scale: f32| match scale {
        0.0 => Ok(TFLITE_ZERO_SCALE),
        _ if scale > 0.0 && scale.is_finite() => Ok(scale.into()),
        _ => Err(format!("a scale must be positive and finite, found {scale}")),
    };
    scales.map(positive).collect()
}

fn channel_axis(table: Table, shape: &[Dim], count: usize) -> Result<usize> {
    // Early converters gave a depthwise convolution's bias the axis of its weights.
    let axis = if shape.len() == 1 { 0 } else { table.number(quantization::AXIS, 0_i32)? };
    match usize::try_from(axis).ok().and_then(|axis| Some((axis, *shape.get(axis)?))) {
        Some((_, Some(extent))) if extent != count => {
            Err(format!("it has {count} scales for axis {axis}, whose extent is {extent}"))
        }
        Some((axis, _)) => Ok(axis),
        None => Err(format!("its quantized axis {axis} is out of range for rank {}", shape.len())),
    }
}
