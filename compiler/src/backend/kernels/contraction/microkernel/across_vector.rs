//! The microkernel for dot products that sum a whole vector into a general register.
//!
//! Few such registers can hold a sum, so a tile of several rows takes its four channels in two passes.
//! Each pass then moves its sums to their lanes, for the usual epilogue.

use tosaka_ir::{Number, Scalar, Tensor, TensorType};

use super::dots::Dots;
use super::interface::{Microkernel, TileJob, WeightAt};
use crate::backend::code::{Binary, Builder, Expr};
use crate::backend::kernels::common::step::combine;
use crate::backend::kernels::common::tile::block_starts;
use crate::backend::kernels::contraction::sums::load_starts;
use crate::backend::kernels::contraction::tiling::{Problem, TileShape};
use crate::backend::target::{AcrossLanes, Isa, Product};

/// With two channels each, these rows take all the registers that a compiler can spare for sums.
const MOST_ROWS: usize = 3;
/// Steps beyond this many are looped over, which keeps a layer's code to about a kilobyte.
const MOST_UNROLLED_STEPS: usize = 12;
/// Instructions to start and finish a tile.
const TILE_OVERHEAD: usize = 12;

pub struct Across;

impl Microkernel for Across {
    fn choose_tile(&self, problem: &Problem, isa: &dyn Isa, _product: Product) -> (TileShape, f64) {
        let channels = problem.channels.min(isa.width());
        let line = problem.run.unwrap_or(problem.rows);
        let instructions = |&rows: &usize| {
            let loads = channels + rows * passes(TileShape { rows, channels }).len();
            let tile = problem.steps * (loads + rows * channels) + rows * (problem.epilogue + 3);
            (tile + TILE_OVERHEAD) * line.div_ceil(rows)
        };
        let rows = (1..=MOST_ROWS.min(line)).min_by_key(instructions).expect("a line has a row");
        let lines = problem.rows as f64 / line as f64 * problem.channels.div_ceil(channels) as f64;
        // In a loop, the fullest tile leaves no register to spare, and C compilers spill. Measured, it still beats a
        // smaller tile, so that counts only against other forms of the layer.
        let is_spilled = rows == MOST_ROWS && problem.steps > MOST_UNROLLED_STEPS;
        let spills = if is_spilled { 2 * problem.steps * line.div_ceil(rows) } else { 0 };
        (TileShape { rows, channels }, (instructions(&rows) + spills) as f64 * lines)
    }

    fn keeps_to_lines(&self, _tile: TileShape, _line: usize) -> bool {
        true
    }

    fn overread(&self, product: Product, run_length: usize) -> usize {
        Run::new(product, run_length).lanes.saturating_sub(run_length)
    }

    fn pack(&self, dots: &Dots, channels: usize, element: Scalar, weight: WeightAt) -> Tensor {
        let (run, mut packed) = (Run::new(dots.product, dots.run_length), Vec::new());
        for block in block_starts(channels, dots.tile.channels) {
            for pass in passes(dots.tile) {
                for step in 0..dots.runs.count() * run.steps() {
                    let (before, step) = (step / run.steps() * run.length, step % run.steps());
                    for channel in &pass {
                        packed.extend((run.start(step)..).take(run.lanes).map(|index| {
                            let is_new = (step * run.lanes..run.length).contains(&index);
                            if is_new { weight(block + channel, before + index) } else { Number::Int(0) }
                        }));
                    }
                }
            }
        }
        Tensor::from_numbers(TensorType::new(&[packed.len()], element), packed)
    }

    fn panel_length(&self, dots: &Dots) -> usize {
        dots.tile.channels * dots.runs.count() * Run::new(dots.product, dots.run_length).weights()
    }

    fn compute(&self, f: &mut Builder, dots: &Dots, job: TileJob) {
        let TileJob { tile, factors, initial, epilogue } = job;
        let (isa, run) = (dots.isa, Run::new(dots.product, dots.run_length));
        let target = isa.across_lanes().expect("the target gave this form");
        let (mut vectors, mut weights) = (vec![None; tile.rows.count], factors.weights.clone());
        for channels in passes(dots.tile) {
            let sums = vec![None; tile.rows.count * channels.len()];
            let mut pass = Pass { isa, target, run, channels: channels.len(), sums };
            pass.over_runs(f, dots, factors.inputs, &weights);
            weights = weights + channels.len() * dots.runs.count() * run.weights();
            for (vector, sums) in vectors.iter_mut().zip(pass.sums.chunks(channels.len())) {
                for parity in [0, 1] {
                    let own = channels.iter().zip(sums).filter(|(channel, _)| *channel % 2 == parity);
                    let own: Vec<&Expr> = own.filter_map(|(_, sum)| sum.as_ref()).collect();
                    let Some(pair) = own.first().zip(own.last()) else { continue };
                    let pair = [Expr::clone(pair.0), Expr::clone(pair.1)];
                    let filled = match vector.take() {
                        None => target.even_lanes(pair),
                        Some(even) => target.with_odd_lanes(even, pair),
                    };
                    *vector = Some(f.bind("sums", filled));
                }
            }
        }
        let mut vectors: Vec<Expr> = vectors.into_iter().flatten().collect();
        if let Some(initial) = initial {
            let starts = load_starts(f, isa, dots.product, tile, initial);
            for (sums, start) in vectors.iter_mut().zip(starts.iter().cycle()) {
                *sums = f.bind("sums", combine(isa, Binary::Add, sums.clone(), start.clone()));
            }
        }
        epilogue.store(f, tile, &vectors);
    }
}

/// The channels of each pass over a tile's inputs. One move fills the even lanes, and one the odd.
fn passes(TileShape { rows, channels }: TileShape) -> Vec<Vec<usize>> {
    let count = if rows * channels <= 2 * MOST_ROWS { 1 } else { 2 };
    (0..count).map(|first| (first..channels).step_by(count).collect()).collect()
}

/// How a run of contiguous inputs is cut into vectors.
#[derive(Clone, Copy)]
struct Run {
    length: usize,
    /// A short run is widened to fill a vector, so that its weights need less padding.
    lane: Scalar,
    lanes: usize,
}

impl Run {
    fn new(product: Product, length: usize) -> Self {
        let form = |lane: Scalar| (lane, product.depth * product.weight.bytes() / lane.bytes());
        let (lane, lanes) = ([Scalar::I32, Scalar::I16].map(form).into_iter())
            .find(|&(_, lanes)| (length..=product.depth).contains(&lanes))
            .unwrap_or(form(product.weight));
        Self { length, lane, lanes }
    }

    fn steps(self) -> usize {
        self.length.div_ceil(self.lanes)
    }

    /// The last step moves back to end with the run, and has zero weights for what it reads again.
    fn start(self, step: usize) -> usize {
        (step * self.lanes).min(self.length.saturating_sub(self.lanes))
    }

    /// Those of one channel, padding included.
    fn weights(self) -> usize {
        self.steps() * self.lanes
    }
}

/// The sums of some channels in every row of a tile.
struct Pass<'a> {
    isa: &'a dyn Isa,
    target: &'a dyn AcrossLanes,
    run: Run,
    channels: usize,
    /// Row by row. A sum that starts outside a loop starts with its first dot product.
    sums: Vec<Option<Expr>>,
}

impl Pass<'_> {
    fn over_runs(&mut self, f: &mut Builder, dots: &Dots, inputs: &[Expr], weights: &Expr) {
        let (runs, length) = (&dots.runs, self.channels * self.run.weights());
        if runs.count() == 1 || runs.count() * self.run.steps() <= MOST_UNROLLED_STEPS {
            let (inputs, weights) = (self.cursors(f, inputs, &0.into()), self.cursor(f, weights.clone()));
            for run in 0..runs.count() {
                let offset = Expr::index(runs.offset_of(run));
                let inputs: Vec<Expr> = inputs.iter().map(|input| input + &offset).collect();
                self.over_run(f, &inputs, &(&weights + run * length));
            }
            return;
        }
        self.start_at_zero(f);
        f.repeat("run", runs.count(), |f, run| {
            let inputs = self.cursors(f, inputs, &runs.offset(&run));
            let weights = self.cursor(f, weights + run * length);
            self.over_run(f, &inputs, &weights);
        });
    }

    fn over_run(&mut self, f: &mut Builder, inputs: &[Expr], weights: &Expr) {
        let (run, length) = (self.run, self.channels * self.run.lanes);
        let mut looped = 0;
        if run.steps() > MOST_UNROLLED_STEPS {
            let (whole, most) = (run.length / run.lanes, MOST_UNROLLED_STEPS * 2 / 3);
            let iteration =
                (most / 2..=most).rev().min_by_key(|iteration| whole % iteration).expect("there are sizes");
            looped = whole / iteration * iteration;
            self.start_at_zero(f);
            f.range("k", 0, looped, iteration, |f, first| {
                let inputs = self.cursors(f, inputs, &(&first * run.lanes));
                let weights = self.cursor(f, weights + first * length);
                (0..iteration)
                    .for_each(|step| self.step(f, &inputs, step * run.lanes, &weights + step * length));
            });
        }
        (looped..run.steps()).for_each(|step| self.step(f, inputs, run.start(step), weights + step * length));
    }

    fn step(&mut self, f: &mut Builder, inputs: &[Expr], offset: usize, weights: Expr) {
        let (isa, Run { lane, lanes, .. }) = (self.isa, self.run);
        let load = |f: &mut Builder, name, pointer| {
            let loaded = isa.load(f, pointer, lanes, lane);
            f.bind(name, loaded)
        };
        let columns: Vec<Expr> =
            (0..self.channels).map(|channel| load(f, "w", &weights + channel * lanes)).collect();
        for (input, sums) in inputs.iter().zip(self.sums.chunks_mut(self.channels)) {
            let x = load(f, "x", input + offset);
            for (sum, column) in sums.iter_mut().zip(&columns) {
                let total = self.target.dot_across(sum.clone(), x.clone(), column.clone());
                match sum {
                    Some(sum) => f.set(sum, total),
                    None => *sum = Some(f.mutable("sum", total)),
                }
            }
        }
    }

    fn start_at_zero(&mut self, f: &mut Builder) {
        for sum in &mut self.sums {
            sum.get_or_insert_with(|| f.mutable("sum", Expr::i32(0)));
        }
    }

    /// `inputs` moved by `offset`. They differ by constants, so one register serves them all.
    fn cursors(&self, f: &mut Builder, inputs: &[Expr], offset: &Expr) -> Vec<Expr> {
        let first = self.cursor(f, &inputs[0] + offset);
        let distance = |input: &Expr| Expr::index(input.split_offset().1 - inputs[0].split_offset().1);
        inputs.iter().map(|input| &first + distance(input)).collect()
    }

    fn cursor(&self, f: &mut Builder, pointer: Expr) -> Expr {
        f.bind("p", self.isa.pin(pointer))
    }
}
