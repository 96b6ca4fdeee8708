//! Bounds on an integer.

use tosaka_ir::Scalar;

use super::Binary;

/// Both ends are included. They are wider than any lane, so that an overflow can be seen.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Range {
    pub low: i128,
    pub high: i128,
}

impl Range {
    pub fn new(low: impl Into<i128>, high: impl Into<i128>) -> Self {
        Self { low: low.into(), high: high.into() }
    }

    pub fn only(value: i64) -> Self {
        Self::new(value, value)
    }

    /// All of an integer type.
    pub fn of(scalar: Scalar) -> Self {
        Self::new(scalar.min_int(), scalar.max_int())
    }

    pub fn spanning<T: Into<i128>>(values: impl IntoIterator<Item = T>) -> Self {
        let points = values.into_iter().map(Into::into).map(|value| Self::new(value, value));
        points.reduce(Self::union).unwrap_or(Self::only(0))
    }

    pub fn around(ranges: &[Self]) -> Self {
        Self::spanning(ranges.iter().flat_map(|range| [range.low, range.high]))
    }

    pub fn union(self, other: Self) -> Self {
        Self::new(self.low.min(other.low), self.high.max(other.high))
    }

    pub fn within(self, other: Self) -> bool {
        other.low <= self.low && self.high <= other.high
    }

    pub fn fits(self, scalar: Scalar) -> bool {
        self.within(Self::of(scalar))
    }

    /// The range after wrapping to `scalar`.
    pub fn wrapped(self, scalar: Scalar) -> Self {
        if self.fits(scalar) { self } else { Self::of(scalar) }
    }

    pub fn clamped(self, limits: Self) -> Self {
        Self::new(self.low.clamp(limits.low, limits.high), self.high.clamp(limits.low, limits.high))
    }

    /// How many integers it holds.
    pub fn count(self) -> i128 {
        self.high - self.low + 1
    }

    /// The narrowest signed type that holds it, up to `i32`.
    pub fn narrowest(self) -> Scalar {
        [Scalar::I8, Scalar::I16].into_iter().find(|&scalar| self.fits(scalar)).unwrap_or(Scalar::I32)
    }

    pub fn magnitude(self) -> i128 {
        self.low.abs().max(self.high.abs())
    }

    /// Bounds on the result of `op` before it wraps, where there are any.
    pub fn combine(self, op: Binary, other: Self) -> Option<Self> {
        let corners = |op: fn(i128, i128) -> i128| {
            Self::spanning(
                [self.low, self.high].into_iter().flat_map(|a| [op(a, other.low), op(a, other.high)]),
            )
        };
        let is_amount = other.within(Self::new(0, 63));
        Some(match op {
            Binary::Add => corners(|a, b| a + b),
            Binary::Sub => corners(|a, b| a - b),
            Binary::Mul => corners(|a, b| a * b),
            Binary::Min => corners(i128::min),
            Binary::Max => corners(i128::max),
            Binary::Shl if is_amount => corners(|a, b| a << b),
            Binary::Shr if is_amount => corners(|a, b| a >> b),
            Binary::UnsignedShr if is_amount && self.low >= 0 => corners(|a, b| a >> b),
            Binary::And if other.low >= 0 => Self::new(0, other.high),
            Binary::Or | Binary::Xor if self.low >= 0 && other.low >= 0 => {
                Self::new(0, (self.high.max(other.high) as u128 + 1).next_power_of_two() as i128 - 1)
            }
            _ => return None,
        })
    }
}
