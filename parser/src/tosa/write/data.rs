//! Tensors, with their types and data.

use std::sync::Arc;

use tosaka_ir::module::{Attribute, Dense, ElementFormat, Signedness, TensorType, Type};

use super::{Stored, Writer, Written};
use crate::tosa::schema;
use crate::tosa::tensors::{INT64, element_type, packed_size};

impl Writer<'_> {
    pub fn tensor(
        &mut self,
        name: &str,
        ty: &Type,
        data: &[u8],
        is_variable: bool,
    ) -> Result<Written, String> {
        let code = type_code(&tensor_type(ty).element)?;
        self.needs_draft |= code == INT64;
        self.reserve(data.len())?;
        let mut fields = vec![
            (schema::NAME, self.string(name)),
            (schema::tensor::SHAPE, self.integers(extents(ty).map(|extent| extent as i64))?),
            (schema::tensor::TYPE, Stored::Word(code)),
            (schema::tensor::DATA, self.data(data)),
        ];
        if is_variable {
            fields.push((schema::tensor::VARIABLE, Stored::Byte(1)));
            fields.push((schema::tensor::VARIABLE_NAME, self.string(name)));
        }
        Ok(self.table(&fields))
    }

    /// Every element of a constant, even of a splat, as the file holds them.
    pub fn packed(&self, constant: &Attribute) -> Result<Vec<u8>, String> {
        let dense = constant.as_dense().expect("a program's constants have their values");
        let (format, count) = (format(&dense.ty), extents(&dense.ty).product());
        self.reserve(packed_size(format, count))?;
        let elements = dense.bytes.chunks(format.bytes()).cycle().take(count);
        let bytes = elements.flat_map(|element| &element[..format.hex_bytes()]).copied();
        if format.bits() != 4 {
            return Ok(bytes.collect());
        }
        let pair = |halves: &[u8]| halves.iter().rfold(0, |high, half| high << 4 | half & 0xF);
        Ok(bytes.collect::<Vec<_>>().chunks(2).map(pair).collect())
    }
}

pub(super) fn zeros(ty: &Type) -> Attribute {
    Attribute::Dense(Dense { ty: ty.clone(), bytes: Arc::new(vec![0; format(ty).bytes()]) })
}

/// The file has only signless integers. A rescale's attributes say which of its sides are unsigned.
pub(super) fn type_code(element: &Type) -> Result<u32, String> {
    let signless = match *element {
        Type::Integer { bits, .. } => &Type::signless(bits),
        _ => element,
    };
    let code = (1..=INT64).find(|&code| element_type(code).as_ref() == Ok(signless));
    code.ok_or_else(|| format!("TOSA has no type {element}"))
}

/// Fails if the cast would give other bits once its types are signless.
pub(super) fn check_cast(from: &Type, to: &Type) -> Result<(), String> {
    let is_unsigned =
        |format| matches!(format, ElementFormat::Integer { signedness: Signedness::Unsigned, .. });
    let depends_on_sign = match (format(from), format(to)) {
        (ElementFormat::Float(_), other) | (other, ElementFormat::Float(_)) => is_unsigned(other),
        (from, to) => is_unsigned(from) && to.bits() > from.bits(),
    };
    if depends_on_sign {
        return Err(format!(
            "TOSA has no cast from {} to {}",
            tensor_type(from).element,
            tensor_type(to).element
        ));
    }
    Ok(())
}

fn tensor_type(ty: &Type) -> &TensorType {
    ty.as_tensor().expect("a program's values are tensors")
}

fn extents(ty: &Type) -> impl Iterator<Item = usize> {
    tensor_type(ty).shape.iter().flatten().flatten().copied()
}

fn format(ty: &Type) -> ElementFormat {
    ElementFormat::of(&tensor_type(ty).element).expect("a program's elements are numbers")
}
