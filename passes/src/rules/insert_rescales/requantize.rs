//! Moving integers from one encoding to another, which every other step is built on.

use tosaka_ir::limits::{MAX_SHIFT, MIN_SHIFT};
use tosaka_ir::op::{Clamp, Encoding, Extremum, NanMode, Rescale, RoundingMode};
use tosaka_ir::{Number, Op, OpBuilder, Scalar, Shape, Tensor, TensorType, multiplier_and_shift};

use super::{Stored, Wanted, full_range};
use crate::optimize::egraph::{Builder, Value};

/// Sums that are shifted into 32 bits keep at least so many steps for each of the result's.
const SPARE_STEPS: f64 = 16.0;

impl Builder<'_> {
    /// The stored values nearest to those of `x`, saturated. A factor that TOSA cannot express is an error.
    pub(super) fn requantize(&mut self, x: &Stored, to: &Wanted, mode: RoundingMode) -> Option<Value> {
        let (from, storage) = (&x.encoding, self.ty(x.value).element);
        if storage == to.element
            && (from.channels(), from.axis()) == (to.encoding.channels(), to.encoding.axis())
        {
            return self.limit(x.value, from.range, to.encoding.range);
        }
        let factors = combine(from, &to.encoding, from.range, |from, to| from / to)?;
        if storage == Scalar::I48 && to.rounding.wide_in_two_steps {
            let doublings = |from: f64, to: f64| libm::log2(to / from / SPARE_STEPS).floor().clamp(0.0, 40.0);
            let coarser = |from, to| from * libm::exp2(doublings(from, to));
            let encoding = combine(from, &to.encoding, full_range(Scalar::I32), coarser)?;
            let shifted = Wanted { encoding, element: Scalar::I32, rounding: Default::default() };
            let value = self.requantize(x, &shifted, RoundingMode::Single)?;
            return self.requantize(&Stored { value, encoding: shifted.encoding }, to, mode);
        }
        // A rescale has one zero point on each side, and it may be nonzero only for `i8`.
        let stated = |encoding: &Encoding, element| {
            encoding
                .zero_point()
                .filter(|&zero| zero == 0 || (element == Scalar::I8 && i8::try_from(zero).is_ok()))
        };
        let (value, input_zp) = match stated(from, storage) {
            Some(zero) => (x.value, zero),
            None => (self.offset(Op::Sub, x.value, from)?, 0),
        };
        let scaling = Scaling { factors, reach: from.reach(), input_zp, mode, scale32: to.rounding.scale32 };
        let saturates = to.element.bits() < 32;
        if let Some(zero) = stated(&to.encoding, to.element) {
            let scaled = self.scale(value, &scaling, saturates, zero, to.element)?;
            // Only a declared range needs a clamp. An intermediate result is already known to lie in its range.
            return if saturates {
                self.limit(scaled, full_range(to.element), to.encoding.range)
            } else {
                Some(scaled)
            };
        }
        let scaled = self.scale(value, &scaling, saturates, 0, Scalar::I32)?;
        let moved = self.offset(Op::Add, scaled, &to.encoding)?;
        let limited = self.limit(moved, full_range(Scalar::I32), to.encoding.range)?;
        self.cast(limited, to.element)
    }

    /// `x` as `i32`, less its zero point.
    pub(super) fn center(&mut self, x: &Stored) -> Option<Stored> {
        (self.ty(x.value).element.bits() <= 16).then_some(())?;
        let to = Wanted::centered(&x.encoding, Scalar::I32, x.encoding.reach(), Default::default());
        Some(Stored { value: self.requantize(x, &to, RoundingMode::Single)?, encoding: to.encoding })
    }

    /// Brings values that lie in `from` into `to`.
    pub(super) fn limit(&mut self, x: Value, from: (i64, i64), to: (i64, i64)) -> Option<Value> {
        if to.0 <= from.0 && from.1 <= to.1 { Some(x) } else { self.limit_channels(x, None, &[to]) }
    }

    /// A clamp to one range, or to one for each index of `axis`.
    pub(super) fn limit_channels(
        &mut self,
        x: Value,
        axis: Option<usize>,
        ranges: &[(i64, i64)],
    ) -> Option<Value> {
        let (ty, nan_mode) = (self.ty(x).clone(), NanMode::Propagate);
        let is_uniform = ranges.iter().all(|range| *range == ranges[0]);
        if is_uniform && ty.element.bits() <= 16 {
            let (min_val, max_val) = (Number::Int(ranges[0].0), Number::Int(ranges[0].1));
            return self.unary(Op::Clamp(Clamp { min_val, max_val, nan_mode }), x);
        }
        let mut shape = Shape::from_elem(1, ty.rank());
        axis.into_iter().for_each(|axis| shape[axis] = ranges.len());
        let bounds = TensorType::new(&shape, Scalar::I32);
        let low = self.constant(Tensor::from_ints(bounds.clone(), ranges.iter().map(|range| range.0)));
        let high = self.constant(Tensor::from_ints(bounds, ranges.iter().map(|range| range.1)));
        let wide = self.cast(x, Scalar::I32)?;
        let raised = self.op(Op::Maximum(Extremum { nan_mode }), &[wide, low], Scalar::I32)?;
        let limited = self.op(Op::Minimum(Extremum { nan_mode }), &[raised, high], Scalar::I32)?;
        self.cast(limited, ty.element)
    }

    /// `x`, then `op` with a number that follows from each channel's scale and zero point.
    pub(super) fn with_channels(
        &mut self,
        op: Op,
        x: Value,
        encoding: &Encoding,
        number: impl Fn(f64, i64) -> Number,
    ) -> Option<Value> {
        let ty = self.ty(x).with_shape(&encoding.channel_shape(&self.ty(x).shape)?);
        let numbers = encoding.channels().iter().map(|&(scale, zero)| number(scale, zero));
        let constant = self.constant(Tensor::from_numbers(ty.clone(), numbers));
        self.op(op, &[x, constant], ty.element)
    }

    /// Adds or subtracts the zero points, in `i32`.
    fn offset(&mut self, op: Op, x: Value, encoding: &Encoding) -> Option<Value> {
        (self.ty(x).element.bits() <= 32).then_some(())?;
        let wide = self.cast(x, Scalar::I32)?;
        self.with_channels(op, wide, encoding, |_, zero| Number::Int(zero))
    }

    /// One rescale. If it `saturates`, it does so even where TOSA's 32 bits would overflow first.
    fn scale(
        &mut self,
        mut x: Value,
        scaling: &Scaling,
        saturates: bool,
        output_zp: i64,
        element: Scalar,
    ) -> Option<Value> {
        let (ty, axis) = (self.ty(x).clone(), scaling.factors.axis());
        (ty.element.bits() <= 48 && element.bits() <= 32).then_some(())?;
        let scale32 = scaling.scale32 && ty.element != Scalar::I48;
        let (multiplier, shift) = self.multipliers(&scaling.factors, if scale32 { 31 } else { 15 })?;
        let (mut input_zp, bound) = (scaling.input_zp, |shift: i64| (1 << (shift.min(32) - 1)) - 1);
        if saturates && scale32 && shift.iter().any(|&shift| shift < 32 && scaling.reach > bound(shift)) {
            if input_zp != 0 {
                x = self.offset(
                    Op::Sub,
                    x,
                    &Encoding::per_tensor(1.0, std::mem::take(&mut input_zp), (0, 0)),
                )?;
            }
            let ranges: Vec<_> = shift.iter().map(|&shift| (-bound(shift), bound(shift))).collect();
            let wide = self.cast(x, Scalar::I32)?;
            x = self.limit_channels(wide, axis, &ranges)?;
        }
        let rescale = Rescale {
            multiplier: multiplier.into(),
            shift: shift.into(),
            input_zp,
            output_zp,
            scale32,
            rounding_mode: if scale32 { scaling.mode } else { RoundingMode::Single },
            per_channel: axis.is_some(),
            input_unsigned: false,
            output_unsigned: false,
        };
        // The channels of a rescale are those of the last axis.
        let mut swap: Shape = (0..ty.rank()).collect();
        if let Some(axis) = axis {
            (ty.shape[axis] == rescale.shift.len()).then(|| swap.swap(axis, ty.rank() - 1))?;
        }
        let x = self.transpose(x, &swap)?;
        let scaled = self.op(Op::Rescale(rescale), &[x], element)?;
        self.transpose(scaled, &swap)
    }

    /// A dead channel may have a multiplier of 0, but not a whole tensor.
    fn multipliers(&mut self, factors: &Encoding, bits: i64) -> Option<(Vec<i64>, Vec<i64>)> {
        let factors = || factors.channels().iter().map(|&(factor, _)| factor);
        let pairs: Option<(Vec<_>, Vec<_>)> =
            factors().map(|factor| multiplier_and_shift(factor, bits)).collect();
        pairs.filter(|(multipliers, _)| multipliers.iter().any(|&multiplier| multiplier > 0)).or_else(|| {
            self.refuse(format!(
                "the scales ask for a factor of {:.3e}, which no multiplier and shift can express; \
                 it must be at least 2^-{MAX_SHIFT} and below 2^{}",
                factors().fold(0.0, f64::max),
                bits - MIN_SHIFT
            ))
        })
    }
}

struct Scaling {
    /// Only its scales count.
    factors: Encoding,
    /// The greatest distance of an input from `input_zp`.
    reach: i64,
    input_zp: i64,
    mode: RoundingMode,
    scale32: bool,
}

/// Scales made from those of `a` and `b`, with zero points of 0, unless their channels lie on different axes.
pub(super) fn combine(
    a: &Encoding,
    b: &Encoding,
    range: (i64, i64),
    scale: impl Fn(f64, f64) -> f64,
) -> Option<Encoding> {
    let counts = [a, b].map(|encoding| encoding.channels().len());
    (counts.contains(&1) || (a.axis() == b.axis() && counts[0] == counts[1])).then(|| {
        let channels =
            (0..counts[0].max(counts[1])).map(|index| (scale(a.channel(index).0, b.channel(index).0), 0));
        Encoding::new(channels, a.axis().or(b.axis()), range)
    })
}
