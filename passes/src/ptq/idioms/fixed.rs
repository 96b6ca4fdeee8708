//! Pieces of arithmetic on `i32`.

use tosaka_ir::op::{Mul, RightShift};
use tosaka_ir::{Op, OpBuilder, Scalar, Tensor, TensorType, Value};

use crate::ptq::writer::Writer;

pub(super) const SHIFT_LEFT: Op = Op::LogicalLeftShift;
pub(super) const SHIFT_RIGHT: Op = Op::ArithmeticRightShift(RightShift { round: false });

/// A lookup of 1 gives a little under 2 to this power.
pub(super) const TABLE_BITS: i64 = 22;
pub(super) const TABLE_ONE: f64 = 32767.0 * 128.0;
const SEGMENTS: usize = 512;

/// The product, shifted right and rounded.
pub(super) const fn product(shift: i64) -> Op {
    Op::Mul(Mul { shift })
}

/// How many bits a sum of `terms` numbers has more than they do.
pub(super) fn growth(terms: usize) -> i64 {
    terms.next_power_of_two().ilog2().into()
}

impl Writer<'_> {
    /// `function(index / 65536)` times [`TABLE_ONE`], for an index of 16 bits and a function from 0 to 1.
    pub(super) fn interpolate(&mut self, index: Value, function: impl Fn(f64) -> f64) -> Value {
        let knots =
            (0..=SEGMENTS).map(|knot| (function(knot as f64 / SEGMENTS as f64) * 32767.0).round() as i64);
        let table = self.constant(Tensor::from_ints(TensorType::new(&[SEGMENTS + 1], Scalar::I16), knots));
        let signed = self.with_int(Op::Sub, index, 1 << 15);
        let signed = self.cast(signed, Scalar::I16);
        self.op(Op::Table, &[signed, table], Scalar::I32)
    }

    /// How far a positive `x` can move left and stay so.
    pub(super) fn headroom(&mut self, x: Value) -> Value {
        let zeros = self.unary(Op::Clz, x);
        self.with_int(Op::Sub, zeros, 1)
    }

    /// `x / 2^amount`, rounded.
    pub(super) fn shrink(&mut self, x: Value, amount: i64) -> Value {
        if amount == 0 {
            x
        } else {
            self.with_int(Op::ArithmeticRightShift(RightShift { round: true }), x, amount)
        }
    }
}
