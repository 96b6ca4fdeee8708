//! The microkernel for a matrix unit. A tile's sums go through scratch memory to the vectors that finish them.

use num_integer::gcd;
use tosaka_ir::{Number, Scalar, Tensor};

use super::broadcast::Broadcast;
use super::dots::{Dots, Factors};
use super::interface::{Microkernel, TileJob, WeightAt};
use crate::backend::code::{Binary, Builder, Expr};
use crate::backend::kernels::common::step::combine;
use crate::backend::kernels::common::tile::{Span, Tile};
use crate::backend::kernels::contraction::sums::load_starts;
use crate::backend::kernels::contraction::tiling::{Problem, TileShape};
use crate::backend::target::{
    DotForm, Isa, MATRICES_PER_SIDE, MATRIX_ROWS, MATRIX_WEIGHT_DEPTH, MatrixBlock, MatrixUnit, Product,
    Strided,
};

/// Cycles to clear a tile's sums, wait for the last product, and store them.
const TILE_OVERHEAD: f64 = 260.0;
/// Cycles to configure and release the unit.
const KERNEL_OVERHEAD: f64 = 300.0;
/// So many vectors narrow to one of bytes.
const VECTORS_PER_ITERATION: usize = 4;

pub struct InMatrixUnit;

impl Microkernel for InMatrixUnit {
    fn choose_tile(&self, problem: &Problem, isa: &dyn Isa, product: Product) -> (TileShape, f64) {
        let (timing, channels) = (product.timing, problem.channels.min(MATRICES_PER_SIDE * isa.width()));
        let timed = |rows: usize| {
            let tile = TileShape { rows, channels };
            let block = block(isa, tile);
            let tiles = match problem.run {
                _ if block.rows > MATRIX_ROWS => return None,
                Some(line) if self.keeps_to_lines(tile, line) => {
                    (rows <= line).then(|| problem.rows / line * line.div_ceil(rows))?
                }
                _ => problem.rows.div_ceil(rows),
            };
            let (vectors, weight_rows) = (rows * block.weights, product.depth / MATRIX_WEIGHT_DEPTH);
            let loads = (rows + block.weights * weight_rows) as f64 * timing.load;
            let step = (vectors as f64 * timing.dot).max(loads).max(timing.latency);
            let finishing = (vectors * (problem.epilogue + 4)) as f64 * timing.simple;
            let cycles = problem.steps as f64 * step + finishing + TILE_OVERHEAD;
            Some((tile, cycles * (tiles * problem.channels.div_ceil(channels)) as f64 + KERNEL_OVERHEAD))
        };
        let tiles = (1..=problem.rows.min(MATRICES_PER_SIDE * MATRIX_ROWS)).filter_map(timed);
        tiles.min_by(|a, b| a.1.total_cmp(&b.1)).expect("one row is always possible")
    }

    /// A register's rows are evenly spaced, but the next register may start on another line.
    fn keeps_to_lines(&self, tile: TileShape, line: usize) -> bool {
        !line.is_multiple_of(tile.rows / registers_for(tile.rows))
    }

    fn pack(&self, dots: &Dots, channels: usize, element: Scalar, weight: WeightAt) -> Tensor {
        let (length, padded) = (dots.run_length, dots.run_length.next_multiple_of(dots.product.depth));
        let product = Product { depth: MATRIX_WEIGHT_DEPTH, form: DotForm::Lanes, ..dots.product };
        let by_rows = Dots { product, runs: dots.runs.clone(), run_length: padded, ..*dots };
        by_rows.pack(channels, element, |channel, index| match (index / padded, index % padded) {
            (run, within) if within < length => weight(channel, run * length + within),
            _ => Number::Int(0),
        })
    }

    fn panel_length(&self, dots: &Dots) -> usize {
        Broadcast.panel_length(dots)
    }

    fn begin(&self, f: &mut Builder, dots: &Dots) {
        unit(dots.isa).configure(f, dots.product, block(dots.isa, dots.tile));
    }

    fn end(&self, f: &mut Builder, dots: &Dots) {
        unit(dots.isa).release(f);
    }

    fn compute(&self, f: &mut Builder, dots: &Dots, job: TileJob) {
        let TileJob { tile, factors, initial, epilogue } = job;
        let (isa, block) = (dots.isa, block(dots.isa, dots.tile));
        let pitch = block.weights * isa.width();
        let sums = f.scratch("sums", Scalar::I32, tile.rows.count * pitch);
        unit(isa).clear_sums(f, block);
        accumulate(f, dots, factors);
        unit(isa).store_sums(f, block, &Strided { first: sums.clone(), pitch: pitch as i64 });

        let starts = initial.map(|initial| load_starts(f, isa, dots.product, tile, initial));
        let count = (VECTORS_PER_ITERATION / block.weights).min(tile.rows.count);
        let alignment = gcd(tile.rows.alignment, gcd(count, tile.rows.count));
        f.cover("row", tile.rows.count, count, |f, row| {
            let first = f.bind("sums", &sums + &row * pitch);
            let load = |index: usize| {
                let mut sum = isa.load(f, &first + index * isa.width(), isa.width(), Scalar::I32);
                if let Some(starts) = &starts {
                    sum = combine(isa, Binary::Add, sum, starts[index % block.weights].clone());
                }
                f.bind("sum", sum)
            };
            let vectors: Vec<Expr> = (0..count * block.weights).map(load).collect();
            let rows = Span { start: f.bind("pixel", &tile.rows.start + row), count, alignment };
            epilogue.store(f, &Tile { rows, channels: tile.channels.clone() }, &vectors);
        });
    }
}

fn accumulate(f: &mut Builder, dots: &Dots, factors: &Factors) {
    let (block, depth) = (block(dots.isa, dots.tile), dots.product.depth);
    let (run_steps, row_length) = (dots.run_length.div_ceil(depth), dots.isa.width() * MATRIX_WEIGHT_DEPTH);
    f.repeat("run", dots.runs.count(), |f, run| {
        let start = f.bind("start", dots.runs.offset(&run));
        f.repeat("k", run_steps, |f, step| {
            let rows =
                |first: &Expr| Strided { first: first + (&start + &step * depth), pitch: factors.input_step };
            let inputs: Vec<Strided> = factors.inputs.iter().step_by(block.rows).map(rows).collect();
            let weights = f.bind("w", factors.weights + (&run * run_steps + &step) * factors.weight_step);
            let columns = |index: usize| Strided {
                first: &weights + index * row_length,
                pitch: (block.weights * row_length) as i64,
            };
            unit(dots.isa).multiply(f, &inputs, &Vec::from_iter((0..block.weights).map(columns)));
        });
    });
}

/// Registers of inputs have equal numbers of rows.
fn registers_for(rows: usize) -> usize {
    gcd(rows, MATRICES_PER_SIDE)
}

fn block(isa: &dyn Isa, tile: TileShape) -> MatrixBlock {
    let inputs = registers_for(tile.rows);
    MatrixBlock { rows: tile.rows / inputs, inputs, weights: tile.channels.div_ceil(isa.width()) }
}

fn unit(isa: &dyn Isa) -> &dyn MatrixUnit {
    isa.matrix_unit().expect("only a target with a matrix unit has this form")
}
