//! The microkernel of a core without vectors that multiplies both halves of a register at once.
//!
//! A word of inputs is two neighbours of 16 bits. A word of weights has a byte for each of those in each of
//! two channels: the first channel's are the even bytes.
//!
//! Stacked weights save widening the odd bytes. Each half, as it is, equals 256 times the second channel's
//! weight plus the first's. So the second sum comes out as 256 times its own plus the first.

use std::ops::Range;

use indexmap::IndexSet;
use tosaka_ir::{Scalar, Tensor, TensorType};

use super::dots::{Dots, Factors};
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
/// So many instructions make the loop's own four cost about 2%, in a kilobyte of code.
const INSTRUCTIONS_PER_ITERATION: usize = 256;
/// A tile of up to this many is written out.
const MOST_WITHOUT_A_LOOP: usize = 448;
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
        accumulate(f, dots, &sums, factors);
        let starts = start_sums(f, dots.isa, dots.product, tile, initial);
        for second in seconds {
            let own = (&sums[second] - &sums[second - 1]).binary(Binary::Shr, Expr::i32(8));
            sums[second] = f.bind("sum", &starts[second] + own);
        }
        epilogue.store(f, tile, &sums);
    }
}

fn accumulate(f: &mut Builder, dots: &Dots, sums: &[Expr], factors: &Factors) {
    let (isa, steps, runs) = (dots.isa, dots.run_length.div_ceil(2), dots.runs.count());
    let weights = f.mutable("w", isa.pin(factors.weights.clone()));
    let most = INSTRUCTIONS_PER_ITERATION / step_instructions(dots.tile);
    if runs * steps * step_instructions(dots.tile) <= MOST_WITHOUT_A_LOOP {
        let cursor = Cursor::new(f, dots, factors.inputs, &0.into(), &weights);
        for run in 0..runs {
            let offsets = (dots.runs.offset_of(run), run * steps * step_bytes(dots.tile));
            cursor.add_steps(f, sums, offsets, 0..steps);
        }
        return;
    }
    let iteration = steps / steps.div_ceil(most);
    f.repeat("run", runs, |f, run| {
        let start = f.bind("start", dots.runs.offset(&run));
        let cursor = Cursor::new(f, dots, factors.inputs, &start, &weights);
        for (iterations, count) in [(steps / iteration, iteration), (1, steps % iteration)] {
            f.repeat("k", if count == 0 { 0 } else { iterations }, |f, _| {
                cursor.add_steps(f, sums, (0, 0), 0..count);
                cursor.advance(f, count);
            });
        }
    });
}

/// Whether a step keeps all its weights in registers while the inputs pass, or the other way round.
fn holds_weights(tile: TileShape) -> bool {
    tile.channels <= tile.rows
}

fn operand_registers(tile: TileShape) -> usize {
    if holds_weights(tile) { tile.channels + 1 } else { tile.rows + 2 }
}

fn step_instructions(tile: TileShape) -> usize {
    tile.rows + tile.channels.div_ceil(2) + tile.channels + tile.rows * tile.channels
}

fn step_bytes(tile: TileShape) -> usize {
    tile.channels.div_ceil(2) * WORD
}

/// The pointers that move through a tile's operands.
struct Cursor<'a> {
    dots: &'a Dots<'a>,
    weights: &'a Expr,
    /// Rows that are a constant apart share one.
    pointers: Vec<Expr>,
    rows: Vec<Expr>,
    /// Of each row. The pointers move by whole words.
    alignments: Vec<usize>,
}

impl<'a> Cursor<'a> {
    fn new(f: &mut Builder, dots: &'a Dots, inputs: &[Expr], start: &Expr, weights: &'a Expr) -> Self {
        let bases: IndexSet<&Expr> = inputs.iter().map(|input| input.split_offset().0).collect();
        let pointers: Vec<Expr> =
            bases.iter().map(|&base| f.mutable("x", dots.isa.pin(base + start))).collect();
        let row = |(base, offset)| {
            &pointers[bases.get_index_of(base).expect("every base is listed")] + Expr::index(offset)
        };
        let rows = inputs.iter().map(Expr::split_offset).map(row).collect();
        let alignments = inputs.iter().map(|input| f.alignment(&(input + start))).collect();
        Self { dots, weights, pointers, rows, alignments }
    }

    /// The offsets are those of the inputs and of the weights.
    fn add_steps(&self, f: &mut Builder, sums: &[Expr], (x, w): (i64, usize), steps: Range<usize>) {
        let Dots { isa, product, tile, .. } = *self.dots;
        let words = isa.word_products().expect("a target with this form has word products");
        let mut order: Vec<(usize, usize)> =
            (0..tile.rows).flat_map(|row| (0..tile.channels).map(move |channel| (row, channel))).collect();
        if !holds_weights(tile) {
            order.sort_by_key(|&(_, channel)| channel);
        }
        for step in steps {
            // Windows overlap, and a compiler that saw it would keep inputs on the stack to use them again.
            if tile.rows > 1 {
                self.pointers.iter().for_each(|pointer| f.set(pointer, isa.pin(pointer.clone())));
            }
            let (mut inputs, mut weights) = (Vec::new(), Vec::new());
            for &(row, channel) in &order {
                if channel == weights.len() {
                    let at = self.weights + (w + step * step_bytes(tile) + channel / 2 * WORD);
                    let bytes = f.bind("w", at.load_aligned_to(WORD, Scalar::I32));
                    let [even, odd] = words.widen_bytes(bytes.clone());
                    weights.extend(
                        [even, if is_stacked(product) { bytes } else { odd }].map(|w| f.bind("w", w)),
                    );
                }
                if row == inputs.len() {
                    let (at, alignment) =
                        (&self.rows[row] + Expr::index(x + 2 * step as i64), self.alignments[row]);
                    let alignment = if x % 2 == 0 { alignment } else { Scalar::I16.bytes() };
                    inputs.push(f.bind("x", at.load_aligned_to(alignment, Scalar::I32)));
                }
                let sum = &sums[row * tile.channels + channel];
                f.set(sum, words.add_pair_products([&inputs[row], &weights[channel], sum].map(Expr::clone)));
            }
        }
    }

    fn advance(&self, f: &mut Builder, steps: usize) {
        let inputs = self.pointers.iter().map(|pointer| (pointer, 2));
        for (pointer, stride) in inputs.chain([(self.weights, step_bytes(self.dots.tile))]) {
            f.set(pointer, pointer + steps * stride);
        }
    }
}
