//! The part of the vocabulary for a target whose quickest product of bytes is not always exact.

use crate::backend::code::Expr;
use crate::backend::target::Product;

/// Two unsigned bytes whose sum is at most this cannot saturate, whatever their weights.
pub const SAFE_INPUT_PAIR: i64 = 256;
/// Nor can two weights whose sum has at most this magnitude, whatever their inputs.
pub const SAFE_WEIGHT_PAIR: i64 = 128;

pub trait SaturatingProducts {
    /// Of unsigned by signed bytes. Each even product is added to the next in 16 bits, with saturation.
    fn saturating_product(&self) -> Product;

    /// In each even byte, how far its sum with the next is above [`SAFE_INPUT_PAIR`], if either is above its
    /// limit. All other bytes are zero. No limit is below 128.
    fn pair_excess(&self, bytes: Expr, limits: Expr) -> Expr;

    /// `a - b` in unsigned bytes, or zero where `b` is the greater.
    fn saturating_difference(&self, a: Expr, b: Expr) -> Expr;

    /// An `i32` that is 1 if no bit of a vector is set, and else 0.
    fn is_clear(&self, vector: Expr) -> Expr;
}
