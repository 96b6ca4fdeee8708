//! How work is cut up: into bands of rows that stay in cache, and tiles that stay in registers.

use crate::backend::code::{Builder, Expr};
use crate::backend::target::Timing;
use crate::backend::view::ALIGNMENT;

/// The rows of an output, divided as evenly as possible, at multiples of `unit`.
#[derive(Clone, Copy)]
pub struct Bands {
    rows: usize,
    unit: usize,
    count: usize,
    shared: bool,
}

impl Bands {
    /// Bands of about `wanted` rows, and of no fewer than `unit`, for `parts` tasks to share.
    pub fn new(rows: usize, wanted: usize, unit: usize, parts: usize) -> Self {
        let units = rows / unit;
        let count = units.div_ceil((wanted / unit).max(1)).next_multiple_of(parts).min(units);
        Self { rows, unit, count, shared: parts > 1 }
    }

    pub fn count(&self) -> usize {
        self.count
    }

    pub fn greatest(&self) -> usize {
        (self.rows / self.unit).div_ceil(self.count) * self.unit + self.rows % self.unit
    }

    pub fn least(&self) -> usize {
        if self.count == 1 { self.rows } else { self.rows / self.unit / self.count * self.unit }
    }

    /// Loops over the bands, giving each one's first row and its number of rows.
    pub fn for_each(&self, f: &mut Builder, body: impl FnOnce(&mut Builder, Expr, Expr)) {
        let band = |f: &mut Builder, band: Expr| {
            if self.least() == self.greatest() {
                let first = f.bind("first", band * self.least());
                return body(f, first, self.least().into());
            }
            let start = |band: &Expr| band * (self.rows / self.unit) / self.count * self.unit;
            let (first, next) = (f.bind("first", start(&band)), &band + 1);
            let end = match self.rows % self.unit {
                0 => start(&next),
                remainder => start(&next) + &next / self.count * remainder,
            };
            let rows = f.bind("rows", end - &first);
            body(f, first, rows);
        };
        if self.shared { f.share("band", self.count, band) } else { f.repeat("band", self.count, band) }
    }
}

/// How many rows and channels are accumulated at once.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TileShape {
    pub rows: usize,
    pub channels: usize,
}

impl TileShape {
    /// Whether a step without vectors keeps all its weights in registers while the inputs pass, or the other way round.
    pub fn holds_weights(self) -> bool {
        self.channels <= self.rows
    }

    /// The row and the channel of each sum in such a step.
    pub fn in_order_of_use(self) -> Vec<(usize, usize)> {
        let mut order: Vec<(usize, usize)> =
            (0..self.rows).flat_map(|row| (0..self.channels).map(move |channel| (row, channel))).collect();
        if !self.holds_weights() {
            order.sort_by_key(|&(_, channel)| channel);
        }
        order
    }
}

/// The sizes that decide a matrix product's best tile.
#[derive(Clone, Copy)]
pub struct Problem {
    /// Those that one band has.
    pub rows: usize,
    /// Rows are evenly spaced in memory in runs of this many.
    pub run: Option<usize>,
    pub channels: usize,
    /// Dot products into each sum.
    pub steps: usize,
    /// Instructions for each vector after its last dot product.
    pub epilogue: usize,
    /// Instructions for each vector of weights after it is loaded.
    pub widening: usize,
    /// Whether the tile must be as wide as for any other number of rows.
    pub shares_weights: bool,
}

impl Problem {
    /// Whether some tile of so many rows lies in more than one run.
    pub fn crosses_runs(&self, rows: usize) -> bool {
        self.run.is_some_and(|run| !run.is_multiple_of(rows))
    }
}

/// A tile that crosses runs needs a general register for each row's address.
const ADDRESS_REGISTERS: usize = 8;
/// Larger tiles take longer to compile and gain nothing.
const MOST_ROWS: usize = 16;
/// Weights that serve any number of rows are laid out for so many.
const TYPICAL_ROWS: usize = 48;
/// Long code is slow to fetch and to compile: a tile of this many instructions counts twice its time.
const INSTRUCTIONS_TO_DOUBLE: f64 = 8000.0;
/// Where there is one row, its code runs so few times that fetching each instruction counts.
const COLD_INSTRUCTION_CYCLES: f64 = 1.0;
/// A block of weights up to this size stays in the first-level cache. A larger one comes at this rate.
const NEAR_BYTES: usize = 16 << 10;
const FAR_BYTES_PER_CYCLE: f64 = 24.0;
/// How much longer a tile takes whose rows fill half of a cache line each.
const HALF_LINES: f64 = 1.05;
/// Cycles to start and finish a tile.
const TILE_OVERHEAD: f64 = 8.0;

/// The tile with the least estimated time, and that time. Tiles overlap at the ends, so a poor fit costs its repeated work.
pub fn choose_tile(problem: &Problem, width: usize, timing: Timing) -> (TileShape, f64) {
    choose_tile_by(problem, width, timing, &|rows, vectors| {
        // A single row uses each weight once, so weights need no registers of their own.
        // That pays where there is one row, or where its channels are so few that they are stored as one run.
        let is_one_row =
            rows == 1 && (problem.rows == 1 || width <= 4 || vectors * width >= problem.channels);
        (is_one_row || (rows + 1) * vectors < timing.registers).then_some(StepCost {
            dots: (rows * vectors) as f64,
            loads: (rows + vectors * (1 + problem.widening)) as f64,
        })
    })
}

/// The instructions that add one dot product to every sum of a tile.
pub struct StepCost {
    pub dots: f64,
    pub loads: f64,
}

/// As [`choose_tile`]. `step` is given rows and vectors, and has a cost if those fit the registers.
pub fn choose_tile_by(
    problem: &Problem,
    width: usize,
    timing: Timing,
    step: &dyn Fn(usize, usize) -> Option<StepCost>,
) -> (TileShape, f64) {
    let typical = Problem { rows: TYPICAL_ROWS, run: None, shares_weights: false, ..*problem };
    let shared = problem
        .shares_weights
        .then(|| choose_tile_by(&typical, width, timing, step).0.channels.div_ceil(width));
    let all_vectors = problem.channels.div_ceil(width);
    // Weights that only one tile reads are never near.
    let is_streamed = problem.rows == 1 && width > 4;
    let shapes = (1..=all_vectors.min(timing.registers - 2))
        .flat_map(|vectors| (1..=MOST_ROWS.min(problem.rows)).map(move |rows| (rows, vectors)))
        .filter(|&(rows, vectors)| {
            step(rows, vectors).is_some() && shared.is_none_or(|shared| shared == vectors)
        });
    let cycles = |(rows, vectors): (usize, usize)| {
        let sums = (rows * vectors) as f64;
        let StepCost { dots, loads } = step(rows, vectors).expect("the tile fits");
        // Loads and dot products share the front end, so fewer loads help even when they are not the limit.
        let step = (dots * timing.dot).max(loads * timing.load).max(timing.latency)
            + (loads + 2.0) * timing.simple / 4.0;
        let weight_bytes = vectors * width * 4;
        let is_far = weight_bytes * problem.steps > NEAR_BYTES || is_streamed;
        let fetching = if is_far { weight_bytes as f64 / FAR_BYTES_PER_CYCLE } else { 0.0 };
        let step = step.max(fetching) + fetching / 8.0;
        let addressing = if problem.crosses_runs(rows) { 2.0 * rows as f64 } else { 0.0 };
        let tile = problem.steps as f64 * step
            + sums * problem.epilogue as f64 * timing.simple
            + addressing
            + TILE_OVERHEAD;
        let instructions = sums * (problem.epilogue + 4) as f64;
        let code = 1.0 + instructions / INSTRUCTIONS_TO_DOUBLE;
        let takes_half_lines = vectors < all_vectors && 2 * weight_bytes == ALIGNMENT;
        let code = code * if takes_half_lines { HALF_LINES } else { 1.0 };
        let cold = if is_streamed { instructions * COLD_INSTRUCTION_CYCLES } else { 0.0 };
        code * tile * (problem.rows.div_ceil(rows) * all_vectors.div_ceil(vectors)) as f64 + cold
    };
    let (rows, vectors) = (shapes
        .filter(|&(rows, _)| rows <= ADDRESS_REGISTERS || !problem.crosses_runs(rows)))
    .min_by(|a, b| cycles(*a).total_cmp(&cycles(*b)))
    .expect("one row by one vector is always possible");
    (TileShape { rows, channels: problem.channels.min(vectors * width) }, cycles((rows, vectors)))
}

#[cfg(test)]
mod tests {
    use super::*;

    const TIMING: Timing = Timing { registers: 15, dot: 0.5, latency: 1.0, load: 0.5, simple: 0.3 };

    #[test]
    fn a_large_product_fills_the_registers() {
        let problem = Problem {
            rows: 600,
            run: None,
            channels: 256,
            steps: 128,
            epilogue: 10,
            widening: 0,
            shares_weights: false,
        };
        assert_eq!(choose_tile(&problem, 8, TIMING).0, TileShape { rows: 6, channels: 16 });
    }

    #[test]
    fn a_tile_is_never_larger_than_the_problem() {
        let problem = Problem {
            rows: 1,
            run: None,
            channels: 3,
            steps: 64,
            epilogue: 10,
            widening: 0,
            shares_weights: false,
        };
        assert_eq!(choose_tile(&problem, 8, TIMING).0, TileShape { rows: 1, channels: 3 });
    }

    #[test]
    fn the_last_band_takes_the_remainder() {
        let bands = Bands::new(125, 48, 6, 1);
        assert_eq!((bands.count, bands.least(), bands.greatest()), (3, 36, 47));
    }
}
