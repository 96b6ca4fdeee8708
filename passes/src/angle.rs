//! The angle of a point, for which TOSA has no op.

use std::f64::consts::{FRAC_PI_2, FRAC_PI_4, PI, SQRT_2};

use tosaka_ir::{Number, Objection, Op, OpBuilder, Site, Value};

type Result<T> = std::result::Result<T, Objection>;

/// Up to the tangent of a sixteenth of a turn, so many terms of Taylor's series are right to an `f32`'s last bit.
const TERMS: i32 = 8;

pub(crate) fn angle(g: &mut Site, y: Value, x: Value) -> Result<Value> {
    let (height, width) = (g.unary(Op::Abs, y)?, g.unary(Op::Abs, x)?);
    let (short, long) = (g.binary(Op::MINIMUM, height, width)?, g.binary(Op::MAXIMUM, height, width)?);
    let (zero, one) = (g.like(x, 0), g.like(x, 1));
    // Two infinities are at a slope of 1, and two zeros at one of 0.
    let slope = quotient(g, short, long)?;
    let slope = g.choose(Op::Equal, [short, long], one, slope)?;
    let slope = g.choose(Op::Equal, [short, zero], zero, slope)?;
    let mut angle = arctangent(g, slope)?;

    let steep = reflected(g, FRAC_PI_2, angle)?;
    angle = g.choose(Op::Greater, [height, width], steep, angle)?;
    for (coordinate, mirror) in [(x, PI), (y, 0.0)] {
        // The reciprocal shows the sign of a zero.
        let signed =
            g.unary(Op::Reciprocal, coordinate).and_then(|inverse| g.binary(Op::Add, inverse, coordinate))?;
        let other = reflected(g, mirror, angle)?;
        angle = g.choose(Op::Greater, [zero, signed], other, angle)?;
    }
    Ok(angle)
}

/// Of a slope from 0 to 1.
fn arctangent(g: &mut Site, slope: Value) -> Result<Value> {
    let (below, above) = (g.with_float(Op::Sub, slope, 1.0)?, g.with_float(Op::Add, slope, 1.0)?);
    let from_diagonal = quotient(g, below, above)?;
    let [limit, diagonal, level] =
        [SQRT_2 - 1.0, FRAC_PI_4, 0.0].map(|value| g.scalar(g.ty(slope).element, Number::float(value)));
    let small = g.choose(Op::Greater, [slope, limit], from_diagonal, slope)?;
    let start = g.choose(Op::Greater, [slope, limit], diagonal, level)?;
    let square = g.binary(Op::MUL, small, small)?;
    let coefficient = |term: i32| (-1f64).powi(term) / f64::from(2 * term + 1);
    let mut series = g.scalar(g.ty(slope).element, Number::float(coefficient(TERMS - 1)));
    for term in (0..TERMS - 1).rev() {
        series = g
            .binary(Op::MUL, square, series)
            .and_then(|rest| g.with_float(Op::Add, rest, coefficient(term)))?;
    }
    g.binary(Op::MUL, small, series).and_then(|angle| g.binary(Op::Add, start, angle))
}

fn quotient(g: &mut Site, a: Value, b: Value) -> Result<Value> {
    g.unary(Op::Reciprocal, b).and_then(|inverse| g.binary(Op::MUL, a, inverse))
}

fn reflected(g: &mut Site, mirror: f64, angle: Value) -> Result<Value> {
    let mirror = g.scalar(g.ty(angle).element, Number::float(mirror));
    g.binary(Op::Sub, mirror, angle)
}
