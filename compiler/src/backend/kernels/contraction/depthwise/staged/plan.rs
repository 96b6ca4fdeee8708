//! Chooses the slices, bands and tiles of a staged depthwise convolution, and estimates its time.

use num_integer::gcd;
use tosaka_ir::Scalar;

use super::Staged;
use crate::backend::code::Budget;
use crate::backend::kernels::common::rates::Rates;
use crate::backend::kernels::common::window::Window;
use crate::backend::kernels::contraction::shape::Contraction;
use crate::backend::kernels::contraction::tiling::{Bands, TileShape};
use crate::backend::target::{Isa, Product};
use crate::backend::view::ALIGNMENT;

/// A band of this size stays in the first-level cache.
const BAND_BYTES: usize = 24 << 10;
/// Channels are staged in slices that take about this much for each pixel. Wider ones would crowd a few sets of the cache.
const SLICE_BYTES: usize = 256;

impl Staged {
    pub fn new(
        isa: &'static dyn Isa,
        budget: Budget,
        product: Product,
        shape: &Contraction,
        fold: usize,
    ) -> Self {
        let window = shape.window;
        let (all_channels, parts) = (window.channels, budget.parts);
        let is_sliced = budget.has_ample_memory() && fold == 1 && window.columns.output > 1;
        let window =
            if is_sliced { Window { channels: slice(isa, product, all_channels), ..window } } else { window };
        let Window { rows, columns, channels, .. } = window;
        let groups = rows.taps.div_ceil(product.depth);
        let spare_rows =
            if rows.dilation == 1 && columns.output > 1 { groups * product.depth - rows.taps } else { 0 };
        let steps = (rows.stride..=rows.stride + spare_rows).step_by(rows.stride);
        let step = (steps
            .filter(|&step| groups == 1 || (product.depth * rows.dilation).is_multiple_of(step))
            .last())
        .unwrap_or(gcd(rows.stride, product.depth * rows.dilation));
        let row_length = window.padded_width() * channels * product.depth;
        // Loads are of whole vectors, which must not pass the image's end.
        let is_in_place = (product.depth, product.input, step) == (1, shape.input, 1)
            && !(rows.is_padded() || columns.is_padded())
            && [rows.pitch, columns.pitch] == [row_length as i64, channels as i64]
            && channels.is_multiple_of(isa.width());
        let staged_rows = budget.band_bytes(BAND_BYTES) / (row_length * product.input.bytes());
        let halo = (groups - 1) * product.depth * rows.dilation / step;
        // Every band stages the halo again, so a band is worth a few times that even if it outgrows the cache.
        let wanted_rows = (staged_rows.saturating_sub(halo).max(2 * halo).max(1) * step / rows.stride).max(1);
        // Whole sets of phases waste no staging, but fair shares matter more.
        let phases = (step / rows.stride).clamp(1, rows.output);
        let unit = if parts == 1 || rows.output.is_multiple_of(phases * parts) { phases } else { 1 };
        let bands = Bands::new(rows.output, wanted_rows, unit, parts);

        let line = if columns.output == 1 { bands.least() } else { columns.output / fold };
        let (channels, vectors) = (fold * channels, (fold * channels).div_ceil(isa.width()));
        let shapes =
            (1..=vectors.min(4)).flat_map(|block| (1..=line.min(8)).map(move |pixels| (pixels, block)));
        let cost = |&(pixels, block): &(usize, usize)| {
            let (sums, dots) = (pixels * block, groups * columns.taps);
            let fresh =
                if fold > 1 || columns.output == 1 { columns.taps } else { columns.stride.min(columns.taps) };
            let loads = block * (dots + groups * ((pixels - 1) * fresh + columns.taps));
            let tile = sums * (2 * dots + 8) + sums.next_multiple_of(4) * 2 + loads + 8;
            // Such a tile has fetched the other half of each cache line in vain.
            let takes_half_lines = block < vectors && 2 * block * isa.lanes(Scalar::I8) == ALIGNMENT;
            line.div_ceil(pixels)
                * vectors.div_ceil(block)
                * (tile + if takes_half_lines { tile / 8 } else { 0 })
        };
        // With one row in a dot product, a tile has the most loads.
        let registers =
            product.timing.registers / if isa.loads_first() && product.depth == 1 { 2 } else { 1 };
        let (tile_pixels, block) = (shapes.filter(|(pixels, block)| pixels * block <= registers / 2 + 1))
            .min_by_key(cost)
            .expect("one pixel by one vector is always possible");
        Self {
            isa,
            product,
            window,
            channels: all_channels,
            groups,
            step,
            row_length,
            bands,
            block: channels.min(block * isa.width()),
            tile_pixels,
            fold,
            is_in_place,
            cost: cost(&(tile_pixels, block)) * all_channels.div_ceil(window.channels),
        }
    }

    pub fn tile(&self) -> TileShape {
        TileShape { rows: self.tile_pixels, channels: self.block }
    }

    /// `epilogue` is the cost of finishing one vector.
    pub fn estimate(&self, epilogue: usize, rates: Rates) -> f64 {
        let (Window { images, rows, columns, channels }, Product { timing, input, .. }) =
            (self.window, self.product);
        let (vectors, dots) = (self.block.div_ceil(self.isa.width()), self.groups * columns.taps);
        let (sums, inputs) = (
            self.tile_pixels * vectors,
            columns.reach(self.tile_pixels).min(self.tile_pixels * columns.taps),
        );
        let (products, loads) = ((sums * dots) as f64, (vectors * (dots + self.groups * inputs)) as f64);
        let summing = match rates.is_single_issue {
            true => 2.0 * products + loads,
            false => (products * timing.dot).max(loads * timing.load) + loads * timing.simple / 4.0,
        };
        let per_tile = summing + (sums * (epilogue + 1) + 8) as f64 * rates.instruction;
        let (lines, line) =
            if columns.output == 1 { (1, rows.output) } else { (rows.output, columns.output / self.fold) };
        let tiles = lines * line.div_ceil(self.tile_pixels) * (self.fold * channels).div_ceil(self.block);
        let staged_rows = self.bands.count() * self.band_rows();
        // Each vector is loaded, interleaved and stored.
        let staging = staged_rows * (4 * self.row_length.div_ceil(self.isa.lanes(input)) + 16);
        let waiting = rates.waiting_for(rows.input * columns.input * channels);
        (images.output * self.channels.div_ceil(channels)) as f64
            * (tiles as f64 * per_tile + staging as f64 * rates.instruction + waiting)
    }
}

/// The channels that are staged together: whole registers of them, with the least overlap at the end.
fn slice(isa: &dyn Isa, product: Product, channels: usize) -> usize {
    let (unit, best) = (isa.lanes(product.input), SLICE_BYTES / (product.depth * product.input.bytes()));
    let sizes = (best / 2..=best * 3 / 2).filter(|size| size.is_multiple_of(unit) && channels > best * 3 / 2);
    sizes.min_by_key(|&size| (channels.next_multiple_of(size), size.abs_diff(best))).unwrap_or(channels)
}
