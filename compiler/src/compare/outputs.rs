//! Measures each output, and holds it against the labels and the thresholds.

use tosaka_ir::Scalar;
use tosaka_ir::words::joined;

use super::distance::Meter;
use super::indices::is_class;
use super::pair::Pair;
use super::{CompareOptions, Distance, Verdict};
use crate::program::signature::storage_type;
use crate::{Error, ErrorKind, Port, Program, Result, Tensor, TensorType};

/// Dividing by a scale may leave a whole number of steps this far above itself.
const STEP_ROUNDING: f64 = 1e-6;

/// One output of A against its partner in B.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct OutputComparison {
    /// The partner's index among B's outputs.
    pub index_in_b: usize,
    /// Their names and scales.
    pub ports: [Port; 2],
    /// Their types.
    pub types: [TensorType; 2],
    /// The outcome for this output.
    pub verdict: Verdict,
    /// How far apart their elements are.
    pub distance: Distance,
    /// Whether it holds booleans or the classes of an `argmax`, whose differences have no size.
    pub is_categorical: bool,
    /// The share of those that are the same, or else of the rows along the last axis that are largest in the same place.
    pub top1_agreement: Option<f64>,
    /// The share of the labels that each program gets right, if they fit this output.
    pub accuracy: Option<[f64; 2]>,
}

pub(super) struct Outputs<'a> {
    programs: [&'a Program; 2],
    outputs: Vec<Output<'a>>,
    labels: Vec<f64>,
}

struct Output<'a> {
    pair: &'a Pair,
    meter: Meter<'a>,
    is_categorical: bool,
    /// The elements that give one class: a row of scores, or the class itself.
    width: Option<usize>,
    has_labels: bool,
    rows: usize,
    agreeing: usize,
    correct: [usize; 2],
}

impl<'a> Outputs<'a> {
    pub fn new(
        programs: [&'a Program; 2],
        pairs: &'a [Pair],
        runs: usize,
        options: &CompareOptions,
    ) -> Result<Self> {
        if let Some(labels) = options.labels.as_ref().filter(|labels| labels.ty().element.is_float()) {
            return Err(Error::new(
                ErrorKind::Data,
                format!("the labels must be integers, but are {}", labels.ty()),
            ));
        }
        let labels = options.labels.as_ref().map(Tensor::to_f64_vec).unwrap_or_default();
        let output = |pair: &'a Pair| {
            let (own, count) = (&pair.0[0], pair.0[0].ty.count());
            let fits =
                |width: usize| !labels.is_empty() && (count / width).checked_mul(runs) == Some(labels.len());
            let is_argmax = (0..2).any(|side| is_class(&programs[side].ir.graph, pair.0[side].value));
            let is_categorical = !own.is_real() && (is_argmax || own.ty.element == Scalar::Bool || fits(1));
            let scores = own.ty.shape.last().copied().filter(|&width| width > 1);
            let width = if is_categorical { Some(1) } else { scores };
            let has_class =
                |width: usize| width == 1 || labels.iter().all(|label| (0.0..width as f64).contains(label));
            let has_labels = width.is_some_and(|width| fits(width) && has_class(width));
            let meter = Meter::new(pair, options.tolerance).with_parts(&programs[0].ir.graph, own.value);
            Output { pair, meter, is_categorical, width, has_labels, rows: 0, agreeing: 0, correct: [0; 2] }
        };
        let outputs: Vec<_> = pairs.iter().map(output).collect();
        if options.labels.is_some() && !outputs.iter().any(|output| output.has_labels) {
            let types = joined(pairs.iter().map(|pair| storage_type(&pair.0[0].ty)), ", ");
            let ends = [f64::min, f64::max].map(|end| labels.iter().copied().reduce(end).unwrap_or(0.0));
            let message = format!(
                "the labels fit no output: there are {} from {} to {}, and the runs give {runs} times {types}; each \
                 row of scores or each class needs one label, counted from 0",
                labels.len(),
                ends[0],
                ends[1],
            );
            return Err(Error::new(ErrorKind::Data, message));
        }
        Ok(Self { programs, outputs, labels })
    }

    /// Takes in the outputs of one run, and returns whether any differ.
    pub fn add(&mut self, run: usize, tensors: [&[Tensor]; 2]) -> bool {
        let mut differs = false;
        for output in &mut self.outputs {
            let tensors = output.pair.select(tensors);
            differs |= output.meter.add(tensors);
            output.add_classes(run, tensors, &self.labels);
        }
        differs
    }

    pub fn finish(self, options: &CompareOptions) -> Vec<OutputComparison> {
        let finish = |output: Output| {
            let Output { pair, rows, .. } = output;
            let share = |count: usize| count as f64 / rows as f64;
            let mut found = OutputComparison {
                index_in_b: pair.0[1].index,
                ports: [0, 1].map(|side| Port::of(&self.programs[side].ir.outputs[pair.0[side].index])),
                types: pair.0.each_ref().map(|operand| storage_type(&operand.ty)),
                verdict: Verdict::Equal,
                distance: output.meter.finish(),
                is_categorical: output.is_categorical,
                top1_agreement: (rows > 0).then(|| share(output.agreeing)),
                accuracy: (rows > 0 && output.has_labels).then(|| output.correct.map(share)),
            };
            if found.distance.differing > 0 {
                found.verdict = if is_near(&found, options) { Verdict::Near } else { Verdict::Different };
            }
            found
        };
        self.outputs.into_iter().map(finish).collect()
    }
}

impl Output<'_> {
    fn add_classes(&mut self, run: usize, tensors: [&Tensor; 2], labels: &[f64]) {
        let Some(width) = self.width else { return };
        let [a, b] = [0, 1]
            .map(|side| Vec::from_iter(self.pair.0[side].reals(tensors[side]).chunks(width).map(class)));
        for (row, (first, second)) in a.iter().zip(&b).enumerate() {
            self.rows += 1;
            self.agreeing += usize::from(first == second);
            if self.has_labels {
                let label = Some(labels[run * a.len() + row]);
                self.correct[0] += usize::from(*first == label);
                self.correct[1] += usize::from(*second == label);
            }
        }
    }
}

/// A lone element, or else where the first of the largest is. A row with a NaN has no class.
fn class(row: &[f64]) -> Option<f64> {
    match row {
        [class] => Some(*class),
        _ if row.iter().any(|score| score.is_nan()) => None,
        _ => {
            Some((0..row.len()).fold(0, |best, index| if row[index] > row[best] { index } else { best })
                as f64)
        }
    }
}

fn is_near(output: &OutputComparison, options: &CompareOptions) -> bool {
    let distance = &output.distance;
    let sizes = [
        options.min_snr_db.map(|least| {
            distance.signal_to_noise_db.min(distance.worst_part_db.unwrap_or(f64::INFINITY)) >= least
        }),
        options.max_steps.zip(distance.max_steps).map(|(most, steps)| steps <= most + STEP_ROUNDING),
        options.max_difference.map(|most| distance.max_difference <= most),
    ];
    let agreement = options.min_agreement.zip(output.top1_agreement).map(|(least, share)| share >= least);
    let met =
        Vec::from_iter(sizes.into_iter().filter(|_| !output.is_categorical).chain([agreement]).flatten());
    distance.non_finite == 0 && !met.is_empty() && !met.contains(&false)
}
