//! The microkernel of a core without vectors that multiplies both halves of a register at once.
//!
//! A word of inputs is two neighbours of 16 bits. A word of weights has a byte for each of those in each of
//! two channels: the first channel's are the even bytes.
//!
//! Stacked weights save widening the odd bytes. Each half, as it is, equals 256 times the second channel's
//! weight plus the first's. So the second sum comes out as 256 times its own plus the first.

use tosaka_ir::{Scalar, Tensor, TensorType};

use super::cursor::{Operands, StepSize, for_each_step};
use super::dots::Dots;
use super::interface::{Microkernel, TileJob, WeightAt};
use crate::backend::code::{Binary, Builder, Expr};
use crate::backend::kernels::WeightBounds;
use crate::backend::kernels::common::tile::block_starts;
use crate::backend::kernels::contraction::staging::WORD;
use crate::backend::kernels::contraction::sums::start_sums;
use crate::backend::kernels::contraction::tiling::{Problem, TileShape};
use crate::backend::target::{DotForm, Isa, Product};

/// Those of Arm's M profile, less one to count the iterations.
const REGISTERS: usize = 13;
/// Instructions to start and finish a tile, and for each row that has an address of its own.
const TILE_OVERHEAD: usize = 20;
const ADDRESSING: usize = 8;
/// Shorter sums lose more by being taken apart than they gain.
const LEAST_STACKED_DEPTH: usize = 24;

/// The same product, with stacked weights if they are exact and save instructions.
pub fn stack_weights(product: Product, stored: Scalar, depth: usize, weights: WeightBounds) -> Product {
    let stacked = product.form == DotForm::Dual16 { stacked: false }
        && depth >= LEAST_STACKED_DEPTH
        // A negative low byte borrows from the high one, and the second sum has only 24 bits.
        && weights.greatest <= i8::MAX.into()
        && weights.greatest_total * -stored.min_int() < 1 << 23;
    if stacked { Product { form: DotForm::Dual16 { stacked }, ..product } } else { product }
}

fn is_stacked(product: Product) -> bool {
    product.form == DotForm::Dual16 { stacked: true }
}

pub struct Dual16;

impl Microkernel for Dual16 {
    fn choose_tile(&self, problem: &Problem, _isa: &dyn Isa, _product: Product) -> (TileShape, f64) {
        let pointers = |rows| if problem.crosses_runs(rows) { rows } else { 1 };
        let fits = |tile: &TileShape| {
            tile.rows * tile.channels + operand_registers(*tile) + pointers(tile.rows) < REGISTERS
        };
        let instructions = |tile: TileShape| {
            let each = problem.steps * step_instructions(tile)
                + tile.rows * tile.channels * problem.epilogue
                + pointers(tile.rows) * ADDRESSING
                + TILE_OVERHEAD;
            each * problem.rows.div_ceil(tile.rows) * problem.channels.div_ceil(tile.channels)
        };
        let shapes = (1..=problem.rows.min(REGISTERS)).flat_map(|rows| {
            (1..=problem.channels.min(REGISTERS)).map(move |channels| TileShape { rows, channels })
        });
        // Half a word of weights would be padding, which takes memory.
        let is_dense =
            |tile: &TileShape| tile.channels.is_multiple_of(2) || tile.channels == problem.channels;
        let tile = (shapes.filter(is_dense).filter(fits).min_by_key(|&tile| instructions(tile)))
            .expect("one row by one word is always possible");
        (tile, instructions(tile) as f64)
    }

    fn pack(&self, dots: &Dots, channels: usize, _element: Scalar, weight: WeightAt) -> Tensor {
        let (block, length, mut packed) = (dots.tile.channels, dots.run_length, Vec::new());
        for start in block_starts(channels, block) {
            for run in 0..dots.runs.count() {
                let words = |first| (0..block).step_by(2).map(move |lane| (first, lane));
                for (first, lane) in (0..length).step_by(2).flat_map(words) {
                    packed.extend((0..WORD).map(|byte| match (lane + byte % 2, first + byte / 2) {
                        (lane, index) if lane < block && index < length => {
                            weight(start + lane, run * length + index).to_i64()
                        }
                        _ => 0,
                    }));
                }
            }
        }
        if is_stacked(dots.product) {
            packed.chunks_mut(2).for_each(|half| half[1] -= i64::from(half[0] < 0));
        }
        Tensor::from_ints(TensorType::new(&[packed.len()], Scalar::I8), packed)
    }

    fn panel_length(&self, dots: &Dots) -> usize {
        dots.steps() * step_bytes(dots.tile)
    }

    fn compute(&self, f: &mut Builder, dots: &Dots, job: TileJob) {
        let TileJob { tile, factors, initial, epilogue } = job;
        let mut sums = start_sums(f, dots.isa, dots.product, tile, initial);
        let is_second = |&index: &usize| is_stacked(dots.product) && index % dots.tile.channels % 2 == 1;
        let seconds: Vec<usize> = (0..sums.len()).filter(is_second).collect();
        seconds.iter().for_each(|&second| f.set(&sums[second], sums[second - 1].clone()));
        let size = StepSize {
            instructions: step_instructions(dots.tile),
            weights: step_bytes(dots.tile),
            reach: usize::MAX,
        };
        for_each_step(f, dots, factors, size, &|f, operands| add_step(f, dots, &sums, operands));
        let starts = start_sums(f, dots.isa, dots.product, tile, initial);
        for second in seconds {
            let own = (&sums[second] - &sums[second - 1]).binary(Binary::Shr, Expr::i32(8));
            sums[second] = f.bind("sum", &starts[second] + own);
        }
        epilogue.store(f, tile, &sums);
    }
}

fn add_step(f: &mut Builder, dots: &Dots, sums: &[Expr], operands: Operands) {
    let Dots { isa, product, tile, .. } = *dots;
    let words = isa.word_products().expect("a target with this form has word products");
    let (mut inputs, mut weights) = (Vec::new(), Vec::new());
    for (row, channel) in tile.in_order_of_use() {
        if channel == weights.len() {
            let at = &operands.weights + channel / 2 * WORD;
            let bytes = f.bind("w", at.load_aligned_to(WORD, Scalar::I32));
            let [even, odd] = words.widen_bytes(bytes.clone());
            weights.extend([even, if is_stacked(product) { bytes } else { odd }].map(|w| f.bind("w", w)));
        }
        if row == inputs.len() {
            let (at, alignment) = &operands.inputs[row];
            inputs.push(f.bind("x", at.load_aligned_to(*alignment, Scalar::I32)));
        }
        let sum = &sums[row * tile.channels + channel];
        f.set(sum, words.add_pair_products([&inputs[row], &weights[channel], sum].map(Expr::clone)));
    }
}

fn operand_registers(tile: TileShape) -> usize {
    if tile.holds_weights() { tile.channels + 1 } else { tile.rows + 2 }
}

fn step_instructions(tile: TileShape) -> usize {
    tile.rows + tile.channels.div_ceil(2) + tile.channels + tile.rows * tile.channels
}

fn step_bytes(tile: TileShape) -> usize {
    tile.channels.div_ceil(2) * WORD
}
