//! Products of 64 bits, from instructions that each give 32 of them.

use tosaka_ir::Scalar::I32;

use super::Helium;
use super::spelling::{U32, call, cast};
use crate::backend::code::{Binary, Builder, Expr};
use crate::backend::target::Isa;

/// The low bits that a product drops, and the intrinsics that do so without rounding and with it.
type HighHalf = (i64, &'static str, &'static str);

const PLAIN: HighHalf = (32, "vmulhq", "vrmulhq");
/// These saturate for the square of the least `i32`.
const DOUBLING: HighHalf = (31, "vqdmulhq", "vqrdmulhq");

pub fn multiply_shift(f: &mut Builder, a: Expr, b: Expr, round: i64, shift: i64) -> Expr {
    if let Some(result) = by_high_half(PLAIN, [&a, &b], round, shift) {
        return result;
    }
    let (a, b) = (f.bind("v", a), f.bind("v", b));
    let low = f.bind("low", cast(call(I32, "vmulq", [a.clone(), b.clone()]), U32));
    let low_round = Expr::i32(round);
    let half_sum = cast(call(U32, "vhaddq_n", [low.clone(), low_round.clone()]), I32);
    let carry = Helium.shift(Binary::UnsignedShr, half_sum, 31);
    let high = finish(call(I32, "vaddq", [call(I32, "vmulhq", [a, b]), carry]), round >> 32, 0);
    if shift >= 32 {
        return Helium.shift(Binary::Shr, high, shift - 32);
    }
    let low = Helium.shift(Binary::UnsignedShr, cast(call(U32, "vaddq_n", [low, low_round]), I32), shift);
    if shift == 0 { low } else { call(I32, "vsliq_n", [low, high, Expr::i32(32 - shift)]) }
}

pub fn doubling_product(a: Expr, b: Expr, round: i64, shift: i64) -> Option<Expr> {
    [PLAIN, DOUBLING].into_iter().find_map(|variant| by_high_half(variant, [&a, &b], round, shift))
}

fn by_high_half(
    (split, plain, rounding): HighHalf,
    factors: [&Expr; 2],
    round: i64,
    shift: i64,
) -> Option<Expr> {
    let half = 1 << (split - 1);
    (shift >= split && round % half == 0 && round.abs() < 1 << 62).then(|| {
        let high = call(I32, if round & half == 0 { plain } else { rounding }, factors.map(Expr::clone));
        finish(high, round >> split, shift - split)
    })
}

/// `(high + term) >> by`, where the sum may need 33 bits unless only its low ones are kept.
fn finish(high: Expr, term: i64, by: i64) -> Expr {
    let right = |value, by: i64| Helium.shift(Binary::Shr, value, by);
    let plus = |name: &str, value, term: i64| call(I32, name, [value, Expr::i32(term)]);
    match (term, by) {
        (0, _) => right(high, by),
        (_, 0) => plus("vaddq_n", high, term),
        _ if term == 1 << (by - 1) => plus("vrshrq_n", high, by),
        _ => right(plus("vhaddq_n", high, term), by - 1),
    }
}
