//! Ops that give back their operand.

use tosaka_ir::op::{Clamp, NanMode, ResizeMode};
use tosaka_ir::{Op, OpBuilder, Scalar, resize_taps};

use crate::optimize::egraph::Value;
use crate::{Rule, Step};

pub(super) const RULES: &[Rule] = &[
    rule! {
        /// An identity is its operand.
        Optimization "drop-identity": "(identity ?op ?x)" => |_g, x: Value| Some(x)
    },
    rule! {
        /// A clamp to the whole range of its type is its operand.
        Optimization "drop-clamp": "(clamp ?clamp ?x)" => |g, clamp: Clamp, x: Value| {
            keeps_every_value(&clamp, g.result().element).then_some(x)
        }
    },
    rule! {
        /// A cast, pad, reduction, reshape, slice or tile that keeps the type is its operand.
        Optimization "drop-same-shape":
        "(cast|pad|reduce_all|reduce_any|reduce_max|reduce_min|reduce_product|reduce_sum|reshape|slice|tile ?op ?x)"
        => |g, x: Value| (g.ty(x) == g.result()).then_some(x)
    },
    rule! {
        /// A reversal of an axis of 1 is its operand, and an argmax along one is 0.
        Optimization "drop-unit-axis": "(argmax|reverse ?step ?x)" => |g, step: Step, x: Value| match step.op {
            Op::Reverse(along) if g.ty(x).shape[along.axis] == 1 => Some(x),
            Op::ArgMax(along) if g.ty(x).shape[along.axis] == 1 => g.splat(&step.result.shape, Scalar::I32, 0),
            _ => None,
        }
    },
    rule! {
        /// A pool whose windows each hold the pixel at their own place is its operand.
        Optimization "drop-pool": "(avg_pool2d|max_pool2d ?step ?x)" => |g, step: Step, x: Value| {
            let kernel = match &step.op {
                Op::AvgPool2d(pool) if pool.input_zp == pool.output_zp => &pool.kernel,
                Op::MaxPool2d(pool) => &pool.kernel,
                _ => return None,
            };
            let holds_one = |axis: usize| kernel[axis] == 1 || step.result.shape[axis + 1] == 1;
            (*g.ty(x) == step.result && holds_one(0) && holds_one(1)).then_some(x)
        }
    },
    rule! {
        /// A resize that takes each pixel from its own place is its operand.
        Optimization "drop-resize": "(resize ?step ?x)" => |g, step: Step, x: Value| {
            let Op::Resize(resize) = &step.op else { return None };
            let stays = |axis: usize| {
                let extent = step.result.shape[axis + 1];
                resize_taps(resize, axis, extent, extent).into_iter().enumerate().all(|(index, tap)| match resize.mode {
                    ResizeMode::Nearest => tap.nearest() == index,
                    ResizeMode::Bilinear => (tap.low, tap.high) == (index, index),
                })
            };
            (*g.ty(x) == step.result && stays(0) && stays(1)).then_some(x)
        }
    },
];

pub(crate) fn keeps_every_value(clamp: &Clamp, element: Scalar) -> bool {
    if element.is_float() {
        let bounds = (clamp.min_val.to_f64(), clamp.max_val.to_f64());
        bounds == (f64::NEG_INFINITY, f64::INFINITY) && clamp.nan_mode == NanMode::Propagate
    } else {
        clamp.min_val.to_i64() <= element.min_int() && clamp.max_val.to_i64() >= element.max_int()
    }
}
