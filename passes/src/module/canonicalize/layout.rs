//! Layout ops that change nothing, or that merge with the one before.

use tosaka_ir::module::{Dim, Type, ValueId};
use tosaka_ir::op::{Axis, Offsets, Pad, Reshape, Slice, Transpose};
use tosaka_ir::{MAX_CONCAT_OPERANDS, Op, Shape};

use super::{Form, Match};
use crate::module::edit::element;
use crate::optimize::survey::axes::{moves_elements, permuted};

pub(super) fn fold(m: &Match) -> Option<Form> {
    let x = m.operand(0);
    let open_extents = m.dims(x).map(|dims| dims.iter().filter(|dim| dim.is_none()).count());
    match (&m.op.op, m.producer(x)) {
        (Op::Reshape(_), _) if open_extents.is_some_and(|open| open <= 1) && m.same(x).is_some() => m.same(x),
        (op @ Op::Reshape(_), Some((Op::Reshape(_), source))) => Some(Form::Op(op.clone(), vec![source])),
        (Op::Transpose(outer), Some((Op::Transpose(inner), source))) => Some(Form::Op(
            Op::Transpose(Transpose { perms: permuted(&inner.perms, &outer.perms) }),
            vec![source],
        )),
        (Op::Transpose(order), _) if order.perms.is_sorted() => m.same(x),
        // The transpose that follows would rather merge with this one.
        (Op::Transpose(order), _) if open_extents? <= 1 && !m.facts.transposed.contains(&m.op.result) => {
            as_reshape(x, m.dims(x)?, order)
        }
        (Op::Reverse(along), _)
            if m.dims(x).is_some_and(|dims| dims.get(along.axis).is_none_or(|&n| n == Some(1))) =>
        {
            m.same(x)
        }
        (Op::Reverse(outer), Some((Op::Reverse(inner), source))) if outer == inner => m.same(source),
        (Op::Tile(tile), _) if tile.multiples.iter().all(|&multiple| multiple == 1) => m.same(x),
        (Op::Pad(pad), _) if pad.padding.iter().all(|&side| side == 0) => m.same(x),
        (Op::Concat(along), _) => flattened(m, along),
        (Op::Slice(slice), _) => sliced(m, slice),
        _ => None,
    }
}

fn as_reshape(x: ValueId, dims: &[Dim], order: &Transpose) -> Option<Form> {
    // Any extent but 1 stands for an open one.
    let extents: Shape = dims.iter().map(|dim| dim.unwrap_or(0)).collect();
    let sizes: Offsets = dims.iter().map(|&dim| size(dim)).collect();
    let reshape = Op::Reshape(Reshape { shape: permuted(&sizes, &order.perms) });
    (!moves_elements(&extents, &order.perms)).then(|| Form::Op(reshape, vec![x]))
}

fn size(dim: Dim) -> i64 {
    dim.map_or(-1, |extent| extent as i64)
}

fn flattened(m: &Match, along: &Axis) -> Option<Form> {
    let mut parts = Vec::new();
    for piece in &m.op.operands {
        let inner = m.facts.producers.get(piece).filter(|inner| inner.op == m.op.op);
        let pieces = inner.map_or(std::slice::from_ref(piece), |inner| &inner.operands);
        if parts.len() + pieces.len() > MAX_CONCAT_OPERANDS {
            return None;
        }
        parts.extend_from_slice(pieces);
    }
    (parts != m.op.operands).then(|| Form::Op(Op::Concat(along.clone()), parts))
}

fn sliced(m: &Match, slice: &Slice) -> Option<Form> {
    let (x, dims) = (m.operand(0), m.dims(m.operand(0))?);
    let rest = |axis: usize| dims[axis].map(|extent| extent - slice.start[axis]);
    let known = |axis: usize| if slice.size[axis] == -1 { size(rest(axis)) } else { slice.size[axis] };
    let sizes: Offsets = (0..dims.len()).map(known).collect();
    if slice.start.iter().all(|&start| start == 0) && sizes.iter().copied().eq(dims.iter().copied().map(size))
    {
        return m.same(x);
    }
    if sizes != slice.size {
        return Some(Form::Op(Op::Slice(Slice { size: sizes, ..slice.clone() }), vec![x]));
    }
    let producer = m.facts.producers.get(&x)?;
    match &producer.op {
        Op::Concat(along) if producer.operands.len() <= MAX_CONCAT_OPERANDS => {
            slice_of_concat(m, slice, along.axis, &producer.operands)
        }
        Op::Pad(pad) => slice_of_pad(m, slice, pad, producer.operands[0]),
        _ => None,
    }
}

/// A slice of the one piece that holds all of it.
fn slice_of_concat(m: &Match, slice: &Slice, axis: usize, pieces: &[ValueId]) -> Option<Form> {
    let (mut inner, length) = (slice.clone(), usize::try_from(slice.size[axis]).ok()?);
    for &piece in pieces {
        let extent = (*m.dims(piece)?.get(axis)?)?;
        if inner.start[axis] + length <= extent {
            return Some(Form::Op(Op::Slice(inner), vec![piece]));
        }
        inner.start[axis] = inner.start[axis].checked_sub(extent)?;
    }
    None
}

/// The same slice of a pad that has only the padding which the slice takes.
fn slice_of_pad(m: &Match, slice: &Slice, pad: &Pad, x: ValueId) -> Option<Form> {
    let (mut outer, mut inner, mut dims) = (slice.clone(), pad.clone(), m.dims(x)?.to_vec());
    for (axis, dim) in dims.iter_mut().enumerate() {
        let (start, sides) = (slice.start[axis], &mut inner.padding[2 * axis..][..2]);
        if let (Some(extent), Ok(length)) = (*dim, usize::try_from(slice.size[axis])) {
            let (before, after) = (sides[0], sides[1]);
            sides[0] = before.saturating_sub(start);
            sides[1] = (start + length).saturating_sub(before + extent).min(after);
            outer.start[axis] = start.saturating_sub(before);
            *dim = Some(sides[0] + extent + sides[1]);
        }
    }
    if inner.padding.iter().all(|&side| side == 0) {
        return Some(Form::Op(Op::Slice(outer), vec![x]));
    }
    let stored = element(m.values.ty(x));
    let is_worthwhile = inner != *pad && m.has_one_use(m.operand(0)) && stored == element(m.result_type());
    let between = Type::tensor(Some(dims), stored.clone());
    is_worthwhile.then(|| Form::Chain {
        source: x,
        ops: Box::new([Op::Pad(inner), Op::Slice(outer)]),
        between,
    })
}
