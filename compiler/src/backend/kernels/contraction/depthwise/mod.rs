//! Depthwise convolution with constant weights: the choice of method.

mod sliding;
mod staged;

use tosaka_ir::op::Conv;

use super::naive;
use super::weights::Weights;
use crate::backend::code::Builder;
use crate::backend::kernels::common::window::Window;
use crate::backend::kernels::{Anchor, Kernel};
use crate::backend::target::Isa;
use sliding::Sliding;

/// The plan repeats each input channel beforehand, so the depth multiplier is one.
pub fn build(f: &mut Builder, isa: &dyn Isa, kernel: &Kernel, anchor: &Anchor, conv: &Conv) {
    let window = Window::of_conv(anchor, conv, &anchor.operands[1].ty.shape[..2]);
    if window.is_mostly_padding() {
        return naive::build(f, kernel, anchor, conv);
    }
    let weights = Weights::of(anchor).expect("the weights are constant");
    let product =
        isa.product(anchor.operands[0].ty.element, weights.element(), kernel.formula.accumulator_lane());
    match Sliding::plan(isa, product, window, conv.input_zp).filter(|_| !f.has_ample_memory()) {
        Some(sliding) => sliding.build(f, kernel, anchor, &weights),
        None => staged::build(f, isa, kernel, anchor, product, window, (&weights, conv.input_zp)),
    }
}
