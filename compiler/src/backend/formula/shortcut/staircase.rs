//! A rescale to 8 bits as its at most 255 steps. A formula that only ever rises is equal to it if they agree on
//! both sides of each.

use crate::backend::code::range::Range;
use crate::backend::formula::rescale::Scale;

/// Whether the result for `x` is at least `level`.
pub(super) struct Edge {
    pub x: i64,
    pub level: i64,
    pub reaches: bool,
}

/// One channel's rescale.
pub(super) struct Staircase {
    pub slope: f64,
    pub inputs: Range,
    /// Before the zero point is added.
    pub results: Range,
    /// Whether double rounding follows the sign.
    pub signed: bool,
    /// The inputs on both sides of each step, or the nearest that can occur.
    pub edges: Vec<Edge>,
}

impl Staircase {
    /// `None` if it falls.
    pub fn new(scale: Scale, inputs: Range, results: Range, signed: bool) -> Option<Self> {
        let slope =
            Some(scale.multiplier as f64 / (scale.shift as f64).exp2()).filter(|&slope| slope >= 0.0)?;
        let Range { low, high } = inputs;
        let mut edges = Vec::with_capacity(520);
        for level in results.low as i64 + 1..=results.high as i64 {
            let first = scale.first_reaching(level, signed);
            if first <= high {
                edges.push(Edge { x: first.max(low) as i64, level, reaches: true });
            }
            if first > low {
                edges.push(Edge { x: (first - 1).min(high) as i64, level, reaches: false });
            }
        }
        Some(Self { slope, inputs, results, signed, edges })
    }

    /// The result of all inputs, if they have only one.
    pub fn only_result(&self) -> Option<i64> {
        ((self.edges.len() as i128) < self.results.count())
            .then(|| self.results.low as i64 + self.edges.iter().filter(|edge| edge.reaches).count() as i64)
    }

    pub fn agrees_with(&self, result: impl Fn(i64) -> i64) -> bool {
        self.edges.iter().all(|edge| (result(edge.x) >= edge.level) == edge.reaches)
    }
}
