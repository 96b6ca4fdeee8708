//! The casts outside TOSA that undo each other. A `dcast` of a `qcast` rounds, so it stays.

use tosaka_ir::module::{FloatType, Operation, QuantKind, QuantType, Type, ValueId, Values};

use super::Facts;
use crate::module::edit::element;

const CASTS: [&str; 4] = ["tensor.cast", "quant.scast", "quant.qcast", "quant.dcast"];

/// The earlier value that a cast gives again. Otherwise it may shorten a chain of casts. A concat of one
/// tensor is a cast too.
pub(super) fn fold(facts: &mut Facts, values: &Values, op: &mut Operation) -> Option<ValueId> {
    if let ("tosa.concat", &[only], &[result]) = (op.name.as_str(), &op.operands[..], &op.results[..])
        && element(values.ty(only)) == element(values.ty(result))
    {
        (op.attributes, op.name) = (op.foreign_attributes(), "tensor.cast".into());
    }
    let name = CASTS.into_iter().find(|&name| name == op.name)?;
    let ([operand], &[result]) = (&mut op.operands[..], &op.results[..]) else { return None };
    let ty = values.ty(result);
    let same = match (name, facts.casts.get(operand).copied()) {
        ("tensor.cast", Some(("tensor.cast", source)))
            if asserts_nothing(values, source, *operand, result) =>
        {
            *operand = source;
            Some(source)
        }
        ("tensor.cast", Some(("tensor.cast", source))) if values.ty(source) == ty => Some(source),
        ("tensor.cast", _) => Some(*operand),
        ("quant.scast", Some(("quant.scast", source))) => Some(source),
        ("quant.qcast", Some(("quant.dcast", source))) => {
            matches!(element(ty), Type::Quant(quant) if survives_floats(quant)).then_some(source)
        }
        _ => None,
    };
    facts.casts.insert(result, (name, *operand));
    same.filter(|&same| values.ty(same) == ty)
}

/// Whether every extent that `middle` states is also stated before it or after it.
fn asserts_nothing(values: &Values, source: ValueId, middle: ValueId, result: ValueId) -> bool {
    let ends = [source, result].map(|end| values.dims(end));
    let agree = match ends {
        [Some(a), Some(b)] => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| a.is_none() || b.is_none() || a == b)
        }
        _ => true,
    };
    let is_stated = |axis, extent| ends.iter().flatten().any(|dims| dims.get(axis) == Some(extent));
    let repeats = values.dims(middle).is_none_or(|dims| {
        ends != [None, None]
            && dims.iter().enumerate().all(|(axis, dim)| dim.is_none() || is_stated(axis, dim))
    });
    agree && repeats && values.ty(middle).as_tensor().is_some()
}

/// Whether every stored value comes back from its real number. One outside a narrowed range would be clamped.
fn survives_floats(quant: &QuantType) -> bool {
    let QuantKind::Uniform(uniform) = &quant.kind else { return false };
    let stays_normal = |scale: &f64| (1e-30..1e30).contains(scale);
    matches!(quant.expressed, Some(FloatType::F32 | FloatType::F64))
        && (1..=16).contains(&quant.bits)
        && quant.range == QuantType::full_range(quant.signed, quant.bits)
        && uniform.scales.iter().all(stays_normal)
        && uniform.zero_points.iter().all(|zero| zero.unsigned_abs() <= 1 << 16)
}
