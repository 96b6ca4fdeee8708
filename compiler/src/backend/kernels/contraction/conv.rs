//! Convolution with constant weights: the choice of method, and the direct one as a matrix product.

use tosaka_ir::Scalar;
use tosaka_ir::op::Conv;

use super::gemm::Gemm;
use super::input_layout::Inputs;
use super::microkernel::GREATEST_SAFE_WEIGHT;
use super::microkernel::microkernel;
use super::microkernel::stack_weights;
use super::naive;
use super::pixel_folding::{folded, foldings};
use super::staging::Encoding;
use super::weights::Weights;
use super::winograd::Winograd;
use crate::backend::code::Builder;
use crate::backend::kernels::common::epilogue::Epilogue;
use crate::backend::kernels::common::window::Window;
use crate::backend::kernels::{Anchor, Kernel};
use crate::backend::target::{Isa, Product};

/// With fewer pixels than this, reading the weights takes longer than widening them.
const PIXELS_FOR_WIDE_WEIGHTS: usize = 8;
/// A method that takes more room for its weights must promise at least this gain.
const LEAST_GAIN: f64 = 1.12;

pub fn build(f: &mut Builder, isa: &dyn Isa, kernel: &Kernel, anchor: &Anchor, conv: &Conv) {
    let window = Window::of_conv(anchor, conv, &anchor.operands[1].ty.shape[1..3]);
    if window.is_mostly_padding() {
        return naive::build(f, kernel, anchor, conv);
    }
    let weights = Weights::of(anchor).expect("the weights are constant");
    with_constant_weights(f, isa, kernel, anchor, &window, &weights, conv.input_zp);
}

pub fn with_constant_weights(
    f: &mut Builder,
    isa: &dyn Isa,
    kernel: &Kernel,
    anchor: &Anchor,
    window: &Window,
    weights: &Weights,
    input_zp: i64,
) {
    let (stored, channels, parts) = (anchor.operands[0].ty.element, anchor.channels(), f.parts());
    let finishing = kernel.lanes_on(isa);
    let lane = kernel.formula.accumulator_lane();
    // Integer sums stay in vectors even if what follows them cannot, unless a few terms overflow a lane.
    let in_vectors = lane == Scalar::I32 || (!lane.is_float() && weights.greatest() <= GREATEST_SAFE_WEIGHT);
    let isa = if in_vectors { isa } else { finishing };
    let product = match finishing.width() < isa.width() {
        true => isa.product(stored, weights.element(), Scalar::I32),
        false if lane == Scalar::I32 => isa.dense_product(stored, weights.element(), lane),
        false => isa.product(stored, weights.element(), lane),
    };
    let product = stack_weights(product, stored, weights);

    let epilogue = Epilogue::cost(finishing, kernel);
    let plan = |pixels: usize, product: Product| {
        let encoding = Encoding::nearest(stored, input_zp, product.input);
        let inputs = Inputs { window: window.folded(pixels), stored, encoding };
        (pixels, Gemm::new(f, isa, product, inputs, pixels * channels, epilogue))
    };
    // A zero weight would turn a neighbour's infinity into NaN.
    let line = if stored.is_float() { 1 } else { window.folding_axis().output };
    let foldings = || foldings(kernel, channels, line, finishing.width());
    let is_of_bytes = (stored, weights.element(), lane) == (Scalar::I8, Scalar::I8, Scalar::I32);
    let unit = isa.matrix_unit().filter(|_| is_of_bytes && finishing.width() > 1 && f.has_ample_memory());
    let in_matrices = |pixels: usize| Some(plan(pixels, unit?.product(window.folded(pixels).staged_run())));
    let (pixels, gemm) = (foldings().map(|pixels| plan(pixels, product)))
        .chain(foldings().filter_map(in_matrices))
        .reduce(|best, other| if other.1.cycles * LEAST_GAIN < best.1.cycles { other } else { best })
        .expect("pixels can be taken one by one");
    let (product, encoding) = (gemm.dots.product, gemm.encoding());

    if finishing.width() > 1
        && f.has_ample_memory()
        && let Some(winograd) = Winograd::plan(isa, anchor, window, weights, parts)
    {
        let vectors = anchor.result.count() / channels * channels.div_ceil(isa.width());
        if (winograd.cycles + (vectors * epilogue) as f64 * product.timing.simple) * LEAST_GAIN < gemm.cycles
        {
            return winograd.build(f, kernel, anchor, weights, input_zp);
        }
    }

    let (kernel, weights) = (folded(kernel, channels, pixels), weights.folded(window, pixels));
    let epilogue = Epilogue::new(f, finishing, &kernel, pixels * channels);
    let wide = f.has_ample_memory()
        && product.depth > 1
        && anchor.result.count() / channels >= PIXELS_FOR_WIDE_WEIGHTS;
    let element = if wide { product.weight } else { weights.element() };
    let input = f.input(&anchor.operands[0].view);
    let packed = microkernel(product)
        .pack(&gemm.dots, pixels * channels, element, &|channel, index| weights.get(channel, index));
    let packed = f.constant("weights", packed);
    let initial = f.constant("bias", weights.initial_sums(encoding.zero, lane));
    let staged = gemm.scratch(f);
    gemm.for_each_image(f, |f, image| {
        let panels = (
            |channel: &_| &packed + microkernel(product).panel(&gemm.dots, channel),
            gemm.dots.step_length(),
        );
        gemm.run(f, &epilogue, (&input, &staged), &image, Some(&initial), panels);
    });
}
