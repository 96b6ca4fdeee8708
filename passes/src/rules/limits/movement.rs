//! Data movement by slices and concats alone.

use tosaka_ir::op::{Axis, Pad, Rescale, ResizeMode, RoundingMode};
use tosaka_ir::{Op, OpBuilder, ResizeTap, Scalar, Tensor, resize_taps};

use super::rank::along_axis;
use crate::optimize::egraph::{Builder, Value};
use crate::rules::window::MAX_PIECES;
use crate::{Rule, Step};

pub(crate) const RULES: &[Rule] = &[
    rule! {
        /// A nearest resize repeats or picks rows, and then columns.
        Lowering "resize-to-copies": "(resize ?step ?x)" => |g, step: Step, x: Value| {
            g.is_illegal(&step.op, &[x]).then(|| resized(g, &step, x))?
        }
    },
    rule! {
        /// A gather with constant indices is a concat of slices.
        Lowering "gather-to-slices": "(gather ?step ?x ?indices)" => |g, step: Step, x: Value, indices: Value| {
            g.is_illegal(&step.op, &[x, indices]).then(|| gathered(g, x, &g.elements(indices)?))?
        }
    },
    rule! {
        /// A tile is concats of copies, a pad concats with constants, and a reversal a concat of slices.
        Lowering "layout-to-concat": "(pad|reverse|tile ?step ?x)" => |g, step: Step, x: Value| {
            g.is_illegal(&step.op, &[x]).then(|| concatenated(g, &step.op, x))?
        }
    },
    rule! {
        /// A cast that widens integers is a rescale by 1.
        Lowering "cast-to-rescale": "(cast ?step ?x)" => |g, step: Step, x: Value| {
            let widens = matches!((g.ty(x).element, step.result.element), (Scalar::I8, Scalar::I16) | (Scalar::I8 | Scalar::I16, Scalar::I32));
            let unit = Op::Rescale(Rescale::by(1 << 30, 30, RoundingMode::Single));
            (widens && g.is_illegal(&step.op, &[x])).then(|| g.op(unit, &[x], step.result.element))?
        }
    },
];

fn resized(g: &mut Builder, Step { op, result }: &Step, x: Value) -> Option<Value> {
    let Op::Resize(resize) = op else { return None };
    (resize.mode == ResizeMode::Nearest && g.ty(x).element == result.element).then_some(())?;
    (1..3).try_fold(x, |x, axis| {
        let (from, to) = (g.ty(x).shape[axis], result.shape[axis]);
        let sources =
            Vec::from_iter(resize_taps(resize, axis - 1, from, to).into_iter().map(ResizeTap::nearest));
        if !to.is_multiple_of(from) || !sources.iter().copied().eq((0..to).map(|index| index / (to / from))) {
            return picked(g, x, axis, &sources);
        }
        along_axis(g, x, axis, |g, x| {
            let [outer, _, inner] = g.ty(x).dims();
            let singles = g.reshape(x, &[outer * from, 1, inner])?;
            let copies = g.tile(singles, &[1, to / from, 1])?;
            g.reshape(copies, &[outer, to, inner])
        })
    })
}

fn gathered(g: &mut Builder, x: Value, indices: &Tensor) -> Option<Value> {
    let ([batches, rows, channels], count) = (g.ty(x).dims(), indices.shape()[1]);
    // An index that is out of range must still fault.
    let row = |(position, index): (usize, i64)| {
        usize::try_from(index).ok().filter(|&index| index < rows).map(|index| position / count * rows + index)
    };
    let sources: Vec<usize> = indices.ints().enumerate().map(row).collect::<Option<_>>()?;
    let all = g.reshape(x, &[1, batches * rows, channels])?;
    let chosen = picked(g, all, 1, &sources)?;
    g.reshape(chosen, &[batches, count, channels])
}

fn concatenated(g: &mut Builder, op: &Op, x: Value) -> Option<Value> {
    let mut axes = 0..g.ty(x).rank();
    match op {
        &Op::Reverse(Axis { axis }) => picked(g, x, axis, &Vec::from_iter((0..g.ty(x).shape[axis]).rev())),
        Op::Tile(tile) => axes.try_fold(x, |x, axis| {
            let copies = usize::try_from(tile.multiples[axis]).ok().filter(|&copies| copies <= MAX_PIECES)?;
            g.concat(&vec![x; copies], axis)
        }),
        Op::Pad(Pad { padding, pad_const }) => axes.try_fold(x, |x, axis| {
            let [before, after] = [0, 1].map(|side| {
                let mut ty = g.ty(x).clone();
                ty.shape[axis] = padding[2 * axis + side];
                (ty.count() > 0).then(|| g.constant(Tensor::splat(ty, *pad_const)))
            });
            g.concat(&Vec::from_iter(before.into_iter().chain([x]).chain(after)), axis)
        }),
        _ => None,
    }
}

/// These indices of one axis, as a slice for each run of neighbours.
fn picked(g: &mut Builder, x: Value, axis: usize, indices: &[usize]) -> Option<Value> {
    let runs = Vec::from_iter(indices.chunk_by(|a, b| a + 1 == *b));
    (runs.len() <= MAX_PIECES).then_some(())?;
    let slices: Vec<Value> =
        runs.iter().map(|run| g.slice_axis(x, axis, run[0], run.len())).collect::<Option<_>>()?;
    g.concat(&slices, axis)
}
