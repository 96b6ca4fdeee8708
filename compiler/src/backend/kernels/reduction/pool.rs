//! Average and maximum pooling: what is done to the totals that [`Pooling`] finds.

use tosaka_ir::op::{AvgPool, MaxPool};
use tosaka_ir::{Scalar, Tensor, TensorType, reciprocal_scale};

use super::pool_loops::Pooling;
use super::reducer::{BYTES_PER_SHORT_SUM, Reducer, sum_bytes};
use crate::backend::code::{Binary, Builder, Expr};
use crate::backend::formula::lane_type;
use crate::backend::kernels::common::epilogue::Epilogue;
use crate::backend::kernels::common::evaluator::Stream;
use crate::backend::kernels::common::step::combine;
use crate::backend::kernels::common::window::Window;
use crate::backend::kernels::{Anchor, Kernel, suits_channels};
use crate::backend::target::{Isa, OneLane, Piece};

/// Vectors shift a product by this much at once, which is less than any reciprocal's shift, and then by the rest.
const VECTOR_SPLIT: i64 = 29;
/// With fewer taps than this, widening short sums takes longer than they save.
const TAPS_FOR_SHORT_SUMS: usize = 4;
/// A cheaper way to divide is proved by trying every sum.
const MOST_SUMS_TRIED: i64 = 1 << 16;

pub fn average(f: &mut Builder, isa: &dyn Isa, kernel: &Kernel, anchor: &Anchor, pool: &AvgPool) {
    let window = Window::new(anchor, &pool.kernel, &pool.stride, &[1, 1], &pool.pad);
    let (element, taps) = (anchor.result.element, window.rows.most_inputs() * window.columns.most_inputs());
    let lane = lane_type(element);
    let isa = if lane.is_float() || taps << element.bits() < 1 << VECTOR_SPLIT { isa } else { &OneLane };
    let pooling = Pooling::new(f, isa, kernel, window, Reducer::sum(lane));
    let epilogue = Epilogue::new(f, isa, kernel, pooling.row_length());
    let is_short = element == Scalar::I8 && (TAPS_FOR_SHORT_SUMS..=BYTES_PER_SHORT_SUM).contains(&taps);
    pooling.for_each_tile(f, &|f, tile, places, count| {
        let sums = if is_short && places.corner.element() == element {
            sum_bytes(f, isa, places)
        } else {
            pooling.reducer.over(f, isa, places)
        };
        let short_mean = count.as_int().and_then(|count| ShortMean::find(element, pool, count));
        let mean = |sum: Expr| {
            if let Some(mean) = &short_mean {
                return mean.of(f, isa, sum);
            }
            if lane.is_float() {
                return combine(isa, Binary::Div, sum, isa.splat(count.to(lane)));
            }
            let centred =
                combine(isa, Binary::Sub, sum, isa.splat(count.to(lane) * Expr::i32(pool.input_zp)));
            let centred = f.bind("v", centred);
            let steps = [
                (Binary::Add, pool.output_zp),
                (Binary::Max, element.min_int()),
                (Binary::Min, element.max_int()),
            ];
            let quotient = divide(f, isa, centred, count, taps);
            apply(f, isa, quotient, &steps)
        };
        let means: Vec<Expr> = sums.into_iter().map(mean).collect();
        epilogue.store(f, tile, &means);
    });
}

/// An integer mean as `(sum * multiplier + addend) >> shift` in 32 bits, zero points included.
struct ShortMean {
    multiplier: i64,
    addend: i64,
    shift: i64,
    /// The limits that it can pass.
    limits: Vec<(Binary, i64)>,
}

impl ShortMean {
    /// Gives one only if it equals the specification's mean for every sum of `count` elements.
    fn find(element: Scalar, pool: &AvgPool, count: i64) -> Option<Self> {
        if element.is_float() || count << element.bits() > MOST_SUMS_TRIED {
            return None;
        }
        let (scale, scale_shift) = reciprocal_scale(count as usize);
        let mean = |sum: i64| {
            (((sum - count * pool.input_zp) * scale + (1 << (scale_shift - 1))) >> scale_shift)
                + pool.output_zp
        };
        let shift = 29 - i64::from(element.bits());
        let multiplier = (1 << shift) / count + 1;
        let addend = (1 << (shift - 1)) - count * pool.input_zp * multiplier + (pool.output_zp << shift);
        let (least, greatest) = (count * element.min_int(), count * element.max_int());
        let agrees = |sum: i64| Scalar::I32.wrap(sum * multiplier + addend) >> shift == mean(sum);
        let limits = [
            (mean(least) < element.min_int()).then_some((Binary::Max, element.min_int())),
            (mean(greatest) > element.max_int()).then_some((Binary::Min, element.max_int())),
        ];
        let limits = limits.into_iter().flatten().collect();
        (least..=greatest).all(agrees).then_some(Self { multiplier, addend, shift, limits })
    }

    fn of(&self, f: &mut Builder, isa: &dyn Isa, sum: Expr) -> Expr {
        let scaled = apply(f, isa, sum, &[(Binary::Mul, self.multiplier), (Binary::Add, self.addend)]);
        apply(f, isa, isa.shift(Binary::Shr, scaled, self.shift), &self.limits)
    }
}

/// Each of `steps` in turn, with its constant on the right.
fn apply(f: &mut Builder, isa: &dyn Isa, value: Expr, steps: &[(Binary, i64)]) -> Expr {
    steps.iter().fold(value, |value, &(op, operand)| {
        combine(isa, op, f.bind("v", value), isa.splat(Expr::i32(operand)))
    })
}

/// Divides as the specification does, by multiplying. `count` is at most `taps`.
fn divide(f: &mut Builder, isa: &dyn Isa, sum: Expr, count: &Expr, taps: usize) -> Expr {
    if let Some(count) = count.as_int() {
        let (multiplier, shift) = reciprocal_scale(count as usize);
        let (multiplier, round) = (isa.splat(Expr::i32(multiplier)), 1 << (shift - 1));
        return (isa.doubling_product(sum.clone(), multiplier.clone(), round, shift))
            .unwrap_or_else(|| isa.multiply_shift(f, sum, multiplier, round, shift));
    }
    let scales = (1..=taps).flat_map(|count| <[i64; 2]>::from(reciprocal_scale(count)));
    let entry = f
        .constant("reciprocals", Tensor::from_ints(TensorType::new(&[taps, 2], Scalar::I32), scales))
        + (count - 1) * 2;
    let (multiplier, shift) = (entry.load(), (entry + 1).load());
    let (product, shift) = match isa.width() {
        1 => (sum.to(Scalar::I64) * multiplier.to(Scalar::I64), shift.to(Scalar::I64)),
        _ => (
            isa.multiply_shift(f, sum, isa.splat(multiplier), 0, VECTOR_SPLIT),
            shift - Expr::i32(VECTOR_SPLIT),
        ),
    };
    let one = Expr::of(shift.element(), 1);
    let rounded = combine(isa, Binary::Add, product, isa.splat(one.binary(Binary::Shl, &shift - &one)));
    let quotient = combine(isa, Binary::Shr, rounded, isa.splat(shift));
    if isa.width() == 1 { quotient.to(Scalar::I32) } else { quotient }
}

/// Integers are compared in their own width, many to a vector, so the plan fuses nothing after them.
pub fn max(f: &mut Builder, isa: &dyn Isa, kernel: &Kernel, anchor: &Anchor, pool: &MaxPool) {
    let window = Window::new(anchor, &pool.kernel, &pool.stride, &[1, 1], &pool.pad);
    let element = anchor.operands[0].ty.element;
    let reducer = Reducer::extremum(Binary::Max, element, pool.nan_mode);
    if element.is_float() {
        let pooling = Pooling::new(f, isa, kernel, window, reducer);
        let epilogue = Epilogue::new(f, isa, kernel, pooling.row_length());
        return pooling.for_each_tile(f, &|f, tile, taps, _| {
            let greatest = reducer.over(f, isa, taps);
            epilogue.store(f, tile, &greatest);
        });
    }
    let isa =
        if suits_channels(&kernel.output, window.channels, isa.lanes(element)) { isa } else { &OneLane };
    let (pooling, width) = (Pooling::new(f, isa, kernel, window, reducer), isa.lanes(element));
    let output = Stream::new(f.output(&kernel.output), &kernel.output, pooling.row_length());
    pooling.for_each_tile(f, &|f, tile, taps, _| {
        let greatest = reducer.over(f, isa, taps);
        for ((pointer, value), (_, count)) in
            output.addresses(f, tile, width).into_iter().zip(greatest).zip(tile.channels.vectors(width))
        {
            isa.store(f, Piece { pointer, count, value });
        }
    });
}
