//! What is known of addresses, so that a CPU without unaligned accesses need not read words byte by byte.

use std::collections::HashMap;

use super::{Binary, Expr, Kind, Type};

/// No access asks for more.
const MOST: usize = 8;

/// For some variables, a power of two that divides the index or the address.
#[derive(Default)]
pub(super) struct Alignments(HashMap<u32, usize>);

impl Alignments {
    pub fn record(&mut self, variable: &Expr, multiple: usize) {
        self.0.extend(variable.number().map(|number| (number, dividing(multiple as i64))));
    }

    pub fn of(&self, expr: &Expr) -> usize {
        let unit = match expr.ty() {
            Type::Pointer { element, .. } => element.bytes(),
            Type::Index => 1,
            _ => return 1,
        };
        let known = match expr.kind() {
            Kind::Constant(value) => dividing(value.to_i64()),
            Kind::Variable(_, number) => self.0.get(number).copied().unwrap_or(1),
            Kind::Binary(Binary::Add | Binary::Sub | Binary::Min | Binary::Max, a, b) => {
                self.of(a).min(self.of(b) * unit)
            }
            Kind::Binary(Binary::Mul, a, b) => self.of(a) * self.of(b),
            Kind::Select(_, a, b) => self.of(a).min(self.of(b)),
            _ => 1,
        };
        known.clamp(unit, MOST)
    }
}

fn dividing(value: i64) -> usize {
    1 << value.trailing_zeros().min(MOST.ilog2())
}
