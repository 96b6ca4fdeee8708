//! The ranges that follow from those which a model states, where it is quantized without samples.

use tosaka_ir::op::Category;
use tosaka_ir::{Graph, Interval, Node, Op, Scalar, Value};

use super::{functions, is_activation, users};

const POINTS: usize = 1025;

/// Adds the bounds that are nearly tight. Those of a convolution would be far too wide, so it gets none.
pub fn infer_ranges(graph: &mut Graph) {
    let functions = functions::find(graph, &users(graph), &vec![false; graph.nodes().len()]);
    for index in 0..graph.nodes().len() {
        let node = &graph.nodes()[index];
        let &[result] = &node.results[..] else { continue };
        if !is_activation(graph, result) || graph.ranges.contains_key(&result) {
            continue;
        }
        let range = match functions.get(&index) {
            Some(function) => graph
                .ranges
                .get(&function.input)
                .and_then(|&domain| Interval::around(function.at(graph, &spread(domain))?)),
            None => None,
        };
        let range = range.or_else(|| of_op(graph, node)).filter(|range| range.width().is_finite());
        graph.ranges.extend(range.map(|range| (result, range)));
    }
}

/// Evenly spaced points, from one end to the other.
pub(super) fn spread(range: Interval) -> Vec<f64> {
    (0..POINTS).map(|point| range.low + range.width() * point as f64 / (POINTS - 1) as f64).collect()
}

fn of_op(graph: &Graph, node: &Node) -> Option<Interval> {
    let range = |index: usize| known(graph, node.operands[index]);
    let corners = |combine: fn(f64, f64) -> f64| {
        let (a, b) = (range(0)?, range(1)?);
        Interval::around([a.low, a.high].into_iter().flat_map(|a| [b.low, b.high].map(|b| combine(a, b))))
    };
    let is_constant = |index: usize| graph.constant(node.operands[index]).is_some();
    match &node.op {
        Op::Clamp(clamp) => {
            let bounds = Interval::around([clamp.min_val, clamp.max_val].map(|bound| bound.to_f64()))?;
            range(0)
                .map(|range| range.within(bounds))
                .or((bounds.reach() < f32::MAX.into()).then_some(bounds))
        }
        Op::Sigmoid => Some(Interval { low: 0.0, high: 1.0 }),
        Op::Tanh => Some(Interval { low: -1.0, high: 1.0 }),
        Op::Pad(pad) => Some(range(0)?.hull(Interval::around([pad.pad_const.to_f64()])?)),
        Op::Add => corners(|a, b| a + b),
        Op::Sub => corners(|a, b| a - b),
        Op::Maximum(_) => corners(f64::max),
        Op::Minimum(_) => corners(f64::min),
        // By a constant, or by a gate.
        Op::Mul(_)
            if (0..2)
                .any(|side| is_constant(side) || range(side).is_some_and(|gate| gate.reach() <= 1.0)) =>
        {
            corners(|a, b| a * b)
        }
        Op::ReduceSum(along) => {
            let (each, terms) = (range(0)?, graph.ty(node.operands[0]).shape[along.axis] as f64);
            Interval::around([each.low * terms, each.high * terms])
        }
        Op::Dequantize(from) => Interval::around(
            (0..from.channels().len())
                .flat_map(|channel| <[i64; 2]>::from(from.range).map(|end| from.real(channel, end))),
        ),
        Op::Cast => match graph.ty(node.operands[0]).element {
            element if element.is_float() => range(0),
            element if element.bits() <= 16 => {
                Interval::around([element.min_int() as f64, element.max_int() as f64])
            }
            _ => None,
        },
        op if matches!(op.kind().category(), Category::Layout | Category::Pool | Category::Indexing)
            || matches!(op, Op::Select | Op::ReduceMax(_) | Op::ReduceMin(_)) =>
        {
            let floats = node.operands.iter().filter(|&&operand| graph.ty(operand).element == Scalar::F32);
            floats.map(|&operand| known(graph, operand)).reduce(|a, b| Some(a?.hull(b?)))?
        }
        _ => None,
    }
}

fn known(graph: &Graph, value: Value) -> Option<Interval> {
    graph
        .constant(value)
        .map_or_else(|| graph.ranges.get(&value).copied(), |values| Interval::around(values.floats()))
}
