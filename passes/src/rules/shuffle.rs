//! The pixel shuffle, which spreads groups of channels over blocks of pixels, and the weave, which
//! does the same with separate tensors.
//!
//! Elementwise ops that move before one can fuse with the convolution that feeds it, and leave it
//! narrower elements to move. TOSA cannot shuffle `i48` at all.

use tosaka_ir::op::{Clamp, Rescale, Slice, Transpose};
use tosaka_ir::{Op, OpBuilder, OpKind};

use crate::optimize::egraph::{Builder, Value};
use crate::{Rule, Step};

pub(super) const RULES: &[Rule] = &[
    rule! {
        /// A rescale moves before a pixel shuffle, with per-channel parameters repeated for each phase.
        Optimization "rescale-before-shuffle":
        "(rescale ?rescale (slice ?crop (reshape ?merge (transpose ?order (reshape ?split ?x)))))"
        => |g, rescale: Rescale, crop: Slice, merge: Step, order: Transpose, split: Step, x: Value| {
            let shuffle = Shuffle::recognize(g, x, &split, &order, &merge, crop)?;
            let copies = if rescale.per_channel { shuffle.block[0] * shuffle.block[1] } else { 1 };
            let (multiplier, shift) = (rescale.multiplier.repeat(copies).into(), rescale.shift.repeat(copies).into());
            let x = g.op(Op::Rescale(Rescale { multiplier, shift, ..rescale }), &[x], g.result().element)?;
            shuffle.apply(g, x)
        }
    },
    rule! {
        /// A clamp moves before a pixel shuffle.
        Optimization "clamp-before-shuffle":
        "(clamp ?clamp (slice ?crop (reshape ?merge (transpose ?order (reshape ?split ?x)))))"
        => |g, clamp: Clamp, crop: Slice, merge: Step, order: Transpose, split: Step, x: Value| {
            let shuffle = Shuffle::recognize(g, x, &split, &order, &merge, crop)?;
            let x = g.unary(Op::Clamp(clamp), x)?;
            shuffle.apply(g, x)
        }
    },
    rule! {
        /// A table moves before a pixel shuffle.
        Optimization "table-before-shuffle":
        "(table ?op (slice ?crop (reshape ?merge (transpose ?order (reshape ?split ?x)))) ?table)"
        => |g, crop: Slice, merge: Step, order: Transpose, split: Step, x: Value, table: Value| {
            let shuffle = Shuffle::recognize(g, x, &split, &order, &merge, crop)?;
            let x = g.op(Op::Table, &[x, table], g.result().element)?;
            shuffle.apply(g, x)
        }
    },
    rule! {
        /// A rescale or clamp moves before the concats that weave phases together.
        Optimization "epilogue-before-weave": "(rescale|clamp ?step (slice ?crop (reshape ?merge (concat ?concat ?rows))))"
        => |g, step: Step, crop: Slice, merge: Step, concat: Step, rows: Vec<Value>| {
            before_weave(g, &step, None, crop, &merge, concat, &rows)
        }
    },
    rule! {
        /// A table moves before the concats that weave phases together.
        Optimization "table-before-weave": "(table ?step (slice ?crop (reshape ?merge (concat ?concat ?rows))) ?table)"
        => |g, step: Step, crop: Slice, merge: Step, concat: Step, rows: Vec<Value>, table: Value| {
            before_weave(g, &step, Some(table), crop, &merge, concat, &rows)
        }
    },
];

/// From `[N, H, W, BY, BX, C]` to `[N, H, BY, W, BX, C]`.
pub(super) const INTERLEAVE: [usize; 6] = [0, 1, 3, 2, 4, 5];

/// Turns `[N, H, W, BY*BX*C]` into `[N, H*BY, W*BX, C]`, and crops that.
pub(super) struct Shuffle {
    /// `[BY, BX]`.
    pub block: [usize; 2],
    pub crop: Slice,
}

impl Shuffle {
    /// The crop is added even if it keeps everything, so that one pattern matches every shuffle.
    pub fn apply(self, g: &mut Builder, x: Value) -> Option<Value> {
        let ([n, h, w, grouped], [by, bx]) = (g.ty(x).dims(), self.block);
        let channels = grouped / (by * bx);
        let x = g.reshape(x, &[n, h, w, by, bx, channels])?;
        let x = g.transpose(x, &INTERLEAVE)?;
        let x = g.reshape(x, &[n, h * by, w * bx, channels])?;
        g.unary(Op::Slice(self.crop), x)
    }

    /// The shuffle that these ops make of `x`, if they are one and it keeps every channel.
    fn recognize(
        g: &Builder,
        x: Value,
        split: &Step,
        order: &Transpose,
        merge: &Step,
        crop: Slice,
    ) -> Option<Self> {
        let [n, h, w, by, bx, channels] = split.result.shape[..] else { return None };
        let is_shuffle = order.perms[..] == INTERLEAVE
            && g.ty(x).shape[..] == [n, h, w, by * bx * channels]
            && merge.result.shape[..] == [n, h * by, w * bx, channels]
            && crop.size[3] == channels as i64;
        is_shuffle.then_some(Self { block: [by, bx], crop })
    }
}

/// Makes `[N, H*BY, W*BX, C]` of one `[N, H, W, C]` for each place in the block, and crops that.
/// As with a shuffle, the crop is added even if it keeps everything.
pub(super) fn weave(g: &mut Builder, phases: &[Value], [by, bx]: [usize; 2], crop: Slice) -> Option<Value> {
    let [n, h, w, channels] = g.ty(phases[0]).dims();
    let rows: Vec<Value> = phases.chunks(bx).map(|row| g.concat(row, 3)).collect::<Option<_>>()?;
    let x = g.concat(&rows, 2)?;
    let x = g.reshape(x, &[n, h * by, w * bx, channels])?;
    g.unary(Op::Slice(crop), x)
}

/// Applies an elementwise `step` to each phase, if the reshape and the crop keep their channels apart.
fn before_weave(
    g: &mut Builder,
    step: &Step,
    table: Option<Value>,
    crop: Slice,
    merge: &Step,
    concat: Step,
    rows: &[Value],
) -> Option<Value> {
    let channels = step.result.shape.last();
    if merge.result.shape.last() != channels {
        return None;
    }
    let is_phase = |x: &Value| g.ty(*x).shape.last() == channels;
    let phases_of = |row: &Value| {
        if is_phase(row) {
            return Some(vec![*row]);
        }
        // Its parts are narrower than it is, so it joins them along the last axis.
        Some(g.definition(*row, OpKind::Concat)?.operands).filter(|parts| parts.iter().all(is_phase))
    };
    let rows: Vec<Vec<Value>> = rows.iter().map(phases_of).collect::<Option<_>>()?;
    let apply = |row: &Vec<Value>| {
        let each =
            |&x| g.op(step.op.clone(), &Vec::from_iter([x].into_iter().chain(table)), step.result.element);
        let phases: Vec<Value> = row.iter().map(each).collect::<Option<_>>()?;
        g.concat(&phases, concat.result.rank() - 1)
    };
    let rows: Vec<Value> = rows.iter().map(apply).collect::<Option<_>>()?;
    let x = g.op(concat.op, &rows, step.result.element)?;
    let x = g.reshape(x, &merge.result.shape)?;
    g.unary(Op::Slice(crop), x)
}
