//! The functions that the user supplies for a model's custom ops.

use std::collections::HashSet;

use tosaka_ir::op::{Builtin, Custom};
use tosaka_ir::{Diagnostic, Graph, Node, Op, Port, Program, TensorType, Value};

/// How much of an op's name goes into its function's.
const LONGEST_NAME: usize = 48;
/// Each is declared in the header, and compared with all before it.
const MOST_FUNCTIONS: usize = 4096;

/// Ops share a function if they agree in all that the header says of it.
pub struct External {
    /// As in `custom_Warp`, which follows the model's name.
    pub name: String,
    pub symbol: String,
    pub signature: Signature,
}

#[derive(PartialEq)]
pub struct Signature {
    pub op: Custom,
    pub inputs: Vec<(TensorType, Port)>,
    pub outputs: Vec<(TensorType, Port)>,
}

impl Signature {
    pub fn of(program: &Program, graph: &Graph, node: &Node, op: &Custom) -> Self {
        let edges =
            graph.inputs().iter().zip(&program.inputs).chain(graph.outputs.iter().zip(&program.outputs));
        let edges = edges.filter(|_| std::ptr::eq(graph, &program.graph));
        let describe = |value: &Value| {
            let named = graph.names.get(value).and_then(|named| named.quantization.clone());
            let quantization =
                named.or_else(|| edges.clone().find(|(edge, _)| *edge == value)?.1.quantization.clone());
            (graph.ty(*value).clone(), Port { quantization, ..Port::default() })
        };
        Self {
            op: op.clone(),
            inputs: node.operands.iter().map(describe).collect(),
            outputs: node.results.iter().map(describe).collect(),
        }
    }
}

/// In the order of their first calls. This also refuses a custom op of tosaka's own that has no kernel.
pub fn find(program: &Program, model: &str) -> Result<Vec<External>, Diagnostic> {
    let (mut externals, mut taken) = (Vec::<External>::new(), HashSet::new());
    let mut pending: Vec<_> = program.graph.nodes().iter().rev().map(|node| (&program.graph, node)).collect();
    while let Some((graph, node)) = pending.pop() {
        pending.extend(
            node.regions
                .iter()
                .flat_map(|region| region.nodes().iter().map(move |node| (region, node)))
                .rev(),
        );
        let Op::Custom(op) = &node.op else { continue };
        let error = |why: String| Err(Diagnostic::error(node.location, format!("tosa.custom: {why}")));
        match op.builtin() {
            Some(Builtin::BlockwiseMatmul)
                if node.operands[1..].iter().any(|&x| graph.constant(x).is_none()) =>
            {
                return error("the weights and the scales of a blockwise matmul must be constant".into());
            }
            Some(_) => continue,
            None => {}
        }
        let signature = Signature::of(program, graph, node, op);
        if externals.iter().any(|known| known.signature == signature) {
            continue;
        }
        if externals.len() == MOST_FUNCTIONS {
            return error(format!("the limit is {MOST_FUNCTIONS} different custom ops"));
        }
        let words =
            op.operator_name.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
        let stem: String = ["custom"]
            .into_iter()
            .chain(words)
            .collect::<Vec<_>>()
            .join("_")
            .chars()
            .take(LONGEST_NAME)
            .collect();
        let mut names = [stem.clone()].into_iter().chain((2..).map(|number| format!("{stem}_{number}")));
        // The header's macros have it in capitals, and Rust's types without underscores.
        let name = names
            .find(|name| taken.insert(name.to_uppercase().replace('_', "")))
            .expect("numbers do not run out");
        externals.push(External { symbol: format!("{model}_{name}"), name, signature });
    }
    Ok(externals)
}
