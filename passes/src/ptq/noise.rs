//! How far the quantized model is from the float one: at each part of its outputs, and at each stored tensor.

use std::collections::HashSet;

use rayon::prelude::*;
use tosaka_ir::op::Encoding;
use tosaka_ir::{Graph, Location, Scalar, Value};

use super::calibration::{Calibrated, multiply_channels};
use super::idioms::Kind;
use super::parts::Parts;
use super::plan::Plan;
use super::ratio::Ratio;
use super::roles::Role;
use super::types::Typed;

pub struct Noise<'a> {
    plan: &'a Plan,
    calibrated: &'a Calibrated,
    typed: &'a Typed,
    parts: &'a Parts,
    /// One for each observed tensor.
    ratios: Vec<Ratio>,
    /// One for each part.
    pub at_parts: Vec<Ratio>,
}

#[derive(Clone, Debug)]
pub struct LayerNoise {
    /// The op, the idiom or table that it ends, or `input`.
    pub name: &'static str,
    pub location: Location,
    /// Its place among the model's inputs, if it is one.
    pub input: Option<usize>,
    pub shape: Vec<usize>,
    pub precision: Scalar,
    /// Of the noisiest input.
    pub before: Ratio,
    pub after: Ratio,
    /// The signal-to-noise ratio of the worst part of the outputs, if only its result and its weights were rounded.
    pub effect_db: f64,
    pub(super) value: Value,
}

impl<'a> Noise<'a> {
    pub fn new(plan: &'a Plan, calibrated: &'a Calibrated, typed: &'a Typed, parts: &'a Parts) -> Self {
        let [ratios, at_parts] =
            [plan.observed.len(), parts.list.len()].map(|count| vec![Ratio::default(); count]);
        Self { plan, calibrated, typed, parts, ratios, at_parts }
    }

    /// The observed tensors of one run of [`Plan::probe`], and of [`Typed::probe`].
    pub fn add(&mut self, exact: &mut [Vec<f32>], stored: &mut [Vec<f32>]) {
        let mut ratios = std::mem::take(&mut self.ratios);
        (&mut *exact, &mut *stored, &mut ratios).into_par_iter().enumerate().for_each(
            |(position, (exact, stored, ratio))| {
                multiply_channels(exact, &self.calibrated.gains[position]);
                let (mut low, mut high) = (f64::NEG_INFINITY, f64::INFINITY);
                if let Some(encoding) = &self.typed.observed[position].1 {
                    (low, high) = self.bounds(position, encoding).unwrap_or((low, high));
                    let (scale, zero) = encoding.channel(0);
                    stored.iter_mut().for_each(|value| *value = (*value - zero as f32) * scale as f32);
                }
                for (&exact, &copy) in exact.iter().zip(&*stored) {
                    ratio.add(f64::from(exact).clamp(low, high), copy.into());
                }
            },
        );
        self.ratios = ratios;
        for judged in &self.parts.tensors {
            judged.add(&mut self.at_parts, &exact[judged.position], &stored[judged.position]);
        }
    }

    /// A tensor is meant to saturate where it is masked, or only a softmax or a table sees it. Any harm shows after that.
    fn bounds(&self, position: usize, encoding: &Encoding) -> Option<(f64, f64)> {
        let reader = self.plan.only_reader(&self.plan.groups[self.plan.group(self.plan.observed[position])?]);
        let is_masked = self.calibrated.extents[position].magnitudes.masks() != Default::default();
        (is_masked || matches!(reader, Some((_, Role::Function(_) | Role::Idiom(_)))))
            .then(|| (encoding.real(0, encoding.range.0), encoding.real(0, encoding.range.1)))
    }

    /// Each op that computes and each input. [`Blame::rank`](super::Blame::rank) gives them their effects.
    pub fn layers(&self) -> Vec<LayerNoise> {
        let graph = &self.calibrated.program.graph;
        let observed = self.plan.observed.iter().zip(&self.ratios);
        let mut layers =
            Vec::from_iter(observed.filter_map(|(&value, &after)| self.layer(graph, value, after)));
        // Slices of one result are observed each on its own.
        let mut listed = HashSet::new();
        layers.retain(|layer| listed.insert(layer.value));
        layers
    }

    fn layer(&self, graph: &Graph, mut value: Value, after: Ratio) -> Option<LayerNoise> {
        // The tensor is named after the op that computes it, not after a clamp or a reshape that follows.
        while let (Some(Role::Pick), Some(&[operand])) =
            (self.plan.role_of(graph, value), graph.producer(value).map(|node| &node.operands[..]))
        {
            self.plan.position(operand).is_none().then_some(())?;
            value = operand;
        }
        let mut layer = LayerNoise {
            name: "input",
            location: Location::Unknown,
            input: graph.inputs().iter().position(|&input| input == value),
            shape: graph.ty(value).shape.to_vec(),
            precision: self.plan.groups[self.plan.group(value)?].element,
            before: Ratio::default(),
            after,
            effect_db: f64::INFINITY,
            value,
        };
        let (Some(node), Some(role)) = (graph.producer(value), self.plan.role_of(graph, value)) else {
            return Some(layer);
        };
        let inputs = role.inputs(graph, node).into_iter();
        let before = inputs.filter_map(|input| Some(self.ratios[self.plan.position(input)?]));
        layer.before = before.max_by(|a, b| a.noise_share().total_cmp(&b.noise_share())).unwrap_or_default();
        layer.location = node.location;
        layer.name = match role {
            Role::Idiom(idiom) if matches!(idiom.kind, Kind::Softmax(_)) => "softmax",
            Role::Idiom(_) => "normalization",
            Role::Function(function) if function.nodes.len() > 1 => "table",
            _ => node.op.kind().name().trim_start_matches("tosa."),
        };
        Some(layer)
    }
}
