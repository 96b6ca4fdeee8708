//! Spans of indices, the tiles that they make, and covering a range with them.
//!
//! Elements are numbered as rows of channels. A vector holds neighbouring channels of one row.

use num_integer::gcd;

use crate::backend::code::{Builder, Expr};
use crate::backend::view::Access;

/// With this many spans for each task, it matters little that some task has one more.
const SPANS_PER_TASK: usize = 4;

/// `count` consecutive indices from `start`, which is a multiple of `alignment`.
#[derive(Clone)]
pub struct Span {
    pub start: Expr,
    pub count: usize,
    pub alignment: usize,
}

/// The elements that are in registers together.
#[derive(Clone)]
pub struct Tile {
    pub rows: Span,
    pub channels: Span,
}

impl Span {
    pub fn one(index: Expr) -> Self {
        Self { start: index, count: 1, alignment: 1 }
    }

    /// One of the spans with which [`Builder::cover`] covers `total`.
    pub fn covering(start: Expr, count: usize, total: usize) -> Self {
        Self { start, count, alignment: gcd(count, total) }
    }

    /// The first index and the length of each vector, counted from the span's start.
    pub fn vectors(&self, width: usize) -> impl Iterator<Item = (usize, usize)> + use<> {
        let count = self.count;
        (0..count).step_by(width).map(move |first| (first, width.min(count - first)))
    }

    /// The offsets of every `step`th index. They differ by constants if the span stays in one run of `access`.
    pub fn offsets(&self, f: &mut Builder, access: &Access, step: usize) -> Vec<Expr> {
        let run = access.innermost();
        let within_run = access.stride().is_some() || gcd(run.extent, self.alignment) >= self.count;
        let first = f.bind("at", access.offset(&self.start));
        let offset = |index: usize| match within_run || index == 0 {
            true => &first + Expr::index(index as i64 * run.stride),
            false => f.bind("at", access.offset(&(&self.start + index))),
        };
        (0..self.count).step_by(step).map(offset).collect()
    }
}

/// The size, up to `most`, of the fewest spans that cover `total` with the least overlap.
pub fn even_span(total: usize, most: usize) -> usize {
    total.div_ceil(total.div_ceil(most))
}

/// One loop of a nest in which all iterations are independent. The outermost that divides well is shared.
pub fn share_spans(
    f: &mut Builder,
    name: &'static str,
    total: usize,
    size: usize,
    body: impl FnOnce(&mut Builder, Expr),
) {
    let spans = total / size;
    if spans.is_multiple_of(f.parts()) || spans >= SPANS_PER_TASK * f.parts() {
        f.share_cover(name, total, size, body);
    } else {
        f.cover(name, total, size, body);
    }
}

/// The first channel of each block, as [`Builder::cover`] places them.
pub fn block_starts(channels: usize, block: usize) -> impl Iterator<Item = usize> {
    (0..channels).step_by(block).map(move |start| start.min(channels - block))
}

/// Which of the [`block_starts`] `channel` is.
pub fn block_index(channel: &Expr, block: usize) -> Expr {
    (channel + (block - 1)) / block
}
