//! Ops at a lower rank, between reshapes. Those of neighbouring ops then merge, so no tensor of the high rank is left.

use tosaka_ir::op::Transpose;
use tosaka_ir::{Op, OpBuilder, Shape};

use crate::optimize::egraph::{Builder, Value};
use crate::optimize::survey::axes::{inverse, permuted};
use crate::rules::filters::has_four_axes;
use crate::rules::rearrange::is_per_channel;
use crate::rules::window::MAX_PIECES;
use crate::{Rule, Step};

pub(crate) const RULES: &[Rule] = &[
    rule! {
        /// A transpose merges the axes that stay together, or else moves one axis at a time, or else is a concat of slices.
        Lowering "transpose-at-lower-rank": "(transpose ?order ?x)" => |g, order: Transpose, x: Value| {
            let moved = g.is_illegal(&Op::Transpose(order.clone()), &[x]).then(|| transposed(g, x, &order.perms))??;
            g.reshape(moved, &g.result().shape.clone())
        }
    },
    rule! {
        /// A layout op or a reduction works on one axis at a time, at rank 3.
        Lowering "layout-at-lower-rank":
        "(argmax|concat|pad|reduce_all|reduce_any|reduce_max|reduce_min|reduce_product|reduce_sum|reverse|slice|tile ?step ?x)"
        => |g, step: Step| where_illegal(g, &step, axis_by_axis)
    },
    rule! {
        /// An elementwise op merges the neighbouring axes along which its operands are broadcast alike.
        Lowering "elementwise-at-lower-rank": "(unary ?step ?a), (binary ?step ?a ?b), (select ?step ?a ?b ?c)"
        if has_four_axes => |g, step: Step| where_illegal(g, &step, elementwise)
    },
];

/// The extents before `axis`, of it, and after it.
pub(super) fn around(shape: &[usize], axis: usize) -> [usize; 3] {
    [shape[..axis].iter().product(), shape[axis], shape[axis + 1..].iter().product()]
}

/// Applies `change` to `x` at rank 3, with `axis` in the middle.
pub(super) fn along_axis(
    g: &mut Builder,
    x: Value,
    axis: usize,
    change: impl FnOnce(&mut Builder, Value) -> Option<Value>,
) -> Option<Value> {
    let mut shape = g.shape(x);
    let flat = g.reshape(x, &around(&shape, axis))?;
    let changed = change(g, flat)?;
    shape[axis] = g.ty(changed).shape[1];
    g.reshape(changed, &shape)
}

fn where_illegal(
    g: &mut Builder,
    step: &Step,
    form: fn(&mut Builder, &Step, &[Value]) -> Option<Value>,
) -> Option<Value> {
    let mut matches = g.matched_operands(step);
    matches.retain(|operands| g.ty(operands[0]).rank() > 3 && g.is_illegal(&step.op, operands));
    for operands in matches {
        let lowered = form(g, step, &operands)?;
        let lowered = g.reshape(lowered, &step.result.shape)?;
        g.equate(g.root(), lowered);
    }
    None
}

fn axis_by_axis(g: &mut Builder, Step { op, result }: &Step, operands: &[Value]) -> Option<Value> {
    let mut flat = op.clone();
    if let Some(axis) = flat.axis_mut() {
        let own = std::mem::replace(axis, 1);
        let operands: Vec<Value> =
            operands.iter().map(|&x| g.reshape(x, &around(&g.ty(x).shape, own))).collect::<Option<_>>()?;
        return g.op(flat, &operands, result.element);
    }
    let changed = Vec::from_iter(
        (0..result.rank()).filter(|&axis| g.ty(operands[0]).shape[axis] != result.shape[axis]),
    );
    changed.into_iter().try_fold(operands[0], |x, axis| {
        along_axis(g, x, axis, |g, x| match op {
            Op::Slice(slice) => g.slice_axis(x, 1, slice.start[axis], result.shape[axis]),
            Op::Pad(pad) => {
                g.pad_axis(x, 1, [pad.padding[2 * axis], pad.padding[2 * axis + 1]], pad.pad_const)
            }
            _ => g.tile(x, &[1, result.shape[axis] / g.ty(x).shape[1], 1]),
        })
    })
}

fn elementwise(g: &mut Builder, Step { op, result }: &Step, operands: &[Value]) -> Option<Value> {
    let (data, entries) = operands.split_at(if *op == Op::Table { 1 } else { operands.len() });
    let channels = is_per_channel(op).then_some(result.rank() - 1);
    let axes =
        Vec::from_iter((0..result.rank()).filter(|&axis| result.shape[axis] > 1 || Some(axis) == channels));
    let are_alike = |&a: &usize, &b: &usize| {
        Some(b) != channels && data.iter().all(|&x| (g.ty(x).shape[a] == 1) == (g.ty(x).shape[b] == 1))
    };
    let groups = Vec::from_iter(axes.chunk_by(are_alike));
    (groups.len() < result.rank()).then_some(())?;
    let merged = |&x: &Value| {
        let extent = |group: &&[usize]| group.iter().map(|&axis| g.ty(x).shape[axis]).product();
        g.reshape(x, &groups.iter().map(extent).collect::<Shape>())
    };
    let data: Vec<Value> = data.iter().map(merged).collect::<Option<_>>()?;
    g.op(op.clone(), &[&data, entries].concat(), result.element)
}

/// The transposed elements, in any shape.
fn transposed(g: &mut Builder, x: Value, order: &[usize]) -> Option<Value> {
    let (shape, order) = with_axes_merged(&g.ty(x).shape, order);
    let Some(place) = (0..order.len()).find(|&place| order[place] != place) else { return Some(x) };
    if shape.len() < g.ty(x).rank() {
        return g.shuffle(x, &shape, &order);
    }
    // The first axis that is out of place changes places with all that it must pass.
    let axis = order[place];
    let ([before, moved, inner], passed) = (around(&shape, axis), shape[place..axis].iter().product());
    let new_position =
        |&old: &usize| if old == axis { place } else { old + usize::from((place..axis).contains(&old)) };
    let rest: Shape = order.iter().map(new_position).collect();
    if rest.is_sorted() {
        return swapped_by_slices(g, x, [before / passed, passed, moved, inner]);
    }
    let swapped = g.shuffle(x, &[before / passed, passed, moved, inner], &[0, 2, 1, 3])?;
    let mut shape = shape;
    shape[place..=axis].rotate_right(1);
    g.shuffle(swapped, &shape, &rest)
}

/// The same transpose without axes of extent 1, and with the axes that stay together as one.
fn with_axes_merged(shape: &[usize], order: &[usize]) -> (Shape, Shape) {
    let long = Vec::from_iter(order.iter().copied().filter(|&axis| shape[axis] > 1));
    let runs =
        Vec::from_iter(long.chunk_by(|&a, &b| a < b && shape[a + 1..b].iter().all(|&extent| extent == 1)));
    let mut by_source = Vec::from_iter(0..runs.len());
    by_source.sort_by_key(|&run| runs[run][0]);
    let extents: Shape = runs.iter().map(|run| run.iter().map(|&axis| shape[axis]).product()).collect();
    (permuted(&extents, &by_source), inverse(&by_source))
}

/// Swaps the middle axes of this shape, with a slice for each index of the shorter.
fn swapped_by_slices(g: &mut Builder, x: Value, [outer, a, b, inner]: [usize; 4]) -> Option<Value> {
    let (count, whole, piece) = if a <= b {
        (a, [outer, a, b * inner], [outer * b, 1, inner])
    } else {
        (b, [outer * a, b, inner], [outer, 1, a * inner])
    };
    let whole = g.reshape(x, &whole).filter(|_| count <= MAX_PIECES)?;
    let piece = |index: usize| {
        let slice = g.slice_axis(whole, 1, index, 1)?;
        g.reshape(slice, &piece)
    };
    let pieces: Vec<Value> = (0..count).map(piece).collect::<Option<_>>()?;
    g.concat(&pieces, 1)
}
