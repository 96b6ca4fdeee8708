//! Quantized types for the tensors that have one constant scale, so that headers, dumps and cuts can show it.
//!
//! ONNX gives a scale as an operand, and the legalization reads that alone.

use std::collections::HashMap;
use std::sync::Arc;

use tosaka_ir::Quantization;
use tosaka_ir::module::{
    Block, Dense, ElementFormat, FloatType, Operation, QuantKind, QuantType, Signedness, Type, ValueId,
    Values,
};

pub(super) fn write_into_types(block: &Block, values: &mut Values) {
    fn literal(op: &Operation) -> Option<(ValueId, &Dense)> {
        Some((
            *op.results.first()?,
            op.attributes.get("value").filter(|_| op.name == "onnx.Constant")?.as_dense()?,
        ))
    }
    let constants: HashMap<ValueId, &Dense> = block.operations.iter().filter_map(literal).collect();
    for op in &block.operations {
        let (name, result) = (op.name.rsplit('.').next().unwrap_or_default(), op.results.first());
        let (input, output) = match name {
            "QuantizeLinear" => (None, Some(1)),
            "DequantizeLinear" => (Some(1), None),
            "QLinearConv" | "QLinearMatMul" | "QLinearAdd" | "QLinearMul" => (Some(1), Some(6)),
            "QGemm" => (Some(1), Some(7)),
            "QLinearConcat" => (None, Some(0)),
            "QLinearSigmoid"
            | "QLinearLeakyRelu"
            | "QLinearSoftmax"
            | "QLinearAveragePool"
            | "QLinearGlobalAveragePool" => (Some(1), Some(3)),
            _ => continue,
        };
        for (tensor, scale) in [(op.operands.first(), input), (result, output)] {
            let constant = |index: usize| constants.get(op.operands.get(index)?).copied();
            let element = scale.and_then(|scale| quantized(constant(scale)?, constant(scale + 1)?));
            let (Some(&tensor), Some((element, storage))) = (tensor, element) else { continue };
            let Some(declared) = values.ty(tensor).as_tensor().filter(|_| !constants.contains_key(&tensor))
            else {
                continue;
            };
            if declared.element == storage || matches!(declared.element, Type::Other(_)) {
                let inherited = values.dims(op.operands[0]).filter(|_| name == "QuantizeLinear");
                let shape = values.dims(tensor).or(inherited).map(<[_]>::to_vec);
                values.set_type(tensor, Type::tensor(shape, element));
            }
        }
    }
}

/// The quantized type, and its storage.
fn quantized(scale: &Dense, zero_point: &Dense) -> Option<(Type, Type)> {
    let storage = &zero_point.ty.as_tensor()?.element;
    let &Type::Integer { bits: bits @ (8 | 16), signedness } = storage else { return None };
    let scale = f64::from(f32::from_le_bytes(scale.bytes[..].try_into().ok()?));
    let format = ElementFormat::of(storage).filter(|format| format.bytes() == zero_point.bytes.len())?;
    let signed = signedness != Signedness::Unsigned;
    let range = QuantType::full_range(signed, bits);
    let zero = (format.read(&zero_point.bytes) as i64 - range.0).rem_euclid(1 << bits) + range.0;
    let kind = QuantKind::Uniform(Quantization { scales: vec![scale], zero_points: vec![zero], axis: None });
    let element = QuantType { signed, bits, range, expressed: Some(FloatType::F32), kind };
    (scale.is_finite() && scale > 0.0).then(|| (Type::Quant(Arc::new(element)), storage.clone()))
}
