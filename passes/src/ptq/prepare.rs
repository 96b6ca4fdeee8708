//! From a float program as a framework wrote it to one with as few tensors to round as can be.

use tosaka_ir::op::{Category, Clamp, Encoding, NanMode};
use tosaka_ir::{
    Diagnostic, Graph, Interval, Node, Number, Op, OpBuilder, Program, Scalar, Tensor, TensorType, Value,
};

use super::embeddings::scale_rows;
use super::plan::Plan;
use super::writer::Writer;
use crate::optimize::rewrite_whole;
use crate::rules::{float, simplifications};
use crate::{CostModel, Operand};

/// The program in `f32`, its signature too, and rewritten by the float rules. Its ranges follow their tensors.
pub fn prepare(program: &Program) -> Result<Program, Vec<Diagnostic>> {
    if is_calibrated(&program.graph) {
        return Ok(with_own_biases(program));
    }
    // The float rules look for constants that are folded already, and leave reshapes and clamps to be merged.
    let folded = rewrite_whole(&in_single_precision(program), std::iter::empty(), &FewestRoundings)?.program;
    let respelled = rewrite_whole(&folded, float::rules(), &FewestRoundings)?.program;
    let merged = rewrite_whole(&respelled, simplifications(), &FewestRoundings)?.program;
    Ok(with_own_biases(&rewrite(&merged, scale_rows)))
}

/// The rules would fold the conversions of mixed precision back into the weights.
pub fn is_calibrated(graph: &Graph) -> bool {
    !graph.precisions.is_empty()
        && Plan::new(graph, Scalar::I8).observed.iter().all(|value| graph.ranges.contains_key(value))
}

/// A `qcast` that a `dcast` undoes becomes a clamp with a range. What it did to a constant is folded later.
pub fn fake_quants_to_ranges(program: &Program) -> Program {
    rewrite(program, |writer, node| {
        let Some((real, encoding, storage)) = fake_quant(writer.source, node) else { return false };
        let between = |ends: [i64; 2]| ends.map(|stored| Scalar::F32.round(encoding.real(0, stored)));
        let [min_val, max_val] = between(encoding.range.into()).map(Number::float);
        let (clamp, real) = (Clamp { min_val, max_val, nan_mode: NanMode::Propagate }, writer.twin(real));
        let clamped = writer.unary(Op::Clamp(clamp), real);
        let [low, high] = between([storage.min_int(), storage.max_int()]);
        writer.graph.ranges.insert(clamped, Interval { low, high });
        writer.define(node.result(), clamped);
        true
    })
}

fn fake_quant<'a>(graph: &Graph, node: &'a Node) -> Option<(Value, &'a Encoding, Scalar)> {
    let Op::Dequantize(from) = &node.op else { return None };
    let cast = graph.producer(node.operands[0])?;
    let is_undone = matches!(&cast.op, Op::Quantize(to) if to.encoding == *from && from.axis().is_none());
    let real = *cast.operands.first()?;
    (is_undone && graph.constant(real).is_none() && graph.ty(real) == graph.ty(node.result()))
        .then(|| (real, from, graph.ty(cast.result()).element))
}

/// Copies each node that `replace` does not see to.
fn rewrite(program: &Program, replace: impl FnMut(&mut Writer, &Node) -> bool) -> Program {
    rewrite_from(program, TensorType::clone, replace).finish(program)
}

fn rewrite_from<'a>(
    program: &'a Program,
    input_type: fn(&TensorType) -> TensorType,
    mut replace: impl FnMut(&mut Writer, &Node) -> bool,
) -> Writer<'a> {
    let mut writer = Writer::new(&program.graph);
    for &input in program.graph.inputs() {
        let twin = writer.graph.add_input(input_type(program.graph.ty(input)));
        writer.define(input, twin);
    }
    for node in program.graph.nodes() {
        writer.location = node.location;
        if !replace(&mut writer, node) && !matches!(node.op, Op::Const(_)) {
            let operands = writer.twins(&node.operands);
            writer.copy(node, &operands);
        }
    }
    writer
}

fn single(ty: &TensorType) -> TensorType {
    if ty.element.is_float() { ty.with_element(Scalar::F32) } else { ty.clone() }
}

/// Control flow and variables keep their types, between casts.
fn in_single_precision(program: &Program) -> Program {
    let source = &program.graph;
    let narrow = |writer: &mut Writer, node: &Node| {
        let (mut op, mut operands) = (node.op.clone(), writer.twins(&node.operands));
        if op.kind().category() == Category::Control {
            for (operand, &old) in operands.iter_mut().zip(&node.operands) {
                *operand = writer.cast(*operand, source.ty(old).element);
            }
            writer.copy(node, &operands);
            for &result in &node.results {
                let twin = writer.twin(result);
                let narrowed = writer.cast(twin, single(source.ty(result)).element);
                writer.define(result, narrowed);
            }
            return true;
        }
        let ty = single(source.ty(node.result()));
        match &mut op {
            Op::Const(literal) if *literal.values.ty() != ty => {
                literal.values = Tensor::from_floats(ty.clone(), literal.values.floats());
            }
            Op::Cast if *writer.graph.ty(operands[0]) == ty => op = Op::Identity,
            Op::Conv2d(conv) | Op::Conv3d(conv) | Op::DepthwiseConv2d(conv) if conv.acc_type.is_float() => {
                conv.acc_type = Scalar::F32;
            }
            Op::TransposeConv2d(conv) if conv.acc_type.is_float() => conv.acc_type = Scalar::F32,
            Op::AvgPool2d(pool) if pool.acc_type.is_float() => pool.acc_type = Scalar::F32,
            _ => {}
        }
        let twin =
            if op == Op::Identity { operands[0] } else { writer.graph.add(op, &operands, ty, node.location) };
        writer.define(node.result(), twin);
        true
    };
    rewrite_from(program, single, narrow).finish(program)
}

/// Calibration changes a bias in place, so no two layers share one and no channels share an element.
fn with_own_biases(program: &Program) -> Program {
    rewrite(program, |writer, node| {
        let bias = node.operands.get(2).and_then(|&bias| writer.source.constant(bias));
        let Some(bias) = bias.filter(|_| node.op.kind().category() == Category::Contraction) else {
            return false;
        };
        let channels = writer.source.ty(node.result()).shape.last().copied().unwrap_or(1);
        let mut operands = writer.twins(&node.operands[..2]);
        operands.push(
            writer.constant(bias.select(&[channels], (0..channels).map(|index| index % bias.ty().count()))),
        );
        writer.copy(node, &operands);
        true
    })
}

/// Each op that computes adds the noise of one rounding. A contraction costs far more, so that none is duplicated.
struct FewestRoundings;

impl CostModel for FewestRoundings {
    fn cost(&self, op: &Op, operands: &[Operand], result: &TensorType) -> Option<u64> {
        const ROUNDING: u64 = 1 << 32;
        let is_outer_product = operands.iter().all(|operand| operand.ty.count() < result.count());
        let weight = match (op, op.kind().category()) {
            (Op::Reshape(_), _) => return Some(1),
            (Op::Matmul(_), _) => 72,
            (_, Category::Contraction) => 64,
            (_, Category::Layout) | (Op::Clamp(_), _) => 0,
            (Op::Pow, _) => 2,
            (_, Category::Elementwise) if is_outer_product => 2,
            _ => 1,
        };
        Some(weight * ROUNDING + result.count() as u64)
    }
}
