//! The microkernel for targets that load a whole register of each row's inputs, and take several dot
//! products from it. Inputs stay in registers, and the weights pass through two.

use tosaka_ir::{Scalar, Tensor};

use super::broadcast::Broadcast;
use super::dots::{Dots, Factors};
use super::element_steps::{WEIGHT_REGISTERS, element_products, rows_together, steps_per_load};
use super::interface::{Microkernel, TileJob, WeightAt};
use crate::backend::code::{Builder, Expr};
use crate::backend::kernels::contraction::sums::start_sums;
use crate::backend::kernels::contraction::tiling::{Problem, StepCost, TileShape, choose_tile_by};
use crate::backend::target::{DotForm, Isa, Product};

/// With none to spare, GCC spills sums.
const SPARE_REGISTERS: usize = 2;
/// An iteration is written out for a whole register of inputs, so wider tiles would make long code.
const MOST_VECTORS: usize = 8;
/// Only half of the registers can give a 16-bit element, and GCC spills if inputs take most of those.
const MOST_ROWS: usize = 8;

/// For [`DotForm::Elements`] and [`DotForm::Blocks`], whose weights lie as those of [`DotForm::Lanes`] do.
pub struct ByElement;

impl Microkernel for ByElement {
    fn choose_tile(&self, problem: &Problem, isa: &dyn Isa, product: Product) -> (TileShape, f64) {
        let together = rows_together(product);
        choose_tile_by(problem, isa.width(), product.timing, &|rows, vectors| {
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
        Broadcast.pack(dots, channels, element, weight)
    }

    fn panel_length(&self, dots: &Dots) -> usize {
        Broadcast.panel_length(dots)
    }

    fn compute(&self, f: &mut Builder, dots: &Dots, job: TileJob) {
        let TileJob { tile, factors, initial, epilogue } = job;
        if dots.product.form == DotForm::Elements {
            return Broadcast.compute(f, dots, job);
        }
        // An odd row is paired with itself.
        let (element_products, rows) = (element_products(dots.isa), tile.rows.count);
        let row = |index: usize| factors.inputs[index.min(rows - 1)].clone();
        let inputs: Vec<Expr> = (0..rows.next_multiple_of(2)).map(row).collect();
        let vectors = tile.channels.count.div_ceil(dots.isa.width());
        let starts = start_sums(f, dots.isa, dots.product, tile, initial);
        let starts: Vec<Expr> =
            starts[..vectors].iter().flat_map(|start| element_products.zip_halves(start, start)).collect();
        let blocks: Vec<Expr> = (0..inputs.len() / 2)
            .flat_map(|_| &starts)
            .map(|start| f.mutable("sum", start.clone()))
            .collect();
        dots.accumulate(f, &blocks, &Factors { inputs: &inputs, ..*factors });
        let sum = |index: usize| {
            let (row, vector) = (index / vectors, index % vectors);
            let first = 2 * (row / 2 * vectors + vector);
            element_products.zip_halves(&blocks[first], &blocks[first + 1])[row % 2].clone()
        };
        epilogue.store(f, tile, &Vec::from_iter((0..rows * vectors).map(sum)));
    }
}
