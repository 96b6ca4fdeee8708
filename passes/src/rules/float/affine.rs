//! Batch normalisation, biases and constant scales, which go into the weights next to them.

use tosaka_ir::op::Axis;
use tosaka_ir::{Op, OpBuilder, Scalar};

use super::chain::{Affine, AffineChain, along};
use crate::optimize::egraph::{Builder, Value};
use crate::rules::filters::is_f32;
use crate::rules::window::plain_conv;
use crate::{Rule, Step};

/// The greatest offset that goes into the bias after it. Where an offset cancels most of its input, as the mean of a
/// raw feature does, the same would happen to the convolution's sums, and take their precision.
const MAX_OFFSET: f64 = 64.0;

pub(crate) const RULES: &[Rule] = &[
    rule! {
        /// A float matmul by one constant matrix is a 1x1 convolution, which has a bias and a scale for each channel.
        Optimization "weights-to-conv": "(matmul ?matmul ?a ?b)" => |g, a: Value, b: Value| as_convolution(g, a, b)
    },
    rule! {
        /// Float sums and products with a constant for each channel, such as BatchNorm, go into the convolution before them.
        Optimization "fold-into-producer": "(add|sub|mul ?op ?a ?b)" if is_f32 => |g| into_producer(g)
    },
    rule! {
        /// Such products go into the convolution after them, and such sums too if they are small and it has no padding.
        Optimization "fold-into-consumer": "(conv2d|conv3d|depthwise_conv2d|transpose_conv2d ?conv ?x ?weights ?bias)"
        if is_f32 => |g, conv: Step, x: Value, weights: Value, bias: Value| into_consumer(g, conv, [x, weights, bias])
    },
];

pub(super) const MERGE_AFFINE: Rule = rule! {
    /// Any number of sums and products with a constant for each channel are one product and one sum.
    Optimization "merge-affine": "(add|sub|mul ?op ?a ?b)" => |g| merged(g)
};

fn as_convolution(g: &mut Builder, a: Value, b: Value) -> Option<Value> {
    let ([batches, rows, depth], [_, _, columns]) = (g.ty(a).dims(), g.ty(b).dims());
    (batches == 1 && g.is_constant(b) && g.ty(a).element == Scalar::F32).then_some(())?;
    let image = g.reshape(a, &[1, rows, 1, depth])?;
    let filters = g.transpose(b, &[0, 2, 1])?;
    let filters = g.reshape(filters, &[columns, 1, 1, depth])?;
    let zeros = g.splat(&[columns], Scalar::F32, 0)?;
    let products = g.conv2d(plain_conv([0; 4], Scalar::F32), image, filters, zeros)?;
    g.reshape(products, &[1, rows, columns])
}

fn into_producer(g: &mut Builder) -> Option<Value> {
    // A chain is followed through transposes, so its twins in other layouts have nothing to add.
    g.facts(g.root()).in_source.then_some(())?;
    let chain = AffineChain::ending_at(g, g.root(), None)?;
    let (conv, [x, weights, bias]) = chain.convolution(g)?;
    (chain.counts() != (0, 0) && chain.axis.is_none_or(|axis| axis + 1 == conv.result.rank()))
        .then_some(())?;
    chain.has_ordinary_constants(g).then_some(())?;
    let Affine { scale, offset } = chain.affine(g)?;
    let weights = if let Op::DepthwiseConv2d(_) = conv.op {
        let [height, width, channels, multiplier] = g.ty(weights).dims();
        let by_output = g.reshape(weights, &[height, width, channels * multiplier])?;
        let scaled = along(g, Op::MUL, by_output, scale, 2)?;
        g.reshape(scaled, &[height, width, channels, multiplier])?
    } else {
        along(g, Op::MUL, weights, scale, 0)?
    };
    let bias = g.op(Op::MUL, &[bias, scale], Scalar::F32)?;
    let bias = g.op(Op::Add, &[bias, offset], Scalar::F32)?;
    let folded = g.op(conv.op, &[x, weights, bias], Scalar::F32)?;
    chain.moved(g, folded)
}

fn into_consumer(g: &mut Builder, conv: Step, [x, weights, mut bias]: [Value; 3]) -> Option<Value> {
    let last = g.ty(x).rank() - 1;
    let chain = AffineChain::ending_at(g, x, Some(last))?;
    let (products, sums) = chain.counts();
    let (is_unpadded, is_depthwise) = match &conv.op {
        Op::Conv2d(window) | Op::Conv3d(window) | Op::DepthwiseConv2d(window) => {
            (window.pad.iter().all(|&amount| amount == 0), matches!(conv.op, Op::DepthwiseConv2d(_)))
        }
        _ => (false, false),
    };
    // A convolution before the chain is the better place: it has a scale for each of these channels.
    let applies = products + sums > 0 && (sums == 0 || is_unpadded) && chain.convolution(g).is_none();
    (applies && g.is_constant(weights) && g.is_constant(bias) && chain.has_ordinary_constants(g))
        .then_some(())?;
    let (Affine { scale, offset }, axis) = (chain.affine(g)?, if is_depthwise { 2 } else { last });
    if sums > 0 {
        g.elements(offset)?.floats().all(|offset| offset.abs() <= MAX_OFFSET).then_some(())?;
        let (terms, outputs) = (along(g, Op::MUL, weights, offset, axis)?, conv.result.shape[last]);
        let depth = g.ty(terms).count() / outputs;
        let (shape, axis) = if is_depthwise { ([depth, outputs], 0) } else { ([outputs, depth], 1) };
        let terms = g.reshape(terms, &shape)?;
        let totals = g.unary(Op::ReduceSum(Axis { axis }), terms)?;
        let totals = g.reshape(totals, &[outputs])?;
        bias = g.op(Op::Add, &[bias, totals], Scalar::F32)?;
    }
    let (x, weights) = (chain.moved(g, chain.base)?, along(g, Op::MUL, weights, scale, axis)?);
    g.op(conv.op, &[x, weights, bias], Scalar::F32)
}

fn merged(g: &mut Builder) -> Option<Value> {
    let chain = AffineChain::ending_at(g, g.root(), None)?;
    let (products, sums) = chain.counts();
    (products > 1 || sums > 1).then_some(())?;
    let (Affine { scale, offset }, axis) = (chain.affine(g)?, chain.axis.unwrap_or(0));
    let scaled = along(g, Op::MUL, chain.base, scale, axis)?;
    let shifted = if sums == 0 { scaled } else { along(g, Op::Add, scaled, offset, axis)? };
    chain.moved(g, shifted)
}
