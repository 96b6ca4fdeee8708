//! What all microkernels share: a tile of sums in registers, and weights packed for it.

use tosaka_ir::{Number, Scalar, Tensor, TensorType};

use super::element_steps::{StepShape, add_steps, steps_per_load};
use crate::backend::code::{Binary, Builder, Expr};
use crate::backend::kernels::common::step::combine;
use crate::backend::kernels::common::tile::block_starts;
use crate::backend::kernels::contraction::tiling::TileShape;
use crate::backend::kernels::contraction::weight_code::WeightCode;
use crate::backend::target::{Isa, Product};
use crate::backend::view::Access;

/// With fewer dot products than this in an iteration, the loop's own instructions show.
const DOTS_PER_ITERATION: usize = 8;

/// Multiplies rows of inputs, each made of contiguous runs, by one block of channels.
pub struct Dots<'a> {
    pub isa: &'a dyn Isa,
    pub product: Product,
    pub tile: TileShape,
    /// From a row's first input to the start of each of its runs.
    pub runs: Access,
    pub run_length: usize,
}

/// The operands of one tile.
pub struct Factors<'a> {
    /// The first input of each row.
    pub inputs: &'a [Expr],
    /// Between those of neighbouring rows in one line of pixels.
    pub input_step: i64,
    pub weights: &'a Expr,
    /// Between the weights of consecutive dot products.
    pub weight_step: usize,
    pub code: WeightCode,
}

impl Dots<'_> {
    /// Adds the products to `sums`, which are the tile's vectors, row by row.
    pub fn accumulate(&self, f: &mut Builder, sums: &[Expr], factors: &Factors) {
        // A few sums would each wait for their last dot product, so steps alternate between copies of them.
        let Product { timing, accumulator, .. } = self.product;
        // Tiles follow the number of tasks, and the order of a float sum must not.
        let most = if accumulator.is_float() { 1 } else { self.run_steps().div_ceil(8) };
        let copies = ((timing.latency / timing.dot) as usize / sums.len()).clamp(1, most);
        let zero = self.isa.splat(Expr::of(accumulator, 0));
        let spare: Vec<Expr> =
            (sums.len()..copies * sums.len()).map(|_| f.mutable("sum", zero.clone())).collect();
        let all = [sums, &spare].concat();
        f.repeat("run", self.runs.count(), |f, run| {
            self.steps_of_run(f, &all, factors, &run, 0.into(), self.run_steps())
        });
        for (sum, copy) in sums.iter().cycle().zip(spare) {
            f.set(sum, combine(self.isa, Binary::Add, sum.clone(), copy));
        }
    }

    /// Adds `count` steps from `first` on. `sums` may hold several copies of the tile.
    pub fn steps_of_run(
        &self,
        f: &mut Builder,
        sums: &[Expr],
        factors: &Factors,
        run: &Expr,
        first: Expr,
        count: usize,
    ) {
        let (isa, product, &Factors { inputs, weights, weight_step, code, .. }) =
            (self.isa, self.product, factors);
        let (vector_length, vectors) =
            (isa.width() * product.depth, self.tile.channels.div_ceil(isa.width()));
        let copies: Vec<&[Expr]> = sums.chunks(inputs.len() * vectors).collect();
        let start = f.bind("start", self.runs.offset(run) + &first * product.depth);
        let weights = f.bind("w", isa.pin(weights + (run * self.run_steps() + first) * weight_step));
        let one_base = inputs.iter().all(|input| input.split_offset().0 == inputs[0].split_offset().0);
        let rows: Vec<Expr> = inputs.iter().map(|input| f.bind("x", input + &start)).collect();
        let step = |f: &mut Builder, step: Expr, inputs: &[Expr], sums: &[Expr]| {
            let load = |vector: usize| {
                let at = &weights + (&step * weight_step + vector * vector_length);
                let loaded = code.load(f, isa, at, vector_length, product.weight);
                f.bind("w", loaded)
            };
            let columns: Vec<Expr> = (0..vectors).map(load).collect();
            for (input, sums) in inputs.iter().zip(sums.chunks(vectors)) {
                let x = f.bind("x", isa.broadcast(product, input.clone()));
                for (sum, column) in sums.iter().zip(&columns) {
                    isa.dot(f, product, sum, x.clone(), column.clone());
                }
            }
        };
        let iteration = |f: &mut Builder, first: Expr, steps: usize| {
            let offset = |input: &Expr| Expr::index(input.split_offset().1);
            let pinned =
                one_base.then(|| f.bind("x", isa.pin(rows[0].split_offset().0 + &first * product.depth)));
            let row = |row: &Expr| match &pinned {
                Some(pinned) => pinned + offset(row),
                None => row + &first * product.depth,
            };
            if isa.element_products().is_some() {
                let inputs: Vec<Expr> = rows.iter().map(row).collect();
                let weights = &(&weights + &first * weight_step);
                let shape = StepShape { isa, product, step_length: self.step_length(), weight_step, code };
                return add_steps(f, shape, &copies, (&inputs, weights), steps);
            }
            for (index, sums) in (0..steps).zip(copies.iter().cycle()) {
                let inputs: Vec<Expr> = rows.iter().map(|input| row(input) + index * product.depth).collect();
                step(f, &first + index, &inputs, sums);
            }
        };
        let unrolled =
            if isa.width() == 1 { 1 } else { DOTS_PER_ITERATION.div_ceil(sums.len()) * copies.len() };
        let unrolled = unrolled.next_multiple_of(steps_per_load(isa, product));
        let whole = count / unrolled * unrolled;
        f.range("k", 0, whole, unrolled, |f, first| iteration(f, first, unrolled));
        iteration(f, whole.into(), count - whole);
    }

    /// The weights of `channels` in the order in which they are read, with zeros where a run is read too far.
    /// `weight` is given a channel and an index into its depth.
    pub fn pack(&self, channels: usize, element: Scalar, weight: impl Fn(usize, usize) -> Number) -> Tensor {
        let (depth, lanes) = (self.product.depth, self.step_length() / self.product.depth);
        let (mut bytes, mut block) = (Vec::new(), Vec::new());
        for start in block_starts(channels, self.tile.channels) {
            for run in 0..self.runs.count() {
                for first in (0..self.run_length).step_by(depth) {
                    for (lane, index) in
                        (0..lanes).flat_map(|lane| (first..first + depth).map(move |index| (lane, index)))
                    {
                        let exists = lane < self.tile.channels && index < self.run_length;
                        block.push(if exists {
                            weight(start + lane, run * self.run_length + index)
                        } else {
                            Number::Int(0)
                        });
                    }
                }
            }
            bytes.extend(
                Tensor::from_numbers(TensorType::new(&[block.len()], element), block.drain(..)).to_bytes(),
            );
        }
        Tensor::from_bytes(TensorType::new(&[bytes.len() / element.bytes()], element), bytes)
    }

    /// The weights that a tile reads for one dot product into each sum.
    pub fn step_length(&self) -> usize {
        self.tile.channels.next_multiple_of(self.isa.width()) * self.product.depth
    }

    /// Dot products into each sum.
    pub fn steps(&self) -> usize {
        self.runs.count() * self.run_steps()
    }

    pub fn run_steps(&self) -> usize {
        self.run_length.div_ceil(self.product.depth)
    }
}
