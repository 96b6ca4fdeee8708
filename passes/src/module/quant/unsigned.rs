//! `tosa-convert-tfl-uint8`
//!
//! Each unsigned value gets a signed *twin* that is 128 less, right where it is defined. Ops that give the same
//! answer on twins move to them. Others, such as returns, keep the originals, and what is left unused is removed.

use std::collections::HashMap;
use std::sync::Arc;

use tosaka_ir::OpKind;
use tosaka_ir::module::{
    Attribute, Attributes, Dense, Module, Operation, QuantKind, QuantType, Signedness, Type, ValueId,
};
use tosaka_ir::op::Category;

use super::quant_name;
use crate::module::edit::{Edit, Editor, edit, with_element};

const OFFSET: i64 = 128;

/// Makes the ops of an upgraded module work on `i8` in place of `u8`. Signatures stay as they are.
pub(crate) fn convert_unsigned(module: &mut Module) {
    edit(module, &mut Twins::default());
}

#[derive(Default)]
struct Twins(HashMap<ValueId, ValueId>);

impl Edit for Twins {
    fn enter(&mut self, editor: &mut Editor, _: &str, arguments: &mut [ValueId]) {
        arguments.iter().for_each(|&argument| self.add(editor, argument));
    }

    fn op(&mut self, editor: &mut Editor, op: Operation) {
        let Some(signed) = self.signed_op(editor, &op) else {
            let results = op.results.clone();
            editor.push(op);
            return results.into_iter().for_each(|result| self.add(editor, result));
        };
        let (original, twin) = (op.results[0], signed.results[0]);
        editor.push(signed);
        if twin != original {
            self.0.insert(original, twin);
            rescale(editor, twin, original);
        }
    }
}

impl Twins {
    /// Gives `value` a twin if it is unsigned.
    fn add(&mut self, editor: &mut Editor, value: ValueId) {
        let Some(ty) = signed_type(editor.values.ty(value)) else { return };
        let twin = shifted_constant(editor, value, ty.clone()).unwrap_or_else(|| {
            let twin = editor.values.add(ty);
            rescale(editor, value, twin);
            twin
        });
        self.0.insert(value, twin);
    }

    /// The same op on twins, if it has an unsigned side and can move.
    fn signed_op(&self, editor: &mut Editor, op: &Operation) -> Option<Operation> {
        let &[result] = &op.results[..] else { return None };
        let kind = OpKind::from_name(&op.name);
        let parameters: Vec<_> = kind.iter().flat_map(|kind| kind.constant_operand_names()).collect();
        let inputs = &op.operands[..op.operands.len().checked_sub(parameters.len())?];
        let is_unsigned = |value: &ValueId| signed_type(editor.values.ty(*value)).is_some();
        let unsigned: Vec<_> = inputs.iter().chain([&result]).copied().filter(is_unsigned).collect();
        if unsigned.is_empty() || !can_move(editor, op, &unsigned) {
            return None;
        }

        let mut signed = op.clone();
        for operand in signed.operands[..inputs.len()].iter_mut().filter(|operand| unsigned.contains(operand))
        {
            *operand = *self.0.get(operand)?;
        }
        let is_unsigned = |name: &str| match name {
            "input_zp" | "input1_zp" | "a_zp" | "pad_const" | "input_unsigned" | "min_val" | "max_val" => {
                inputs.first().is_some_and(|input| unsigned.contains(input))
            }
            "weight_zp" | "b_zp" => inputs.get(1).is_some_and(|input| unsigned.contains(input)),
            "output_zp" | "output_unsigned" => unsigned.contains(&result),
            _ => false,
        };
        for (operand, name) in signed.operands[inputs.len()..].iter_mut().zip(parameters) {
            if is_unsigned(name) {
                let ty = editor.values.ty(*operand);
                let ty = signed_type(ty).unwrap_or_else(|| ty.clone());
                *operand = shifted_constant(editor, *operand, ty)?;
            }
        }
        for (_, attribute) in signed.attributes.iter_mut().filter(|(name, _)| is_unsigned(name)) {
            *attribute = match *attribute {
                Attribute::Bool(_) | Attribute::Integer(_, Type::Integer { bits: 1, .. }) => {
                    Attribute::Bool(false)
                }
                Attribute::Integer(bound @ -128..=255, _) => {
                    Attribute::Integer((i64::from(bound as u8) - OFFSET).into(), Type::signless(8))
                }
                _ => return None,
            };
        }
        if let Some(ty) = signed_type(editor.values.ty(result)) {
            signed.results[0] = editor.values.add(ty);
        }
        Some(signed)
    }
}

/// Whether the op means the same when its `unsigned` tensors and their zero points all fall by 128.
fn can_move(editor: &Editor, op: &Operation, unsigned: &[ValueId]) -> bool {
    use OpKind::*;
    let Some(kind) = OpKind::from_name(&op.name) else {
        return op.name == "tensor.cast" || matches!(quant_name(op), Some("qcast" | "dcast"));
    };
    let is_quantized = |value: &ValueId| matches!(editor.element(*value), Type::Quant(_));
    match (kind, kind.category()) {
        // These state their zero points.
        (Rescale | AvgPool2d | Negate, _) | (_, Category::Contraction) => true,
        // A bilinear resize gives sums of the stored values.
        (Resize, _) => unsigned.len() == 2,
        // These only compare or move elements.
        (MaxPool2d | Clamp | Maximum | Minimum | ReduceMax | ReduceMin | ArgMax, _)
        | (Select | Equal | Greater | GreaterEqual, _)
        | (_, Category::Layout | Category::Indexing) => true,
        // These look at bits.
        (Cast | Table | Clz | BitwiseAnd | BitwiseOr | BitwiseXor | BitwiseNot, _)
        | (ArithmeticRightShift | LogicalLeftShift | LogicalRightShift, _)
        | (_, Category::Constant | Category::Control) => false,
        // Arithmetic on quantized types is arithmetic on the real numbers, which stay the same.
        _ => unsigned.iter().all(is_quantized),
    }
}

/// The type of the twin of a tensor of `ui8`, or of a uniform type that is stored in `u8`.
fn signed_type(ty: &Type) -> Option<Type> {
    let element = match &ty.as_tensor()?.element {
        Type::Integer { bits: 8, signedness: Signedness::Unsigned } => Type::signless(8),
        Type::Quant(quant) if quant.bits == 8 && !quant.signed => {
            let range = (quant.range.0 - OFFSET, quant.range.1 - OFFSET);
            let mut signed = QuantType { signed: true, range, ..QuantType::clone(quant) };
            let QuantKind::Uniform(uniform) = &mut signed.kind else { return None };
            uniform
                .zero_points
                .iter_mut()
                .for_each(|zero_point| *zero_point = zero_point.saturating_sub(OFFSET));
            Type::Quant(Arc::new(signed))
        }
        _ => return None,
    };
    Some(with_element(ty, element))
}

/// A constant of type `ty` whose bytes are those of `value` less 128.
fn shifted_constant(editor: &mut Editor, value: ValueId, ty: Type) -> Option<ValueId> {
    let dense = editor.dense(value)?;
    if !matches!(dense.ty.as_tensor()?.element, Type::Integer { bits: 8, .. }) {
        return None;
    }
    let bytes = Arc::new(dense.bytes.iter().map(|byte| byte.wrapping_sub(OFFSET as u8)).collect());
    let shifted = Attribute::Dense(Dense { ty: with_element(&dense.ty, Type::signless(8)), bytes });
    editor.remove_constant_if_unused(value);
    Some(editor.emit("tosa.const", &[], [("values".into(), shifted)].into(), ty))
}

/// Defines one of an unsigned value and its twin from the other.
fn rescale(editor: &mut Editor, from: ValueId, to: ValueId) {
    const UNIT_SHIFT: i64 = 30;
    let from_unsigned = signed_type(editor.values.ty(from)).is_some();
    // Any two zero points that are 128 apart will do. A reader expects the types' own.
    let zero_point = match editor.element(if from_unsigned { from } else { to }) {
        Type::Quant(quant) => match &quant.kind {
            QuantKind::Uniform(uniform) => uniform.zero_points[0].clamp(0, 255),
            _ => 0,
        },
        _ => 0,
    };
    let zero_point = |is_unsigned| if is_unsigned { zero_point } else { zero_point - OFFSET };
    let parameters: [(u32, i64); 4] = [
        (32, 1 << UNIT_SHIFT),
        (8, UNIT_SHIFT),
        (8, zero_point(from_unsigned)),
        (8, zero_point(!from_unsigned)),
    ];
    let parameters = parameters.map(|(bits, value)| {
        let ty = Type::tensor(Some(vec![Some(1)]), Type::signless(bits));
        let dense =
            Dense { ty: ty.clone(), bytes: Arc::new(value.to_le_bytes()[..bits as usize / 8].into()) };
        editor.emit("tosa.const", &[], [("values".into(), Attribute::Dense(dense))].into(), ty)
    });
    let attributes = Attributes::from([
        ("input_unsigned".into(), Attribute::Bool(from_unsigned)),
        ("output_unsigned".into(), Attribute::Bool(!from_unsigned)),
        ("per_channel".into(), Attribute::Bool(false)),
        (
            "rounding_mode".into(),
            Attribute::Enum { name: "tosa.rounding_mode".into(), case: "SINGLE_ROUND".into() },
        ),
        ("scale32".into(), Attribute::Bool(true)),
    ]);
    editor.define(to, "tosa.rescale", &[&[from], &parameters[..]].concat(), attributes);
    editor.remove_if_unused(to);
}
