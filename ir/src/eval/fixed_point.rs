//! Integer arithmetic that stands in for real numbers: scaling and table lookup.

use super::element::{load, store};
use crate::limits::{MAX_SHIFT, MIN_SHIFT};
use crate::op::{Encoding, Rescale, RoundingMode};
use crate::{Scalar, Tensor, TensorType};

pub fn quantize(encoding: &Encoding, input: &Tensor, ty: &TensorType) -> Tensor {
    let run = encoding.run_length(&ty.shape);
    store(ty, input.floats().enumerate().map(|(index, real)| encoding.stored(index / run, real)))
}

pub fn dequantize(encoding: &Encoding, input: &Tensor, ty: &TensorType) -> Tensor {
    let run = encoding.run_length(&ty.shape);
    store(ty, input.ints().enumerate().map(|(index, stored)| encoding.real(index / run, stored)))
}

/// The scaled value and its sum with the output zero point wrap to 32 bits before saturating.
pub fn rescale(rescale: &Rescale, input: &Tensor, ty: &TensorType) -> Tensor {
    let double_round = rescale.scale32 && rescale.rounding_mode == RoundingMode::Double;
    let scale = if double_round { multiply_rounding_twice } else { multiply };
    let scales = rescale.multiplier.iter().zip(rescale.shift.iter()).cycle();
    let values = input.ints().zip(scales).map(|(stored, (&multiplier, &shift))| {
        let value = if rescale.input_unsigned { zero_extend(stored, input.element()) } else { stored };
        let scaled = scale(value.wrapping_sub(rescale.input_zp), multiplier, shift);
        let moved = Scalar::I32.wrap(scaled.wrapping_add(rescale.output_zp));
        if rescale.output_unsigned {
            moved.min(zero_extend(-1, ty.element)).max(0)
        } else {
            saturate(moved, ty.element)
        }
    });
    store(ty, values)
}

/// An 8-bit input picks an entry. A 16-bit one interpolates between two, which adds 7 bits.
pub fn table(input: &Tensor, table: &Tensor, ty: &TensorType) -> Tensor {
    const FRACTION_BITS: u32 = 7;
    let entries = load::<i64>(table);
    let positions = input.ints().map(|value| (value - input.element().min_int()) as usize);
    if input.element().bits() <= 8 {
        return store(ty, positions.map(|position| entries[position]));
    }
    let interpolate = |position: usize| {
        let (index, fraction) = (position >> FRACTION_BITS, position % (1 << FRACTION_BITS));
        (entries[index] << FRACTION_BITS) + (entries[index + 1] - entries[index]) * fraction as i64
    };
    store(ty, positions.map(interpolate))
}

/// `factor` as `multiplier / 2^shift`, with `bits` significant bits where the shift allows.
///
/// A factor too small for the greatest shift loses its low bits, by truncation. One that is too large, negative or
/// NaN gives `None`.
pub fn multiplier_and_shift(factor: f64, bits: i64) -> Option<(i64, i64)> {
    let exponent = (factor.to_bits() >> 52) as i64 - 1022;
    let fraction = f64::from_bits(factor.to_bits() & ((1 << 52) - 1) | 1022 << 52);
    let rounded = (fraction * (1i64 << bits) as f64).round() as i64;
    let carry = rounded >> bits;
    let (multiplier, shift) = (rounded >> carry, bits - exponent - carry);
    let excess = (shift - MAX_SHIFT).clamp(0, 63);
    (shift >= MIN_SHIFT).then_some((multiplier >> excess, shift.min(MAX_SHIFT)))
}

/// The multiplier and shift with which an average pool divides by `count`, which is at least 1.
pub fn reciprocal_scale(count: usize) -> (i64, i64) {
    let bits = count.next_power_of_two().ilog2();
    let multiplier = (((1u128 << 30) + 1) << bits) / count as u128;
    (multiplier as i64, 30 + i64::from(bits))
}

/// `value * multiplier / 2^shift`, with halves rounded up.
pub fn multiply(value: i64, multiplier: i64, shift: i64) -> i64 {
    shift_rounding(value.wrapping_mul(multiplier), shift)
}

/// Like [`multiply`], as if the product had first been rounded to a multiple of 2^31.
fn multiply_rounding_twice(value: i64, multiplier: i64, shift: i64) -> i64 {
    if shift <= 31 {
        return multiply(value, multiplier, shift);
    }
    let nudge = if value < 0 { -1 << 30 } else { 1 << 30 };
    shift_rounding(value.wrapping_mul(multiplier).wrapping_add(nudge), shift)
}

fn shift_rounding(value: i64, shift: i64) -> i64 {
    match shift.min(63) {
        ..=0 => value,
        shift => value.wrapping_add(1 << (shift - 1)) >> shift,
    }
}

pub fn saturate(value: i64, scalar: Scalar) -> i64 {
    value.clamp(scalar.min_int(), scalar.max_int())
}

/// The bits that `scalar` keeps of `value`, read as unsigned.
pub fn zero_extend(value: i64, scalar: Scalar) -> i64 {
    value & (u64::MAX >> (64 - scalar.bits())) as i64
}

#[cfg(test)]
mod tests {
    use super::multiplier_and_shift;

    #[test]
    fn multipliers_round_carry_and_meet_the_limits_of_the_shift() {
        assert_eq!(multiplier_and_shift(1.0, 31), Some((1 << 30, 30)));
        assert_eq!(multiplier_and_shift(0.1, 31), Some((1_717_986_918, 34)));
        assert_eq!(multiplier_and_shift(0.999_999, 15), Some((1 << 14, 14)));
        assert_eq!(multiplier_and_shift(2f64.powi(-62), 31), Some((1, 62)));
        assert_eq!(multiplier_and_shift(0.0, 31), Some((0, 62)));
        assert_eq!(multiplier_and_shift(2f64.powi(28), 31), Some((1 << 30, 2)));
        assert_eq!(multiplier_and_shift(2f64.powi(29), 31), None);
        assert_eq!(multiplier_and_shift(1.75 * 2f64.powi(-62), 31), Some((1, 62)));
        assert_eq!(multiplier_and_shift(-1.0, 31), None);
        assert_eq!(multiplier_and_shift(f64::NAN, 31), None);
        assert_eq!(multiplier_and_shift(f64::INFINITY, 31), None);
    }
}
