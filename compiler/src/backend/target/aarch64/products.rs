//! Multiplying: dot products, and the wide products of rescales.

use tosaka_ir::Scalar;

use super::Aarch64;
use super::spelling::{call, call_half, cast, low, op};
use crate::backend::code::{Binary, Builder, Expr};
use crate::backend::target::registers::Registers;
use crate::backend::target::{ElementProducts, Isa, Shortcuts};

pub fn dot(sum: Expr, inputs: Expr, weights: Expr) -> Expr {
    match inputs.element() {
        Scalar::F32 => op("vfmaq", [sum, inputs, weights]),
        Scalar::I16 => call(Scalar::I32, "vmlal_s16", [sum, low(inputs), low(weights)]),
        _ => call(Scalar::I32, "$_dot", [sum, inputs, weights]),
    }
}

impl ElementProducts for Aarch64 {
    fn dot_by_element(&self, f: &mut Builder, sums: &[Expr], inputs: &Expr, index: usize, weights: &Expr) {
        for (position, sum) in sums.iter().enumerate() {
            let by_lane = |name: &str, weights: Expr| {
                call(sum.element(), name, [sum.clone(), weights, inputs.clone(), Expr::i32(index as i64)])
            };
            let updated = match (inputs.element(), position) {
                (Scalar::F32, _) => by_lane("vfmaq_laneq_f32", weights.clone()),
                (Scalar::I16, 0) => by_lane("vmlal_laneq_s16", low(weights.clone())),
                (Scalar::I16, _) => by_lane("vmlal_high_laneq_s16", weights.clone()),
                _ => call(Scalar::I32, format!("$_dot_{index}"), [sum, weights, inputs].map(Expr::clone)),
            };
            f.set(sum, updated);
        }
    }

    fn dot_twice(&self, f: &mut Builder, [first, second]: [&Expr; 2], inputs: &Expr, weights: &Expr) {
        f.set(first, dot(first.clone(), inputs.clone(), weights.clone()));
        f.set(second, call(Scalar::I32, "vmlal_high_s16", [second, inputs, weights].map(Expr::clone)));
    }

    fn dot_halves(&self, f: &mut Builder, sum: &Expr, inputs: &Expr, weights: &Expr) {
        f.set(sum, call(Scalar::I32, "$_dot_halves", [sum, inputs, weights].map(Expr::clone)));
    }

    fn zip_halves(&self, a: &Expr, b: &Expr) -> [Expr; 2] {
        self.zip(64, a, b)
    }
}

impl Shortcuts for Aarch64 {
    fn rounding_shift(&self) -> Option<fn(Expr, Expr) -> Expr> {
        Some(|a, amounts| match amounts.as_int() {
            Some(amount) => op("vrshrq_n", [a, Expr::i32(-amount)]),
            None => op("vrshlq", [a, amounts]),
        })
    }

    fn rounds_toward_zero(&self) -> bool {
        false
    }

    fn multiply_add(&self, [a, b, c]: [Expr; 3], _toward_zero: bool) -> Expr {
        op("vfmaq", [c, a, b])
    }

    fn mask_or(&self, [a, mask, b]: [Expr; 3]) -> Expr {
        op("vorrq", [op("vandq", [a, mask]), b])
    }

    fn pair_products(&self, a: Expr, b: Expr) -> Expr {
        let [a, b] = [a, b].map(|side| cast(side, Scalar::I16));
        let first = call(Scalar::I32, "vmull_s16", [low(a.clone()), low(b.clone())]);
        op("vpaddq", [first, call(Scalar::I32, "vmull_high_s16", [a, b])])
    }
}

impl Aarch64 {
    /// [`Isa::multiply_shift`], in 64-bit lanes, since `sqrdmulh` saturates on one pair.
    pub(super) fn wide_product(&self, f: &mut Builder, [a, b]: [Expr; 2], round: i64, shift: i64) -> Expr {
        let [a, b] = [a, b].map(|side| f.bind("v", side));
        let to_nearest = (1..=32).contains(&shift) && round == 1 << (shift - 1);
        let [first, second] = [
            call(Scalar::I64, "vmull_s32", [low(a.clone()), low(b.clone())]),
            call(Scalar::I64, "vmull_high_s32", [a, b]),
        ]
        .map(|product| match round {
            _ if to_nearest || round == 0 => product,
            _ => op("vaddq", [product, self.splat(Expr::of(Scalar::I64, round))]),
        });
        if shift == 0 || (shift >= 32 && !to_nearest) {
            let halves = self.unzip(f, cast(first, Scalar::I32), cast(second, Scalar::I32));
            return self.shift(Binary::Shr, halves[usize::from(shift > 0)].clone(), (shift - 32).max(0));
        }
        let stem = if to_nearest { "vrshrn" } else { "vshrn" };
        let first = call_half(Scalar::I32, format!("{stem}_n_s64"), [first, Expr::i32(shift)]);
        call(Scalar::I32, format!("{stem}_high_n_s64"), [first, second, Expr::i32(shift)])
    }
}
