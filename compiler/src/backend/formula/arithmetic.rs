//! Appends single steps, leaving out those that ranges show to do nothing.

use tosaka_ir::{Number, Scalar};

use super::{Formula, Id, Step};
use crate::backend::code::range::Range;
use crate::backend::code::{Binary, Compare, Unary};

impl Formula {
    /// `value` in the same lanes as `like`.
    pub(super) fn like(&mut self, like: Id, value: i64) -> Id {
        let lane = self.lane(like);
        self.constant(lane, Number::of(lane, if lane.is_float() { value } else { lane.wrap(value) }))
    }

    pub(super) fn as_int(&self, id: Id) -> Option<i64> {
        match self.step(id) {
            Step::Constant(Number::Int(value)) => Some(*value),
            _ => None,
        }
    }

    pub(super) fn unary(&mut self, op: Unary, a: Id) -> Id {
        self.push(Step::Unary(op, a), self.lane(a), Range::only(0))
    }

    pub(super) fn binary(&mut self, op: Binary, a: Id, b: Id) -> Id {
        use Binary::*;
        let lane = self.lane(a);
        if lane.is_float() {
            return self.push(Step::Binary(op, a, b), lane, Range::only(0));
        }
        let exact = self.range(a).combine(op, self.range(b));
        let range = exact.map_or(Range::of(lane), |range| range.wrapped(lane));
        match (op, self.as_int(a), self.as_int(b)) {
            _ if range.low == range.high => return self.like(a, range.low as i64),
            (Add | Sub | Or | Xor | Shl | Shr | UnsignedShr, _, Some(0)) | (Mul, _, Some(1)) => return a,
            (Add | Mul, Some(_), None) => return self.binary(op, b, a),
            (Sub, _, Some(value)) => return self.with(Add, a, value.wrapping_neg()),
            (Mul, _, Some(value @ 2..)) if value.count_ones() == 1 => {
                return self.with(Shl, a, value.ilog2().into());
            }
            _ => {}
        }
        if let (Add, Some(outer), &Step::Binary(Add, x, inner)) = (op, self.as_int(b), self.step(a))
            && let Some(inner) = self.as_int(inner)
        {
            return self.with(Add, x, inner.wrapping_add(outer));
        }
        self.push(Step::Binary(op, a, b), lane, range)
    }

    /// `op` with a constant on the right.
    pub(super) fn with(&mut self, op: Binary, a: Id, constant: i64) -> Id {
        let b = self.like(a, constant);
        self.binary(op, a, b)
    }

    /// Records that `id` is never above `high`, for a reason that ranges cannot see.
    pub fn assume_at_most(&mut self, id: Id, high: i128) {
        let range = &mut self.steps[id.0].2;
        range.high = range.high.min(high);
    }

    pub(super) fn convert(&mut self, a: Id, lane: Scalar) -> Id {
        let range = match self.lane(a) {
            from if from == lane => return a,
            _ if lane.is_float() => Range::only(0),
            from if from.is_float() => Range::of(lane),
            _ => self.range(a).wrapped(lane),
        };
        self.push(Step::Convert(a), lane, range)
    }

    pub(super) fn reinterpret(&mut self, a: Id) -> Id {
        let lane = if self.lane(a).is_float() { Scalar::I32 } else { Scalar::F32 };
        self.push(Step::Reinterpret(a), lane, Range::of(Scalar::I32))
    }

    pub(super) fn choose(&mut self, how: Compare, [a, b]: [Id; 2], then: Id, otherwise: Id) -> Id {
        let range = self.range(then).union(self.range(otherwise));
        self.push(Step::Choose(how, [a, b, then, otherwise]), self.lane(then), range)
    }

    pub(super) fn clamp(&mut self, a: Id, limits: Range) -> Id {
        match *self.step(a) {
            _ if self.range(a).within(limits) => a,
            Step::Clamp(inner, inner_limits) => self.clamp(inner, inner_limits.clamped(limits)),
            _ => self.push(Step::Clamp(a, limits), self.lane(a), self.range(a).clamped(limits)),
        }
    }

    /// Keeps the bits that an integer `element` has.
    pub(super) fn wrap(&mut self, a: Id, element: Scalar) -> Id {
        let unused = i64::from(self.lane(a).bits()) - i64::from(element.bits());
        if unused <= 0 || self.range(a).fits(element) {
            a
        } else if element.is_unsigned() {
            self.with(Binary::And, a, element.max_int())
        } else {
            let high = self.with(Binary::Shl, a, unused);
            self.with(Binary::Shr, high, unused)
        }
    }

    pub(super) fn multiply_shift(&mut self, a: Id, b: Id, round: i64, shift: i64) -> Id {
        let product = self.range(a).combine(Binary::Mul, self.range(b)).expect("products have bounds");
        let sum = Range::new(product.low + i128::from(round), product.high + i128::from(round))
            .wrapped(Scalar::I64);
        let range = Range::new(sum.low >> shift, sum.high >> shift).wrapped(Scalar::I32);
        self.push(Step::MultiplyShift { a, b, round, shift }, Scalar::I32, range)
    }
}
