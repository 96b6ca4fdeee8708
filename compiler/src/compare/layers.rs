//! Finds the layers that two programs share, and the first where they part.

use std::collections::HashMap;

use tosaka_ir::{self as ir, OpKind};

use super::distance::Meter;
use super::engine::Engines;
use super::feed::Feed;
use super::pair::{Operand, Pair};
use super::{CompareOptions, Distance};
use crate::{Location, Program, Result};

/// Storing every layer is slow, and a few runs that differ show where.
pub(super) const MOST_RUNS: usize = 32;
/// Sound 8-bit layers keep 25 to 45 dB. Below this, a tenth of a value is noise.
pub(super) const MIN_SNR_DB: f64 = 20.0;

/// The result of an op of A against the like in B.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LayerComparison {
    /// The tensor's name in A.
    pub name: Option<String>,
    /// Where each op is in its file.
    pub locations: [Option<Location>; 2],
    /// That of A's result.
    pub shape: Vec<usize>,
    /// How far apart their elements are.
    pub distance: Distance,
}

/// Each operand's index is its place among the outputs of a [`probe`].
pub(super) fn pair(programs: [&Program; 2]) -> Vec<Pair> {
    let graphs = programs.map(|program| &program.ir.graph);
    let mut pairs = Vec::new();
    for values in op_by_op(graphs).unwrap_or_else(|| by_name(graphs)) {
        let [a, b] = [0, 1].map(|side| {
            let (graph, value) = (graphs[side], values[side]);
            let quantization = graph.names.get(&value).and_then(|name| name.quantization.as_ref());
            Operand::new(programs[side], graph.outputs.len() + pairs.len(), value, quantization)
        });
        // Converters add and drop axes of one element.
        let extents =
            |it: &Operand| Vec::from_iter(it.ty.shape.iter().copied().filter(|&extent| extent != 1));
        // Bare integers of two widths are likely an accumulator and its rescale.
        if extents(&a) == extents(&b) && (a.is_real() || a.ty.element == b.ty.element) {
            pairs.extend(Pair::new(a, b));
        }
    }
    pairs
}

fn by_name([a, b]: [&ir::Graph; 2]) -> Vec<[ir::Value; 2]> {
    let in_b: HashMap<_, _> = b.names.iter().map(|(&value, named)| (&named.name, value)).collect();
    a.names.iter().filter_map(|(&value, named)| Some([value, *in_b.get(&named.name)?])).collect()
}

/// Where no name is shared, a graph and its edited copy are paired by position.
fn op_by_op(graphs: [&ir::Graph; 2]) -> Option<Vec<[ir::Value; 2]>> {
    let [a, b] = graphs.map(|graph| {
        let nodes = graph.nodes().iter().filter(|node| node.op.kind() != OpKind::Const);
        Vec::from_iter(nodes.flat_map(|node| &node.results).copied())
    });
    let kind = |side: usize, value| graphs[side].producer(value).map(|node| node.op.kind());
    // With two ops changed, they may as well have been reordered.
    let is_copy = a.len() == b.len()
        && a.iter().zip(&b).all(|(&x, &y)| graphs[0].ty(x) == graphs[1].ty(y))
        && a.iter().zip(&b).filter(|&(&x, &y)| kind(0, x) != kind(1, y)).count() <= 1;
    (is_copy && by_name(graphs).is_empty()).then(|| a.into_iter().zip(b).map(<[_; 2]>::from).collect())
}

/// Measures `pairs` in the given runs.
pub(super) fn measure(
    programs: [&Program; 2],
    pairs: &[Pair],
    feed: &mut Feed,
    runs: &[usize],
    options: &CompareOptions,
) -> Result<Vec<LayerComparison>> {
    let Some(&last) = runs.last().filter(|_| !pairs.is_empty()) else { return Ok(Vec::new()) };
    let probes = [0, 1].map(|side| probe(programs[side], pairs.iter().map(|pair| pair.0[side].value)));
    // An interpreter has been warned of already.
    let mut engines = Engines::new(probes.each_ref(), options, &mut Vec::new())?;
    let mut meters = Vec::from_iter(pairs.iter().map(|pair| Meter::new(pair, options.tolerance)));
    // State can be reached only through the runs before it.
    let has_state = programs.iter().any(|program| program.has_state());
    for run in (0..=last).filter(|run| has_state || runs.contains(run)) {
        if let ([Ok(a), Ok(b)], true) = (engines.run(&feed.inputs(run)?)?, runs.contains(&run)) {
            for (pair, meter) in pairs.iter().zip(&mut meters) {
                meter.add(pair.select([&a, &b]));
            }
        }
    }
    let locate = |side: usize, value| {
        programs[side].source.locator()(programs[side].ir.graph.producer(value)?.location)
    };
    let layer = |(pair, meter): (&Pair, Meter)| LayerComparison {
        name: programs[0].ir.graph.names.get(&pair.0[0].value).map(|named| named.name.clone()),
        locations: [0, 1].map(|side| locate(side, pair.0[side].value)),
        shape: pair.0[0].ty.shape.to_vec(),
        distance: meter.finish(),
    };
    Ok(pairs.iter().zip(meters).map(layer).filter(|layer| layer.distance.elements > 0).collect())
}

/// The program with `values` as further outputs.
fn probe(program: &Program, values: impl Iterator<Item = ir::Value>) -> Program {
    let mut probe = program.clone();
    probe.ir.graph.outputs.extend(values);
    probe.ir.outputs.resize(probe.ir.graph.outputs.len(), ir::Port::default());
    probe
}

pub(super) fn first_to_part(layers: &[LayerComparison], min_snr_db: Option<f64>) -> Option<usize> {
    layers.iter().map(|layer| &layer.distance).position(|distance| {
        let is_noisy = |least| distance.non_finite > 0 || distance.signal_to_noise_db < least;
        distance.differing > 0 && min_snr_db.is_none_or(is_noisy)
    })
}
