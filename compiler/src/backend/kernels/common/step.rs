//! One step of a formula on one vector.

use tosaka_ir::{Scalar, Tensor};

use crate::backend::Status;
use crate::backend::code::{Binary, Builder, Compare, Expr, Type};
use crate::backend::formula::{Formula, Id, Step};
use crate::backend::target::{Isa, OneLane, Piece};

/// Computes a step from the vectors of its operands. Loads and the accumulator are the caller's.
pub fn compute(f: &mut Builder, isa: &dyn Isa, formula: &Formula, id: Id, operands: &[Expr]) -> Expr {
    let (lane, operand) = (formula.lane(id), |index: usize| operands[index].clone());
    let shortcuts = || isa.shortcuts().expect("only targets with shortcuts are given their steps");
    match formula.step(id) {
        Step::MultiplyAdd { toward_zero, .. } => {
            shortcuts().multiply_add([0, 1, 2].map(operand), *toward_zero)
        }
        Step::HighProduct { rounded, .. } => (isa.word_products())
            .expect("only targets with word products are given their steps")
            .add_high_product([0, 1, 2].map(operand), *rounded),
        Step::MaskOr(_) => shortcuts().mask_or([0, 1, 2].map(operand)),
        Step::PairProducts(..) => shortcuts().pair_products(operand(0), operand(1)),
        Step::Accumulator | Step::Load(_) => unreachable!("the caller knows where these come from"),
        Step::Constant(value) => isa.constant(lane, *value),
        Step::Unary(op, _) => {
            isa.unary(*op, operand(0)).unwrap_or_else(|| lane_by_lane(f, isa, formula, id, operands))
        }
        Step::Binary(op @ (Binary::Shl | Binary::Shr | Binary::UnsignedShr), _, amount)
            if let Step::Constant(amount) = formula.step(*amount) =>
        {
            isa.shift(*op, operand(0), amount.to_i64())
        }
        Step::Binary(op, _, b)
            if let Step::Constant(b) = formula.step(*b)
                && let Some(value) = isa.binary_by_scalar(*op, operand(0), Expr::constant(lane, *b)) =>
        {
            value
        }
        Step::RoundingShift(_, amounts) => {
            let shift = shortcuts().rounding_shift().expect("only targets that have it are given this step");
            match formula.step(*amounts) {
                Step::Constant(amount) => shift(operand(0), Expr::constant(lane, *amount)),
                _ => shift(operand(0), operand(1)),
            }
        }
        Step::Binary(op, ..) => isa
            .binary(*op, operand(0), operand(1))
            .unwrap_or_else(|| lane_by_lane(f, isa, formula, id, operands)),
        Step::Convert(_) => isa.convert(operand(0), lane),
        Step::Reinterpret(_) => isa.reinterpret(operand(0), lane),
        Step::Choose(how, _) => isa.choose(*how, operand(0), operand(1), operand(2), operand(3)),
        Step::Clamp(_, limits)
            if let Some(saturated) = isa.saturate(&operands[0], limits.low as i64, limits.high as i64) =>
        {
            saturated
        }
        Step::Clamp(value, limits) => {
            let range = formula.range(*value);
            let sides = [
                (Binary::Max, limits.low, range.low < limits.low),
                (Binary::Min, limits.high, range.high > limits.high),
            ];
            sides.into_iter().filter(|side| side.2).fold(operand(0), |value, (op, limit, _)| {
                let value = f.bind("v", value);
                combine(isa, op, value, isa.splat(Expr::of(lane, limit as i64)))
            })
        }
        Step::MultiplyShift { a, b, round, shift }
            if formula.range(*a).low.max(formula.range(*b).low) > i32::MIN.into()
                && let Some(high) = isa.doubling_product(operand(0), operand(1), *round, *shift) =>
        {
            high
        }
        Step::MultiplyShift { round, shift, .. } => {
            isa.multiply_shift(f, operand(0), operand(1), *round, *shift)
        }
        Step::Lookup(table, _) => isa.lookup(f, table, operand(0)),
        Step::ByteTable(table, _) => look_up_byte(f, isa, table, operand(0)),
        Step::Gather(table, _) => (f.input(table) + operand(0).convert(Type::Index)).load().to(lane),
        Step::Divisor(_) => {
            f.when(operand(0).compare(Compare::Equal, Expr::of(lane, 0)), |f| f.fail(Status::DivisionByZero));
            // A variable of its own, since compilers warn of a constant zero even after the check.
            f.mutable("divisor", operand(0))
        }
    }
}

/// One of the operations that every target has: sums, products, bit operations, minimum and maximum.
pub fn combine(isa: &dyn Isa, op: Binary, a: Expr, b: Expr) -> Expr {
    isa.binary(op, a, b).expect("every target has the basic operations")
}

fn look_up_byte(f: &mut Builder, isa: &dyn Isa, table: &Tensor, value: Expr) -> Expr {
    isa.lookup(f, table, combine(isa, Binary::Add, value, isa.splat(Expr::of(Scalar::I32, 128))))
}

/// Goes through the stack, for what a target cannot do in a vector.
fn lane_by_lane(f: &mut Builder, isa: &dyn Isa, formula: &Formula, id: Id, operands: &[Expr]) -> Expr {
    let (count, lane) = (isa.width(), formula.lane(id));
    let spill = |value: &Expr| {
        let pointer = f.array("lanes", lane, count);
        isa.store(f, Piece { pointer: pointer.clone(), count, value: value.clone() });
        pointer
    };
    let arrays: Vec<Expr> = operands.iter().map(spill).collect();
    f.repeat("lane", count, |f, index| {
        let scalars: Vec<Expr> = arrays.iter().map(|array| (array + &index).load()).collect();
        let result = compute(f, &OneLane, formula, id, &scalars);
        f.store(&arrays[0] + index, result);
    });
    isa.load(f, arrays[0].clone(), count, lane)
}
