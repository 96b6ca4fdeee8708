//! The element types that ops take: those of the specification, and those that real tools add to them.

use super::Operands;
use crate::Scalar::{self, *};
use crate::words::joined;

/// One combination of element types. The last operand's slot also serves any operands after it.
pub(crate) struct Signature(&'static [Slot], Slot);

#[derive(Clone, Copy)]
enum Slot {
    /// One of these types, and the same in every `T` of the signature.
    T(&'static [Scalar]),
    /// One of these types, whatever the other slots hold.
    Is(&'static [Scalar]),
}

use Slot::{Is, T};

const ALL: &[Scalar] = &[Bool, I4, I8, I16, I32, I48, I64, U8, U16, F16, F32, F64];
const FLOATS: &[Scalar] = &[F16, F32, F64];
const INTEGERS: &[Scalar] = &[I8, I16, I32, I64];
const NUMBERS: &[Scalar] = &[I8, I16, I32, I64, F16, F32, F64];
const POOLED: &[Scalar] = &[I8, I16, F16, F32, F64];
const STORAGE: &[Scalar] = &[I4, I8, I16, I32, I48, I64, U8, U16];

pub(crate) const ANY: &[Signature] = &[Signature(&[Is(ALL)], Is(ALL))];
pub(crate) const SAME: &[Signature] = &[Signature(&[T(ALL)], T(ALL))];
pub(crate) const ARITHMETIC: &[Signature] = &[Signature(&[T(NUMBERS)], T(NUMBERS))];
pub(crate) const INTEGER: &[Signature] = &[Signature(&[T(INTEGERS)], T(INTEGERS))];
pub(crate) const WIDE_INTEGER: &[Signature] = &[Signature(&[T(&[I32, I64])], T(&[I32, I64]))];
pub(crate) const FLOAT: &[Signature] = &[Signature(&[T(FLOATS)], T(FLOATS))];
pub(crate) const LOGICAL: &[Signature] = &[Signature(&[Is(&[Bool])], Is(&[Bool]))];
pub(crate) const POOL: &[Signature] = &[Signature(&[T(POOLED)], T(POOLED))];
pub(crate) const COMPARISON: &[Signature] = &[Signature(&[T(NUMBERS)], Is(&[Bool]))];
pub(crate) const ARGMAX: &[Signature] = &[Signature(&[T(NUMBERS)], Is(&[I32]))];
pub(crate) const SELECT: &[Signature] = &[Signature(&[Is(&[Bool]), T(ALL)], T(ALL))];
pub(crate) const GATHER: &[Signature] = &[Signature(&[T(ALL), Is(&[I32])], T(ALL))];
pub(crate) const SCATTER: &[Signature] = &[Signature(&[T(ALL), Is(&[I32]), T(ALL)], T(ALL))];
pub(crate) const QUANTIZE: &[Signature] = &[Signature(&[Is(FLOATS)], Is(STORAGE))];
pub(crate) const DEQUANTIZE: &[Signature] = &[Signature(&[Is(STORAGE)], Is(FLOATS))];
pub(crate) const RESCALE: &[Signature] =
    &[Signature(&[Is(&[I8, I16, I32, I48, U8, U16])], Is(&[I8, I16, I32, U8, U16]))];
pub(crate) const TABLE: &[Signature] =
    &[Signature(&[Is(&[I8])], Is(&[I8])), Signature(&[Is(&[I16])], Is(&[I32]))];
pub(crate) const MUL: &[Signature] =
    &[Signature(&[T(NUMBERS)], T(NUMBERS)), Signature(&[T(&[I8, I16])], Is(&[I32]))];
pub(crate) const CONVOLUTION: &[Signature] = &[
    Signature(&[Is(&[I8]), Is(&[I4, I8]), Is(&[I32])], Is(&[I32])),
    Signature(&[Is(&[I16]), Is(&[I8]), Is(&[I48])], Is(&[I48])),
    Signature(&[T(FLOATS)], T(FLOATS)),
];
pub(crate) const MATMUL: &[Signature] = &[
    Signature(&[Is(&[I8])], Is(&[I32])),
    Signature(&[Is(&[I16])], Is(&[I48])),
    Signature(&[Is(&[F16])], Is(&[F32])),
    Signature(&[T(FLOATS)], T(FLOATS)),
];
pub(crate) const RESIZE: &[Signature] = &[
    Signature(&[Is(&[I8])], Is(&[I32])),
    Signature(&[Is(&[I16])], Is(&[I48])),
    Signature(&[T(POOLED)], T(POOLED)),
];

pub(super) fn check(signatures: &[Signature], operands: &Operands, result: Scalar) -> Result<(), String> {
    let found = || operands.types.iter().map(|ty| ty.element);
    if signatures.iter().any(|signature| signature.allows(found(), result)) {
        return Ok(());
    }
    let expected: Vec<_> =
        signatures.iter().map(|signature| signature.describe(operands.types.len())).collect();
    Err(format!(
        "wrong element types: expected {}; found ({}) -> {result}",
        expected.join(", or "),
        joined(found(), ", ")
    ))
}

impl Signature {
    fn operand_slots(&self) -> impl Iterator<Item = Slot> {
        (0..).map(|index: usize| self.0[index.min(self.0.len() - 1)])
    }

    fn allows(&self, operands: impl Iterator<Item = Scalar>, result: Scalar) -> bool {
        let mut bound = None;
        operands.zip(self.operand_slots()).chain([(result, self.1)]).all(|(found, slot)| match slot {
            T(allowed) => allowed.contains(&found) && *bound.get_or_insert(found) == found,
            Is(allowed) => allowed.contains(&found),
        })
    }

    /// As in `(T, T) -> i1 with T one of i32, f32`.
    fn describe(&self, operand_count: usize) -> String {
        let name = |slot| match slot {
            T(_) => "T".to_owned(),
            Is(allowed) => joined(allowed, "|"),
        };
        let condition = self.0.iter().find_map(|slot| match slot {
            T(allowed) if *allowed != ALL => Some(format!(" with T one of {}", joined(*allowed, ", "))),
            _ => None,
        });
        let operands = joined(self.operand_slots().take(operand_count).map(name), ", ");
        format!("({operands}) -> {}{}", name(self.1), condition.unwrap_or_default())
    }
}
