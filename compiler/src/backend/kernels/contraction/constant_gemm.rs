//! A convolution or a matrix product whose weights are packed at compile time.

use super::gemm::{Gemm, Starts};
use super::microkernel::microkernel;
use super::nibbles::Nibbles;
use super::outliers::Outliers;
use super::pixel_folding::folded;
use super::shape::geometry;
use super::sums::absorb_addend;
use super::weight_code::WeightCode;
use super::weights::Weights;
use super::wide_sums::GREATEST_SAFE_WEIGHT;
use crate::backend::code::{Builder, Expr};
use crate::backend::kernels::common::epilogue::Epilogue;
use crate::backend::kernels::common::tile::block_index;
use crate::backend::kernels::{Anchor, Kernel, Narrow};
use crate::backend::target::{DotForm, Isa};

/// With fewer pixels than this, reading the weights takes longer than widening them.
const PIXELS_FOR_WIDE_WEIGHTS: usize = 8;

/// `gemm` takes so many neighbouring `pixels` as one.
pub fn build(
    f: &mut Builder,
    finishing: &dyn Isa,
    kernel: &Kernel,
    anchor: &Anchor,
    gemm: &Gemm,
    pixels: usize,
) {
    let (channels, product, (_, window)) = (anchor.channels(), gemm.dots.product, geometry(anchor));
    let (weights, lane) = (Weights::of_constant(anchor), kernel.formula.accumulator_lane());
    let (kernel, weights) = (folded(kernel, channels, pixels), weights.folded(&window, pixels));
    let zero = gemm.inputs.encoding.zero;
    let (kernel, initial) = absorb_addend(&kernel, finishing, weights.initial_sums(zero, lane));
    let epilogue = Epilogue::new(f, finishing, &kernel, pixels * channels);
    let wide = f.budget().has_ample_memory()
        && gemm.narrow.is_none()
        && product.depth > 1
        && anchor.result.count() / channels >= PIXELS_FOR_WIDE_WEIGHTS;
    let element = if wide { product.weight } else { weights.element() };
    let input = f.input(&anchor.operands[0].view);
    let packed = microkernel(product)
        .pack(&gemm.dots, pixels * channels, element, &|channel, index| weights.get(channel, index));
    let nibbles = matches!(gemm.narrow, Some(Narrow::Nibbles { .. }))
        .then(|| Nibbles::new(f, gemm.dots.isa, &packed, microkernel(product).panel_length(&gemm.dots)));
    let is_large = anchor.weights.is_some_and(|bounds| bounds.greatest > GREATEST_SAFE_WEIGHT);
    let (packed, code) = match product.form {
        _ if is_large && lane != product.accumulator => (packed, WeightCode::Words),
        DotForm::Lanes | DotForm::Elements => WeightCode::encode(packed, !f.budget().has_ample_memory()),
        _ => (packed, WeightCode::Plain),
    };
    let packed = f.constant("weights", packed);
    let initial = f.constant("bias", initial);
    let staged = gemm.scratch(f);
    let outliers = (gemm.inputs.has_outliers)
        .then(|| Outliers::new(f, &gemm.dots, (gemm.band_pixels(), zero), initial.clone(), &weights));
    let starts = outliers.as_ref().map_or(Starts::ByChannel(&initial), |outliers| Starts::ByRow(outliers));
    // Where every instruction counts, a panel is found without a division if it can be.
    let (block, length) = (gemm.dots.tile.channels, microkernel(product).panel_length(&gemm.dots));
    let divides_evenly = finishing.is_single_issue()
        && (pixels * channels).is_multiple_of(block)
        && length.is_multiple_of(block);
    gemm.for_each_image(f, |f, image| {
        let panel = |f: &mut Builder, channel: &Expr| match &nibbles {
            Some(nibbles) => nibbles.unpack(f, block_index(channel, block)),
            None if divides_evenly => &packed + channel * (length / block),
            None => &packed + microkernel(product).panel(&gemm.dots, channel),
        };
        let panels = (panel, gemm.dots.step_length(), code);
        gemm.run(f, &epilogue, (&input, &staged), &image, starts, panels);
    });
}
