//! The left side of a matrix product, and the ways in which it can lie in memory for tiles to read.

use tosaka_ir::Scalar;

use super::microkernel::microkernel;
use super::staging::{Encoding, Rows, stage_rows};
use crate::backend::code::{Budget, Builder, Expr, machine_type};
use crate::backend::kernels::common::rates::Rates;
use crate::backend::kernels::common::window::Window;
use crate::backend::target::{DotForm, Isa, Piece, Product};
use crate::backend::view::{Access, StridedDim};

/// Strips are copied in vectors, or in whole words if they are narrower than one.
const VECTOR_BYTES: usize = 16;
const WORD_BYTES: usize = 4;
/// To find a row, test it against the edges and pad it.
const ROW_INSTRUCTIONS: usize = 20;

pub struct Inputs {
    pub window: Window,
    pub stored: Scalar,
    pub encoding: Encoding,
    /// Whether some must be [set apart](super::outliers) after they are staged.
    pub has_outliers: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum InputLayout {
    /// The image itself.
    InPlace,
    /// A band of rows in scratch memory.
    Staged,
    /// A band, cut into one strip for each column of outputs. A strip is as wide as the window, so all of a
    /// window's inputs are contiguous, and fill vectors however few channels they have.
    Strips,
}

/// The memory that a staged layout takes.
#[derive(Default)]
pub struct Scratch {
    band: Option<Expr>,
    /// One padded row, on its way to the strips.
    line: Option<Expr>,
}

impl Inputs {
    /// The best layout for a product with so many output channels.
    pub fn layout(&self, budget: Budget, product: Product, channels: usize) -> InputLayout {
        let Window { rows, columns, .. } = self.window;
        // Inputs are read in place if staging would change nothing, and no read can pass their end.
        let is_ready = machine_type(self.stored) == machine_type(self.encoding.element)
            && self.encoding.offset == 0
            && !self.has_outliers
            && !rows.is_padded()
            && !columns.is_padded()
            && microkernel(product).overread(product, self.runs(InputLayout::InPlace).1) == 0;
        // Scattered pixels would crowd a few sets of a cache.
        let is_close = !budget.has_ample_memory()
            || self.pitches(InputLayout::InPlace, 1) == self.pitches(InputLayout::Staged, 1);
        let plain = if is_ready && is_close { InputLayout::InPlace } else { InputLayout::Staged };

        // Only dot products across a vector are long enough to be wasted on a window's row.
        let may_cut = product.form == DotForm::Across && budget.band_bytes(1) > 0 && columns.dilation == 1;
        // For each pixel, in instructions. A dot product takes two with its loads.
        let summing = |layout| 2 * channels * self.steps(layout, product);
        let cutting = rows.stride * self.cutting_instructions();
        if may_cut && summing(InputLayout::Strips) + cutting < summing(plain) {
            InputLayout::Strips
        } else {
            plain
        }
    }

    /// Of one image that is cut into so many bands. Each band stages the rows that it shares with the next again.
    pub fn staging_cycles(&self, layout: InputLayout, isa: &dyn Isa, bands: usize, rates: Rates) -> f64 {
        let (Window { rows, columns, channels, .. }, element) = (self.window, self.encoding.element);
        let staged_rows = rows.output * rows.stride + bands * rows.reach(1).saturating_sub(rows.stride);
        let length = self.row_length(InputLayout::Staged);
        let moves = match isa.lanes(element) {
            1 if machine_type(self.stored) == machine_type(element) => length * element.bytes() / 2,
            1 => 2 * length,
            lanes => 3 * length.div_ceil(lanes),
        };
        let is_one_run = !rows.is_padded() && !columns.is_padded() && rows.pitch == length as i64;
        let runs = if columns.pitch == channels as i64 { usize::from(!is_one_run) } else { columns.input };
        let per_row = match layout {
            InputLayout::InPlace => return rates.waiting_for(staged_rows * length * element.bytes()),
            InputLayout::Staged => moves + runs * ROW_INSTRUCTIONS,
            InputLayout::Strips => {
                moves + runs * ROW_INSTRUCTIONS + columns.output * self.cutting_instructions()
            }
        };
        (staged_rows * per_row) as f64 * rates.instruction
            + rates.waiting_for(staged_rows * length * self.stored.bytes())
    }

    /// From a window's first input to the start of each of its contiguous runs, and their length.
    pub fn runs(&self, layout: InputLayout) -> (Access, usize) {
        let Window { rows, columns, channels, .. } = self.window;
        let column_pitch = if layout == InputLayout::InPlace { columns.pitch } else { channels as i64 };
        let taps = Access::new([
            StridedDim::new(rows.taps, rows.dilation as i64 * self.pitches(layout, 1)[0]),
            StridedDim::new(columns.taps, columns.dilation as i64 * column_pitch),
            StridedDim::new(channels, 1),
        ]);
        let length = if taps.innermost().stride == 1 { taps.innermost().extent } else { 1 };
        (taps.split(length).expect("the innermost digit splits off").0, length)
    }

    /// Dot products into each sum.
    pub fn steps(&self, layout: InputLayout, product: Product) -> usize {
        let (runs, length) = self.runs(layout);
        runs.count() * length.div_ceil(product.depth)
    }

    /// Between rows of inputs, and between the windows of neighbouring pixels, in a band of so many outputs.
    pub fn pitches(&self, layout: InputLayout, band: usize) -> [i64; 2] {
        let Window { rows, columns, channels, .. } = self.window;
        match layout {
            InputLayout::InPlace => [rows.pitch, columns.stride as i64 * columns.pitch],
            InputLayout::Staged => {
                [self.row_length(layout), columns.stride * channels].map(|pitch| pitch as i64)
            }
            InputLayout::Strips => [self.strip_width(), self.strip_length(band)].map(|pitch| pitch as i64),
        }
    }

    /// The elements that one row of inputs takes.
    pub fn row_length(&self, layout: InputLayout) -> usize {
        match layout {
            InputLayout::Strips => self.window.columns.output * self.strip_width(),
            _ => self.window.padded_width() * self.window.channels,
        }
    }

    /// Scratch memory for a band of so many outputs, and `slack` elements after it.
    pub fn scratch(&self, f: &mut Builder, layout: InputLayout, slack: usize, band: usize) -> Scratch {
        let length = match layout {
            InputLayout::InPlace => return Scratch::default(),
            InputLayout::Staged => self.window.rows.reach(band) * self.row_length(layout),
            InputLayout::Strips => self.window.columns.output * self.strip_length(band),
        };
        let band = Some(f.scratch("staged", self.encoding.element, length + slack));
        let line_length = self.row_length(InputLayout::Staged) + WORD_BYTES;
        Scratch {
            band,
            line: (layout == InputLayout::Strips)
                .then(|| f.scratch("line", self.encoding.element, line_length)),
        }
    }

    /// Makes `rows` of `image` ready for a band of up to `band` outputs, and gives its first input.
    pub fn stage(
        &self,
        f: &mut Builder,
        isa: &dyn Isa,
        (scratch, band): (&Scratch, usize),
        image: &Expr,
        rows: Rows,
    ) -> Expr {
        let Self { window, encoding, .. } = self;
        let Some(staged) = &scratch.band else {
            return f.bind("band", image + rows.first * Expr::index(window.rows.pitch));
        };
        let Some(line) = &scratch.line else {
            stage_rows(f, isa, window, *encoding, [staged, image], rows);
            return staged.clone();
        };
        f.repeat("y", rows.count, |f, y| {
            let row = Rows { first: &rows.first + &y, count: 1.into(), least: 1 };
            stage_rows(f, isa, window, *encoding, [line, image], row);
            // What a copy writes past the strip's width, the next row overwrites.
            f.repeat("x", window.columns.output, |f, x| {
                let to = staged + (&x * self.strip_length(band) + y * self.strip_width());
                let from = line + x * (window.columns.stride * window.channels);
                self.copy_strip(f, isa, [to, from]);
            });
        });
        staged.clone()
    }

    /// A `memcpy` of more than a few words would be a call.
    fn copy_strip(&self, f: &mut Builder, isa: &dyn Isa, [to, from]: [Expr; 2]) {
        let (element, width) = (self.encoding.element, self.copied_width());
        let lanes = VECTOR_BYTES / element.bytes();
        if width < lanes {
            return f.copy(to, from, width);
        }
        for first in (0..width).step_by(lanes).map(|first| first.min(width - lanes)) {
            let value = isa.load(f, &from + first, lanes, element);
            isa.store(f, Piece { pointer: &to + first, count: lanes, value });
        }
    }

    /// To copy one row of one strip.
    fn cutting_instructions(&self) -> usize {
        let bytes = self.strip_words() * WORD_BYTES;
        2 * if bytes < VECTOR_BYTES { self.strip_words() } else { bytes.div_ceil(VECTOR_BYTES) } + 4
    }

    fn strip_width(&self) -> usize {
        self.window.columns.taps * self.window.channels
    }

    fn strip_words(&self) -> usize {
        (self.strip_width() * self.encoding.element.bytes()).div_ceil(WORD_BYTES)
    }

    fn copied_width(&self) -> usize {
        self.strip_words() * WORD_BYTES / self.encoding.element.bytes()
    }

    fn strip_length(&self, band: usize) -> usize {
        (self.window.rows.reach(band) - 1) * self.strip_width() + self.copied_width()
    }
}
