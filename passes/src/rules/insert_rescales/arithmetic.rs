//! Sums, products and comparisons, which are computed in `i32`.

use tosaka_ir::op::{Encoding, Mul, Negate, Rounding, RoundingMode};
use tosaka_ir::{Number, Op, OpBuilder, Scalar};

use super::requantize::combine;
use super::{Stored, Wanted};
use crate::optimize::egraph::{Builder, Value};
use crate::{Rule, Step};

pub(super) const RULES: &[Rule] = &[
    rule! {
        /// The operands of a sum or difference are brought to one fine scale, and the result is rescaled.
        Lowering "quantize-add": "(qcast ?to (add|sub ?step (dcast ?left ?a) (dcast ?right ?b)))"
        => |g, to: Wanted, step: Step, left: Encoding, a: Value, right: Encoding, b: Value| {
            let operands = [Stored::signed(g, left, a)?, Stored::signed(g, right, b)?];
            let (operands, encoding) = align(g, &operands, to.element, to.rounding)?;
            let value = g.op(step.op, &operands, Scalar::I32)?;
            g.requantize(&Stored { value, encoding }, &to, to.rounding.arithmetic)
        }
    },
    rule! {
        /// The operands of a comparison are brought to one scale.
        Lowering "quantize-comparison": "(equal|greater|greater_equal ?step (dcast ?left ?a) (dcast ?right ?b))"
        => |g, step: Step, left: Encoding, a: Value, right: Encoding, b: Value| {
            let is_aligned = left.channels() == right.channels() && left.axis() == right.axis();
            let operands = [Stored::signed(g, left, a)?, Stored::signed(g, right, b)?];
            let operands = if is_aligned {
                [g.cast(a, Scalar::I32)?, g.cast(b, Scalar::I32)?]
            } else {
                align(g, &operands, Scalar::I8, Rounding { add_in_two_steps: false, ..Default::default() })?.0
            };
            g.op(step.op, &operands, Scalar::Bool)
        }
    },
    rule! {
        /// The greatest real number is the greatest stored one.
        Lowering "quantize-argmax": "(argmax ?step (dcast ?from ?x))" => |g, step: Step, from: Encoding, x: Value| {
            let Op::ArgMax(along) = &step.op else { return None };
            (from.axis() != Some(along.axis)).then(|| g.standard_op(step.op.clone(), &[x], Scalar::I32))?
        }
    },
    rule! {
        /// A product is taken without zero points, and rescaled.
        Lowering "quantize-mul": "(qcast ?to (mul ?step (dcast ?left ?a) (dcast ?right ?b)))"
        => |g, to: Wanted, left: Encoding, a: Value, right: Encoding, b: Value| {
            let (a, b) = (g.center(&Stored::signed(g, left, a)?)?, g.center(&Stored::signed(g, right, b)?)?);
            let narrow = |scale| if to.rounding.mul_in_f32 { Scalar::F32.round(scale) } else { scale };
            // With their zero points, two factors of 16 bits can have a product of 33.
            let reach = a.encoding.reach().checked_mul(b.encoding.reach())?;
            let shift = (0..=2).find(|shift| wide_range((reach >> shift) + i64::from(*shift > 0)).is_some())?;
            let (range, unit) = (wide_range((reach >> shift) + i64::from(shift > 0))?, f64::from(1 << shift));
            let product = combine(&a.encoding, &b.encoding, range, |a, b| narrow(narrow(a) * narrow(b)) * unit)?;
            // The whole factor is narrowed, so it stands as the product's scale against a result's of 1.
            let encoding = combine(&product, &to.encoding, range, |product, result| narrow(product / narrow(result)))?;
            let unit = Wanted { encoding: to.encoding.map(to.encoding.range, |_, zero| (1.0, zero)), ..to };
            let value = g.op(Op::Mul(Mul { shift }), &[a.value, b.value], Scalar::I32)?;
            g.requantize(&Stored { value, encoding }, &unit, to.rounding.arithmetic)
        }
    },
    rule! {
        /// A negation, absolute value or sum along an axis is taken without the zero point, and rescaled.
        Lowering "quantize-centered": "(qcast ?to (negate|abs|reduce_sum ?step (dcast ?from ?x)))"
        => |g, to: Wanted, step: Step, from: Encoding, x: Value| {
            let Stored { value, mut encoding } = g.center(&Stored::signed(g, from, x)?)?;
            let op = match step.op {
                Op::Negate(_) => Op::Negate(Negate { input1_zp: 0, output_zp: 0 }),
                Op::ReduceSum(along) if encoding.axis() == Some(along.axis) => return None,
                op => op,
            };
            let terms = g.ty(x).count() / step.result.count();
            encoding.range = wide_range(encoding.reach().checked_mul(terms as i64)?)?;
            let value = g.unary(op, value)?;
            g.requantize(&Stored { value, encoding }, &to, to.rounding.arithmetic)
        }
    },
];

/// The values no further from 0 than `reach`, if `i32` holds them.
fn wide_range(reach: i64) -> Option<(i64, i64)> {
    (reach <= Scalar::I32.max_int()).then_some((-reach, reach))
}

/// Both operands as `i32` at one scale, and the encoding of their sum.
fn align(
    g: &mut Builder,
    operands: &[Stored; 2],
    result: Scalar,
    rounding: Rounding,
) -> Option<([Value; 2], Encoding)> {
    let reach = operands[0].encoding.reach().max(operands[1].encoding.reach());
    // The bits that each operand gains. The first two are TensorFlow's.
    let gain = match reach {
        ..0x100 if result.bits() <= 8 => 20,
        ..=0x8000 => 15,
        0x8001..=0x1_0000 => 14,
        _ => return None,
    };
    let scales = operands.iter().flat_map(|x| x.encoding.channels()).map(|&(scale, _)| scale);
    let (coarsest, unit) = (scales.fold(0.0, f64::max), f64::from(1 << gain));
    let encoding = Encoding::per_tensor(2.0 * coarsest / unit, 0, wide_range(reach << gain)?);
    let common = Wanted { encoding, element: Scalar::I32, rounding: Rounding { scale32: true, ..rounding } };
    let [a, b] = operands.each_ref().map(|x| {
        let is_coarsest = x.encoding.single().is_some_and(|(scale, _)| scale == coarsest);
        if is_coarsest || !rounding.add_in_two_steps {
            return g.requantize(x, &common, RoundingMode::Single);
        }
        // TOSA bounds the input of a rescale by its shift, which 16 bits would exceed.
        let encoding = x.encoding.map(common.encoding.range, |scale, _| (scale / unit, 0));
        let value = if reach < 0x100 {
            g.requantize(x, &Wanted { encoding: encoding.clone(), ..common.clone() }, RoundingMode::Single)?
        } else {
            let centered = g.center(x)?.value;
            let one = Encoding::per_tensor(1.0, 0, (0, 0));
            g.with_channels(Op::LogicalLeftShift, centered, &one, |_, _| Number::Int(gain))?
        };
        g.requantize(&Stored { value, encoding }, &common, rounding.arithmetic)
    });
    Some(([a?, b?], common.encoding))
}
