//! Convolutions or matmuls of one input as one, which reads that input once and fills its vectors.

use tosaka_ir::op::{Axis, Category};
use tosaka_ir::{Op, OpBuilder};

use super::layer::{Layer, MAX_DEPTH};
use crate::Rule;
use crate::optimize::egraph::{Builder, Value};

pub(super) const RULES: &[Rule] = &[
    rule! {
        /// Layers of one input that a concat puts side by side are one layer.
        Optimization "concat-of-siblings": "(concat ?along ?pieces)"
        => |g, along: Axis, pieces: Vec<Value>| (along.axis + 1 == g.result().rank()).then(|| under_concat(g, &pieces))?
    },
    rule! {
        /// Convolutions or matmuls of one input are slices of one, with as much of their epilogues as they share.
        Optimization "merge-siblings": "(conv2d|conv3d ?conv ?x ?weight ?bias), (matmul ?matmul ?x ?weight)"
        => |g, x: Value| as_slices(g, x)
    },
];

/// Slices of one layer are read less smoothly and live longer than results of their own, so merging must save this
/// share of the contractions' cost.
const LEAST_SAVING: f64 = 0.2;

fn under_concat(g: &mut Builder, pieces: &[Value]) -> Option<Value> {
    let layers: Vec<(Value, Option<Layer>)> =
        pieces.iter().map(|&piece| (piece, Layer::ending_at(g, piece))).collect();
    let runs: Vec<_> = (layers.chunk_by(|(_, a), (_, b)| {
        a.as_ref().zip(b.as_ref()).is_some_and(|(a, b)| {
            a.has_input_of(g, b) && a.finishes_like(g, b, a.epilogue.len().max(b.epilogue.len()))
        })
    }))
    .collect();
    (runs.len() < pieces.len()).then_some(())?;
    let (mut shape, last) = (g.result().shape.clone(), g.result().rank() - 1);
    let merge = |run: &[(Value, Option<Layer>)]| {
        if let [(only, _)] = run {
            return Some(*only);
        }
        let layers: Vec<&Layer> = run.iter().filter_map(|(_, layer)| layer.as_ref()).collect();
        let joined = Layer::joined(g, &layers, layers[0].epilogue.len())?;
        shape[last] = layers.iter().map(|layer| layer.channels()).sum();
        g.reshape(joined, &shape)
    };
    let merged: Vec<Value> = runs.into_iter().map(merge).collect::<Option<_>>()?;
    g.concat(&merged, last)
}

/// A layer of the source, with its result after each number of ops of its epilogue.
struct Sibling {
    layer: Layer,
    results: Vec<Value>,
}

impl Sibling {
    fn new(g: &Builder, sums: Value, mut layer: Layer) -> Self {
        let (mut results, mut end) = (vec![sums], sums);
        for _ in 0..MAX_DEPTH {
            let Ok([(result, user)]) = <[_; 1]>::try_from(g.source_users(end)) else { break };
            if !g.is_same(user.operands[0], end) || layer.append(g, &user).is_none() {
                break;
            }
            results.resize(layer.epilogue.len() + 1, result);
            end = result;
        }
        Self { layer, results }
    }
}

/// The first of the siblings acts for all, and none gets an answer of its own.
fn as_slices(g: &mut Builder, x: Value) -> Option<Value> {
    let users = g
        .source_users(x)
        .into_iter()
        .filter(|(_, user)| user.step.op.kind().category() == Category::Contraction);
    let mut layers: Vec<_> = users.map(|(sums, contraction)| (sums, Layer::bare(contraction))).collect();
    let own = layers.iter().find(|(sums, _)| g.is_same(*sums, g.root()))?.1.clone();
    layers.retain(|(_, layer)| layer.has_input_of(g, &own));
    if layers.len() > 1 && g.is_same(layers[0].0, g.root()) {
        let siblings: Vec<Sibling> =
            layers.into_iter().map(|(sums, layer)| Sibling::new(g, sums, layer)).collect();
        merge_from(g, &Vec::from_iter(&siblings), 0);
    }
    None
}

/// Merges `siblings`, which are alike for `links` ops of their epilogues, and then those that are alike for more.
fn merge_from(g: &mut Builder, siblings: &[&Sibling], links: usize) {
    let mut families: Vec<Vec<&Sibling>> = Vec::new();
    for &sibling in siblings {
        match families.iter_mut().find(|family| family[0].layer.finishes_like(g, &sibling.layer, links + 1)) {
            Some(family) => family.push(sibling),
            None => families.push(vec![sibling]),
        }
    }
    if families.len() > 1 {
        merge(g, siblings, links);
    }
    families.iter().filter(|family| family.len() > 1).for_each(|family| merge_from(g, family, links + 1));
}

fn merge(g: &mut Builder, siblings: &[&Sibling], links: usize) -> Option<()> {
    let layers: Vec<&Layer> = siblings.iter().map(|sibling| &sibling.layer).collect();
    let apart: f64 = layers.iter().map(|layer| estimate(g, layer, layer.channels())).sum::<Option<_>>()?;
    let together = estimate(g, layers[0], layers.iter().map(|layer| layer.channels()).sum())?;
    (together <= apart * (1.0 - LEAST_SAVING)).then_some(())?;
    let (joined, mut first) = (Layer::joined(g, &layers, links)?, 0);
    for Sibling { layer, results } in siblings {
        let own = g.slice_axis(joined, g.ty(joined).rank() - 1, first, layer.channels())?;
        let own = g.reshape(own, &g.shape(results[links]))?;
        g.equate(results[links], own);
        first += layer.channels();
    }
    Some(())
}

/// The price of the layer's contraction with so many output channels.
fn estimate(g: &Builder, layer: &Layer, channels: usize) -> Option<f64> {
    let step = &layer.contraction.step;
    let mut operands: Vec<_> = layer.contraction.operands.iter().map(|&x| g.outline(x)).collect();
    operands[1].ty.shape[layer.output_axis()?] = channels;
    if !matches!(step.op, Op::Matmul(_)) {
        operands[2].ty.shape[0] = channels;
    }
    Some(g.estimate(&step.op, &operands, step.result.element) as f64)
}
