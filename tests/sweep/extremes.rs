//! The values at which an op is most likely to go wrong.

use tosaka_ir::{Number, Scalar};

/// The ends of the type, and the values around the ends of each narrower one.
pub fn extremes(element: Scalar) -> Vec<Number> {
    if element.is_float() {
        return floats(element).into_iter().map(Number::float).collect();
    }
    let (least, greatest) = (element.min_int(), element.max_int());
    let around =
        [7, 8, 15, 16, 31, 32].into_iter().flat_map(|bits| [(1 << bits) - 1, 1 << bits, -(1 << bits) - 1]);
    let small = [0, 1, -1, 2, -3, 7, 8, 15, 16, 31, 32, -128, 100];
    let mut values = Vec::from_iter(around.chain(small).chain([least, least + 1, greatest - 1, greatest]));
    values.retain(|value| (least..=greatest).contains(value));
    values.sort_unstable();
    values.dedup();
    values.into_iter().map(Number::Int).collect()
}

/// Only `f16` has subnormals here: a processor may be set to take those of the wider types for zero.
fn floats(element: Scalar) -> Vec<f64> {
    let (least, greatest) = match element {
        Scalar::F16 => (2f64.powi(-24), 65504.0),
        Scalar::F32 => (f32::MIN_POSITIVE.into(), f32::MAX.into()),
        _ => (f64::MIN_POSITIVE, f64::MAX),
    };
    let sizes = [0.0, least, 5e-5, 0.5, 1.0, 2.5, 3.0, 20.0, 127.5, 32767.5, 2f64.powi(31), 1e19, greatest];
    let signed = sizes.into_iter().chain([f64::INFINITY]).flat_map(|size| [size, -size]);
    signed.chain([0.1, 255.5, 65535.5, f64::NAN]).map(|value| element.round(value)).collect()
}

/// Values whose sums do not depend on their order. Few are special, so that most results stay finite.
pub fn summand(random: &mut fastrand::Rng, element: Scalar) -> Number {
    if !element.is_float() {
        let (least, greatest) = (element.min_int(), element.max_int());
        return Number::Int([least, greatest, random.i64(least..=greatest)][random.usize(..3)]);
    }
    Number::float(match random.u8(..200) {
        0 => f64::NAN,
        1 => f64::INFINITY,
        2 => f64::NEG_INFINITY,
        _ => f64::from(random.i8(-2..=2)),
    })
}
