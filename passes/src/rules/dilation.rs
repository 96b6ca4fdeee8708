//! TensorFlow's way to dilate: it moves the phases of a grid into the batch, convolves, and moves them back.

use tosaka_ir::op::Transpose;
use tosaka_ir::{Op, OpBuilder, OpKind};

use super::factors::{Factor, Factors, product, transposed_order};
use super::layer::{Layer, MAX_DEPTH};
use crate::optimize::egraph::{Builder, Definition, Value};
use crate::{Rule, Step};

pub(super) const RULES: &[Rule] = &[rule! {
    /// A layer between a space-to-batch and a batch-to-space is a dilated one.
    Optimization "space-to-batch-to-dilation": "(transpose ?back (reshape ?split ?x))"
    => |g, back: Transpose, split: Step, x: Value| dilated(g, &back, &split.result.shape, x)
}];

fn dilated(g: &mut Builder, back: &Transpose, split: &[usize], end: Value) -> Option<Value> {
    let layer = Layer::ending_at(g, end)?;
    let Definition { mut step, mut operands } = layer.contraction.clone();
    let (Op::Conv2d(conv) | Op::DepthwiseConv2d(conv)) = &mut step.op else { return None };
    let ([_, height, width, channels], [_, rows, columns, outputs]) =
        (g.ty(operands[0]).dims(), step.result.dims());
    let (x, mut factors) = before_transpose(g, operands[0]).filter(|_| conv.stride[..] == [1, 1])?;

    let images = factors.take(0);
    let down = factors.take_in_order(1).map(|_| factors.take(0))?;
    let across = factors.take_in_order(2).map(|_| factors.take(0))?;
    factors.take_in_order(3)?;
    let block = [product(&down), product(&across)];
    (factors.is_empty() && block != [1, 1]).then_some(())?;

    // The axes of the layer's result, each with its position in the dilated layer's.
    let batch: Vec<Factor> = [&images[..], &down, &across].concat();
    let (first_down, first_across) = (images.len(), images.len() + down.len());
    let position =
        |index: usize| index + usize::from(index >= first_down) + usize::from(index >= first_across);
    let mut axes: Vec<_> =
        transposed_order(&batch).iter().map(|&index| (batch[index].extent, position(index))).collect();
    axes.extend([(rows, first_down), (columns, first_across + 1), (outputs, usize::MAX)]);
    axes.retain(|&(extent, _)| extent > 1);
    is_put_in_order(&axes, split, back).then_some(())?;

    for (axis, factor) in block.into_iter().enumerate() {
        conv.dilation[axis] *= factor;
        conv.pad[2 * axis..][..2].iter_mut().for_each(|amount| *amount *= factor);
    }
    operands[0] = g.reshape(x, &[product(&images), height * block[0], width * block[1], channels])?;
    let sums = g.op(step.op, &operands, step.result.element)?;
    let result = layer.finish(g, sums)?;
    g.reshape(result, &g.result().shape.clone())
}

/// The tensor that is transposed and then reshaped to give `merged`, and what becomes of its axes.
fn before_transpose(g: &Builder, merged: Value) -> Option<(Value, Factors)> {
    let operand = |&x: &Value| Some(g.definition(x, OpKind::Reshape)?.operands[0]);
    std::iter::successors(Some(merged), operand).take(MAX_DEPTH).find_map(|x| {
        let (Op::Transpose(order), source) = g.producers(x, OpKind::Transpose).next()? else { return None };
        Some((source, Factors::new(&g.ty(source).shape, &order.perms, &g.ty(merged).shape)?))
    })
}

/// Whether `shape` has just these `axes` beside those of extent 1, and the transpose sorts them by their positions.
fn is_put_in_order(axes: &[(usize, usize)], shape: &[usize], transpose: &Transpose) -> bool {
    let long: Vec<usize> = (0..shape.len()).filter(|&axis| shape[axis] > 1).collect();
    let position = |axis: &usize| Some(axes[long.binary_search(axis).ok()?].1);
    long.iter().map(|&axis| shape[axis]).eq(axes.iter().map(|&(extent, _)| extent))
        && transpose.perms.iter().filter_map(position).is_sorted()
}
