//! Pools that are too large, or that a chip lacks.

use std::cmp::Reverse;

use smallvec::smallvec;
use tosaka_ir::op::{AvgPool, Conv, MaxPool, Mul, NanMode, Rescale, RoundingMode};
use tosaka_ir::{Number, Op, OpBuilder, Scalar, Tensor, TensorType, reciprocal_scale};

use super::MOST_PROBED;
use crate::optimize::egraph::{Builder, LACKING, Value};
use crate::rules::window::{MAX_PIECES, plain_conv};
use crate::{Rule, Step};

pub(crate) const RULES: &[Rule] = &[
    rule! {
        /// A max pool is several smaller ones, one after another.
        Lowering "max-pool-by-stages": "(max_pool2d ?step ?x)" => |g, step: Step, x: Value| {
            let (true, Op::MaxPool2d(pool)) = (g.is_illegal(&step.op, &[x]), step.op) else { return None };
            by_stages(g, &pool, x)
        }
    },
    rule! {
        /// An average pool of `i8` or `f32` is a depthwise convolution with weights of 1, and a scale for each size of window.
        Lowering "avg-pool-to-conv": "(avg_pool2d ?step ?x)" => |g, step: Step, x: Value| {
            let (true, Op::AvgPool2d(pool)) = (g.is_illegal(&step.op, &[x]), step.op) else { return None };
            average(g, &pool, x)
        }
    },
];

/// The window along one axis.
#[derive(Clone, Copy, PartialEq)]
struct Window {
    kernel: usize,
    stride: usize,
}

impl Window {
    const NONE: Self = Self { kernel: 1, stride: 1 };

    /// The first pool that leaves least to do within `most`, and what it leaves. A maximum minds no overlap.
    fn first_stage(self, most: Self, is_only_window: bool) -> (Self, Self) {
        let kernels = 1..=self.kernel.min(most.kernel);
        let stages = kernels.flat_map(|kernel| (1..=most.stride).map(move |stride| Self { kernel, stride }));
        let fits = |first: &Self| {
            let leaves_no_gap = first.stride <= first.kernel || first.kernel == self.kernel;
            let divides = if is_only_window {
                first.kernel < self.kernel || first.stride == 1
            } else {
                self.stride.is_multiple_of(first.stride)
            };
            leaves_no_gap && divides && (self.kernel - first.kernel).is_multiple_of(first.stride)
        };
        let rest = |first: Self| Self {
            kernel: (self.kernel - first.kernel) / first.stride + 1,
            stride: if is_only_window { 1 } else { self.stride / first.stride },
        };
        let first = stages
            .filter(fits)
            .min_by_key(|&first| (rest(first).kernel, Reverse(first.stride)))
            .unwrap_or(Self::NONE);
        (first, rest(first))
    }
}

fn by_stages(g: &mut Builder, pool: &MaxPool, x: Value) -> Option<Value> {
    let unpadded = |[rows, columns]: [Window; 2]| {
        let (kernel, stride) =
            (smallvec![rows.kernel, columns.kernel], smallvec![rows.stride, columns.stride]);
        Op::MaxPool2d(MaxPool { kernel, stride, pad: smallvec![0; 4], nan_mode: pool.nan_mode })
    };
    let ([n, _, _, c], result) = (g.ty(x).dims(), g.result().clone());
    let is_legal = |window: Window| {
        let side = window.kernel + window.stride;
        g.estimate(&unpadded([window; 2]), &[g.outline(x).with_shape(&[n, side, side, c])], result.element)
            != LACKING
    };
    let kernel = (2..=MOST_PROBED).rfind(|&kernel| is_legal(Window { kernel, stride: 1 }))?;
    let most =
        Window { kernel, stride: (1..=MOST_PROBED).rfind(|&stride| is_legal(Window { kernel, stride }))? };

    let never_wins = match (result.element.is_float(), pool.nan_mode) {
        (false, _) => Number::Int(result.element.min_int()),
        (true, NanMode::Propagate) => Number::float(f64::NEG_INFINITY),
        (true, NanMode::Ignore) => Number::float(f64::NAN),
    };
    let mut x =
        g.pad(x, &[[0, 0], [pool.pad[0], pool.pad[1]], [pool.pad[2], pool.pad[3]], [0, 0]], never_wins)?;
    let mut left = [0, 1].map(|axis| Window { kernel: pool.kernel[axis], stride: pool.stride[axis] });
    for _ in 0..MAX_PIECES {
        let stages = [0, 1].map(|axis| left[axis].first_stage(most, result.shape[axis + 1] == 1));
        left = stages.map(|(_, rest)| rest);
        if stages.iter().all(|&(first, _)| first == Window::NONE) {
            // Only a stride is left, of which no factor is legal.
            return (0..2).try_fold(x, |x, axis| {
                g.slice_strided(x, axis + 1, 0, left[axis].stride, result.shape[axis + 1])
            });
        }
        x = g.unary(unpadded(stages.map(|(first, _)| first)), x)?;
    }
    None
}

fn average(g: &mut Builder, pool: &AvgPool, x: Value) -> Option<Value> {
    let (TensorType { shape, element }, result) = (g.ty(x).clone(), g.result().clone());
    let acc_type = match element {
        Scalar::I8 => Scalar::I32,
        Scalar::F32 => element,
        _ => return None,
    };
    let conv = Conv {
        input_zp: pool.input_zp,
        pad: pool.pad.clone(),
        stride: pool.stride.clone(),
        ..plain_conv([0; 4], acc_type)
    };
    let (ones, zero) =
        (g.splat(&[pool.kernel[0], pool.kernel[1], shape[3], 1], element, 1)?, g.splat(&[1], acc_type, 0)?);
    let sums = g.op(Op::DepthwiseConv2d(conv), &[x, ones, zero], acc_type)?;

    // Padding does not count, so windows at the edges are smaller.
    let [heights, widths] = [0, 1].map(|axis| {
        let inside = pool.pad[2 * axis]..pool.pad[2 * axis] + shape[axis + 1];
        let starts = (0..result.shape[axis + 1]).map(|output| output * pool.stride[axis]);
        Vec::from_iter(
            starts.map(|start| (start + pool.kernel[axis]).min(inside.end) - start.max(inside.start)),
        )
    });
    if element.is_float() {
        let factors =
            heights.iter().flat_map(|height| widths.iter().map(move |width| 1.0 / (height * width) as f64));
        let factors =
            Tensor::from_floats(TensorType::new(&[1, heights.len(), widths.len(), 1], element), factors);
        return g.with_tensor(Op::Mul(Mul { shift: 0 }), sums, &factors);
    }
    (heights.chunk_by(usize::eq).count() * widths.chunk_by(usize::eq).count() <= MAX_PIECES).then_some(())?;
    by_runs(g, sums, 1, &heights, &|g, rows, height| {
        by_runs(g, rows, 2, &widths, &|g, sums, width| {
            let (multiplier, shift) = reciprocal_scale(height * width);
            let rescale =
                Rescale { output_zp: pool.output_zp, ..Rescale::by(multiplier, shift, RoundingMode::Single) };
            g.op(Op::Rescale(rescale), &[sums], element)
        })
    })
}

type Finish<'a> = &'a dyn Fn(&mut Builder, Value, usize) -> Option<Value>;

/// Applies `finish` to each run of indices along `axis` that have the same size.
fn by_runs(g: &mut Builder, x: Value, axis: usize, sizes: &[usize], finish: Finish) -> Option<Value> {
    let mut end = 0;
    let part = |run: &[usize]| {
        end += run.len();
        let part = g.slice_axis(x, axis, end - run.len(), run.len())?;
        finish(g, part, run[0])
    };
    let parts: Vec<Value> = sizes.chunk_by(usize::eq).map(part).collect::<Option<_>>()?;
    g.concat(&parts, axis)
}
