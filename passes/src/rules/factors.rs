//! What a transpose and then a reshape do to the axes of a tensor.

use tosaka_ir::Shape;

/// An axis that is longer than 1.
#[derive(Clone, Copy)]
pub(super) struct Factor {
    pub extent: usize,
    /// Its position after the transpose.
    pub place: usize,
    /// The axis that the reshape makes it a part of.
    merged_into: usize,
}

/// The factors in their first order, to be taken from the front.
pub(super) struct Factors(Vec<Factor>);

impl Factors {
    /// Those of `shape`, transposed by `order` and reshaped to `merged`, unless that splits one.
    pub fn new(shape: &[usize], order: &[usize], merged: &[usize]) -> Option<Self> {
        let (mut factors, mut merged_into, mut filled) = (vec![None; shape.len()], 0, 1);
        for (place, &axis) in order.iter().enumerate().filter(|&(_, &axis)| shape[axis] > 1) {
            while filled == *merged.get(merged_into)? {
                (merged_into, filled) = (merged_into + 1, 1);
            }
            filled *= shape[axis];
            merged[merged_into].is_multiple_of(filled).then_some(())?;
            factors[axis] = Some(Factor { extent: shape[axis], place, merged_into });
        }
        Some(Self(factors.into_iter().flatten().collect()))
    }

    /// Takes the leading factors that end up in `axis`.
    pub fn take(&mut self, axis: usize) -> Vec<Factor> {
        let count = self.0.iter().take_while(|factor| factor.merged_into == axis).count();
        self.0.drain(..count).collect()
    }

    /// As [`Self::take`], if the transpose leaves them in order.
    pub fn take_in_order(&mut self, axis: usize) -> Option<Vec<Factor>> {
        Some(self.take(axis)).filter(|factors| is_in_order(factors))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

pub(super) fn is_in_order(factors: &[Factor]) -> bool {
    factors.is_sorted_by_key(|factor| factor.place)
}

pub(super) fn product(factors: &[Factor]) -> usize {
    factors.iter().map(|factor| factor.extent).product()
}

/// The indices of `factors`, in the order that the transpose gives them.
pub(super) fn transposed_order(factors: &[Factor]) -> Shape {
    let mut order: Shape = (0..factors.len()).collect();
    order.sort_by_key(|&index| factors[index].place);
    order
}
