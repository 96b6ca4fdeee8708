//! Division by the root of a sum of squares: the heart of layer, instance, RMS and L2 normalisation.

use tosaka_ir::op::{Axis, Encoding};
use tosaka_ir::{Graph, Op, OpBuilder, OpKind, Scalar, Shape, Value};

use super::fixed::{SHIFT_LEFT, SHIFT_RIGHT, TABLE_BITS, TABLE_ONE, growth, product};
use super::{factors, reduced, reshaped_from};
use crate::ptq::with_scalar;
use crate::ptq::writer::Writer;

/// The bits of the result below the unit of the products.
const EXTRA_BITS: i64 = 4;
/// With more, a result could outgrow 32 bits.
const MAX_TERMS: usize = 1 << 20;

/// `x / sqrt(max(factor * sum(x * x) + epsilon, floor))`
#[derive(Clone, Debug)]
pub(in crate::ptq) struct Normalize {
    axes: Shape,
    factor: f64,
    epsilon: f64,
    floor: f64,
}

impl Normalize {
    pub(super) fn find(graph: &Graph, result: Value) -> Option<(Value, Self)> {
        factors(graph, result).find_map(|(x, gains)| {
            let found = Self::of_squares(graph, reshaped_from(graph, gains, OpKind::Rsqrt)?.operands[0], x)?;
            let (shape, rows) = (&graph.ty(x).shape, graph.ty(gains));
            (rows.shape == reduced(shape, &found.axes) && graph.ty(x).count() <= rows.count() * MAX_TERMS)
                .then_some((x, found))
        })
    }

    /// Goes back from the operand of the `rsqrt` to the squares of `x`.
    fn of_squares(graph: &Graph, mut value: Value, x: Value) -> Option<Self> {
        let mut found = Self { axes: Shape::new(), factor: 1.0, epsilon: 0.0, floor: 0.0 };
        loop {
            let node = graph.producer(value)?;
            let is_outermost = found.axes.is_empty() && found.epsilon == 0.0 && found.factor == 1.0;
            value = match (&node.op, with_scalar(graph, node)) {
                (Op::Mul(_), _) if node.operands[..] == [x, x] => {
                    return (!found.axes.is_empty()).then_some(found);
                }
                (Op::Mul(_), Some((rest, factor))) if factor > 0.0 => {
                    found.factor *= factor;
                    rest
                }
                (Op::Add, Some((rest, epsilon))) if found.axes.is_empty() && epsilon >= 0.0 => {
                    found.epsilon += epsilon * found.factor;
                    rest
                }
                (Op::Clamp(clamp), _) if is_outermost && clamp.max_val.to_f64() >= f32::MAX.into() => {
                    found.floor = found.floor.max(clamp.min_val.to_f64());
                    node.operands[0]
                }
                // The axes are those of `x` only while no reshape has come between.
                (Op::Reshape(_), _) if found.axes.is_empty() => node.operands[0],
                (Op::ReduceSum(along), _) => {
                    found.axes.push(along.axis);
                    node.operands[0]
                }
                _ => return None,
            };
        }
    }

    /// No result is greater than this.
    pub fn bound(&self) -> f64 {
        self.factor.sqrt().recip()
    }

    pub(super) fn write(&self, g: &mut Writer, stored: Value, from: &Encoding) -> (Value, Encoding) {
        let (scale, zero_point) = from.channel(0);
        let x = g.cast(stored, Scalar::I32);
        let x = if zero_point == 0 { x } else { g.with_int(Op::Sub, x, zero_point) };
        let terms = self.axes.iter().map(|&axis| g.graph.ty(x).shape[axis]).product();
        // The squares and the constants each stay within 2^29.
        let constant = |real: f64| real / (self.factor * scale * scale);
        let bits = (2 * growth(from.reach() as usize) + growth(terms))
            .max(libm::log2(constant(self.epsilon.max(self.floor))).ceil() as i64);
        let dropped = (bits - 29).max(0);
        let in_units = |real: f64| (constant(real) * 0.5f64.powi(dropped as i32)).round() as i64;
        let squares = g.binary(product(dropped.min(62)), x, x);
        let sums = self.axes.iter().fold(squares, |sums, &axis| g.unary(Op::ReduceSum(Axis { axis }), sums));
        let sums = g.with_int(Op::Add, sums, in_units(self.epsilon));
        // Squares that all rounded to 0 may have been nearly half a unit each.
        let sums = g.with_int(
            Op::MAXIMUM,
            sums,
            in_units(self.floor).max(if dropped > 0 { terms as i64 / 8 } else { 0 }).max(1),
        );

        // A sum is `place * 2^(31 - 2 * half)`, with a place from 1/4 to 1.
        let headroom = g.headroom(sums);
        let half = g.with_int(SHIFT_RIGHT, headroom, 1);
        let even = g.with_int(SHIFT_LEFT, half, 1);
        let top = g.binary(SHIFT_LEFT, sums, even);
        let top = g.with_int(SHIFT_RIGHT, top, 15);
        let gains = g.interpolate(top, |place| 0.5 / place.max(0.25).sqrt());
        let raised = g.binary(SHIFT_LEFT, x, half);
        let normalized = g.binary(product(TABLE_BITS - EXTRA_BITS), raised, gains);

        let root = (self.factor * 2f64.powi(31 + dropped as i32)).sqrt();
        let unit = 2f64.powi((TABLE_BITS - EXTRA_BITS) as i32) / (0.5 * TABLE_ONE * root);
        (normalized, Encoding::per_tensor(unit, 0, (i32::MIN.into(), i32::MAX.into())))
    }
}
