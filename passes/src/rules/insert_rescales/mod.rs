//! Rescale insertion: from float ops between `qcast` and `dcast` to integer TOSA.
//!
//! Unlike all other rules these round, so they run in an e-graph of their own, before a program has a
//! meaning that must be kept. See [`crate::insert_rescales`].

mod arithmetic;
mod casts;
mod contraction;
mod movement;
mod pool;
mod requantize;
mod table;

use egg::Id;
use tosaka_ir::op::{Encoding, Quantize, Rounding};
use tosaka_ir::{Op, OpBuilder, Scalar};

use crate::Rule;
use crate::optimize::egraph::{Bind, Builder, Value};

/// The rules of rescale insertion, in the order in which they are applied.
pub fn rules() -> impl Iterator<Item = &'static Rule> {
    [
        casts::RULES,
        movement::RULES,
        contraction::RULES,
        arithmetic::RULES,
        pool::RULES,
        table::RULES,
        casts::IN_FLOAT,
    ]
    .into_iter()
    .flatten()
}

/// Integers, and the real numbers that they stand for.
#[derive(Clone)]
struct Stored {
    value: Value,
    encoding: Encoding,
}

/// How a result is to be stored.
#[derive(Clone)]
struct Wanted {
    encoding: Encoding,
    element: Scalar,
    rounding: Rounding,
}

impl Stored {
    /// What a pattern's `(dcast ?encoding ?value)` reads, unless it is unsigned, which TOSA cannot compute on.
    fn signed(g: &Builder, encoding: Encoding, value: Value) -> Option<Self> {
        (!g.ty(value).element.is_unsigned()).then_some(Self { value, encoding })
    }

    /// The signed integers that `real` is a `dcast` of.
    fn behind(g: &Builder, real: Value) -> Option<Self> {
        g.definitions(real).find_map(|(step, operands)| match &step.op {
            Op::Dequantize(encoding) => Self::signed(g, encoding.clone(), operands[0]),
            _ => None,
        })
    }
}

impl Wanted {
    /// An intermediate result with a zero point of 0, no further from it than `reach`.
    fn centered(encoding: &Encoding, element: Scalar, reach: i64, rounding: Rounding) -> Self {
        Self { encoding: encoding.map((-reach, reach), |scale, _| (scale, 0)), element, rounding }
    }

    fn cast(&self, g: &mut Builder, real: Value) -> Option<Value> {
        let quantize = Quantize { encoding: self.encoding.clone(), rounding: self.rounding };
        g.op(Op::Quantize(quantize), &[real], self.element)
    }
}

/// The step of a `qcast` to a signed type. One that will be folded needs no rule.
impl Bind for Wanted {
    fn bind(g: &Builder, class: Id) -> Option<Self> {
        let Quantize { encoding, rounding } = Quantize::bind(g, class)?;
        let element = g.result().element;
        (!element.is_unsigned() && !g.matched_a_constant()).then_some(Self { encoding, element, rounding })
    }
}

fn full_range(element: Scalar) -> (i64, i64) {
    (element.min_int(), element.max_int())
}
