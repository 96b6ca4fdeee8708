//! The first look at a tensor: how far each of its channels reaches.

use tosaka_ir::{Graph, Interval, Value, row_major_strides};

use crate::ptq::idioms::{Idiom, Kind, Softmax};
use crate::ptq::masks::{HUGE, Magnitudes, Sides};
use crate::ptq::plan::Plan;
use crate::ptq::roles::Role;

pub(in crate::ptq) struct Extents {
    /// Those of the last axis.
    pub channels: Vec<Channel>,
    /// How many values each channel has had.
    count: f64,
    /// If only a softmax sees the tensor.
    rows: Option<Rows>,
    pub magnitudes: Magnitudes,
    pub are_whole_numbers: bool,
}

#[derive(Clone, Copy)]
pub(in crate::ptq) struct Channel {
    pub low: f32,
    pub high: f32,
    sum: f64,
    squares: f64,
    nonzero: f64,
}

struct Rows {
    length: usize,
    stride: usize,
    /// The least of the rows' greatest elements: of all that are finite, and of those that are no masks.
    lowest_peaks: [f32; 2],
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
                lowest_peaks: [f32::INFINITY; 2],
            }),
            _ => None,
        };
        let empty =
            Channel { low: f32::INFINITY, high: f32::NEG_INFINITY, sum: 0.0, squares: 0.0, nonzero: 0.0 };
        let channels = vec![empty; shape.last().copied().unwrap_or(1)];
        Self { channels, count: 0.0, rows, magnitudes: Magnitudes::new(), are_whole_numbers: true }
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
        self.magnitudes.add(tensor);
        self.are_whole_numbers = self.are_whole_numbers && tensor.iter().all(|value| value.fract() == 0.0);
        if let Some(Rows { length, stride, lowest_peaks }) = &mut self.rows {
            for block in tensor.chunks(*length * *stride) {
                for start in 0..*stride {
                    let peak =
                        block[start..].iter().step_by(*stride).copied().fold(f32::NEG_INFINITY, f32::max);
                    for (lowest, _) in lowest_peaks
                        .iter_mut()
                        .zip([f32::NEG_INFINITY, -HUGE])
                        .filter(|&(_, least)| peak > least)
                    {
                        *lowest = lowest.min(peak);
                    }
                }
            }
        }
        (!tensor.iter().any(|value| value.is_nan())).then_some(())
    }

    /// The finite values, but for masks that no type could hold.
    pub fn whole_range(&self) -> Interval {
        let seen = self.channels.iter().filter(|channel| channel.low <= channel.high);
        let range = Interval::around(seen.flat_map(|channel| [channel.low.into(), channel.high.into()]));
        match (range.unwrap_or(Interval::ZERO), self.magnitudes.ordinary()) {
            (range, Some(ordinary)) if self.magnitudes.hidden_up_to().is_finite() => {
                Interval { low: ordinary.low, ..range }
            }
            (range, _) => range,
        }
    }

    /// The values that matter.
    pub fn range(&self) -> Interval {
        self.range_with(self.magnitudes.masks())
    }

    /// Masks on these sides get room enough to stay clear of all other values.
    pub fn range_with(&self, masks: Sides) -> Interval {
        let mut range = self.whole_range();
        let ordinary = self.magnitudes.ordinary().unwrap_or(range).hull(Interval::ZERO);
        if masks.low {
            range.low = ordinary.low - Softmax::DEPTH;
        }
        if masks.high {
            range.high = ordinary.high + Softmax::DEPTH;
        }
        let peak = self.rows.as_ref().map(|rows| rows.lowest_peaks[usize::from(masks.low)]);
        let Some(peak) = peak.filter(|peak| peak.is_finite()) else { return range };
        let floor = f64::from(peak) - Softmax::DEPTH;
        Interval { low: if masks.low { floor } else { range.nearest(floor) }, ..range }
    }

    pub fn mean(&self, channel: usize) -> f64 {
        self.channels[channel].sum / self.count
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
        if gains.iter().any(|&gain| gain != 1.0) {
            // Gains keep each channel within the tensor's range, so only this changes for the whole.
            self.are_whole_numbers = false;
        }
        for (channel, &gain) in self.channels.iter_mut().zip(gains.iter().cycle()) {
            (channel.low, channel.high) = (channel.low * gain, channel.high * gain);
            channel.sum *= f64::from(gain);
            channel.squares *= f64::from(gain * gain);
        }
    }
}
