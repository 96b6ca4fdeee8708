//! Post-training quantization, in steps that each give a program:
//!
//! 1. [`prepare`] folds and respells a float program.
//! 2. [`calibrate`] finds its ranges from samples, and tunes its weights. If [`choose`] then raises the precision of
//!    some tensors, it is done again.
//! 3. [`assign_types`] puts casts around its ops, by those ranges.
//! 4. [`crate::insert_rescales`] makes integer TOSA of that.
//!
//! A [`Plan`] says which tensors are stored and which share a scale. It depends on the ops and their precisions alone.

mod calibration;
mod embeddings;
mod functions;
mod idioms;
mod intervals;
mod layer;
mod masks;
mod noise;
mod parts;
mod plan;
mod precision;
mod prepare;
mod ratio;
mod roles;
mod scales;
mod sets;
mod types;
mod writer;

pub use calibration::{Calibrated, Methods, Observe, Visitor, calibrate};
pub use intervals::infer_ranges;
pub use masks::may_be_masks;
pub use noise::{LayerNoise, Noise};
pub use parts::{Part, Parts, label_parts};
pub use plan::Plan;
pub use precision::{Aim, Blame, Changes, Effects, Simulate, Simulation, choose};
pub use prepare::{fake_quants_to_ranges, is_calibrated, prepare};
pub use ratio::Ratio;
pub use types::{Edges, Typed, assign_types};

use tosaka_ir::{Graph, Node, Scalar, Value};

/// A constant of the model that is this low or lower counts as a mask.
const STATED_MASK: f64 = -9e3;

/// Whether `value` is a float that is computed at run time.
fn is_activation(graph: &Graph, value: Value) -> bool {
    graph.ty(value).element == Scalar::F32 && graph.constant(value).is_none()
}

/// The value of every element of a constant, if they are all alike.
fn scalar(graph: &Graph, value: Value) -> Option<f64> {
    Some(graph.constant(value)?.as_splat()?.to_f64())
}

/// The operand that a binary op takes with a scalar, and that scalar.
fn with_scalar(graph: &Graph, node: &Node) -> Option<(Value, f64)> {
    let &[a, b] = &node.operands[..] else { return None };
    let (x, number) = scalar(graph, b).map(|number| (a, number)).or_else(|| Some((b, scalar(graph, a)?)))?;
    (graph.ty(x) == graph.ty(node.result())).then_some((x, number))
}

/// For each value, the nodes that use it, once each. The graph's end counts as the node after the last.
fn users(graph: &Graph) -> Vec<Vec<usize>> {
    let mut users = vec![Vec::new(); graph.value_count()];
    let operands = graph.nodes().iter().map(|node| &node.operands[..]).chain([&graph.outputs[..]]);
    for (index, operands) in operands.enumerate() {
        for operand in operands {
            if users[operand.index()].last() != Some(&index) {
                users[operand.index()].push(index);
            }
        }
    }
    users
}
