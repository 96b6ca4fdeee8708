//! Runs integer steps at compile time, on many cases at once.

use std::collections::HashMap;

use tosaka_ir::{Scalar, Tensor};

use crate::backend::code::{Binary, Compare};
use crate::backend::formula::{Formula, Id, Step};
use crate::backend::view::View;

/// The values of some steps in each of a list of cases.
pub struct Cases<'a> {
    formula: &'a Formula,
    /// Which entry the constants that vary by channel give.
    channel: usize,
    count: usize,
    known: HashMap<Id, Vec<i32>>,
}

impl<'a> Cases<'a> {
    /// Every combination of the values that `variables` can have.
    pub fn all(formula: &'a Formula, variables: &[Id], channel: usize) -> Self {
        let count = variables.iter().map(|&id| formula.range(id).count() as usize).product();
        let (mut known, mut period) = (HashMap::new(), 1);
        for &id in variables {
            let (low, size) = (formula.range(id).low as i32, formula.range(id).count() as usize);
            known.insert(id, (0..count).map(|case| low + (case / period % size) as i32).collect());
            period *= size;
        }
        Self { formula, channel, count, known }
    }

    /// `id` must depend only on the variables and on constants, by steps that [`can_run`].
    pub fn values(&mut self, id: Id) -> Vec<i32> {
        if let Some(values) = self.known.get(&id) {
            return values.clone();
        }
        let step = self.formula.step(id);
        let operands: Vec<Vec<i32>> = step.operands().into_iter().map(|id| self.values(id)).collect();
        let each = |value: &dyn Fn(i32) -> i32| operands[0].iter().map(|&a| value(a)).collect();
        let pairs = |value: &dyn Fn(i32, i32) -> i32| {
            operands[0].iter().zip(&operands[1]).map(|(&a, &b)| value(a, b)).collect()
        };
        let entry = |table: &Tensor, index: i32| {
            table.get((index.max(0) as usize).min(table.ty().count() - 1)).to_i64() as i32
        };
        let values: Vec<i32> = match step {
            Step::Constant(value) => vec![value.to_i64() as i32; self.count],
            Step::Load(view) => {
                let row = channel_row(view).and_then(|row| row.to_tensor()).expect("a constant");
                vec![row.get(self.channel).to_i64() as i32; self.count]
            }
            Step::Binary(op, ..) => pairs(&binary(*op).expect("a step that can run")),
            Step::Choose(how, _) => {
                let pick = |case: usize| {
                    operands[if holds(*how, operands[0][case], operands[1][case]) { 2 } else { 3 }][case]
                };
                (0..self.count).map(pick).collect()
            }
            Step::Clamp(_, limits) => each(&|a| i128::from(a).clamp(limits.low, limits.high) as i32),
            Step::MultiplyShift { round, shift, .. } => {
                pairs(&|a, b| ((i64::from(a) * i64::from(b)).wrapping_add(*round) >> shift) as i32)
            }
            Step::Lookup(table, _) => each(&|index| entry(table, index)),
            Step::ByteTable(table, _) => each(&|value| entry(table, value + 128)),
            other => unreachable!("{other:?} cannot run at compile time"),
        };
        self.known.insert(id, values.clone());
        values
    }
}

pub fn can_run(formula: &Formula, id: Id) -> bool {
    formula.lane(id) == Scalar::I32
        && match formula.step(id) {
            Step::Load(view) => channel_row(view).is_some(),
            Step::Binary(op, ..) => binary(*op).is_some(),
            Step::Choose(_, [compared, ..]) => formula.lane(*compared) == Scalar::I32,
            Step::Constant(_) | Step::Clamp(..) | Step::MultiplyShift { .. } => true,
            Step::Lookup(..) | Step::ByteTable(..) => true,
            _ => false,
        }
}

/// The constant integers that `view` repeats from start to end, if it does.
pub fn channel_row(view: &View) -> Option<View> {
    let (rows, access) = view.access.split(view.access.innermost().extent)?;
    (view.is_constant() && !view.element.is_float() && rows.is_uniform() && access.is_contiguous())
        .then(|| View { access, ..view.clone() })
}

pub fn holds(how: Compare, a: i32, b: i32) -> bool {
    match how {
        Compare::Equal => a == b,
        Compare::Greater => a > b,
        Compare::GreaterEqual => a >= b,
    }
}

fn binary(op: Binary) -> Option<fn(i32, i32) -> i32> {
    Some(match op {
        Binary::Add => i32::wrapping_add,
        Binary::Sub => i32::wrapping_sub,
        Binary::Mul => i32::wrapping_mul,
        Binary::And => |a, b| a & b,
        Binary::Or => |a, b| a | b,
        Binary::Xor => |a, b| a ^ b,
        Binary::Shl => |a, b| a.wrapping_shl(b as u32),
        Binary::Shr => |a, b| a.wrapping_shr(b as u32),
        Binary::UnsignedShr => |a, b| (a as u32).wrapping_shr(b as u32) as i32,
        Binary::Min => i32::min,
        Binary::Max => i32::max,
        Binary::Div | Binary::Rem | Binary::Pow => return None,
    })
}
