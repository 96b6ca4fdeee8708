//! Draws a graph that has been laid out. All lengths are in pixels, so it scrolls and never shrinks.

use super::grid::{Grid, Track};
use super::shapes::Shape;
use crate::report::html::{Element, element};
use crate::report::places;
use crate::report::words::{shortened, width};

const BOX_WIDTH: usize = 188;
const PADDING: usize = 7;
/// How many characters fit across a box.
const COLUMNS: usize = 26;
const LINE_HEIGHT: usize = 13;
const ROW_GAP: usize = 20;
const GUTTER_MARGIN: usize = 8;
const TRACK_PITCH: usize = 7;
/// Between the edges that enter one box.
const ENTRY_PITCH: usize = 14;
const ARROW: usize = 5;

struct Drawing<'a> {
    shapes: &'a [Shape<'a>],
    grid: &'a Grid,
    /// Of each column, and of one after the last.
    lefts: Vec<usize>,
    /// Of each row, and of one after the last.
    tops: Vec<usize>,
}

pub fn of(shapes: &[Shape], grid: &Grid) -> Element {
    let drawing = Drawing::new(shapes, grid);
    let [width, height] = [&drawing.lefts, &drawing.tops].map(|starts| starts[starts.len() - 1]);
    element("svg")
        .sized(width, height)
        .children((0..shapes.len()).flat_map(|node| drawing.edges(node)))
        .children((0..shapes.len()).map(|node| drawing.node(node)))
}

fn height(shape: &Shape) -> usize {
    (1 + shape.lines.len()) * LINE_HEIGHT + PADDING
}

impl<'a> Drawing<'a> {
    fn new(shapes: &'a [Shape], grid: &'a Grid) -> Self {
        let mut heights = vec![0; grid.cells.iter().map(|cell| cell.row + 1).max().unwrap_or(0)];
        for (shape, cell) in shapes.iter().zip(&grid.cells) {
            heights[cell.row] = heights[cell.row].max(height(shape));
        }
        let (mut lefts, mut tops) = (Vec::new(), vec![ROW_GAP / 2]);
        for tracks in &grid.gutters {
            let start = lefts.last().map_or(0, |left| left + BOX_WIDTH);
            lefts.push(start + 2 * GUTTER_MARGIN + tracks * TRACK_PITCH);
        }
        for (row, height) in heights.iter().enumerate() {
            tops.push(tops[row] + height + ROW_GAP);
        }
        Self { shapes, grid, lefts, tops }
    }

    fn node(&self, node: usize) -> Element {
        let (shape, cell) = (&self.shapes[node], self.grid.cells[node]);
        let baseline = |line: usize| (line + 1) * LINE_HEIGHT + 1;
        let place = shape
            .location
            .as_ref()
            .map(places::brief)
            .filter(|place| width(&shape.title) + width(place) < COLUMNS);
        let lines = shape.lines.iter().enumerate();
        element("g")
            .class(format!("node {}", shape.class))
            .with("transform", format!("translate({} {})", self.lefts[cell.column], self.tops[cell.row]))
            .with("data-node", node)
            .with("data-places", places::keys(&shape.location))
            .child(element("title").lines([&shape.title].into_iter().chain(&shape.details)))
            .child(
                element("rect")
                    .sized(BOX_WIDTH, height(shape))
                    .with("rx", if shape.node.is_some() { 3 } else { 9 }),
            )
            .child(element("text").class("op").at(PADDING, baseline(0)).text(&shape.title))
            .children(
                place.map(|place| {
                    element("text").class("place").at(BOX_WIDTH - PADDING, baseline(0)).text(place)
                }),
            )
            .children(lines.map(|(at, line)| {
                element("text").at(PADDING, baseline(at + 1)).text(shortened(line, COLUMNS))
            }))
    }

    /// Those that end at `node`. They enter it in the order in which they arrive from the left.
    fn edges(&self, node: usize) -> Vec<Element> {
        let mut sources = self.shapes[node].sources.clone();
        sources.sort_by_key(|&source| self.track(source, node).unwrap_or(self.middle(source)));
        let spread = ((sources.len().max(1) - 1) * ENTRY_PITCH).min(BOX_WIDTH - 2 * ENTRY_PITCH);
        let entry =
            |position: usize| self.middle(node) - spread / 2 + spread * position / (sources.len() - 1).max(1);
        sources
            .iter()
            .enumerate()
            .flat_map(|(position, &source)| self.edge(source, node, entry(position)))
            .collect()
    }

    fn edge(&self, source: usize, node: usize, entry: usize) -> Vec<Element> {
        let (from, to) = (self.grid.cells[source].row, self.grid.cells[node].row);
        let (x, bottom) = (self.middle(source), self.tops[from] + height(&self.shapes[source]));
        let tip = self.tops[to];
        // Edges turn only in the gaps between rows.
        let [first_gap, last_gap] = [from + 1, to].map(|row| self.tops[row] - ROW_GAP);
        let arrow = format!("V{tip}m-3 -{ARROW}l3 {ARROW}l3 -{ARROW}");
        let path = |class: &str, route: String| {
            let path = element("path").class(class).with("data-ends", format!("{source} {node}"));
            path.with("d", format!("M{x} {bottom}{route}{arrow}"))
        };
        match self.track(source, node) {
            Some(track) => {
                vec![path("edge", turn(x, track, first_gap + 5) + &turn(track, entry, last_gap + 11))]
            }
            None if from + 1 == to => vec![path("edge", turn(x, entry, last_gap + 8))],
            None => {
                let dots = format!("M{} {}h0M{entry} {}h0", x + ENTRY_PITCH, bottom + 3, tip - 3);
                vec![
                    path("edge far", format!("L{entry} {last_gap}")),
                    element("path").class("stubs").with("d", dots),
                ]
            }
        }
    }

    fn middle(&self, node: usize) -> usize {
        self.lefts[self.grid.cells[node].column] + BOX_WIDTH / 2
    }

    /// Where the edge runs down, if it is long and has a track.
    fn track(&self, source: usize, node: usize) -> Option<usize> {
        let is_long = self.grid.cells[source].row + 1 < self.grid.cells[node].row;
        let Track { gutter, index } = self.grid.tracks[source].filter(|_| is_long)?;
        Some(self.lefts[gutter] - GUTTER_MARGIN - TRACK_PITCH / 2 - index * TRACK_PITCH)
    }
}

/// Down to `y`, across from one `x` to the other, and down again, with round corners.
fn turn(from: usize, to: usize, y: usize) -> String {
    if from == to {
        return String::new();
    }
    let radius = (from.abs_diff(to) / 2).min(4) as isize;
    let side = if to > from { radius } else { -radius };
    format!(
        "V{}q0 {radius} {side} {radius}H{}q{side} 0 {side} {radius}",
        y as isize - radius,
        to as isize - side
    )
}
