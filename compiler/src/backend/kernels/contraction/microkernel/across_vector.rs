//! The microkernel for dot products that sum a whole vector into a general register.
//!
//! Few such registers can hold a sum, so a tile of several rows takes its four channels in two passes.
//! A single row takes six channels in a pass. Each pass then moves its sums to their lanes, for the usual epilogue.

use tosaka_ir::{Number, Scalar, Tensor, TensorType};

use super::dots::Dots;
use super::interface::{Microkernel, TileJob, WeightAt};
use crate::backend::code::{Binary, Builder, Expr};
use crate::backend::kernels::common::step::combine;
use crate::backend::kernels::common::tile::{Span, Tile, block_starts};
use crate::backend::kernels::contraction::sums::load_starts;
use crate::backend::kernels::contraction::tiling::{Problem, TileShape};
use crate::backend::target::{AcrossLanes, Isa, Product};

const LANES: usize = 4;
/// With two channels each, these rows take all the registers that a compiler can spare for sums.
const MOST_ROWS: usize = 3;
/// Steps beyond this many are looped over, which keeps a layer's code to about a kilobyte.
const MOST_UNROLLED_STEPS: usize = 12;
/// Vectors of channels in a tile of one row. It pays for its code if the layer has so many such tiles.
const MOST_VECTORS: usize = 4;
const LEAST_WIDE_TILES: usize = 4;
/// Instructions to start and finish a tile.
const TILE_OVERHEAD: usize = 12;

pub struct Across;

impl Microkernel for Across {
    fn choose_tile(&self, problem: &Problem, isa: &dyn Isa, _product: Product) -> (TileShape, f64) {
        let suits = |&channels: &usize| {
            (problem.rows, problem.shares_weights) == (1, false)
                && problem.channels.is_multiple_of(channels)
                && problem.channels >= LEAST_WIDE_TILES * channels
        };
        let wide = (2..=MOST_VECTORS).map(|vectors| vectors * isa.width()).rfind(suits);
        let channels = wide.unwrap_or(problem.channels.min(isa.width()));
        let line = problem.run.unwrap_or(problem.rows);
        let instructions = |&rows: &usize| {
            let passes = passes(TileShape { rows, channels }).len();
            let per_row =
                problem.steps * (passes + channels) + channels.div_ceil(LANES) * (problem.epilogue + 3);
            per_row * line + (problem.steps * channels + TILE_OVERHEAD) * line.div_ceil(rows)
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

    fn takes_short_tiles(&self) -> bool {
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
        let per_row = dots.tile.channels.div_ceil(LANES);
        let (mut vectors, mut weights) = (vec![None; tile.rows.count * per_row], factors.weights.clone());
        // One row leaves a register for a pointer to the weights that lasts through all passes.
        let is_one_row = dots.tile.rows == 1;
        if is_one_row {
            weights = f.bind("w", isa.pin(weights));
        }
        for channels in passes(dots.tile) {
            let sums = vec![None; tile.rows.count * channels.len()];
            let mut pass = Pass { isa, target, run, is_one_row, channels: channels.len(), sums };
            pass.over_runs(f, dots, factors.inputs, &weights);
            weights = weights + channels.len() * dots.runs.count() * run.weights();
            for (vectors, sums) in vectors.chunks_mut(per_row).zip(pass.sums.chunks(channels.len())) {
                for half in 0..2 * per_row {
                    let vector = &mut vectors[half / 2];
                    let own = channels.iter().zip(sums).filter(|(channel, _)| half_of(**channel) == half);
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
        let vectors: Vec<Expr> = vectors.into_iter().flatten().collect();
        // Vector by vector, there are registers for the constants.
        for (index, (first, count)) in tile.channels.vectors(LANES).enumerate() {
            let channels = Span {
                start: &tile.channels.start + first,
                count,
                alignment: tile.channels.alignment.min(LANES),
            };
            let part = Tile { channels, ..tile.clone() };
            let mut column: Vec<Expr> = vectors.iter().skip(index).step_by(per_row).cloned().collect();
            if let Some(initial) = initial {
                let start = load_starts(f, isa, dots.product, &part, initial).remove(0);
                for sums in &mut column {
                    *sums = f.bind("sums", combine(isa, Binary::Add, sums.clone(), start.clone()));
                }
            }
            epilogue.store(f, &part, &column);
        }
    }
}

/// The channels of each pass over a tile's inputs. One move fills the even lanes, and one the odd.
fn passes(TileShape { rows, channels }: TileShape) -> Vec<Vec<usize>> {
    let mut order: Vec<usize> = (0..channels).collect();
    if rows * channels <= 2 * MOST_ROWS {
        return vec![order];
    }
    order.sort_by_key(|&channel| half_of(channel));
    order.chunks(MOST_ROWS / rows * 2).map(<[usize]>::to_vec).collect()
}

/// Counts the even lanes of each vector, and then its odd ones.
fn half_of(channel: usize) -> usize {
    channel / LANES * 2 + channel % 2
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
    is_one_row: bool,
    channels: usize,
    /// Row by row. A sum that starts outside a loop starts with its first dot product.
    sums: Vec<Option<Expr>>,
}

impl Pass<'_> {
    fn over_runs(&mut self, f: &mut Builder, dots: &Dots, inputs: &[Expr], weights: &Expr) {
        let (runs, length) = (&dots.runs, self.channels * self.run.weights());
        if runs.count() == 1 || runs.count() * self.run.steps() <= MOST_UNROLLED_STEPS {
            let inputs = self.cursors(f, inputs, &0.into());
            let weights = if self.is_one_row { weights.clone() } else { self.cursor(f, weights.clone()) };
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
            let moving =
                self.is_one_row.then(|| [&inputs[0], weights].map(|start| f.mutable("p", start.clone())));
            f.range("k", 0, looped, iteration, |f, first| {
                if let Some([x, w]) = &moving {
                    (0..iteration).for_each(|step| {
                        self.step(f, std::slice::from_ref(x), step * run.lanes, w + step * length)
                    });
                    f.set(x, self.isa.pin(x + iteration * run.lanes));
                    return f.set(w, self.isa.pin(w + iteration * length));
                }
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
        let mut columns = Vec::new();
        for (input, sums) in inputs.iter().zip(self.sums.chunks_mut(self.channels)) {
            let x = load(f, "x", input + offset);
            for (channel, sum) in sums.iter_mut().enumerate() {
                if channel == columns.len() {
                    let at = &weights + channel * lanes;
                    let is_whole = at.element() == lane;
                    columns.push(if is_whole {
                        f.bind("w", self.target.load_aligned(at, self.is_one_row))
                    } else {
                        load(f, "w", at)
                    });
                }
                let column = &columns[channel];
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
