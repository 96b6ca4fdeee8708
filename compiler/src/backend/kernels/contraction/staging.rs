//! Copies a band of input rows to scratch memory in the form that dot products want: padded, so that no
//! tile tests for borders, and in the product's type.

use tosaka_ir::{Number, Scalar};

use crate::backend::code::{Binary, Builder, Expr, Stmt};
use crate::backend::kernels::common::step::combine;
use crate::backend::kernels::common::window::Window;
use crate::backend::target::{Isa, Piece, WordProducts};

/// Compilers make a short `memset` a string instruction, which takes as long to start as this many stores.
const MOST_PADDING_STORES: usize = 16;
/// Words, when inputs are staged.
const WIDENED_PER_ITERATION: usize = 4;
pub const WORD: usize = 4;

/// How stored values become staged ones.
#[derive(Clone, Copy)]
pub struct Encoding {
    pub element: Scalar,
    /// Added to every value.
    pub offset: i64,
    /// The staged form of the zero point, which is what padding holds.
    pub zero: i64,
}

impl Encoding {
    /// Values keep their zero point, and move only as far as they must to fit an unsigned type.
    pub fn nearest(stored: Scalar, zero_point: i64, element: Scalar) -> Self {
        let offset = if element.is_unsigned() { -stored.min_int() } else { 0 };
        Self { element, offset, zero: zero_point + offset }
    }

    /// Values lose their zero point, which `element` must have room for.
    pub fn centred(zero_point: i64, element: Scalar) -> Self {
        Self { element, offset: -zero_point, zero: 0 }
    }

    /// Writes `count` elements of padding.
    pub fn pad(&self, f: &mut Builder, isa: &dyn Isa, to: Expr, count: usize) {
        let (padding, lanes) = (Number::of(self.element, self.zero), isa.lanes(self.element));
        if lanes == 1 || count > MOST_PADDING_STORES * lanes {
            if lanes == 1 || f.budget().has_ample_memory() {
                return f.fill(to, padding, count);
            }
            return f.cover("i", count, lanes, |f, first| {
                let value = isa.constant(self.element, padding);
                isa.store(f, Piece { pointer: to + first, count: lanes, value });
            });
        }
        for first in (0..count).step_by(lanes) {
            let (pointer, value) =
                (&to + first.min(count.saturating_sub(lanes)), isa.constant(self.element, padding));
            isa.store(f, Piece { pointer, count: count.min(lanes), value });
        }
    }
}

/// Some rows of an image, counted from the top of its padding.
pub struct Rows {
    pub first: Expr,
    pub count: Expr,
    /// What `count` is known to reach.
    pub least: usize,
}

pub fn stage_rows(
    f: &mut Builder,
    isa: &dyn Isa,
    window: &Window,
    encoding: Encoding,
    [to, image]: [&Expr; 2],
    Rows { first, count, least }: Rows,
) {
    let Window { rows, columns, channels, .. } = *window;
    let (width, row_length) = (window.padded_width(), window.padded_width() * channels);
    let dense_pixels = columns.pitch == channels as i64;
    if dense_pixels && !rows.is_padded() && !columns.is_padded() && rows.pitch == row_length as i64 {
        let from = f.bind("from", image + &first * row_length);
        return convert(f, isa, encoding, [to, &from], count * row_length, least * row_length);
    }
    let ((before, inside), (runs, run)) = (window.inside(), window.runs());
    f.repeat("y", count, |f, index| {
        let (to, y) =
            (f.bind("to", to + &index * row_length), f.bind("y", rows.position(f, &first + &index)));
        let copy_row = |f: &mut Builder| {
            let from = f.bind("from", image + &y * Expr::index(rows.pitch));
            encoding.pad(f, isa, to.clone(), before * channels);
            f.repeat("x", runs, |f, x| {
                let pointers = [&to + (&x + before) * channels, &from + x * Expr::index(columns.pitch)];
                convert(f, isa, encoding, pointers.each_ref(), run.into(), run);
            });
            encoding.pad(f, isa, &to + (before + inside) * channels, (width - before - inside) * channels);
        };
        f.either(rows.contains(f, &y), copy_row, |f| encoding.pad(f, isa, to.clone(), row_length));
    });
}

/// Stages `count` contiguous elements; there are at least `least`.
pub fn convert(
    f: &mut Builder,
    isa: &dyn Isa,
    encoding: Encoding,
    [to, from]: [&Expr; 2],
    count: Expr,
    least: usize,
) {
    let Encoding { element, offset, .. } = encoding;
    // A microcontroller's `memcpy` does without vectors.
    if from.element() == element && offset == 0 && (f.budget().has_ample_memory() || isa.width() == 1) {
        return isa.copy(f, to.clone(), from.clone(), count);
    }
    let widens_words = (from.element(), element, offset) == (Scalar::I8, Scalar::I16, 0) && least >= WORD;
    if let Some(words) = isa.word_products().filter(|_| widens_words) {
        return widen(f, words, [to, from], count, least);
    }
    let size = isa.lanes(element).min(least);
    f.cover("i", count, size, |f, index| {
        let mut value = isa.load(f, from + &index, size, element);
        if offset != 0 {
            value = combine(isa, Binary::Add, value, isa.splat(Expr::of(element, offset)));
        }
        isa.store(f, Piece { pointer: to + index, count: size, value });
    });
}

/// Widens `count` bytes to 16 bits, a word at a time. There are at least `least`, which fill a word.
fn widen(f: &mut Builder, words: &dyn WordProducts, [to, from]: [&Expr; 2], count: Expr, least: usize) {
    let iteration = (least / WORD).min(WIDENED_PER_ITERATION) * WORD;
    f.cover("i", count, iteration, |f, index| {
        for first in (0..iteration).step_by(WORD).map(|first| &index + first) {
            let bytes = f.bind("v", (from + &first).load_unaligned(Scalar::I32));
            let [even, odd] = words.widen_bytes(bytes).map(|halves| f.bind("v", halves));
            for (half, value) in words.zip_halves(even, odd).into_iter().enumerate() {
                f.push(Stmt::StoreUnaligned { pointer: to + (&first + 2 * half), value });
            }
        }
    });
}
