//! Applies a kernel's formula to a tile of elements, and stores the results.
//!
//! Elements are numbered as rows of channels. A vector holds neighbouring channels of one row.

use std::collections::HashMap;

use tosaka_ir::Scalar;

use super::{Kernel, lanes};
use crate::backend::code::{Builder, Expr, machine_type};
use crate::backend::formula::{Formula, Id, Range, Step};
use crate::backend::memory::{Access, View};
use crate::backend::target::{Isa, Narrowing, Piece};

/// The instructions that a vector takes after its last step.
const STORE_COST: usize = 2;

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

pub fn gcd(a: usize, b: usize) -> usize {
    if b == 0 { a } else { gcd(b, a % b) }
}

/// Whether vectors of `width` channels, out of rows of `channels`, are each contiguous or uniform in `view`.
pub fn suits_channels(view: &View, channels: usize, width: usize) -> bool {
    view.access.split(channels).is_some_and(|(_, within_row)| {
        let run = within_row.innermost();
        width == 1
            || (matches!(run.stride, 0 | 1) && (run.extent == channels || run.extent.is_multiple_of(width)))
    })
}

/// A view as the kernel's code addresses it.
#[derive(Clone)]
pub struct Stream {
    pub pointer: Expr,
    pub rows: Access,
    channels: Access,
}

impl Stream {
    pub fn new(pointer: Expr, view: &View, channels: usize) -> Self {
        let (rows, channels) =
            view.access.split(channels).expect("the plan gives kernels views that suit their rows");
        Self { pointer, rows, channels }
    }

    /// The address of each vector, row by row.
    pub fn addresses(&self, f: &mut Builder, tile: &Tile, width: usize) -> Vec<Expr> {
        let (rows, columns) =
            (tile.rows.offsets(f, &self.rows, 1), tile.channels.offsets(f, &self.channels, width));
        rows.iter().flat_map(|row| columns.iter().map(move |column| &self.pointer + (row + column))).collect()
    }
}

/// A formula together with the streams that it loads.
#[derive(Clone)]
pub struct Evaluator<'a> {
    pub isa: &'a dyn Isa,
    formula: &'a Formula,
    steps: Vec<Id>,
    pub streams: Vec<(Id, Stream)>,
}

impl<'a> Evaluator<'a> {
    pub fn new(f: &mut Builder, isa: &'a dyn Isa, formula: &'a Formula, root: Id, channels: usize) -> Self {
        Self::of_steps(f, isa, formula, root_for(isa, formula, root), channels)
    }

    fn of_steps(f: &mut Builder, isa: &'a dyn Isa, formula: &'a Formula, root: Id, channels: usize) -> Self {
        let steps = formula.needed(root);
        let stream = |&id: &Id| match formula.step(id) {
            Step::Load(view) => Some((id, Stream::new(f.input(view), view, channels))),
            _ => None,
        };
        Self { isa, formula, streams: steps.iter().filter_map(stream).collect(), steps }
    }

    /// Hands `each` the position of every vector in the tile, row by row, and its value.
    /// Values are computed only as they are asked for, which keeps few registers live.
    pub fn evaluate(
        &self,
        f: &mut Builder,
        tile: &Tile,
        sums: &[Expr],
        mut each: impl FnMut(&mut Builder, usize, Expr),
    ) {
        let width = self.isa.width();
        let counts: Vec<usize> = tile.channels.vectors(width).map(|(_, count)| count).collect();
        let addresses: HashMap<Id, (Vec<Expr>, bool)> = (self.streams.iter())
            .map(|(id, stream)| {
                (*id, (stream.addresses(f, tile, width), stream.channels.innermost().stride == 0))
            })
            .collect();
        // What is the same for several vectors, such as a channel's multiplier, is computed once.
        let mut computed: HashMap<(Id, Vec<Expr>), Expr> = HashMap::new();
        let mut values: Vec<Option<Expr>> = vec![None; self.formula.len()];
        for position in 0..tile.rows.count * counts.len() {
            for &id in &self.steps {
                let (step, lane) = (self.formula.step(id), self.formula.lane(id));
                let operands: Vec<Expr> = match step {
                    Step::Accumulator => vec![sums[position].clone()],
                    Step::Load(_) => vec![addresses[&id].0[position].clone()],
                    _ => step.operands().iter().flat_map(|operand| values[operand.index()].clone()).collect(),
                };
                let value = computed.entry((id, operands.clone())).or_insert_with(|| {
                    let value = match step {
                        Step::Accumulator => operands[0].clone(),
                        Step::Load(_) if addresses[&id].1 => self.isa.splat(operands[0].load().to(lane)),
                        Step::Load(_) => {
                            self.isa.load(f, operands[0].clone(), counts[position % counts.len()], lane)
                        }
                        _ => lanes::compute(f, self.isa, self.formula, id, &operands),
                    };
                    f.bind("v", value)
                });
                values[id.index()] = Some(value.clone());
            }
            let root = self.steps.last().and_then(|root| values[root.index()].clone());
            each(f, position, root.expect("a formula has a root"));
        }
    }

    /// Roughly how many instructions one vector takes.
    pub fn cost(&self) -> usize {
        STORE_COST + self.steps.last().map_or(0, |&root| self.formula.cost(root))
    }
}

pub fn root_for(isa: &dyn Isa, formula: &Formula, root: Id) -> Id {
    if isa.shortcuts().is_some() { formula.for_vectors(root) } else { root }
}

/// Splits off the last steps of `root` that a store to `element` can do, and gives the step before them.
fn split_narrowing(formula: &Formula, mut root: Id, element: Scalar) -> (Id, Narrowing) {
    let mut narrowing = Narrowing::default();
    if let (Step::ByteTable(table, value), Scalar::I8) = (formula.step(root), element) {
        (narrowing.table, root) = (Some(table.clone()), *value);
    }
    let (clamped, offset) = formula.split_offset(root);
    if let Step::Clamp(value, limits) = formula.step(clamped)
        && let limits = Range::new(limits.low + i128::from(offset), limits.high + i128::from(offset))
        && limits.fits(element)
        && (offset == 0 || (element.bytes() == 1 && offset.abs() < 1 << 14))
    {
        narrowing.is_short = formula.range(*value).magnitude() + i128::from(offset.abs()) < 1 << 15;
        (narrowing.offset, narrowing.clamp, root) =
            (offset, Some(limits.low as i64..=limits.high as i64), *value);
    }
    (root, narrowing)
}

/// The last step that is computed on whole lanes, and what a narrowing store then does.
fn ending(isa: &dyn Isa, kernel: &Kernel) -> (Id, Option<Narrowing>) {
    let (root, element) = (root_for(isa, &kernel.formula, kernel.root), machine_type(kernel.output.element));
    if element.bytes() >= 4 {
        return (root, None);
    }
    let (root, narrowing) = split_narrowing(&kernel.formula, root, element);
    (root, Some(narrowing))
}

#[derive(Clone)]
pub struct Epilogue<'a> {
    pub evaluator: Evaluator<'a>,
    pub output: Stream,
    /// The last steps, which a narrowing store does on packed lanes.
    narrowing: Option<Narrowing>,
}

impl<'a> Epilogue<'a> {
    pub fn new(f: &mut Builder, isa: &'a dyn Isa, kernel: &'a Kernel, channels: usize) -> Self {
        let output = Stream::new(f.output(&kernel.output), &kernel.output, channels);
        let (root, narrowing) = ending(isa, kernel);
        Self { evaluator: Evaluator::of_steps(f, isa, &kernel.formula, root, channels), output, narrowing }
    }

    /// Roughly how many instructions one vector takes.
    pub fn cost(isa: &dyn Isa, kernel: &Kernel) -> usize {
        let (root, narrowing) = ending(isa, kernel);
        // Wider registers hold more of a table.
        let has_table = isa.width() > 1 && narrowing.is_some_and(|narrowing| narrowing.table.is_some());
        STORE_COST + kernel.formula.cost(root) + if has_table { 80 / isa.width() } else { 0 }
    }

    /// `sums` are the accumulators of the tile's vectors, row by row.
    pub fn store(&self, f: &mut Builder, tile: &Tile, sums: &[Expr]) {
        let isa = self.evaluator.isa;
        let counts: Vec<usize> = tile.channels.vectors(isa.width()).map(|(_, count)| count).collect();
        let addresses = self.output.addresses(f, tile, isa.width());
        let batch =
            if self.narrowing.is_some() { isa.lanes(self.output.pointer.element()) / isa.width() } else { 1 };
        let mut pieces = Vec::new();
        self.evaluator.evaluate(f, tile, sums, |f, position, value| {
            pieces.push(Piece {
                pointer: addresses[position].clone(),
                count: counts[position % counts.len()],
                value,
            });
            if pieces.len() == batch || position + 1 == addresses.len() {
                match &self.narrowing {
                    Some(narrowing) => isa.store_narrowed(f, &pieces, narrowing),
                    None => isa.store(f, pieces[0].clone()),
                }
                pieces.clear();
            }
        });
    }

    pub fn streams_mut(&mut self) -> impl Iterator<Item = &mut Stream> {
        self.evaluator.streams.iter_mut().map(|(_, stream)| stream).chain([&mut self.output])
    }
}
