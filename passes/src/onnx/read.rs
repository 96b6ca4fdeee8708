//! An operator's inputs and attributes.

use tosaka_ir::limits::{MAX_ELEMENTS, MAX_RANK};
use tosaka_ir::module::{Attribute, ONNX_OPSET_KEY, Signedness, Type, onnx_element};
use tosaka_ir::op::element_type;
use tosaka_ir::{CUT_AROUND, Objection, OpBuilder, Scalar, Shape, Tensor, TensorType, Value};

use super::{Result, Writer, unsupported};
pub(super) use crate::axis::axis;
use crate::foreign;

impl<'a> Writer<'_, '_, 'a> {
    pub fn input(&mut self, index: usize) -> Result<Value> {
        Ok(self.optional(index)?.ok_or_else(|| format!("input {index} is missing or empty"))?)
    }

    /// `None` if it is left out or empty.
    pub fn optional(&mut self, index: usize) -> Result<Option<Value>> {
        self.site.operand(index)
    }

    pub fn inputs<const COUNT: usize>(&mut self) -> Result<[Value; COUNT]> {
        let inputs = (0..COUNT).map(|index| self.input(index)).collect::<Result<Vec<_>>>()?;
        Ok(std::array::from_fn(|index| inputs[index]))
    }

    pub fn present_inputs(&mut self) -> Result<Vec<Value>> {
        (0..self.input_count()).filter_map(|index| self.optional(index).transpose()).collect()
    }

    pub fn input_count(&self) -> usize {
        self.site.operation().operands.len()
    }

    pub fn output_count(&self) -> usize {
        self.site.operation().results.len()
    }

    /// An input that must be known at compile time, unless it is left out or empty.
    pub fn fixed(&mut self, index: usize, what: &str) -> Result<Option<Tensor>> {
        let varies = || {
            Objection::with_help(
                format!("{what} must be constant, but depends on the values of the model's inputs"),
                CUT_AROUND,
            )
        };
        self.optional(index)?.map(|x| self.site.known(x).ok_or_else(varies)).transpose()
    }

    /// A [`Self::fixed`] input of integers, which older opsets have as the attribute `name`.
    pub fn list(&mut self, index: usize, name: &str) -> Result<Vec<i64>> {
        let what = format!("'{name}'");
        self.fixed(index, &what)?.map_or_else(|| self.ints(name), |list| foreign::short_list(&list, &what))
    }

    /// A [`Self::list`] of one number.
    pub fn single(&mut self, index: usize, name: &str, default: Option<i64>) -> Result<i64> {
        match (&self.list(index, name)?[..], default) {
            (&[only], _) | (&[], Some(only)) => Ok(only),
            (list, _) => Err(format!("'{name}' must be one number, found {}", list.len()).into()),
        }
    }

    /// A [`Self::list`] of distinct axes.
    pub fn axes(&mut self, index: usize, rank: usize) -> Result<Shape> {
        distinct_axes(&self.list(index, "axes")?, rank)
    }

    pub fn opset(&self) -> Result<i64> {
        self.int(ONNX_OPSET_KEY, i64::MAX)
    }

    pub fn has(&self, name: &str) -> bool {
        self.site.operation().attribute(name).is_some()
    }

    pub fn int(&self, name: &str, default: i64) -> Result<i64> {
        self.attribute(name, "an integer", default, Attribute::as_int)
    }

    pub fn flag(&self, name: &str, default: bool) -> Result<bool> {
        Ok(self.int(name, default.into())? != 0)
    }

    /// A positive integer. With a `default` of 0 it must be there.
    pub fn size(&self, name: &str, default: usize) -> Result<usize> {
        extent(self.int(name, default as i64)?, 1, name)
    }

    /// The attribute `axis`, as one of `x`.
    pub fn axis_of(&self, x: Value, default: i64) -> Result<usize> {
        axis(self.int("axis", default)?, self.ty(x).rank())
    }

    pub fn float(&self, name: &str, default: f64) -> Result<f64> {
        self.attribute(name, "a number", default, |attribute| {
            attribute.as_float().filter(|value| !value.is_nan())
        })
    }

    pub fn ints(&self, name: &str) -> Result<Vec<i64>> {
        self.attribute(name, "a list of integers", Vec::new(), |attribute| match attribute {
            Attribute::Array(Type::Integer { .. }, numbers) => {
                Some(numbers.iter().map(|x| x.to_i64()).collect())
            }
            Attribute::Integer(value, _) => Some(vec![i64::try_from(*value).ok()?]),
            _ => None,
        })
    }

    pub fn floats(&self, name: &str) -> Result<Vec<f64>> {
        self.attribute(name, "a list of floats", Vec::new(), |attribute| match attribute {
            Attribute::Array(Type::Float(_), numbers) => Some(numbers.iter().map(|x| x.to_f64()).collect()),
            Attribute::Float(value, _) => Some(vec![*value]),
            _ => None,
        })
    }

    pub fn word(&self, name: &str, default: &'a str) -> Result<&'a str> {
        self.attribute(name, "a string", default, Attribute::as_str)
    }

    pub fn words(&self, name: &str) -> Result<Vec<&'a str>> {
        self.attribute(name, "a list of strings", Vec::new(), |attribute| match attribute {
            Attribute::List(items) => items.iter().map(Attribute::as_str).collect(),
            _ => None,
        })
    }

    /// An attribute that numbers one of ONNX's element types, where 0 stands for `default`.
    pub fn element(&self, name: &str, default: Option<Scalar>) -> Result<Scalar> {
        match self.int(name, 0)? {
            0 => Ok(default.ok_or_else(|| format!("'{name}' is missing"))?),
            code => scalar_of(&onnx_element(code)),
        }
    }

    /// The attribute `value`, unless it is empty. Integers of 4 bits become bytes.
    pub fn literal(&self) -> Result<Option<Tensor>> {
        let dense = self.site.operation().attribute("value").and_then(Attribute::as_dense);
        let (dense, ty) =
            dense.and_then(|dense| Some((dense, dense.ty.as_tensor()?))).ok_or("'value' must be a tensor")?;
        let shape: Vec<i64> = ty.shape.iter().flatten().flatten().map(|&extent| extent as i64).collect();
        if shape.contains(&0) {
            return Ok(None);
        }
        let ty = TensorType::new(&extents(&shape, "value")?, stored_as(&ty.element)?.0);
        Ok(Some(Tensor::from_bytes(ty, dense.bytes.clone())))
    }

    fn attribute<T>(
        &self,
        name: &str,
        kind: &str,
        default: T,
        read: impl Fn(&'a Attribute) -> Option<T>,
    ) -> Result<T> {
        foreign::attribute(self.site.operation(), name, kind, Some(default), read)
    }
}

fn scalar_of(element: &Type) -> Result<Scalar> {
    use Scalar::*;
    let found = [Bool, I8, U8, I16, U16, I32, I64, F16, F32, F64]
        .into_iter()
        .find(|&scalar| element_type(scalar) == *element);
    found.ok_or_else(|| unsupported(format!("the element type {element}")))
}

/// The type that holds an element, and the range of an integer.
pub(super) fn stored_as(element: &Type) -> Result<(Scalar, (i64, i64))> {
    Ok(match element {
        Type::Integer { bits: 4, signedness: Signedness::Unsigned } => (Scalar::U8, (0, 15)),
        Type::Integer { bits: 4, .. } => (Scalar::I8, (-8, 7)),
        _ => scalar_of(element).map(|scalar| {
            (scalar, if scalar.is_float() { (0, 0) } else { (scalar.min_int(), scalar.max_int()) })
        })?,
    })
}

pub(super) fn distinct_axes(list: &[i64], rank: usize) -> Result<Shape> {
    let mut axes = Shape::new();
    for &index in list {
        let axis = axis(index, rank)?;
        if axes.contains(&axis) {
            return Err(format!("axis {axis} is named twice").into());
        }
        axes.push(axis);
    }
    Ok(axes)
}

pub(super) fn extent(value: i64, least: usize, name: &str) -> Result<usize> {
    foreign::size(value, least, format_args!("'{name}'"))
}

/// A shape within the limits.
pub(super) fn extents(values: &[i64], name: &str) -> Result<Shape> {
    let shape = values.iter().map(|&value| extent(value, 1, name)).collect::<Result<Shape>>()?;
    if shape.len() > MAX_RANK
        || shape.iter().fold(1, |count: usize, &n| count.saturating_mul(n)) > MAX_ELEMENTS
    {
        return Err(
            format!("'{name}' is above the limits of {MAX_RANK} axes and {MAX_ELEMENTS} elements").into()
        );
    }
    Ok(shape)
}
