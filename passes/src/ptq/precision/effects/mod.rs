//! What each rounding costs at the outputs, measured one at a time. Small errors are independent, so their energies add.

mod trials;
mod weights;

use tosaka_ir::{Scalar, Value};
pub use trials::Simulate;
use trials::{TRIALS, Trials};

use super::blame::Blame;
use super::changes::Precision;
use super::shares::{Shares, greatest, scaled, sum};
use super::simulation::{Simulation, Source};
use super::smoothing::Smoothing;
use crate::ptq::calibration::Calibrated;
use crate::ptq::parts::Parts;
use crate::ptq::plan::Plan;
use crate::ptq::ratio::Ratio;
use crate::ptq::scales::Scales;

/// About what 16 bits leave of the noise of 8, given their margin and their lack of a zero point.
const WIDE_SHARE: f64 = 1.0 / 4096.0;
/// An error above this share is no longer small: it may hide other errors, and how much finer a type must be.
const LARGE: f64 = 0.03;

pub struct Effects {
    pub(super) groups: Vec<GroupEffects>,
    /// What is left with no tensor rounded, and is not attributed to any group's weights.
    pub(super) rest: Shares,
    /// For each part, its variation as a share of its energy.
    variation: Vec<f64>,
}

#[derive(Clone)]
pub(super) struct GroupEffects {
    element: Scalar,
    /// The noise that passes through contractions, and through other readers. Each is at the present precision,
    /// then in 16 bits.
    as_operand: [Shares; 2],
    otherwise: [Shares; 2],
    /// Of the weights of the layers that read it.
    weights: Shares,
    layers: Vec<Value>,
    pub smoothings: Vec<Smoothing>,
    /// After smoothing: the noise of an 8-bit operand, and the share of the weights' noise that remains.
    smoothed: (Shares, f64),
}

impl Effects {
    /// `exact` has the float model's judged tensors for each of the engine's samples.
    pub fn measure<S: Simulate>(
        (calibrated, plan, parts): (&Calibrated, &Plan, &Parts),
        simulation: &Simulation,
        engine: &mut S,
        exact: &[Vec<Vec<f32>>],
    ) -> Result<Self, S::Error> {
        let graph = &calibrated.program.graph;
        let scales = Scales::new(graph, plan).expect("every observed tensor has a range");
        let mut trials = Trials::new(plan, parts, engine, exact)?;
        let encoding = |source: Source| {
            scales.of(plan.groups[source.group].members[0]).expect("a source is rounded").0.clone()
        };
        let now = trials.each(&simulation.sources, encoding)?;

        let nothing = vec![0.0; parts.list.len()];
        let silent = |element| GroupEffects {
            element,
            as_operand: [nothing.clone(), nothing.clone()],
            otherwise: [nothing.clone(), nothing.clone()],
            weights: nothing.clone(),
            layers: Vec::new(),
            smoothings: Vec::new(),
            smoothed: (nothing.clone(), 1.0),
        };
        let mut groups = Vec::from_iter(plan.groups.iter().map(|group| silent(group.element)));
        let mut retrials = TRIALS;
        for (&source, now) in simulation.sources.iter().zip(now) {
            let group = &mut groups[source.group];
            let wide = match group.element {
                Scalar::I8 if greatest(&now) > LARGE && retrials > 0 => {
                    retrials -= 1;
                    trials.run([(source, scales.in_16_bits(source.group))])?
                }
                Scalar::I8 => scaled(&now, WIDE_SHARE),
                _ => now.clone(),
            };
            *(if source.is_operand { &mut group.as_operand } else { &mut group.otherwise }) = [now, wide];
        }
        let variation =
            trials.ratios.iter().map(|ratio| ratio.variation() / ratio.energy().max(f64::MIN_POSITIVE));
        let rest = trials.ratios.iter().map(|ratio| ratio.share_of_variation()).collect();
        let mut effects = Self { groups, rest, variation: variation.collect() };
        effects.weigh_layers(calibrated, plan, &scales);
        Ok(effects)
    }

    /// The noise of the program as it is.
    pub(super) fn total(&self) -> Shares {
        let each = self.groups.iter().map(|group| group.noise(Precision::of(group.element)));
        each.fold(self.rest.clone(), |total, own| sum(&total, &own))
    }

    /// Whether some error was so large that the other measurements, and the estimate of its fix, are unreliable.
    pub fn are_in_doubt(&self) -> bool {
        greatest(&self.total()) > 4.0 * LARGE
    }

    /// Scales the figures up to what the integer program was measured to have on all samples.
    pub fn correct(&mut self, measured: &[Ratio]) {
        for (part, (total, measured)) in self.total().into_iter().zip(measured).enumerate() {
            let factor = measured.share_of_variation() / total;
            if !factor.is_finite() || factor <= 1.0 {
                continue;
            }
            self.rest[part] *= factor;
            for GroupEffects { as_operand, otherwise, weights, smoothed, .. } in &mut self.groups {
                let all = as_operand.iter_mut().chain(otherwise).chain([weights, &mut smoothed.0]);
                all.for_each(|shares| shares[part] *= factor);
            }
        }
    }

    pub fn blame_now(&self, plan: &Plan) -> Blame {
        self.blame(plan, &Vec::from_iter(self.groups.iter().map(|group| Precision::of(group.element))))
    }

    /// Where the noise will come from once the groups have these precisions.
    pub(super) fn blame(&self, plan: &Plan, precisions: &[Precision]) -> Blame {
        let worst = |shares: Shares| {
            shares.iter().zip(&self.variation).map(|(share, of)| share * of).fold(0.0, f64::max)
        };
        let mut blame = Blame::default();
        for ((group, effects), &precision) in plan.groups.iter().zip(&self.groups).zip(precisions) {
            blame.rounding.insert(group.members[0], worst(effects.rounding_noise(precision)));
            let each = worst(effects.weight_noise(precision)) / effects.layers.len() as f64;
            blame.weights.extend(effects.layers.iter().map(|&layer| (layer, each)));
        }
        blame
    }
}

impl GroupEffects {
    /// All that depends on the group's precision, which is no less than it has now.
    pub fn noise(&self, precision: Precision) -> Shares {
        sum(&self.rounding_noise(precision), &self.weight_noise(precision))
    }

    fn rounding_noise(&self, precision: Precision) -> Shares {
        let at = |both: &[Shares; 2], element: Scalar| {
            scaled(&both[usize::from(element != self.element)], f64::from(!element.is_float()))
        };
        let stored = sum(&at(&self.otherwise, precision.storage), &at(&self.as_operand, precision.storage));
        match precision {
            Precision { is_smoothed: true, operand: Scalar::I8, .. } => sum(&stored, &self.smoothed.0),
            Precision { is_smoothed: true, .. } => sum(&stored, &scaled(&self.smoothed.0, WIDE_SHARE)),
            _ if precision.converts() => sum(&stored, &at(&self.as_operand, precision.operand)),
            _ => stored,
        }
    }

    fn weight_noise(&self, precision: Precision) -> Shares {
        scaled(&self.weights, if precision.is_smoothed { self.smoothed.1 } else { 1.0 })
    }
}
