//! Computes a formula on the vectors of a tile, from the views that it loads.

use std::collections::HashMap;

use super::step;
use super::tile::Tile;
use crate::backend::code::{Binary, Binding, Builder, Expr};
use crate::backend::formula::{Formula, Id, Step};
use crate::backend::target::Isa;
use crate::backend::view::{Access, View};

/// The instructions that a vector takes after its last step.
pub const STORE_COST: usize = 2;

/// A CPU does not look far enough ahead to overlap formulas of so many instructions, so they are written for several
/// vectors side by side.
const LONG_FORMULA: usize = 20;
const SIDE_BY_SIDE: usize = 4;

/// A formula together with the streams that it loads.
#[derive(Clone)]
pub struct Evaluator<'a> {
    pub isa: &'a dyn Isa,
    pub(super) formula: &'a Formula,
    steps: Vec<Id>,
    pub streams: Vec<(Id, Stream)>,
}

impl<'a> Evaluator<'a> {
    pub fn new(f: &mut Builder, isa: &'a dyn Isa, formula: &'a Formula, root: Id, channels: usize) -> Self {
        Self::of_steps(f, isa, formula, root_for(isa, formula, root), channels)
    }

    /// For exactly the steps of `root`, where [`Evaluator::new`] takes the shorter ones that `isa` allows.
    pub fn of_steps(
        f: &mut Builder,
        isa: &'a dyn Isa,
        formula: &'a Formula,
        root: Id,
        channels: usize,
    ) -> Self {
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
        let positions: Vec<usize> = (0..tile.rows.count * counts.len()).collect();
        let is_long = width > 1 && !self.isa.is_single_issue() && self.cost() >= LONG_FORMULA;
        for batch in positions.chunks(if is_long { SIDE_BY_SIDE } else { 1 }) {
            let mut values: Vec<Vec<Option<Expr>>> = vec![vec![None; self.formula.len()]; batch.len()];
            for (&id, &position) in
                self.steps.iter().flat_map(|id| batch.iter().map(move |position| (id, position)))
            {
                let values = &mut values[position - batch[0]];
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
                        _ => step::compute(f, self.isa, self.formula, id, &operands),
                    };
                    match step {
                        _ if !lane.is_float() => f.bind("v", value),
                        Step::Binary(Binary::Mul, ..) => f.bind_float("v", value, Binding::RoundedProduct),
                        _ => f.bind_float("v", value, Binding::Rounded),
                    }
                });
                values[id.index()] = Some(value.clone());
            }
            for (&position, values) in batch.iter().zip(values) {
                let root = self.steps.last().and_then(|root| values[root.index()].clone());
                each(f, position, root.expect("a formula has a root"));
            }
        }
    }

    /// Roughly how many instructions one vector takes.
    pub fn cost(&self) -> usize {
        STORE_COST + self.steps.last().map_or(0, |&root| self.formula.cost(root))
    }
}

/// The step that `isa` computes in place of `root`.
pub fn root_for(isa: &dyn Isa, formula: &Formula, root: Id) -> Id {
    if isa.shortcuts().is_some() { formula.for_vectors(root) } else { root }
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
