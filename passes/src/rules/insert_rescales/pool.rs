//! Averages of neighbouring pixels, which must not be rounded before a finer scale is reached.

use smallvec::smallvec;
use tosaka_ir::op::{AvgPool, Conv, Encoding, ResizeMode, RoundingMode};
use tosaka_ir::{Number, Op, OpBuilder, Scalar, Tensor, TensorType};

use super::contraction::accumulator;
use super::requantize::combine;
use super::{Stored, Wanted, full_range};
use crate::optimize::egraph::{Builder, Value};
use crate::{Rule, Step};

/// What 8 bits, less their zero point, can be multiplied by in 16.
const WIDENING: f64 = 128.0;

pub(super) const RULES: &[Rule] = &[
    rule! {
        /// An average is taken at a scale no coarser than the result's, and rescaled.
        Lowering "quantize-avg-pool": "(qcast ?to (avg_pool2d ?step (dcast ?from ?x)))"
        => |g, to: Wanted, step: Step, from: Encoding, x: Value| {
            let Op::AvgPool2d(pool) = step.op else { return None };
            let averages = average(g, pool, Stored::signed(g, from, x)?, &to)?;
            g.requantize(&averages, &to, to.rounding.arithmetic)
        }
    },
    rule! {
        /// A bilinear resize gives weighted sums, which are rescaled.
        Lowering "quantize-bilinear": "(qcast ?to (resize ?step (dcast ?from ?x)))"
        => |g, to: Wanted, step: Step, from: Encoding, x: Value| {
            let Op::Resize(resize) = &step.op else { return None };
            (resize.mode == ResizeMode::Bilinear && keeps_channels(&from)).then_some(())?;
            let (unit, element) = (resize.scale[0] * resize.scale[2], accumulator(g.ty(x).element)?);
            let range = (from.range.0 * unit, from.range.1 * unit);
            let encoding = from.map(range, |scale, zero| (scale / unit as f64, zero.saturating_mul(unit)));
            let value = g.op(step.op, &[x], element)?;
            g.requantize(&Stored { value, encoding }, &to, to.rounding.arithmetic)
        }
    },
];

fn keeps_channels(encoding: &Encoding) -> bool {
    encoding.axis().is_none_or(|axis| axis == 3)
}

fn average(g: &mut Builder, pool: AvgPool, mut x: Stored, to: &Wanted) -> Option<Stored> {
    keeps_channels(&x.encoding).then_some(())?;
    let ratios = combine(&x.encoding, &to.encoding, (0, 0), |from, to| from / to)?;
    let finer_by = ratios.channels().iter().map(|&(ratio, _)| ratio).fold(0.0, f64::max);
    if finer_by > 1.0 {
        if g.ty(x.value).element != Scalar::I8 || finer_by > WIDENING || x.encoding.reach() > 0xff {
            return window_sums(g, pool, &x);
        }
        let encoding = x.encoding.map(full_range(Scalar::I16), |scale, _| (scale / WIDENING, 0));
        let wide = Wanted { encoding, element: Scalar::I16, rounding: to.rounding };
        x = Stored { value: g.requantize(&x, &wide, RoundingMode::Single)?, encoding: wide.encoding };
    }
    // Padding is left out, so an average keeps any zero point. Stating it only moves where halves round.
    let element = g.ty(x.value).element;
    let zero = x.encoding.zero_point().filter(|_| element == Scalar::I8).unwrap_or(0);
    let pool = AvgPool { input_zp: zero, output_zp: zero, acc_type: Scalar::I32, ..pool };
    Some(Stored { value: g.standard_op(Op::AvgPool2d(pool), &[x.value], element)?, ..x })
}

/// The sums stand for the averages at a finer scale, if every window has the same number of pixels.
fn window_sums(g: &mut Builder, pool: AvgPool, x: &Stored) -> Option<Stored> {
    pool.pad.iter().all(|&amount| amount == 0).then_some(())?;
    let (channels, acc_type) = (g.ty(x.value).shape[3], accumulator(g.ty(x.value).element)?);
    let kernel = TensorType::new(&[pool.kernel[0], pool.kernel[1], channels, 1], Scalar::I8);
    let ones = g.constant(Tensor::splat(kernel, Number::Int(1)));
    let bias = g.constant(Tensor::splat(TensorType::new(&[channels], acc_type), Number::Int(0)));
    let (input_zp, count) = (x.encoding.zero_point()?, (pool.kernel[0] * pool.kernel[1]) as f64);
    let conv = Conv {
        input_zp,
        weight_zp: 0,
        pad: pool.pad,
        stride: pool.stride,
        dilation: smallvec![1, 1],
        acc_type,
    };
    let value = g.standard_op(Op::DepthwiseConv2d(conv), &[x.value, ones, bias], acc_type)?;
    Some(Stored { value, encoding: x.encoding.map(full_range(acc_type), |scale, _| (scale / count, 0)) })
}
