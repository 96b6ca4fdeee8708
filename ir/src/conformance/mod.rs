//! Checks a module against the profiles, extensions and levels of TOSA 1.0.
//!
//! The module should have passed [`crate::verify`], which has the rules that hold in every environment.
//! Ops of other dialects are not looked at.

mod elements;
mod environment;
mod level;
mod profile;

use std::collections::HashSet;

pub use environment::{Environment, Extension, Level, Profile};

use crate::module::{Attribute, Module, Operation, ValueId, Values};
use crate::op::{Constant, read_constant};
use crate::verify::symbols::{blocks, children};
use crate::{Diagnostic, OpKind, Tensor};

/// The options of MLIR's `tosa-validate`. The default checks everything.
#[derive(Clone, Copy, Debug)]
pub struct Strictness {
    /// Whether each op must be in the environment's profiles and extensions, and not just in some.
    pub strict_op_spec_alignment: bool,
    /// Lets an op have element types that no profile or extension gives it.
    pub allow_invalid_op_datatype_combinations: bool,
}

impl Default for Strictness {
    fn default() -> Self {
        Self { strict_op_spec_alignment: true, allow_invalid_op_datatype_combinations: false }
    }
}

/// Every way in which the module's TOSA ops leave the environment, in the order of the text.
pub fn validate(module: &Module, environment: &Environment) -> Vec<Diagnostic> {
    validate_with(module, environment, Strictness::default())
}

/// As [`validate`], with some checks left out.
pub fn validate_with(module: &Module, environment: &Environment, strictness: Strictness) -> Vec<Diagnostic> {
    let mut constants = vec![None; module.values.count()];
    for op in module.root.descendants() {
        if let ("tosa.const" | "tosa.const_shape" | "arith.constant", [result]) = (&*op.name, &op.results[..])
        {
            constants[result.index()] = Some(op);
        }
    }
    let validator = Validator { values: &module.values, environment, strictness, constants };
    let mut errors = Vec::new();
    validator.regions(&module.root, 0, &mut errors);
    errors
}

type Checked = Result<(), String>;

struct Validator<'a> {
    values: &'a Values,
    environment: &'a Environment,
    strictness: Strictness,
    /// The op that defines each value that is a constant.
    constants: Vec<Option<&'a Operation>>,
}

impl Validator<'_> {
    fn regions(&self, parent: &Operation, depth: usize, errors: &mut Vec<Diagnostic>) {
        for op in children(parent) {
            if let Some(name) = op.name.strip_prefix("tosa.") {
                let checks = [
                    profile::check(self, name, op),
                    self.rounding(op),
                    self.constant_operands(op),
                    level::check(self, name, op, depth),
                    self.isolation(op),
                    self.scatter_indices(op),
                ];
                let faults = checks.into_iter().filter_map(Result::err);
                errors
                    .extend(faults.map(|why| Diagnostic::error(op.location, format!("{}: {why}", op.name))));
            }
            let is_outermost = matches!(op.name.as_str(), "func.func" | "builtin.module");
            self.regions(op, if is_outermost { 0 } else { depth + 1 }, errors);
        }
    }

    fn rounding(&self, op: &Operation) -> Checked {
        let mode = match op.attributes.get("rounding_mode").filter(|_| op.name == "tosa.rescale") {
            Some(Attribute::Enum { case, .. }) => Some(case.clone()),
            other => other.and_then(Attribute::text),
        };
        match mode.as_deref() {
            Some(mode @ "DOUBLE_ROUND") => self.require(Extension::DoubleRound, mode),
            Some(mode @ "INEXACT_ROUND") => self.require(Extension::InexactRound, mode),
            _ => Ok(()),
        }
    }

    fn constant_operands(&self, op: &Operation) -> Checked {
        let Some(kind) = OpKind::from_name(&op.name) else { return Ok(()) };
        let names = kind.operand_names().iter().copied().chain(kind.constant_operand_names());
        // A graph has the table as a value, but the specification counts it as a constant.
        let first = if kind == OpKind::Table { 1 } else { kind.operand_names().len() };
        match names.zip(&op.operands).skip(first).find(|(_, id)| self.constants[id.index()].is_none()) {
            Some((name, _)) => self.require(Extension::Dynamic, &format!("{name} is not a constant, which")),
            None => Ok(()),
        }
    }

    fn isolation(&self, op: &Operation) -> Checked {
        if !self.strictness.strict_op_spec_alignment || op.regions.is_empty() {
            return Ok(());
        }
        let arguments = op.descendants().chain([op]).flat_map(blocks).flat_map(|block| &block.arguments);
        let inside: HashSet<_> = op.descendants().flat_map(|inner| &inner.results).chain(arguments).collect();
        match op.descendants().find(|inner| inner.operands.iter().any(|id| !inside.contains(id))) {
            Some(user) => Err(format!(
                "its regions must get every value as an argument, but {} uses one from outside",
                user.name
            )),
            None => Ok(()),
        }
    }

    fn scatter_indices(&self, op: &Operation) -> Checked {
        let is_checked = self.strictness.strict_op_spec_alignment && op.name == "tosa.scatter";
        let indices = op.operands.get(1).filter(|_| is_checked).and_then(|&id| self.tensor(id));
        let Some((indices, &[_, width])) = indices.as_ref().map(|indices| (indices, indices.shape())) else {
            return Ok(());
        };
        // The rows of a splat are all alike, and there may be billions of them.
        let count = if indices.as_splat().is_some() { width } else { indices.ty().count() };
        let mut seen = HashSet::new();
        match (0..count).find(|&at| !seen.insert((at / width, indices.get(at)))) {
            Some(at) => Err(format!("the indices of a batch must differ, but {} repeats", indices.get(at))),
            None => Ok(()),
        }
    }

    fn require(&self, extension: Extension, what: &str) -> Checked {
        if self.environment.extensions.contains(&extension) {
            return Ok(());
        }
        Err(format!("{what} needs the extension {extension}"))
    }

    fn shape(&self, id: ValueId) -> Option<crate::op::Offsets> {
        match read_constant(self.constants[id.index()]?, self.values).ok()? {
            Constant::Shape(values) => Some(values),
            Constant::Tensor(_) => None,
        }
    }

    fn tensor(&self, id: ValueId) -> Option<Tensor> {
        let attributes = &self.constants[id.index()]?.attributes;
        crate::op::storage::tensor_of(attributes.get("values").or(attributes.get("value"))?, None).ok()
    }
}
