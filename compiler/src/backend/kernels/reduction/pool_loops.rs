//! The loops of a pool. Channels are in lanes; if they are few or the window is large, whole rows of
//! pixels are.

use super::reducer::{Reducer, Taps, VECTORS, store_vectors};
use crate::backend::code::{Builder, Compare, Expr};
use crate::backend::kernels::Kernel;
use crate::backend::kernels::common::tile::{Span, Tile, even_span};
use crate::backend::kernels::common::window::{Axis, Window};
use crate::backend::kernels::movement::copy::{Level, copy};
use crate::backend::target::Isa;

/// From this many taps, windows that overlap are quicker to pool along one axis at a time.
const TAPS_FOR_TWO_PASSES: usize = 16;

/// Is given a tile, the taps whose total it needs, and the number of inputs in its windows.
type Finish<'a> = &'a dyn Fn(&mut Builder, &Tile, &Taps, &Expr);

pub struct Pooling<'a> {
    isa: &'a dyn Isa,
    window: Window,
    pub reducer: Reducer,
    input: Expr,
    by_rows: bool,
}

impl<'a> Pooling<'a> {
    pub fn new(f: &mut Builder, isa: &'a dyn Isa, kernel: &Kernel, window: Window, reducer: Reducer) -> Self {
        let (Window { rows, columns, channels, .. }, lanes) = (window, isa.lanes(reducer.lane));
        // Pooling whole rows computes a window at every input, and drops those between the strides.
        let is_thin = channels < isa.width() && channels * columns.stride <= (lanes / 2).max(isa.width());
        let is_large = columns.stride == 1
            && rows.taps * columns.taps >= TAPS_FOR_TWO_PASSES
            && rows.taps.min(columns.taps).min(columns.output) > 2;
        let by_rows = (is_thin || is_large)
            && !window.is_mostly_padding()
&& columns.pitch == channels as i64
            && columns.output * channels >= isa.width()
            // Windows side by side must have the same number of inputs to be averaged together.
            && (reducer.is_idempotent() || !columns.is_padded())
            && kernel.suits_rows(columns.output * channels, lanes);
        let input = f.input(&kernel.anchor.as_ref().expect("a pool is a core").operands[0].view);
        Self { isa, window, reducer, input, by_rows }
    }

    /// The number of elements in each of the rows by which tiles are numbered.
    pub fn row_length(&self) -> usize {
        self.window.channels * if self.by_rows { self.window.columns.output } else { 1 }
    }

    pub fn for_each_tile(&self, f: &mut Builder, finish: Finish) {
        let Window { images, rows, .. } = self.window;
        f.share("row", images.output * rows.output, |f, row| {
            let (image, y) = if images.output == 1 {
                (0.into(), row.clone())
            } else {
                (&row / rows.output, &row % rows.output)
            };
            let (top, height) = clip(f, &rows, &y);
            let first = f.bind(
                "first",
                &self.input + (image * Expr::index(images.pitch) + top * Expr::index(rows.pitch)),
            );
            if self.by_rows {
                self.whole_row(f, row, first, height, finish);
            } else {
                self.pixel_by_pixel(f, row, first, height, finish);
            }
        });
    }

    /// Windows that lie inside the image have a loop of their own, in which their size is a constant.
    fn pixel_by_pixel(&self, f: &mut Builder, row: Expr, first: Expr, height: Expr, finish: Finish) {
        let Window { rows, columns, channels, .. } = self.window;
        let pixel = |f: &mut Builder, x: Expr, left: Expr, [height, breadth]: [Expr; 2]| {
            let pixel = f.bind("pixel", &row * columns.output + x);
            let inputs = f.bind("count", &height * &breadth);
            self.cover(f, channels, |f, channels| {
                let taps = Taps {
                    corner: &first + (left * Expr::index(columns.pitch) + &channels.start),
                    sides: [(height, rows.pitch), (breadth, columns.pitch)],
                    count: channels.count,
                };
                finish(f, &Tile { rows: Span::one(pixel), channels }, &taps, &inputs);
            });
        };
        let start = columns.pad.div_ceil(columns.stride);
        let end =
            (columns.input + columns.pad + columns.stride).saturating_sub(columns.taps) / columns.stride;
        let inside = Expr::from(end.min(columns.output).saturating_sub(start));
        let inside = match inside.as_int() {
            Some(0) => inside,
            _ if rows.taps > rows.input => 0.into(),
            _ => f.bind("inside", height.compare(Compare::Equal, rows.taps).select(inside, 0.into())),
        };
        f.range("x", start, &inside + start, 1, |f, x| {
            pixel(f, x.clone(), x * columns.stride - columns.pad, [rows.taps.into(), columns.taps.into()]);
        });
        f.repeat("edge", Expr::from(columns.output) - &inside, |f, edge| {
            let x =
                f.bind("x", edge.compare(Compare::GreaterEqual, start).select(&edge + &inside, edge.clone()));
            let (left, breadth) = clip(f, &columns, &x);
            pixel(f, x, left, [height, breadth]);
        });
    }

    /// Pools down the columns into a padded line, then along it, and then drops what the stride skips.
    fn whole_row(&self, f: &mut Builder, row: Expr, first: Expr, height: Expr, finish: Finish) {
        let (Window { rows, columns, channels, .. }, reducer) = (self.window, self.reducer);
        let pass = |f: &mut Builder, to: &Expr, length: usize, from: &Expr, taps: Expr, pitch: i64| {
            self.cover(f, length, |f, Span { start, count, .. }| {
                let totals = reducer.over(f, self.isa, &Taps::in_line(from + &start, taps, pitch, count));
                store_vectors(f, self.isa, &(to + start), count, &totals);
            });
        };
        let (before, inside) = self.window.inside();
        let [padded, before, read] =
            [self.window.padded_width(), before, inside].map(|pixels| pixels * channels);
        let line = f.scratch("line", reducer.lane, padded);
        f.fill(line.clone(), reducer.identity, before);
        f.fill(&line + (before + read), reducer.identity, padded - before - read);
        pass(f, &(&line + before), read, &first, height.clone(), rows.pitch);

        let (totals, taps) = if columns.stride == 1 {
            (line, columns.taps)
        } else {
            let length = padded - (columns.taps - 1) * channels;
            let (all, kept) =
                (f.scratch("all", reducer.lane, length), f.scratch("kept", reducer.lane, self.row_length()));
            pass(f, &all, length, &line, columns.taps.into(), columns.pitch);
            let pixels = Level {
                extent: columns.output,
                to: columns.pitch,
                from: columns.pitch * columns.stride as i64,
            };
            copy(
                f,
                self.isa,
                [kept.clone(), all],
                &[pixels, Level { extent: channels, to: 1, from: 1 }][..channels.min(2)],
            );
            (kept, 1)
        };
        let inputs = f.bind("count", height * columns.taps);
        self.cover(f, self.row_length(), |f, channels| {
            let taps = Taps::in_line(totals + &channels.start, taps, columns.pitch, channels.count);
            finish(f, &Tile { rows: Span::one(row), channels }, &taps, &inputs);
        });
    }

    fn cover(&self, f: &mut Builder, length: usize, body: impl FnOnce(&mut Builder, Span)) {
        let lanes = self.isa.lanes(self.reducer.lane);
        let size = length.min(even_span(length.div_ceil(lanes), VECTORS) * lanes);
        f.cover("c", length, size, |f, start| body(f, Span::covering(start, size, length)));
    }
}

/// The first input that an output's window covers, and how many it covers.
fn clip(f: &mut Builder, axis: &Axis, output: &Expr) -> (Expr, Expr) {
    let start = f.bind("start", axis.position(f, output * axis.stride));
    if !axis.is_padded() {
        return (start, axis.taps.into());
    }
    let first = f.bind("first", start.max(0));
    (first.clone(), f.bind("count", (start + axis.taps).min(&axis.edges(f)[1]) - first))
}
