//! A few large channels leave the rest of a layer's input with few steps. If the input is kept finer, each channel can
//! be moved and scaled as it is rounded for the layer, whose weights and bias undo that. With the scaling alone this is
//! SmoothQuant (Xiao et al., 2022).

use tosaka_ir::{Graph, Interval, Node, Op, Scalar, Value};

use crate::ptq::calibration::{Extents, STRENGTHS, estimated_errors};
use crate::ptq::layer::Layer;
use crate::ptq::scales::spanning;

/// The layers read `(x - centers) * gains`.
#[derive(Clone, Debug)]
pub(super) struct Smoothing {
    pub value: Value,
    pub centers: Vec<f64>,
    pub gains: Vec<f64>,
    /// What rounding the input to 8 bits, and rounding the weights, then add to the layers' results.
    pub errors: [f64; 2],
}

/// The errors of `layers` where their input has this step and these gains.
pub(super) fn errors(layers: &[&Layer], input: &Extents, step: f64, gains: &[f64]) -> [f64; 2] {
    let each = layers.iter().map(|layer| estimated_errors(layer, input, step, gains));
    each.fold([0.0; 2], |sums, own| [sums[0] + own[0], sums[1] + own[1]])
}

impl Smoothing {
    /// That with the least estimated error, for `layers` that all read one tensor.
    pub fn best(graph: &Graph, layers: &[&Layer], input: &Extents) -> Option<Self> {
        let can_move = layers
            .iter()
            .all(|layer| !layer.only_adds() && graph.producer(layer.output).is_some_and(sees_no_padding));
        let (mut centers, mut ranges) = (Vec::new(), Vec::new());
        for (index, channel) in input.channels.iter().enumerate() {
            let range = Interval { low: channel.low.into(), high: channel.high.into() };
            let is_far_out = range.nearest(0.0).abs() > range.width() / 4.0;
            let center = if can_move && is_far_out { Scalar::F32.round(input.mean(index)) } else { 0.0 };
            // A channel that never changed in the samples may do so later.
            let spare = if range.width() == 0.0 { range.reach() } else { 0.0 };
            centers.push(center);
            ranges.push(Interval { low: range.low - center - spare, high: range.high - center + spare });
        }
        let reach = ranges.iter().map(|range| range.reach()).fold(0.0, f64::max);
        reach.is_normal().then_some(())?;
        let with_strength = |strength: f64| {
            // Powers of two keep weights that lie on a grid there.
            let gain = |range: &Interval| match range.reach() {
                0.0 => 1.0,
                own => libm::exp2((strength * libm::log2(reach / own)).floor().min(40.0)),
            };
            let gains = Vec::from_iter(ranges.iter().map(gain));
            let ends =
                ranges.iter().zip(&gains).flat_map(|(range, gain)| [range.low * gain, range.high * gain]);
            let step = spanning(Interval::around(ends).unwrap_or(Interval::ZERO), Scalar::I8).channel(0).0;
            Self {
                value: layers[0].input,
                centers: centers.clone(),
                errors: errors(layers, input, step, &gains),
                gains,
            }
        };
        let total = |smoothing: &Self| smoothing.errors[0] + smoothing.errors[1];
        STRENGTHS.into_iter().map(with_strength).min_by(|a, b| total(a).total_cmp(&total(b)))
    }

    /// The same for a tensor that has not yet been multiplied by these gains of equalization.
    pub fn before(mut self, equalization: &[f32]) -> Self {
        for ((center, gain), &earlier) in
            self.centers.iter_mut().zip(&mut self.gains).zip(equalization.iter().cycle())
        {
            (*center, *gain) = (*center / f64::from(earlier), *gain * f64::from(earlier));
        }
        self
    }

    /// Makes `layer` give from the smoothed input what it gave from the plain one.
    pub fn undo_in(&self, layer: &mut Layer) {
        for row in 0..layer.bias.len() {
            let (channels, mut moved) = (layer.channels_of(row), 0.0);
            for (weight, channel) in
                layer.weights[row * layer.depth..][..layer.depth].iter_mut().zip(channels)
            {
                moved += f64::from(*weight) * self.centers[channel];
                *weight = (f64::from(*weight) / self.gains[channel]) as f32;
            }
            layer.bias[row] = (f64::from(layer.bias[row]) + moved) as f32;
        }
    }
}

/// Padding is zeros, which moving the channels would give another meaning.
fn sees_no_padding(node: &Node) -> bool {
    match &node.op {
        Op::Conv2d(conv) | Op::Conv3d(conv) | Op::DepthwiseConv2d(conv) => {
            conv.pad.iter().all(|&amount| amount == 0)
        }
        _ => false,
    }
}
