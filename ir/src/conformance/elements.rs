//! The element types that TOSA 1.0 gives each op, in any profile or extension.

use std::fmt;

use crate::module::{FloatType, Signedness, Type};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Element {
    Bool,
    I4,
    I8,
    I16,
    I32,
    I48,
    /// Only in the draft of TOSA 1.1.
    I64,
    F16,
    F32,
    Bf16,
    Fp8E4M3,
    Fp8E5M2,
}

use Element::*;

impl Element {
    pub fn of(ty: &Type) -> Option<Self> {
        Some(match ty {
            Type::Integer { bits, signedness: Signedness::Signless } => match bits {
                1 => Bool,
                4 => I4,
                8 => I8,
                16 => I16,
                32 => I32,
                48 => I48,
                64 => I64,
                _ => return None,
            },
            Type::Float(FloatType::F16) => F16,
            Type::Float(FloatType::F32) => F32,
            Type::Float(FloatType::Bf16) => Bf16,
            Type::Other(text) if &**text == "f8E4M3FN" => Fp8E4M3,
            Type::Other(text) if &**text == "f8E5M2" => Fp8E5M2,
            _ => return None,
        })
    }

    pub fn is_float(self) -> bool {
        matches!(self, F16 | F32 | Bf16 | Fp8E4M3 | Fp8E5M2)
    }

    pub fn bytes(self) -> u128 {
        match self {
            Bool | I4 | I8 | Fp8E4M3 | Fp8E5M2 => 1,
            I16 | F16 | Bf16 => 2,
            I32 | F32 => 4,
            I48 => 6,
            I64 => 8,
        }
    }
}

impl fmt::Display for Element {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Bool => f.write_str("i1"),
            Fp8E4M3 => f.write_str("f8E4M3FN"),
            Fp8E5M2 => f.write_str("f8E5M2"),
            _ => f.write_str(&format!("{self:?}").to_lowercase()),
        }
    }
}

/// Whether the op exists with these types: those of its operands that hold data, then its accumulator's, then
/// its results'. `None` for an op that takes any types.
pub(super) fn exists(op: &str, types: &[Element]) -> Option<bool> {
    let same = |types: &[Element], allowed: &[Element]| {
        types.first().is_some_and(|first| allowed.contains(first) && types.iter().all(|other| other == first))
    };
    let all = |allowed: &[Element]| same(types, allowed);
    const MOVED: &[Element] = &[Bool, I8, I16, I32, F16, F32, Bf16, Fp8E4M3, Fp8E5M2];
    Some(match op {
        "conv2d" | "conv3d" | "depthwise_conv2d" | "transpose_conv2d" => matches!(
            types,
            [I8, I4 | I8, I32, I32, I32]
                | [I16, I8, I48, I48, I48]
                | [F16, F16, F16, F16 | F32, F16]
                | [F32, F32, F32, F32, F32]
                | [Bf16, Bf16, Bf16, F32, Bf16]
                | [Fp8E4M3, Fp8E4M3, F16, F16, F16]
                | [Fp8E5M2, Fp8E5M2, F16, F16, F16]
        ),
        "matmul" => matches!(
            types,
            [I8, I8, I32]
                | [I16, I16, I48]
                | [F16, F16, F16 | F32]
                | [F32, F32, F32]
                | [Bf16, Bf16, F32]
                | [Fp8E4M3, Fp8E4M3, F16]
                | [Fp8E5M2, Fp8E5M2, F16]
        ),
        "avg_pool2d" => matches!(
            *types,
            [input, accumulator, output] if input == output && matches!(
                (input, accumulator),
                (I8 | I16, I32) | (F16 | Fp8E4M3 | Fp8E5M2, F16) | (F16 | F32 | Bf16, F32)
            )
        ),
        "max_pool2d" => all(&[I8, I16, F16, F32, Bf16, Fp8E4M3, Fp8E5M2]),
        "argmax" => matches!(types, [I8 | I16 | F16 | F32 | Bf16 | Fp8E4M3 | Fp8E5M2, I32]),
        "fft2d" | "rfft2d" => all(&[F32]),
        "clamp" => all(&[I8, I16, F16, F32, Bf16]),
        "erf" | "sigmoid" | "tanh" | "pow" | "ceil" | "cos" | "exp" | "floor" | "log" | "reciprocal"
        | "rsqrt" | "sin" | "reduce_product" => all(&[F16, F32, Bf16]),
        "add" | "sub" | "maximum" | "minimum" | "abs" | "reduce_sum" => all(&[I32, F16, F32, Bf16]),
        "mul" => all(&[I32, F16, F32, Bf16]) || matches!(types, [I8, I8, I32] | [I16, I16, I32]),
        "arithmetic_right_shift"
        | "logical_left_shift"
        | "logical_right_shift"
        | "bitwise_and"
        | "bitwise_or"
        | "bitwise_xor"
        | "bitwise_not" => all(&[I8, I16, I32]),
        "intdiv" | "clz" => all(&[I32]),
        "logical_and" | "logical_or" | "logical_xor" | "logical_not" | "reduce_all" | "reduce_any" => {
            all(&[Bool])
        }
        "table" => matches!(types, [I8, I8, I8] | [I16, I16, I32]),
        "negate" | "reduce_max" | "reduce_min" => all(&[I8, I16, I32, F16, F32, Bf16]),
        "select" => matches!(types, [Bool, data @ ..] if same(data, &[Bool, I8, I16, I32, F16, F32, Bf16])),
        "equal" | "greater" | "greater_equal" => {
            matches!(types, [data @ .., Bool] if same(data, &[I32, F16, F32, Bf16]))
        }
        "concat" | "pad" | "reshape" | "reverse" | "slice" | "tile" | "transpose" => all(MOVED),
        "gather" | "scatter" => {
            matches!(types, [values, I32, rest @ ..] if *values != Bool && same(rest, MOVED) && rest[0] == *values)
        }
        "resize" => all(&[I8, I16, F16, F32, Bf16]) || matches!(types, [I8, I32] | [I16, I48]),
        "cast" => matches!(*types, [from, to] if from != to && (casts(from, to) || casts(to, from))),
        "rescale" => matches!(types, [I8 | I16 | I32 | I48, I8 | I16 | I32]),
        "const" | "identity" => all(MOVED) || all(&[I4, I48]),
        "variable" | "variable_read" | "variable_write" => all(&[I8, F16, F32]),
        _ => return None,
    })
}

/// Every cast goes both ways.
fn casts(a: Element, b: Element) -> bool {
    matches!(
        (a, b),
        (I8 | I16 | I32, Bool | I8 | I16 | I32 | F16 | F32 | Bf16)
            | (F32, F16 | Bf16)
            | (Fp8E4M3 | Fp8E5M2, F16 | F32 | Bf16)
    )
}
