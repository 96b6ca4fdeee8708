//! Importing the casts of sub-channel types. With each block laid out as a row, such a type is a per-axis one.

use super::body::{Stop, Target};
use crate::infer::PartialType;
use crate::module::{QuantKind, QuantType, SubChannel, Type};
use crate::op::storage::encoding_of;
use crate::op::{Encoding, Reshape, Transpose};
use crate::{Location, Op, Shape, Value};

impl Target {
    /// Applies `convert` to `x` with the encoding of `element`. If that is not quantized, the result is `x`.
    pub(super) fn with_encoding(
        &mut self,
        x: Value,
        element: &Type,
        at: Location,
        convert: impl FnOnce(&mut Self, Value, Encoding) -> Result<Value, Stop>,
    ) -> Result<Value, Stop> {
        let Type::Quant(quant) = element else { return Ok(x) };
        let QuantType { kind: QuantKind::SubChannel(blocks), range, .. } = &**quant else {
            return encoding_of(element).map_or(Ok(x), |encoding| convert(self, x, encoding));
        };
        let ty = self.graph.ty(x).clone();
        let (split, order) = arrangement(blocks, &ty.shape)
            .ok_or_else(|| format!("the blocks of {element} do not fit {ty}"))?;
        let count = blocks.scales.len();
        let rows = self.rearrange(x, &split, &order, &[count, ty.count() / count], at)?;

        let channels = blocks.scales.iter().copied().zip(blocks.zero_points.iter().copied());
        let converted = convert(self, rows, Encoding::new(channels, Some(0), *range))?;

        let gathered: Shape = order.iter().map(|&axis| split[axis]).collect();
        let mut inverse: Shape = (0..order.len()).collect();
        inverse.sort_by_key(|&position| order[position]);
        self.rearrange(converted, &gathered, &inverse, &ty.shape, at)
    }

    /// Reshapes to `from`, transposes, and reshapes to `to`.
    fn rearrange(
        &mut self,
        mut x: Value,
        from: &[usize],
        perms: &[usize],
        to: &[usize],
        at: Location,
    ) -> Result<Value, Stop> {
        let reshape =
            |shape: &[usize]| Op::Reshape(Reshape { shape: shape.iter().map(|&n| n as i64).collect() });
        let open = PartialType { shape: None, element: self.graph.ty(x).element };
        if !perms.is_sorted() {
            x = self.checked_op(reshape(from), &[x], &open, at)?;
            x = self.checked_op(Op::Transpose(Transpose { perms: perms.into() }), &[x], &open, at)?;
        }
        self.checked_op(reshape(to), &[x], &open, at)
    }
}

/// `shape` with each axis split into which block and where in it, and the order that puts all of the former first.
/// Extents of 1 are left out, to keep the rank low.
fn arrangement(blocks: &SubChannel, shape: &[usize]) -> Option<(Shape, Shape)> {
    let fits = |&(axis, size): &(usize, usize)| {
        shape.get(axis).copied() == blocks.shape.get(axis).and_then(|count| count.checked_mul(size))
    };
    if blocks.shape.len() != shape.len() || !blocks.blocks.iter().all(fits) {
        return None;
    }
    let (mut split, mut sides) = (Shape::new(), [Shape::new(), Shape::new()]);
    for (&extent, &count) in shape.iter().zip(&blocks.shape) {
        extent.is_multiple_of(count).then_some(())?;
        for (side, part) in sides.iter_mut().zip([count, extent / count]).filter(|&(_, part)| part > 1) {
            side.push(split.len());
            split.push(part);
        }
    }
    Some((split, sides.into_iter().flatten().collect()))
}
