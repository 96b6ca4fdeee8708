//! Elementwise ops on the side of a maximum or a concat where they cost less.

use tosaka_ir::op::{Axis, Category, NanMode, Rescale};
use tosaka_ir::{Op, OpBuilder, Scalar};

use crate::optimize::egraph::{Builder, Value};
use crate::{Rule, Step};

pub(super) const RULES: &[Rule] = &[
    rule! {
        /// An op that never falls as its operand rises moves after a max pool or a maximum along an axis.
        Optimization "monotonic-after-max":
        "(max_pool2d|reduce_max ?max (cast|ceil|clamp|erf|exp|floor|rescale|sigmoid|tanh ?step ?x))"
        => |g, max: Step, step: Step, x: Value| is_monotonic(g, &step, x, &max).then(|| after_max(g, max, step, &[x]))?
    },
    rule! {
        /// So does a table whose entries never fall.
        Optimization "table-after-max": "(max_pool2d|reduce_max ?max (table ?step ?x ?table))"
        => |g, max: Step, step: Step, x: Value, table: Value| {
            g.elements(table)?.ints().is_sorted().then(|| after_max(g, max, step, &[x, table]))?
        }
    },
    rule! {
        /// A rescale or clamp moves before a concat, into the kernels that compute its operands.
        Optimization "epilogue-into-concat": "(rescale|clamp ?step (concat ?along ?pieces))"
        => |g, step: Step, along: Axis, pieces: Vec<Value>| into_concat(g, &step, None, along.axis, &pieces)
    },
    rule! {
        /// So does a table.
        Optimization "table-into-concat": "(table ?step (concat ?along ?pieces) ?table)"
        => |g, step: Step, along: Axis, pieces: Vec<Value>, table: Value| {
            into_concat(g, &step, Some(table), along.axis, &pieces)
        }
    },
];

fn is_monotonic(g: &Builder, step: &Step, x: Value, max: &Step) -> bool {
    let (from, to) = (g.ty(x).element, step.result.element);
    match &step.op {
        Op::Rescale(rescale) => {
            let mixes_scales = rescale.per_channel && max.result.shape.last() != step.result.shape.last();
            !mixes_scales && keeps_order(rescale, from)
        }
        // An ignored NaN becomes the lower bound, and one that is cast to an integer becomes 0.
        Op::Clamp(clamp) => clamp.nan_mode == NanMode::Propagate,
        Op::Cast => {
            let is_signed = |element| matches!(element, Scalar::I8 | Scalar::I16 | Scalar::I32);
            (to.is_float() && (from.is_float() || is_signed(from)))
                || (is_signed(from) && is_signed(to) && to.bits() > from.bits())
        }
        _ => true,
    }
}

/// Unsigned values compare otherwise than their storage, and a large scale can wrap.
fn keeps_order(rescale: &Rescale, input: Scalar) -> bool {
    let stays_in_range = |(&multiplier, &shift): (&i64, &i64)| {
        (0..1 << 30).contains(&((i128::from(multiplier) << input.bits()) >> shift))
    };
    !rescale.input_unsigned
        && !rescale.output_unsigned
        && rescale.multiplier.iter().zip(rescale.shift.iter()).all(stays_in_range)
}

fn after_max(g: &mut Builder, max: Step, step: Step, operands: &[Value]) -> Option<Value> {
    // If others read all of the op's result, nothing is saved.
    let whole = g.op(step.op.clone(), operands, step.result.element)?;
    (g.source_users(whole).len() <= 1).then_some(())?;
    let greatest = g.standard_op(max.op, &operands[..1], g.ty(operands[0]).element)?;
    g.op(step.op, &[&[greatest], &operands[1..]].concat(), step.result.element)
}

fn into_concat(
    g: &mut Builder,
    step: &Step,
    table: Option<Value>,
    axis: usize,
    pieces: &[Value],
) -> Option<Value> {
    let computes = |step: &Step| !matches!(step.op.kind().category(), Category::Layout | Category::Constant);
    let has_kernel = |&piece: &Value| {
        g.definitions(piece)
            .any(|(step, _)| computes(step) || matches!(step.op, Op::Concat(_) | Op::Reshape(_)))
    };
    pieces.iter().any(has_kernel).then_some(())?;
    let mut end = 0;
    let apply = |&piece: &Value| {
        let along = end..end + g.ty(piece).shape[axis];
        end = along.end;
        let op = match &step.op {
            Op::Rescale(rescale) if axis + 1 == step.result.rank() => {
                Op::Rescale(rescale.for_channels(along))
            }
            op => op.clone(),
        };
        g.op(op, &Vec::from_iter([piece].into_iter().chain(table)), step.result.element)
    };
    let results: Vec<Value> = pieces.iter().map(apply).collect::<Option<_>>()?;
    g.concat(&results, axis)
}
