//! Convolutions and matrix products. [`select`] chooses how one is computed, and [`build`] writes that.

pub mod blockwise;
mod constant_gemm;
mod depthwise;
mod gemm;
mod input_layout;
mod microkernel;
mod naive;
mod nibbles;
mod outliers;
mod packing_gemm;
mod pixel_folding;
mod select;
mod shape;
mod staging;
mod sums;
mod tiling;
mod weight_code;
mod weights;
mod wide_sums;
mod winograd;

use super::{Anchor, Kernel};
use crate::backend::code::Builder;
use crate::backend::target::Isa;
use select::Method;
pub use select::{Schedule, select};
pub use shape::Contraction;
pub use sums::accumulator;

/// `finishing` has the lanes of the kernel's formula.
pub fn build(f: &mut Builder, finishing: &dyn Isa, kernel: &Kernel, anchor: &Anchor, schedule: &Schedule) {
    match &schedule.method {
        Method::Naive => naive::build(f, kernel, anchor),
        Method::Gemm { pixels, gemm } => constant_gemm::build(f, finishing, kernel, anchor, gemm, *pixels),
        Method::PackingGemm(gemm) => packing_gemm::build(f, finishing, kernel, anchor, gemm),
        Method::Winograd(winograd) => winograd.build(f, kernel, anchor),
        Method::DepthwiseStaged(staged) => staged.build(f, kernel, anchor),
        Method::DepthwiseSliding(sliding) => sliding.build(f, kernel, anchor),
    }
}
