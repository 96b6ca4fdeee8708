//! Depthwise convolution with constant weights: the choice of method.

mod sliding;
mod staged;

use tosaka_ir::op::Conv;

use super::weights::Weights;
use super::window::Window;
use super::{Core, Kernel, direct};
use crate::backend::code::Builder;
use crate::backend::target::Isa;
use sliding::Sliding;

/// The plan repeats each input channel beforehand, so the depth multiplier is one.
pub fn build(f: &mut Builder, isa: &dyn Isa, kernel: &Kernel, core: &Core, conv: &Conv) {
    let window = Window::of_conv(core, conv, &core.operands[1].ty.shape[..2]);
    if window.is_mostly_padding() {
        return direct::build(f, kernel, core, conv);
    }
    let weights = Weights::of(core).expect("the weights are constant");
    let product =
        isa.product(core.operands[0].ty.element, weights.element(), kernel.formula.accumulator_lane());
    match Sliding::plan(isa, product, window, conv.input_zp).filter(|_| !f.has_room()) {
        Some(sliding) => sliding.build(f, kernel, core, &weights),
        None => staged::build(f, isa, kernel, core, product, window, (&weights, conv.input_zp)),
    }
}
