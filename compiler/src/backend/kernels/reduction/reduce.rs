//! Reductions along one axis, of values that the kernel's formula computes on the way. Their outputs are
//! contiguous.

use tosaka_ir::op::{AxisExtremum, NanMode};
use tosaka_ir::{Op, Scalar};

use super::loops::{Block, Element, Extents, Walk};
use super::reducer::{BYTES_PER_SHORT_SUM, Reducer, Taps, VECTORS, spill, store_vectors, sum_bytes};
use crate::backend::code::{Binary, Builder, Compare, Expr, machine_type};
use crate::backend::formula::Step;
use crate::backend::kernels::common::evaluator::root_for;
use crate::backend::kernels::common::step::combine;
use crate::backend::kernels::{Anchor, Kernel};
use crate::backend::target::{Isa, OneLane};
use crate::backend::view::{Access, View};

pub fn build(f: &mut Builder, isa: &dyn Isa, kernel: &Kernel, anchor: &Anchor) {
    let (formula, extents) = (&kernel.formula, Extents::of(&anchor.op, &anchor.result.shape));
    let (lane, stored) = (formula.lane(kernel.root), machine_type(kernel.output.element));
    let reducer = reducer(&anchor.op, lane);
    // Only scalar stores wrap or widen.
    let converts = stored != lane && (!reducer.is_idempotent() || stored.bytes() >= lane.bytes());
    let isa = if converts { &OneLane } else { isa };
    let is_sum = matches!(anchor.op, Op::ReduceSum(_));
    // A term that every value has, such as a zero point, is added once.
    let root = root_for(isa, formula, kernel.root);
    let (root, term) = if is_sum { formula.split_offset(root) } else { (root, 0) };
    let output = f.output(&kernel.output);
    let store = |f: &mut Builder, block: &Block, mut totals: Vec<Expr>| {
        for total in totals.iter_mut().filter(|_| term != 0) {
            *total = combine(
                isa,
                Binary::Add,
                total.clone(),
                isa.splat(Expr::of(lane, lane.wrap(term.wrapping_mul(extents.length as i64)))),
            );
        }
        store_vectors(f, isa, &(&output + block.first_result(extents)), block.count, &totals);
    };

    if let Step::Load(view) = formula.step(root)
        && isa.width() > 1
        && let Some((slabs, pitch)) = plain_rows(view, extents)
    {
        let input = f.input(view);
        let corner = |block: &Block| &input + (slabs.offset(&block.slab) + &block.channel);
        if is_sum && view.element == Scalar::I8 {
            return extents.for_each_block(f, VECTORS * isa.lanes(Scalar::I16), |f, block| {
                let totals = sum_byte_rows(f, isa, corner(block), extents.length, pitch, block.count);
                store(f, block, totals);
            });
        }
        if matches!(anchor.op, Op::ReduceMax(_) | Op::ReduceMin(_)) && view.element == stored {
            return extents.for_each_block(f, VECTORS * isa.lanes(stored), |f, block| {
                let taps = Taps::in_line(corner(block), extents.length, pitch, block.count);
                let totals = self::reducer(&anchor.op, stored).over(f, isa, &taps);
                store(f, block, totals);
            });
        }
    }
    let walk = Walk::new(f, isa, formula, root, extents);
    walk.for_each_block(f, |f, block| {
        let totals = walk.reduce(f, block, reducer, None, &|element| element.value);
        store(f, block, totals);
    });
}

fn reducer(op: &Op, lane: Scalar) -> Reducer {
    match op {
        Op::ReduceMax(reduce) => Reducer::extremum(Binary::Max, lane, reduce.nan_mode),
        Op::ReduceMin(reduce) => Reducer::extremum(Binary::Min, lane, reduce.nan_mode),
        Op::ReduceAll(_) => Reducer::plain(Binary::And, lane, 1),
        Op::ReduceAny(_) => Reducer::plain(Binary::Or, lane, 0),
        Op::ReduceProduct(_) => Reducer::plain(Binary::Mul, lane, 1),
        _ => Reducer::sum(lane),
    }
}

/// If contiguous rows are reduced element by element: where each slab starts, and the pitch of its rows.
fn plain_rows(view: &View, Extents { length, inner, .. }: Extents) -> Option<(Access, i64)> {
    let (slabs, slab) = view.access.split(length * inner)?;
    let (rows, row) = slab.split(inner)?;
    (inner > 1 && row.is_contiguous()).then_some((slabs, rows.stride()?))
}

fn sum_byte_rows(
    f: &mut Builder,
    isa: &dyn Isa,
    corner: Expr,
    rows: usize,
    pitch: i64,
    count: usize,
) -> Vec<Expr> {
    let sum = Reducer::sum(Scalar::I32);
    let totals: Vec<Expr> = (0..count).step_by(isa.width()).map(|_| sum.start(f, isa)).collect();
    f.range("row", 0, rows, BYTES_PER_SHORT_SUM, |f, first| {
        let taps = f.bind("rows", (Expr::from(rows) - &first).min(BYTES_PER_SHORT_SUM));
        let sums = sum_bytes(f, isa, &Taps::in_line(corner + first * Expr::index(pitch), taps, pitch, count));
        totals.iter().zip(sums).for_each(|(total, value)| sum.update(f, isa, total, value));
    });
    totals
}

pub fn argmax(f: &mut Builder, isa: &dyn Isa, kernel: &Kernel, anchor: &Anchor, argmax: &AxisExtremum) {
    let (formula, extents) = (&kernel.formula, Extents::of(&anchor.op, &anchor.result.shape));
    let isa = if kernel.output.element == Scalar::I32 { isa } else { &OneLane };
    let (lane, bits) = (formula.lane(kernel.root), extents.length.next_power_of_two().ilog2());
    let (walk, output) = (Walk::new(f, isa, formula, kernel.root, extents), f.output(&kernel.output));
    let (greatest, splat) =
        (Reducer::extremum(Binary::Max, lane, argmax.nan_mode), |value| isa.splat(Expr::i32(value)));

    // With its index taken from its low bits, the first of equal values is the greatest.
    let by_keys = |f: &mut Builder, block: &Block| -> Vec<Expr> {
        let key = |Element { value, index, .. }| {
            combine(isa, Binary::Sub, isa.shift(Binary::Shl, value, bits.into()), index)
        };
        let index =
            |key| combine(isa, Binary::And, combine(isa, Binary::Sub, splat(0), key), splat((1 << bits) - 1));
        walk.reduce(f, block, greatest, None, &key).into_iter().map(index).collect()
    };
    let by_search = |f: &mut Builder, block: &Block| -> Vec<Expr> {
        let none = splat(i32::MAX.into());
        let candidate = |Element { value, index, earlier }| {
            let greatest = earlier.expect("the search is given the maxima");
            let found = isa.choose(Compare::Equal, value.clone(), greatest, index.clone(), none.clone());
            let nan_wins = lane.is_float() && argmax.nan_mode == NanMode::Propagate;
            if nan_wins { isa.choose(Compare::Equal, value.clone(), value, found, index) } else { found }
        };
        let maxima = walk.reduce(f, block, greatest, None, &|element| element.value);
        let (maxima, least) =
            (spill(f, isa, &maxima), Reducer::extremum(Binary::Min, Scalar::I32, argmax.nan_mode));
        // Nothing is found among NaNs that are all ignored.
        let or_first = |index: Expr| isa.choose(Compare::Equal, index.clone(), none.clone(), splat(0), index);
        walk.reduce(f, block, least, Some(&maxima), &candidate).into_iter().map(or_first).collect()
    };
    let has_room_for_index =
        lane == Scalar::I32 && (formula.range(kernel.root).magnitude() + 1) << bits < 1 << 31;
    walk.for_each_block(f, |f, block| {
        let indices = if has_room_for_index { by_keys(f, block) } else { by_search(f, block) };
        store_vectors(f, isa, &(output + block.first_result(extents)), block.count, &indices);
    });
}
