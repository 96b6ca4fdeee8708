//! The range of each group of tensors.

use tosaka_ir::{Graph, Interval, Scalar, Tensor};

use super::extents::Extents;
use super::histogram::Histogram;
use crate::ptq::functions::Function;
use crate::ptq::intervals::spread;
use crate::ptq::layer::Layer;
use crate::ptq::masks::{HUGE, Sides, needed_reach, stated_masks};
use crate::ptq::plan::{Group, Plan, tables};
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
    masks: Sides,
    are_whole_numbers: bool,
    histogram: Option<Histogram>,
}

impl Ranges {
    pub fn new(graph: &Graph, plan: &Plan, extents: &[Extents], layers: &[Layer]) -> Self {
        let unseen = |_| GroupRange {
            whole: Interval::ZERO,
            is_given: false,
            masks: Sides::default(),
            are_whole_numbers: true,
            histogram: None,
        };
        let (mut groups, mut observed): (Vec<_>, _) = (plan.groups.iter().map(unseen).collect(), Vec::new());
        let stated_masks = stated_masks(graph, plan);
        for (&value, extents) in plan.observed.iter().zip(extents) {
            let index = plan.group(value).expect("an observed tensor is stored");
            let (range, group) = (&mut groups[index], &plan.groups[index]);
            let mut masks = extents.magnitudes.masks();
            masks.low |= stated_masks[index] && extents.magnitudes.are_all_ordinary();
            let seen = extents.range_with(masks);
            let seen = if group.element.is_float() { seen.hull(extents.whole_range()) } else { seen };
            let given = group.fixed.or(graph.ranges.get(&value).copied());
            range.whole = range.whole.hull(given.unwrap_or(seen));
            range.is_given |= given.is_some();
            range.masks = Sides { low: range.masks.low || masks.low, high: range.masks.high || masks.high };
            range.are_whole_numbers &= extents.are_whole_numbers;
            let readers: Vec<_> = layers.iter().filter(|layer| layer.input == value).collect();
            observed.push((
                index,
                sensitivities(&readers, plan.readers[value.index()].len(), extents.channels.len()),
            ));
        }
        for (range, group) in groups.iter_mut().zip(&plan.groups) {
            if !range.is_given && !group.element.is_float() {
                range.settle(graph, plan, group);
            }
        }
        let mut ranges = Self { groups, observed };
        ranges.deepen_masks(graph, plan);
        ranges
    }

    /// A mask must be low enough to saturate the sum that it goes into, and so on back to where it is made.
    fn deepen_masks(&mut self, graph: &Graph, plan: &Plan) {
        let masked = |groups: &[GroupRange], value| {
            plan.group(value).filter(|&group| groups[group].masks != Sides::default())
        };
        for node in graph.nodes().iter().rev() {
            let Some(result) = node.results.first().and_then(|&result| masked(&self.groups, result)) else {
                continue;
            };
            for (index, &operand) in node.operands.iter().enumerate() {
                let Some(group) = masked(&self.groups, operand).filter(|&group| !self.groups[group].is_given)
                else {
                    continue;
                };
                let bounds = |value| match (plan.group(value), graph.constant(value)) {
                    // The histogram may yet choose a range that is twice as wide.
                    (Some(other), _) => widened(self.groups[other].whole),
                    (_, constant) => {
                        let values = constant.into_iter().flat_map(Tensor::floats);
                        Interval::around(values.filter(|value| value.abs() < HUGE.into()))
                            .unwrap_or(Interval::ZERO)
                    }
                };
                let Some(needed) = needed_reach(graph, node, index, self.groups[result].whole, bounds) else {
                    continue;
                };
                let GroupRange { whole, masks, .. } = &mut self.groups[group];
                whole.low = if masks.low { whole.low.min(needed.low) } else { whole.low };
                whole.high = if masks.high { whole.high.max(needed.high) } else { whole.high };
            }
        }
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

impl GroupRange {
    /// Goes from what the samples had to what the type is to hold, or else starts a histogram to decide that.
    fn settle(&mut self, graph: &Graph, plan: &Plan, group: &Group) {
        let is_masked = self.masks != Sides::default();
        // The samples pick only some of a table's rows.
        let rows = tables(graph, group).flat_map(Tensor::floats).filter(|value| value.is_finite());
        if let Some(table) = Interval::around(rows).filter(|_| !is_masked) {
            self.whole = self.whole.hull(table);
            return;
        }
        if self.are_whole_numbers
            && !is_masked
            && let Some(exact) = for_whole_numbers(self.whole, group.element)
        {
            self.whole = exact;
            return;
        }
        if group.element == Scalar::I16 {
            self.whole = widened(self.whole);
        }
        if let Some((_, Role::Function(function))) = plan.only_reader(group) {
            self.whole = where_it_varies(graph, function, self.whole, group.element).unwrap_or(self.whole);
        }
        let can_clip = group.element == Scalar::I8 && self.whole.width() > 0.0 && !is_masked;
        self.histogram = can_clip.then(|| Histogram::new(self.whole));
    }
}

fn widened(range: Interval) -> Interval {
    Interval { low: range.low * WIDE_MARGIN, high: range.high * WIDE_MARGIN }
}

/// A range whose step is a power of two, so that flags, counts and pixels are exact, if the type has one.
fn for_whole_numbers(range: Interval, element: Scalar) -> Option<Interval> {
    (range.width() > 0.0).then_some(())?;
    if element == Scalar::I8 {
        // So few levels may be whole by chance.
        let step = if range.width() < 8.0 { 1.0 / 16.0 } else { 1.0 };
        return (range.width() <= 255.0).then_some(Interval { high: range.low + 255.0 * step, ..range });
    }
    let steps = f64::from(i16::MAX);
    let step = libm::exp2(libm::log2(WIDE_MARGIN * range.reach() / steps).ceil()).min(1.0);
    (range.reach() <= steps).then_some(Interval { low: -steps * step, high: steps * step })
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
