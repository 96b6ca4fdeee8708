//! `quant-convert-const`

use tosaka_ir::module::{Attribute, Attributes, ElementFormat, Module, Operation, Type};

use super::formulas::{quantize, quantize_number};
use super::quant_name;
use crate::module::edit::{Editor, edit, with_element};

/// Turns each `qcast` of a constant into a constant of the storage type and an `scast`.
pub(crate) fn convert_constants(module: &mut Module) {
    edit(module, &mut |editor: &mut Editor, op: Operation| {
        if convert(editor, &op).is_none() {
            editor.push(op);
        }
    });
}

fn convert(editor: &mut Editor, op: &Operation) -> Option<()> {
    let ("qcast", &[real], &[result]) = (quant_name(op)?, &op.operands[..], &op.results[..]) else {
        return None;
    };
    let Type::Quant(quant) = editor.element(result) else { return None };
    let (storage, (key, literal)) = (Type::signless(quant.bits), editor.literal(real)?);
    let stored = match literal {
        &Attribute::Float(number, _) => {
            let bits = ElementFormat::of(&storage)?.read(&quantize_number(number, quant, 0)?.to_le_bytes());
            Attribute::Integer((bits as i64).into(), storage.clone())
        }
        _ => Attribute::Dense(quantize(literal.as_dense()?, quant)?),
    };
    let (name, ty) = (editor.constant(real)?.name.clone(), with_element(editor.values.ty(real), storage));
    let constant = editor.emit(&name, &[], [(key.into(), stored)].into(), ty);
    editor.define(result, &op.name.replace("qcast", "scast"), &[constant], Attributes::new());
    editor.remove_if_unused(real);
    Some(())
}
