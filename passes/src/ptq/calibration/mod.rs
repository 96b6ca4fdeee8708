//! Ranges and weights from samples, in three passes over them. Only totals are kept, so memory does not grow with
//! their number.

mod clipping;
mod equalization;
mod extents;
mod histogram;
mod moments;
mod rounding;

use rayon::prelude::*;
use tosaka_ir::{Diagnostic, Graph, Op, Program, Severity, Value};

use super::layer::Layer;
use super::plan::Plan;
use super::roles::Role;
use super::scales::describe;
use super::users;
pub(super) use equalization::{STRENGTHS, estimated_errors};
pub(super) use extents::Extents;

/// What is done beyond taking the least and greatest values. Each is used only where it lowers the measured error.
#[derive(Clone, Copy, Debug)]
pub struct Methods {
    /// Scales channels so that they fill their tensor's range more evenly.
    pub equalization: bool,
    /// Narrows ranges where finer steps gain more than saturation loses.
    pub clipping: bool,
    /// Rounds each weight so as to make up for the errors of those before it.
    pub rounding: bool,
    /// Takes the mean error of each channel out of its bias.
    pub bias_correction: bool,
}

/// Is given the observed tensors of one run.
pub type Visitor<'a> = &'a mut dyn FnMut(&mut [Vec<f32>]) -> Result<(), Diagnostic>;

/// Runs [`Plan::probe`] on the samples.
pub trait Observe {
    type Error;

    /// How many runs a pass has.
    fn runs(&self) -> usize;

    /// Gives `visit` each run in turn. If it objects to one, the pass fails.
    fn pass(&mut self, visit: Visitor) -> Result<(), Self::Error>;
}

/// A float program with a range for each observed tensor. Its weights may have changed, but not its ops.
pub struct Calibrated {
    pub program: Program,
    pub warnings: Vec<Diagnostic>,
    /// What equalization has multiplied the channels of each observed tensor by.
    pub(super) gains: Vec<Vec<f32>>,
    /// Of each observed tensor, with those gains.
    pub(super) extents: Vec<Extents>,
}

/// The ranges that `program` has already are kept.
pub fn calibrate<O: Observe>(
    program: &Program,
    plan: &Plan,
    methods: Methods,
    samples: &mut O,
) -> Result<Calibrated, O::Error> {
    let mut program = program.clone();
    let graph = &mut program.graph;
    let mut extents: Vec<_> = plan.observed.iter().map(|&value| Extents::new(graph, plan, value)).collect();
    samples.pass(&mut |tensors| {
        let are_sound: Vec<_> = extents
            .par_iter_mut()
            .zip(tensors)
            .map(|(extents, tensor)| extents.add(tensor).is_some())
            .collect();
        let faulty = plan
            .observed
            .iter()
            .zip(are_sound)
            .find(|&(&value, is_sound)| !is_sound && !may_be_dropped(graph, plan, value));
        let Some((&value, _)) = faulty else { return Ok(()) };
        let (location, what) = describe(graph, value);
        Err(Diagnostic::error(location, format!("{what} is NaN")))
    })?;
    let warnings = blank_inputs(graph, plan, &extents);

    let mut layers = tunable_layers(graph, plan);
    let mut gains = vec![vec![1.0]; extents.len()];
    if methods.equalization {
        gains = equalization::equalize(graph, plan, &extents, &mut layers);
        extents.iter_mut().zip(&gains).for_each(|(extents, gains)| extents.multiply(gains));
        layers.iter().for_each(|layer| layer.write(graph));
    }
    let runs = samples.runs();
    let mut pass = |visit: &mut dyn FnMut(&[Vec<f32>])| {
        samples.pass(&mut |tensors| {
            tensors.par_iter_mut().zip(&gains).for_each(|(tensor, gains)| multiply_channels(tensor, gains));
            visit(tensors);
            Ok(())
        })
    };

    let mut ranges = clipping::Ranges::new(graph, plan, &extents, &layers);
    if methods.clipping {
        pass(&mut |tensors| ranges.add(tensors))?;
    }
    ranges.write(graph, plan);

    if methods.rounding || methods.bias_correction {
        layers.retain(|layer| !layer.only_adds());
        let mut tuner = rounding::Tuner::new(graph, plan, layers, runs, methods);
        pass(&mut |tensors| tuner.add(tensors))?;
        tuner.finish().into_iter().for_each(|layer| layer.write(graph));
    }
    Ok(Calibrated { program, warnings, gains, extents })
}

impl Methods {
    /// How often [`calibrate`] goes through the samples.
    pub fn passes(self) -> usize {
        1 + usize::from(self.clipping) + usize::from(self.rounding || self.bias_correction)
    }
}

/// The channels are those of the last axis.
pub(super) fn multiply_channels(tensor: &mut [f32], gains: &[f32]) {
    if gains.iter().any(|&gain| gain != 1.0) {
        for pixel in tensor.chunks_mut(gains.len()) {
            pixel.iter_mut().zip(gains).for_each(|(value, gain)| *value *= gain);
        }
    }
}

/// Whether only selects read the value, as they do to replace the NaN of a row that is wholly masked.
fn may_be_dropped(graph: &Graph, plan: &Plan, value: Value) -> bool {
    let readers = &plan.readers[value.index()];
    !readers.is_empty()
        && !graph.outputs.contains(&value)
        && readers.iter().all(|&reader| graph.nodes()[reader].op == Op::Select)
}

/// Weights that several layers share stay as they are, so that they are stored once.
pub(super) fn tunable_layers(graph: &Graph, plan: &Plan) -> Vec<Layer> {
    let users = users(graph);
    let nodes = graph.nodes().iter().zip(&plan.roles);
    let own = nodes
        .filter(|(node, role)| matches!(role, Role::Layer) && users[node.operands[1].index()].len() == 1);
    own.map(|(node, _)| Layer::read(graph, node)).collect()
}

fn blank_inputs(graph: &Graph, plan: &Plan, extents: &[Extents]) -> Vec<Diagnostic> {
    let observed = plan.observed.iter().zip(extents);
    let blank =
        observed.filter(|(value, extents)| graph.inputs().contains(value) && extents.range().width() == 0.0);
    let warn = |(&value, extents): (&Value, &Extents)| {
        let ((location, what), only) = (describe(graph, value), extents.range().low);
        let message =
            format!("{what} is {only} throughout the samples, so the ranges will not suit other values");
        Diagnostic::new(Severity::Warning, location, message)
    };
    blank.map(warn).collect()
}
