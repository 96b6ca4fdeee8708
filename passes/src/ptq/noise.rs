//! How far each stored tensor is from the float that it stands for.

use std::collections::HashSet;

use tosaka_ir::op::Encoding;
use tosaka_ir::{Graph, Location, Value};

use super::calibration::{Calibrated, multiply_channels};
use super::idioms::Kind;
use super::plan::Plan;
use super::roles::Role;
use super::types::Typed;

/// The energy of a signal, and that of the errors in a copy of it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Ratio {
    signal: f64,
    noise: f64,
}

impl Ratio {
    pub fn add(&mut self, exact: f64, copy: f64) {
        if exact.is_finite() {
            self.signal += exact * exact;
            self.noise += (copy - exact) * (copy - exact);
        }
    }

    pub fn noise_share(self) -> f64 {
        if self.noise == 0.0 { 0.0 } else { self.noise / self.signal }
    }

    pub fn decibels(self) -> f64 {
        -10.0 * libm::log10(self.noise_share())
    }
}

pub struct Noise<'a> {
    plan: &'a Plan,
    calibrated: &'a Calibrated,
    typed: &'a Typed,
    /// One for each observed tensor.
    ratios: Vec<Ratio>,
}

#[derive(Clone, Debug)]
pub struct LayerNoise {
    /// The op, or the idiom or table that it ends.
    pub name: &'static str,
    pub location: Location,
    pub shape: Vec<usize>,
    /// Of the noisiest input.
    pub before: Ratio,
    pub after: Ratio,
    node: usize,
}

impl<'a> Noise<'a> {
    pub fn new(plan: &'a Plan, calibrated: &'a Calibrated, typed: &'a Typed) -> Self {
        Self { plan, calibrated, typed, ratios: vec![Ratio::default(); plan.observed.len()] }
    }

    /// The observed tensors of one run of [`Plan::probe`], and of [`Typed::probe`].
    pub fn add(&mut self, exact: &mut [Vec<f32>], stored: &[Vec<f32>]) {
        for (position, (exact, stored)) in exact.iter_mut().zip(stored).enumerate() {
            multiply_channels(exact, &self.calibrated.gains[position]);
            let encoding = &self.typed.observed[position].1;
            let (low, high) = self.bounds(self.plan.observed[position], encoding);
            for (&exact, &stored) in exact.iter().zip(stored) {
                self.ratios[position].add(f64::from(exact).clamp(low, high), encoding.real(0, stored as i64));
            }
        }
    }

    /// A tensor may be meant to saturate where only a softmax or a table sees it. Any harm shows after that.
    fn bounds(&self, value: Value, encoding: &Encoding) -> (f64, f64) {
        match self.plan.group(value).and_then(|group| self.plan.only_reader(&self.plan.groups[group])) {
            Some((_, Role::Function(_) | Role::Idiom(_))) => {
                (encoding.real(0, encoding.range.0), encoding.real(0, encoding.range.1))
            }
            _ => (f64::NEG_INFINITY, f64::INFINITY),
        }
    }

    /// Each op that computes, those that add the most noise first.
    pub fn layers(&self) -> Vec<LayerNoise> {
        let graph = &self.calibrated.program.graph;
        let mut layers: Vec<_> = self
            .plan
            .observed
            .iter()
            .zip(&self.ratios)
            .filter_map(|(&value, &after)| self.layer(graph, value, after))
            .collect();
        let added = |layer: &LayerNoise| layer.after.noise_share() - layer.before.noise_share();
        layers.sort_by(|a, b| added(b).total_cmp(&added(a)));
        // Slices of one result are observed each on its own.
        let mut listed = HashSet::new();
        layers.retain(|layer| listed.insert(layer.node));
        layers
    }

    fn layer(&self, graph: &Graph, value: Value, after: Ratio) -> Option<LayerNoise> {
        let mut index = graph.producer_index(value)?;
        // The tensor is named after the op that computes it, not after a clamp or a reshape that follows.
        while let (Role::Pick, &[operand]) = (&self.plan.roles[index], &graph.nodes()[index].operands[..]) {
            self.plan.position(operand).is_none().then_some(())?;
            index = graph.producer_index(operand)?;
        }
        let (node, role) = (&graph.nodes()[index], &self.plan.roles[index]);
        let before = role
            .inputs(graph, node)
            .into_iter()
            .filter_map(|input| Some(self.ratios[self.plan.position(input)?]));
        let before = before.max_by(|a, b| a.noise_share().total_cmp(&b.noise_share())).unwrap_or_default();
        let name = match role {
            Role::Idiom(idiom) if matches!(idiom.kind, Kind::Softmax(_)) => "softmax",
            Role::Idiom(_) => "normalization",
            Role::Function(function) if function.nodes.len() > 1 => "table",
            _ => node.op.kind().name().trim_start_matches("tosa."),
        };
        Some(LayerNoise {
            name,
            location: node.location,
            shape: graph.ty(node.result()).shape.to_vec(),
            node: index,
            before,
            after,
        })
    }
}
