//! `strip-func-quant-types`

use std::collections::HashMap;

use tosaka_ir::module::{Attributes, Module, Operation, QuantKind, Type, ValueId};

use crate::module::edit::{Edit, Editor, edit, element, with_element};

/// Gives functions, calls and returns the storage types of their quantized types. Other ops keep theirs.
pub(crate) fn strip_signatures(module: &mut Module) {
    edit(module, &mut Stripper::default());
}

#[derive(Default)]
struct Stripper {
    /// The integers that quantized values have been cast from, which spares casting them back.
    stored: HashMap<ValueId, ValueId>,
}

impl Edit for Stripper {
    fn enter(&mut self, editor: &mut Editor, parent: &str, arguments: &mut [ValueId]) {
        if parent == "func.func" {
            let quantized = editor.redefine(arguments, storage_type, &mut self.stored);
            self.cast_back(editor, quantized);
        }
    }

    fn op(&mut self, editor: &mut Editor, mut op: Operation) {
        let mut quantized = Vec::new();
        if op.name == "func.func"
            && let Some(signature) = op.function_type_mut()
        {
            for ty in signature.inputs.iter_mut().chain(&mut signature.results) {
                *ty = storage_type(ty).unwrap_or_else(|| ty.clone());
            }
        } else if matches!(op.name.as_str(), "func.call" | "func.return") {
            op.operands.iter_mut().for_each(|operand| *operand = self.storage(editor, *operand));
            quantized = editor.redefine(&mut op.results, storage_type, &mut self.stored);
        }
        editor.push(op);
        self.cast_back(editor, quantized);
    }
}

impl Stripper {
    fn cast_back(&self, editor: &mut Editor, quantized: Vec<ValueId>) {
        for value in quantized {
            editor.define(value, "quant.scast", &[self.stored[&value]], Attributes::new());
            editor.remove_if_unused(value);
        }
    }

    fn storage(&self, editor: &mut Editor, value: ValueId) -> ValueId {
        match (self.stored.get(&value), storage_type(editor.values.ty(value))) {
            (Some(&stored), _) => stored,
            (None, Some(ty)) => editor.emit("quant.scast", &[value], Attributes::new(), ty),
            (None, None) => value,
        }
    }
}

fn storage_type(ty: &Type) -> Option<Type> {
    let Type::Quant(quant) = element(ty) else { return None };
    let has_storage = !matches!(quant.kind, QuantKind::Calibrated { .. });
    has_storage.then(|| with_element(ty, Type::signless(quant.bits)))
}
