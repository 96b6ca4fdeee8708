//! Ops in the layout that their neighbours use.
//!
//! Each op gets a twin in the [`Arrangement`] of its value: the operands are rearranged, and the result is
//! arranged back. Between two twins those steps cancel, so a region of any depth changes layout in one iteration.

use tosaka_ir::op::{Pad, Slice, Tile};
use tosaka_ir::{Op, OpBuilder, Shape};

use super::filters::has_arrangement;
use crate::optimize::egraph::{Builder, Value};
use crate::optimize::survey::Arrangement;
use crate::optimize::survey::axes::{broadcast_after_reshape, inverse, order_after_reshape, permuted};
use crate::{Rule, Step};

pub(super) const RULES: &[Rule] = &[
    rule! {
        /// A transpose or reshape passes a unary elementwise op; a rescale per channel only if the last axis survives.
        Optimization "rearrange-unary": "(unary ?step ?x)" if has_arrangement
        => |g, step: Step, x: Value| elementwise(g, step, &[x])
    },
    rule! {
        /// A transpose or reshape passes a binary elementwise op, and its broadcasting follows.
        Optimization "rearrange-binary": "(binary ?step ?a ?b)" if has_arrangement
        => |g, step: Step, a: Value, b: Value| elementwise(g, step, &[a, b])
    },
    rule! {
        /// A transpose or reshape passes a select.
        Optimization "rearrange-select": "(select ?step ?condition ?a ?b)"
        => |g, step: Step, condition: Value, a: Value, b: Value| elementwise(g, step, &[condition, a, b])
    },
    rule! {
        /// A transpose passes a reduction, whose axis follows.
        Optimization "rearrange-reduction":
        "(argmax|reduce_all|reduce_any|reduce_max|reduce_min|reduce_product|reduce_sum ?step ?x)"
        => |g, step: Step, x: Value| transposed(g, step, &[x], &order(g, g.root()).or_else(|| order(g, x))?)
    },
    rule! {
        /// A transpose passes a pad, reverse, slice or tile.
        Optimization "rearrange-layout": "(pad|reverse|slice|tile ?step ?x)"
        => |g, step: Step, x: Value| transposed(g, step, &[x], &order(g, g.root()).or_else(|| order(g, x))?)
    },
    rule! {
        /// A transpose passes a concat.
        Optimization "rearrange-concat": "(concat ?step ?pieces)"
        => |g, step: Step, pieces: Vec<Value>| transposed(g, step, &pieces, &order(g, g.root())?)
    },
    rule! {
        /// A transpose passes a reshape that merges only axes which it keeps together.
        Optimization "rearrange-reshape": "(reshape ?step ?x)" => |g, x: Value| {
            let (from, to) = (g.ty(x).shape.clone(), g.result().shape.clone());
            let forward = order(g, x).and_then(|before| Some((order_after_reshape(&from, &before, &to)?, before)));
            let (after, before) = forward.or_else(|| {
                let after = order(g, g.root())?;
                order_after_reshape(&to, &after, &from).map(|before| (after, before))
            })?;
            let x = g.transpose(x, &before)?;
            let twin = g.reshape(x, &permuted::<_, Shape>(&to, &after))?;
            g.transpose(twin, &inverse(&after))
        }
    },
];

fn order(g: &Builder, x: Value) -> Option<Shape> {
    match g.facts(x).arrangement.as_deref()? {
        Arrangement::Transposed(order) => Some(order.clone()),
        Arrangement::Reshaped(_) => None,
    }
}

fn elementwise(g: &mut Builder, step: Step, operands: &[Value]) -> Option<Value> {
    match &*g.facts(g.root()).arrangement.clone()? {
        Arrangement::Transposed(order) => transposed(g, step, operands, order),
        Arrangement::Reshaped(shape) => reshaped(g, step, operands, shape),
    }
}

fn reshaped(
    g: &mut Builder,
    Step { op, result }: Step,
    operands: &[Value],
    shape: &[usize],
) -> Option<Value> {
    if is_per_channel(&op) && result.shape.last() != shape.last() {
        return None;
    }
    let (data, entries) = split_entries(&op, operands);
    let shapes = data.iter().map(|&x| broadcast_after_reshape(&result.shape, &g.ty(x).shape, shape));
    let shapes: Vec<Shape> = shapes.collect::<Option<_>>()?;
    let data: Vec<Value> =
        data.iter().zip(&shapes).map(|(&x, shape)| g.reshape(x, shape)).collect::<Option<_>>()?;
    let twin = g.op(op, &[&data, entries].concat(), result.element)?;
    g.reshape(twin, &result.shape)
}

fn transposed(
    g: &mut Builder,
    Step { op, result }: Step,
    operands: &[Value],
    order: &[usize],
) -> Option<Value> {
    // An argmax has fewer axes than its operand, so the order of its result says too little.
    let (order, back) = match &op {
        Op::ArgMax(dropped) => {
            let order = self::order(g, operands[0])?;
            let kept = order.iter().filter(|&&axis| axis != dropped.axis);
            let back = inverse(&kept.map(|&axis| axis - usize::from(axis > dropped.axis)).collect::<Shape>());
            (order, back)
        }
        _ => (order.into(), inverse(order)),
    };
    let (data, entries) = split_entries(&op, operands);
    let op = with_axes_in(&order, op)?;
    let data: Vec<Value> = data.iter().map(|&x| g.transpose(x, &order)).collect::<Option<_>>()?;
    let twin = g.op(op, &[&data, entries].concat(), result.element)?;
    g.transpose(twin, &back)
}

/// The op that does the same to operands that are transposed by `order`.
fn with_axes_in(order: &[usize], mut op: Op) -> Option<Op> {
    if is_per_channel(&op) && order.last() != Some(&(order.len() - 1)) {
        return None;
    }
    if let Some(axis) = op.axis_mut() {
        *axis = inverse(order)[*axis];
    }
    match &mut op {
        Op::Pad(Pad { padding, .. }) => {
            *padding = order.iter().flat_map(|&axis| [padding[2 * axis], padding[2 * axis + 1]]).collect();
        }
        Op::Slice(Slice { start, size }) => (*start, *size) = (permuted(start, order), permuted(size, order)),
        Op::Tile(Tile { multiples }) => *multiples = permuted(multiples, order),
        _ => {}
    }
    Some(op)
}

pub(super) fn is_per_channel(op: &Op) -> bool {
    matches!(op, Op::Rescale(rescale) if rescale.per_channel)
}

/// The operands that are laid out like the result, and a table's entries, which are not.
fn split_entries<'a>(op: &Op, operands: &'a [Value]) -> (&'a [Value], &'a [Value]) {
    operands.split_at(if *op == Op::Table { 1 } else { operands.len() })
}
