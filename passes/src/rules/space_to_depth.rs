//! Space-to-depth as YOLOv5 spells it: a strided slice for each place in the block, and a concat.

use tosaka_ir::op::Axis;
use tosaka_ir::{Op, OpBuilder, OpKind, Shape};

use crate::Rule;
use crate::optimize::egraph::{Builder, Definition, Value};
use crate::optimize::survey::part::Whole;
use crate::optimize::survey::{Indices, Region, Run};

pub(super) const RULES: &[Rule] = &[rule! {
    /// A concat of all the phases of a tensor's strided slices is a transpose between reshapes.
    Optimization "concat-to-space-to-depth": "(concat ?along ?pieces)"
    => |g, along: Axis, pieces: Vec<Value>| as_transpose(g, along.axis, &pieces)
}];

/// The most ops that spell one strided slice.
const MAX_DEPTH: usize = 12;

fn as_transpose(g: &mut Builder, along: usize, pieces: &[Value]) -> Option<Value> {
    let shape = g.shape(pieces[0]);
    (pieces.len() > 1 && pieces.iter().all(|&piece| g.ty(piece).shape == shape)).then_some(())?;
    let has_all_phases = |(x, _): &(Value, Vec<Run>)| g.ty(*x).count() == g.result().count();
    let (x, first) = strided_sources(g, pieces[0]).find(has_all_phases)?;
    let block: Shape = g.ty(x).shape.iter().zip(&shape).map(|(whole, part)| whole / part).collect();
    (block.iter().product::<usize>() == pieces.len() && block[along] == 1).then_some(())?;
    let runs = |&piece: &Value| Some(strided_sources(g, piece).find(|(other, _)| g.is_same(*other, x))?.1);
    let phases: Vec<Vec<Run>> = pieces.iter().map(runs).collect::<Option<_>>()?;

    // The pieces must count through the block, and the axis that changes first is the innermost.
    let mut strided: Shape = (0..shape.len()).filter(|&axis| block[axis] > 1).collect();
    let first_change = |&axis: &usize| phases.iter().position(|runs| runs[axis] != first[axis]);
    strided.sort_by_key(first_change);
    let is_at = |(mut index, runs): (usize, &Vec<Run>)| {
        strided.iter().all(|&axis| {
            let expected = Run::new(index % block[axis], block[axis], shape[axis]);
            index /= block[axis];
            runs[axis] == expected
        })
    };
    phases.iter().enumerate().all(is_at).then_some(())?;

    let (mut split, mut outer) = (Shape::new(), Shape::new());
    for (&extent, &step) in shape.iter().zip(&block) {
        outer.push(split.len());
        split.extend([extent].into_iter().chain((step > 1).then_some(step)));
    }
    let inner = strided.iter().rev().map(|&axis| outer[axis] + 1);
    let order: Shape =
        outer[..along].iter().copied().chain(inner).chain(outer[along..].iter().copied()).collect();
    let moved = g.shuffle(x, &split, &order)?;
    g.reshape(moved, &g.result().shape.clone())
}

/// Ever earlier tensors of which `piece` is a strided slice, each with the indices that it takes.
fn strided_sources(g: &Builder, piece: Value) -> impl Iterator<Item = (Value, Vec<Run>)> {
    let earlier = move |(x, region): &(Value, Region)| {
        let kinds = [OpKind::Slice, OpKind::MaxPool2d, OpKind::Reshape];
        let Definition { step, operands } = kinds.into_iter().find_map(|kind| g.definition(*x, kind))?;
        let whole =
            Whole { op: &step.op, operands: vec![g.ty(operands[0])], weights: None, result: &step.result };
        let mut part = whole.part(region, None).filter(|part| part.region == *region)?;
        let only_picks = !matches!(&step.op, Op::MaxPool2d(pool) if pool.kernel[..] != [1, 1]);
        Some((operands[0], part.reads.pop()?.filter(|_| only_picks)?))
    };
    let sources = std::iter::successors(Some((piece, Region::whole(&g.ty(piece).shape))), earlier);
    sources.take(MAX_DEPTH).filter(move |(_, region)| region.shape() == g.ty(piece).shape).filter_map(
        |(x, region)| {
            let run = |indices: &Indices| if let Indices::Run(run) = indices { Some(*run) } else { None };
            Some((x, region.axes.iter().map(run).collect::<Option<_>>()?))
        },
    )
}
