//! The geometry of a window that slides over an image.

use tosaka_ir::Scalar;
use tosaka_ir::op::Conv;

use crate::backend::code::{Builder, Expr};
use crate::backend::kernels::Anchor;

/// Padding is worth staging for up to this many times the pixels of the input and the output, or in a small image.
const MOST_PADDING: usize = 16;
const SMALL_IMAGE: usize = 1 << 16;

/// How outputs along one axis relate to inputs: output `o`, tap `k` reads `o * stride + k * dilation - pad`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Axis {
    pub input: usize,
    pub output: usize,
    pub taps: usize,
    pub stride: usize,
    pub dilation: usize,
    pub pad: usize,
    /// Between neighbouring inputs in memory, in elements.
    pub pitch: i64,
    /// Whether `pad` and `input` are only known at run time. Rows can be so: see [`Anchor::edges`].
    pub is_clipped: bool,
}

impl Axis {
    /// An axis whose outputs each read the input at their own index.
    pub fn plain(extent: usize, pitch: i64) -> Self {
        Self {
            input: extent,
            output: extent,
            taps: 1,
            stride: 1,
            dilation: 1,
            pad: 0,
            pitch,
            is_clipped: false,
        }
    }

    /// How many inputs, padding included, `outputs` neighbouring outputs reach over.
    pub fn reach(&self, outputs: usize) -> usize {
        (outputs - 1) * self.stride + (self.taps - 1) * self.dilation + 1
    }

    /// Whether any window lies partly in the padding.
    pub fn is_padded(&self) -> bool {
        self.is_clipped || self.pad > 0 || self.reach(self.output) > self.input
    }

    /// The padding before the first input, and the number of inputs.
    pub fn edges(&self, f: &Builder) -> [Expr; 2] {
        if self.is_clipped { f.row_edges() } else { [self.pad.into(), self.input.into()] }
    }

    /// The input at `index`, which counts from the start of the padding.
    pub fn position(&self, f: &Builder, index: Expr) -> Expr {
        index - &self.edges(f)[0]
    }

    /// Whether `position` is an input and not padding.
    pub fn contains(&self, f: &Builder, position: &Expr) -> Expr {
        if self.is_padded() { position.is_below(&self.edges(f)[1]) } else { Expr::of(Scalar::Bool, 1) }
    }

    /// The most inputs that one window covers.
    pub fn most_inputs(&self) -> usize {
        self.taps.min(self.input)
    }

    /// The same axis, with the inputs that a single strided tap skips left out.
    fn compacted(self) -> Self {
        if self.taps == 1 && !self.is_padded() {
            Self::plain(self.output, self.pitch * self.stride as i64)
        } else {
            self
        }
    }

    fn is_plain(&self) -> bool {
        self.taps == 1 && self.stride == 1 && !self.is_padded()
    }
}

/// Images of rows of pixels of contiguous channels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Window {
    pub images: Axis,
    pub rows: Axis,
    pub columns: Axis,
    pub channels: usize,
}

impl Window {
    pub fn new(anchor: &Anchor, taps: &[usize], stride: &[usize], dilation: &[usize], pad: &[usize]) -> Self {
        let (input, output) = (&anchor.operands[0], &anchor.result.shape);
        let (shape, pitches) = (input.ty.dims::<4>(), input.strides::<4>());
        let axis = |axis: usize| Axis {
            input: shape[axis + 1],
            output: output[axis + 1],
            taps: taps[axis],
            stride: stride[axis],
            dilation: dilation[axis],
            pad: pad[2 * axis],
            pitch: pitches[axis + 1],
            is_clipped: axis == 0 && anchor.edges.is_some(),
        };
        Self {
            images: Axis::plain(shape[0], pitches[0]),
            rows: axis(0),
            columns: axis(1),
            channels: shape[3],
        }
    }

    /// A convolution's window, with as much as possible along the rows, since work is divided by rows.
    /// The order of its outputs and of its taps is unchanged.
    pub fn of_conv(anchor: &Anchor, conv: &Conv, taps: &[usize]) -> Self {
        let window = Self::new(anchor, taps, &conv.stride, &conv.dilation, &conv.pad);
        let Self { mut images, rows, columns, channels } = window;
        let (mut rows, mut columns) = (rows.compacted(), columns.compacted());
        let single = Axis::plain(1, channels as i64);
        if rows.is_plain() && rows.output == 1 {
            (rows, columns) = (columns, single);
        }
        let merged = |outer: Axis, inner: Axis| match (outer.output, inner.output) {
            _ if !outer.is_plain() || !inner.is_plain() => None,
            (_, 1) => Some(outer),
            (count, length) if count == 1 || outer.pitch == inner.pitch * length as i64 => {
                Some(Axis::plain(count * length, inner.pitch))
            }
            _ => None,
        };
        if let Some(pixels) = merged(rows, columns) {
            (rows, columns) = (pixels, single);
        }
        if let Some(stacked) = merged(images, rows) {
            (images, rows) = (single, stacked);
        }
        if columns.input == 1 {
            columns.pitch = channels as i64;
        }
        Self { images, rows, columns, channels }
    }

    /// The window that gives `pixels` neighbouring outputs at once.
    pub fn folded(mut self, pixels: usize) -> Self {
        let axis = if self.folds_rows() { &mut self.rows } else { &mut self.columns };
        if pixels > 1 {
            let (output, stride) = (axis.output / pixels, axis.stride * pixels);
            *axis = Axis { output, taps: axis.reach(pixels), stride, dilation: 1, ..*axis };
        }
        self
    }

    /// The axis that [`Window::folded`] changes. Its taps are the innermost.
    pub fn folding_axis(&self) -> Axis {
        if self.folds_rows() { self.rows } else { self.columns }
    }

    fn folds_rows(&self) -> bool {
        self.columns.output == 1 && self.columns.taps == 1
    }

    /// Whether each output has a pixel of a padded copy to itself.
    pub fn is_pointwise(&self) -> bool {
        [self.rows, self.columns].iter().all(|axis| axis.taps == 1 && axis.stride == 1)
    }

    /// Whether a padded copy of an image would dwarf it, as when windows reach far past both of its ends.
    pub fn is_mostly_padding(&self) -> bool {
        let Self { rows, columns, .. } = self;
        let pixels = rows.input * columns.input + rows.output * columns.output;
        rows.reach(rows.output).saturating_mul(self.padded_width()) > SMALL_IMAGE.max(MOST_PADDING * pixels)
    }

    /// The pixels in one row of input, padding included.
    pub fn padded_width(&self) -> usize {
        self.columns.reach(self.columns.output)
    }

    /// How many of a window's inputs are contiguous, in a padded copy of an image.
    pub fn staged_run(&self) -> usize {
        self.channels * if self.columns.dilation == 1 { self.columns.taps } else { 1 }
    }

    /// Of the [`Window::padded_width`], the pixels of padding before a row's inputs, and how many inputs follow.
    pub fn inside(&self) -> (usize, usize) {
        let before = self.columns.pad.min(self.padded_width());
        (before, self.columns.input.min(self.padded_width() - before))
    }

    /// How many contiguous runs those inputs make, and their length.
    pub fn runs(&self) -> (usize, usize) {
        let (_, inside) = self.inside();
        let is_dense = self.columns.pitch == self.channels as i64 && inside > 0;
        if is_dense { (1, inside * self.channels) } else { (inside, self.channels) }
    }
}
