//! From ranges to scales and zero points.

use tosaka_ir::op::Encoding;
use tosaka_ir::{Diagnostic, Graph, Interval, Location, Op, Scalar, Value};

use super::idioms::Kind;
use super::layer::Layer;
use super::plan::{Group, Plan};
use super::roles::Role;

pub(super) const WEIGHT_STEPS: i64 = 127;
/// That of a tensor which is always 0. Products of three such scales are still normal `f32`s.
const LEAST_SCALE: f64 = 1e-12;
/// How much finer than the exact integer result of its op a tensor may be. It keeps the factors of rescales in range.
const MOST_REFINEMENT: f64 = 256.0;

/// The encoding of each group.
pub(super) struct Scales<'a> {
    plan: &'a Plan,
    ranges: Vec<Interval>,
    encodings: Vec<Encoding>,
}

impl<'a> Scales<'a> {
    /// Each tensor that lacks a range is an error.
    pub fn new(graph: &Graph, plan: &'a Plan) -> Result<Self, Vec<Diagnostic>> {
        let mut ranges = vec![Interval::ZERO; plan.groups.len()];
        let mut errors = Vec::new();
        for (value, group) in plan.observed.iter().filter_map(|&value| Some((value, plan.group(value)?))) {
            let is_edge = graph.inputs().contains(&value) || graph.outputs.contains(&value);
            match plan.groups[group].fixed.or_else(|| range_of(graph, plan, value)) {
                Some(range) => ranges[group] = ranges[group].hull(range),
                None if plan.groups[group].element.is_float() && !is_edge => {}
                None => errors.push(lacks_range(graph, value)),
            }
        }
        if !errors.is_empty() {
            return Err(errors);
        }
        let encodings =
            plan.groups.iter().zip(&ranges).map(|(group, &range)| encoding(group, range)).collect();
        let mut scales = Self { plan, ranges, encodings };
        for (node, role) in graph.nodes().iter().zip(&plan.roles) {
            let Some(group) = node.results.first().and_then(|&result| plan.group(result)) else { continue };
            let least = scales.unit(graph, node, role) / MOST_REFINEMENT;
            let encoding = &mut scales.encodings[group];
            if plan.groups[group].fixed.is_none() && !plan.groups[group].element.is_float() {
                *encoding =
                    encoding.map(encoding.range, |scale, zero| (Scalar::F32.round(scale.max(least)), zero));
            }
        }
        Ok(scales)
    }

    /// The encoding and the type of a value that is stored as integers.
    pub fn of(&self, value: Value) -> Option<(&Encoding, Scalar)> {
        self.at_edge(value).filter(|&(_, element)| element != Scalar::I32)
    }

    /// The same for an input or output that must be integers. One that is computed in float is passed in 32 bits.
    pub fn at_edge(&self, value: Value) -> Option<(&Encoding, Scalar)> {
        let group = self.plan.group(value)?;
        let element = self.plan.groups[group].element;
        Some((&self.encodings[group], if element.is_float() { Scalar::I32 } else { element }))
    }

    /// The low end of the range that the value's type was made for.
    pub fn least(&self, value: Value) -> f64 {
        self.plan.group(value).map_or(0.0, |group| self.ranges[group].low)
    }

    /// The encoding that a group of 8 bits would have in 16.
    pub fn in_16_bits(&self, group: usize) -> Encoding {
        let Interval { low, high } = self.ranges[group];
        spanning(Interval { low: 2.0 * low, high: 2.0 * high }, Scalar::I16)
    }

    fn scale(&self, value: Value) -> Option<f64> {
        self.of(value).map(|(encoding, _)| encoding.channel(0).0)
    }

    /// About one step of what an op computes before it is rescaled.
    fn unit(&self, graph: &Graph, node: &tosaka_ir::Node, role: &Role) -> f64 {
        let step = |&operand: &Value| {
            let constant =
                || Some(Interval::around(graph.constant(operand)?.floats())?.reach() / f64::from(i16::MAX));
            self.scale(operand).or_else(constant).filter(|step| step.is_finite()).unwrap_or(0.0)
        };
        match (role, &node.op) {
            (Role::Layer, _) | (Role::Arithmetic, Op::Matmul(_)) => {
                node.operands[..2].iter().map(step).product::<f64>() * MOST_REFINEMENT
            }
            (Role::Arithmetic, Op::Mul(_)) => node.operands.iter().map(step).product(),
            (Role::Scale(x, factor), _) => step(x) * factor,
            (Role::Arithmetic | Role::Pick, _) => {
                node.operands.iter().filter_map(|&operand| self.scale(operand)).fold(0.0, f64::max)
                    / MOST_REFINEMENT
            }
            (Role::Idiom(_), _) => 1e-6,
            (Role::FromInteger, Op::Cast) => 1.0,
            _ => 0.0,
        }
    }

    /// The scale of each row. It is coarse enough that the bias fits its accumulator and the rescale its multiplier.
    pub fn of_weights(&self, layer: &Layer) -> Vec<f64> {
        let (input, output) =
            (self.scale(layer.input).unwrap_or(1.0), self.scale(layer.output).unwrap_or(0.0));
        let is_wide = self.of(layer.input).is_some_and(|(_, element)| element == Scalar::I16);
        let (bias_steps, least_factor) =
            if is_wide { (2f64.powi(46), 2f64.powi(-30)) } else { (2f64.powi(30), 2f64.powi(-20)) };
        let scale = |(row, bias): (&[f32], &f32)| {
            let least = (f64::from(bias.abs()) / bias_steps).max(output * least_factor) / input;
            Scalar::F32.round(step_of(row).max(least).clamp(f32::MIN_POSITIVE.into(), f32::MAX.into()))
        };
        layer.rows().zip(&layer.bias).map(scale).collect()
    }
}

/// The step that spans `row`. Weights that were trained or rounded on a grid keep it.
pub(super) fn step_of(row: &[f32]) -> f64 {
    const TOLERANCE: f64 = 1e-3;
    let reach = f64::from(row.iter().fold(0f32, |reach, weight| reach.max(weight.abs())));
    let is_grid = |step: &f64| {
        row.iter()
            .map(|&weight| f64::from(weight) / step)
            .all(|steps| (steps - steps.round()).abs() < TOLERANCE)
    };
    (1..=WEIGHT_STEPS)
        .rev()
        .map(|steps| reach / steps as f64)
        .find(is_grid)
        .unwrap_or(reach / WEIGHT_STEPS as f64)
}

/// Asymmetric in 8 bits and symmetric in 16, as TOSA has them. Zero is always exact.
pub(super) fn spanning(range: Interval, element: Scalar) -> Encoding {
    let (range, stored) = (range.hull(Interval::ZERO), (element.min_int(), element.max_int()));
    let exact = if element == Scalar::I8 { range.width() / 255.0 } else { range.reach() / stored.1 as f64 };
    let scale = Scalar::F32.round(exact.max(LEAST_SCALE));
    let zero_point = if element == Scalar::I8 { stored.0 - (range.low / scale).round() as i64 } else { 0 };
    Encoding::per_tensor(scale, zero_point.min(stored.1), stored)
}

/// A fixed range has TFLite's scale, a power of two, and so stops one step short of 1.
fn encoding(group: &Group, range: Interval) -> Encoding {
    if group.element.is_float() {
        // A power of two keeps whole numbers exact. It leaves seven bits for what the samples lacked.
        let scale =
            libm::exp2(libm::log2(range.reach().max(LEAST_SCALE)).ceil() - f64::from(f32::MANTISSA_DIGITS));
        return Encoding::per_tensor(scale, 0, (i32::MIN.into(), i32::MAX.into()));
    }
    let encoding = spanning(range, group.element);
    match (group.fixed, group.element) {
        (None, _) => encoding,
        (Some(fixed), Scalar::I8) => Encoding::per_tensor(
            fixed.width() / 256.0,
            if fixed.low < 0.0 { 0 } else { -128 },
            encoding.range,
        ),
        _ => Encoding::per_tensor(1.0 / 32768.0, 0, encoding.range),
    }
}

fn range_of(graph: &Graph, plan: &Plan, value: Value) -> Option<Interval> {
    graph.ranges.get(&value).copied().or_else(|| {
        match (plan.role_of(graph, value)?, graph.producer(value)?) {
            (Role::Idiom(idiom), _) => match &idiom.kind {
                Kind::Normalize(normalize) => Interval::around([-normalize.bound(), normalize.bound()]),
                Kind::Softmax(_) => Some(Interval { low: -16.0, high: 0.0 }),
            },
            (_, node) if matches!(node.op, Op::Reshape(_) | Op::Transpose(_) | Op::Identity) => {
                range_of(graph, plan, node.operands[0])
            }
            _ => None,
        }
    })
}

fn lacks_range(graph: &Graph, value: Value) -> Diagnostic {
    let (location, what) = describe(graph, value);
    Diagnostic::error(location, format!("{what} has no range"))
        .with_help("give samples with --calibration, or pass it through a quant.stats or a fake quantization")
}

/// Where a value comes from, and what a message calls it.
pub(super) fn describe(graph: &Graph, value: Value) -> (Location, String) {
    match graph.producer(value) {
        Some(node) => (node.location, format!("the result of this {}", node.op.kind().name())),
        None => (
            Location::Unknown,
            format!("input {}", graph.inputs().iter().take_while(|&&input| input != value).count()),
        ),
    }
}
