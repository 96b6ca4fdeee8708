//! What the box of each op, input and output says.

use tosaka_ir::op::Category;
use tosaka_ir::{Graph, Node, Op, Port, Program, Value};

use crate::Location;
use crate::optimize::short_name;
use crate::report::words::{extents, joined, listed, name, shape};
use crate::report::{Subject, places};

/// How many operands, or results, the details name.
const MOST_VALUES: usize = 12;

pub struct Shape<'a> {
    /// `None` for an input or an output.
    pub node: Option<&'a Node>,
    pub class: &'static str,
    pub title: String,
    pub location: Option<Location>,
    /// One or two, under the title.
    pub lines: Vec<String>,
    /// What hovering shows.
    pub details: Vec<String>,
    /// The earlier shapes whose results it uses, each once.
    pub sources: Vec<usize>,
}

/// The first `most` shapes. A `program` names the inputs and outputs, which those of a region lack.
pub fn of<'a>(subject: &Subject, graph: &'a Graph, program: Option<&Program>, most: usize) -> Vec<Shape<'a>> {
    let mut shapes = Vec::new();
    let mut makers = vec![None; graph.value_count()];
    for (index, &input) in graph.inputs().iter().enumerate().take(most) {
        makers[input.index()] = Some(index);
        shapes.push(port(
            graph,
            format!("input {index}"),
            input,
            program.map(|program| &program.inputs[index]),
        ));
    }
    for node in graph.nodes().iter().filter(|node| !matches!(node.op, Op::Const(_))).take(most - shapes.len())
    {
        let mut sources: Vec<usize> =
            node.operands.iter().filter_map(|operand| makers[operand.index()]).collect();
        sources.sort_unstable();
        sources.dedup();
        node.results.iter().for_each(|result| makers[result.index()] = Some(shapes.len()));
        shapes.push(op(subject, graph, node, sources));
    }
    for (index, &output) in graph.outputs.iter().enumerate().take(most - shapes.len()) {
        let shape =
            port(graph, format!("output {index}"), output, program.map(|program| &program.outputs[index]));
        shapes.push(Shape { sources: makers[output.index()].into_iter().collect(), ..shape });
    }
    shapes
}

pub fn region_names(node: &Node) -> [&'static str; 2] {
    if node.op == Op::CondIf { ["then", "else"] } else { ["condition", "body"] }
}

fn port<'a>(graph: &Graph, title: String, value: Value, port: Option<&Port>) -> Shape<'a> {
    let names = port.into_iter().flat_map(|port| [&port.signature_name, &port.name]).flatten();
    let mut details: Vec<String> =
        [typed(graph, value)].into_iter().chain(names.map(|text| name(text))).collect();
    details.dedup();
    let lines = details.iter().take(2).cloned().collect();
    Shape { node: None, class: "port", title, location: None, lines, details, sources: Vec::new() }
}

fn op<'a>(subject: &Subject, graph: &Graph, node: &'a Node, sources: Vec<usize>) -> Shape<'a> {
    let (kind, location) = (node.op.kind(), (subject.locate)(node.location));
    let results = listed(node.results.iter().map(|&result| shape(graph.ty(result))), MOST_VALUES);
    let constants = node.operands.iter().filter_map(|&operand| graph.constant(operand));
    let constants = listed(constants.map(|constant| extents(constant.ty())), MOST_VALUES);
    let remark = match &node.op {
        Op::VariableRead(variable) | Op::VariableWrite(variable) => name(&variable.name),
        _ if kind.has_regions() => format!("{}: see below", joined(region_names(node), ", ")),
        _ if constants.is_empty() => constants,
        _ => format!("const {constants}"),
    };

    let names = kind.operand_names();
    let operands = node.operands.iter().enumerate().take(MOST_VALUES);
    let mut details: Vec<String> = location.iter().map(|at| format!("from {}", places::full(at))).collect();
    details.extend(
        operands
            .map(|(at, &operand)| format!("{}: {}", names[at.min(names.len() - 1)], typed(graph, operand))),
    );
    details.extend(
        (node.operands.len() > MOST_VALUES).then(|| format!("{} operands in all", node.operands.len())),
    );
    details.extend((!results.is_empty()).then(|| format!("result: {results}")));
    details.extend(parameters(&node.op));

    let class = match kind.category() {
        Category::Contraction => "contraction",
        Category::Pool | Category::Reduction => "reduction",
        Category::Layout | Category::Indexing => "layout",
        Category::Control => "control",
        Category::Elementwise | Category::Conversion | Category::Constant => "elementwise",
    };
    let lines = [results, remark].into_iter().filter(|line| !line.is_empty()).collect();
    Shape { node: Some(node), class, title: short_name(kind).into(), location, lines, details, sources }
}

fn typed(graph: &Graph, value: Value) -> String {
    format!("{}{}", if graph.constant(value).is_some() { "const " } else { "" }, shape(graph.ty(value)))
}

/// What the types do not show.
fn parameters(op: &Op) -> Option<String> {
    Some(match op {
        Op::Conv2d(conv) | Op::Conv3d(conv) | Op::DepthwiseConv2d(conv) => {
            format!("stride {:?}, dilation {:?}, pad {:?}", conv.stride, conv.dilation, conv.pad)
        }
        Op::TransposeConv2d(conv) => format!("stride {:?}, out_pad {:?}", conv.stride, conv.out_pad),
        Op::AvgPool2d(pool) => {
            format!("kernel {:?}, stride {:?}, pad {:?}", pool.kernel, pool.stride, pool.pad)
        }
        Op::MaxPool2d(pool) => {
            format!("kernel {:?}, stride {:?}, pad {:?}", pool.kernel, pool.stride, pool.pad)
        }
        Op::Clamp(clamp) => format!("between {} and {}", clamp.min_val, clamp.max_val),
        Op::Rescale(rescale) => {
            let scale = match (&*rescale.multiplier, &*rescale.shift) {
                ([multiplier], [shift]) => format!("by {multiplier} / 2^{shift}"),
                _ => "per channel".into(),
            };
            format!("{scale}, zero point {} to {}", rescale.input_zp, rescale.output_zp)
        }
        Op::Pad(pad) => format!("padding {:?} with {}", pad.padding, pad.pad_const),
        Op::Slice(slice) => format!("start {:?}", slice.start),
        Op::Transpose(transpose) => format!("perms {:?}", transpose.perms),
        Op::Concat(along) | Op::Reverse(along) => format!("axis {}", along.axis),
        Op::ArgMax(along) => format!("axis {}", along.axis),
        Op::VariableRead(variable) | Op::VariableWrite(variable) => {
            format!("variable {}", name(&variable.name))
        }
        _ => return None,
    })
}
