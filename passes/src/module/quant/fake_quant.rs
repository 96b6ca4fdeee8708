//! `quant-convert-simulated-quantization`

use std::sync::Arc;

use tosaka_ir::Diagnostic;
use tosaka_ir::module::{Attribute, Attributes, Dim, Module, Operation, QuantType, Type};

use super::formulas::{Storage, type_for_ranges};
use super::quant_name;
use crate::module::edit::{Editor, edit, with_element};

/// Turns each fake quantization of a verified module into a `qcast` and a `dcast`.
pub fn convert_fake_quants(module: &mut Module) -> Vec<Diagnostic> {
    let mut errors = Vec::new();
    edit(module, &mut |editor: &mut Editor, op: Operation| {
        let is_fake = matches!(quant_name(&op), Some("const_fake_quant" | "const_fake_quant_per_axis"))
            || (op.name == "tfl.fake_quant" && op.operands.len() == 1 && op.results.len() == 1);
        if !is_fake {
            return editor.push(op);
        }
        let (input, result) = (op.operands[0], op.results[0]);
        match simulated_type(&op, editor.values.dims(input)) {
            Ok(quant) => {
                let ty = with_element(editor.values.ty(input), Type::Quant(Arc::new(quant)));
                let quantized = editor.emit("quant.qcast", &[input], Attributes::new(), ty);
                editor.define(result, "quant.dcast", &[quantized], Attributes::new());
            }
            Err(why) => errors.push(Diagnostic::error(op.location, format!("{}: {why}", op.name))),
        }
    });
    errors
}

fn simulated_type(op: &Operation, dims: Option<&[Dim]>) -> Result<QuantType, String> {
    let bits = match integer(op, "num_bits") {
        bits @ 1..=32 => (bits as u32).next_power_of_two().max(8),
        bits => return Err(format!("num_bits must be from 1 to 32, found {bits}")),
    };
    let (mins, maxes) = (floats(op, "min"), floats(op, "max"));
    if mins.len() != maxes.len() || mins.is_empty() {
        let (mins, maxes) = (mins.len(), maxes.len());
        return Err(format!("min and max must have one length above 0, found {mins} and {maxes}"));
    }
    let ranges: Vec<_> = mins.into_iter().zip(maxes).collect();
    if let Some((min, max)) = ranges.iter().find(|(min, max)| !(max - min).is_finite() || min > max) {
        return Err(format!("min and max must be finite and in order, found {min} and {max}"));
    }
    let axis = op.name.ends_with("per_axis").then(|| channel_axis(integer(op, "axis"), dims, ranges.len()));
    let storage =
        Storage { signed: integer(op, "is_signed") != 0, bits, narrow: integer(op, "narrow_range") != 0 };
    Ok(type_for_ranges(storage, &ranges, axis.transpose()?))
}

fn channel_axis(axis: i128, dims: Option<&[Dim]>, channels: usize) -> Result<usize, String> {
    let index = i32::try_from(axis).ok().and_then(|axis| usize::try_from(axis).ok());
    let index = index.filter(|&index| dims.is_none_or(|dims| index < dims.len()));
    let index =
        index.ok_or_else(|| format!("attribute 'axis' must be an axis of the operand, found {axis}"))?;
    match dims.and_then(|dims| dims[index]) {
        Some(extent) if extent != channels => {
            Err(format!("min and max must have the {extent} elements of axis {axis}, found {channels}"))
        }
        _ => Ok(index),
    }
}

/// An integer or a flag, which is 0 if it is absent.
fn integer(op: &Operation, name: &str) -> i128 {
    match op.attribute(name) {
        Some(&Attribute::Integer(value, _)) => value,
        Some(&Attribute::Bool(value)) => value.into(),
        _ => 0,
    }
}

/// A float, or a list of them.
fn floats(op: &Operation, name: &str) -> Vec<f64> {
    let items = match op.attribute(name) {
        Some(Attribute::List(items)) => items,
        Some(single) => std::slice::from_ref(single),
        None => &[],
    };
    items.iter().filter_map(Attribute::as_float).collect()
}
