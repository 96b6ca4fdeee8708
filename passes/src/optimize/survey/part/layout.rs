//! Parts of ops that only move elements.

use tosaka_ir::op::{Pad, Reshape, Resize, ResizeMode};
use tosaka_ir::{Op, ResizeTap, resize_taps};

use super::{Part, Whole};
use crate::optimize::survey::axes::{groups, inverse};
use crate::optimize::survey::region::MOST_LISTED;
use crate::optimize::survey::{Indices, Region};

impl Whole<'_> {
    pub(super) fn layout(&self, region: &Region) -> Option<Part> {
        let (input, axes) = (&self.operands.first()?.shape, region.axes.iter().enumerate());
        let (op, read) = match self.op {
            Op::Identity => (Op::Identity, region.axes.clone()),
            Op::Slice(slice) => {
                let moved =
                    axes.map(|(axis, indices)| Indices::range(slice.start[axis]..input[axis]).at(indices));
                (Op::Identity, moved.collect::<Option<_>>()?)
            }
            Op::Transpose(transpose) => (
                self.op.clone(),
                inverse(&transpose.perms).iter().map(|&axis| region.axes[axis].clone()).collect(),
            ),
            Op::Reverse(along) => {
                let mirrored = region.axes[along.axis].mirrored(input[along.axis]);
                (self.op.clone(), region.clone().with(along.axis, mirrored).axes)
            }
            Op::Pad(pad) => {
                let inside = |axis: usize| pad.padding[2 * axis]..pad.padding[2 * axis] + input[axis];
                let padding = axes.clone().flat_map(|(axis, indices)| {
                    [indices.below(inside(axis).start), indices.count() - indices.below(inside(axis).end)]
                });
                let read = axes.map(|(axis, indices)| indices.inside(inside(axis))).collect::<Option<_>>()?;
                (Op::Pad(Pad { padding: padding.collect(), pad_const: pad.pad_const }), read)
            }
            Op::Concat(along) => return Some(self.concat(along.axis, region)),
            Op::Reshape(_) => return self.reshape(region),
            Op::Resize(resize) => return Some(self.resize(resize, region)),
            _ => return None,
        };
        Some(Part::unary(op, region.clone(), Region { axes: read }))
    }

    fn concat(&self, axis: usize, region: &Region) -> Part {
        let mut end = 0;
        let reads = self.operands.iter().map(|piece| {
            end += piece.shape[axis];
            Some(region.clone().with(axis, region.axes[axis].inside(end - piece.shape[axis]..end)?))
        });
        Part { op: self.op.clone(), region: region.clone(), reads: reads.collect() }
    }

    /// Each group of axes that holds the same elements on both sides is narrowed if the part is a region on both.
    fn reshape(&self, wanted: &Region) -> Option<Part> {
        let (from, to) = (&self.operands[0].shape, &self.result.shape);
        let (mut read, mut region) = (Region::whole(from), Region::whole(to));
        for [old, new] in groups(from, to)? {
            let indices: Vec<Indices> = new.iter().map(|&axis| wanted.axes[axis].clone()).collect();
            let [old_extents, new_extents] = [(&old, from), (&new, to)]
                .map(|(axes, shape)| Vec::from_iter(axes.iter().map(|&axis| shape[axis])));
            let sides = if old_extents == new_extents {
                Some((indices.clone(), indices))
            } else {
                regrouped(&indices, &new_extents, &old_extents).and_then(|before| {
                    let after = regrouped(&before, &old_extents, &new_extents)?;
                    (count(&before) == count(&after)).then_some((before, after))
                })
            };
            let Some((before, after)) = sides else { continue };
            old.iter().zip(before).for_each(|(&axis, indices)| read.axes[axis] = indices);
            new.iter().zip(after).for_each(|(&axis, indices)| region.axes[axis] = indices);
        }
        let shape = region.shape().iter().map(|&extent| extent as i64).collect();
        Some(Part::unary(Op::Reshape(Reshape { shape }), region, read))
    }

    /// One that takes no pixel twice only picks some.
    fn resize(&self, resize: &Resize, region: &Region) -> Part {
        let input = self.operands[0];
        let picked = |axis: usize| {
            let taps = resize_taps(resize, axis - 1, input.shape[axis], self.result.shape[axis]);
            let all = Indices::of(taps.into_iter().map(ResizeTap::nearest))?;
            (all.count() == self.result.shape[axis]).then(|| all.at(&region.axes[axis]))?
        };
        if resize.mode == ResizeMode::Nearest
            && input.element == self.result.element
            && let (Some(rows), Some(columns)) = (picked(1), picked(2))
        {
            return Part::unary(Op::Identity, region.clone(), region.clone().with(1, rows).with(2, columns));
        }
        Part::unary(
            self.op.clone(),
            Self::whole_images(region, self.result),
            Self::whole_images(region, input),
        )
    }
}

/// The least indices of axes of the extents `to` that have the elements at `indices` of those of `from`. There are
/// none if that is all of them, or too many to list.
fn regrouped(indices: &[Indices], from: &[usize], to: &[usize]) -> Option<Vec<Indices>> {
    (count(indices) < from.iter().product() && count(indices) <= MOST_LISTED).then_some(())?;
    let mut flat = vec![0];
    for (indices, extent) in indices.iter().zip(from) {
        flat =
            flat.iter().flat_map(|outer| indices.iter().map(move |index| outer * extent + index)).collect();
    }
    let along = |axis: usize| {
        let stride: usize = to[axis + 1..].iter().product();
        Indices::of(flat.iter().map(|index| index / stride % to[axis]))
    };
    (0..to.len()).map(along).collect()
}

fn count(axes: &[Indices]) -> usize {
    axes.iter().map(Indices::count).product()
}
