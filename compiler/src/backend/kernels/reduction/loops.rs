//! The loops of a reduction. Results are always in lanes: along the last axis, each row is reduced to one
//! vector, and the vectors of a block of rows are then folded together.

use num_integer::gcd;
use tosaka_ir::{Op, Scalar, Tensor, TensorType};

use super::reducer::{Reducer, VECTORS};
use crate::backend::code::{Binary, Builder, Compare, Expr};
use crate::backend::formula::{Formula, Id};
use crate::backend::kernels::common::evaluator::Evaluator;
use crate::backend::kernels::common::step::combine;
use crate::backend::kernels::common::tile::{Span, Tile, even_span, share_spans};
use crate::backend::target::{Isa, Piece};

/// Past this many instructions a loop's own overhead no longer shows.
const UNROLLED_COST: usize = 16;

/// A reduction's input as three axes, of which the middle one is reduced.
#[derive(Clone, Copy)]
pub struct Extents {
    pub outer: usize,
    pub length: usize,
    pub inner: usize,
}

/// `count` neighbouring results: of the channels of one slab, or else of slabs that have one channel each.
pub struct Block {
    pub slab: Expr,
    pub channel: Expr,
    pub count: usize,
}

/// A vector on its way into a total.
pub struct Element {
    pub value: Expr,
    /// Along the reduced axis.
    pub index: Expr,
    /// What an earlier walk gave for the same result.
    pub earlier: Option<Expr>,
}

pub struct Walk<'a> {
    evaluator: Evaluator<'a>,
    extents: Extents,
}

impl Extents {
    pub fn of(op: &Op, shape: &[usize]) -> Self {
        let axis = *axis(&mut op.clone());
        Self {
            outer: shape[..axis].iter().product(),
            length: shape[axis],
            inner: shape[axis + 1..].iter().product(),
        }
    }

    /// `op`, and the shape of its input, such that it has these extents.
    pub fn apply(self, op: &Op) -> (Op, [usize; 3]) {
        let mut op = op.clone();
        *axis(&mut op) = 1;
        (op, [self.outer, self.length, self.inner])
    }

    /// The single reduction that does `first` and then this one, if their axes are neighbours.
    pub fn after(self, first: Self) -> Option<Self> {
        (self.outer == first.outer || self.inner == first.inner)
            .then_some(Self { length: self.length * first.length, ..self })
    }

    /// How many elements the kernel takes as one row.
    pub fn row_length(self) -> usize {
        if self.inner == 1 { self.length } else { self.inner }
    }

    /// Covers the results with blocks of at most `size`.
    pub fn for_each_block(self, f: &mut Builder, size: usize, body: impl FnOnce(&mut Builder, &Block)) {
        if self.inner == 1 {
            let count = even_span(self.outer, size);
            return share_spans(f, "rows", self.outer, count, |f, slab| {
                body(f, &Block { slab, channel: 0.into(), count })
            });
        }
        let count = size.min(self.inner);
        share_spans(f, "n", self.outer, 1, |f, slab| {
            share_spans(f, "c", self.inner, count, |f, channel| body(f, &Block { slab, channel, count }));
        });
    }
}

fn axis(op: &mut Op) -> &mut usize {
    op.axis_mut().expect("a reduction has an axis")
}

impl Block {
    pub fn first_result(&self, extents: Extents) -> Expr {
        &self.slab * extents.inner + &self.channel
    }
}

impl<'a> Walk<'a> {
    pub fn new(f: &mut Builder, isa: &'a dyn Isa, formula: &'a Formula, root: Id, extents: Extents) -> Self {
        Self { evaluator: Evaluator::new(f, isa, formula, root, extents.row_length()), extents }
    }

    pub fn for_each_block(&self, f: &mut Builder, body: impl FnOnce(&mut Builder, &Block)) {
        let vectors = if self.extents.inner == 1 { 1 } else { VECTORS };
        self.extents.for_each_block(f, vectors * self.evaluator.isa.width(), body);
    }

    /// The block's totals of what `term` makes of each element. `earlier` points at a value for each result.
    pub fn reduce(
        &self,
        f: &mut Builder,
        block: &Block,
        reducer: Reducer,
        earlier: Option<&Expr>,
        term: &dyn Fn(Element) -> Expr,
    ) -> Vec<Expr> {
        let (isa, Extents { length, inner, .. }) = (self.evaluator.isa, self.extents);
        let width = isa.width();
        if inner == 1 {
            let lanes = self.lanes_per_row();
            let totals = f.array("totals", reducer.lane, block.count * lanes);
            f.repeat("row", block.count, |f, row| {
                let earlier = earlier.map(|earlier| f.bind("earlier", isa.splat((earlier + &row).load())));
                let value = self.along_row(f, &block.slab + &row, reducer, earlier, term);
                isa.store(f, Piece { pointer: &totals + row * lanes, count: lanes, value });
            });
            let load = |first: usize| {
                let total =
                    isa.load(f, &totals + first, width.min(block.count * lanes - first), reducer.lane);
                f.bind("total", total)
            };
            let totals = (0..block.count * lanes).step_by(width).map(load).collect();
            return vec![reducer.fold(f, isa, totals, lanes)];
        }
        let channels = Span::covering(block.channel.clone(), block.count, inner);
        let totals: Vec<Expr> = channels.vectors(width).map(|_| reducer.start(f, isa)).collect();
        f.repeat("i", length, |f, index| {
            let tile = Tile { rows: Span::one(&block.slab * length + &index), channels };
            self.evaluator.evaluate(f, &tile, &[], |f, position, value| {
                let earlier = earlier.map(|at| isa.load(f, at + position * width, width, at.element()));
                let element = Element { value, index: isa.splat(index.to(Scalar::I32)), earlier };
                reducer.update(f, isa, &totals[position], term(element));
            });
        });
        totals
    }

    fn lanes_per_row(&self) -> usize {
        self.extents.length.next_power_of_two().min(self.evaluator.isa.width())
    }

    /// A vector whose first [`Walk::lanes_per_row`] lanes together make a row's total. The last vector of a
    /// row overlaps its neighbour.
    fn along_row(
        &self,
        f: &mut Builder,
        row: Expr,
        reducer: Reducer,
        earlier: Option<Expr>,
        term: &dyn Fn(Element) -> Expr,
    ) -> Expr {
        let (isa, length) = (self.evaluator.isa, self.extents.length);
        let width = isa.width();
        let (lanes, splat) = (lane_numbers(f, isa), |index: &Expr| isa.splat(index.to(Scalar::I32)));
        // `size` elements from `start`, of which those before `fresh` have been taken already.
        let take = |f: &mut Builder, totals: &[Expr], start: &Expr, size: usize, fresh: Option<Expr>| {
            let alignment = if fresh.is_some() { gcd(size, length) } else { size };
            let tile = Tile {
                rows: Span::one(row.clone()),
                channels: Span { start: start.clone(), count: size, alignment },
            };
            self.evaluator.evaluate(f, &tile, &[], |f, position, value| {
                let index = combine(isa, Binary::Add, lanes.clone(), splat(&(start + position * width)));
                let value = term(Element { value, index, earlier: earlier.clone() });
                let only = |how, a, b| {
                    isa.choose(how, a, b, value.clone(), isa.constant(reducer.lane, reducer.identity))
                };
                let value = match &fresh {
                    _ if size < self.lanes_per_row() => {
                        only(Compare::Greater, splat(&size.into()), lanes.clone())
                    }
                    Some(fresh) if !reducer.is_idempotent() => {
                        only(Compare::GreaterEqual, lanes.clone(), splat(&(fresh - start)))
                    }
                    _ => value.clone(),
                };
                reducer.update(f, isa, &totals[position % totals.len()], value);
            });
        };
        // Floats take several cycles to add, so they go to several totals in turn.
        let is_long = reducer.lane.is_float() && length >= 2 * VECTORS * width;
        let fits = |vectors: &usize| width > 1 && (is_long || length.is_multiple_of(vectors * width));
        let most = UNROLLED_COST / self.evaluator.cost();
        let vectors = (1..=if is_long { most.min(VECTORS) } else { most }).rfind(fits).unwrap_or(1);
        let totals: Vec<Expr> =
            (0..if is_long { vectors } else { 1 }).map(|_| reducer.start(f, isa)).collect();
        let whole = if vectors > 1 { length - length % (vectors * width) } else { 0 };
        f.range("i", 0, whole, vectors * width, |f, start| take(f, &totals, &start, vectors * width, None));
        let size = length.min(width);
        f.range("i", whole, length, size, |f, fresh| match length % size {
            0 => take(f, &totals, &fresh, size, None),
            _ => {
                let start = f.bind("i", fresh.min(length - size));
                take(f, &totals, &start, size, Some(fresh));
            }
        });
        totals[1..].iter().for_each(|other| reducer.update(f, isa, &totals[0], other.clone()));
        totals[0].clone()
    }
}

fn lane_numbers(f: &mut Builder, isa: &dyn Isa) -> Expr {
    let width = isa.width();
    if width == 1 {
        return Expr::i32(0);
    }
    let numbers =
        f.constant("lanes", Tensor::from_ints(TensorType::new(&[width], Scalar::I32), 0..width as i64));
    let lanes = isa.load(f, numbers, width, Scalar::I32);
    f.bind("lanes", lanes)
}
