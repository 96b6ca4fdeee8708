//! Products of 64 bits, from instructions that each give 32 of them.

use tosaka_ir::Scalar::I32;

use super::Helium;
use super::spelling::{U32, call, cast};
use crate::backend::code::{Binary, Builder, Expr};
use crate::backend::target::Isa;

/// The doubling forms saturate for the square of the least `i32` alone. No rescale has that multiplier, and
/// the specification forbids a product whose result does not fit.
pub fn multiply_shift(f: &mut Builder, a: Expr, b: Expr, round: i64, shift: i64) -> Expr {
    let right = |value, by: i64| Helium.shift(Binary::Shr, value, by);
    let plus = |name: &str, value, term: i64| call(I32, name, [value, Expr::i32(term)]);
    // `(high + term) >> by`, where the sum may need 33 bits unless only its low ones are kept.
    let finish = |high: Expr, term: i64, by: i64| match (term, by) {
        (0, _) => right(high, by),
        (_, 0) => plus("vaddq_n", high, term),
        _ if term == 1 << (by - 1) => plus("vrshrq_n", high, by),
        _ => right(plus("vhaddq_n", high, term), by - 1),
    };
    let forms = [(32, "vmulhq", "vrmulhq"), (31, "vqdmulhq", "vqrdmulhq")];
    for (split, plain, rounding) in forms {
        let (term, half) = (round >> split, 1 << (split - 1));
        if shift >= split && round % half == 0 && round.abs() < 1 << 62 {
            let high = call(I32, if round & half == 0 { plain } else { rounding }, [a, b]);
            return finish(high, term, shift - split);
        }
    }

    let (a, b) = (f.bind("v", a), f.bind("v", b));
    let low = f.bind("low", cast(call(I32, "vmulq", [a.clone(), b.clone()]), U32));
    let low_round = Expr::i32(round);
    let half_sum = cast(call(U32, "vhaddq_n", [low.clone(), low_round.clone()]), I32);
    let carry = Helium.shift(Binary::UnsignedShr, half_sum, 31);
    let high = finish(call(I32, "vaddq", [call(I32, "vmulhq", [a, b]), carry]), round >> 32, 0);
    if shift >= 32 {
        return right(high, shift - 32);
    }
    let low = Helium.shift(Binary::UnsignedShr, cast(call(U32, "vaddq_n", [low, low_round]), I32), shift);
    if shift == 0 { low } else { call(I32, "vsliq_n", [low, high, Expr::i32(32 - shift)]) }
}
