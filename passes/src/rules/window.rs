//! What the rules that take a convolution apart have in common.

use tosaka_ir::op::Conv;
use tosaka_ir::{Op, OpBuilder, Scalar, Shape};

use crate::optimize::egraph::{Builder, Outline, Value};

/// The most taps, phases or batches that a rule spells out one by one.
pub(super) const MAX_PIECES: usize = 1024;

/// For each tap of the kernel in row-major order, the pixels that it meets, as `[N, OH, OW, C]`.
/// The matched tensor is the convolution's result, and `fill` is what pads `x`.
pub(super) fn taps(
    g: &mut Builder,
    conv: &Conv,
    x: Value,
    kernel: [usize; 2],
    fill: i64,
) -> Option<Vec<Value>> {
    let ([n, h, w, c], [_, oh, ow, _]) = (g.ty(x).dims(), g.result().dims());
    // TOSA has no strided slice. Cut into blocks of one stride, an axis has a tap at one place in each.
    let [(sy, rows, vertical), (sx, columns, horizontal)] =
        [(0, h, oh), (1, w, ow)].map(|(axis, input, output)| {
            let stride = if output == 1 { 1 } else { conv.stride[axis] };
            let blocks = (kernel[axis] - 1) * conv.dilation[axis] / stride + output;
            let before = conv.pad[2 * axis];
            (stride, blocks, [before, blocks * stride - before - input])
        });
    let padded = g.pad_with_int(x, &[[0, 0], vertical, horizontal, [0, 0]], fill)?;
    let is_strided = sy > 1 || sx > 1;
    let source = if is_strided { g.reshape(padded, &[n, rows, sy, columns, sx, c])? } else { padded };
    let tap = |index: usize| {
        let (y, x) = (index / kernel[1] * conv.dilation[0], index % kernel[1] * conv.dilation[1]);
        if !is_strided {
            return g.slice(source, &[0, y, x, 0], &[n, oh, ow, c]);
        }
        let pixels = g.slice(source, &[0, y / sy, y % sy, x / sx, x % sx, 0], &[n, oh, 1, ow, 1, c])?;
        g.reshape(pixels, &[n, oh, ow, c])
    };
    (0..kernel[0] * kernel[1]).map(tap).collect()
}

/// The type in which the matched convolution sums, if TOSA can add that.
pub(super) fn sum_type(g: &Builder, conv: &Conv) -> Option<Scalar> {
    match g.result().element {
        Scalar::I48 => None,
        Scalar::F16 => Some(conv.acc_type),
        element => Some(element),
    }
}

/// Makes the matched convolution's result from its sums, whose last axis is its channels.
pub(super) fn add_bias(g: &mut Builder, sums: Value, bias: Value) -> Option<Value> {
    let (element, result) = (g.ty(sums).element, g.result().clone());
    let mut shape = Shape::from_elem(1, g.ty(sums).rank() - 1);
    shape.push(g.ty(bias).count());
    let bias = g.cast(bias, element)?;
    let bias = g.reshape(bias, &shape)?;
    let sums = g.op(Op::Add, &[sums, bias], element)?;
    let sums = g.cast(sums, result.element)?;
    g.reshape(sums, &result.shape)
}

/// A convolution at stride 1 with no zero points.
pub(super) fn plain_conv(pad: [usize; 4], acc_type: Scalar) -> Conv {
    let unit = || Shape::from_elem(1, 2);
    Conv { input_zp: 0, weight_zp: 0, pad: pad[..].into(), stride: unit(), dilation: unit(), acc_type }
}

/// The price of an elementwise op on as many `element`s as the matched tensor has.
pub(super) fn estimate_pass(g: &Builder, op: &Op, element: Scalar) -> u64 {
    let whole = Outline { ty: g.result().with_element(element), is_constant: false };
    let scalar =
        Outline { ty: whole.ty.with_shape(&Shape::from_elem(1, whole.ty.rank())), is_constant: true };
    g.estimate(op, &[whole, scalar], element)
}
