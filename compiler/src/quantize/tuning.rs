//! Calibrates, measures, and raises precision, until the aim is met or nothing more helps.

use std::collections::BTreeSet;
use std::rc::Rc;

use tosaka_ir as ir;
use tosaka_passes::ptq::{self, Aim, Blame, Calibrated, Edges, Effects, Parts, Plan, Simulate, Simulation};

use super::attempt::{Attempt, Reference};
use super::engine::Engine;
use super::feed::Feed;
use super::measure::{Measured, measure};
use super::{Accuracy, Io, QuantizeOptions, Refinement};
use crate::program::signature::Call;
use crate::{Diagnostic, Error, Result};

/// A second round is for errors that larger ones hid, or that too few samples missed.
const MOST_ROUNDS: usize = 3;

pub(super) struct Tuner<'a, 'f> {
    pub feed: &'a mut Feed<'f>,
    pub edges: Edges<'a>,
    pub options: &'a QuantizeOptions,
    pub warnings: &'a mut Vec<Diagnostic>,
}

impl Tuner<'_, '_> {
    /// The precisions that `program` states are kept.
    pub fn tune(&mut self, program: ir::Program) -> Result<(Calibrated, Accuracy)> {
        let mut pinned = BTreeSet::from_iter(program.graph.precisions.keys().copied());
        let (mut attempt, mut measured) = (self.calibrate(program, None)?, None::<Measured>);
        let mut effects = self.effects(&attempt)?;
        let mut blame = Blame::default();
        for round in 1..=MOST_ROUNDS {
            measured.iter().for_each(|measured| effects.correct(&measured.parts));
            blame = effects.blame_now(&attempt.plan);
            let (decibels, has_integer_edges) = (self.options.aim_db(), self.options.io == Io::Int);
            let aim = Aim { decibels, has_integer_edges, pinned: &pinned };
            let (changes, foreseen) = match self.options.without.contains(&Refinement::MixedPrecision) {
                true => Default::default(),
                false => ptq::choose(&attempt.program.graph, &attempt.plan, &effects, &aim),
            };
            let now = if changes.is_empty() {
                if measured.is_some() {
                    break;
                }
                self.measure(&attempt)?
            } else {
                let (program, twins) = changes.apply(&attempt.program, &attempt.plan);
                let changed = self.calibrate(program, Some(&attempt.reference))?;
                let now = self.measure(&changed)?;
                if measured.as_ref().is_some_and(|before| before.worst_share() <= now.worst_share()) {
                    break;
                }
                pinned = pinned.iter().filter_map(|value| twins.get(value).copied()).collect();
                (attempt, blame) = (changed, foreseen.moved(&twins));
                now
            };
            let is_settled = -10.0 * now.worst_share().log10() >= decibels && !effects.are_in_doubt();
            measured = Some(now);
            if is_settled {
                break;
            }
            if !changes.is_empty() && round < MOST_ROUNDS {
                effects = self.effects(&attempt)?;
            }
        }
        let accuracy =
            measured.expect("the first round measures").into_accuracy(self.feed, &attempt.plan, &blame);
        Ok((attempt.calibrated, accuracy))
    }

    fn calibrate(&mut self, program: ir::Program, earlier: Option<&Rc<Reference>>) -> Result<Attempt> {
        let plan = Plan::new(&program.graph, self.options.least_type());
        let probe = plan.probe(&program);
        let reference = match earlier {
            Some(earlier) if earlier.probe == probe => earlier.clone(),
            _ => {
                let mut warnings = Vec::new();
                let engine = Engine::new(self.feed.source, &probe, self.options, &mut warnings)?;
                self.warnings.extend(warnings.into_iter().filter(|_| earlier.is_none()));
                Rc::new(Reference { probe, engine })
            }
        };
        self.feed.expect_passes(self.options.methods().passes() + 1);
        let calibrated = ptq::calibrate(
            &program,
            &plan,
            self.options.methods(),
            &mut self.feed.observer(&reference.engine),
        )?;
        Ok(Attempt { parts: Parts::new(&calibrated, &plan), program, plan, reference, calibrated })
    }

    fn effects(&mut self, Attempt { plan, reference, calibrated, parts, .. }: &Attempt) -> Result<Effects> {
        let simulation = Simulation::new(&calibrated.program, plan, parts);
        let engine = self.engine(&simulation.program)?;
        let (calls, mut exact) = (self.feed.some_calls(simulation.samples())?, Vec::new());
        for calls in calls.chunks(reference.engine.calls_at_once()) {
            let outputs = reference.engine.run(calls.iter().map(borrowed).collect())?;
            exact.extend(
                (0..calls.len()).map(|call| parts.pick(&outputs.of_call(call)[self.feed.outputs()..])),
            );
        }
        let mut trials = Trials { engine, calls, together: reference.engine.calls_at_once() };
        Effects::measure((calibrated, plan, parts), &simulation, &mut trials, &exact)
    }

    fn measure(&mut self, attempt: &Attempt) -> Result<Measured> {
        let typed = ptq::assign_types(&attempt.calibrated.program, &attempt.plan, self.edges);
        let typed = typed.map_err(|errors| self.feed.source.error(errors))?;
        let integer = self.engine(&typed.probe())?;
        measure(self.feed, attempt, &typed, &integer)
    }

    /// An interpreter has been warned of already.
    fn engine(&self, program: &ir::Program) -> Result<Engine> {
        Engine::new(self.feed.source, program, self.options, &mut Vec::new())
    }
}

struct Trials {
    engine: Engine,
    calls: Vec<Call<'static>>,
    /// State lasts for so many calls, as it did in the reference.
    together: usize,
}

impl Simulate for Trials {
    type Error = Error;

    fn run(&mut self, settings: &[f32]) -> Result<Vec<Vec<Vec<f32>>>> {
        let settings = Vec::from_iter(settings.iter().flat_map(|setting| setting.to_le_bytes()));
        let together = if self.engine.program.has_state() { self.together } else { self.calls.len() };
        let mut results = Vec::new();
        for calls in self.calls.chunks(together) {
            let with_settings = |call| [borrowed(call), vec![settings[..].into()]].concat();
            let outputs = self.engine.run(calls.iter().map(with_settings).collect())?;
            results.extend((0..calls.len()).map(|call| outputs.of_call(call)));
        }
        Ok(results)
    }
}

fn borrowed<'a>(call: &'a Call) -> Call<'a> {
    call.iter().map(|bytes| bytes[..].into()).collect()
}
