//! How far apart the elements of two tensors are, over many runs.

use tosaka_ir::{Graph, Scalar, Value};
use tosaka_passes::ptq::label_parts;

use super::pair::Pair;
use crate::Tensor;

/// Some hundred roundings of an `f32`, and ten of an `f16`.
const TOLERANCE: f64 = 1e-4;
const HALF_TOLERANCE: f64 = 1e-2;
/// Magnitudes from here on are masks, which say nothing of a tensor's other values.
const MASK: f64 = 1e8;
const FRACTION_BITS: u32 = f64::MANTISSA_DIGITS - 1;
const EXPONENTS: usize = 1 << 11;

/// How far B's elements are from A's, in real values where there is a scale.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Distance {
    /// How many pairs of elements were compared.
    pub elements: u64,
    /// Those that are not equal.
    pub differing: u64,
    /// Those among `differing` in which one is a NaN or an infinity. The figures below leave them out, and no threshold lets
    /// them pass.
    pub non_finite: u64,
    /// Those in which both are NaN, which counts as equal.
    pub both_nan: u64,
    /// The greatest `|a - b|`.
    pub max_difference: f64,
    /// The like in units of the coarser scale, or of 1 for integers without any. Two floats have no steps.
    pub max_steps: Option<f64>,
    /// `10 log10(sum(a²) / sum((a - b)²))`, which is infinite if they are the same.
    pub signal_to_noise_db: f64,
    /// The like for the worst of the tensors that a concat has joined into an output, if it has several.
    pub worst_part_db: Option<f64>,
    /// The [tolerance](crate::CompareOptions::tolerance) that was used, if either is a float.
    pub tolerance: Option<f64>,
}

/// The sums that a [`Distance`] is made of.
pub(super) struct Meter<'a> {
    pair: &'a Pair,
    distance: Distance,
    /// The part of each element, or one for all.
    parts: Vec<u32>,
    /// Of the signal and of the noise, in each part.
    energies: Vec<[f64; 2]>,
    /// How many of A's elements have had each exponent.
    exponents: Vec<u64>,
}

impl<'a> Meter<'a> {
    pub fn new(pair: &'a Pair, tolerance: Option<f64>) -> Self {
        let elements = pair.0.each_ref().map(|operand| operand.ty.element);
        let default = if elements.contains(&Scalar::F16) { HALF_TOLERANCE } else { TOLERANCE };
        let distance = Distance {
            elements: 0,
            differing: 0,
            non_finite: 0,
            both_nan: 0,
            max_difference: 0.0,
            max_steps: elements.iter().any(|element| !element.is_float()).then_some(0.0),
            signal_to_noise_db: f64::INFINITY,
            worst_part_db: None,
            tolerance: elements
                .iter()
                .any(|element| element.is_float())
                .then(|| tolerance.unwrap_or(default)),
        };
        Self { pair, distance, parts: vec![0], energies: vec![[0.0; 2]], exponents: Vec::new() }
    }

    /// Also measures each part of `value`, which is the first of the pair.
    pub fn with_parts(self, graph: &Graph, value: Value) -> Self {
        let mut list = Vec::new();
        Self { parts: label_parts(graph, value, 0, &mut list), energies: vec![[0.0; 2]; list.len()], ..self }
    }

    /// Takes in the tensors of one run, and returns whether they differ.
    pub fn add(&mut self, tensors: [&Tensor; 2]) -> bool {
        let before = self.distance.differing;
        if self.distance.tolerance.is_none() && self.pair.is_stored_alike() {
            self.add_integers(tensors);
        } else {
            self.add_reals(tensors);
        }
        self.distance.differing > before
    }

    pub fn finish(self) -> Distance {
        let ratio = |[signal, noise]: [f64; 2]| {
            if noise == 0.0 { f64::INFINITY } else { 10.0 * (signal / noise).log10() }
        };
        let whole = [0, 1].map(|side| self.energies.iter().map(|part| part[side]).sum());
        // A part that is always 0, such as padding, has no signal to judge by.
        let parts = self.energies.iter().filter(|part| self.energies.len() > 1 && part[0] > 0.0);
        let worst_part_db = parts.copied().map(ratio).reduce(f64::min);
        Distance { signal_to_noise_db: ratio(whole), worst_part_db, ..self.distance }
    }

    /// An `i64` may be too long for a float, so these are subtracted first.
    fn add_integers(&mut self, [a, b]: [&Tensor; 2]) {
        for ((x, y), (scale, zero_point)) in a.elements().zip(b.elements()).zip(self.pair.0[0].steps()) {
            let (x, y) = (a.ty().element.to_integer(x), b.ty().element.to_integer(y));
            let steps = x.abs_diff(y) as f64;
            self.record((x as f64 - zero_point as f64) * scale, steps * scale, steps, x != y);
        }
    }

    fn add_reals(&mut self, [a, b]: [&Tensor; 2]) {
        let [first, second] = &self.pair.0;
        let (a, b) = (first.reals(a), second.reals(b));
        let (tolerance, median) = (self.distance.tolerance.unwrap_or(0.0), self.median_with(&a));
        let steps = first.steps().zip(second.steps()).map(|((p, _), (q, _))| {
            match (&first.quantization, &second.quantization) {
                (Some(_), Some(_)) => p.max(q),
                (Some(_), None) => p,
                (None, _) => q,
            }
        });
        for ((x, y), step) in a.into_iter().zip(b).zip(steps) {
            if x.is_finite() && y.is_finite() {
                let difference = (x - y).abs();
                self.record(x, difference, difference / step, difference > tolerance * (x.abs() + median));
                continue;
            }
            let both_nan = x.is_nan() && y.is_nan();
            let differs = u64::from(x != y && !both_nan);
            self.distance.elements += 1;
            self.distance.both_nan += u64::from(both_nan);
            self.distance.differing += differs;
            self.distance.non_finite += differs;
        }
    }

    fn record(&mut self, real: f64, difference: f64, steps: f64, differs: bool) {
        let distance = &mut self.distance;
        let part = self.parts[(distance.elements % self.parts.len() as u64) as usize];
        distance.elements += 1;
        distance.differing += u64::from(differs);
        distance.max_difference = distance.max_difference.max(difference);
        distance.max_steps = distance.max_steps.map(|most| most.max(steps));
        let [signal, noise] = &mut self.energies[part as usize];
        (*signal, *noise) = (*signal + real * real, *noise + difference * difference);
    }

    /// The median magnitude so far, rounded down to a power of two. A sum that cancels keeps the error of its terms, so a
    /// tolerance cannot go by each element alone; and by the greatest, large boxes would hide wrong scores.
    fn median_with(&mut self, values: &[f64]) -> f64 {
        self.exponents.resize(EXPONENTS, 0);
        for value in values.iter().map(|value| value.abs()).filter(|&value| value > 0.0 && value < MASK) {
            self.exponents[(value.to_bits() >> FRACTION_BITS) as usize] += 1;
        }
        let (total, mut below) = (self.exponents.iter().sum::<u64>(), 0);
        let exponent = self.exponents.iter().position(|count| {
            below += count;
            2 * below >= total
        });
        f64::from_bits((exponent.unwrap_or(0) as u64) << FRACTION_BITS)
    }
}
