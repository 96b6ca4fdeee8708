//! Sums and products of two tensors.

use tosaka_ir::op::Rounding;
use tosaka_ir::{Op, Value};

use super::{Operator, operator};
use crate::tfl::build::MUL;
use crate::tfl::{Result, Writer};

pub(super) const OPERATORS: &[Operator] = &[
    operator("add", "f32 i8 u8 i16 i32", "", |g| rescaled(g, Op::Add)),
    operator("mul", "f32 i8 u8 i16 i32", "", |g| rescaled(g, MUL)),
    operator("sub", "f32 i8 u8 i16 i32", "", |g| rescaled(g, Op::Sub)),
];

fn rescaled(g: &mut Writer, op: Op) -> Result<Vec<Value>> {
    let (a, b, output) = (g.input(0)?, g.input(1)?, g.output(0)?);
    let rank = a.ty.rank().max(b.ty.rank());
    let [a, b] = [a, b].map(|x| {
        let value = g.with_rank(x.value, rank)?;
        g.real(&crate::tfl::Operand { value, ..x })
    });
    let real = g.binary(op, a?, b?)?;
    Ok(vec![g.store(real, &output, g.activation()?, Rounding::default())?])
}
