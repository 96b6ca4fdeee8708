//! What the loops of a matrix product ask of a microkernel.

use tosaka_ir::{Number, Scalar, Tensor};

use super::dots::{Dots, Factors};
use crate::backend::code::{Builder, Expr};
use crate::backend::kernels::common::epilogue::Epilogue;
use crate::backend::kernels::common::tile::{Tile, block_index};
use crate::backend::kernels::contraction::tiling::{Problem, TileShape};
use crate::backend::target::{Isa, Product};

/// One tile to sum and to finish.
#[derive(Clone, Copy)]
pub struct TileJob<'a> {
    pub tile: &'a Tile,
    pub factors: &'a Factors<'a>,
    /// The value from which each channel's sums start.
    pub initial: Option<&'a Expr>,
    pub epilogue: &'a Epilogue<'a>,
}

/// Is given a channel and an index into its depth.
pub type WeightAt<'a> = &'a dyn Fn(usize, usize) -> Number;

/// A way to sum a tile in registers, with the order of weights that it needs.
pub trait Microkernel {
    /// The tile with the least estimated time, and that time.
    fn choose_tile(&self, problem: &Problem, isa: &dyn Isa, product: Product) -> (TileShape, f64);

    /// Whether a tile's rows must be evenly spaced in memory, so that it cannot pass the end of a line of pixels.
    fn keeps_to_lines(&self, _tile: TileShape, _line: usize) -> bool {
        false
    }

    /// Whether the last tile of a line has only the rows that are left, in code of its own. If not, it moves back.
    fn takes_short_tiles(&self) -> bool {
        false
    }

    /// How many inputs are read past the end of a run.
    fn overread(&self, product: Product, run_length: usize) -> usize {
        run_length.next_multiple_of(product.depth) - run_length
    }

    /// One panel of weights for each block of `channels`, as [`Builder::cover`] places the blocks.
    fn pack(&self, dots: &Dots, channels: usize, element: Scalar, weight: WeightAt) -> Tensor;

    fn panel_length(&self, dots: &Dots) -> usize;

    /// Where [`Microkernel::pack`] put the block that starts at `channel`.
    fn panel(&self, dots: &Dots, channel: &Expr) -> Expr {
        block_index(channel, dots.tile.channels) * self.panel_length(dots)
    }

    /// Comes before a kernel's first tile, and [`Microkernel::end`] after its last.
    fn begin(&self, _f: &mut Builder, _dots: &Dots) {}

    fn end(&self, _f: &mut Builder, _dots: &Dots) {}

    /// Sums a tile and gives it to its epilogue.
    fn compute(&self, f: &mut Builder, dots: &Dots, job: TileJob);
}
