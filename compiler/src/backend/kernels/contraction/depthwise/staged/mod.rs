//! Depthwise convolution on a staged band. Input rows are interleaved, so that each lane holds one
//! channel's values from several rows and one dot product does several taps.

mod plan;

use std::collections::HashMap;

use num_integer::gcd;
use tosaka_ir::{Number, Tensor, TensorType};

use crate::backend::code::{Builder, Expr};
use crate::backend::kernels::common::epilogue::Epilogue;
use crate::backend::kernels::common::tile::{Span, Tile, block_index, block_starts};
use crate::backend::kernels::common::window::Window;
use crate::backend::kernels::contraction::pixel_folding::folded;
use crate::backend::kernels::contraction::staging::Encoding;
use crate::backend::kernels::contraction::sums::{absorb_addend, start_sums};
use crate::backend::kernels::contraction::tiling::Bands;
use crate::backend::kernels::contraction::weights::{Weights, zero_points};
use crate::backend::kernels::{Anchor, Kernel};
use crate::backend::target::{Isa, Product};

/// A slice of up to so many registers is staged without a loop.
const MOST_UNROLLED_MOVES: usize = 8;
/// Larger windows are looped over instead of being written out.
const MOST_UNROLLED_DOTS: usize = 160;

/// Staged row `j` holds, for each pixel and channel, the inputs of rows `j * step + t * dilation`
/// for every `t` below the product's depth. Where a window leaves some of those unused, several rows of
/// outputs read the same staged rows, each with its weights moved down: these are the phases.
pub struct Staged {
    isa: &'static dyn Isa,
    product: Product,
    /// Of one slice of the channels.
    window: Window,
    channels: usize,
    /// Dot products that it takes to cover the window's height.
    groups: usize,
    step: usize,
    row_length: usize,
    bands: Bands,
    /// Channels in a tile.
    block: usize,
    tile_pixels: usize,
    /// Pixels that are taken as one, with their channels side by side.
    fold: usize,
    /// Whether staging would change nothing, so that the image itself is read.
    is_in_place: bool,
    /// Of one row of outputs, in no particular unit.
    pub cost: usize,
}

impl Staged {
    pub fn build(&self, f: &mut Builder, kernel: &Kernel, anchor: &Anchor) {
        let (&Self { isa, product, window, .. }, input) = (self, &anchor.operands[0]);
        let (weights, [zero_point, _]) =
            (&Weights::of_constant(anchor), zero_points(&anchor.op).unwrap_or_default());
        let encoding = Encoding::nearest(input.ty.element, zero_point, product.input);
        let Window { images, rows, columns, .. } = window;
        let (channels, slice, width) =
            (self.fold * self.channels, self.fold * window.channels, columns.output / self.fold);

        let initial = weights.initial_sums(encoding.zero, product.accumulator);
        let initial = initial.select(&[channels], (0..channels).map(|lane| lane % self.channels));
        let (kernel, initial) = absorb_addend(&folded(kernel, self.channels, self.fold), isa, initial);
        let epilogue = Epilogue::new(f, isa, &kernel, channels);
        let source = f.input(&input.view);
        let (packed, initial) = (f.constant("weights", self.pack(isa, weights)), f.constant("bias", initial));
        let stored_zero = Number::of(input.ty.element, zero_point);
        let padding_row =
            f.constant("padding", Tensor::splat(input.ty.with_shape(&[window.runs().1]), stored_zero));
        let slack = isa.interleave_width(product, input.ty.element) * product.depth;
        let staged = f.scratch("staged", product.input, self.band_rows() * self.row_length + slack);

        let pixel_pitch = match columns.output {
            1 => rows.stride / self.step * self.row_length,
            _ => self.fold * columns.stride * self.pixel_length(),
        };
        // Of one slice in one band.
        let compute = |f: &mut Builder,
                       band: &Expr,
                       first_pixel: &Expr,
                       count: &Expr,
                       first_channel: Expr| {
            let first_block =
                f.bind("block", block_index(&first_channel, slice) * slice.div_ceil(self.block));
            let (lines, line) =
                if columns.output == 1 { (1.into(), count.clone()) } else { (count.clone(), width.into()) };
            f.repeat("y", lines, |f, y| {
                f.cover("c", slice, self.block, |f, channel| {
                    let block = (first_block + block_index(&channel, self.block)) * self.phases()
                        + &y % self.phases();
                    let panel = f.bind("panel", &packed + block * self.panel_length(isa));
                    let row = &y * rows.stride / self.step * self.row_length;
                    let row = f.bind("row", band + (row + &channel * product.depth));
                    let (start, alignment) =
                        (f.bind("c", first_channel + channel), gcd(self.block, gcd(slice, channels)));
                    f.cover("x", line, self.tile_pixels, |f, x| {
                        let origin = f.bind("x", row + &x * pixel_pitch);
                        let tile = Tile {
                            rows: Span::covering(
                                f.bind("pixel", first_pixel + y * width + x),
                                self.tile_pixels,
                                width,
                            ),
                            channels: Span { start, count: self.block, alignment },
                        };
                        let sums = start_sums(f, isa, product, &tile, Some(&initial));
                        self.accumulate(f, isa, &sums, &origin, pixel_pitch, &panel);
                        epilogue.store(f, &tile, &sums);
                    });
                });
            });
        };
        f.repeat("n", images.output, |f, image| {
            self.bands.for_each(f, |f, first, count| {
                let first_pixel = f.bind("pixel", (&image * rows.output + &first) * width);
                f.cover("slice", channels, slice, |f, channel| {
                    let source = f.bind("image", &source + (&image * Expr::index(images.pitch) + &channel));
                    if self.is_in_place {
                        let band = f.bind("band", source + &first * (rows.stride * self.row_length));
                        return compute(f, &band, &first_pixel, &count, channel);
                    }
                    let staged_rows = (&count - 1) * rows.stride / self.step + self.staged_rows(1);
                    f.repeat("y", staged_rows, |f, index| {
                        let top = f.bind("top", rows.position(f, &first * rows.stride + &index * self.step));
                        let to = f.bind("to", &staged + index * self.row_length);
                        self.stage_row(f, isa, encoding, [&to, &source, &padding_row], &top);
                    });
                    compute(f, &staged, &first_pixel, &count, channel);
                });
            });
        });
    }

    fn phases(&self) -> usize {
        (self.step / self.window.rows.stride).max(1)
    }

    fn pixel_length(&self) -> usize {
        self.window.channels * self.product.depth
    }

    /// Staged rows from one group of taps to the next.
    fn group_rows(&self) -> usize {
        self.product.depth * self.window.rows.dilation / self.step
    }

    /// Those that scratch memory holds.
    fn band_rows(&self) -> usize {
        if self.is_in_place { 0 } else { self.staged_rows(self.bands.greatest()) }
    }

    fn staged_rows(&self, outputs: usize) -> usize {
        (outputs - 1) * self.window.rows.stride / self.step + (self.groups - 1) * self.group_rows() + 1
    }

    fn panel_length(&self, isa: &dyn Isa) -> usize {
        self.groups * self.window.columns.taps * self.block.next_multiple_of(isa.width()) * self.product.depth
    }

    fn stage_row(
        &self,
        f: &mut Builder,
        isa: &dyn Isa,
        encoding: Encoding,
        [to, image, padding]: [&Expr; 3],
        top: &Expr,
    ) {
        let (Window { rows, columns, .. }, depth) = (self.window, self.product.depth);
        let ((before, inside), (runs, run)) = (self.window.inside(), self.window.runs());
        // The first input of a row, and the distance between its runs.
        let row = |tap: usize| {
            let y = top + tap * rows.dilation;
            let (is_inside, first) = (y.is_below(&rows.edges(f)[1]), image + y * Expr::index(rows.pitch));
            let pitch = f.bind("pitch", is_inside.select(Expr::index(columns.pitch), 0.into()));
            (f.bind("row", is_inside.select(first, padding.clone())), pitch)
        };
        // Lanes beyond the window's height meet zero weights, so they may hold anything.
        let used = rows.taps + (self.phases() - 1) * rows.stride;
        let mut sources: Vec<(Expr, Expr)> = (0..depth.min(used)).map(row).collect();
        sources.resize(depth, sources[0].clone());
        f.repeat("x", runs, |f, x| {
            let size = isa.interleave_width(self.product, image.element()).min(run);
            let interleave = |f: &mut Builder, index: Expr| {
                let sources: Vec<Expr> =
                    sources.iter().map(|(first, pitch)| first + (&x * pitch + &index)).collect();
                let to = to + ((&x + before) * self.pixel_length() + index * depth);
                isa.interleave(f, to, &sources, size, encoding.offset);
            };
            match runs > 1 && run <= MOST_UNROLLED_MOVES * size {
                true => block_starts(run, size).for_each(|index| interleave(f, index.into())),
                false => f.cover("i", run, size, interleave),
            }
        });
        let end = (before + inside) * self.pixel_length();
        encoding.pad(f, isa, to.clone(), before * self.pixel_length());
        encoding.pad(f, isa, to + end, self.row_length - end);
    }

    /// `origin` is the first input of the first sum; those of the next pixel are `pixel_pitch` further on.
    fn accumulate(
        &self,
        f: &mut Builder,
        isa: &dyn Isa,
        sums: &[Expr],
        origin: &Expr,
        pixel_pitch: usize,
        panel: &Expr,
    ) {
        let (product, columns) = (self.product, self.window.columns);
        let (vectors, vector_length) = (self.block.div_ceil(isa.width()), isa.width() * product.depth);
        let lane = if product.depth == 1 { product.weight } else { product.input };
        let twice = isa.element_products().filter(|_| isa.lanes(lane) == 2 * vector_length);
        let together = if twice.is_some() { 2 } else { 1 };
        let tap = |f: &mut Builder,
                   loaded: &mut HashMap<(Expr, usize), Expr>,
                   group: &Expr,
                   column: &Expr| {
            let offset = group * (self.group_rows() * self.row_length)
                + column * (columns.dilation * self.pixel_length());
            for vector in (0..vectors).step_by(together) {
                let count = together.min(vectors - vector);
                let at = ((group * columns.taps + column) * vectors + vector) * vector_length;
                let weights = isa.load(f, panel + at, count * vector_length, product.weight);
                let weights = f.bind("w", weights);
                for (pixel, sums) in sums.chunks(vectors).enumerate() {
                    // Neighbouring pixels' windows overlap, so most inputs are already in a register.
                    let x = loaded
                        .entry((origin + (&offset + (pixel * pixel_pitch + vector * vector_length)), count))
                        .or_insert_with_key(|(at, _)| {
                            let inputs = isa.load(f, at.clone(), count * vector_length, lane);
                            f.bind("x", inputs)
                        });
                    match twice.filter(|_| count == 2) {
                        Some(element_products) => {
                            element_products.dot_twice(f, [&sums[vector], &sums[vector + 1]], x, &weights)
                        }
                        None => isa.dot(f, product, &sums[vector], x.clone(), weights.clone()),
                    }
                }
            }
        };
        let row_of_taps = |f: &mut Builder, group: Expr| {
            if columns.taps * sums.len() > MOST_UNROLLED_DOTS {
                return f
                    .repeat("kx", columns.taps, |f, column| tap(f, &mut HashMap::new(), &group, &column));
            }
            let mut loaded = HashMap::new();
            (0..columns.taps).for_each(|column| tap(f, &mut loaded, &group, &column.into()));
        };
        if self.groups * columns.taps * sums.len() > MOST_UNROLLED_DOTS / 2 {
            f.repeat("ky", self.groups, row_of_taps);
        } else {
            (0..self.groups).for_each(|group| row_of_taps(f, group.into()));
        }
    }

    /// The weights in the order in which [`Staged::accumulate`] reads them.
    fn pack(&self, isa: &dyn Isa, weights: &Weights) -> Tensor {
        let (Window { rows, columns, .. }, channels, depth) =
            (self.window, self.channels, self.product.depth);
        let (slice, mut packed) = (self.fold * self.window.channels, Vec::new());
        let blocks = |first| block_starts(slice, self.block).map(move |start| first + start);
        let phases = |start| (0..self.phases()).map(move |phase| (start, phase * rows.stride));
        for (start, top) in block_starts(self.fold * channels, slice).flat_map(blocks).flat_map(phases) {
            for (group, column) in
                (0..self.groups).flat_map(|group| (0..columns.taps).map(move |column| (group, column)))
            {
                for lane in 0..self.block.next_multiple_of(isa.width()) {
                    let weight = |row: usize| match lane < self.block && (top..top + rows.taps).contains(&row)
                    {
                        true => weights.get((start + lane) % channels, (row - top) * columns.taps + column),
                        false => Number::Int(0),
                    };
                    packed.extend((group * depth..(group + 1) * depth).map(weight));
                }
            }
        }
        // They are few, so they are widened now, unless that would take them to the width of the sums.
        let is_short = self.product.weight != self.product.accumulator;
        let element = if is_short { self.product.weight } else { weights.element() };
        Tensor::from_numbers(TensorType::new(&[packed.len()], element), packed)
    }
}
