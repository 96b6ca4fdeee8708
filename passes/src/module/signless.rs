//! `tosa-convert-integer-type-to-signless`

use tosaka_ir::module::{Attribute, Module, Operation, Signedness, Type, Values};
use tosaka_ir::{Diagnostic, OpKind, Severity};

use super::edit::element;
use super::retype::retype;

/// Keeps every tensor's bits, and warns of each op that then reads them differently.
pub(crate) fn convert(module: &mut Module) -> Vec<Diagnostic> {
    let changed = module.root.descendants().filter(|op| depends_on_sign(op, &module.values));
    let warnings = changed.map(warning).collect();
    retype(module, signless);
    module.root.walk_mut(&mut |op| {
        for (key, attribute) in op.attributes.iter_mut().filter(|_| op.name == "tosa.clamp") {
            if let ("min_val" | "max_val", Attribute::Integer(value, ty)) = (key.as_str(), attribute)
                && let Some(new @ Type::Integer { bits: bits @ 1..=64, .. }) = signless(ty)
            {
                (*value, *ty) = (*value << (128 - bits) >> (128 - bits), new);
            }
        }
    });
    warnings
}

fn signless(element: &Type) -> Option<Type> {
    match *element {
        Type::Integer { bits, signedness } if signedness != Signedness::Signless => {
            Some(Type::signless(bits))
        }
        _ => None,
    }
}

fn depends_on_sign(op: &Operation, values: &Values) -> bool {
    use OpKind::*;
    let is_unsigned =
        |&value| matches!(element(values.ty(value)), Type::Integer { signedness: Signedness::Unsigned, .. });
    let is_float = |&value| matches!(element(values.ty(value)), Type::Float(_));
    let reads_unsigned = op.operands.iter().any(is_unsigned);
    match OpKind::from_name(&op.name) {
        // An integer wraps to the same bits for either sign, but a float saturates.
        Some(Cast) => {
            reads_unsigned || (op.operands.iter().any(is_float) && op.results.iter().any(is_unsigned))
        }
        Some(
            Abs | ArgMax | ArithmeticRightShift | Clamp | Greater | GreaterEqual | IntDiv | MaxPool2d
            | Maximum | Minimum | ReduceMax | ReduceMin,
        ) => reads_unsigned,
        _ => false,
    }
}

fn warning(op: &Operation) -> Diagnostic {
    let message = format!("{} now takes its unsigned values as signed, so its results may change", op.name);
    Diagnostic::new(Severity::Warning, op.location, message)
        .with_help("only a tosa.rescale can say that signless values are unsigned")
}
