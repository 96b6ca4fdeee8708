//! What each rounding costs at the outputs, measured one at a time. Small errors are independent, so their energies add.

use std::collections::HashMap;

use tosaka_ir::op::Encoding;
use tosaka_ir::{Graph, Scalar, Value};

use super::blame::Blame;
use super::changes::Precision;
use super::parts::Parts;
use super::simulation::{Simulation, Source};
use super::smoothing::{Smoothing, errors};
use crate::ptq::calibration::{Calibrated, tunable_layers};
use crate::ptq::layer::Layer;
use crate::ptq::noise::Ratio;
use crate::ptq::plan::{Plan, is_contraction};
use crate::ptq::scales::Scales;

/// A large model's sources are tried in so many bundles, and then as many parts of the noisiest bundles, and so on.
const TRIALS: usize = 96;
const REFINEMENTS: usize = 3;
/// About what 16 bits leave of the noise of 8, given their margin and their lack of a zero point.
const WIDE_SHARE: f64 = 1.0 / 4096.0;
/// From here on an error is no longer small: it may hide how much finer a type must be, and other errors.
const LARGE: f64 = 0.03;

/// Runs a [`Simulation`] on some samples, always the same.
pub trait Simulate {
    type Error;

    /// For each sample, the outputs.
    fn run(&mut self, settings: &[f32]) -> Result<Vec<Vec<Vec<f32>>>, Self::Error>;
}

/// For each part of the outputs, an energy of noise as a share of the part's variation.
pub(super) type Shares = Vec<f64>;

pub struct Effects {
    pub(super) groups: Vec<GroupEffects>,
    /// What is left with no tensor rounded, and is laid to no group's weights.
    pub(super) rest: Shares,
    /// For each part, its variation as a share of its energy.
    variation: Vec<f64>,
}

#[derive(Clone)]
pub(super) struct GroupEffects {
    element: Scalar,
    /// By way of contractions, and of other readers: as it is now, and in 16 bits.
    as_operand: [Shares; 2],
    otherwise: [Shares; 2],
    /// Of the weights of the layers that read it.
    weights: Shares,
    layers: Vec<Value>,
    pub smoothings: Vec<Smoothing>,
    /// With those, the noise of an operand of 8 bits, and the share of the weights' noise that is left.
    smoothed: (Shares, f64),
}

struct Trials<'a, S> {
    plan: &'a Plan,
    parts: &'a Parts,
    engine: &'a mut S,
    /// The outputs with nothing rounded but the weights.
    unrounded: Vec<Vec<Vec<f32>>>,
    /// Of those against the float model's.
    ratios: Vec<Ratio>,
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
        let unrounded = engine.run(&Simulation::settings(plan, []))?;
        let mut trials = Trials { plan, parts, engine, ratios: compare(parts, exact, &unrounded), unrounded };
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

    /// An error in a layer's results costs the same wherever it comes from. So what its input's rounding was measured
    /// to cost tells what its weights cost, and what smoothing would save.
    fn weigh_layers(&mut self, calibrated: &Calibrated, plan: &Plan, scales: &Scales) {
        let graph = &calibrated.program.graph;
        let layers = tunable_layers(graph, plan);
        let mut readers = HashMap::<Value, Vec<&Layer>>::new();
        layers.iter().for_each(|layer| readers.entry(layer.input).or_default().push(layer));
        for (index, (group, effects)) in plan.groups.iter().zip(&mut self.groups).enumerate() {
            let (mut plain, mut smoothed, mut can_smooth) = ([0.0; 2], [0.0; 2], true);
            for value in plan.operands(graph, group) {
                let (Some(position), Some(own)) = (plan.position(value), readers.get(&value)) else {
                    can_smooth = false;
                    continue;
                };
                let extents = &calibrated.extents[position];
                let errors = errors(own, extents, 1.0, &vec![1.0; extents.channels.len()]);
                let best = Smoothing::best(graph, own, extents)
                    .filter(|_| contractions(graph, plan, value) == own.len());
                can_smooth &= best.is_some();
                for side in 0..2 {
                    plain[side] += errors[side];
                    smoothed[side] += best.as_ref().map_or(0.0, |best| best.errors[side]);
                }
                effects.layers.extend(own.iter().map(|layer| layer.output));
                effects.smoothings.extend(best.map(|best| best.before(&calibrated.gains[position])));
            }
            let Some((encoding, _)) = scales.of(group.members[0]).filter(|_| plain[0] > 0.0) else {
                effects.smoothings.clear();
                continue;
            };
            let step = encoding.channel(0).0;
            let wide_step =
                if group.element == Scalar::I8 { scales.in_16_bits(index).channel(0).0 } else { step };
            let [now, wide] = &effects.as_operand;
            // Large errors saturate, so the finer type may tell more.
            let each = |(now, wide): (&f64, &f64)| {
                let wide = if *now > LARGE { wide / (wide_step * wide_step) } else { 0.0 };
                (now / (step * step)).max(wide) / plain[0]
            };
            let sensitivity = Shares::from_iter(now.iter().zip(wide).map(each));
            effects.weights = scaled(&sensitivity, plain[1]);
            effects.smoothed =
                (scaled(&sensitivity, smoothed[0]), smoothed[1] / plain[1].max(f64::MIN_POSITIVE));
            let narrow_step = if group.element == Scalar::I8 { step } else { step / WIDE_SHARE.sqrt() };
            if !can_smooth
                || 2.0 * (smoothed[0] + smoothed[1]) > plain[0] * narrow_step * narrow_step + plain[1]
            {
                effects.smoothings.clear();
            }
        }
        // The estimates only share out what the weights were measured to cost together.
        for (part, rest) in self.rest.iter_mut().enumerate() {
            let estimated: f64 = self.groups.iter().map(|group| group.weights[part]).sum();
            if estimated > 0.0 {
                self.groups.iter_mut().for_each(|group| group.weights[part] *= *rest / estimated);
                *rest = 0.0;
            }
        }
    }

    /// The noise of the program as it is.
    pub(super) fn total(&self) -> Shares {
        let each = self.groups.iter().map(|group| group.noise(Precision::of(group.element)));
        each.fold(self.rest.clone(), |total, own| sum(&total, &own))
    }

    /// Whether some error was so large that the others, and its own cure, are in doubt.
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

fn contractions(graph: &Graph, plan: &Plan, value: Value) -> usize {
    plan.readers[value.index()].iter().filter(|&&reader| is_contraction(&graph.nodes()[reader])).count()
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

impl<S: Simulate> Trials<'_, S> {
    fn run(&mut self, rounded: impl IntoIterator<Item = (Source, Encoding)>) -> Result<Shares, S::Error> {
        let outputs = self.engine.run(&Simulation::settings(self.plan, rounded))?;
        let share = |(own, whole): (Ratio, &Ratio)| {
            if whole.energy() > 0.0 { own.noise / whole.variation() } else { 0.0 }
        };
        Ok(compare(self.parts, &self.unrounded, &outputs).into_iter().zip(&self.ratios).map(share).collect())
    }

    /// The noise of each source. Those that were only tried together share theirs evenly.
    fn each(
        &mut self,
        sources: &[Source],
        encoding: impl Fn(Source) -> Encoding,
    ) -> Result<Vec<Shares>, S::Error> {
        let mut noise = vec![Shares::new(); sources.len()];
        let (mut pending, mut bundles) = (Vec::from_iter(0..sources.len()), Vec::new());
        for _ in 0..REFINEMENTS {
            for bundle in pending.chunks(pending.len().div_ceil(TRIALS).max(1)) {
                let shares =
                    self.run(bundle.iter().map(|&index| (sources[index], encoding(sources[index]))))?;
                bundle.iter().for_each(|&index| noise[index] = scaled(&shares, 1.0 / bundle.len() as f64));
                bundles.extend((bundle.len() > 1).then(|| (greatest(&shares), bundle.to_vec())));
            }
            bundles.sort_by(|a, b| a.0.total_cmp(&b.0));
            let total: f64 = noise.iter().map(|shares| greatest(shares)).sum();
            pending.clear();
            while pending.len() < TRIALS / 2
                && let Some((_, bundle)) = bundles.pop_if(|(share, _)| *share > total / TRIALS as f64)
            {
                pending.extend(bundle);
            }
        }
        Ok(noise)
    }
}

fn compare(parts: &Parts, exact: &[Vec<Vec<f32>>], copies: &[Vec<Vec<f32>>]) -> Vec<Ratio> {
    let mut ratios = vec![Ratio::default(); parts.list.len()];
    for (exact, copy) in exact.iter().zip(copies) {
        for ((judged, exact), copy) in parts.tensors.iter().zip(exact).zip(copy) {
            judged.add(&mut ratios, exact, copy);
        }
    }
    ratios
}

pub(super) fn greatest(shares: &[f64]) -> f64 {
    shares.iter().copied().fold(0.0, f64::max)
}

pub(super) fn scaled(shares: &[f64], factor: f64) -> Shares {
    shares.iter().map(|share| share * factor).collect()
}

pub(super) fn sum(a: &[f64], b: &[f64]) -> Shares {
    a.iter().zip(b).map(|(a, b)| a + b).collect()
}
