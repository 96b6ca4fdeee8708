//! The part of the vocabulary that [`DotForm::Matrices`](crate::backend::target::DotForm::Matrices) needs:
//! a unit beside the vectors, whose registers each hold a matrix. It multiplies signed bytes into sums of 32 bits.

use crate::backend::code::{Builder, Expr};
use crate::backend::target::Product;

/// The rows of a register.
pub const MATRIX_ROWS: usize = 16;
/// The unit has sums for this many registers of inputs by this many of weights.
pub const MATRICES_PER_SIDE: usize = 2;
/// Each row of a register of weights holds this many weights for each channel.
pub const MATRIX_WEIGHT_DEPTH: usize = 4;

/// A block of input registers by weight registers. Each weight register covers one vector of channels.
#[derive(Clone, Copy)]
pub struct MatrixBlock {
    /// Of each register of inputs.
    pub rows: usize,
    pub inputs: usize,
    pub weights: usize,
}

/// A matrix in memory.
pub struct Strided {
    pub first: Expr,
    /// Between rows, in elements.
    pub pitch: i64,
}

pub trait MatrixUnit {
    /// The product that takes so many contiguous inputs in the fewest steps.
    fn product(&self, run_length: usize) -> Product;

    /// Gives the registers their shapes. The unit is then this thread's until [`MatrixUnit::release`].
    fn configure(&self, f: &mut Builder, product: Product, block: MatrixBlock);

    fn release(&self, f: &mut Builder);

    fn clear_sums(&self, f: &mut Builder, block: MatrixBlock);

    /// Adds the product of each of `inputs` and each of `weights` to its sums.
    fn multiply(&self, f: &mut Builder, inputs: &[Strided], weights: &[Strided]);

    /// Writes all sums as one matrix.
    fn store_sums(&self, f: &mut Builder, block: MatrixBlock, to: &Strided);
}
