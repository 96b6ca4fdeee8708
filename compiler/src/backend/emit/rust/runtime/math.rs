use core::f64::consts::{FRAC_2_SQRT_PI, FRAC_PI_2, FRAC_PI_4, LN_2, LOG2_E, SQRT_2};

/// The bits of 1 / 2π, with the point after the first word.
const TURNS_PER_RADIAN: [u64; 20] = [
    0x0000000000000000,
    0x28be60db9391054a,
    0x7f09d5f47d4d3770,
    0x36d8a5664f10e410,
    0x7f9458eaf7aef158,
    0x6dc91b8e909374b8,
    0x01924bba82746487,
    0x3f877ac72c4a69cf,
    0xba208d7d4baed121,
    0x3a671c09ad17df90,
    0x4e64758e60d4ce7d,
    0x272117e2ef7e4a0e,
    0xc7fe25fff7816603,
    0xfbcbc462d6829b47,
    0xdb4d9fb3c9f2c26d,
    0xd3d18fd9a797fa8b,
    0x5d49eeb1faf97c5e,
    0xcf41ce7de294a4ba,
    0x9afed7ec47e35742,
    0x1580cc11bf1edaea,
];

/// Gives `b` if either is NaN.
#[inline(always)]
pub fn lesser<T: PartialOrd>(a: T, b: T) -> T {
    if a < b { a } else { b }
}

/// Gives `b` if either is NaN.
#[inline(always)]
pub fn greater<T: PartialOrd>(a: T, b: T) -> T {
    if a > b { a } else { b }
}

#[inline(always)]
pub fn narrow(x: f64) -> f32 {
    x as f32
}

/// A sum with a number that has no bits after the point is rounded to an integer.
#[inline(always)]
pub fn round_even(x: f64) -> f64 {
    const WHOLE: f64 = (1u64 << 52) as f64;
    if x.abs() < WHOLE { (x.abs() + WHOLE - WHOLE).copysign(x) } else { x }
}

#[inline(always)]
pub fn round_even_f32(x: f32) -> f32 {
    const WHOLE: f32 = (1u32 << 23) as f32;
    if x.abs() < WHOLE { (x.abs() + WHOLE - WHOLE).copysign(x) } else { x }
}

pub fn floor(x: f64) -> f64 {
    let nearest = round_even(x);
    if nearest > x { nearest - 1.0 } else { nearest }
}

pub fn ceil(x: f64) -> f64 {
    -floor(-x)
}

/// Correctly rounded. A root is never halfway between two floats, so one more bit decides.
pub fn sqrt(x: f64) -> f64 {
    if x <= 0.0 || !x.is_finite() {
        return if x < 0.0 { f64::NAN } else { x };
    }
    let (digits, exponent) = decode(x);
    let shift = 54 + (exponent & 1);
    let square = u128::from(digits) << shift;
    // The C libraries of 32-bit machines cannot divide 128 bits. From the top bits' root, Newton's step is at most 1 too high.
    let top = ((square >> 46) as u64).isqrt();
    let near = (top << 23) + ((square - (u128::from(top * top) << 46)) >> 24) as u64 / top;
    let root = (near - u64::from(u128::from(near) * u128::from(near) > square)).div_ceil(2);
    root as f64 * power_of_two((exponent - shift) / 2 + 1)
}

pub fn exp(x: f64) -> f64 {
    // Any count of the high part is exact, as its last 21 bits are zero.
    const LN_2_HIGH: f64 = f64::from_bits(LN_2.to_bits() >> 21 << 21);
    const LN_2_LOW: f64 = LN_2 - LN_2_HIGH + 2.3190468138462996e-17;
    let x = x.clamp(-750.0, 750.0);
    let doublings = round_even(x * LOG2_E);
    let rest = x - doublings * LN_2_HIGH - doublings * LN_2_LOW;
    let half = doublings as i32 / 2;
    (1.0 + small_exp_m1(rest)) * power_of_two(half) * power_of_two(doublings as i32 - half)
}

pub fn log(x: f64) -> f64 {
    if x <= 0.0 || !x.is_finite() {
        return if x == 0.0 { f64::NEG_INFINITY } else { sqrt(x) };
    }
    let (digits, exponent) = decode(x);
    let doublings = 52 + i32::from(digits as f64 > SQRT_2 * power_of_two(52));
    let near_one = digits as f64 * power_of_two(-doublings);
    let ratio = (near_one - 1.0) / (near_one + 1.0);
    let series = (0..11).rfold(0.0, |sum, n| sum * (ratio * ratio) + 2.0 / f64::from(2 * n + 1));
    f64::from(exponent + doublings) * LN_2 + ratio * series
}

pub fn pow(x: f64, y: f64) -> f64 {
    let is_whole = round_even(y) == y;
    if is_whole && (0.0..=4.0).contains(&y) {
        return (0..y as u32).fold(1.0, |product, _| product * x);
    }
    if x < 0.0 && x.is_finite() && !is_whole {
        return f64::NAN;
    }
    let magnitude = if x.abs() == 1.0 { 1.0 } else { exp(y * log(x.abs())) };
    let is_odd = is_whole && round_even(y / 2.0) != y / 2.0;
    if is_odd { magnitude.copysign(x) } else { magnitude }
}

pub fn sin(x: f64) -> f64 {
    if x.is_sign_negative() { -sine_after(-x, 0) } else { sine_after(x, 0) }
}

pub fn cos(x: f64) -> f64 {
    sine_after(x.abs(), 1)
}

pub fn tanh(x: f64) -> f64 {
    let twice = lesser(40.0, 2.0 * x.abs());
    let rise = if twice < LN_2 / 2.0 { small_exp_m1(twice) } else { exp(twice) - 1.0 };
    (rise / (rise + 2.0)).copysign(x)
}

/// This series has no negative terms to cancel.
pub fn erf(x: f64) -> f64 {
    if x.abs() >= 6.0 {
        return x.signum();
    }
    let (mut sum, mut term, mut divisor) = (1.0, 1.0, 1.0);
    while term > sum * f64::EPSILON {
        divisor += 2.0;
        term *= 2.0 * x * x / divisor;
        sum += term;
    }
    (FRAC_2_SQRT_PI * x * exp(-x * x) * sum).clamp(-1.0, 1.0)
}

/// `exp(x) - 1`, up to half of `LN_2` either way.
fn small_exp_m1(x: f64) -> f64 {
    x * (2..15).rfold(1.0, |sum, n| 1.0 + sum * (x * (1.0 / f64::from(n))))
}

/// The sine of `x`, which is not negative, plus so many quarter turns.
fn sine_after(x: f64, quarters: u32) -> f64 {
    if !x.is_finite() {
        return f64::NAN;
    }
    let (own_quarters, rest) = if x < FRAC_PI_4 { (0, x) } else { quarter_turns(x) };
    let quarters = quarters + own_quarters;
    let (factor, first) = if quarters & 1 == 0 { (rest, 2) } else { (1.0, 1) };
    let step = |sum, n| 1.0 - sum * (rest * rest / f64::from((first + 2 * n) * (first + 2 * n + 1)));
    let value = factor * (0..9).rfold(1.0, step);
    if quarters & 2 == 0 { value } else { -value }
}

/// The nearest count of quarter turns, modulo 4, and the angle that is left. Whole turns overflow.
fn quarter_turns(x: f64) -> (u32, f64) {
    let (digits, exponent) = decode(x);
    let (word, bit) = ((exponent + 64) as usize / 64, exponent & 63);
    let [high, middle, low] = [0, 1, 2].map(|next| u128::from(TURNS_PER_RADIAN[word + next]));
    let window = (((high << 64) | middle) << bit) | (low >> (64 - bit));
    let turns = window.wrapping_mul(digits.into());
    let quarters = turns.wrapping_add(1 << 125) >> 126;
    // In halves, since the C libraries of 32-bit machines cannot convert 128 bits.
    let rest = (turns << 2) as i128;
    let size = rest.unsigned_abs();
    let size = (size >> 64) as u64 as f64 * power_of_two(-64) + size as u64 as f64 * power_of_two(-128);
    (quarters as u32, if rest < 0 { -size } else { size } * FRAC_PI_2)
}

/// A positive number as 53 binary digits and the exponent of the last.
fn decode(x: f64) -> (u64, i32) {
    if x < f64::MIN_POSITIVE {
        let (digits, exponent) = decode(x * power_of_two(64));
        return (digits, exponent - 64);
    }
    let hidden = 1 << 52;
    ((x.to_bits() % hidden) | hidden, (x.to_bits() >> 52) as i32 - 1075)
}

fn power_of_two(exponent: i32) -> f64 {
    f64::from_bits(((exponent + 1023) as u64) << 52)
}
