//! Runs of the simulation with some roundings switched on, and the noise that each run adds.

use tosaka_ir::op::Encoding;

use crate::ptq::parts::Parts;
use crate::ptq::plan::Plan;
use crate::ptq::precision::shares::{Shares, greatest, scaled};
use crate::ptq::precision::simulation::{Simulation, Source};
use crate::ptq::ratio::Ratio;

/// The most runs in one pass. A model with more sources is tried in bundles, and later passes split the noisiest.
pub(super) const TRIALS: usize = 96;
/// The number of passes.
const REFINEMENTS: usize = 3;

/// Runs a [`Simulation`] on some samples, always the same.
pub trait Simulate {
    type Error;

    /// For each sample, the outputs.
    fn run(&mut self, settings: &[f32]) -> Result<Vec<Vec<Vec<f32>>>, Self::Error>;
}

pub(super) struct Trials<'a, S> {
    plan: &'a Plan,
    parts: &'a Parts,
    engine: &'a mut S,
    /// The outputs with nothing rounded but the weights.
    unrounded: Vec<Vec<Vec<f32>>>,
    /// For each part, how far those outputs are from the float model's.
    pub ratios: Vec<Ratio>,
}

impl<'a, S: Simulate> Trials<'a, S> {
    /// `exact` has the float model's judged tensors for each of the engine's samples.
    pub fn new(
        plan: &'a Plan,
        parts: &'a Parts,
        engine: &'a mut S,
        exact: &[Vec<Vec<f32>>],
    ) -> Result<Self, S::Error> {
        let unrounded = engine.run(&Simulation::settings(plan, []))?;
        Ok(Self { plan, parts, engine, ratios: compare(parts, exact, &unrounded), unrounded })
    }

    pub fn run(&mut self, rounded: impl IntoIterator<Item = (Source, Encoding)>) -> Result<Shares, S::Error> {
        let outputs = self.engine.run(&Simulation::settings(self.plan, rounded))?;
        let share = |(own, whole): (Ratio, &Ratio)| {
            if whole.energy() > 0.0 { own.noise / whole.variation() } else { 0.0 }
        };
        Ok(compare(self.parts, &self.unrounded, &outputs).into_iter().zip(&self.ratios).map(share).collect())
    }

    /// The noise of each source. Those that were only tried together share theirs evenly.
    pub fn each(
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
