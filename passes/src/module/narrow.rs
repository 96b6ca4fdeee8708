//! `tosa-narrow-i64-to-i32`
//!
//! Each `i64` tensor gets an `i32` twin, and a cast from one to the other where it is defined. Ops use whichever
//! they need, and the casts that find no use are removed.

use std::collections::HashMap;
use std::sync::Arc;

use tosaka_ir::module::{Attribute, Attributes, Dense, Module, Operation, Type, ValueId};
use tosaka_ir::op::Category;
use tosaka_ir::{Diagnostic, OpKind};

use super::edit::{Edit, Editor, edit, with_element};
use super::effects::is_constant;
use super::options::{Kind, PassOption, Settings};

const AGGRESSIVE: &str = "aggressive-rewrite";
const BOUNDARIES: &str = "convert-function-boundaries";

pub(crate) const OPTIONS: &[PassOption] =
    &[PassOption(AGGRESSIVE, Kind::Flag), PassOption(BOUNDARIES, Kind::Flag)];

pub(crate) fn narrow(module: &mut Module, settings: &Settings) -> Vec<Diagnostic> {
    let mut narrower = Narrower {
        is_aggressive: settings.is_set(AGGRESSIVE),
        converts_boundaries: settings.is_set(BOUNDARIES),
        twins: HashMap::new(),
        errors: Vec::new(),
    };
    edit(module, &mut narrower);
    narrower.errors
}

struct Narrower {
    is_aggressive: bool,
    converts_boundaries: bool,
    twins: HashMap<ValueId, ValueId>,
    errors: Vec<Diagnostic>,
}

impl Edit for Narrower {
    fn enter(&mut self, editor: &mut Editor, parent: &str, arguments: &mut [ValueId]) {
        if self.converts(parent) {
            let wide = editor.redefine(arguments, narrowed, &mut self.twins);
            self.widen(editor, wide);
        } else {
            self.add_twins(editor, arguments);
        }
    }

    fn op(&mut self, editor: &mut Editor, mut op: Operation) {
        if !self.converts(&op.name) {
            let results = op.results.clone();
            editor.push(op);
            return self.add_twins(editor, &results);
        }
        if let Some(signature) = op.function_type_mut() {
            for ty in signature.inputs.iter_mut().chain(&mut signature.results) {
                *ty = narrowed(ty).unwrap_or_else(|| ty.clone());
            }
        }
        if !op.operands.iter().chain(&op.results).any(|&value| narrowed(editor.values.ty(value)).is_some()) {
            return editor.push(op);
        }
        let fits = narrow_attributes(&mut op);
        if let Some(why) = hazard(editor, &op, fits).filter(|_| !self.is_aggressive) {
            let error =
                Diagnostic::error(op.location, format!("failed to legalize operation '{}': {why}", op.name));
            self.errors.push(error.with_help(format!("the option {AGGRESSIVE} narrows it all the same")));
        }
        op.operands.iter_mut().for_each(|operand| *operand = self.twin(editor, *operand));
        let wide = editor.redefine(&mut op.results, narrowed, &mut self.twins);
        editor.push(op);
        self.widen(editor, wide);
    }
}

impl Narrower {
    /// Variables keep their type, like all else that the world outside a function can see.
    fn converts(&self, name: &str) -> bool {
        match name {
            "func.func" | "func.call" | "func.return" => self.converts_boundaries,
            "tosa.variable" | "tosa.variable_read" | "tosa.variable_write" | "tosa.custom" => false,
            _ => name.starts_with("tosa.") || matches!(name, "arith.constant" | "tensor.cast"),
        }
    }

    fn widen(&self, editor: &mut Editor, wide: Vec<ValueId>) {
        for value in wide {
            editor.define(value, "tosa.cast", &[self.twins[&value]], Attributes::new());
            editor.remove_if_unused(value);
        }
    }

    fn add_twins(&mut self, editor: &mut Editor, definitions: &[ValueId]) {
        for &value in definitions {
            let twin = self.twin(editor, value);
            self.twins.insert(value, twin);
        }
    }

    /// A value that is not wide is its own twin.
    fn twin(&self, editor: &mut Editor, value: ValueId) -> ValueId {
        match (self.twins.get(&value), narrowed(editor.values.ty(value))) {
            (Some(&twin), _) => twin,
            (None, Some(ty)) => editor.emit("tosa.cast", &[value], Attributes::new(), ty),
            (None, None) => value,
        }
    }
}

fn narrowed(ty: &Type) -> Option<Type> {
    matches!(ty.as_tensor()?.element, Type::Integer { bits: 64, .. })
        .then(|| with_element(ty, Type::signless(32)))
}

/// Why the op's results may change even if its operands fit in 32 bits.
fn hazard(editor: &Editor, op: &Operation, attributes_fit: bool) -> Option<&'static str> {
    if !attributes_fit {
        return Some("its values are not known to fit in 32 bits");
    }
    let kind = OpKind::from_name(&op.name);
    let is_safe = match kind.map(|kind| (kind, kind.category())) {
        Some((OpKind::ArgMax, _)) => {
            let dims = op.operands.first().and_then(|&input| editor.values.dims(input));
            let extent = match op.attributes.get("axis") {
                Some(&Attribute::Integer(axis, _)) => {
                    dims.and_then(|dims| *dims.get(usize::try_from(axis).ok()?)?)
                }
                _ => None,
            };
            let fits = extent.is_some_and(|extent| extent < i32::MAX as usize);
            return (!fits).then_some("its axis is not known to be shorter than 2^31");
        }
        Some((OpKind::Cast, _)) => {
            let result = op.results.first().map(|&result| editor.element(result));
            let shortens = matches!(result, Some(Type::Integer { bits: ..32, .. }));
            return shortens.then_some("it casts to fewer than 32 bits, which may lose data");
        }
        Some((OpKind::Clamp | OpKind::Gather | OpKind::Scatter, _)) => true,
        Some((_, category)) => matches!(category, Category::Layout | Category::Constant | Category::Control),
        None => op.name == "tosa.yield" || !op.name.starts_with("tosa."),
    };
    (!is_safe).then_some("only ops that move or clamp values are known to be safe in 32 bits")
}

/// Saturates a constant's elements and a clamp's bounds, and says whether they all fitted.
fn narrow_attributes(op: &mut Operation) -> bool {
    let (is_constant, is_clamp, mut fits) = (is_constant(op), op.name == "tosa.clamp", true);
    let mut saturate = |value: i128| {
        fits &= i32::try_from(value).is_ok();
        value.clamp(i32::MIN.into(), i32::MAX.into()) as i32
    };
    let mut is_elided = false;
    for (key, attribute) in &mut op.attributes {
        match (key.as_str(), attribute) {
            ("min_val" | "max_val", Attribute::Integer(value, ty)) if is_clamp => {
                (*value, *ty) = (saturate(*value).into(), Type::signless(32));
            }
            ("values" | "value", Attribute::Resource(resource)) if is_constant && resource.blob.is_none() => {
                resource.ty = narrowed(&resource.ty).unwrap_or_else(|| resource.ty.clone());
                is_elided = true;
            }
            ("values" | "value", attribute) if is_constant => {
                let Some(dense) = attribute.as_dense() else { continue };
                let Some(ty) = narrowed(&dense.ty) else { continue };
                let wide = dense.bytes.as_chunks().0.iter().map(|&bytes| i64::from_le_bytes(bytes));
                let bytes = wide.flat_map(|value| saturate(value.into()).to_le_bytes()).collect();
                *attribute = Attribute::Dense(Dense { ty, bytes: Arc::new(bytes) });
            }
            _ => {}
        }
    }
    fits && !is_elided
}
