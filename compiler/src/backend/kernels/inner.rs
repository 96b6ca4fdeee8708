//! The choice of a matrix product's innermost loop, which follows the form of the target's dot product.

use tosaka_ir::{Number, Scalar, Tensor};

use super::across::Across;
use super::contraction::start_sums;
use super::dots::{Dots, Factors};
use super::epilogue::Epilogue;
use super::halves::InHalves;
use super::matrices::InMatrices;
use super::schedule::{Problem, TileShape, choose_tile};
use super::spans::Tile;
use super::tiles::WholeRegisters;
use crate::backend::code::{Builder, Expr};
use crate::backend::target::{Form, Isa, Product};

/// Is given a channel and an index into its depth.
pub type WeightAt<'a> = &'a dyn Fn(usize, usize) -> Number;

/// A way to sum a tile in registers, with the order of weights that it needs.
pub trait InnerLoop {
    /// The tile with the least estimated time, and that time.
    fn choose_tile(&self, problem: &Problem, isa: &dyn Isa, product: Product) -> (TileShape, f64);

    /// Whether a tile's rows must be evenly spaced in memory, so that it cannot pass the end of a line of pixels.
    fn keeps_to_lines(&self, _tile: TileShape, _line: usize) -> bool {
        false
    }

    /// How many inputs are read past the end of a run.
    fn overread(&self, product: Product, run_length: usize) -> usize {
        run_length.next_multiple_of(product.depth) - run_length
    }

    /// One panel of weights for each block of `channels`, as [`Builder::cover`] places the blocks.
    fn pack(&self, dots: &Dots, channels: usize, element: Scalar, weight: WeightAt) -> Tensor;

    fn panel_length(&self, dots: &Dots) -> usize;

    /// Comes before a kernel's first tile, and [`InnerLoop::end`] after its last.
    fn begin(&self, _f: &mut Builder, _dots: &Dots) {}

    fn end(&self, _f: &mut Builder, _dots: &Dots) {}

    /// Sums a tile and gives it to `epilogue`. `initial` has the value from which each channel's sums start.
    fn compute(
        &self,
        f: &mut Builder,
        dots: &Dots,
        epilogue: &Epilogue,
        tile: &Tile,
        initial: Option<&Expr>,
        factors: &Factors,
    );
}

pub fn inner_loop(product: Product) -> &'static dyn InnerLoop {
    match product.form {
        Form::Across => &Across,
        Form::Elements | Form::Blocks => &WholeRegisters,
        Form::Lanes => &InLanes,
        Form::Halves { .. } => &InHalves,
        Form::Matrices => &InMatrices,
    }
}

pub struct InLanes;

impl InnerLoop for InLanes {
    fn choose_tile(&self, problem: &Problem, isa: &dyn Isa, product: Product) -> (TileShape, f64) {
        choose_tile(problem, isa.width(), product.timing)
    }

    fn pack(&self, dots: &Dots, channels: usize, element: Scalar, weight: WeightAt) -> Tensor {
        dots.pack(channels, element, weight)
    }

    fn panel_length(&self, dots: &Dots) -> usize {
        dots.steps() * dots.step_length()
    }

    fn compute(
        &self,
        f: &mut Builder,
        dots: &Dots,
        epilogue: &Epilogue,
        tile: &Tile,
        initial: Option<&Expr>,
        factors: &Factors,
    ) {
        let sums = start_sums(f, dots.isa, dots.product, tile, initial);
        dots.accumulate(f, &sums, factors);
        epilogue.store(f, tile, &sums);
    }
}
