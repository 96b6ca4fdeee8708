//! Draws the bytes in use, and under them every buffer by its offset, against time.
//!
//! Heights are in pixels and widths in percent, so the picture fills any window and its text keeps its size.

use std::ops::Range;

use super::timeline::Timeline;
use super::{Named, Peak};
use crate::backend::{Footprint, Piece};
use crate::report::html::{Element, element};
use crate::report::words::{counted, rounded_bytes, width};
use crate::report::{Subject, kernels};

const LIVE: Range<f64> = 26.0..96.0;
const BUFFERS: Range<f64> = 120.0..520.0;
const TICKS_BASELINE: f64 = BUFFERS.end + 15.0;
const BARS: Range<f64> = TICKS_BASELINE + 7.0..TICKS_BASELINE + 22.0;
const AXIS_WIDTH: f64 = 84.0;

/// The style sheet keeps the picture at least this wide. The script shows more labels where it is wider.
const LEAST_WIDTH: f64 = 640.0;
const CHARACTER_WIDTH: f64 = 6.7;
const LINE_HEIGHT: f64 = 13.0;
const MOST_OFFSET_TICKS: usize = 8;
const MOST_KERNEL_TICKS: usize = 500;

struct Picture {
    timeline: Timeline,
    arena_bytes: usize,
}

pub fn of(subject: &Subject, buffers: &[Named], live: &[usize], peak: &Peak) -> Element {
    let picture = Picture {
        timeline: Timeline::of(&subject.compiled.arena),
        arena_bytes: subject.compiled.arena_bytes,
    };
    let bars = picture.bars(subject);
    let height = if bars.is_empty() { BARS.start } else { BARS.end + 2.0 };
    let stretched = element("svg")
        .with("viewBox", format!("0 0 100 {height}"))
        .with("preserveAspectRatio", "none")
        .child(picture.grid())
        .child(picture.live(live))
        .children(buffers.iter().map(|buffer| picture.buffer(buffer)));
    let plot = element("svg")
        .with("id", "plot")
        .with("role", "img")
        .with("aria-label", "The arena's buffers by offset and time")
        .sized("100%", height)
        .child(stretched)
        .children(buffers.iter().flat_map(|buffer| picture.labels(buffer)))
        .children(picture.kernel_ticks())
        .children(bars)
        .child(picture.peak(peak));
    let axis = element("svg").class("axis").sized(AXIS_WIDTH, height).children(picture.axis());
    element("div").class("picture").child(axis).child(element("div").class("scroll").child(plot))
}

impl Picture {
    fn y(&self, band: Range<f64>, bytes: usize) -> f64 {
        let y = band.end - (band.end - band.start) * bytes as f64 / self.arena_bytes as f64;
        (y * 100.0).round() / 100.0
    }

    /// Round offsets, but none so near the arena's end that their labels would meet.
    fn offset_ticks(&self) -> impl Iterator<Item = usize> {
        let step = self.arena_bytes.div_ceil(MOST_OFFSET_TICKS).next_power_of_two();
        let round = (0..self.arena_bytes).step_by(step);
        round
            .filter(|&offset| self.y(BUFFERS, offset) > BUFFERS.start + LINE_HEIGHT)
            .chain([self.arena_bytes])
    }

    fn axis(&self) -> Vec<Element> {
        let label = |y: f64, text: String| element("text").at(AXIS_WIDTH - 6.0, y + 4.0).text(text);
        let title = |band: Range<f64>, text: &str| {
            let rotation = format!("translate(10 {}) rotate(-90)", band.start.midpoint(band.end));
            element("text").class("title").with("transform", rotation).text(text)
        };
        let offsets = self.offset_ticks().map(|offset| label(self.y(BUFFERS, offset), rounded_bytes(offset)));
        let ends = [0, self.arena_bytes].map(|bytes| label(self.y(LIVE, bytes), rounded_bytes(bytes)));
        let titles =
            [title(LIVE, "in use"), title(BUFFERS, "offset"), label(TICKS_BASELINE - 4.0, "kernel".into())];
        offsets.chain(ends).chain(titles).collect()
    }

    fn grid(&self) -> Element {
        let heights = self.offset_ticks().map(|offset| self.y(BUFFERS, offset)).chain([LIVE.start, LIVE.end]);
        element("path").class("grid").with("d", heights.map(|y| format!("M0 {y}H100")).collect::<String>())
    }

    fn live(&self, live: &[usize]) -> Element {
        let (mut path, mut step) = (format!("M0 {}", LIVE.end), 0);
        for level in live.chunk_by(|one, next| one == next) {
            path += &format!(
                "V{}H{:.3}",
                self.y(LIVE, level[0]),
                self.timeline.span(step, step + level.len() - 1).end
            );
            step += level.len();
        }
        element("path").class("live").with("d", format!("{path}V{}Z", LIVE.end))
    }

    /// Up the pieces' left sides, and down their right.
    fn buffer(&self, named: &Named) -> Element {
        let mut path = String::new();
        let is_joined = |lower: &Piece, upper: &Piece| lower.span.end == upper.span.start;
        for pieces in named.buffer.pieces.chunk_by(is_joined) {
            let time = |piece: &Piece| self.timeline.span(piece.first, piece.last);
            path += &format!("M{:.3} {}", time(&pieces[0]).start, self.y(BUFFERS, pieces[0].span.start));
            for piece in pieces {
                path += &format!("H{:.3}V{}", time(piece).start, self.y(BUFFERS, piece.span.end));
            }
            for piece in pieces.iter().rev() {
                path += &format!("H{:.3}V{}", time(piece).end, self.y(BUFFERS, piece.span.start));
            }
            path.push('Z');
        }
        let title = element("title").lines([named.title.clone()].into_iter().chain(named.details()));
        named.linked(element("path").class(format!("buffer {}", named.kind))).with("d", path).child(title)
    }

    /// The title and the size where there is room, or else just the end of the title.
    fn labels(&self, named: &Named) -> Option<Element> {
        let (time, heights) = self.label_box(&named.buffer.pieces)?;
        let (middle, size) = (heights.start.midpoint(heights.end), rounded_bytes(named.buffer.bytes));
        let brief = named.title.split(' ').find(|word| word.starts_with('#'));
        let labels = element("g").class("label");
        if heights.end - heights.start < 2.0 * LINE_HEIGHT + 2.0 {
            return Some(labels.child(fitted(&time, middle + 4.0, &named.title, brief)));
        }
        Some(labels.child(fitted(&time, middle - 2.0, &named.title, brief)).child(fitted(
            &time,
            middle + 11.0,
            &size,
            None,
        )))
    }

    /// The largest rectangle inside the pieces that is as high as a line of text.
    fn label_box(&self, pieces: &[Piece]) -> Option<(Range<f64>, Range<f64>)> {
        let (mut best, mut most) = (None, 0.0);
        for (index, lowest) in pieces.iter().enumerate() {
            let (mut first, mut last, mut end) = (lowest.first, lowest.last, lowest.span.start);
            for piece in &pieces[index..] {
                (first, last) = (first.max(piece.first), last.min(piece.last));
                if first > last || piece.span.start != end {
                    break;
                }
                end = piece.span.end;
                let (time, heights) = (
                    self.timeline.span(first, last),
                    self.y(BUFFERS, end)..self.y(BUFFERS, lowest.span.start),
                );
                let area = (time.end - time.start) * (heights.end - heights.start);
                if heights.end - heights.start >= LINE_HEIGHT && area > most {
                    (best, most) = (Some((time, heights)), area);
                }
            }
        }
        best
    }

    /// Rounder numbers claim more room, so they are the last to be hidden.
    fn kernel_ticks(&self) -> impl Iterator<Item = Element> {
        let columns = &self.timeline.columns;
        let strides = (0..8).flat_map(|power| [1, 5].map(|digit| digit * 10_usize.pow(power)));
        let strides: Vec<usize> =
            strides.filter(|stride| columns.len() / stride <= MOST_KERNEL_TICKS).collect();
        let digits = columns.len().to_string().len() as f64;
        columns.iter().enumerate().filter_map(move |(kernel, column)| {
            let stride = *strides.iter().rfind(|&&stride| kernel.is_multiple_of(stride))? as f64;
            let least = (digits + 1.5) * CHARACTER_WIDTH * 100.0 / ((column.end - column.start) * stride);
            Some(
                text_from(least, column.start.midpoint(column.end), TICKS_BASELINE)
                    .class("tick")
                    .text(kernel),
            )
        })
    }

    /// Under the kernels of each loop, branch and call group that runs by bands.
    fn bars(&self, subject: &Subject) -> Vec<Element> {
        let together = |one: &Footprint, next: &Footprint| {
            one.call_group == next.call_group || (one.within.is_some() && one.within == next.within)
        };
        let (mut bars, mut first) = (Vec::new(), 0);
        for group in subject.compiled.arena.footprints.chunk_by(together) {
            let is_banded = subject.compiled.kernels[first].bands > 1 || group.len() > 1;
            if let Some(title) = group[0].within.map(kernels::control_name).or(is_banded.then_some("bands")) {
                let time =
                    self.timeline.columns[first].start..self.timeline.columns[first + group.len() - 1].end;
                let bar = element("rect")
                    .at(percent(time.start), BARS.start)
                    .sized(percent(time.end - time.start), BARS.end - BARS.start);
                bars.push(element("g").class("span").child(bar).child(fitted(
                    &time,
                    BARS.end - 4.0,
                    title,
                    None,
                )));
            }
            first += group.len();
        }
        bars
    }

    fn peak(&self, peak: &Peak) -> Element {
        let time = self.timeline.span(peak.step, peak.step);
        let middle = time.start.midpoint(time.end);
        let (anchor, shift) = if middle < 50.0 { ("start", 6) } else { ("end", -6) };
        let x = percent(middle);
        let line = element("line").with("x1", &x).with("x2", &x).with("y1", 4).with("y2", BUFFERS.end);
        let dot = element("circle").with("cx", &x).with("cy", self.y(LIVE, peak.bytes)).with("r", 4);
        let text = element("text").at(&x, 15).with("dx", shift).with("text-anchor", anchor);
        let text = text.text(format!("peak: {} at {}", counted(peak.bytes, "byte"), peak.place));
        element("g").class("peak").children([line, dot, text])
    }
}

/// `text` in the middle of `time` if the picture is wide enough for it, or else `brief` if it is for that.
fn fitted(time: &Range<f64>, baseline: f64, text: &str, brief: Option<&str>) -> Element {
    let least = |text: &str| (width(text) as f64 * CHARACTER_WIDTH + 4.0) * 100.0 / (time.end - time.start);
    let middle = time.start.midpoint(time.end);
    let brief = brief.map(|brief| text_within(least(brief)..least(text), middle, baseline).text(brief));
    element("g").child(text_from(least(text), middle, baseline).text(text)).children(brief)
}

fn text_from(least_width: f64, x: f64, y: f64) -> Element {
    text_within(least_width..f64::INFINITY, x, y)
}

/// Text that shows while the picture has one of these `widths`.
fn text_within(widths: Range<f64>, x: f64, y: f64) -> Element {
    element("text")
        .at(percent(x), format!("{y:.1}"))
        .with("data-from", widths.start.ceil())
        .with_some("data-below", widths.end.is_finite().then(|| widths.end.ceil()))
        .with_some("visibility", (!widths.contains(&LEAST_WIDTH)).then_some("hidden"))
}

fn percent(x: f64) -> String {
    format!("{x:.3}%")
}
