//! Pools. The quantized ones work on stored values, whatever the scales are.

use tosaka_ir::op::{AvgPool, MaxPool, NanMode};
use tosaka_ir::{Op, OpBuilder, Scalar, Shape, Value};

use super::window::Placed;
use super::{Operator, operator};
use crate::tfl::quantized::{Affine, stored_range};
use crate::tfl::{Result, Writer};

pub(super) const OPERATORS: &[Operator] = &[
    operator("average_pool_2d", "f32 i8 u8 i16", "An `i16` window may have up to 16,384 pixels.", |g| {
        pool(g, average)
    }),
    operator("l2_pool_2d", "f32", "", |g| pool(g, root_mean_square)),
    operator("max_pool_2d", "f32 i8 u8 i16", "", |g| pool(g, greatest)),
];

struct Window {
    kernel: Shape,
    stride: Shape,
    pad: Shape,
}

fn pool(g: &mut Writer, reduce: fn(&mut Writer, Value, Window) -> Result<Value>) -> Result<Vec<Value>> {
    let (x, output, bounds) = (g.input(0)?, g.output(0)?, g.activation()?);
    let kernel = g.steps(&["filter_height", "filter_width"], None)?;
    let stride = g.steps(&["stride_h", "stride_w"], None)?;
    let signed = g.term(&x)?.value;
    let Placed { input, pad } = g.place(signed, &kernel, &stride)?;
    let pooled = reduce(g, input, Window { kernel, stride, pad })?;
    if output.encoding.is_none() {
        let pooled = g.site.with_sign(pooled, x.ty.element)?;
        return Ok(vec![g.limit(pooled, bounds)?]);
    }
    let (least, greatest) = stored_range(Affine::of(&output.encoding, "the output")?, x.ty.element, bounds);
    let moved = g.ty(pooled).element.min_int() - x.ty.element.min_int();
    let limited = g.clamp(pooled, (least + moved, greatest + moved))?;
    Ok(vec![g.site.with_sign(limited, x.ty.element)?])
}

fn greatest(g: &mut Writer, x: Value, Window { kernel, stride, pad }: Window) -> Result<Value> {
    let nan_mode = if g.ty(x).element.is_float() { NanMode::Ignore } else { NanMode::Propagate };
    g.unary(Op::MaxPool2d(MaxPool { kernel, stride, pad, nan_mode }), x)
}

fn average(g: &mut Writer, x: Value, Window { kernel, stride, pad }: Window) -> Result<Value> {
    let (ty, is_unsigned) = (g.ty(x).clone(), g.output(0)?.element.is_unsigned());
    let zero = if is_unsigned { ty.element.min_int() } else { 0 };
    let acc_type = if ty.element.is_float() { Scalar::F32 } else { Scalar::I32 };
    // TOSA multiplies by a reciprocal that is up to 2^-30 too great, which must not carry an average over a half.
    let pixels = kernel[0].min(ty.shape[1]) * kernel[1].min(ty.shape[2]);
    let most = 1usize << 29 >> (ty.element.bits() - u32::from(!is_unsigned)).min(29);
    if !ty.element.is_float() && pixels > most {
        return Err(format!("a window of {} may have {most} pixels, found {pixels}", ty.element).into());
    }
    // Halves round away from the stored 0.
    g.unary(Op::AvgPool2d(AvgPool { input_zp: zero, output_zp: zero, kernel, stride, pad, acc_type }), x)
}

fn root_mean_square(g: &mut Writer, x: Value, window: Window) -> Result<Value> {
    if !g.ty(x).element.is_float() {
        return Err(format!("the input must be float, found {}", g.ty(x)).into());
    }
    let squares = g.binary(Op::MUL, x, x)?;
    let mean = average(g, squares, window)?;
    g.square_root(mean)
}
