//! Legalization of `onnx` ops.
//!
//! Every operator is written on real numbers, in ONNX's own order of axes. `QuantizeLinear` and `DequantizeLinear`
//! are the casts that [rescale insertion](crate::insert_rescales) lowers, and the optimiser cancels the transposes
//! around each window. Shapes are known by now, so the arithmetic on them folds as it is written.

mod build;
mod formula;
mod operators;
mod read;

use std::cell::RefCell;
use std::collections::HashMap;

use operators::{Blocked, Lower};
pub use operators::{Operator, operators};
use tosaka_ir::module::{Attribute, ONNX_OPSET_KEY, Operation, ValueId};
use tosaka_ir::op::Custom;
use tosaka_ir::{CALL_CUSTOM, CUT_AROUND, Dialect, Imported, Objection, Op, Site, TensorType, Value};

type Result<T> = std::result::Result<T, Objection>;

/// `None` for a result with no elements. TOSA has no such tensors, so it counts as left out.
type Results = Vec<Option<Value>>;

const PREFIX: &str = "onnx.";

/// Imports the `onnx` ops of one module.
#[derive(Default)]
pub struct Legalizer {
    blocked: RefCell<HashMap<ValueId, Blocked>>,
}

/// Reads one `onnx` op, and writes its nodes.
struct Writer<'w, 's, 'a> {
    site: &'w mut Site<'s, 'a>,
    /// The matrices that were dequantized from constant blocks, which a product takes as they are stored.
    blocked: &'w RefCell<HashMap<ValueId, Blocked>>,
}

impl Dialect for Legalizer {
    fn owns(&self, operation: &Operation) -> bool {
        operation.name.starts_with(PREFIX)
    }

    fn import(&self, site: &mut Site) -> Result<Vec<Imported>> {
        let (operation, mut g) = (site.operation(), Writer { site, blocked: &self.blocked });
        let mut results = match &operation.name[PREFIX.len()..] {
            "NoValue" => Vec::new(),
            name => g.operator(name)?,
        };
        results.resize(operation.results.len(), None);
        Ok(results
            .into_iter()
            .map(|value| value.map_or(Imported::Absent, |value| g.site.imported(value)))
            .collect())
    }
}

impl Writer<'_, '_, '_> {
    fn operator(&mut self, name: &str) -> Result<Results> {
        let Some(operator) = operators().find(|operator| operator.name == name) else {
            return self.call_custom(name);
        };
        // A later opset may add an attribute that changes what the operator means.
        let is_known =
            |key: &str| key.contains('.') || operator.attributes.split(' ').any(|known| known == key);
        if let Some(key) = self.site.operation().attributes.keys().find(|key| !is_known(key)) {
            return Err(unsupported(format!("the attribute {key:?}")));
        }
        match operator.lower {
            Lower::One(lower) => Ok(vec![Some(lower(self)?)]),
            Lower::Any(lower) => lower(self),
        }
    }

    /// Its options are its attributes, as MLIR text.
    fn call_custom(&mut self, name: &str) -> Result<Results> {
        if !self.site.allows_custom_ops() {
            return Err(Objection::with_help(
                "this operator is not supported",
                format!("{CALL_CUSTOM}, or {CUT_AROUND}"),
            ));
        }
        let operation = self.site.operation();
        let result = |&id: &ValueId| {
            let declared = self.site.declared(id).ok()?;
            Some(TensorType {
                shape: declared.shape?.into_iter().collect::<Option<_>>()?,
                element: declared.element,
            })
        };
        let results: Option<Vec<_>> = operation.results.iter().map(result).collect();
        let results =
            results.ok_or("the file must give a custom operator's outputs a type and a fixed shape")?;
        let mut attributes = operation.attributes.clone();
        attributes.shift_remove(ONNX_OPSET_KEY);
        let options =
            if attributes.is_empty() { String::new() } else { Attribute::Dictionary(attributes).to_string() };
        let (domain, name) = name.rsplit_once('.').unwrap_or(("onnx", name));
        let custom = Custom {
            operator_name: name.into(),
            domain_name: domain.into(),
            implementation_attrs: options.into(),
        };
        let operands = self.present_inputs()?;
        Ok(all(self.site.node(Op::Custom(custom), &operands, &results)?))
    }
}

fn all(values: impl IntoIterator<Item = Value>) -> Results {
    values.into_iter().map(Some).collect()
}

fn unsupported(what: impl std::fmt::Display) -> Objection {
    Objection::with_help(format!("{what} is not supported"), CUT_AROUND)
}

/// Unless `holds`, fails with what must be so.
fn require(holds: bool, rule: &str) -> Result<()> {
    if holds { Ok(()) } else { Err(rule.into()) }
}
