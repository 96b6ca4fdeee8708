//! Completes an op's parameters, and types them. TOSA gives a name one meaning in every op, so this goes by names.

use tosaka_ir::limits::MIN_SHIFT;
use tosaka_ir::op::Field;
use tosaka_ir::{self as ir, Number, OpKind, Scalar};

use super::edges::SCALARS;
use super::{Op, fault};
use crate::Attribute;

pub(super) struct Parameters<'a> {
    kind: OpKind,
    given: Vec<(String, Attribute)>,
    pub operands: &'a [&'a ir::TensorType],
    pub result: Scalar,
}

/// A parameter with the type that MLIR wants it in.
pub(super) enum Typed {
    Elements(Scalar, Vec<Number>),
    Type(Scalar),
    Plain(Attribute),
}

impl<'a> Parameters<'a> {
    pub fn new(
        kind: OpKind,
        op: &Op,
        operands: &'a [&'a ir::TensorType],
        result: Scalar,
    ) -> Result<Self, ir::Diagnostic> {
        let mut parameters = Self { kind, given: op.given.clone(), operands, result };
        op.given.iter().try_for_each(|(name, _)| parameters.check_name(name))?;
        if let Some(scales) = &op.scales {
            parameters.add_multipliers(scales)?;
        }
        Ok(parameters)
    }

    /// `None` for an attribute that is neither given nor defaulted here, which the op table then judges.
    pub fn typed(&self, field: &Field) -> Result<Option<Typed>, ir::Diagnostic> {
        let name = field.name;
        let Some(value) = self.value(name) else {
            return if field.is_operand {
                Err(self.fault(format!("attribute '{name}' is missing")))
            } else {
                Ok(None)
            };
        };
        let must_be = |what: &str| self.fault(format!("attribute '{name}' must be {what}, found {value}"));
        Ok(Some(match (self.element(name), &value) {
            (Some(element), _) => match numbers(&value, element) {
                Some(numbers) => Typed::Elements(element, numbers),
                None => return Err(must_be(&format!("of type {element}"))),
            },
            (None, Attribute::Ints(_)) => Typed::Plain(value),
            _ if field.is_operand => return Err(must_be("a list of integers")),
            (None, Attribute::Text(text)) if name == "acc_type" => {
                let named = SCALARS.into_iter().find(|scalar| scalar.to_string() == *text);
                Typed::Type(named.ok_or_else(|| must_be("a type such as \"i32\""))?)
            }
            (None, _) => Typed::Plain(value),
        }))
    }

    pub fn fault(&self, why: String) -> ir::Diagnostic {
        fault(format!("{}: {why}", self.kind.name()))
    }

    fn check_name(&self, name: &str) -> Result<(), ir::Diagnostic> {
        let known: Vec<_> = self.kind.fields().iter().map(|field| field.name).collect();
        if known.contains(&name) {
            return Ok(());
        }
        let help = match ir::nearest(name, known.iter().copied()) {
            Some(near) => format!("did you mean '{near}'?"),
            None if known.is_empty() => "this op takes no attributes".into(),
            None => format!("this op takes {}", known.join(", ")),
        };
        Err(self.fault(format!("unknown attribute '{name}'")).with_help(help))
    }

    fn add_multipliers(&mut self, scales: &[f64]) -> Result<(), ir::Diagnostic> {
        if let Some((name, _)) = self.given.iter().find(|(name, _)| name == "multiplier" || name == "shift") {
            return Err(self
                .fault(format!("'{name}' follows from the scales"))
                .with_help("to set it, use Op::new"));
        }
        let bits = if self.is_set("scale32") { 31 } else { 15 };
        let pair = |&scale: &f64| {
            let range =
                || format!("a scale must be at least 0 and below 2^{}, found {scale:?}", bits - MIN_SHIFT);
            // Negative zero counts as zero.
            ir::multiplier_and_shift(scale.abs(), bits)
                .filter(|_| scale >= 0.0)
                .ok_or_else(|| self.fault(range()))
        };
        let (multipliers, shifts): (Vec<_>, Vec<_>) = scales.iter().map(pair).collect::<Result<_, _>>()?;
        self.given.extend([("multiplier".into(), multipliers.into()), ("shift".into(), shifts.into())]);
        Ok(())
    }

    fn value(&self, name: &str) -> Option<Attribute> {
        let given = self.given.iter().find(|(given, _)| given == name);
        given.map(|(_, value)| value.clone()).or_else(|| self.default(name))
    }

    fn is_set(&self, flag: &str) -> bool {
        self.value(flag) == Some(Attribute::Bool(true))
    }

    fn default(&self, name: &str) -> Option<Attribute> {
        let input = self.operands[0];
        let spatial_axes = if self.kind == OpKind::Conv3d { 3 } else { 2 };
        Some(match name {
            _ if name.ends_with("_zp") => 0.into(),
            "pad_const" => 0.into(),
            "shift" if self.kind == OpKind::Mul => 0.into(),
            "pad" | "out_pad" => vec![0; 2 * spatial_axes].into(),
            "offset" | "border" => vec![0; spatial_axes].into(),
            "stride" | "dilation" => vec![1; spatial_axes].into(),
            "round" => false.into(),
            "rounding_mode" => "SINGLE_ROUND".into(),
            "acc_type" if self.result.bits() >= 32 => self.result.to_string().into(),
            "acc_type" => if self.result.is_float() { "f32" } else { "i32" }.into(),
            "scale32" => (input.element != Scalar::I48).into(),
            "per_channel" => {
                matches!(self.value("multiplier"), Some(Attribute::Ints(all)) if all.len() > 1).into()
            }
            "input_unsigned" => input.element.is_unsigned().into(),
            "output_unsigned" => self.result.is_unsigned().into(),
            _ => return None,
        })
    }

    /// The type of a parameter that holds elements of a tensor.
    fn element(&self, name: &str) -> Option<Scalar> {
        let signed_as = |flag, scalar| match scalar {
            Scalar::I8 if self.is_set(flag) => Scalar::U8,
            Scalar::I16 if self.is_set(flag) => Scalar::U16,
            other => other,
        };
        Some(match name {
            "shift" => Scalar::I8,
            "multiplier" if self.is_set("scale32") => Scalar::I32,
            "multiplier" => Scalar::I16,
            "input_zp" => signed_as("input_unsigned", self.operands[0].element),
            "input1_zp" | "a_zp" | "pad_const" | "min_val" | "max_val" => self.operands[0].element,
            "weight_zp" | "b_zp" => self.operands[1].element,
            "output_zp" if self.kind == OpKind::Rescale => signed_as("output_unsigned", self.result),
            "output_zp" => self.operands[0].element,
            _ => return None,
        })
    }
}

/// `value` as one or more elements of type `element`, if they fit.
fn numbers(value: &Attribute, element: Scalar) -> Option<Vec<Number>> {
    let integer = |&value: &i64| {
        (element.is_float() || element.wrap(value) == value).then(|| Number::of(element, value))
    };
    match value {
        Attribute::Int(value) => Some(vec![integer(value)?]),
        Attribute::Ints(values) if !values.is_empty() => values.iter().map(integer).collect(),
        Attribute::Float(value) if element.is_float() => Some(vec![Number::float(*value)]),
        Attribute::Bool(value) if element == Scalar::Bool => Some(vec![Number::Int((*value).into())]),
        _ => None,
    }
}
