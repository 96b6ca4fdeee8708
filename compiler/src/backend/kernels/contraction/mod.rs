//! Convolutions and matrix products.

pub mod conv;
pub mod depthwise;
mod gemm;
mod input_layout;
pub mod matmul;
mod microkernel;
pub mod naive;
mod pixel_folding;
mod staging;
pub mod sums;
mod tiling;
mod weights;
mod winograd;
