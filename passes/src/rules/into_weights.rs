//! Data movement that constant weights can do instead, by being moved themselves.

use tosaka_ir::op::{Conv, Matmul, Transpose};
use tosaka_ir::{Op, OpBuilder, OpKind, Shape};

use super::factors::{Factor, Factors, is_in_order, product, transposed_order};
use super::layer::Layer;
use crate::optimize::egraph::{Builder, Value};
use crate::optimize::survey::axes::{inverse, permuted};
use crate::{Rule, Step};

pub(super) const RULES: &[Rule] = &[
    rule! {
        /// A channel shuffle, a transpose before a flatten or a space-to-depth goes into the weights of the convolution after it.
        Optimization "transpose-into-conv": "(conv2d ?conv (reshape ?merge (transpose ?order ?x)) ?weight ?bias)"
        => |g, conv: Conv, merge: Step, order: Transpose, x: Value, weight: Value, bias: Value| {
            let factors = Factors::new(&g.ty(x).shape, &order.perms, &merge.result.shape)?;
            into_convolution(g, conv, merge.result.dims(), factors, [x, weight, bias])
        }
    },
    rule! {
        /// A transpose within the rows of a matmul's left side goes into its constant right side.
        Optimization "transpose-into-matmul": "(matmul ?matmul (reshape ?merge (transpose ?order ?x)) ?weight)"
        => |g, matmul: Matmul, merge: Step, order: Transpose, x: Value, weight: Value| {
            let channels = shuffled_channels(g, x, &order, &merge).filter(|_| g.is_constant(weight))?;
            let x = g.reshape(x, &merge.result.shape).filter(|&x| is_new_input(g, OpKind::Matmul, x))?;
            let [batches, depth, columns] = g.ty(weight).dims();
            let weight = unshuffled(g, weight, [batches, columns], &channels)?;
            let weight = g.reshape(weight, &[batches, depth, columns]).filter(|&moved| g.is_constant(moved))?;
            g.op(Op::Matmul(matmul), &[x, weight], g.result().element)
        }
    },
    rule! {
        /// A channel shuffle goes into the weights, biases and scales of the layer before it.
        Optimization "shuffle-into-producer": "(reshape ?merge (transpose ?order (reshape ?split ?x)))"
        => |g, merge: Step, order: Transpose, split: Step, x: Value| {
            (g.ty(x).shape.last() == merge.result.shape.last()).then_some(())?;
            let split = g.reshape(x, &split.result.shape)?;
            let channels = shuffled_channels(g, split, &order, &merge)?;
            let layer = Layer::ending_at(g, x).filter(|layer| g.is_constant(layer.contraction.operands[1]))?;
            let shuffled = layer.reordered(g, &sources(&channels))?;
            g.reshape(shuffled, &merge.result.shape)
        }
    },
];

fn into_convolution(
    g: &mut Builder,
    mut conv: Conv,
    [images, height, width, _]: [usize; 4],
    mut factors: Factors,
    [x, weight, bias]: [Value; 3],
) -> Option<Value> {
    factors.take_in_order(0).and(factors.take_in_order(1))?;
    // The rows of a block lie between the other rows and the columns. Its columns are as good as channels.
    let rows = if width > 1 { factors.take(3) } else { Vec::new() };
    factors.take_in_order(2)?;
    let (channels, block_rows) = (factors.take(3), product(&rows));
    let moves =
        if rows.is_empty() { !is_in_order(&channels) } else { !channels.is_empty() && conv.dilation[0] == 1 };
    (factors.is_empty() && moves && g.is_constant(weight)).then_some(())?;

    // Where `x` is split from an image, that image is what a pad or a layer before it has.
    let depth = product(&channels);
    let is_image = |&(_, whole): &(&Op, Value)| match g.ty(whole).shape[..] {
        [n, h, _, c] => [n, h] == [images, height * block_rows] && depth.is_multiple_of(c),
        _ => false,
    };
    let image = g.producers(x, OpKind::Reshape).find(is_image).filter(|_| conv.dilation[1] == 1);
    let block = [block_rows, image.map_or(1, |(_, whole)| depth / g.ty(whole).shape[3])];
    for (axis, factor) in block.into_iter().enumerate() {
        conv.stride[axis] *= factor;
        conv.pad[2 * axis..][..2].iter_mut().for_each(|amount| *amount *= factor);
    }

    let x = g.reshape(x, &[images, height * block[0], width * block[1], depth / block[1]])?;
    is_new_input(g, OpKind::Conv2d, x).then_some(())?;
    let [oc, kh, kw, _] = g.ty(weight).dims();
    let weight = unshuffled(g, weight, [oc * kh * kw, 1], &[rows, channels].concat())?;
    let weight = g.shuffle(weight, &[oc * kh, kw, block[0], depth], &[0, 2, 1, 3])?;
    let weight = g.reshape(weight, &[oc, kh * block[0], kw * block[1], depth / block[1]])?;
    g.is_constant(weight).then_some(())?;
    g.conv2d(conv, x, weight, bias)
}

/// One form for each input is enough. Layouts that lead back to each other would otherwise move the weights forever.
fn is_new_input(g: &Builder, kind: OpKind, x: Value) -> bool {
    !g.producers(g.root(), kind).any(|(_, input)| g.is_same(input, x))
}

/// The factors of the last axis of `merge`, if the transpose reorders those and no others.
fn shuffled_channels(g: &Builder, x: Value, order: &Transpose, merge: &Step) -> Option<Vec<Factor>> {
    let channels = *merge.result.shape.last()?;
    let mut factors =
        Factors::new(&g.ty(x).shape, &order.perms, &[merge.result.count() / channels, channels])?;
    factors.take_in_order(0)?;
    Some(factors.take(1)).filter(|channels| factors.is_empty() && !is_in_order(channels))
}

/// Takes `weights` as `[outer, channels, inner]`, and undoes the transpose of the channels' factors.
fn unshuffled(
    g: &mut Builder,
    weights: Value,
    [outer, inner]: [usize; 2],
    channels: &[Factor],
) -> Option<Value> {
    let order = transposed_order(channels);
    let extents = order.iter().map(|&index| channels[index].extent);
    let shape: Shape = [outer].into_iter().chain(extents).chain([inner]).collect();
    let back = inverse(&order).into_iter().map(|axis| axis + 1);
    g.shuffle(weights, &shape, &[0].into_iter().chain(back).chain([shape.len() - 1]).collect::<Shape>())
}

/// For each channel after the transpose, the one that it was before.
fn sources(channels: &[Factor]) -> Vec<usize> {
    let with_strides: Vec<_> = channels
        .iter()
        .enumerate()
        .map(|(index, factor)| (factor.extent, product(&channels[index + 1..])))
        .collect();
    let axes: Vec<(usize, usize)> = permuted(&with_strides, &transposed_order(channels));
    axes.into_iter().fold(vec![0], |starts, (extent, stride)| {
        starts.into_iter().flat_map(|start| (0..extent).map(move |index| start + index * stride)).collect()
    })
}
