//! An order in which each node follows those that it reads. Files should have one, but edited ones often do not.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};

use super::Result;
use super::schema::Node;

/// The indices of `nodes`, in their own order where that will do.
pub(super) fn sorted(nodes: &[Node]) -> Result<Vec<usize>> {
    let written = nodes
        .iter()
        .enumerate()
        .flat_map(|(index, node)| node.outputs.iter().map(move |name| (&name[..], index)));
    let writers: HashMap<&str, usize> = written.filter(|(name, _)| !name.is_empty()).collect();
    let sources: Vec<Vec<usize>> = nodes
        .iter()
        .map(|node| reads(node).into_iter().filter_map(|name| writers.get(name).copied()).collect())
        .collect();
    let mut readers = vec![Vec::new(); nodes.len()];
    for (index, sources) in sources.iter().enumerate() {
        sources.iter().for_each(|&source| readers[source].push(index));
    }
    let mut waiting: Vec<usize> = sources.iter().map(Vec::len).collect();
    let mut ready: BinaryHeap<_> =
        (0..nodes.len()).filter(|&index| waiting[index] == 0).map(Reverse).collect();
    let mut order = Vec::new();
    while let Some(Reverse(index)) = ready.pop() {
        order.push(index);
        for &reader in &readers[index] {
            waiting[reader] -= 1;
            ready.extend((waiting[reader] == 0).then_some(Reverse(reader)));
        }
    }
    let Some(mut index) = waiting.iter().position(|&count| count > 0) else { return Ok(order) };
    // Going back from any node that is left comes round to one on a cycle.
    let mut seen = vec![false; nodes.len()];
    while !std::mem::replace(&mut seen[index], true) {
        index = sources[index].iter().copied().find(|&source| waiting[source] > 0).unwrap_or(index);
    }
    Err(format!("{}: it depends on its own output, so the graph has a cycle", nodes[index].describe(index)))
}

/// Its inputs, and those of its subgraphs that come from around them.
fn reads(node: &Node) -> Vec<&str> {
    let mut names: Vec<&str> = node.inputs.iter().map(String::as_str).collect();
    for graph in node.attributes.iter().filter_map(|attribute| attribute.graph.as_ref()) {
        let written = graph.nodes.iter().flat_map(|node| &node.outputs);
        let given = graph
            .inputs
            .iter()
            .map(|input| &input.name)
            .chain(graph.initializers.iter().map(|tensor| &tensor.name));
        let own: std::collections::HashSet<&str> = written.chain(given).map(String::as_str).collect();
        let inner =
            graph.nodes.iter().flat_map(reads).chain(graph.outputs.iter().map(|output| &output.name[..]));
        names.extend(inner.filter(|name| !own.contains(name)));
    }
    names
}

impl Node {
    pub(super) fn describe(&self, index: usize) -> String {
        let output = self.outputs.first().map_or("", String::as_str);
        format!(
            "node {index} ({:.200}, {:?})",
            self.operator.escape_debug().to_string(),
            format!("{output:.200}")
        )
    }
}
