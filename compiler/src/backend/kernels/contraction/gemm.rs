//! The loops of a matrix product whose left side is a window over images. Each output pixel is a row, whose
//! inputs are read from the image itself or from a staged band of it; nothing is unrolled into columns.

use num_integer::gcd;
use tosaka_ir::Scalar;

use super::input_layout::{InputLayout, Inputs, Scratch};
use super::microkernel::{Dots, Factors, TileJob, microkernel};
use super::shape::Contraction;
use super::staging::Rows;
use super::tiling::{Bands, Problem};
use super::weight_code::{WIDENING_INSTRUCTIONS, WeightCode};
use super::{outliers, wide_sums};
use crate::backend::code::{Budget, Builder, Expr};
use crate::backend::kernels::Narrow;
use crate::backend::kernels::common::epilogue::Epilogue;
use crate::backend::kernels::common::rates::Rates;
use crate::backend::kernels::common::tile::{Span, Tile};
use crate::backend::kernels::common::window::Window;
use crate::backend::target::{DotForm, Isa, Product};
use crate::backend::view::{Access, StridedDim};

/// A band of this size stays in the first-level cache beside a block of weights.
const BAND_BYTES: usize = 20 << 10;
/// Every band reads all weights, so large weights want larger bands, up to the second-level cache.
const LARGE_BAND_BYTES: usize = 192 << 10;

/// With fewer pixels than this, a task that reads all weights would wait for them.
const PIXELS_PER_TASK: usize = 16;

/// The unpacked weights of a wider tile would leave the first-level cache.
const MOST_UNPACKED_VECTORS: usize = 4;

/// For each band to find the weights and the constants of a block of channels.
const BLOCK_INSTRUCTIONS: usize = 24;
const VECTOR_BLOCK_INSTRUCTIONS: usize = 16;

/// The loop whose iterations are shared between tasks.
#[derive(Clone, Copy, PartialEq)]
enum Split {
    Images,
    Bands,
    Channels,
}

/// What the sums of a tile start from.
#[derive(Clone, Copy)]
pub enum Starts<'a> {
    Zero,
    /// A value for each channel.
    ByChannel(&'a Expr),
    ByRow(&'a dyn RowStarts),
}

/// Starts that depend on the inputs. Each row of a band is one pixel.
pub trait RowStarts {
    /// Comes when so many `rows` are ready at `band`.
    fn for_band(&self, f: &mut Builder, band: &Expr, rows: &Expr);

    /// Comes before the band's tiles in one block of channels.
    fn for_block(&self, _f: &mut Builder, _channels: &Span, _weights: &Expr, _rows: &Expr) {}

    /// Those of the tile that starts at this `row` of the band, row by row.
    fn of_tile(&self, f: &mut Builder, row: &Expr, channels: &Span) -> Vec<Expr>;
}

pub struct Gemm {
    pub dots: Dots<'static>,
    pub inputs: Inputs,
    layout: InputLayout,
    channels: usize,
    bands: Bands,
    split: Split,
    parts: usize,
    epilogue: usize,
    /// How the weights are stored, if that is in half their bits.
    pub narrow: Option<Narrow>,
    /// The microkernel's estimate, for all tasks together.
    pub cycles: f64,
}

impl Gemm {
    /// `inputs` and `channels` are those of `shape` after any folding.
    pub fn new(
        isa: &'static dyn Isa,
        budget: Budget,
        product: Product,
        inputs: Inputs,
        channels: usize,
        shape: &Contraction,
        narrow: Option<Narrow>,
    ) -> Self {
        let (parts, epilogue) = (budget.parts, shape.epilogue);
        let Window { images, rows, columns, .. } = inputs.window;
        let layout = inputs.layout(budget, product, channels);
        let (runs, run_length) = inputs.runs(layout);

        // Tasks that share channels each fetch all inputs from the others, so bands come first if they are fair.
        let weight_bytes = runs.count() * run_length * channels * product.weight.bytes();
        let fair = rows.output.next_multiple_of(parts) * 10 <= rows.output * 11
            && rows.output * columns.output >= parts * PIXELS_PER_TASK;
        let split = match parts {
            _ if images.output.is_multiple_of(parts) => Split::Images,
            _ if !fair && channels >= 2 * parts * isa.width() => Split::Channels,
            _ => Split::Bands,
        };
        let parts_of = |shared: Split| if split == shared { parts } else { 1 };
        // Where there are outliers, each pixel has about two vectors of starts. Few weights leave room for the outputs,
        // whose lines are then still there when the next block of channels writes to them.
        let start_bytes = if inputs.has_outliers { 2 * isa.lanes(Scalar::I8) } else { 0 };
        let keeps_outputs = budget.has_ample_memory() && weight_bytes <= BAND_BYTES / 2;
        let output_bytes = if keeps_outputs { channels * shape.output_bytes / rows.stride } else { 0 };
        let staged_rows = budget.band_bytes(weight_bytes.clamp(BAND_BYTES, LARGE_BAND_BYTES))
            / (inputs.row_length(layout) * product.input.bytes()
                + columns.output * (start_bytes + output_bytes));
        let wanted_rows = (staged_rows.saturating_sub(rows.reach(1)) / rows.stride + 1).min(rows.output);
        // Without a cache, bands only serve to bound the scratch memory.
        let wanted_rows = if layout != InputLayout::InPlace || budget.has_ample_memory() {
            wanted_rows
        } else {
            rows.output
        };
        let bands = |unit| Bands::new(rows.output, wanted_rows, unit, parts_of(Split::Bands));
        // Bands of single pixels are cut at whole tiles, so they waste nothing.
        let single_column = columns.output == 1;
        let problem = Problem {
            shares_weights: budget.shares_weights,
            rows: if single_column {
                rows.output.div_ceil(parts_of(Split::Bands))
            } else {
                bands(1).least() * columns.output
            },
            run: (!single_column).then_some(columns.output),
            channels: channels.div_ceil(parts_of(Split::Channels)),
            steps: inputs.steps(layout, product),
            epilogue: epilogue + if inputs.has_outliers { outliers::START_INSTRUCTIONS } else { 0 },
            widening: if narrow == Some(Narrow::Halves) { WIDENING_INSTRUCTIONS } else { 0 },
        };
        let (mut tile, cycles) = microkernel(product).choose_tile(&problem, isa, product);
        tile.channels = tile.channels.next_multiple_of(isa.width()).min(channels);
        if matches!(narrow, Some(Narrow::Nibbles { .. })) && isa.width() > 1 {
            tile.channels = tile.channels.min(MOST_UNPACKED_VECTORS * isa.width());
        }
        let pixels = images.output * rows.output * columns.output;
        let mut cycles = cycles * (pixels * parts_of(Split::Channels)) as f64 / problem.rows as f64;
        let dots = Dots { isa, product, tile, runs, run_length };
        if inputs.has_outliers {
            let searched = parts_of(Split::Channels) * pixels * run_length;
            cycles += outliers::extra_cycles(&dots, inputs.encoding.zero, cycles, searched);
        }
        let bands = bands(if single_column { tile.rows } else { 1 });
        Self { dots, inputs, layout, channels, bands, split, parts, epilogue, narrow, cycles }
    }

    /// All its cycles, with those of staging its inputs.
    pub fn estimate(&self, rates: Rates) -> f64 {
        let (Window { images, rows, columns, .. }, Dots { isa, product, tile, .. }) =
            (self.inputs.window, &self.dots);
        let stagings = images.output * if self.split == Split::Channels { self.parts } else { 1 };
        let staging =
            self.inputs.staging_cycles(self.layout, *isa, self.bands.count(), rates) * stagings as f64;
        if !rates.is_single_issue {
            return self.cycles + staging;
        }
        // A band of one tile has no loop over pixels to prepare for.
        let looping_bands = if self.band_pixels() > tile.rows { self.bands.count() } else { 0 };
        let blocks = images.output * looping_bands * self.channels.div_ceil(tile.channels);
        let per_block = if isa.width() == 1 { BLOCK_INSTRUCTIONS } else { VECTOR_BLOCK_INSTRUCTIONS };
        let staging = staging + (blocks * per_block) as f64;
        if product.form != DotForm::Lanes {
            return self.cycles + staging;
        }
        // The tile was chosen as if loads overlapped with products. Floats and 64 bits take two instructions a product.
        let (vectors, pixels) =
            (tile.channels.div_ceil(isa.width()), images.output * rows.output * columns.output);
        let (sums, each) =
            (tile.rows * vectors, if product.accumulator == Scalar::I32 && isa.width() == 1 { 1 } else { 2 });
        let instructions =
            self.dots.steps() * (each * sums + tile.rows + vectors + 3) + sums * (self.epilogue + 2) + 20;
        (instructions * pixels.div_ceil(tile.rows) * self.channels.div_ceil(tile.channels)) as f64 + staging
    }

    pub fn scratch(&self, f: &mut Builder) -> Scratch {
        // The last dot product may read past a band's end, and the search for outliers writes there.
        let Dots { isa, product, .. } = self.dots;
        let slack = if self.inputs.has_outliers { isa.lanes(product.input) } else { product.depth - 1 };
        self.inputs.scratch(f, self.layout, slack, self.bands.greatest())
    }

    /// Of the largest band.
    pub fn band_pixels(&self) -> usize {
        self.bands.greatest() * self.inputs.window.columns.output
    }

    /// Between the inputs of neighbouring rows of a band that has one column.
    pub fn row_pitch(&self) -> i64 {
        self.inputs.pitches(self.layout, self.bands.greatest())[0]
    }

    pub fn for_each_image(&self, f: &mut Builder, body: impl FnOnce(&mut Builder, Expr)) {
        let inner = microkernel(self.dots.product);
        inner.begin(f, &self.dots);
        match self.split {
            Split::Images => f.share("n", self.inputs.window.images.output, body),
            _ => f.repeat("n", self.inputs.window.images.output, body),
        }
        inner.end(f, &self.dots);
    }

    /// Computes one image. `panel` finds the weights of the block that starts at a channel; those of
    /// consecutive dot products are `weight_step` apart.
    pub fn run(
        &self,
        f: &mut Builder,
        epilogue: &Epilogue,
        (input, scratch): (&Expr, &Scratch),
        image: &Expr,
        starts: Starts,
        (panel, weight_step, code): (impl Fn(&mut Builder, &Expr) -> Expr, usize, WeightCode),
    ) {
        let (Window { images, rows, columns, .. }, shape) = (self.inputs.window, self.dots.tile);
        let [row_pitch, pixel_pitch] = self.inputs.pitches(self.layout, self.bands.greatest());
        let source = f.bind("image", input + image * Expr::index(images.pitch));
        let pixels = Access::new([
            StridedDim::new(self.bands.greatest(), rows.stride as i64 * row_pitch),
            StridedDim::new(columns.output, pixel_pitch),
        ]);
        let input_step = pixels.innermost().stride;
        let alignment = gcd(shape.rows, columns.output);
        // Two loops find a tile in fewer instructions than a division does.
        let by_lines = columns.output > 1
            && (microkernel(self.dots.product).keeps_to_lines(shape, columns.output)
                || (!f.budget().has_ample_memory() && alignment == shape.rows && pixels.stride().is_none()));
        self.bands.for_each(f, |f, first, count| {
            let band = Rows {
                first: &first * rows.stride,
                count: (&count - 1) * rows.stride + rows.reach(1),
                least: rows.reach(self.bands.least()),
            };
            let origin = self.inputs.stage(f, self.dots.isa, (scratch, self.bands.greatest()), &source, band);
            let first_pixel = f.bind("pixel", (image * rows.output + first) * columns.output);
            let band_pixels = f.bind("pixels", &count * columns.output);
            if let Starts::ByRow(starts) = starts {
                starts.for_band(f, &origin, &band_pixels);
            }
            let block = |f: &mut Builder, channel: Expr| {
                let weights = panel(f, &channel);
                let weights = f.bind("panel", weights);
                let channels = Span::covering(channel, shape.channels, self.channels);
                if let Starts::ByRow(starts) = starts {
                    starts.for_block(f, &channels, &weights, &band_pixels);
                }
                let tile = |f: &mut Builder, pixel: Expr, inputs: Vec<Expr>| {
                    let start = f.bind("pixel", &first_pixel + &pixel);
                    let tile = Tile {
                        rows: Span { start, count: inputs.len(), alignment },
                        channels: channels.clone(),
                    };
                    let factors =
                        Factors { inputs: &inputs, input_step, weights: &weights, weight_step, code };
                    let job = TileJob { tile: &tile, factors: &factors, initial: None, epilogue };
                    self.compute(f, job, starts, &pixel);
                };
                if !by_lines {
                    return self.for_each_tile(f, "p", band_pixels, &|f, pixel, count| {
                        let in_band = Span { start: pixel.clone(), count, alignment };
                        let offsets = in_band.offsets(f, &pixels, 1);
                        tile(f, pixel, offsets.into_iter().map(|offset| &origin + offset).collect());
                    });
                }
                let step = Expr::index(pixel_pitch);
                f.repeat("y", count, |f, y| {
                    let line = f.bind("line", &origin + &y * Expr::index(rows.stride as i64 * row_pitch));
                    self.for_each_tile(f, "x", columns.output.into(), &|f, x, count| {
                        let first = f.bind("x", &line + &x * &step);
                        let inputs = (0..count).map(|row| &first + &step * row).collect();
                        tile(f, &y * columns.output + x, inputs);
                    });
                });
            };
            match self.split {
                Split::Channels => f.share_cover("c", self.channels, shape.channels, block),
                _ => f.cover("c", self.channels, shape.channels, block),
            }
        });
    }

    /// Gives `body` the first of so many `pixels` that each tile has, and their number.
    fn for_each_tile(
        &self,
        f: &mut Builder,
        name: &'static str,
        pixels: Expr,
        body: &dyn Fn(&mut Builder, Expr, usize),
    ) {
        let rows = self.dots.tile.rows;
        let left = pixels
            .as_int()
            .filter(|_| microkernel(self.dots.product).takes_short_tiles())
            .map_or(0, |pixels| pixels as usize % rows);
        f.cover(name, &pixels - left, rows, |f, first| body(f, first, rows));
        if left > 0 {
            body(f, pixels - left, left);
        }
    }

    /// The tile starts at this `row` of its band.
    fn compute(&self, f: &mut Builder, job: TileJob, starts: Starts, row: &Expr) {
        let job = match starts {
            Starts::Zero => job,
            Starts::ByChannel(initial) => TileJob { initial: Some(initial), ..job },
            Starts::ByRow(starts) => {
                let starts = starts.of_tile(f, row, &job.tile.channels);
                let sums: Vec<Expr> = starts.into_iter().map(|start| f.mutable("sum", start)).collect();
                self.dots.accumulate(f, &sums, job.factors);
                return job.epilogue.store(f, job.tile, &sums);
            }
        };
        if job.epilogue.evaluator.isa.width() < self.dots.isa.width() {
            return wide_sums::compute(f, &self.dots, job);
        }
        microkernel(self.dots.product).compute(f, &self.dots, job);
    }
}
