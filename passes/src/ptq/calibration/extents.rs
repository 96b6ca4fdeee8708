//! The first look at a tensor: how far each of its channels reaches.

use tosaka_ir::{Graph, Interval, Value, row_major_strides};

use crate::ptq::idioms::{Idiom, Kind, Softmax};
use crate::ptq::plan::Plan;
use crate::ptq::roles::Role;

pub(super) struct Extents {
    /// Those of the last axis.
    pub channels: Vec<Channel>,
    /// How many values each channel has had.
    count: f64,
    /// If only a softmax sees the tensor.
    rows: Option<Rows>,
}

#[derive(Clone, Copy)]
pub(super) struct Channel {
    pub low: f32,
    pub high: f32,
    sum: f64,
    squares: f64,
    nonzero: f64,
}

struct Rows {
    length: usize,
    stride: usize,
    /// The least of the rows' greatest elements.
    lowest_peak: f32,
    /// Whether a mask has put in minus infinity, which must stay far below every peak.
    is_masked: bool,
}

impl Extents {
    pub fn new(graph: &Graph, plan: &Plan, value: Value) -> Self {
        let shape = &graph.ty(value).shape;
        let rows = match plan.group(value).and_then(|group| plan.only_reader(&plan.groups[group])) {
            Some((
                _,
                Role::Idiom(Idiom {
                    input, kind: Kind::Softmax(Softmax { axis, is_logarithm: false }), ..
                }),
            )) if *input == value => Some(Rows {
                length: shape[*axis],
                stride: row_major_strides(shape)[*axis],
                lowest_peak: f32::INFINITY,
                is_masked: false,
            }),
            _ => None,
        };
        let empty =
            Channel { low: f32::INFINITY, high: f32::NEG_INFINITY, sum: 0.0, squares: 0.0, nonzero: 0.0 };
        Self { channels: vec![empty; shape.last().copied().unwrap_or(1)], count: 0.0, rows }
    }

    /// Gives nothing for a NaN. An infinity will saturate, and has no say in the range.
    pub fn add(&mut self, tensor: &[f32]) -> Option<()> {
        for pixel in tensor.chunks(self.channels.len()) {
            for (channel, &value) in
                self.channels.iter_mut().zip(pixel).filter(|(_, value)| value.is_finite())
            {
                (channel.low, channel.high) = (channel.low.min(value), channel.high.max(value));
                channel.sum += f64::from(value);
                channel.squares += f64::from(value) * f64::from(value);
                channel.nonzero += f64::from(u8::from(value != 0.0));
            }
            self.count += 1.0;
        }
        if let Some(Rows { length, stride, lowest_peak, is_masked }) = &mut self.rows {
            *is_masked |= tensor.contains(&f32::NEG_INFINITY);
            for block in tensor.chunks(*length * *stride) {
                let peak =
                    |start| block[start..].iter().step_by(*stride).copied().fold(f32::NEG_INFINITY, f32::max);
                *lowest_peak =
                    (0..*stride).map(peak).filter(|peak| peak.is_finite()).fold(*lowest_peak, f32::min);
            }
        }
        (!tensor.iter().any(|value| value.is_nan())).then_some(())
    }

    /// The values that matter.
    pub fn range(&self) -> Interval {
        let seen = self.channels.iter().filter(|channel| channel.low <= channel.high);
        let range = Interval::around(seen.flat_map(|channel| [channel.low.into(), channel.high.into()]))
            .unwrap_or(Interval::ZERO);
        let Some(rows) = self.rows.as_ref().filter(|rows| rows.lowest_peak.is_finite()) else { return range };
        let floor = f64::from(rows.lowest_peak) - Softmax::DEPTH;
        Interval { low: if rows.is_masked { floor } else { range.nearest(floor) }, ..range }
    }

    pub fn variance(&self, channel: usize) -> f64 {
        let Channel { sum, squares, .. } = self.channels[channel];
        (squares / self.count - (sum / self.count).powi(2)).max(0.0)
    }

    /// The share of a channel's values that are not 0, and so are rounded.
    pub fn activity(&self, channel: usize) -> f64 {
        self.channels[channel].nonzero / self.count
    }

    /// For each channel, how much further than in the samples it should be allowed to reach.
    ///
    /// A new value passes all `count` earlier ones once in that many times. Its excess is taken to be exponential, and
    /// the margin is where saturating it costs no more than rounding does.
    pub fn margins(&self) -> Vec<f64> {
        let (squares, nonzero) =
            self.channels.iter().fold((0.0, 1.0), |sums, own| (sums.0 + own.squares, sums.1 + own.nonzero));
        let margin = |own: &Channel| {
            // A channel that has seldom stirred is taken to be more like the others.
            let tail = 0.5 * ((own.squares + squares / nonzero) / (own.nonzero + 1.0)).sqrt();
            let step = (f64::from(own.high.max(-own.low)) + tail) / 128.0;
            tail * libm::log(24.0 * tail * tail / (self.count * step * step)).max(0.0)
        };
        self.channels.iter().map(margin).collect()
    }

    pub fn multiply(&mut self, gains: &[f32]) {
        for (channel, &gain) in self.channels.iter_mut().zip(gains.iter().cycle()) {
            (channel.low, channel.high) = (channel.low * gain, channel.high * gain);
            channel.sum *= f64::from(gain);
            channel.squares *= f64::from(gain * gain);
        }
    }
}
