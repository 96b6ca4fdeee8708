//! Parameters that text holds as operands, which TOSA requires to be constant.

use std::sync::Arc;

use super::Offsets;
use super::attributes::non_negative;
use super::codec::{Codec, Constant, Reader, Refusal, Site};
use crate::limits::MAX_CHANNELS;
use crate::{Number, Scalar, Shape, Tensor, TensorType};

/// Where a constant operand gets its element type from.
#[derive(Clone, Copy)]
pub(super) enum Like {
    Operand(usize),
    Result,
    Shift,
    Multiplier,
}

/// A tensor of one element.
pub(super) struct Element(pub Like);

/// A zero point whose bits are read as unsigned when the named attribute is true.
pub(super) struct ZeroPoint(pub Like, pub &'static str);

/// A tensor of rank 1, with one element or one for each channel.
pub(super) struct PerChannel(pub Like);

/// A `!tosa.shape`.
pub(super) struct ShapeOperand;

impl Like {
    fn scalar(self, site: &Site) -> Scalar {
        match self {
            Self::Operand(index) => site.operands[index],
            Self::Result => site.result.unwrap_or(site.operands[0]),
            Self::Shift => Scalar::I8,
            Self::Multiplier if site.is_set("scale32") => Scalar::I32,
            Self::Multiplier => Scalar::I16,
        }
    }

    /// The next operand, which may differ from the expected element type in signedness alone.
    fn read(self, name: &str, reader: &mut Reader) -> Result<Tensor, Refusal> {
        let expected = self.scalar(&reader.site);
        match next_constant(name, reader)? {
            Constant::Tensor(tensor) if tensor.element().signed() == expected.signed() => Ok(tensor),
            Constant::Tensor(tensor) => {
                Err(format!("{name} must have element type {expected}, found {}", tensor.element()).into())
            }
            Constant::Shape(_) => {
                Err(format!("{name} must be a tensor of {expected}, found a !tosa.shape").into())
            }
        }
    }
}

impl Codec<Number> for Element {
    const IS_OPERAND: bool = true;

    fn read(&self, name: &str, reader: &mut Reader) -> Result<Number, Refusal> {
        let tensor = self.0.read(name, reader)?;
        if tensor.ty().count() != 1 {
            return Err(format!("{name} must have one element, found {}", tensor.ty()).into());
        }
        Ok(match tensor.get(0) {
            Number::Int(value) => Number::Int(self.0.scalar(&reader.site).wrap(value)),
            float => float,
        })
    }

    fn operand(&self, value: &Number, site: &Site) -> Option<Constant> {
        Some(single(self.0.scalar(site), *value))
    }
}

impl Codec<i64> for Element {
    const IS_OPERAND: bool = true;

    fn read(&self, name: &str, reader: &mut Reader) -> Result<i64, Refusal> {
        match self.read(name, reader)? {
            Number::Int(value) => Ok(value),
            float if float.to_f64() == 0.0 => Ok(0),
            float => Err(format!("zero point {name} must be 0 for floats, found {float}").into()),
        }
    }

    fn operand(&self, value: &i64, site: &Site) -> Option<Constant> {
        self.operand(&Number::Int(*value), site)
    }
}

impl Codec<i64> for ZeroPoint {
    const IS_OPERAND: bool = true;

    fn read(&self, name: &str, reader: &mut Reader) -> Result<i64, Refusal> {
        let value: i64 = Element(self.0).read(name, reader)?;
        let mask = u64::MAX >> (64 - self.0.scalar(&reader.site).bits());
        Ok(if reader.site.is_set(self.1) { value & mask as i64 } else { value })
    }

    fn operand(&self, value: &i64, site: &Site) -> Option<Constant> {
        Some(single(self.0.scalar(site).signed(), Number::Int(*value)))
    }
}

impl Codec<Arc<[i64]>> for PerChannel {
    const IS_OPERAND: bool = true;

    fn read(&self, name: &str, reader: &mut Reader) -> Result<Arc<[i64]>, Refusal> {
        let tensor = self.0.read(name, reader)?;
        match tensor.shape() {
            &[count] if count <= MAX_CHANNELS => Ok(tensor.ints().collect()),
            [count] => Err(format!("{name} has {count} elements, above the limit of {MAX_CHANNELS}").into()),
            _ => Err(format!("{name} must have rank 1, found {}", tensor.ty()).into()),
        }
    }

    fn operand(&self, values: &Arc<[i64]>, site: &Site) -> Option<Constant> {
        let ty = TensorType::new(&[values.len()], self.0.scalar(site));
        Some(Constant::Tensor(Tensor::from_ints(ty, values.iter().copied())))
    }
}

impl Codec<Offsets> for ShapeOperand {
    const IS_OPERAND: bool = true;

    fn read(&self, name: &str, reader: &mut Reader) -> Result<Offsets, Refusal> {
        match next_constant(name, reader)? {
            Constant::Shape(values) => Ok(values),
            Constant::Tensor(tensor) => {
                Err(format!("{name} must be a !tosa.shape, found {}", tensor.ty()).into())
            }
        }
    }

    fn operand(&self, values: &Offsets, _: &Site) -> Option<Constant> {
        Some(Constant::Shape(values.clone()))
    }
}

impl Codec<Shape> for ShapeOperand {
    const IS_OPERAND: bool = true;

    fn read(&self, name: &str, reader: &mut Reader) -> Result<Shape, Refusal> {
        let values: Offsets = self.read(name, reader)?;
        non_negative(&values).map_err(|why| format!("{name} {why}").into())
    }

    fn operand(&self, values: &Shape, _: &Site) -> Option<Constant> {
        Some(Constant::Shape(values.iter().map(|&value| value as i64).collect()))
    }
}

fn next_constant(name: &str, reader: &mut Reader) -> Result<Constant, Refusal> {
    let unknown = || Refusal::Unsupported(format!("operand {name} must be a constant to be compiled"));
    reader.constants.next().flatten().ok_or_else(unknown)
}

fn single(element: Scalar, value: Number) -> Constant {
    Constant::Tensor(Tensor::splat(TensorType::new(&[1], element), value))
}
