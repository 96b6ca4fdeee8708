//! Convolution as matmul, and back.
//!
//! Each rule fires only if the target has the new op and asks less for it, so they cannot feed each
//! other forever. Neither takes 16-bit integers: TOSA cannot add a bias to `i48`, nor convolve with `i16`.

use tosaka_ir::op::{Conv, Matmul};
use tosaka_ir::{Op, OpBuilder, Scalar};

use super::window::{MAX_PIECES, add_bias, estimate_pass, plain_conv, sum_type, taps};
use crate::Rule;
use crate::optimize::egraph::{Builder, Outline, Value};

pub(super) const RULES: &[Rule] = &[
    rule! {
        /// A convolution is a matmul whose rows are its windows, then its bias; at 1x1 the rows are the pixels.
        Lowering "conv-to-matmul": "(conv2d ?conv ?x ?weight ?bias)"
        => |g, conv: Conv, x: Value, weight: Value, bias: Value| as_matmul(g, &conv, x, weight, bias)
    },
    rule! {
        /// A matmul is a 1x1 convolution for each batch.
        Lowering "matmul-to-conv": "(matmul ?matmul ?a ?b)"
        => |g, matmul: Matmul, a: Value, b: Value| as_convolutions(g, &matmul, a, b)
    },
];

fn as_matmul(g: &mut Builder, conv: &Conv, x: Value, weight: Value, bias: Value) -> Option<Value> {
    let ([oc, kh, kw, ic], factor) = (g.ty(weight).dims(), g.ty(x).element);
    let (rows, depth, element) = (g.result().count() / oc, kh * kw * ic, sum_type(g, conv)?);
    let matmul = Op::Matmul(Matmul { a_zp: conv.input_zp, b_zp: conv.weight_zp });
    let sides = [
        g.outline(x).with_shape(&[1, rows, depth]),
        g.outline(weight).with_shape(&[1, depth, oc]).with_element(factor),
    ];
    let estimate = g.estimate(&matmul, &sides, element).saturating_add(estimate_pass(g, &Op::Add, element));
    let estimate = estimate.saturating_add(if kh * kw == 1 { 0 } else { unrolling(g, &sides[0], estimate) });
    if kh * kw > MAX_PIECES || estimate >= g.estimate_match(&Op::Conv2d(conv.clone()), &[x, weight, bias]) {
        return None;
    }

    let taps = taps(g, conv, x, [kh, kw], conv.input_zp)?;
    let windows = g.concat(&taps, 3)?;
    let windows = g.reshape(windows, &[1, rows, depth])?;
    let filters = g.cast(weight, factor)?;
    let filters = g.reshape(filters, &[1, oc, depth])?;
    let filters = g.transpose(filters, &[0, 2, 1])?;
    let sums = g.op(matmul, &[windows, filters], element)?;
    add_bias(g, sums, bias)
}

/// What a copy of all the `windows` costs, with a margin on the `matmul` for the memory that they take.
fn unrolling(g: &Builder, windows: &Outline, matmul: u64) -> u64 {
    (matmul / 4).saturating_add(g.estimate_copy(windows))
}

fn as_convolutions(g: &mut Builder, matmul: &Matmul, a: Value, b: Value) -> Option<Value> {
    let ([batches, rows, depth], [_, _, columns]) = (g.ty(a).dims(), g.ty(b).dims());
    let element = g.result().element;
    // A convolution of floats has one type throughout.
    let factor = if element.is_float() { element } else { g.ty(a).element };
    let acc_type = if element.is_float() { Scalar::F32 } else { element };
    let conv = Conv { input_zp: matmul.a_zp, weight_zp: matmul.b_zp, ..plain_conv([0; 4], acc_type) };
    let (image, kernel) = ([1, rows, 1, depth], [columns, 1, 1, depth]);
    let operands = [
        g.outline(a).with_shape(&image).with_element(factor),
        g.outline(b).with_shape(&kernel).with_element(factor),
        Outline { ty: g.result().with_shape(&[columns]), is_constant: true },
    ];
    let estimate = g.estimate(&Op::Conv2d(conv.clone()), &operands, element).saturating_mul(batches as u64);
    let whole = g.estimate_match(&Op::Matmul(matmul.clone()), &[a, b]);
    if element == Scalar::I48 || batches > MAX_PIECES || estimate >= whole {
        return None;
    }

    let images = g.cast(a, factor)?;
    let images = g.reshape(images, &[batches, rows, 1, depth])?;
    let filters = g.cast(b, factor)?;
    let filters = g.transpose(filters, &[0, 2, 1])?;
    let filters = g.reshape(filters, &[batches * columns, 1, 1, depth])?;
    let zeros = g.splat(&[columns], element, 0)?;
    let convolve = |batch: usize| {
        let x = g.slice(images, &[batch, 0, 0, 0], &image)?;
        let weight = g.slice(filters, &[batch * columns, 0, 0, 0], &kernel)?;
        g.conv2d(conv.clone(), x, weight, zeros)
    };
    let products: Vec<Value> = (0..batches).map(convolve).collect::<Option<_>>()?;
    let products = g.concat(&products, 0)?;
    g.reshape(products, &[batches, rows, columns])
}
