//! Draws a program in the language of Graphviz.

use tosaka_ir::{Graph, Node, Op, Port, Value};

use crate::Program;
use crate::optimize::short_name;

/// Longer names would crowd the picture, and Graphviz refuses very long strings.
const LONGEST_NAME: usize = 80;

impl Program {
    /// The graph for Graphviz's `dot`: a box for each op, which also lists its constant operands.
    pub fn to_dot(&self) -> String {
        let mut drawing = Drawing::default();
        drawing.line(format!("label = {}; labelloc = t; fontname = sans", label([self.ir.name.clone()])));
        drawing.line("node [shape = box, fontname = sans]; edge [fontname = sans, fontsize = 10]".into());
        drawing.graph(&self.ir.graph, &self.ir.inputs, &self.ir.outputs);
        format!("digraph {{\n{}}}\n", drawing.text)
    }
}

#[derive(Default)]
struct Drawing {
    text: String,
    depth: usize,
    shapes: usize,
}

impl Drawing {
    /// Returns the number of the first shape, if there is one.
    fn graph(&mut self, graph: &Graph, inputs: &[Port], outputs: &[Port]) -> Option<usize> {
        let first = self.shapes;
        let mut shapes = vec![None; graph.value_count()];
        for (index, input) in graph.inputs().iter().enumerate() {
            shapes[input.index()] = Some(self.port("input", index, inputs, None));
        }
        for node in graph.nodes().iter().filter(|node| !matches!(node.op, Op::Const(_))) {
            let shape = self.node(graph, node);
            node.operands
                .iter()
                .for_each(|&operand| self.edge(graph, operand, shapes[operand.index()], shape));
            node.results.iter().for_each(|result| shapes[result.index()] = Some(shape));
        }
        for (index, &output) in graph.outputs.iter().enumerate() {
            let shape = self.port("output", index, outputs, constant(graph, output));
            self.edge(graph, output, shapes[output.index()], shape);
        }
        (first < self.shapes).then_some(first)
    }

    fn node(&mut self, graph: &Graph, node: &Node) -> usize {
        let mut lines = vec![short_name(node.op.kind()).to_owned()];
        if let Op::VariableRead(variable) | Op::VariableWrite(variable) = &node.op {
            lines.push(variable.name.clone());
        }
        lines.extend(node.operands.iter().filter_map(|&operand| constant(graph, operand)));
        let shape = self.shape(lines, "");
        let titles = if node.op == Op::CondIf { ["then", "else"] } else { ["condition", "body"] };
        for (region, title) in node.regions.iter().zip(titles) {
            self.line(format!("subgraph cluster_{shape}_{title} {{ label = {title}"));
            self.depth += 1;
            let first = self.graph(region, &[], &[]);
            self.depth -= 1;
            self.line("}".into());
            first.into_iter().for_each(|first| self.line(format!("n{shape} -> n{first} [style = dashed]")));
        }
        shape
    }

    fn port(&mut self, side: &str, index: usize, ports: &[Port], remark: Option<String>) -> usize {
        let name = ports.get(index).and_then(|port| port.name.clone());
        self.shape([format!("{side} {index}")].into_iter().chain(name).chain(remark), ", shape = ellipse")
    }

    fn shape(&mut self, lines: impl IntoIterator<Item = String>, style: &str) -> usize {
        self.line(format!("n{} [label = {}{style}]", self.shapes, label(lines)));
        self.shapes += 1;
        self.shapes - 1
    }

    fn edge(&mut self, graph: &Graph, value: Value, from: Option<usize>, to: usize) {
        if let Some(from) = from {
            self.line(format!("n{from} -> n{to} [label = {}]", label([format!(" {}", graph.ty(value))])));
        }
    }

    fn line(&mut self, line: String) {
        self.text += &format!("{}{line}\n", "  ".repeat(self.depth + 1));
    }
}

fn constant(graph: &Graph, value: Value) -> Option<String> {
    graph.constant(value).map(|tensor| format!("const {}", tensor.ty()))
}

/// Graphviz reads escapes and HTML entities even in a quoted string, so both are spelled out.
fn label(lines: impl IntoIterator<Item = String>) -> String {
    let escape = |line: String| {
        let mut characters = line.chars().map(|c| if is_drawable(c) { c } else { '\u{fffd}' });
        let shown: String = characters.by_ref().take(LONGEST_NAME).collect();
        let cut = if characters.next().is_some() { "..." } else { "" };
        shown.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;") + cut
    };
    format!("\"{}\"", lines.into_iter().map(escape).collect::<Vec<_>>().join("\\n"))
}

/// Graphviz copies the two non-characters into SVG, where XML forbids them.
fn is_drawable(character: char) -> bool {
    !character.is_control() && !matches!(character, '\u{fffe}' | '\u{ffff}')
}
