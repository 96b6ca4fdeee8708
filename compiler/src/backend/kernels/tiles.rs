//! The innermost loops for targets that load a whole register of each row's inputs, and take several dot
//! products from it. Inputs stay in registers, and the weights pass through two.

use tosaka_ir::{Scalar, Tensor};

use super::contraction::start_sums;
use super::dots::{Dots, Factors};
use super::epilogue::Epilogue;
use super::inner::{InLanes, InnerLoop, WeightAt};
use super::schedule::{Problem, StepCost, TileShape, choose_tile_by};
use super::spans::Tile;
use crate::backend::code::{Builder, Expr};
use crate::backend::target::{Form, Isa, Product, Tiles};

const WEIGHT_REGISTERS: usize = 2;
/// With none to spare, GCC spills sums.
const SPARE_REGISTERS: usize = 2;
/// A turn is written out for a whole register of inputs, so wider tiles would make long code.
const MOST_VECTORS: usize = 8;
/// Only half of the registers can give a 16-bit element, and GCC spills if inputs take most of those.
const MOST_ROWS: usize = 8;

/// For [`Form::Elements`] and [`Form::Blocks`], whose weights lie as those of [`Form::Lanes`] do.
pub struct WholeRegisters;

impl InnerLoop for WholeRegisters {
    fn choose_tile(&self, problem: &Problem, isa: &dyn Isa, product: Product) -> (TileShape, f64) {
        let together = rows_together(product);
        choose_tile_by(problem, isa.width(), product.timing, |rows, vectors| {
            let rows = rows.next_multiple_of(together);
            let fits = rows * (vectors + 1) + WEIGHT_REGISTERS + SPARE_REGISTERS <= product.timing.registers;
            let inputs = rows as f64 / steps_per_load(isa, product) as f64;
            let zips = if together > 1 { inputs } else { 0.0 };
            (fits && rows <= MOST_ROWS && vectors <= MOST_VECTORS).then_some(StepCost {
                dots: (rows * vectors) as f64 + zips,
                loads: (vectors * together) as f64 + inputs,
            })
        })
    }

    fn pack(&self, dots: &Dots, channels: usize, element: Scalar, weight: WeightAt) -> Tensor {
        InLanes.pack(dots, channels, element, weight)
    }

    fn panel_length(&self, dots: &Dots) -> usize {
        InLanes.panel_length(dots)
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
        if dots.product.form == Form::Elements {
            return InLanes.compute(f, dots, epilogue, tile, initial, factors);
        }
        // An odd row is paired with itself.
        let (tiles, rows) = (tiles(dots.isa), tile.rows.count);
        let row = |index: usize| factors.inputs[index.min(rows - 1)].clone();
        let inputs: Vec<Expr> = (0..rows.next_multiple_of(2)).map(row).collect();
        let vectors = tile.channels.count.div_ceil(dots.isa.width());
        let starts = start_sums(f, dots.isa, dots.product, tile, initial);
        let starts: Vec<Expr> =
            starts[..vectors].iter().flat_map(|start| tiles.zip_halves(start, start)).collect();
        let blocks: Vec<Expr> = (0..inputs.len() / 2)
            .flat_map(|_| &starts)
            .map(|start| f.mutable("sum", start.clone()))
            .collect();
        dots.accumulate(f, &blocks, &Factors { inputs: &inputs, ..*factors });
        let sum = |index: usize| {
            let (row, vector) = (index / vectors, index % vectors);
            let first = 2 * (row / 2 * vectors + vector);
            tiles.zip_halves(&blocks[first], &blocks[first + 1])[row % 2].clone()
        };
        epilogue.store(f, tile, &Vec::from_iter((0..rows * vectors).map(sum)));
    }
}

/// How many dot products into each sum one register of inputs serves.
pub fn steps_per_load(isa: &dyn Isa, product: Product) -> usize {
    if isa.tiles().is_some() { isa.lanes(product.input) / product.depth } else { 1 }
}

/// Adds `steps` dot products to each sum. Steps take turns between the `copies` of the tile.
pub fn add_steps(f: &mut Builder, dots: &Dots, copies: &[&[Expr]], factors: &Factors, steps: usize) {
    let (isa, product, tiles) = (dots.isa, dots.product, tiles(dots.isa));
    let per_load = steps_per_load(isa, product);
    for first in (0..steps).step_by(per_load) {
        let count = per_load.min(steps - first);
        let mut inputs: Vec<Expr> = Vec::new();
        for rows in factors.inputs.chunks(rows_together(product)) {
            let load = |row: &Expr| {
                let loaded = isa.load(f, row + first * product.depth, count * product.depth, product.input);
                f.bind("x", loaded)
            };
            match &rows.iter().map(load).collect::<Vec<_>>()[..] {
                [upper, lower] => inputs.extend(tiles.zip_halves(upper, lower).map(|pair| f.bind("x", pair))),
                row => inputs.extend_from_slice(row),
            }
        }
        for index in 0..count {
            let weights = factors.weights + (first + index) * factors.weight_step;
            add_step(f, dots, copies[(first + index) % copies.len()], &inputs, index, &weights);
        }
    }
}

/// The `index`th step that `inputs` serve.
fn add_step(f: &mut Builder, dots: &Dots, sums: &[Expr], inputs: &[Expr], index: usize, weights: &Expr) {
    let (isa, product, tiles) = (dots.isa, dots.product, tiles(dots.isa));
    let (lanes, length, together) = (isa.lanes(product.weight), dots.step_length(), rows_together(product));
    let per_sum = isa.width() * product.depth / together;
    let firsts: Vec<usize> = (0..length).step_by(lanes).collect();
    // Loads that follow each other can become one instruction.
    for firsts in firsts.chunks(WEIGHT_REGISTERS) {
        let load = |&first: &usize| {
            let count = lanes.min(length - first);
            let loaded = isa.load(f, weights + first, count, product.weight);
            (first / per_sum..(first + count) / per_sum, f.bind("w", loaded))
        };
        for (served, weights) in firsts.iter().map(load).collect::<Vec<_>>() {
            for (sums, inputs) in sums.chunks(length / per_sum).zip(inputs.chunks(together)) {
                match product.form {
                    Form::Blocks => tiles.dot_halves(f, &sums[served.start], &inputs[index], &weights),
                    _ => tiles.dot_by_element(f, &sums[served.clone()], &inputs[0], index, &weights),
                }
            }
        }
    }
}

/// The rows that one instruction multiplies.
fn rows_together(product: Product) -> usize {
    if product.form == Form::Blocks { 2 } else { 1 }
}

fn tiles(isa: &dyn Isa) -> &dyn Tiles {
    isa.tiles().expect("only a target with tiles has these forms")
}
