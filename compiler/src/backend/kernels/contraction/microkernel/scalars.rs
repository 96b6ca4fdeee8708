//! The microkernel of a core that takes one instruction to multiply and another to add.
//!
//! Where signed bytes are slow to load, weights are stored 128 higher. One more sum, that of the row's inputs,
//! then takes out what this adds.

use tosaka_ir::{Number, Scalar, Tensor};

use super::cursor::{Operands, StepSize, for_each_step};
use super::dots::Dots;
use super::interface::{Microkernel, TileJob, WeightAt};
use crate::backend::code::{Builder, Expr};
use crate::backend::kernels::common::tile::{Span, Tile};
use crate::backend::kernels::contraction::sums::start_sums;
use crate::backend::kernels::contraction::tiling::{Problem, TileShape};
use crate::backend::target::{DotForm, Isa, Product};

/// Instructions to start and finish a tile, and for each row that has an address of its own.
const TILE_OVERHEAD: usize = 20;
const ADDRESSING: usize = 8;
/// A longer row of sums gains under 1%, and each has an epilogue in the code.
const MOST_CHANNELS: usize = 16;

/// The same product, for weights that are unpacked at run time and so keep their sign.
pub fn with_signed_weights(product: Product) -> Product {
    if is_raised(product) { Product { weight: Scalar::I8, ..product } } else { product }
}

fn is_raised(product: Product) -> bool {
    matches!(product.form, DotForm::Scalars { .. }) && product.weight.is_unsigned()
}

fn raised_by(product: Product) -> i64 {
    if is_raised(product) { -Scalar::I8.min_int() } else { 0 }
}

pub struct Scalars;

impl Microkernel for Scalars {
    fn choose_tile(&self, problem: &Problem, _isa: &dyn Isa, product: Product) -> (TileShape, f64) {
        let pointers = |rows| if problem.crosses_runs(rows) { rows } else { 1 };
        let fits = |&TileShape { rows, channels }: &TileShape| {
            let sums = rows * (channels + usize::from(is_raised(product)));
            // The shorter side's operands stay in registers while the other's pass through one.
            let operands = rows.min(channels) + 1;
            sums + operands + pointers(rows) <= product.timing.registers
        };
        let instructions = |tile: TileShape| {
            let each = problem.steps * step_size(product, tile).instructions
                + tile.rows * tile.channels * problem.epilogue
                + pointers(tile.rows) * ADDRESSING
                + TILE_OVERHEAD;
            each * problem.rows.div_ceil(tile.rows) * problem.channels.div_ceil(tile.channels)
        };
        // A product that overwrites its factor would need a copy for each further row.
        let most_rows = if overwrites_factor(product) { 1 } else { product.timing.registers };
        let shapes = (1..=problem.rows.min(most_rows)).flat_map(|rows| {
            (1..=problem.channels.min(MOST_CHANNELS)).map(move |channels| TileShape { rows, channels })
        });
        let tile =
            (shapes.filter(fits).min_by_key(|&tile| instructions(tile))).expect("one sum is always possible");
        (tile, instructions(tile) as f64)
    }

    fn pack(&self, dots: &Dots, channels: usize, _element: Scalar, weight: WeightAt) -> Tensor {
        let stored = |channel, index| Number::Int(weight(channel, index).to_i64() + raised_by(dots.product));
        dots.pack(channels, dots.product.weight, stored)
    }

    fn panel_length(&self, dots: &Dots) -> usize {
        dots.steps() * dots.step_length()
    }

    fn compute(&self, f: &mut Builder, dots: &Dots, job: TileJob) {
        let (TileJob { tile, factors, initial, epilogue }, product) = (job, dots.product);
        let sums = start_sums(f, dots.isa, product, tile, initial);
        let raised_rows = if is_raised(product) { dots.tile.rows } else { 0 };
        let totals: Vec<Expr> = (0..raised_rows).map(|_| f.mutable("total", Expr::i32(0))).collect();
        for_each_step(f, dots, factors, step_size(product, dots.tile), &|f, operands| {
            add_step(f, dots, &sums, &totals, operands);
        });
        for (total, sums) in totals.iter().zip(sums.chunks(dots.tile.channels)) {
            let excess = f.bind("excess", total * Expr::i32(raised_by(product)));
            sums.iter().for_each(|sum| f.set(sum, sum - &excess));
        }
        // Channel by channel, there are registers for each one's constants.
        for channel in 0..dots.tile.channels {
            let column: Vec<Expr> = sums.iter().skip(channel).step_by(dots.tile.channels).cloned().collect();
            let channels = Span::one(&tile.channels.start + channel);
            epilogue.store(f, &Tile { channels, ..tile.clone() }, &column);
        }
    }
}

fn add_step(f: &mut Builder, dots: &Dots, sums: &[Expr], totals: &[Expr], operands: Operands) {
    let Dots { isa, tile, .. } = *dots;
    let (mut inputs, mut weights) = (Vec::new(), Vec::new());
    for (row, channel) in tile.in_order_of_use() {
        if row == inputs.len() {
            inputs.push(f.bind("x", operands.inputs[row].0.load().to(Scalar::I32)));
            if let Some(total) = totals.get(row) {
                f.set(
                    total,
                    isa.add_tile_product(sums.len() + row, total.clone(), inputs[row].clone(), Expr::i32(1)),
                );
            }
        }
        if channel == weights.len() {
            weights.push(f.bind("w", (&operands.weights + channel).load().to(Scalar::I32)));
        }
        let place = row * tile.channels + channel;
        f.set(
            &sums[place],
            isa.add_tile_product(place, sums[place].clone(), inputs[row].clone(), weights[channel].clone()),
        );
    }
}

fn overwrites_factor(product: Product) -> bool {
    matches!(product.form, DotForm::Scalars { overwrites_factor: true, .. })
}

fn step_size(product: Product, TileShape { rows, channels }: TileShape) -> StepSize {
    let DotForm::Scalars { reach, .. } = product.form else { unreachable!("this is the form's microkernel") };
    // There a signed input takes two to load, and one to add to its row's total.
    let per_row = if is_raised(product) { 3 } else { 1 };
    StepSize { instructions: per_row * rows + channels + 2 * rows * channels, weights: channels, reach }
}
