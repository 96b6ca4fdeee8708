//! How an op computes a part of its result, and which parts of its operands that takes.

mod contraction;
mod layout;
mod window;

use tosaka_ir::op::{Axis, AxisExtremum, Category};
use tosaka_ir::{Op, Tensor, TensorType};

use super::{Indices, Region};

/// An op that computes all of its result.
pub(crate) struct Whole<'a> {
    pub op: &'a Op,
    pub operands: Vec<&'a TensorType>,
    /// The elements of the second operand, if they are at hand.
    pub weights: Option<&'a Tensor>,
    pub result: &'a TensorType,
}

/// An op that computes a part of another's result.
pub(crate) struct Part {
    pub op: Op,
    /// What it gives, which may be more than was asked for.
    pub region: Region,
    /// What it takes of each operand, if anything.
    pub reads: Vec<Option<Region>>,
}

impl Whole<'_> {
    /// The op that computes `region` from as little as it can. If `stored` is the part of the first operand that
    /// is there to be read, a stride or a weight does what would otherwise take a copy.
    pub fn part(&self, region: &Region, stored: Option<&Region>) -> Option<Part> {
        match (self.op, self.op.kind().category()) {
            // It may fault on an element that nothing reads.
            (Op::IntDiv, _) => None,
            (_, Category::Elementwise) => Some(self.elementwise(region)),
            (_, Category::Reduction) => self.reduction(region),
            (_, Category::Contraction) => self.contraction(region, stored),
            (_, Category::Pool) => self.pool(region, stored),
            _ => self.layout(region),
        }
    }

    fn elementwise(&self, region: &Region) -> Part {
        let read = |(position, operand): (usize, &&TensorType)| {
            if *self.op == Op::Table && position == 1 {
                return Some(Region::whole(&operand.shape));
            }
            let axis = |(indices, &extent): (&Indices, &usize)| match extent {
                1 => Indices::range(0..1),
                _ => indices.clone(),
            };
            Some(Region { axes: region.axes.iter().zip(&operand.shape).map(axis).collect() })
        };
        let op = match (self.op, region.axes.last()) {
            (Op::Rescale(rescale), Some(channels)) => Op::Rescale(rescale.for_channels(channels.iter())),
            _ => self.op.clone(),
        };
        Part { op, region: region.clone(), reads: self.operands.iter().enumerate().map(read).collect() }
    }

    fn reduction(&self, region: &Region) -> Option<Part> {
        let (mut read, all) = (region.clone(), |axis: usize| Indices::range(0..self.operands[0].shape[axis]));
        match *self.op {
            Op::ArgMax(AxisExtremum { axis, .. }) => read.axes.insert(axis, all(axis)),
            Op::ReduceMax(AxisExtremum { axis, .. })
            | Op::ReduceMin(AxisExtremum { axis, .. })
            | Op::ReduceAll(Axis { axis })
            | Op::ReduceAny(Axis { axis })
            | Op::ReduceProduct(Axis { axis })
            | Op::ReduceSum(Axis { axis }) => read.axes[axis] = all(axis),
            _ => return None,
        }
        Some(Part::unary(self.op.clone(), region.clone(), read))
    }

    /// For an op that needs whole images: the region with all their pixels, in a tensor of this type.
    fn whole_images(region: &Region, ty: &TensorType) -> Region {
        Region::whole(&ty.shape).with(0, region.axes[0].clone()).with(3, region.axes[3].clone())
    }
}

impl Part {
    fn unary(op: Op, region: Region, read: Region) -> Self {
        Self { op, region, reads: vec![Some(read)] }
    }
}
