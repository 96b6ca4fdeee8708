//! A tensor has one scale, so a channel of small values gets few of its steps. Where a channel only passes from
//! convolutions to convolutions through ops that commute with a positive factor, the first can multiply it and the
//! others divide it again. That makes their weights less even, so the strength is chosen by the estimated error.

use std::collections::BTreeMap;
use std::ops::Range;

use tosaka_ir::{Graph, Interval, Node, Op, Quantization, Value};

use super::extents::Extents;
use crate::ptq::layer::Layer;
use crate::ptq::plan::Plan;
use crate::ptq::roles::Role;
use crate::ptq::scales::{WEIGHT_STEPS, spanning};
use crate::ptq::sets::DisjointSets;
use crate::ptq::{is_activation, users};

/// The powers of a channel's headroom that are tried as its gain.
pub(in crate::ptq) const STRENGTHS: [f64; 5] = [0.0, 0.25, 0.5, 0.75, 1.0];
/// Other inputs will reach further than the samples did, so a channel is raised to no more than this share of the range.
const FILL: f64 = 0.75;
/// A channel that hardly stirred in the samples may do so later.
const MOST_GAIN: f64 = 32.0;
/// About the share of the weights' error that is left after they are rounded with care.
const ROUNDING_LEAVES: f64 = 0.5;

/// Changes `layers`, and gives the gains of each observed tensor. A named tensor gets scales that undo its gains.
pub(super) fn equalize(
    graph: &mut Graph,
    plan: &Plan,
    extents: &[Extents],
    layers: &mut [Layer],
) -> Vec<Vec<f32>> {
    let mut channels = Channels::tie(graph, plan, layers);
    for (&value, _) in plan
        .observed
        .iter()
        .zip(extents)
        .filter(|(_, extents)| extents.magnitudes.masks() != Default::default())
    {
        channels.pin(value);
    }
    let rooms = channels.rooms(plan, extents);
    let mut errors = BTreeMap::<usize, [f64; STRENGTHS.len()]>::new();
    for layer in layers.iter() {
        let (Some(position), Some(group)) = (plan.position(layer.input), plan.group(layer.input)) else {
            continue;
        };
        let own: Vec<f64> = channels.classes(layer.input).into_iter().map(|class| rooms[class]).collect();
        let step = spanning(extents[position].range(), plan.groups[group].element).channel(0).0;
        let each = STRENGTHS.map(|strength| {
            let gains: Vec<f64> = own.iter().map(|&headroom| libm::pow(headroom, strength)).collect();
            estimated_errors(layer, &extents[position], step, &gains).iter().sum::<f64>()
        });
        let totals = errors.entry(channels.families.find(layer.input.index())).or_default();
        totals
            .iter_mut()
            .zip(each)
            .for_each(|(total, error)| *total += error / each[0].max(f64::MIN_POSITIVE));
    }

    let mut gains = |value: Value| -> Vec<f32> {
        let errors = errors.get(&channels.families.find(value.index())).copied().unwrap_or_default();
        let best = (0..STRENGTHS.len()).min_by(|&a, &b| errors[a].total_cmp(&errors[b])).unwrap_or(0);
        channels
            .classes(value)
            .into_iter()
            .map(|class| libm::pow(rooms[class], STRENGTHS[best]) as f32)
            .collect()
    };
    for layer in layers {
        let (inputs, outputs) = (gains(layer.input), gains(layer.output));
        for (row, gain) in outputs.into_iter().enumerate() {
            let meets = layer.channels_of(row);
            let weights = &mut layer.weights[row * layer.depth..][..layer.depth];
            weights.iter_mut().zip(meets).for_each(|(weight, channel)| *weight *= gain / inputs[channel]);
            layer.bias[row] *= gain;
        }
    }
    for value in Vec::from_iter(graph.names.keys().copied()) {
        let (own, axis) = (gains(value), graph.ty(value).rank().checked_sub(1));
        if let Some(name) = graph.names.get_mut(&value).filter(|_| own.iter().any(|&gain| gain != 1.0)) {
            let scales = own.iter().map(|&gain| f64::from(gain).recip()).collect();
            name.quantization = Some(Quantization { scales, zero_points: vec![0; own.len()], axis });
        }
    }
    plan.observed.iter().map(|&value| gains(value)).collect()
}

/// The variances that rounding its input and rounding its weights add to a layer's results, times 12.
pub(in crate::ptq) fn estimated_errors(layer: &Layer, input: &Extents, step: f64, gains: &[f64]) -> [f64; 2] {
    let channel = |(index, gain): (usize, &f64)| {
        (gain.recip(), input.activity(index), input.variance(index) * gain * gain)
    };
    let channels: Vec<_> = gains.iter().enumerate().map(channel).collect();
    let of_row = |(row, weights): (usize, &[f32])| {
        let (mut reach, mut squares, mut variance) = (0f64, 0.0, 0.0);
        for (&weight, (shrink, activity, own_variance)) in
            weights.iter().zip(layer.channels_of(row).map(|index| channels[index]))
        {
            let weight = f64::from(weight) * shrink;
            reach = reach.max(weight.abs());
            squares += weight * weight * activity;
            variance += own_variance;
        }
        [squares * step * step, ROUNDING_LEAVES * (reach / WEIGHT_STEPS as f64).powi(2) * variance]
    };
    layer.rows().enumerate().map(of_row).fold([0.0; 2], |sums, row| [sums[0] + row[0], sums[1] + row[1]])
}

/// A number for each index of each activation's last axis, in classes that must have one gain.
struct Channels {
    numbers: Vec<Range<usize>>,
    classes: DisjointSets,
    /// Of values, joined where any of their channels are.
    families: DisjointSets,
}

/// The class of the channels that must stay as they are.
const PINNED: usize = 0;

impl Channels {
    fn tie(graph: &Graph, plan: &Plan, layers: &[Layer]) -> Self {
        let (mut numbers, mut next) = (vec![0..0; graph.value_count()], PINNED + 1);
        let values = graph.inputs().iter().chain(graph.nodes().iter().flat_map(|node| &node.results));
        for &value in values.filter(|&&value| is_activation(graph, value)) {
            numbers[value.index()] = next..next + graph.ty(value).shape.last().unwrap_or(&1);
            next = numbers[value.index()].end;
        }
        let mut channels = Self {
            numbers,
            classes: DisjointSets::new(next),
            families: DisjointSets::new(graph.value_count()),
        };
        let users = users(graph);
        for (node, role) in graph.nodes().iter().zip(&plan.roles) {
            let is_tunable =
                layers.binary_search_by_key(&node.results.first(), |layer| Some(&layer.output)).is_ok();
            if !is_tunable && channels.pass_through(graph, node, role, &users).is_none() {
                node.operands.iter().chain(&node.results).for_each(|&value| channels.pin(value));
            }
        }
        graph
            .inputs()
            .iter()
            .chain(&graph.outputs)
            .chain(graph.ranges.keys())
            .for_each(|&value| channels.pin(value));
        channels
    }

    /// Gives nothing if the op does not commute with a gain for each channel.
    fn pass_through(&mut self, graph: &Graph, node: &Node, role: &Role, users: &[Vec<usize>]) -> Option<()> {
        let result = *node.results.first().filter(|&&result| is_activation(graph, result))?;
        let last = graph.ty(result).rank().checked_sub(1)?;
        let width = |value: Value| self.numbers[value.index()].len();
        let (first, all) =
            (*node.operands.first()?, node.operands.iter().all(|&operand| width(operand) == width(result)));
        let commutes = match (role, &node.op) {
            (Role::Scale(x, _), _) => return self.follow(result, *x, 0),
            (Role::Pick, Op::Slice(slice)) => return self.follow(result, first, slice.start[last]),
            (Role::Pick, Op::Concat(along)) if along.axis == last => {
                node.operands.iter().all(|&part| width(part) > 0).then_some(())?;
                node.operands.iter().fold(0, |start, &part| {
                    self.join(result, start, part, 0);
                    start + self.numbers[part.index()].len()
                });
                return Some(());
            }
            // One factor carries the gain, and the other, such as a gate, keeps its own.
            (Role::Arithmetic, Op::Mul(_)) if first != node.operands[1] => {
                let rank = |value: Value| {
                    (width(value) == width(result), graph.ty(value).count(), users[value.index()].len())
                };
                let side = usize::from(rank(node.operands[1]) > rank(first));
                rank(node.operands[side]).0.then(|| self.pin(node.operands[1 - side]))?;
                return self.follow(result, node.operands[side], 0);
            }
            (Role::Pick, Op::Clamp(clamp)) => clamp.min_val.to_f64() <= 0.0 && clamp.max_val.to_f64() >= 0.0,
            (Role::Pick, Op::Pad(pad)) => pad.pad_const.to_f64() == 0.0,
            (Role::Pick, Op::Transpose(transpose)) => transpose.perms[last] == last,
            (Role::Pick, Op::Reverse(along)) => along.axis != last,
            (Role::Pick, Op::Select | Op::Gather | Op::Scatter) => false,
            (Role::Pick | Role::Blend, _) => true,
            (Role::Arithmetic, op) => matches!(
                op,
                Op::Add | Op::Sub | Op::Negate(_) | Op::Abs | Op::ReduceSum(_) | Op::AvgPool2d(_)
            ),
            _ => false,
        };
        (commutes && all).then(|| node.operands.iter().for_each(|&operand| self.join(result, 0, operand, 0)))
    }

    /// Ties the channels of `result` to those of `operand` from `start` on, unless that is a constant.
    fn follow(&mut self, result: Value, operand: Value, start: usize) -> Option<()> {
        (!self.numbers[operand.index()].is_empty()).then(|| self.join(result, 0, operand, start))
    }

    /// Ties the channels of two values, from these on and as far as both have any.
    fn join(&mut self, a: Value, a_start: usize, b: Value, b_start: usize) {
        let numbers = |value: Value, start| self.numbers[value.index()].clone().skip(start);
        numbers(a, a_start).zip(numbers(b, b_start)).for_each(|(a, b)| self.classes.join(a, b));
        self.families.join(a.index(), b.index());
    }

    fn pin(&mut self, value: Value) {
        self.numbers[value.index()].clone().for_each(|number| self.classes.join(number, PINNED));
    }

    fn classes(&mut self, value: Value) -> Vec<usize> {
        self.numbers[value.index()].clone().map(|number| self.classes.find(number)).collect()
    }

    /// For each class, the factor by which it can grow and stay within the range of every tensor that has it.
    /// So no range grows, and no bound of a clamp is reached where it was not before.
    fn rooms(&mut self, plan: &Plan, extents: &[Extents]) -> Vec<f64> {
        let mut rooms =
            vec![f64::INFINITY; self.numbers.iter().map(|numbers| numbers.end).max().unwrap_or(0).max(1)];
        for (&value, extents) in plan.observed.iter().zip(extents) {
            let whole = extents.range().hull(Interval::ZERO);
            for ((class, channel), margin) in
                self.classes(value).into_iter().zip(&extents.channels).zip(extents.margins())
            {
                let ends = [(whole.high, f64::from(channel.high)), (-whole.low, -f64::from(channel.low))];
                let own = ends
                    .into_iter()
                    .filter(|&(limit, _)| limit > 0.0)
                    .map(|(limit, end)| limit / (end.max(0.0) + margin));
                rooms[class] = own.fold(rooms[class], f64::min);
            }
        }
        rooms[PINNED] = 1.0;
        rooms
            .into_iter()
            .map(|headroom| if headroom.is_finite() { (headroom * FILL).clamp(1.0, MOST_GAIN) } else { 1.0 })
            .collect()
    }
}
