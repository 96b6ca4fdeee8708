//! Layers after a nearest upsample, which would compute the same thing for each copy of a pixel.

use tosaka_ir::op::{Conv, ResizeMode, TransposeConv};
use tosaka_ir::{Op, OpBuilder, OpKind, Scalar, Tensor, TensorType, resize_repeats};

use crate::optimize::egraph::{Builder, Value};
use crate::{Rule, Step};

pub(super) const RULES: &[Rule] = &[
    rule! {
        /// A 1x1 convolution moves before a nearest upsample.
        Optimization "conv-before-upsample": "(conv2d|depthwise_conv2d ?conv (resize ?resize ?x) ?weight ?bias)"
        => |g, conv: Step, resize: Step, x: Value, weight: Value, bias: Value| {
            (is_upsample(g, &resize, x) && is_pointwise(&conv.op, &g.ty(weight).shape)).then_some(())?;
            let sums = g.op(conv.op, &[x, weight, bias], conv.result.element)?;
            g.unary(resize.op, sums)
        }
    },
    rule! {
        /// So does an elementwise op, if its other operand is upsampled alike or is the same for all pixels.
        Optimization "elementwise-before-upsample":
        "(unary ?step (resize ?resize ?x)), (binary ?step (resize ?resize ?x) ?y), (binary ?step ?y (resize ?resize ?x))"
        => |g, step: Step, resize: Step, x: Value| {
            is_upsample(g, &resize, x).then_some(())?;
            g.matched_operands(&step).iter().find_map(|operands| before_upsample(g, &step, operands, &resize, x))
        }
    },
    rule! {
        /// A nearest upsample and a convolution are a transposed convolution with sums of the weights, if those fit.
        Optimization "upsample-into-conv": "(conv2d ?conv (resize ?resize ?x) ?weight ?bias)"
        => |g, conv: Conv, resize: Step, x: Value, weight: Value, bias: Value| {
            let Op::Resize(sampling) = &resize.op else { return None };
            as_transposed(g, &conv, resize_repeats(sampling, g.ty(x), &resize.result)?, [x, weight, bias])
        }
    },
];

/// The most copies of a pixel for which weights are summed.
const MOST_COPIES: usize = 64;

/// Whether the resize only copies pixels, and gives more than it takes.
fn is_upsample(g: &Builder, resize: &Step, x: Value) -> bool {
    let Op::Resize(sampling) = &resize.op else { return false };
    let (from, to) = (g.ty(x), &resize.result);
    sampling.mode == ResizeMode::Nearest && from.element == to.element && from.count() < to.count()
}

fn is_pointwise(op: &Op, weights: &[usize]) -> bool {
    let (conv, kernel) = match op {
        Op::Conv2d(conv) => (conv, &weights[1..3]),
        Op::DepthwiseConv2d(conv) => (conv, &weights[..2]),
        _ => return false,
    };
    kernel == [1, 1] && conv.stride[..] == [1, 1] && conv.pad[..] == [0; 4]
}

fn before_upsample(
    g: &mut Builder,
    step: &Step,
    operands: &[Value],
    resize: &Step,
    x: Value,
) -> Option<Value> {
    let pixels = |x: Value| g.ty(x).shape.get(1..3);
    let source = |&operand: &Value| {
        let is_alike = |&(op, source): &(&Op, Value)| {
            *op == resize.op && pixels(source) == pixels(x) && g.ty(source).element == g.ty(operand).element
        };
        // A table's entries have no pixels.
        let is_uniform = pixels(operand).is_none_or(|extents| extents == [1, 1]);
        g.producers(operand, OpKind::Resize)
            .find(is_alike)
            .map(|(_, source)| source)
            .or(is_uniform.then_some(operand))
    };
    let sources: Vec<Value> = operands.iter().map(source).collect::<Option<_>>()?;
    (step.op != Op::IntDiv && sources.iter().any(|&source| pixels(source) == pixels(x))).then_some(())?;
    let small = g.op(step.op.clone(), &sources, step.result.element)?;
    g.unary(resize.op.clone(), small).filter(|&result| *g.ty(result) == step.result)
}

fn as_transposed(
    g: &mut Builder,
    conv: &Conv,
    repeats: [usize; 2],
    [x, weight, bias]: [Value; 3],
) -> Option<Value> {
    let ([_, kh, kw, _], element) = (g.ty(weight).dims(), g.ty(weight).element);
    let applies =
        kh * kw > 1 && conv.stride[..] == [1, 1] && (2..=MOST_COPIES).contains(&(repeats[0] * repeats[1]));
    // Between taps that lie further apart the kernel would be zeros, and `f16` is too coarse for the sums.
    let is_dense = (0..2).all(|axis| conv.dilation[axis] <= repeats[axis]);
    (applies && is_dense && matches!(element, Scalar::I4 | Scalar::I8 | Scalar::F32)).then_some(())?;

    let (shape, sums) = summed_weights(&g.elements(weight)?, conv, repeats);
    let (weights, weight_zp) = if element.is_float() {
        (Tensor::from_floats(TensorType::new(&shape, element), sums), 0)
    } else {
        let fits = |zero_point: &i64| sums.iter().all(|&sum| i8::try_from(sum as i64 + zero_point).is_ok());
        let zero_point = [0, conv.weight_zp].into_iter().find(fits)?;
        let stored = sums.into_iter().map(|sum| sum as i64 + zero_point);
        (Tensor::from_ints(TensorType::new(&shape, Scalar::I8), stored), zero_point)
    };
    let overlap = |side: usize| (shape[1 + side / 2] - repeats[side / 2]) as i64;
    let out_pad = conv.pad.iter().enumerate().map(|(side, &pad)| pad as i64 - overlap(side)).collect();
    let Conv { input_zp, acc_type, .. } = *conv;
    let transposed = TransposeConv { input_zp, weight_zp, out_pad, stride: repeats[..].into(), acc_type };
    let weights = g.constant(weights);
    g.op(Op::TransposeConv2d(transposed), &[x, weights, bias], g.result().element)
}

/// What one pixel adds to the outputs around it through all its copies, without a zero point, and that kernel's shape.
fn summed_weights(weights: &Tensor, conv: &Conv, repeats: [usize; 2]) -> ([usize; 4], Vec<f64>) {
    let [oc, kh, kw, ic] = weights.ty().dims();
    let (height, width) =
        ((kh - 1) * conv.dilation[0] + repeats[0], (kw - 1) * conv.dilation[1] + repeats[1]);
    let mut sums = vec![0.0; oc * height * width * ic];
    for (index, weight) in weights.floats().enumerate() {
        let (output, row, column) = (index / (kh * kw * ic), index / (kw * ic) % kh, index / ic % kw);
        let (top, left) = ((kh - 1 - row) * conv.dilation[0], (kw - 1 - column) * conv.dilation[1]);
        for y in top..top + repeats[0] {
            for x in left..left + repeats[1] {
                sums[((output * height + y) * width + x) * ic + index % ic] += weight - conv.weight_zp as f64;
            }
        }
    }
    ([oc, height, width, ic], sums)
}
