//! Depthwise convolution without scratch memory. A tile is a few neighbouring pixels of one row, whose
//! windows overlap, so each input is loaded once for all the sums that it is part of.
//!
//! Tiles that reach into the padding at the sides have code of their own. A row of padding is a constant.

use std::collections::BTreeMap;
use std::ops::Range;

use num_integer::gcd;
use tosaka_ir::{Number, Scalar, Tensor, TensorType};

use crate::backend::code::{Builder, Expr};
use crate::backend::kernels::common::epilogue::Epilogue;
use crate::backend::kernels::common::rates::Rates;
use crate::backend::kernels::common::tile::{Span, Tile, block_index, block_starts, even_span};
use crate::backend::kernels::common::window::{Axis, Window};
use crate::backend::kernels::contraction::sums::start_sums;
use crate::backend::kernels::contraction::tiling::TileShape;
use crate::backend::kernels::contraction::weight_code::WeightCode;
use crate::backend::kernels::contraction::weights::Weights;
use crate::backend::kernels::{Anchor, Kernel};
use crate::backend::target::{Isa, Product};

/// The taps whose weights are in registers together. One more register holds an input.
const HELD_TAPS: usize = 3;
/// More sums than this leave a core without vectors no registers for addresses.
const MOST_SUMS: usize = 6;
/// A tile with more products than this loops over the window's rows.
const MOST_UNROLLED_PRODUCTS: usize = 64;
/// Bounds the code: the products that one row of the window has in all kinds of tile together.
const MOST_WRITTEN_PRODUCTS: usize = 400;
/// The addressing for each row of a window, for each tile, and for each line of outputs.
const ROW_INSTRUCTIONS: usize = 2;
const TILE_INSTRUCTIONS: usize = 10;
const LINE_INSTRUCTIONS: usize = 40;

pub struct Sliding {
    isa: &'static dyn Isa,
    product: Product,
    window: Window,
    zero_point: i64,
    pixels: usize,
    /// Channels in a tile.
    block: usize,
    /// The tiles of a row that read no padding.
    inner: Range<usize>,
}

/// The first pixel and the length of each tile in a line of `width`. Where every instruction counts, the last is cut
/// short. Elsewhere it moves back, which saves its code.
fn spans(isa: &dyn Isa, width: usize, pixels: usize) -> Vec<(usize, usize)> {
    match isa.is_single_issue() {
        true => (0..width).step_by(pixels).map(|start| (start, pixels.min(width - start))).collect(),
        false => block_starts(width, pixels).map(|start| (start, pixels)).collect(),
    }
}

impl Sliding {
    pub fn plan(
        isa: &'static dyn Isa,
        product: Product,
        mut window: Window,
        zero_point: i64,
    ) -> Option<Self> {
        let Window { rows, columns, channels, .. } = window;
        if columns.reach(columns.output) == 1 && !columns.is_padded() && !rows.is_clipped {
            (window.rows, window.columns) = (Axis::plain(1, 0), rows);
        }
        let Window { rows, columns, .. } = window;
        let sums = product.timing.registers.saturating_sub(HELD_TAPS + 1).clamp(1, MOST_SUMS);
        let pixels = even_span(columns.output, sums);
        let vectors = channels.div_ceil(isa.width());
        let divides = |count: &usize| vectors.is_multiple_of(*count);
        let block = channels.min((1..=sums / pixels).rfind(divides)? * isa.width());

        let starts = spans(isa, columns.output, pixels);
        let first = starts.partition_point(|(start, _)| start * columns.stride < columns.pad);
        let end = starts.partition_point(|&(start, count)| {
            count == pixels && columns.reach(start + pixels) <= columns.pad + columns.input
        });
        let inner = first..end.max(first);
        let kinds = starts.len() - inner.len() + 1;
        let has_dense_rows = !rows.is_padded() || columns.pitch == channels as i64;
        (has_dense_rows && kinds * sums * columns.taps <= MOST_WRITTEN_PRODUCTS).then_some(Self {
            isa,
            product,
            window,
            zero_point,
            pixels,
            block,
            inner,
        })
    }

    pub fn tile(&self) -> TileShape {
        TileShape { rows: self.pixels, channels: self.block }
    }

    /// `epilogue` is the cost of finishing one vector.
    pub fn estimate(&self, epilogue: usize, rates: Rates) -> f64 {
        let (Window { images, rows, columns, channels }, width) = (self.window, self.isa.width());
        // Vectors, floats and 64 bits multiply and add in two instructions.
        let each = if self.product.accumulator == Scalar::I32 && width == 1 { 1 } else { 2 };
        let per_tile = |(_, pixels): (usize, usize)| {
            let loads = columns.taps + columns.reach(pixels).min(pixels * columns.taps);
            let per_vector = rows.taps * (loads + each * columns.taps * pixels) + pixels * (epilogue + 1);
            self.block.div_ceil(width) * per_vector + rows.taps * ROW_INSTRUCTIONS + TILE_INSTRUCTIONS
        };
        let per_block: usize = spans(self.isa, columns.output, self.pixels).into_iter().map(per_tile).sum();
        let per_line = channels.div_ceil(self.block) * per_block + LINE_INSTRUCTIONS;
        (images.output * rows.output * per_line) as f64 * rates.instruction
    }

    pub fn build(&self, f: &mut Builder, kernel: &Kernel, anchor: &Anchor) {
        let weights = &Weights::of_constant(anchor);
        let (Window { images, rows, columns, channels }, input) = (self.window, &anchor.operands[0]);
        let (element, lane) = (input.ty.element, self.product.accumulator);
        let epilogue = Epilogue::new(f, self.isa, kernel, channels);
        let source = f.input(&input.view);
        let (packed, code) = WeightCode::encode(self.pack(weights), !f.budget().has_ample_memory());
        let packed = f.constant("weights", packed);
        let initial = f.constant("bias", weights.initial_sums(self.zero_point, lane));
        let padding = rows.is_padded().then(|| {
            let ty = input.ty.with_shape(&[columns.input * channels]);
            f.constant("padding", Tensor::splat(ty, Number::of(element, self.zero_point)))
        });
        let products = rows.taps * columns.taps * self.pixels * self.block.div_ceil(self.isa.width());

        f.repeat("n", images.output, |f, image| {
            let source = f.bind("image", &source + &image * Expr::index(images.pitch));
            f.share("y", rows.output, |f, y| {
                let top = f.bind("top", rows.position(f, &y * rows.stride));
                let row = |f: &mut Builder, tap: &Expr| {
                    let y = &top + tap * rows.dilation;
                    let inside = &source + &y * Expr::index(rows.pitch);
                    let choose =
                        |padding: &Expr| rows.contains(f, &y).select(inside.clone(), padding.clone());
                    let pointer = padding.as_ref().map_or(inside.clone(), choose);
                    f.bind("row", pointer)
                };
                let unrolled: Option<Vec<Expr>> = (rows.taps == 1 || products <= MOST_UNROLLED_PRODUCTS)
                    .then(|| (0..rows.taps).map(|tap| row(f, &tap.into())).collect());
                let first_pixel = f.bind("pixel", (&image * rows.output + &y) * columns.output);
                self.for_each_tile(f, &|f, x, count| {
                    let start = f.bind("pixel", &first_pixel + &x);
                    let alignment = gcd(self.pixels, columns.output);
                    f.cover("c", channels, self.block, |f, channel| {
                        let panel = match channels.is_multiple_of(self.block) {
                            true => &channel * weights.depth,
                            false => block_index(&channel, self.block) * (weights.depth * self.block),
                        };
                        let panel = f.bind("w", self.isa.pin(&packed + panel));
                        let tile = Tile {
                            rows: Span { start, count, alignment },
                            channels: Span::covering(channel.clone(), self.block, channels),
                        };
                        let sums = start_sums(f, self.isa, self.product, &tile, Some(&initial));
                        let add_row = |f: &mut Builder, tap: Expr, row: &Expr| {
                            let weights = &panel + tap * (columns.taps * self.block);
                            self.add_row(f, &sums, &(row + &channel), &x, (&weights, code));
                        };
                        match &unrolled {
                            Some(rows) => (0..).zip(rows).for_each(|(tap, row)| add_row(f, tap.into(), row)),
                            None => f.repeat("ky", rows.taps, |f, tap| {
                                let row = row(f, &tap);
                                add_row(f, tap, &row);
                            }),
                        }
                        epilogue.store(f, &tile, &sums);
                    });
                });
            });
        });
    }

    /// Gives `body` the first pixel of each tile in a row, and its number of pixels. The first is a constant if the tile may
    /// read padding.
    fn for_each_tile(&self, f: &mut Builder, body: &dyn Fn(&mut Builder, Expr, usize)) {
        let (width, pixels) = (self.window.columns.output, self.pixels);
        let spans = spans(self.isa, width, pixels);
        spans[..self.inner.start].iter().for_each(|&(start, count)| body(f, start.into(), count));
        f.range("x", self.inner.start * pixels, self.inner.end * pixels, pixels, |f, x| {
            let x = if self.inner.end * pixels > width { f.bind("x", x.min(width - pixels)) } else { x };
            body(f, x, pixels);
        });
        spans[self.inner.end..].iter().for_each(|&(start, count)| body(f, start.into(), count));
    }

    /// Adds one row of the window to the sums of the tile that starts at pixel `x`.
    fn add_row(
        &self,
        f: &mut Builder,
        sums: &[Expr],
        row: &Expr,
        x: &Expr,
        (weights, code): (&Expr, WeightCode),
    ) {
        let (isa, lane, columns) = (self.isa, self.product.accumulator, self.window.columns);
        let left = x * columns.stride - columns.pad;
        let origin = left.max(0).as_int().map_or(left.clone(), Expr::index);
        let skipped = left.as_int().map_or(0, |left| left.min(0));
        let start = f.bind("x", origin * Expr::index(columns.pitch));
        let inputs = f.bind("x", isa.pin(row + start));
        let is_padding = |column: i64| {
            left.as_int().is_some_and(|left| !(0..columns.input as i64).contains(&(left + column)))
        };
        let vectors = self.block.div_ceil(isa.width());
        for (vector, first) in (0..self.block).step_by(isa.width()).enumerate() {
            let load = |f: &mut Builder, name, pointer: Expr, code: WeightCode| {
                let value = code.load(f, isa, pointer + first, isa.width().min(self.block - first), lane);
                f.bind(name, value)
            };
            for first_tap in (0..columns.taps).step_by(HELD_TAPS) {
                let mut uses: BTreeMap<i64, Vec<(&Expr, Expr)>> = BTreeMap::new();
                for tap in first_tap..columns.taps.min(first_tap + HELD_TAPS) {
                    let weight = load(f, "w", weights + tap * self.block, code);
                    for (pixel, sum) in sums.iter().skip(vector).step_by(vectors).enumerate() {
                        let column = pixel * columns.stride + tap * columns.dilation;
                        uses.entry(column as i64).or_default().push((sum, weight.clone()));
                    }
                }
                for (column, uses) in uses {
                    if !is_padding(column) {
                        let at = &inputs + Expr::index((column + skipped) * columns.pitch);
                        let input = load(f, "x", at, WeightCode::Plain);
                        for (sum, weight) in uses {
                            f.set(sum, isa.add_short_product(sum.clone(), input.clone(), weight));
                        }
                    } else if self.zero_point != 0 {
                        for (sum, weight) in uses {
                            f.set(
                                sum,
                                isa.add_multiple(sum.clone(), Expr::of(lane, self.zero_point), weight),
                            );
                        }
                    }
                }
            }
        }
    }

    /// For each block of channels, the weights of each tap.
    fn pack(&self, weights: &Weights) -> Tensor {
        let taps = |start| (0..weights.depth).map(move |tap| (start, tap));
        let lanes = |(start, tap)| (start..start + self.block).map(move |channel| weights.get(channel, tap));
        let packed: Vec<Number> =
            block_starts(self.window.channels, self.block).flat_map(taps).flat_map(lanes).collect();
        Tensor::from_numbers(TensorType::new(&[packed.len()], weights.element()), packed)
    }
}
