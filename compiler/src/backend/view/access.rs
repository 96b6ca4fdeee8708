//! Maps from an element's row-major index to its offset in memory.

use smallvec::SmallVec;

/// An index is split into one coordinate for each dimension, and each moves the offset by its own stride.
///
/// No shape is involved, so a reshape leaves an access as it is. Dimensions are outermost first and as
/// few as possible, which makes equal maps compare equal.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Access(SmallVec<[StridedDim; 3]>);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct StridedDim {
    pub extent: usize,
    pub stride: i64,
}

impl StridedDim {
    pub fn new(extent: usize, stride: i64) -> Self {
        Self { extent, stride }
    }
}

impl Access {
    pub fn new(dims: impl IntoIterator<Item = StridedDim>) -> Self {
        let mut merged = SmallVec::<[StridedDim; 3]>::new();
        for dim in dims.into_iter().filter(|dim| dim.extent != 1) {
            match merged.last_mut() {
                Some(outer) if outer.stride == dim.stride * dim.extent as i64 => {
                    *outer = StridedDim::new(outer.extent * dim.extent, dim.stride);
                }
                _ => merged.push(dim),
            }
        }
        Self(merged)
    }

    pub fn contiguous(count: usize) -> Self {
        Self::new([StridedDim::new(count, 1)])
    }

    pub fn dims(&self) -> &[StridedDim] {
        &self.0
    }

    pub fn count(&self) -> usize {
        self.0.iter().map(|dim| dim.extent).product()
    }

    /// The dimension that changes fastest.
    pub fn innermost(&self) -> StridedDim {
        self.0.last().copied().unwrap_or(StridedDim::new(1, 1))
    }

    /// The distance between neighbours, if it is always the same.
    pub fn stride(&self) -> Option<i64> {
        (self.0.len() <= 1).then(|| self.innermost().stride)
    }

    pub fn is_contiguous(&self) -> bool {
        self.stride() == Some(1)
    }

    /// Whether every index has the same offset.
    pub fn is_uniform(&self) -> bool {
        self.0.iter().all(|dim| dim.stride == 0)
    }

    /// The least and the greatest offset.
    pub fn bounds(&self) -> (i64, i64) {
        let reaches = self.0.iter().map(|dim| (dim.extent as i64 - 1) * dim.stride);
        reaches.fold((0, 0), |(least, greatest), reach| (least + reach.min(0), greatest + reach.max(0)))
    }

    /// The maps `outer` and `inner` for which `i * count + j` has the offset `outer(i) + inner(j)`.
    pub fn split(&self, count: usize) -> Option<(Self, Self)> {
        let (mut outer, mut inner, mut left) = (self.0.clone(), Vec::new(), count);
        while left > 1 {
            let dim = outer.pop()?;
            if left.is_multiple_of(dim.extent) {
                inner.push(dim);
                left /= dim.extent;
            } else if dim.extent.is_multiple_of(left) {
                inner.push(StridedDim::new(left, dim.stride));
                outer.push(StridedDim::new(dim.extent / left, dim.stride * left as i64));
                left = 1;
            } else {
                return None;
            }
        }
        Some((Self::new(outer), Self::new(inner.into_iter().rev())))
    }

    /// One map for each axis of `shape`, whose sum is this one.
    pub fn axes(&self, shape: &[usize]) -> Option<Vec<Self>> {
        let (mut rest, mut axes) = (self.clone(), Vec::with_capacity(shape.len()));
        for &extent in shape.iter().rev() {
            let (outer, inner) = rest.split(extent)?;
            axes.push(inner);
            rest = outer;
        }
        axes.reverse();
        Some(axes)
    }

    pub fn offset_of(&self, mut index: usize) -> i64 {
        self.0.iter().rev().fold(0, |offset, dim| {
            let value = index % dim.extent;
            index /= dim.extent;
            offset + value as i64 * dim.stride
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn offsets(access: &Access) -> Vec<i64> {
        (0..access.count()).map(|index| access.offset_of(index)).collect()
    }

    #[test]
    fn neighbouring_dims_merge() {
        assert_eq!(
            Access::new([StridedDim::new(2, 3), StridedDim::new(1, 99), StridedDim::new(3, 1)]),
            Access::contiguous(6)
        );
    }

    #[test]
    fn a_split_keeps_every_offset() {
        let transposed = Access::new([StridedDim::new(4, 1), StridedDim::new(3, 4)]);
        let (outer, inner) = transposed.split(6).unwrap();
        assert_eq!(offsets(&outer), [0, 2]);
        assert_eq!(offsets(&inner), [0, 4, 8, 1, 5, 9]);
    }

    #[test]
    fn a_split_across_a_dim_is_refused() {
        assert_eq!(Access::new([StridedDim::new(4, 1), StridedDim::new(3, 4)]).split(2), None);
    }
}
