//! What both the reader of ONNX's files and their legalization need.

use super::{FloatType, Signedness, Type};

/// The attribute with the version of the operator set that an op belongs to.
pub const ONNX_OPSET_KEY: &str = "onnx.opset";

/// The type that ONNX numbers so.
pub fn onnx_element(code: i64) -> Type {
    let unsigned = |bits| Type::Integer { bits, signedness: Signedness::Unsigned };
    let other = |name: &str| Type::Other(format!("!onnx.{name}").into());
    match code {
        0 => other("unknown"),
        1 => Type::Float(FloatType::F32),
        2 => unsigned(8),
        3 => Type::signless(8),
        4 => unsigned(16),
        5 => Type::signless(16),
        6 => Type::signless(32),
        7 => Type::signless(64),
        8 => other("string"),
        9 => Type::signless(1),
        10 => Type::Float(FloatType::F16),
        11 => Type::Float(FloatType::F64),
        12 => unsigned(32),
        13 => unsigned(64),
        14 | 15 => other("complex"),
        16 => Type::Float(FloatType::Bf16),
        17..=20 | 24 => other("float8"),
        21 => unsigned(4),
        22 => Type::signless(4),
        23 => other("float4"),
        _ => other(&format!("type_{}", code.unsigned_abs())),
    }
}
