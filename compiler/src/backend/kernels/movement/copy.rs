//! Copies between layouts: whole runs where they are long, shuffles where a vector's elements lie close
//! together, and transposed blocks where they do not.

use std::cmp::Reverse;
use std::collections::HashSet;

use num_integer::gcd;

use crate::backend::code::{Builder, Expr};
use crate::backend::kernels::common::tile::share_spans;
use crate::backend::target::Isa;
use crate::backend::view::{Access, StridedDim};

/// With more vectors than this to read for each that is written, transposing is quicker.
const MOST_SOURCES: usize = 6;

/// One loop of a copy, and how far each iteration moves on either side.
#[derive(Clone, Copy)]
pub struct Level {
    pub extent: usize,
    pub to: i64,
    pub from: i64,
}

/// The loops that visit both accesses in the order of `to`'s memory, if each has one stride in every loop.
pub fn levels(to: &Access, from: &Access) -> Option<Vec<Level>> {
    let (mut to, mut from, mut levels) = (to.clone(), from.clone(), Vec::new());
    while to.count() > 1 {
        let (written, read) = (to.innermost(), from.innermost());
        let extent @ 2.. = gcd(written.extent, read.extent) else { return None };
        levels.push(Level { extent, to: written.stride, from: read.stride });
        (to, from) = (to.split(extent)?.0, from.split(extent)?.0);
    }
    levels.sort_by_key(|level| Reverse(level.to.abs()));
    Some(levels)
}

/// Elements of `from` that lie between those that are copied may be read too.
pub fn copy(f: &mut Builder, isa: &dyn Isa, [to, from]: [Expr; 2], levels: &[Level]) {
    let lanes = isa.shuffle_lanes(to.element());
    let Some((last, outer)) = levels.split_last().filter(|(last, _)| last.to == 1) else {
        return nest(f, levels, [to, from], &|f, [to, from]| f.copy(to, from, 1));
    };
    let is_run = last.from == 1;
    let is_one_move = is_run && last.extent.is_power_of_two() && last.extent * 2 >= lanes;
    if !is_one_move && let Some(Shuffle { level, iterations, offsets }) = Shuffle::find(levels, lanes) {
        return nest(f, &levels[..level], [to, from], &|f, pointers| {
            cover(f, levels[level], iterations, pointers, |f, [to, from]| isa.shuffle(f, to, from, &offsets));
        });
    }
    if is_run {
        return nest(f, outer, [to, from], &|f, [to, from]| isa.copy(f, to, from, last.extent.into()));
    }
    let Some(position) = outer.iter().position(|level| level.from == 1 && lanes > 1) else {
        return nest(f, levels, [to, from], &|f, [to, from]| f.copy(to, from, 1));
    };
    let mut outer = outer.to_vec();
    let across = outer.remove(position);
    let (written, read) = (lanes.min(across.extent), lanes.min(last.extent));
    let rows = |first: Expr, count: usize, pitch: i64| -> Vec<Expr> {
        (0..count as i64).map(|row| &first + Expr::index(row * pitch)).collect()
    };
    nest(f, &outer, [to, from], &|f, pointers| {
        cover(f, across, written, pointers, |f, pointers| {
            cover(f, *last, read, pointers, |f, [to, from]| {
                isa.transpose(f, &rows(to, written, across.to), &rows(from, read, last.from));
            });
        });
    });
}

/// Some iterations of one level, with all the levels inside it, that fill whole vectors.
struct Shuffle {
    level: usize,
    iterations: usize,
    /// Where each of their elements comes from.
    offsets: Vec<i64>,
}

impl Shuffle {
    fn find(levels: &[Level], lanes: usize) -> Option<Self> {
        let mut level = levels.len() - 1;
        let size = |level: usize| levels[level].extent * levels[level].to as usize;
        while level > 0 && size(level) < lanes && levels[level - 1].to == size(level) as i64 {
            level -= 1;
        }
        let iterations = levels[level].extent.min(lanes / gcd(lanes, levels[level].to as usize));
        let inner = levels[level + 1..].iter().map(|level| StridedDim::new(level.extent, level.from));
        let block = Access::new([StridedDim::new(iterations, levels[level].from)].into_iter().chain(inner));
        let offsets: Vec<i64> = (0..block.count()).map(|index| block.offset_of(index)).collect();
        let is_close = |vector: &[i64]| {
            let sources: HashSet<i64> = vector.iter().map(|offset| offset.div_euclid(lanes as i64)).collect();
            sources.len() <= MOST_SOURCES.min(lanes / 2)
        };
        (!block.is_contiguous() && offsets.chunks(lanes).all(is_close)).then_some(Self {
            level,
            iterations,
            offsets,
        })
    }
}

fn nest(f: &mut Builder, levels: &[Level], pointers: [Expr; 2], body: &dyn Fn(&mut Builder, [Expr; 2])) {
    let Some((level, inner)) = levels.split_first() else { return body(f, pointers) };
    cover(f, *level, 1, pointers, |f, pointers| nest(f, inner, pointers, body));
}

fn cover(
    f: &mut Builder,
    level: Level,
    iterations: usize,
    [to, from]: [Expr; 2],
    body: impl FnOnce(&mut Builder, [Expr; 2]),
) {
    share_spans(f, "i", level.extent, iterations, |f, index| {
        let to = f.bind("to", to + &index * Expr::index(level.to));
        let from = f.bind("from", from + index * Expr::index(level.from));
        body(f, [to, from]);
    });
}
