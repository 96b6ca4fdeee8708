//! A pad that the sliding window after it does by itself.

use tosaka_ir::Shape;
use tosaka_ir::op::Pad;

/// The most padding that a window may have at TOSA's 8K level.
const MAX_PAD: usize = 8192;

/// A window's padding with `pad` added. The padded extent stays the same, so the stride still divides it.
pub(crate) fn widened(own: &[usize], pad: &Pad) -> Option<Shape> {
    let [0, 0, spatial @ .., 0, 0] = &pad.padding[..] else { return None };
    own.iter().zip(spatial).map(|(own, added)| Some(own + added).filter(|&sum| sum <= MAX_PAD)).collect()
}
