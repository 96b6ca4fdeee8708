//! The casts themselves: between signs, between encodings, and at a float edge.

use tosaka_ir::op::{Encoding, Quantize, Rescale};
use tosaka_ir::{Number, Op, OpBuilder, Scalar};

use super::{Stored, Wanted, full_range};
use crate::Rule;
use crate::optimize::egraph::{Builder, Value};

pub(super) const RULES: &[Rule] = &[
    rule! {
        /// An unsigned result is computed as a signed one, and then moved by half the range.
        Lowering "quantize-unsigned": "(qcast ?to ?real)" => |g, to: Quantize, real: Value| {
            let (encoding, element) = signed_twin(&to.encoding, g.result().element)?;
            let signed = Wanted { encoding, element, rounding: to.rounding }.cast(g, real)?;
            change_sign(g, signed, g.result().element)
        }
    },
    rule! {
        /// Unsigned values are read as signed ones, with the zero point moved by half the range.
        Lowering "dequantize-unsigned": "(dcast ?from ?x)" => |g, from: Encoding, x: Value| {
            let (encoding, element) = signed_twin(&from, g.ty(x).element)?;
            let signed = change_sign(g, x, element)?;
            g.op(Op::Dequantize(encoding), &[signed], g.result().element)
        }
    },
    rule! {
        /// A change of encoding is one rescale, or nothing.
        Lowering "requantize": "(qcast ?to (dcast ?from ?x))" => |g, to: Wanted, from: Encoding, x: Value| {
            g.requantize(&Stored::signed(g, from, x)?, &to, to.rounding.conversion)
        }
    },
];

/// These always apply, and lose to any integer form.
pub(super) const IN_FLOAT: &[Rule] = &[
    rule! {
        /// Where floats remain, a `dcast` is a cast, a subtraction and a product.
        Lowering "dequantize-in-float": "(dcast ?from ?x)" => |g, from: Encoding, x: Value| {
            let (Stored { value, encoding }, real) = (Stored::signed(g, from, x)?, g.result().element);
            let float = g.cast(value, working_type(real))?;
            let centered = with_zero_points(g, Op::Sub, float, &encoding)?;
            let scaled = g.with_channels(Op::MUL, centered, &encoding, |scale, _| Number::float(scale))?;
            g.cast(scaled, real)
        }
    },
    rule! {
        /// Where floats remain, a `qcast` is a product, a sum and a cast.
        Lowering "quantize-in-float": "(qcast ?to ?real)" => |g, to: Wanted, real: Value| {
            // Constants cost nothing, so the integer form would not win by its price.
            if to.rounding.integer_constants && g.is_constant(real) {
                return None;
            }
            let float = g.cast(real, working_type(g.ty(real).element))?;
            let scaled = g.with_channels(Op::MUL, float, &to.encoding, |scale, _| Number::float(scale.recip()))?;
            let has_odd_zero = to.encoding.channels().iter().any(|&(_, zero)| zero % 2 != 0);
            let scaled = if to.rounding.zero_point_last && has_odd_zero {
                g.cast(scaled, Scalar::I32).and_then(|whole| g.cast(whole, g.ty(scaled).element))?
            } else {
                scaled
            };
            let moved = with_zero_points(g, Op::Add, scaled, &to.encoding)?;
            let stored = g.cast(moved, to.element)?;
            g.limit(stored, full_range(to.element), to.encoding.range)
        }
    },
];

/// `f16` cannot count the steps of 16 bits.
fn working_type(real: Scalar) -> Scalar {
    if real == Scalar::F16 { Scalar::F32 } else { real }
}

fn with_zero_points(g: &mut Builder, op: Op, x: Value, encoding: &Encoding) -> Option<Value> {
    if encoding.zero_point() == Some(0) {
        return Some(x);
    }
    g.with_channels(op, x, encoding, |_, zero| Number::float(zero as f64))
}

fn signed_twin(encoding: &Encoding, unsigned: Scalar) -> Option<(Encoding, Scalar)> {
    let signed = Some(unsigned.signed()).filter(|&signed| signed != unsigned)?;
    let moved = |stored: i64| stored.saturating_add(signed.min_int());
    let range = (moved(encoding.range.0), moved(encoding.range.1));
    Some((encoding.map(range, |scale, zero| (scale, moved(zero))), signed))
}

/// Between two ops, values stay signed.
fn change_sign(g: &mut Builder, x: Value, element: Scalar) -> Option<Value> {
    let inverse = Op::Rescale(Rescale::of_sign(g.ty(x).element));
    let original =
        g.definitions(x).find(|(step, operands)| step.op == inverse && g.ty(operands[0]).element == element);
    match original {
        Some((_, operands)) => Some(operands[0]),
        None => g.op(Op::Rescale(Rescale::of_sign(element)), &[x], element),
    }
}
