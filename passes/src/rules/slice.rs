//! Slices and concats that undo each other.

use tosaka_ir::op::{Axis, Slice};
use tosaka_ir::{MAX_CONCAT_OPERANDS, Op, OpBuilder, OpKind, Shape};

use crate::Rule;
use crate::optimize::egraph::{Builder, Value};

pub(super) const RULES: &[Rule] = &[
    rule! {
        /// Two slices are one.
        Optimization "merge-slices": "(slice ?outer (slice ?inner ?x))" => |g, outer: Slice, inner: Slice, x: Value| {
            let start: Shape = outer.start.iter().zip(&inner.start).map(|(a, b)| a + b).collect();
            g.slice(x, &start, &g.result().shape.clone())
        }
    },
    rule! {
        /// A slice of a concat needs only the pieces that it overlaps.
        Optimization "slice-of-concat": "(slice ?slice (concat ?along ?pieces))"
        => |g, slice: Slice, along: Axis, pieces: Vec<Value>| slice_pieces(g, slice.start, along.axis, &pieces)
    },
    rule! {
        /// Concats along one axis are one, and a concat of one tensor is that tensor.
        Optimization "merge-concats": "(concat ?along ?pieces)" => |g, along: Axis, pieces: Vec<Value>| {
            let parts = |&piece: &Value| {
                let inner = g.definition(piece, OpKind::Concat).filter(|inner| inner.step.op == Op::Concat(along.clone()));
                inner.map_or(vec![piece], |inner| inner.operands)
            };
            let parts: Vec<Value> = pieces.iter().flat_map(parts).collect();
            (parts.len() <= MAX_CONCAT_OPERANDS).then(|| g.concat(&parts, along.axis))?
        }
    },
    rule! {
        /// Adjacent slices of one tensor, side by side in a concat, are one slice, or the tensor.
        Optimization "concat-of-slices": "(concat ?along ?pieces)"
        => |g, along: Axis, pieces: Vec<Value>| join_slices(g, along.axis, &pieces)
    },
];

/// A box in a tensor.
#[derive(Clone)]
struct Cut {
    whole: Value,
    start: Shape,
    size: Shape,
}

impl Cut {
    /// This box and the next along `axis` as one, if they touch.
    fn joined(&self, next: &Self, axis: usize) -> Option<Self> {
        let (mut end, mut both) = (self.start.clone(), self.clone());
        end[axis] += self.size[axis];
        both.size[axis] += next.size[axis];
        (self.whole == next.whole && end == next.start).then_some(both)
    }
}

fn slice_pieces(g: &mut Builder, start: Shape, axis: usize, pieces: &[Value]) -> Option<Value> {
    let size = g.result().shape.clone();
    let (mut cuts, mut offset) = (Vec::new(), 0);
    for &whole in pieces {
        let end = offset + g.ty(whole).shape[axis];
        let overlap = start[axis].max(offset)..end.min(start[axis] + size[axis]);
        if !overlap.is_empty() {
            let mut cut = Cut { whole, start: start.clone(), size: size.clone() };
            (cut.start[axis], cut.size[axis]) = (overlap.start - offset, overlap.len());
            cuts.push(cut);
        }
        offset = end;
    }
    if cuts.len() == pieces.len() { None } else { concat(g, axis, &cuts) }
}

fn join_slices(g: &mut Builder, axis: usize, pieces: &[Value]) -> Option<Value> {
    // Each run of pieces, with every box that it is known to be.
    let mut runs: Vec<Vec<Cut>> = Vec::new();
    for &piece in pieces {
        let size = &g.ty(piece).shape;
        let slices = g.producers(piece, OpKind::Slice).filter_map(|(op, whole)| match op {
            Op::Slice(slice) => Some(Cut { whole, start: slice.start.clone(), size: size.clone() }),
            _ => None,
        });
        let itself = Cut { whole: piece, start: Shape::from_elem(0, size.len()), size: size.clone() };
        let cuts: Vec<Cut> = [itself].into_iter().chain(slices).collect();
        let before = runs.last().into_iter().flatten();
        let joined: Vec<Cut> =
            before.filter_map(|run| cuts.iter().find_map(|cut| run.joined(cut, axis))).collect();
        match runs.last_mut() {
            Some(run) if !joined.is_empty() => *run = joined,
            _ => runs.push(cuts),
        }
    }
    let cuts: Vec<Cut> = runs.into_iter().filter_map(|run| run.into_iter().next()).collect();
    if cuts.len() == pieces.len() { None } else { concat(g, axis, &cuts) }
}

fn concat(g: &mut Builder, axis: usize, cuts: &[Cut]) -> Option<Value> {
    let pieces: Vec<Value> =
        cuts.iter().map(|cut| g.slice(cut.whole, &cut.start, &cut.size)).collect::<Option<_>>()?;
    match pieces[..] {
        [only] => Some(only),
        _ => g.op(Op::Concat(Axis { axis }), &pieces, g.result().element),
    }
}
