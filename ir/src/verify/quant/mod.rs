//! The rules of the quant dialect, with the ops that only MLIR 15 and TensorFlow's `quantfork` have.

mod casts;
mod region;
mod statistics;

use crate::module::{Attribute, Operation, Type, Values};
use crate::op::expect_count;

type Checked<T = ()> = Result<T, String>;

/// Checks the op that is `quant.` and then `name`.
pub(super) fn check(name: &str, operation: &Operation, values: &Values) -> Checked {
    let op = QuantOp { operation, values };
    expect_count("regions", usize::from(name == "region"), operation.regions.len())?;
    match name {
        "qcast" => casts::quantize(op),
        "dcast" => casts::dequantize(op),
        "scast" => casts::storage(op),
        "region" => region::region(op),
        "return" => region::terminator(op),
        "stats" => statistics::stats(op),
        "stats_ref" => statistics::reference(op, "statsKey"),
        "coupled_ref" => statistics::reference(op, "coupledKey"),
        "const_fake_quant" => statistics::fake_quant(op),
        "const_fake_quant_per_axis" => statistics::fake_quant_per_axis(op),
        _ => Ok(()),
    }
}

#[derive(Clone, Copy)]
struct QuantOp<'a> {
    operation: &'a Operation,
    values: &'a Values,
}

impl<'a> QuantOp<'a> {
    /// The types of the only operand and the only result, which have one shape.
    fn unary(self) -> Checked<(&'a Type, &'a Type)> {
        expect_count("operands", 1, self.operation.operands.len())?;
        expect_count("results", 1, self.operation.results.len())?;
        let (input, result) =
            (self.values.ty(self.operation.operands[0]), self.values.ty(self.operation.results[0]));
        if !shapes_agree(input, result) {
            return Err(format!(
                "the operand and the result must have one shape, found {input} and {result}"
            ));
        }
        Ok((input, result))
    }

    /// The type of the only operand, which the only result has too.
    fn unchanged_type(self) -> Checked<&'a Type> {
        let (input, result) = self.unary()?;
        if element(input) != element(result) {
            return Err(format!("the result must have the operand's type {input}, found {result}"));
        }
        Ok(input)
    }

    fn required<T>(self, name: &str, expectation: Expectation<'a, T>) -> Checked<T> {
        self.optional(name, expectation)?.ok_or_else(|| format!("attribute '{name}' is missing"))
    }

    fn optional<T>(self, name: &str, (expected, read): Expectation<'a, T>) -> Checked<Option<T>> {
        let property = match self.operation.properties.as_deref() {
            Some(Attribute::Dictionary(properties)) => properties.get(name),
            _ => None,
        };
        let read = |found| {
            read(found).ok_or_else(|| format!("attribute '{name}' must be {expected}, found {found}"))
        };
        property.or(self.operation.attributes.get(name)).map(read).transpose()
    }
}

/// What an attribute must be: in words, and as the function that reads it.
type Expectation<'a, T> = (&'static str, fn(&'a Attribute) -> Option<T>);

fn string<'a>() -> Expectation<'a, ()> {
    ("a string", |found| matches!(found, Attribute::String(_)).then_some(()))
}

/// A tensor's element type, or a scalar's own.
fn element(ty: &Type) -> &Type {
    ty.as_tensor().map_or(ty, |tensor| &tensor.element)
}

/// Vectors and tensors with an encoding are only text, so nothing is known of their shapes and elements.
fn is_opaque_container(ty: &Type) -> bool {
    matches!(ty, Type::Other(text) if text.starts_with("vector<") || text.starts_with("tensor<"))
}

/// Floats and quantized values stand for real numbers.
fn expect_real(what: &str, ty: &Type) -> Checked {
    let is_real = match element(ty) {
        Type::Float(_) | Type::Quant(_) => true,
        Type::Other(text) => is_opaque_container(ty) || text.starts_with('f') || &**text == "tf32",
        _ => false,
    };
    if is_real { Ok(()) } else { Err(format!("{what} must hold floats or quantized values, found {ty}")) }
}

fn shapes_agree(a: &Type, b: &Type) -> bool {
    match (a.as_tensor().map(|tensor| &tensor.shape), b.as_tensor().map(|tensor| &tensor.shape)) {
        (Some(Some(a)), Some(Some(b))) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| a.is_none() || b.is_none() || a == b)
        }
        (Some(_), Some(_)) => true,
        (None, None) => is_opaque_container(a) == is_opaque_container(b),
        _ => is_opaque_container(a) || is_opaque_container(b),
    }
}
