//! Applies a kernel's formula to a tile of elements, and stores the results.

use tosaka_ir::Scalar;

use super::evaluator::{Evaluator, STORE_COST, Stream, root_for};
use super::tile::Tile;
use crate::backend::code::range::Range;
use crate::backend::code::{Builder, Expr, machine_type};
use crate::backend::formula::{Formula, Id, Step};
use crate::backend::kernels::Kernel;
use crate::backend::target::{Isa, Narrowing, Piece};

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

    /// The lanes in which it takes its sums.
    pub fn accumulator_lane(&self) -> Scalar {
        self.evaluator.formula.accumulator_lane()
    }

    pub fn streams_mut(&mut self) -> impl Iterator<Item = &mut Stream> {
        self.evaluator.streams.iter_mut().map(|(_, stream)| stream).chain([&mut self.output])
    }
}
