//! The tensors and shapes that a graph declares, and their data.

use std::sync::Arc;

use tosaka_ir::module::{Attribute, Dense, ElementFormat, FloatType, Operation, Type};

use super::schema;
use crate::binary::string;
use crate::flatbuffer::{Result, Table};
use crate::limits::RANK;

pub(super) const INT64: u32 = 17;

pub(super) struct Declaration<'a> {
    pub ty: Type,
    /// Empty unless it is a constant, or a variable with a first value.
    pub data: &'a [u8],
    /// The name of the variable that it stands for.
    pub variable: Option<String>,
}

impl<'a> Declaration<'a> {
    pub fn tensor(table: Table<'a>) -> Result<Self> {
        let extents = table.numbers::<i32>(schema::tensor::SHAPE)?;
        if extents.len() > RANK || extents.iter().any(|&extent| extent < -1) {
            return Err(format!("its shape must have at most {RANK} extents, and none below -1"));
        }
        if table.number(schema::tensor::SCALE_TYPE, 0u32)? != 0 {
            return Err("block scales are not in TOSA 1.0".into());
        }
        let shape: Vec<_> = extents.into_iter().map(|extent| usize::try_from(extent).ok()).collect();
        let ty = match (element_type(table.number(schema::tensor::TYPE, 0)?)?, &shape[..]) {
            (Type::Index, &[Some(rank)]) => Type::Shape(rank),
            (element, _) => {
                Type::tensor((!table.number(schema::tensor::IS_UNRANKED, false)?).then_some(shape), element)
            }
        };
        let data = match table.number(schema::tensor::OFFSET, 0u64)? {
            0 | 1 => table.bytes(schema::tensor::DATA)?,
            offset => table.file().range(offset, table.number(schema::tensor::SIZE, 0)?)?,
        };
        let variable = match table.string(schema::tensor::VARIABLE_NAME)? {
            _ if !table.number(schema::tensor::VARIABLE, false)? => None,
            name if name.is_empty() => Some(table.string(schema::NAME)?),
            name => Some(name),
        };
        Ok(Self { ty, data, variable })
    }

    pub fn shape(table: Table<'a>) -> Result<Self> {
        let ty = Type::Shape(table.number(schema::shape::RANK, 0u32)? as usize);
        Ok(Self { ty, data: table.bytes(schema::shape::DATA)?, variable: None })
    }

    /// The `tosa.const` or `tosa.const_shape` of its data, still without a result.
    pub fn constant(&self) -> Result<Operation> {
        let (name, ty) = match &self.ty {
            Type::Shape(rank) => ("tosa.const_shape", indices(*rank)),
            ty => ("tosa.const", ty.clone()),
        };
        let attributes = [("values".into(), dense(ty, self.data)?)].into();
        Ok(Operation { name: name.into(), attributes, ..Default::default() })
    }

    pub fn variable(&self, name: &str) -> Result<Operation> {
        let ranked = self.ty.as_tensor().and_then(|tensor| Some((tensor.shape.as_ref()?, &tensor.element)));
        let (shape, element) = ranked.ok_or("a variable must be a tensor of known rank")?;
        let attributes = [
            ("sym_name".into(), string(name)),
            ("type".into(), Attribute::Type(element.clone())),
            ("var_shape".into(), crate::mlir::variable_shape(shape)),
        ];
        let mut operation =
            Operation { name: "tosa.variable".into(), attributes: attributes.into(), ..Default::default() };
        if !self.data.is_empty() {
            operation.attributes.insert("initial_value".into(), dense(self.ty.clone(), self.data)?);
        }
        Ok(operation)
    }
}

pub(super) fn element_type(code: u32) -> Result<Type> {
    Ok(match code {
        1..=6 => Type::signless([1, 4, 8, 16, 32, 48][code as usize - 1]),
        7 => Type::Float(FloatType::F32),
        8 => Type::Float(FloatType::F16),
        9 => Type::Float(FloatType::Bf16),
        10 => Type::Index,
        11 => Type::Other("f8E4M3FN".into()),
        12 => Type::Other("f8E5M2".into()),
        INT64 => Type::signless(64),
        _ => return Err(format!("the element type with code {code} is not in TOSA 1.0")),
    })
}

fn indices(count: usize) -> Type {
    Type::tensor(Some(vec![Some(count)]), Type::Index)
}

/// The file holds a `bool` in a byte, two `i4` in one with the first in its low half, and an `i48` in six.
pub(super) fn packed_size(format: ElementFormat, count: usize) -> usize {
    if format.bits() == 4 { count.div_ceil(2) } else { count.saturating_mul(format.hex_bytes()) }
}

fn dense(ty: Type, data: &[u8]) -> Result<Attribute> {
    let open = || format!("a constant of type {ty} is not supported");
    let tensor = ty.as_tensor().ok_or_else(open)?;
    let format = ElementFormat::of(&tensor.element).ok_or_else(open)?;
    let mut extents = tensor.shape.as_ref().ok_or_else(open)?.iter();
    let count =
        extents.try_fold(1usize, |count, &extent| Some(count.saturating_mul(extent?))).ok_or_else(open)?;
    let size = packed_size(format, count);
    // Writers pad with zeros, and ExecuTorch stores a zero for each channel in a zero point of one element.
    let Some((data, _)) = data.split_at_checked(size).filter(|(_, rest)| rest.iter().all(|&byte| byte == 0))
    else {
        return Err(format!("it has {} bytes of data, but {ty} takes {size}", data.len()));
    };
    let mut bytes = Vec::with_capacity(count * format.bytes());
    let mut push = |element: &[u8]| format.write(format.read(element), &mut bytes);
    match format.bits() {
        1 => data.iter().for_each(|&byte| push(&[u8::from(byte != 0)])),
        4 => data.iter().flat_map(|&pair| [pair, pair >> 4]).take(count).for_each(|half| push(&[half])),
        48 => data.chunks(format.hex_bytes()).for_each(push),
        _ => bytes.extend(data),
    }
    Ok(Attribute::Dense(Dense { ty, bytes: Arc::new(bytes) }))
}
