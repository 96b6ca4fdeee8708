//! Chooses precisions greedily: always the change that removes the most noise for its time.

use std::collections::BTreeSet;

use tosaka_ir::{Graph, Scalar, Value};

use super::blame::Blame;
use super::changes::{Changes, Precision};
use super::effects::Effects;
use super::shares::{Shares, greatest, scaled, sum};
use super::time::{conversion_cycles, cycles};
use crate::ptq::plan::{Plan, tables};

/// The samples flatter a model that was tuned on them, so the aim is passed by this factor.
const MARGIN: f64 = 1.26;
/// Where the weights keep an output from the aim, it is brought within this factor of what they allow.
const NEAR_ENOUGH: f64 = 1.6;
/// A gain is large if it halves the noise. It is nearly free if it costs at most this share of the time, or this
/// many cycles.
const LARGE_GAIN: f64 = 2.0;
const FREE_SHARE: f64 = 0.04;
const FREE_CYCLES: f64 = 2000.0;
/// No gain is taken for free beyond this share of noise, which is about what an output of 8 bits has anyway.
const ENOUGH: f64 = 3e-4;
/// A wider input or output is a burden to the caller, counted as this share of the time.
const WIDER_EDGE: f64 = 0.02;
/// Likewise a wider embedding table, which is often most of the file. So it is the last resort.
const WIDER_TABLE: f64 = 0.5;
/// In a very large model, only the noisiest groups are considered.
const MOST_CANDIDATES: usize = 256;

pub struct Aim<'a> {
    pub decibels: f64,
    /// Whether the inputs and outputs are to be integers, so that their types show.
    pub has_integer_edges: bool,
    /// The tensors whose precision is not to change.
    pub pinned: &'a BTreeSet<Value>,
}

/// The changes that reach the aim in the least time, and any large gain that is nearly free; and what noise they leave.
pub fn choose(graph: &Graph, plan: &Plan, effects: &Effects, aim: &Aim) -> (Changes, Blame) {
    let first = Vec::from_iter(plan.groups.iter().map(|group| Precision::of(group.element)));
    let mut search = Search::new(graph, plan, effects, aim, first.clone());
    let wanted = libm::pow(10.0, -aim.decibels / 10.0);
    if greatest(&search.noise) > wanted {
        let goal = |least: f64| {
            if least * MARGIN < wanted {
                wanted / MARGIN
            } else if least < wanted {
                wanted
            } else {
                least * NEAR_ENOUGH
            }
        };
        let goals = Shares::from_iter(search.least_noise().into_iter().map(goal));
        while let Some((group, precision, _)) = search.best_step(&goals, |_, _, _| true) {
            search.set(group, precision);
        }
        search.take_back(&first, &goals);
    }
    search.take_free_gains();

    let mut changes = Changes::default();
    for (group, (&precision, _)) in
        search.precisions.iter().zip(&first).enumerate().filter(|(_, (a, b))| a != b)
    {
        changes.groups.insert(group, precision);
        changes
            .smoothings
            .extend(effects.groups[group].smoothings.iter().filter(|_| precision.is_smoothed).cloned());
    }
    (changes, effects.blame(plan, &search.precisions))
}

struct Search<'a> {
    graph: &'a Graph,
    plan: &'a Plan,
    effects: &'a Effects,
    aim: &'a Aim<'a>,
    /// The groups that may change, and to what.
    candidates: Vec<(usize, Vec<Precision>)>,
    precisions: Vec<Precision>,
    noise: Shares,
    /// Of the whole model, before any change.
    cycles: f64,
}

impl<'a> Search<'a> {
    fn new(
        graph: &'a Graph,
        plan: &'a Plan,
        effects: &'a Effects,
        aim: &'a Aim,
        precisions: Vec<Precision>,
    ) -> Self {
        let mut search = Self {
            graph,
            plan,
            effects,
            aim,
            candidates: Vec::new(),
            precisions,
            noise: effects.total(),
            cycles: 0.0,
        };
        search.cycles = (0..graph.nodes().len()).map(|node| search.node_cycles(node, None)).sum();
        let is_free =
            |&group: &usize| !plan.groups[group].members.iter().any(|member| aim.pinned.contains(member));
        let noise = |group: usize| greatest(&effects.groups[group].noise(search.precisions[group]));
        let mut groups =
            Vec::from_iter((0..plan.groups.len()).filter(is_free).map(|group| (noise(group), group)));
        groups.sort_by(|a, b| b.0.total_cmp(&a.0));
        search.candidates = groups
            .into_iter()
            .take(MOST_CANDIDATES)
            .map(|(_, group)| (group, search.options(group)))
            .collect();
        search
    }

    fn options(&self, group: usize) -> Vec<Precision> {
        let (now, has_operands) = (self.plan.groups[group].element, self.operands(group).next().is_some());
        let mut options = Vec::new();
        let has_table = tables(self.graph, &self.plan.groups[group]).next().is_some();
        let is_possible =
            |storage: &Scalar| storage.bits() >= now.bits() && !(has_table && storage.is_float());
        for storage in [Scalar::I16, Scalar::F32].into_iter().filter(is_possible) {
            options.push(Precision::of(storage));
            for operand in [Scalar::I8, Scalar::I16]
                .into_iter()
                .filter(|operand| has_operands && operand.bits() >= now.bits())
            {
                options.push(Precision { storage, operand, is_smoothed: false });
                if !self.effects.groups[group].smoothings.is_empty() {
                    options.push(Precision { storage, operand, is_smoothed: true });
                }
            }
        }
        options
    }

    fn operands(&self, group: usize) -> impl Iterator<Item = Value> {
        self.plan.operands(self.graph, &self.plan.groups[group])
    }

    fn is_integer_edge(&self, group: usize) -> bool {
        let is_edge =
            |member: &Value| self.graph.inputs().contains(member) || self.graph.outputs.contains(member);
        self.aim.has_integer_edges && self.plan.groups[group].members.iter().any(is_edge)
    }

    fn node_cycles(&self, index: usize, change: Option<(usize, Precision)>) -> f64 {
        cycles(self.graph, &self.graph.nodes()[index], &self.plan.roles[index], |value, is_operand| {
            let group = self.plan.group(value)?;
            let precision = change
                .filter(|&(changed, _)| changed == group)
                .map_or(self.precisions[group], |(_, new)| new);
            Some(if is_operand { precision.operand } else { precision.storage })
        })
    }

    /// Of all that depends on the group's precision.
    fn group_cycles(&self, group: usize, precision: Precision) -> f64 {
        let own = &self.plan.groups[group];
        let producers = own.members.iter().filter_map(|&member| self.graph.producer_index(member));
        let nodes = BTreeSet::from_iter(producers.chain(own.readers.iter().copied()));
        let converted =
            self.operands(group).filter(|_| precision.converts()).map(|value| self.graph.ty(value).count());
        let has_rows = tables(self.graph, own).any(|table| table.shape()[2] > 1);
        let burden = WIDER_EDGE * f64::from(self.is_integer_edge(group)) + WIDER_TABLE * f64::from(has_rows);
        nodes.into_iter().map(|node| self.node_cycles(node, Some((group, precision)))).sum::<f64>()
            + conversion_cycles(converted.sum(), precision.storage, precision.is_smoothed)
            + burden * self.cycles * precision.storage.bytes() as f64
    }

    fn added_cycles(&self, group: usize, precision: Precision) -> f64 {
        self.group_cycles(group, precision) - self.group_cycles(group, self.precisions[group])
    }

    fn noise_with(&self, group: usize, precision: Precision) -> Shares {
        let [old, new] =
            [self.precisions[group], precision].map(|precision| self.effects.groups[group].noise(precision));
        self.noise.iter().zip(old).zip(new).map(|((total, old), new)| (total - old).max(0.0) + new).collect()
    }

    fn set(&mut self, group: usize, precision: Precision) {
        self.precisions[group] = precision;
        // Summed afresh, since a huge term that was taken out would leave its rounding error.
        let each = self
            .effects
            .groups
            .iter()
            .zip(&self.precisions)
            .map(|(group, &precision)| group.noise(precision));
        self.noise = each.fold(self.effects.rest.clone(), |total, own| sum(&total, &own));
    }

    /// With every group at its best.
    fn least_noise(&mut self) -> Shares {
        let before = (self.precisions.clone(), self.noise.clone());
        for (group, options) in self.candidates.clone() {
            let noise = |precision: &Precision| greatest(&self.effects.groups[group].noise(*precision));
            let best = options.into_iter().min_by(|a, b| noise(a).total_cmp(&noise(b)));
            best.into_iter().for_each(|best| self.set(group, best));
        }
        let least = self.noise.clone();
        (self.precisions, self.noise) = before;
        least
    }

    /// The allowed change that gets nearest to the goals for its time, and that time.
    fn best_step(
        &self,
        goals: &[f64],
        allows: impl Fn(usize, Precision, f64) -> bool,
    ) -> Option<(usize, Precision, f64)> {
        /// A change that gains less than this share of the way to go is not worth its conversions.
        const LEAST_GAIN: f64 = 2e-3;
        let now = excess(&self.noise, goals);
        let mut best = None;
        for (group, precision) in
            self.candidates.iter().flat_map(|(group, options)| options.iter().map(|&it| (*group, it)))
        {
            let gain = now - excess(&self.noise_with(group, precision), goals);
            if gain > LEAST_GAIN * now.clamp(f64::EPSILON, 1.0) {
                let added = self.added_cycles(group, precision);
                let worth = gain / (added.max(0.0) + 1.0);
                if allows(group, precision, added) && best.is_none_or(|(most, _)| worth > most) {
                    best = Some((worth, (group, precision, added)));
                }
            }
        }
        best.map(|(_, step)| step)
    }

    /// Later changes may have made earlier ones needless. The dearest go first.
    fn take_back(&mut self, earlier: &[Precision], goals: &[f64]) {
        let changed = (0..earlier.len()).filter(|&group| self.precisions[group] != earlier[group]);
        let mut savings =
            Vec::from_iter(changed.map(|group| (self.added_cycles(group, earlier[group]), group)));
        savings.sort_by(|a, b| a.0.total_cmp(&b.0));
        for (_, group) in savings {
            if excess(&self.noise_with(group, earlier[group]), goals) <= excess(&self.noise, goals) {
                self.set(group, earlier[group]);
            }
        }
    }

    /// These leave the signature, the size of tables and the lack of floats as they are.
    fn take_free_gains(&mut self) {
        let (before, goals) = ((self.precisions.clone(), self.noise.clone()), vec![ENOUGH; self.noise.len()]);
        let has_floats = !self.aim.has_integer_edges
            || self.precisions.iter().any(|precision| precision.storage.is_float());
        let mut left = (FREE_SHARE * self.cycles).max(FREE_CYCLES);
        while let Some((group, precision, added)) = self.best_step(&goals, |group, precision, added| {
            let shows =
                self.is_integer_edge(group) || tables(self.graph, &self.plan.groups[group]).next().is_some();
            let keeps_storage = precision.storage == self.precisions[group].storage;
            added <= left && (keeps_storage || !shows && (has_floats || !precision.storage.is_float()))
        }) {
            left -= added.max(0.0);
            self.set(group, precision);
        }
        // Of a large gain, the last tenth is not worth its changes.
        let reached = Shares::from_iter(scaled(&self.noise, 1.1).into_iter().map(|share| share.max(ENOUGH)));
        self.take_back(&before.0, &reached);
        if !before.1.iter().zip(&self.noise).any(|(old, new)| *old > LARGE_GAIN * new.max(ENOUGH)) {
            (self.precisions, self.noise) = before;
        }
    }
}

/// How far the parts are from their goals, in nepers of energy.
fn excess(noise: &[f64], goals: &[f64]) -> f64 {
    noise
        .iter()
        .zip(goals)
        .filter(|(noise, goal)| noise > goal)
        .map(|(noise, goal)| libm::log(noise / goal.max(1e-30)))
        .sum()
}
