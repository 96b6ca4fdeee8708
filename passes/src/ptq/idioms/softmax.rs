//! Softmax and its logarithm.

use std::f64::consts::LN_2;

use tosaka_ir::op::{Axis, AxisExtremum, Encoding, NanMode};
use tosaka_ir::{Graph, Op, OpBuilder, OpKind, Scalar, Value};

use super::fixed::{SHIFT_LEFT, SHIFT_RIGHT, TABLE_BITS, TABLE_ONE, growth, product};
use super::{factors, given_by, reduced, reshaped_from};
use crate::ptq::writer::Writer;

/// The fractional bits of a share, and of a logarithm.
const SHARE_BITS: i64 = 20;
const LOG_BITS: i64 = 16;

#[derive(Clone, Copy, Debug)]
pub(in crate::ptq) struct Softmax {
    pub axis: usize,
    pub is_logarithm: bool,
}

impl Softmax {
    /// An input so far below the greatest of its row has a share that rounds to 0 in 16 bits.
    pub const DEPTH: f64 = 12.0;

    /// `exp(y) / sum(exp(y))`, its `log`, or `y - log(sum(exp(y)))`, where `y` is the input or that less its greatest.
    pub(super) fn find(graph: &Graph, result: Value) -> Option<(Value, Self)> {
        let last = graph.producer(result)?;
        let ((argument, axis), is_logarithm) = match last.op {
            Op::Log => (shares(graph, last.operands[0])?, true),
            Op::Sub => {
                let (each, axis) = summed(graph, last.operands[1], OpKind::Log)?;
                (given_by(graph, each, OpKind::Exp)?.operands[0] == last.operands[0]).then_some(())?;
                ((last.operands[0], axis), true)
            }
            _ => (shares(graph, result)?, false),
        };
        Some((less_greatest(graph, argument, axis).unwrap_or(argument), Self { axis, is_logarithm }))
    }

    pub(super) fn write(self, g: &mut Writer, stored: Value, from: &Encoding) -> (Value, Encoding) {
        let (scale, axis) = (from.channel(0).0, self.axis);
        let x = g.cast(stored, Scalar::I32);
        let greatest = g.unary(Op::ReduceMax(AxisExtremum { axis, nan_mode: NanMode::Propagate }), x);
        let differences = g.binary(Op::Sub, x, greatest);
        let dropped = (growth(g.graph.ty(x).shape[axis]) + TABLE_BITS - 30).max(0);
        let each = exponentials(g, differences, scale);
        let terms = g.shrink(each, dropped);
        let sums = g.unary(Op::ReduceSum(Axis { axis }), terms);

        // A sum is `top * 2^(15 - headroom)`, where `top` has 16 bits.
        let headroom = g.headroom(sums);
        let top = g.binary(SHIFT_LEFT, sums, headroom);
        let top = g.with_int(SHIFT_RIGHT, top, 15);
        if self.is_logarithm {
            let logarithms = logarithms(g, top, headroom, dropped);
            let steps = libm::log2(scale * f64::from(1 << LOG_BITS)).ceil().max(0.0) as i64;
            // Both terms go to a unit at which a difference of 16 bits stays within 30.
            let coarser = (steps - 13).clamp(0, 30);
            let unit = 2f64.powi((coarser - LOG_BITS) as i32);
            let differences =
                g.with_int(product(16), differences, (scale / unit * 65536.0).min(2e9).round() as i64);
            let logarithms = g.shrink(logarithms, coarser);
            return (
                g.binary(Op::Sub, differences, logarithms),
                Encoding::per_tensor(unit, 0, (-(1 << 30), 1 << 20)),
            );
        }
        let whole = g.like(top, i32::MAX.into());
        let reciprocals = g.binary(Op::IntDiv, whole, top);
        let raised = g.binary(SHIFT_LEFT, terms, headroom);
        let shares = g.binary(product(46 - SHARE_BITS), raised, reciprocals);
        (shares, Encoding::per_tensor(0.5f64.powi(SHARE_BITS as i32), 0, (0, 2 << SHARE_BITS)))
    }
}

/// The table's 65,535 steps are a whole number for each step of the input, and reach to [`Softmax::DEPTH`] or
/// up to twice as far. Where the input is finer, they reach as far as it can.
fn exponentials(g: &mut Writer, differences: Value, scale: f64) -> Value {
    let gain = (65535.0 * scale / Softmax::DEPTH).clamp(1.0, 65535.0) as i64;
    let reach = 65535 / gain;
    let limited = g.with_int(Op::MAXIMUM, differences, -reach);
    let index = g.with_int(product(0), limited, gain);
    let index = g.with_int(Op::Add, index, 65535);
    let step = scale / gain as f64;
    g.interpolate(index, |place| libm::exp((place - 1.0) * 65536.0 * step))
}

/// Of sums that were shifted right by `dropped`, with [`LOG_BITS`].
fn logarithms(g: &mut Writer, top: Value, headroom: Value, dropped: i64) -> Value {
    let fixed = |real: f64| (real * f64::from(1 << LOG_BITS)).round() as i64;
    let fraction = g.interpolate(top, |place| libm::log(2.0 * place.max(0.5)));
    let fraction = g.shrink(fraction, TABLE_BITS - LOG_BITS);
    let whole = g.with_int(product(0), headroom, -fixed(LN_2));
    let sum = g.binary(Op::Add, fraction, whole);
    g.with_int(Op::Add, sum, fixed((30 + dropped) as f64 * LN_2 - libm::log(TABLE_ONE)))
}

/// The argument of the exponentials, and the axis.
fn shares(graph: &Graph, value: Value) -> Option<(Value, usize)> {
    factors(graph, value).find_map(|(each, reciprocals)| {
        let (terms, axis) = summed(graph, reciprocals, OpKind::Reciprocal)?;
        (terms == each).then_some((given_by(graph, each, OpKind::Exp)?.operands[0], axis))
    })
}

/// The terms and the axis of the sums that `value` is a function of.
fn summed(graph: &Graph, value: Value, function: OpKind) -> Option<(Value, usize)> {
    let sum = reshaped_from(graph, reshaped_from(graph, value, function)?.operands[0], OpKind::ReduceSum)?;
    let Op::ReduceSum(Axis { axis }) = sum.op else { return None };
    (graph.ty(value) == graph.ty(sum.result())).then_some((sum.operands[0], axis))
}

fn less_greatest(graph: &Graph, value: Value, axis: usize) -> Option<Value> {
    let &[x, greatest] = &given_by(graph, value, OpKind::Sub)?.operands[..] else { return None };
    let reduction = reshaped_from(graph, greatest, OpKind::ReduceMax)?;
    let is_along = matches!(&reduction.op, Op::ReduceMax(along) if along.axis == axis);
    (is_along
        && reduction.operands[0] == x
        && graph.ty(greatest).shape == reduced(&graph.ty(x).shape, &[axis]))
    .then_some(x)
}
