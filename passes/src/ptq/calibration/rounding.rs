//! Rounds weights for the error of a layer's results, rather than each for its own, and corrects the bias for what
//! is left. The rounding is that of GPTQ (Frantar et al., 2022), in the form that Chee et al. (2023) call LDLQ.

use std::ops::Range;

use rayon::prelude::*;
use tosaka_ir::op::Encoding;
use tosaka_ir::{Graph, Windows};

use super::Methods;
use super::moments::{Factors, Moments};
use crate::ptq::layer::Layer;
use crate::ptq::plan::Plan;
use crate::ptq::scales::{Scales, WEIGHT_STEPS};

/// Longer rows are rounded in parts, since time and memory go with the square. This is 3x3 taps of 64 channels.
const MAX_COLUMNS: usize = 576;
/// A layer looks at as many windows as take about this many products, within these bounds.
const PRODUCTS: usize = 1 << 31;
const WINDOWS: (usize, usize) = (2048, 16384);

pub(super) struct Tuner {
    layers: Vec<Tuned>,
    methods: Methods,
    runs: usize,
    /// How many of them have been added.
    run: usize,
}

struct Tuned {
    layer: Layer,
    /// Of its input, among the observed tensors.
    position: usize,
    input: Encoding,
    steps: Vec<f64>,
    windows: Windows,
    pixels: usize,
    /// How many windows to look at in all runs, and how many that has been.
    wanted: usize,
    count: usize,
    /// For each place in a window, the sum of its inputs, and of what rounding adds to them.
    sums: Vec<f64>,
    errors: Vec<f64>,
    parts: Vec<Part>,
}

/// Some columns of some rows.
struct Part {
    rows: Range<usize>,
    first_column: usize,
    moments: Moments,
}

impl Tuner {
    /// `graph` has its ranges.
    pub fn new(graph: &Graph, plan: &Plan, layers: Vec<Layer>, runs: usize, methods: Methods) -> Self {
        let scales = Scales::new(graph, plan).expect("every observed tensor has a range");
        let tuned = |layer: Layer| {
            let (node, shape) = (graph.producer(layer.output)?, |value| &graph.ty(value).shape[..]);
            let windows = Windows::of_convolution(
                &node.op,
                shape(layer.input),
                shape(node.operands[1]),
                shape(layer.output),
            )?;
            let length = layer.depth * layer.multiplier.map_or(1, |_| layer.input_channels);
            let pixels = graph.ty(layer.output).count() / layer.bias.len();
            Some(Tuned {
                position: plan.position(layer.input)?,
                input: scales.of(layer.input)?.0.clone(),
                steps: scales.of_weights(&layer),
                wanted: (PRODUCTS / (length * layer.depth.min(MAX_COLUMNS)))
                    .clamp(WINDOWS.0, WINDOWS.1)
                    .min(pixels.saturating_mul(runs)),
                parts: if methods.rounding { parts(&layer) } else { Vec::new() },
                sums: vec![0.0; length],
                errors: vec![0.0; length],
                count: 0,
                layer,
                windows,
                pixels,
            })
        };
        Self { layers: layers.into_iter().filter_map(tuned).collect(), methods, runs, run: 0 }
    }

    pub fn add(&mut self, tensors: &[Vec<f32>]) {
        self.run += 1;
        self.layers.par_iter_mut().for_each(|tuned| {
            let due = (tuned.wanted * self.run).div_ceil(self.runs) - tuned.count;
            tuned.add(&tensors[tuned.position], due);
        });
    }

    /// The layers with their weights on the grids that they will be stored on.
    pub fn finish(self) -> Vec<Layer> {
        self.layers.into_par_iter().map(|tuned| tuned.finish(self.methods)).collect()
    }
}

fn parts(layer: &Layer) -> Vec<Part> {
    let length = layer.depth.div_ceil(layer.depth.div_ceil(MAX_COLUMNS));
    let of_rows = |rows: Range<usize>| {
        let places: Vec<usize> = places(layer, rows.start).collect();
        let part = |(index, columns): (usize, &[usize])| Part {
            rows: rows.clone(),
            first_column: index * length,
            moments: Moments::new(columns.to_vec()),
        };
        places.chunks(length).enumerate().map(part).collect::<Vec<_>>()
    };
    let together = layer.multiplier.unwrap_or(layer.bias.len());
    (0..layer.bias.len()).step_by(together).flat_map(|first| of_rows(first..first + together)).collect()
}

/// Where the input of each of a row's weights is in a window, which has every channel of one tap after another.
fn places(layer: &Layer, row: usize) -> impl Iterator<Item = usize> + use<> {
    let (first, stride) =
        layer.multiplier.map_or((0, 1), |multiplier| (row / multiplier, layer.input_channels));
    (first..).step_by(stride).take(layer.depth)
}

impl Tuned {
    fn add(&mut self, input: &[f32], windows: usize) {
        /// Its multiples fall evenly within each stretch, and in step with no width of an image.
        const GOLDEN: f64 = 0.618_033_988_749_895;
        let (channels, mut window) = (self.layer.input_channels, vec![0.0; self.sums.len()]);
        for stretch in 0..windows {
            self.count += 1;
            let place = (stretch as f64 + (self.count as f64 * GOLDEN).fract()) / windows as f64;
            window.fill(0.0);
            for tap in self.windows.window(((place * self.pixels as f64) as usize).min(self.pixels - 1)) {
                window[tap.kernel * channels..][..channels]
                    .copy_from_slice(&input[tap.pixel * channels..][..channels]);
            }
            for (place, value) in window.iter_mut().enumerate().filter(|(_, value)| **value != 0.0) {
                let stored = self.input.real(0, self.input.stored(0, (*value).into()));
                // An infinity is what it saturates to.
                *value = if value.is_finite() { *value } else { stored as f32 };
                self.sums[place] += f64::from(*value);
                self.errors[place] += stored - f64::from(*value);
            }
            self.parts.iter_mut().for_each(|part| part.moments.add(&window));
        }
    }

    fn finish(self, methods: Methods) -> Layer {
        let Self { mut layer, steps, parts, .. } = self;
        let count = self.count as f64;
        let [means, errors] =
            [self.sums, self.errors].map(|sums| sums.into_iter().map(|sum| sum / count).collect::<Vec<_>>());
        let exact: Vec<f32> = layer
            .rows()
            .zip(&steps)
            .flat_map(|(row, &step)| row.iter().map(move |&weight| (f64::from(weight) / step) as f32))
            .collect();
        let mut rounded: Vec<f32> = exact.iter().copied().map(nearest).collect();
        // Without a bias to take it up, the mean error counts too.
        let centers = if methods.bias_correction { means.clone() } else { vec![0.0; means.len()] };
        for Part { rows, first_column, moments } in parts {
            let factors = moments.factors(count, &centers);
            for start in rows.map(|row| row * layer.depth + first_column) {
                round_together(&factors, &exact[start..], &mut rounded[start..]);
            }
        }
        for (row, step) in steps.into_iter().enumerate() {
            let mut drift = 0.0;
            for (index, place) in (row * layer.depth..).zip(places(&layer, row)) {
                let weight = f64::from(rounded[index]) * step;
                drift +=
                    weight * (means[place] + errors[place]) - f64::from(layer.weights[index]) * means[place];
                layer.weights[index] = weight as f32;
            }
            if methods.bias_correction {
                layer.bias[row] -= drift as f32;
            }
        }
        layer
    }
}

fn nearest(steps: f32) -> f32 {
    steps.round().clamp(-WEIGHT_STEPS as f32, WEIGHT_STEPS as f32)
}

/// Replaces the weights in `rounded`, which are the nearest, if that lowers the error. Both are counted in steps.
fn round_together(factors: &Factors, exact: &[f32], rounded: &mut [f32]) {
    let attempt = |choose: &dyn Fn(usize, f32) -> f32| {
        let (mut errors, mut variance) = (Vec::with_capacity(factors.order.len()), 0.0);
        for (place, &column) in factors.order.iter().enumerate() {
            let carried = factors.carried(&errors);
            let error = choose(column, carried) - exact[column];
            variance += factors.weight(place) * (error + carried).powi(2);
            errors.push(error);
        }
        (variance, errors)
    };
    let (variance, errors) = attempt(&|column, carried| nearest(exact[column] - carried));
    if variance < attempt(&|column, _| rounded[column]).0 {
        factors
            .order
            .iter()
            .zip(errors)
            .for_each(|(&column, error)| rounded[column] = nearest(exact[column] + error));
    }
}
