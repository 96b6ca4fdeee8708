//! An operator's operands, results and options.

use tosaka_ir::module::{Attribute, ValueId};
use tosaka_ir::{CUT_AROUND, Declared, Imported, Objection, OpBuilder, TensorType, Value};

use super::{Operand, Result, Writer};
pub(super) use crate::axis::axis;
use crate::foreign;

impl<'a> Writer<'_, '_, 'a> {
    pub fn input(&mut self, index: usize) -> Result<Operand> {
        Ok(self.optional_input(index)?.ok_or_else(|| format!("input {index} is missing"))?)
    }

    pub fn optional_input(&mut self, index: usize) -> Result<Option<Operand>> {
        let Some(value) = self.site.operand(index)?.or_else(|| self.current_value(index)) else {
            return self
                .open_slice(index)
                .map_or(Ok(None), |_| Err(varies(&format!("the size of input {index}"))));
        };
        let id = self.site.operation().operands[index];
        let (value, encoding) = (self.seen_part(id, value)?, self.declared(id)?.encoding);
        let ty = self.ty(value).clone();
        if let Some((axis, count)) = encoding.as_ref().and_then(|to| Some((to.axis()?, to.channels().len())))
            && ty.shape.get(axis) != Some(&count)
        {
            return Err(
                format!("input {index} has {count} scales, which do not fit axis {axis} of {ty}").into()
            );
        }
        Ok(Some(Operand { value, ty, encoding }))
    }

    pub fn inputs(&mut self) -> Result<Vec<Operand>> {
        (0..self.site.operation().operands.len()).map(|index| self.input(index)).collect()
    }

    /// An input that must be known at compile time. An empty tensor gives an empty list.
    pub fn list(&mut self, index: usize, what: &str) -> Result<Vec<i64>> {
        let Some(value) = self.site.operand(index)? else { return Ok(Vec::new()) };
        foreign::short_list(self.site.graph().constant(value).ok_or_else(|| varies(what))?, what)
    }

    /// A [`Self::list`] of one number.
    pub fn single(&mut self, index: usize, what: &str) -> Result<i64> {
        match self.list(index, what)?[..] {
            [only] => Ok(only),
            ref list => Err(format!("{what} must be one number, found {}", list.len()).into()),
        }
    }

    /// A [`Self::list`] of sizes, none of them below `least`.
    pub fn sizes(&mut self, index: usize, what: &str, least: usize) -> Result<Vec<usize>> {
        self.list(index, what)?.into_iter().map(|size| foreign::size(size, least, what)).collect()
    }

    pub fn output(&self, index: usize) -> Result<Declared> {
        let result = self.site.operation().results.get(index);
        self.declared(*result.ok_or_else(|| format!("output {index} is missing"))?)
    }

    fn declared(&self, value: ValueId) -> Result<Declared> {
        self.declared_complex(value).map_or_else(|| self.site.declared(value), Ok)
    }

    /// Whether an output is declared to have no elements. TOSA has no such tensors, so it counts as left out.
    pub fn is_empty(&self, output: usize) -> bool {
        let ty = self
            .site
            .operation()
            .results
            .get(output)
            .and_then(|&result| self.site.declared_type(result).as_tensor());
        ty.and_then(|ty| ty.shape.as_ref()).is_some_and(|shape| shape.contains(&Some(0)))
    }

    /// The type of an output whose shape only the model's declaration gives.
    pub fn fixed_output(&self, index: usize) -> Result<TensorType> {
        let Declared { shape, element, .. } = self.output(index)?;
        let shape = shape.and_then(|dims| dims.into_iter().collect());
        Ok(TensorType {
            shape: shape.ok_or_else(|| format!("the shape of output {index} must be fixed"))?,
            element,
        })
    }

    pub fn output_count(&self) -> usize {
        self.site.operation().results.len()
    }

    /// Without a `default`, the option must be there.
    pub fn int(&self, name: &str, default: Option<i64>) -> Result<i64> {
        self.option(name, "an integer", default, |attribute| {
            attribute.as_int().filter(|&value| i32::try_from(value).is_ok())
        })
    }

    pub fn float(&self, name: &str, default: Option<f32>) -> Result<f32> {
        self.option(name, "a finite float", default, |attribute| {
            Some(attribute.as_float()? as f32).filter(|value| value.is_finite())
        })
    }

    /// Empty if it is not there.
    pub fn int_list(&self, name: &str) -> Result<Vec<i64>> {
        self.option(name, "a list of integers", Some(Vec::new()), |attribute| match attribute {
            Attribute::List(items) => items.iter().map(Attribute::as_int).collect(),
            Attribute::Array(_, numbers) => Some(numbers.iter().map(|number| number.to_i64()).collect()),
            _ => None,
        })
    }

    pub fn float_list(&self, name: &str) -> Result<Vec<f64>> {
        self.option(name, "a list of floats", None, |attribute| match attribute {
            Attribute::List(items) => items.iter().map(Attribute::as_float).collect(),
            _ => None,
        })
    }

    /// The options of a custom operator, which text has as in `#tfl<const_bytes : "0x0102">`.
    pub fn custom_options(&self) -> Result<Vec<u8>> {
        self.option("custom_option", "bytes in hexadecimal", Some(Vec::new()), |attribute| {
            let Attribute::Other(text) = attribute else { return None };
            let digits = text.split('"').nth(1)?.strip_prefix("0x")?;
            (0..digits.len())
                .step_by(2)
                .map(|at| u8::from_str_radix(digits.get(at..at + 2)?, 16).ok())
                .collect()
        })
    }

    /// False if it is not there.
    pub fn flag(&self, name: &str) -> Result<bool> {
        self.option(name, "true or false", Some(false), |attribute| match attribute {
            Attribute::Bool(value) => Some(*value),
            Attribute::Unit => Some(true),
            _ => None,
        })
    }

    /// A string, a symbol, or the case of an enum such as `#tfl<mirror_pad_attr REFLECT>`.
    pub fn word(&self, name: &str, default: Option<&'a str>) -> Result<&'a str> {
        self.option(name, "a word", default, |attribute| match attribute {
            Attribute::String(_) => attribute.as_str(),
            Attribute::Symbol(word) | Attribute::Enum { case: word, .. } => Some(word),
            Attribute::Other(text) => text.strip_suffix('>')?.rsplit([' ', '<']).next(),
            _ => None,
        })
    }

    fn option<T>(
        &self,
        name: &str,
        kind: &str,
        default: Option<T>,
        read: impl Fn(&'a Attribute) -> Option<T>,
    ) -> Result<T> {
        foreign::attribute(self.site.operation(), name, kind, default, read)
    }

    /// The value of a constant op.
    pub fn literal(&mut self) -> Result<Imported> {
        let operation = self.site.operation();
        if self.is_empty(0) {
            return Ok(Imported::Absent);
        }
        let value = operation.attribute("value").ok_or("'value' is missing")?;
        let result = *operation.results.first().ok_or("output 0 is missing")?;
        Ok(Imported::Constant(self.site.tensor(value, self.site.storage(result)?)?))
    }

    /// Holds what was computed against what the model declares.
    pub fn check_results(&self, values: &[Option<Value>]) -> Result<()> {
        for (index, value) in values.iter().enumerate().filter_map(|(index, &value)| Some((index, value?))) {
            let (declared, ty) = (self.output(index)?, self.ty(value));
            let fits = declared.shape.is_none_or(|dims| {
                dims.len() == ty.rank()
                    && dims.iter().zip(&ty.shape).all(|(dim, found)| dim.is_none_or(|dim| dim == *found))
            });
            if !fits || declared.element != ty.element {
                let declared = self.site.declared_type(self.site.operation().results[index]);
                return Err(
                    format!("output {index} is declared as {declared}, but the inputs give {ty}").into()
                );
            }
        }
        Ok(())
    }
}

pub(super) fn varies(what: &str) -> Objection {
    Objection::with_help(format!("{what} must be constant, but depends on the model's inputs"), CUT_AROUND)
}
