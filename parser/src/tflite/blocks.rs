//! Weights with a scale for each block of a row. Those scales are another tensor of the file.

use std::sync::Arc;

use tosaka_ir::module::{ElementFormat, FloatType, QuantKind, QuantType, Signedness, SubChannel, Type};

use super::constants::Buffers;
use super::entry;
use super::schema::{blockwise, quantization, tensor};
use super::types::{Declaration, element_type, positive_scales};
use crate::flatbuffer::{Result, Table};

pub(super) const DETAILS_TAG: u8 = 2;

/// The element type of the constant `table`, if it is quantized so.
pub(super) fn element(
    table: Table,
    declared: &Declaration,
    tensors: &[Table],
    buffers: &Buffers,
) -> Result<Option<Type>> {
    let Some(parameters) = table.table(tensor::QUANTIZATION)? else { return Ok(None) };
    if parameters.number(quantization::DETAILS_TAG, 0_u8)? != DETAILS_TAG {
        return Ok(None);
    }
    let details = parameters.table(quantization::DETAILS)?.ok_or("its blocks are not described")?;
    let &Type::Integer { bits: bits @ 2..=8, signedness: Signedness::Signless } = &declared.storage else {
        return Err(format!("blocks of {} are not supported", declared.storage));
    };
    let mut shape: Vec<usize> = declared.shape.iter().flatten().copied().collect();
    let mut sizes: Vec<i32> = details.numbers(blockwise::SHAPE)?;
    if sizes.is_empty() {
        sizes.resize(shape.len().saturating_sub(1), 1);
        sizes.push(details.number(blockwise::SIZE, 0)?);
    }
    let divides = |(&size, extent): (&i32, &usize)| size > 0 && extent.is_multiple_of(size as usize);
    if sizes.len() != shape.len() || !sizes.iter().zip(&shape).all(divides) {
        return Err(format!("blocks of {sizes:?} do not divide its shape {shape:?}"));
    }
    let blocks: Vec<(usize, usize)> = sizes.iter().map(|&size| size as usize).enumerate().collect();
    blocks.iter().for_each(|&(axis, size)| shape[axis] /= size);

    let count: usize = shape.iter().product();
    let numbers = |index: i32, what: &str| -> Result<Vec<f64>> {
        let listed = *entry(tensors, index, "tensor")?;
        let (format, data) =
            (ElementFormat::of(&element_type(listed.number(tensor::TYPE, 0)?)?), buffers.of(listed)?);
        let format = format
            .filter(|format| format.fills_its_bytes() && data.len() == count * format.bits() as usize / 8);
        let format = format.ok_or_else(|| format!("its {what} must be {count} constant numbers"))?;
        table.file().spend(count * size_of::<f64>())?;
        let number = |bytes| match format {
            ElementFormat::Float(float) => float.decode(format.read(bytes)),
            _ => format.read(bytes) as i64 as f64,
        };
        Ok(data.chunks(format.bits() as usize / 8).map(number).collect())
    };
    let scales = numbers(details.number(blockwise::SCALES, 0)?, "scales")?;
    let scales = positive_scales(scales.into_iter().map(|scale| scale as f32))?;
    // As in the kernels, the zero points are 0.
    if let index @ 1.. = details.number(blockwise::ZERO_POINTS, 0)?
        && numbers(index, "zero points")?.iter().any(|&zero| zero != 0.0)
    {
        return Err("blocks with zero points are not supported".into());
    }
    let kind = QuantKind::SubChannel(SubChannel { blocks, shape, zero_points: vec![0; count], scales });
    let (range, expressed) = (QuantType::full_range(true, bits), Some(FloatType::F32));
    Ok(Some(Type::Quant(Arc::new(QuantType { signed: true, bits, range, expressed, kind }))))
}
