//! Noise at each part of the outputs, and arithmetic on it.

/// For each part of the outputs, an energy of noise as a share of the part's variation.
pub(super) type Shares = Vec<f64>;

pub(super) fn greatest(shares: &[f64]) -> f64 {
    shares.iter().copied().fold(0.0, f64::max)
}

pub(super) fn scaled(shares: &[f64], factor: f64) -> Shares {
    shares.iter().map(|share| share * factor).collect()
}

pub(super) fn sum(a: &[f64], b: &[f64]) -> Shares {
    a.iter().zip(b).map(|(a, b)| a + b).collect()
}
