//! The range of each group of tensors.

use tosaka_ir::{Graph, Interval, Scalar};

use super::extents::Extents;
use super::histogram::Histogram;
use crate::ptq::functions::Function;
use crate::ptq::intervals::spread;
use crate::ptq::layer::Layer;
use crate::ptq::plan::Plan;
use crate::ptq::roles::Role;

/// 16 bits can spare one for the values that the samples lacked.
const WIDE_MARGIN: f64 = 2.0;

pub(super) struct Ranges {
    groups: Vec<GroupRange>,
    /// For each observed tensor, its group and how much an error counts in each channel.
    observed: Vec<(usize, Vec<f64>)>,
}

struct GroupRange {
    whole: Interval,
    /// Whether the model or the op states the range.
    is_given: bool,
    histogram: Option<Histogram>,
}

impl Ranges {
    pub fn new(graph: &Graph, plan: &Plan, extents: &[Extents], layers: &[Layer]) -> Self {
        let unseen = |_| GroupRange { whole: Interval::ZERO, is_given: false, histogram: None };
        let (mut groups, mut observed): (Vec<_>, _) = (plan.groups.iter().map(unseen).collect(), Vec::new());
        for (&value, extents) in plan.observed.iter().zip(extents) {
            let index = plan.group(value).expect("an observed tensor is stored");
            let given = plan.groups[index].fixed.or(graph.ranges.get(&value).copied());
            groups[index].whole = groups[index].whole.hull(given.unwrap_or_else(|| extents.range()));
            groups[index].is_given |= given.is_some();
            let readers: Vec<_> = layers.iter().filter(|layer| layer.input == value).collect();
            observed.push((
                index,
                sensitivities(&readers, plan.readers[value.index()].len(), extents.channels.len()),
            ));
        }
        for (range, group) in groups.iter_mut().zip(&plan.groups).filter(|(range, _)| !range.is_given) {
            if group.element == Scalar::I16 {
                range.whole =
                    Interval { low: range.whole.low * WIDE_MARGIN, high: range.whole.high * WIDE_MARGIN };
            }
            if let Some((_, Role::Function(function))) = plan.only_reader(group) {
                range.whole =
                    where_it_varies(graph, function, range.whole, group.element).unwrap_or(range.whole);
            }
            range.histogram = (group.element == Scalar::I8 && range.whole.width() > 0.0)
                .then(|| Histogram::new(range.whole));
        }
        Self { groups, observed }
    }

    pub fn add(&mut self, tensors: &[Vec<f32>]) {
        for ((group, weights), tensor) in self.observed.iter().zip(tensors) {
            self.groups[*group].histogram.iter_mut().for_each(|histogram| histogram.add(tensor, weights));
        }
    }

    /// The bounds are rounded as `quant.stats` holds them.
    pub fn write(self, graph: &mut Graph, plan: &Plan) {
        let range = |group: &GroupRange| group.histogram.as_ref().map_or(group.whole, Histogram::best_range);
        let ranges: Vec<Interval> = self.groups.iter().map(range).collect();
        let single = |bound: f64| Scalar::F32.round(bound.clamp(f32::MIN.into(), f32::MAX.into()));
        let single = |range: Interval| Interval { low: single(range.low), high: single(range.high) };
        graph.ranges = plan
            .observed
            .iter()
            .zip(&self.observed)
            .map(|(&value, (group, _))| (value, single(ranges[*group])))
            .collect();
    }
}

/// How strongly each channel reaches the ops that read it, on average 1. Those that are not layers weigh all alike.
fn sensitivities(layers: &[&Layer], readers: usize, channels: usize) -> Vec<f64> {
    const FLOOR: f64 = 1e-3;
    let readers = readers.max(1) as f64;
    let mut weights = vec![FLOOR + 1.0 - layers.len() as f64 / readers; channels];
    for layer in layers {
        let mut squares = vec![0.0; channels];
        for (row, own) in layer.rows().enumerate() {
            own.iter()
                .zip(layer.channels_of(row))
                .for_each(|(&weight, channel)| squares[channel] += f64::from(weight).powi(2));
        }
        let mean = (squares.iter().sum::<f64>() / channels as f64).max(f64::MIN_POSITIVE);
        weights.iter_mut().zip(squares).for_each(|(weight, square)| *weight += square / mean / readers);
    }
    weights
}

/// `domain` without the ends on which the function is flat, as a sigmoid is on both sides.
fn where_it_varies(
    graph: &Graph,
    function: &Function,
    domain: Interval,
    element: Scalar,
) -> Option<Interval> {
    let points = spread(domain);
    let values = function.at(graph, &points).filter(|values| values.iter().all(|value| value.is_finite()))?;
    let tolerance = Interval::around(values.iter().copied())?.width() / f64::from(8 << element.bits());
    let differs_from = |end: f64| move |value: &f64| (value - end).abs() > tolerance;
    let first = values.iter().position(differs_from(values[0]))? - 1;
    let last = values.iter().rposition(differs_from(*values.last()?))? + 1;
    Interval::around([points[first], points[last]])
}
