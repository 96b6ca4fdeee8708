//! TOSA's elementwise ops as steps.

use tosaka_ir::op::{Clamp, NanMode};
use tosaka_ir::{Number, Op, Scalar, Tensor, TensorType};

use super::{Formula, Id, Step, lane_type};
use crate::backend::code::Binary::{self, *};
use crate::backend::code::Compare::{self, Equal, Greater, GreaterEqual};
use crate::backend::code::Unary;
use crate::backend::code::range::Range;
use crate::backend::view::View;

impl Formula {
    /// An elementwise op other than a table. `input` is its first operand's element type.
    pub fn apply(&mut self, op: &Op, operands: &[Id], input: Scalar, result: Scalar) -> Id {
        if let Op::Rescale(rescale) = op {
            return self.rescale(rescale, operands[0], input, result, None);
        }
        // An accumulator may arrive in narrower lanes than its type's.
        let lane = lane_type(if *op == Op::Select { result } else { input });
        let skipped = usize::from(*op == Op::Select);
        let values: Vec<Id> =
            operands[skipped..].iter().map(|&operand| self.convert(operand, lane)).collect();
        let (a, b) = (values[0], values[values.len() - 1]);
        let value = match op {
            Op::Cast => self.cast(a, result),
            Op::Select => self.select(operands[0], a, b),
            Op::Equal => self.compare(Equal, a, b),
            Op::Greater => self.compare(Greater, a, b),
            Op::GreaterEqual => self.compare(GreaterEqual, a, b),
            Op::Add => self.binary(Add, a, b),
            Op::Sub => self.binary(Sub, a, b),
            Op::Maximum(extremum) => self.extremum(Max, a, b, extremum.nan_mode),
            Op::Minimum(extremum) => self.extremum(Min, a, b, extremum.nan_mode),
            _ if input.is_float() => self.float_op(op, a, b),
            _ => self.integer_op(op, a, b, input),
        };
        if result.is_float() { self.round_to(value, result) } else { self.wrap(value, result) }
    }

    /// `table`'s entries must be contiguous. If they `may_grow`, a 16-bit entry is stored together with its slope.
    pub fn table(&mut self, value: Id, table: &View, may_grow: bool) -> Id {
        let known = table.to_tensor();
        if table.element == Scalar::I8 {
            let Some(entries) = known else { return self.entry(table, value, 128) };
            let range = Range::spanning(entries.ints());
            return self.push(Step::ByteTable(entries, value), Scalar::I32, range);
        }
        let (index, fraction) = (self.with(Shr, value, 7), self.with(And, value, 127));
        let paired = known.filter(|_| may_grow).and_then(|entries| self.with_slope(&entries, index));
        let (base, slope) = paired.unwrap_or_else(|| {
            let (base, next) = (self.entry(table, index, 256), self.entry(table, index, 257));
            (base, self.binary(Sub, next, base))
        });
        let (whole, part) = (self.with(Shl, base, 7), self.binary(Mul, slope, fraction));
        self.binary(Add, whole, part)
    }

    /// The entry at an index from the table's middle and its distance to the next, by one lookup, if that fits 16 bits.
    fn with_slope(&mut self, entries: &Tensor, index: Id) -> Option<(Id, Id)> {
        let slopes = || entries.ints().zip(entries.ints().skip(1)).map(|(base, next)| next - base);
        let ranges = [
            Range::spanning(entries.ints()),
            Some(Range::spanning(slopes())).filter(|it| it.fits(Scalar::I16))?,
        ];
        let pairs = entries.ints().zip(slopes()).map(|(base, slope)| base << 16 | slope & 0xFFFF);
        let index = self.with(Add, index, 256);
        let pair = self.lookup(Tensor::from_ints(TensorType::new(&[512], Scalar::I32), pairs), index);
        let (sixteen, raised) = (self.like(pair, 16), self.with(Shl, pair, 16));
        let [base, slope] = [(pair, ranges[0]), (raised, ranges[1])]
            .map(|(word, range)| self.push(Step::Binary(Shr, word, sixteen), Scalar::I32, range));
        Some((base, slope))
    }

    pub fn plus(&mut self, value: Id, addend: i64) -> Id {
        self.with(Add, value, addend)
    }

    /// The `i8` plus `addend`, which makes it a `u8`, and the type that it is stored as. Only signed bytes are looked up
    /// after they are packed, so a table gives those with the same bits.
    pub fn raised(&mut self, value: Id, addend: i64) -> (Id, Scalar) {
        let Step::ByteTable(table, index) = self.step(value).clone() else {
            return (self.plus(value, addend), Scalar::U8);
        };
        let entries =
            Tensor::from_ints(table.ty().clone(), table.ints().map(|entry| Scalar::I8.wrap(entry + addend)));
        (self.push(Step::ByteTable(entries, index), Scalar::I32, Range::of(Scalar::I8)), Scalar::I8)
    }

    pub(super) fn lookup(&mut self, entries: Tensor, index: Id) -> Id {
        let range = Range::spanning(entries.ints());
        self.push(Step::Lookup(entries, index), Scalar::I32, range)
    }

    /// The greater or lesser of two, for a `Max` or a `Min`.
    fn extremum(&mut self, op: Binary, a: Id, b: Id, nan_mode: NanMode) -> Id {
        let plain = self.binary(op, a, b);
        if !self.lane(a).is_float() {
            return plain;
        }
        // `plain` is `b` if either is NaN, which is right for one of the two.
        let tested = if nan_mode == NanMode::Propagate { a } else { b };
        self.choose(Equal, [tested, tested], plain, a)
    }

    fn entry(&mut self, table: &View, index: Id, offset: i64) -> Id {
        let index = self.with(Add, index, offset);
        match table.to_tensor() {
            Some(entries) => self.lookup(entries, index),
            None => self.push(Step::Gather(table.clone(), index), Scalar::I32, Range::of(table.element)),
        }
    }

    fn float_op(&mut self, op: &Op, a: Id, b: Id) -> Id {
        let one = self.like(a, 1);
        let function = match op {
            Op::Mul(_) => return self.binary(Mul, a, b),
            Op::Pow => return self.power(a, b),
            Op::Negate(_) => return self.with(Mul, a, -1),
            Op::Clamp(clamp) => return self.clamp_float(a, clamp),
            Op::Reciprocal => return self.binary(Div, one, a),
            Op::Rsqrt => {
                let root = self.unary(Unary::Sqrt, a);
                return self.binary(Div, one, root);
            }
            Op::Sigmoid => {
                let negated = self.with(Mul, a, -1);
                let exponential = self.unary(Unary::Exp, negated);
                let denominator = self.binary(Add, one, exponential);
                return self.binary(Div, one, denominator);
            }
            Op::Abs => Unary::Abs,
            Op::Ceil => Unary::Ceil,
            Op::Floor => Unary::Floor,
            Op::Exp => Unary::Exp,
            Op::Log => Unary::Log,
            Op::Sin => Unary::Sin,
            Op::Cos => Unary::Cos,
            Op::Tanh => Unary::Tanh,
            Op::Erf => Unary::Erf,
            other => unreachable!("{other:?} is not defined on floats"),
        };
        self.unary(function, a)
    }

    /// A power of one half is the square root, which is exact, and NaN for negative infinity.
    /// Constant squares and cubes are products, which stay in vectors.
    fn power(&mut self, base: Id, exponent: Id) -> Id {
        let (root, power) = (self.unary(Unary::Sqrt, base), self.binary(Pow, base, exponent));
        let Step::Constant(value) = *self.step(exponent) else {
            let half = self.constant(self.lane(exponent), Number::float(0.5));
            return self.choose(Equal, [exponent, half], root, power);
        };
        let square = self.binary(Mul, base, base);
        match value.to_f64() {
            0.5 => root,
            2.0 => square,
            3.0 => self.binary(Mul, square, base),
            _ => power,
        }
    }

    fn integer_op(&mut self, op: &Op, a: Id, b: Id, element: Scalar) -> Id {
        let zero = self.like(a, 0);
        match op {
            Op::BitwiseAnd | Op::LogicalAnd => self.binary(And, a, b),
            Op::BitwiseOr | Op::LogicalOr => self.binary(Or, a, b),
            Op::BitwiseXor | Op::LogicalXor => self.binary(Xor, a, b),
            Op::BitwiseNot => self.with(Xor, a, -1),
            Op::LogicalNot => self.with(Xor, a, 1),
            Op::Abs => {
                let negated = self.binary(Sub, zero, a);
                self.binary(Max, a, negated)
            }
            Op::Negate(negate) => {
                let zero_points = self.like(a, negate.input1_zp + negate.output_zp);
                let negated = self.binary(Sub, zero_points, a);
                self.clamp(negated, Range::of(element))
            }
            Op::Clamp(clamp) => self.clamp(a, Range::new(clamp.min_val.to_i64(), clamp.max_val.to_i64())),
            Op::Mul(mul) if mul.shift > 0 && element == Scalar::I32 => {
                let shift = mul.shift.min(63);
                self.multiply_shift(a, b, 1 << (shift - 1), shift)
            }
            Op::Mul(_) => self.binary(Mul, a, b),
            Op::IntDiv => self.divide(a, b),
            Op::Clz => self.count_leading_zeros(a),
            Op::LogicalLeftShift => self.shift_logical(Shl, a, b),
            Op::LogicalRightShift => {
                let bits = if element.bits() < 32 { self.with(And, a, (1 << element.bits()) - 1) } else { a };
                self.shift_logical(UnsignedShr, bits, b)
            }
            Op::ArithmeticRightShift(shift) if shift.round => self.shift_rounding(a, b),
            Op::ArithmeticRightShift(_) => self.shift_arithmetic(a, b),
            other => unreachable!("{other:?} is not defined on integers"),
        }
    }

    fn compare(&mut self, how: Compare, a: Id, b: Id) -> Id {
        let [no, yes] = [0, 1].map(|value| self.constant(Scalar::I32, Number::Int(value)));
        self.choose(how, [a, b], yes, no)
    }

    fn select(&mut self, condition: Id, then: Id, otherwise: Id) -> Id {
        if let Step::Choose(how, [a, b, yes, no]) = *self.step(condition)
            && (self.as_int(yes), self.as_int(no)) == (Some(1), Some(0))
        {
            return self.choose(how, [a, b], then, otherwise);
        }
        let zero = self.like(condition, 0);
        self.choose(Equal, [condition, zero], otherwise, then)
    }

    fn clamp_float(&mut self, a: Id, clamp: &Clamp) -> Id {
        let sides = [(Max, clamp.min_val, f64::NEG_INFINITY), (Min, clamp.max_val, f64::INFINITY)];
        // Even an open lower bound replaces a NaN that is ignored.
        let binding = sides.into_iter().filter(|&(op, limit, open)| {
            (op == Max && clamp.nan_mode == NanMode::Ignore) || limit.to_f64() != open
        });
        binding.fold(a, |value, (op, limit, _)| {
            let limit = self.constant(self.lane(a), Number::float(limit.to_f64()));
            if clamp.nan_mode == NanMode::Propagate {
                self.binary(op, limit, value)
            } else {
                self.binary(op, value, limit)
            }
        })
    }

    fn cast(&mut self, a: Id, result: Scalar) -> Id {
        let (from, to, zero) = (self.lane(a), lane_type(result), self.like(a, 0));
        if result == Scalar::Bool {
            let is_zero = self.compare(Equal, a, zero);
            return self.with(Xor, is_zero, 1);
        }
        if !from.is_float() || result.is_float() {
            return self.convert(a, to);
        }
        // The greatest integer may round up as a float, and converting that would be undefined.
        let (least, greatest) = (result.min_int() as f64, from.round(result.max_int() as f64));
        let inexact = greatest as i128 > i128::from(result.max_int());
        let below =
            if from == Scalar::F32 { f64::from((greatest as f32).next_down()) } else { greatest.next_down() };
        let [least, limit, greatest] = [least, if inexact { below } else { greatest }, greatest]
            .map(|value| self.constant(from, Number::float(value)));
        let number = self.choose(Equal, [a, a], a, zero);
        let raised = self.binary(Max, number, least);
        let limited = self.binary(Min, raised, limit);
        let rounded = self.unary(Unary::RoundEven, limited);
        let integer = self.push(Step::Convert(rounded), to, Range::of(result));
        if !inexact {
            return integer;
        }
        let saturated = self.like(integer, result.max_int());
        self.choose(GreaterEqual, [a, greatest], saturated, integer)
    }

    fn divide(&mut self, a: Id, b: Id) -> Id {
        let divisor = self.push(Step::Divisor(b), self.lane(b), self.range(b));
        // The least integer over -1 overflows, which C leaves undefined.
        let [minus_one, zero, one] = [-1, 0, 1].map(|value| self.like(a, value));
        let safe = self.choose(Equal, [divisor, minus_one], one, divisor);
        let (quotient, negated) = (self.binary(Div, a, safe), self.binary(Sub, zero, a));
        self.choose(Equal, [divisor, minus_one], negated, quotient)
    }

    /// A binary search, since few instruction sets count in vectors.
    fn count_leading_zeros(&mut self, a: Id) -> Id {
        let zero = self.like(a, 0);
        let bits = i64::from(self.lane(a).bits());
        let (mut rest, mut count) = (a, self.like(a, bits));
        for width in [32, 16, 8, 4, 2, 1].into_iter().filter(|&width| width < bits) {
            let (high, fewer) = (self.with(UnsignedShr, rest, width), self.with(Sub, count, width));
            rest = self.choose(Equal, [high, zero], rest, high);
            count = self.choose(Equal, [high, zero], count, fewer);
        }
        let fewer = self.with(Sub, count, 1);
        self.choose(Equal, [rest, zero], count, fewer)
    }

    /// An amount that is not less than the width gives zero.
    fn shift_logical(&mut self, op: Binary, a: Id, amount: Id) -> Id {
        let (zero, low_bits) = (self.like(a, 0), self.low_bits(amount));
        let shifted = self.binary(op, a, low_bits);
        if low_bits == amount { shifted } else { self.choose(Equal, [amount, low_bits], shifted, zero) }
    }

    /// An amount that is not less than the width gives the sign. Only the amount is tested, since it is often
    /// the same for a whole row.
    fn shift_arithmetic(&mut self, a: Id, amount: Id) -> Id {
        let (greatest, low_bits) = (self.like(a, i64::from(self.lane(a).bits()) - 1), self.low_bits(amount));
        let amount = if low_bits == amount {
            amount
        } else {
            self.choose(Equal, [amount, low_bits], low_bits, greatest)
        };
        self.binary(Shr, a, amount)
    }

    fn shift_rounding(&mut self, a: Id, amount: Id) -> Id {
        if let Some(known @ 1..32) = self.as_int(amount)
            && self.range(a).high + (1 << (known - 1)) <= self.lane(a).max_int().into()
        {
            let raised = self.with(Add, a, 1 << (known - 1));
            return self.binary(Shr, raised, amount);
        }
        let (shifted, one_less) = (self.shift_arithmetic(a, amount), self.with(Sub, amount, 1));
        let last_out = self.shift_arithmetic(a, one_less);
        let [zero, one] = [0, 1].map(|value| self.like(a, value));
        let mask =
            if self.range(amount).low > 0 { one } else { self.choose(Equal, [amount, zero], zero, one) };
        let carry = self.binary(And, last_out, mask);
        self.binary(Add, shifted, carry)
    }

    /// The bits of a shift's amount that a lane's width needs.
    fn low_bits(&mut self, amount: Id) -> Id {
        let greatest = i64::from(self.lane(amount).bits()) - 1;
        if self.range(amount).within(Range::new(0, greatest)) {
            amount
        } else {
            self.with(And, amount, greatest)
        }
    }
}
