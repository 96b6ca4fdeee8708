//! The data of constant and variable tensors.

use std::cell::OnceCell;
use std::sync::Arc;

use tosaka_ir::module::{Attribute, Dense, ElementFormat, QuantKind, Resource, Type};

use super::schema::{buffer, tensor};
use super::types::Declaration;
use super::{entry, sparse};
use crate::flatbuffer::{Result, Table};

/// Each buffer is copied once, however many tensors share it.
pub(super) struct Buffers<'a>(Vec<(Table<'a>, OnceCell<Arc<Vec<u8>>>)>);

impl<'a> Buffers<'a> {
    pub fn new(tables: Vec<Table<'a>>) -> Self {
        Self(tables.into_iter().map(|table| (table, OnceCell::new())).collect())
    }

    /// Empty if the tensor has no data.
    pub fn of(&self, tensor: Table) -> Result<Arc<Vec<u8>>> {
        if tensor.number(tensor::EXTERNAL_BUFFER, 0_u32)? != 0 {
            return Err("its data is in another file, which is not supported".into());
        }
        self.get(tensor.number(tensor::BUFFER, 0_u32)?)
    }

    pub fn get(&self, index: u32) -> Result<Arc<Vec<u8>>> {
        if index == 0 && self.0.is_empty() {
            return Ok(Arc::default());
        }
        let (table, copy) = entry(&self.0, index, "buffer")?;
        if let Some(copy) = copy.get() {
            return Ok(copy.clone());
        }
        let bytes = match table.number(buffer::OFFSET, 0_u64)? {
            // 1 is the placeholder of a converter that has yet to place the data.
            0 | 1 => table.bytes(buffer::DATA),
            offset => table.file().range(offset, table.number(buffer::SIZE, 0)?),
        };
        let bytes = bytes.map_err(|why| format!("buffer {index}: {why}"))?;
        Ok(copy.get_or_init(|| Arc::new(bytes.into())).clone())
    }
}

/// The `value` of a constant.
pub(super) fn value(table: Table, declared: &Declaration, mut data: Arc<Vec<u8>>) -> Result<Attribute> {
    let (ty, count) = stored_type(declared)?;
    let Some(format) = ElementFormat::of(&declared.storage) else { return Ok(elided(ty)) };
    let places = table.table(tensor::SPARSITY)?.map(|sparsity| sparse::places(sparsity, &declared.shape));
    let places = places.transpose().map_err(|why| format!("its sparse form is corrupt: {why}"))?;
    let stored = places.as_ref().map_or(count, Vec::len);
    let bits = if format == ElementFormat::BOOL { 8 } else { format.bits() as usize };
    let size = (stored as u64 * bits as u64).div_ceil(8);
    if data.len() as u64 != size {
        return Err(format!("its buffer has {} bytes, but {ty} takes {size}", data.len()));
    }
    if !format.fills_its_bytes() {
        table.file().spend(stored)?;
        // Narrow integers are packed from the low bits of each byte up.
        let element = |index: usize| match data[index * bits / 8] >> (index * bits % 8) {
            byte if format == ElementFormat::BOOL => u8::from(byte != 0),
            byte => format.read(&[byte]) as u8,
        };
        data = Arc::new((0..stored).map(element).collect());
    }
    if let Some(places) = places {
        let width = bits.div_ceil(8);
        table.file().spend(count.saturating_mul(width))?;
        let mut dense = vec![0; count * width];
        for (place, element) in places.into_iter().zip(data.chunks(width)) {
            dense[place * width..][..width].copy_from_slice(element);
        }
        data = Arc::new(dense);
    }
    Ok(Attribute::Dense(Dense { ty, bytes: data }))
}

/// What a variable holds after a reset: the zero point if it has 8 signed bits, and otherwise zeros.
pub(super) fn reset_value(declared: &Declaration) -> Result<Attribute> {
    let (ty, count) = stored_type(declared)?;
    let Some(format) = ElementFormat::of(&declared.storage) else { return Ok(elided(ty)) };
    let zero = match &declared.element {
        Type::Quant(quant) if quant.signed && quant.bits == 8 => match &quant.kind {
            QuantKind::Uniform(quantization) => quantization.zero_points[0],
            _ => 0,
        },
        _ => 0,
    };
    let mut bytes = Vec::new();
    if count > 0 {
        format.write(zero as u64, &mut bytes);
    }
    Ok(Attribute::Dense(Dense { ty, bytes: Arc::new(bytes) }))
}

fn stored_type(declared: &Declaration) -> Result<(Type, usize)> {
    let count = declared.shape.iter().copied().product::<Option<usize>>();
    let count = count.ok_or("it holds data, but its shape is open")?;
    Ok((Type::tensor(Some(declared.shape.clone()), declared.storage.clone()), count))
}

/// Stands for strings and the like, which are refused by their type together with the operators that use them.
fn elided(ty: Type) -> Attribute {
    Attribute::Resource(Box::new(Resource { key: "__elided__".into(), ty, blob: None, elements: None }))
}
