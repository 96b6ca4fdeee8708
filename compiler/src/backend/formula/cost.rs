//! How many instructions a vector spends on a formula.

use super::{Formula, Id, Step};
use crate::backend::code::range::Range;
use crate::backend::code::{Binary, Unary};

impl Formula {
    /// Roughly, for `root` and all that it needs.
    pub fn cost(&self, root: Id) -> usize {
        self.cost_after(root, &[])
    }

    pub(super) fn cost_after(&self, root: Id, given: &[Id]) -> usize {
        self.needed_after(root, given).into_iter().map(|id| self.step_cost(id)).sum()
    }

    fn step_cost(&self, id: Id) -> usize {
        match self.step(id) {
            Step::Accumulator | Step::Constant(_) | Step::Load(_) | Step::Reinterpret(_) => 0,
            Step::MultiplyShift { .. } => 7,
            Step::Lookup(table, _) | Step::ByteTable(table, _) => {
                let bytes = table.ty().count() * Range::spanning(table.ints()).narrowest().bytes();
                (6 + bytes / 64).min(24)
            }
            Step::Unary(Unary::Abs | Unary::Ceil | Unary::Floor | Unary::RoundEven, _) => 1,
            Step::Unary(Unary::Sqrt, _) => 8,
            // A call of the C library for each lane.
            Step::Unary(..) | Step::Binary(Binary::Pow, ..) => 200,
            Step::Choose(..) | Step::Clamp(..) => 2,
            _ => 1,
        }
    }
}
