//! The distribution of a tensor's values, and the 8-bit range that gives them the least error.

use std::ops::Range;

use tosaka_ir::{Interval, Scalar};

use crate::ptq::scales::spanning;

/// Enough that each level of 8-bit data has a bin to itself, and that rounding is measured well within a step.
const BINS: usize = 4096;
/// Each end is tried at these powers of that ratio: from twice as far as the samples reach, down to a twentieth.
const POWERS: Range<i32> = -23..100;
const RATIO: f64 = 0.97;
/// Saturation counts for more than rounding: its errors all point one way, and hit the values that say most.
const SATURATION_WEIGHT: f64 = 4.0;
/// So many of the outermost values, or an eighth of all, tell how a tail goes on.
const TAIL_VALUES: f64 = 16.0;
/// Fewer values may lie on a grid by chance.
const FEWEST_LEVELS: usize = 8;
/// Of the error that rounding usually has. It lets pass pixels that were saved as `f16`.
const GRID_TOLERANCE: f64 = 0.03;

pub(super) struct Histogram {
    range: Interval,
    bins: Vec<Bin>,
}

#[derive(Clone, Copy, Default)]
struct Bin {
    count: f64,
    weight: f64,
    weighted_sum: f64,
}

/// The one value that as many other samples are expected to have beyond the end of these.
struct Tail {
    end: f64,
    /// Its distance from there is exponential, with this mean.
    excess: f64,
    weight: f64,
}

impl Histogram {
    /// Values beyond `range` count as its ends.
    pub fn new(range: Interval) -> Self {
        Self { range: range.hull(Interval::ZERO), bins: vec![Bin::default(); BINS] }
    }

    /// `weights` says how much an error counts in each channel of the last axis.
    pub fn add(&mut self, tensor: &[f32], weights: &[f64]) {
        let density = BINS as f64 / self.range.width();
        for pixel in tensor.chunks(weights.len()) {
            for (&value, weight) in pixel.iter().zip(weights).filter(|&(&value, _)| value != 0.0) {
                let value = self.range.nearest(value.into());
                let bin = &mut self.bins[(((value - self.range.low) * density) as usize).min(BINS - 1)];
                bin.count += 1.0;
                bin.weight += weight;
                bin.weighted_sum += weight * value;
            }
        }
    }

    pub fn best_range(&self) -> Interval {
        let bins: Vec<Bin> = self.bins.iter().copied().filter(|bin| bin.count > 0.0).collect();
        let outermost = TAIL_VALUES.min(bins.iter().map(|bin| bin.count).sum::<f64>() / 8.0);
        let tails = [Tail::of(bins.iter(), -1.0, outermost), Tail::of(bins.iter().rev(), 1.0, outermost)];
        let best = |candidates: &mut dyn Iterator<Item = Interval>| {
            let unseen = |range: Interval| tails[0].error(-range.low) + tails[1].error(range.high);
            let scored = candidates.map(|range| (error(&bins, range) + unseen(range), range));
            scored.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(self.range, |(_, range)| range)
        };
        let (whole, shares) =
            (self.range, || [0].into_iter().chain(POWERS).map(|power| libm::pow(RATIO, power.into())));
        let mut range = whole;
        for _ in 0..2 {
            range = best(&mut shares().map(|share| Interval { high: whole.high * share, ..range }));
            range = best(&mut shares().map(|share| Interval { low: whole.low * share, ..range }));
        }
        self.grid(&bins).filter(|&grid| error(&bins, grid) <= error(&bins, range)).unwrap_or(range)
    }

    /// Pixels and other values on a grid are exact at its step, even if the samples do not span it.
    fn grid(&self, bins: &[Bin]) -> Option<Interval> {
        (FEWEST_LEVELS..=256).contains(&bins.len()).then_some(())?;
        let (whole, weight) = (self.range, bins.iter().map(|bin| bin.weight).sum::<f64>());
        let with =
            |steps: i32| Interval { high: whole.low + whole.width() * 255.0 / f64::from(steps), ..whole };
        let fits = |&range: &Interval| {
            error(bins, range) < GRID_TOLERANCE * weight * (range.width() / 255.0).powi(2) / 12.0
        };
        (1..=255).rev().map(with).find(fits)
    }
}

impl Bin {
    fn mean(&self) -> f64 {
        self.weighted_sum / self.weight
    }
}

impl Tail {
    /// `bins` come from the outside, on the side of 0 that has this `sign`.
    fn of<'a>(bins: impl Iterator<Item = &'a Bin>, sign: f64, values: f64) -> Self {
        let (mut end, mut inner, mut count, mut sum, mut weight) = (0f64, 0.0, 0.0, 0.0, 0.0);
        for bin in bins.take_while(|bin| sign * bin.mean() > 0.0) {
            inner = sign * bin.mean();
            (end, count, sum, weight) =
                (end.max(inner), count + bin.count, sum + bin.count * inner, weight + bin.weight);
            if count >= values {
                break;
            }
        }
        Self { end, excess: (sum / count.max(1.0) - inner).max(0.0), weight: weight / count.max(1.0) }
    }

    /// Of saturating at this distance from 0.
    fn error(&self, limit: f64) -> f64 {
        if self.excess == 0.0 {
            return 0.0;
        }
        let (short, spare) = ((self.end - limit).max(0.0), (limit - self.end).max(0.0));
        self.weight * 2.0 * self.excess * (self.excess + short) * libm::exp(-spare / self.excess)
    }
}

fn error(bins: &[Bin], range: Interval) -> f64 {
    let encoding = spanning(range, Scalar::I8);
    let step = encoding.channel(0).0;
    let of_bin = |bin: &Bin| {
        let error = (encoding.real(0, encoding.stored(0, bin.mean())) - bin.mean()).abs();
        bin.weight * error * error * if error > step { SATURATION_WEIGHT } else { 1.0 }
    };
    bins.iter().map(of_bin).sum()
}
