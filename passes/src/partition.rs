//! Divides a program between a chip and its host, with as few hand-overs as its dependences allow.

use std::ops::Range;

use tosaka_ir::op::Category;
use tosaka_ir::{Graph, Node, Op};

use crate::{Applied, CostModel};

/// The most ops that a target fuses.
const MOST_FUSED: usize = 16;

/// A phase for each node other than the constants. The host runs the even phases and the chip the odd ones, each
/// after all the earlier phases.
pub fn partition(graph: &Graph, costs: &dyn CostModel) -> Vec<usize> {
    let nodes = Vec::from_iter(graph.nodes().iter().filter(|node| !matches!(node.op, Op::Const(_))));
    let (mut phases, mut ready, mut last_effect) = (Vec::new(), vec![0; graph.value_count()], 0);
    for (kernel, is_legal) in kernels(graph, &nodes, costs) {
        let members = &nodes[kernel];
        let has_effects = members[0].op.kind().category() == Category::Control;
        let operands = members.iter().flat_map(|node| &node.operands).map(|operand| ready[operand.index()]);
        let earliest = operands.chain(has_effects.then_some(last_effect)).max().unwrap_or(0);
        let phase = earliest + usize::from(is_on_chip(earliest) != is_legal);
        members.iter().flat_map(|node| &node.results).for_each(|result| ready[result.index()] = phase);
        last_effect = if has_effects { phase } else { last_effect };
        phases.extend(members.iter().map(|_| phase));
    }
    // A hand-over that only moves data gains nothing.
    let mut computes = vec![false; phases.iter().max().map_or(0, |last| last + 1)];
    nodes
        .iter()
        .zip(&phases)
        .for_each(|(node, &phase)| computes[phase] |= node.op.kind().category() != Category::Layout);
    // The host's phase before it is the next best place, and its nodes keep their order there.
    phases.into_iter().map(|phase| phase - usize::from(is_on_chip(phase) && !computes[phase])).collect()
}

fn is_on_chip(phase: usize) -> bool {
    phase % 2 == 1
}

/// The nodes in runs that must stay together, each with whether the target can run it.
fn kernels(graph: &Graph, nodes: &[&Node], costs: &dyn CostModel) -> Vec<(Range<usize>, bool)> {
    let mut uses = vec![0; graph.value_count()];
    nodes
        .iter()
        .flat_map(|node| &node.operands)
        .chain(&graph.outputs)
        .for_each(|value| uses[value.index()] += 1);
    let applied = |node| Applied::of(graph, node);
    let (mut kernels, mut start) = (Vec::new(), 0);
    while let Some(&first) = nodes.get(start) {
        let length = if first.op.kind().category() == Category::Control {
            let is_legal = |region: &Graph| {
                let inner =
                    Vec::from_iter(region.nodes().iter().filter(|node| !matches!(node.op, Op::Const(_))));
                self::kernels(region, &inner, costs).iter().all(|&(_, is_legal)| is_legal)
            };
            (costs.allows_control(first.op.kind()) && first.regions.iter().all(is_legal)).then_some(1)
        } else {
            let feeds = |pair: &&[&Node]| {
                pair[1].op.kind().category() != Category::Control
                    && uses[pair[0].result().index()] == 1
                    && pair[1].operands.contains(&pair[0].result())
            };
            let chained = 1 + nodes[start..].windows(2).take(MOST_FUSED - 1).take_while(feeds).count();
            let ops = Vec::from_iter(nodes[start..start + chained].iter().copied().map(applied));
            let is_kernel = |&length: &usize| match &Vec::from_iter(&ops[..length])[..] {
                [only] => costs.cost(only.op, &only.operands, only.result).is_some(),
                fused => costs.starts_kernel(fused[0]) && costs.fused_cost(fused).is_some(),
            };
            (1..=chained).rfind(is_kernel)
        };
        kernels.push((start..start + length.unwrap_or(1), length.is_some()));
        start += length.unwrap_or(1);
    }
    kernels
}
