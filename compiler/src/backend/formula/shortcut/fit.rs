//! Finds the constants with which a sum of products, shifted and clamped, gives known results.

use crate::backend::code::range::Range;

/// Both ends are included. It is empty if they cross.
#[derive(Clone, Copy)]
pub struct Interval {
    pub low: i64,
    pub high: i64,
}

impl Interval {
    /// The sums that give `result` once they are shifted and clamped to `limits`, and that stay
    /// below `2^bits` in magnitude before the shift.
    pub fn giving(result: i32, shift: i64, limits: Range, bits: u32) -> Self {
        let (first, most) = (i64::from(result) << shift, (1 << bits) - 1);
        Self {
            low: if i128::from(result) == limits.low { -most } else { first.max(-most) },
            high: if i128::from(result) == limits.high { most } else { (first + (1 << shift) - 1).min(most) },
        }
    }

    /// The addends that take each case's product into its interval.
    pub fn of_addends(cases: impl Iterator<Item = (i64, Self)>) -> Self {
        cases.fold(Self { low: -1 << 60, high: 1 << 60 }, |addends, (product, sums)| Self {
            low: addends.low.max(sums.low - product),
            high: addends.high.min(sums.high - product),
        })
    }

    /// Negative if it is empty.
    pub fn width(self) -> i64 {
        self.high - self.low
    }

    pub fn middle(self) -> Option<i64> {
        (self.width() >= 0).then(|| self.low + self.width() / 2)
    }
}

/// Where a concave function is greatest, within `reach` of `centre`. The width of the addends' interval is
/// concave in each multiplier, being a minimum of linear functions less a maximum of others.
pub fn peak(centre: i64, reach: i64, height: impl Fn(i64) -> i64) -> i64 {
    let (mut low, mut high) = (centre - reach, centre + reach);
    while low < high {
        let middle = low + (high - low) / 2;
        if height(middle) < height(middle + 1) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    low
}
