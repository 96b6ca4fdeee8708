//! The ways in which reductions and pools combine many values into one.

use tosaka_ir::op::NanMode;
use tosaka_ir::{Number, Scalar};

use crate::backend::code::{Binary, Builder, Compare, Expr};
use crate::backend::kernels::common::step::combine;
use crate::backend::target::{Isa, Narrowing, Piece};

/// Totals that are kept side by side, to hide each one's latency.
pub const VECTORS: usize = 4;
/// This many bytes can be summed in 16 bits.
pub const BYTES_PER_SHORT_SUM: usize = 256;
/// Up to this many taps are written out.
const UNROLLED_TAPS: i64 = 9;

/// A way to combine values into a running total.
#[derive(Clone, Copy)]
pub struct Reducer {
    op: Binary,
    pub lane: Scalar,
    pub identity: Number,
    /// Only for the extrema of floats.
    nan_mode: Option<NanMode>,
}

/// A grid of places in memory, at each of which `count` neighbouring elements are read.
pub struct Taps {
    pub corner: Expr,
    /// How many there are along each side, outer side first, and how far apart. No side is empty.
    pub sides: [(Expr, i64); 2],
    pub count: usize,
}

impl Taps {
    pub fn in_line(corner: Expr, taps: impl Into<Expr>, pitch: i64, count: usize) -> Self {
        Self { corner, sides: [(taps.into(), pitch), (1.into(), 0)], count }
    }
}

impl Reducer {
    pub fn sum(lane: Scalar) -> Self {
        Self::plain(Binary::Add, lane, 0)
    }

    pub fn extremum(op: Binary, lane: Scalar, nan_mode: NanMode) -> Self {
        if !lane.is_float() {
            return Self::plain(op, lane, if op == Binary::Max { lane.min_int() } else { lane.max_int() });
        }
        let farthest = if op == Binary::Max { f64::NEG_INFINITY } else { f64::INFINITY };
        let identity = Number::float(if nan_mode == NanMode::Ignore { f64::NAN } else { farthest });
        Self { op, lane, identity, nan_mode: Some(nan_mode) }
    }

    pub fn plain(op: Binary, lane: Scalar, identity: i64) -> Self {
        Self { op, lane, identity: Number::of(lane, identity), nan_mode: None }
    }

    /// Whether taking a value twice changes nothing.
    pub fn is_idempotent(&self) -> bool {
        !matches!(self.op, Binary::Add | Binary::Mul)
    }

    pub fn start(&self, f: &mut Builder, isa: &dyn Isa) -> Expr {
        f.mutable("total", isa.constant(self.lane, self.identity))
    }

    pub fn update(&self, f: &mut Builder, isa: &dyn Isa, total: &Expr, value: Expr) {
        let combined = self.combine(f, isa, total.clone(), value);
        f.set(total, combined);
    }

    /// A vector whose lane `i` combines the `i`th run of `lanes` lanes in `vectors`. That is a power of two.
    pub fn fold(&self, f: &mut Builder, isa: &dyn Isa, mut vectors: Vec<Expr>, lanes: usize) -> Expr {
        for _ in 0..lanes.ilog2() {
            let halve = |pair: &[Expr]| {
                let [even, odd] = isa.unzip(f, pair[0].clone(), pair[pair.len() - 1].clone());
                let combined = self.combine(f, isa, even, odd);
                f.bind("folded", combined)
            };
            vectors = vectors.chunks(2).map(halve).collect();
        }
        vectors.swap_remove(0)
    }

    /// The total over all taps, for each vector of their elements.
    pub fn over(&self, f: &mut Builder, isa: &dyn Isa, taps: &Taps) -> Vec<Expr> {
        let lanes = isa.lanes(self.lane);
        let firsts = || (0..taps.count).step_by(lanes);
        let (mut looped, mut offsets) = (taps.sides.to_vec(), vec![0]);
        while let Some((extent, pitch)) = looped.last().map(|(extent, pitch)| (extent.as_int(), *pitch))
            && let Some(extent) = extent.filter(|extent| extent * offsets.len() as i64 <= UNROLLED_TAPS)
        {
            offsets = (0..extent).flat_map(|tap| offsets.iter().map(move |at| tap * pitch + at)).collect();
            looped.pop();
        }
        let unrolled = |f: &mut Builder, corner: &Expr, first: usize| {
            let total = offsets.iter().fold(None, |total, &offset| {
                let pointer = corner + Expr::index(offset + first as i64);
                let value = isa.load(f, pointer, lanes.min(taps.count - first), self.lane);
                Some(total.into_iter().fold(value, |value, total| self.combine(f, isa, total, value)))
            });
            f.bind("total", total.expect("no side is empty"))
        };
        let corner = f.bind("corner", taps.corner.clone());
        if looped.is_empty() {
            return firsts().map(|first| unrolled(f, &corner, first)).collect();
        }
        let totals: Vec<Expr> = firsts().map(|_| self.start(f, isa)).collect();
        looped.resize(2, (1.into(), 0));
        f.repeat("ky", &looped[0].0, |f, y| {
            f.repeat("kx", &looped[1].0, |f, x| {
                let tap =
                    f.bind("tap", corner + (y * Expr::index(looped[0].1) + x * Expr::index(looped[1].1)));
                for (total, first) in totals.iter().zip(firsts()) {
                    let value = unrolled(f, &tap, first);
                    self.update(f, isa, total, value);
                }
            });
        });
        totals
    }

    fn combine(&self, f: &mut Builder, isa: &dyn Isa, total: Expr, value: Expr) -> Expr {
        let (total, value) = (f.bind("v", total), f.bind("v", value));
        let combined = combine(isa, self.op, total.clone(), value.clone());
        let Some(mode) = self.nan_mode else { return combined };
        // `combined` is `value` if either is NaN, which is right for one of the two.
        let tested = if mode == NanMode::Propagate { &total } else { &value };
        isa.choose(Compare::Equal, tested.clone(), tested.clone(), combined, total.clone())
    }
}

/// The sums of up to [`BYTES_PER_SHORT_SUM`] taps of `i8`, in 32-bit lanes. They are added in lanes of half
/// that size if there are enough elements to gain by it.
pub fn sum_bytes(f: &mut Builder, isa: &dyn Isa, taps: &Taps) -> Vec<Expr> {
    let (width, lanes) = (isa.width(), isa.lanes(Scalar::I16));
    if lanes == width || taps.count <= width {
        return Reducer::sum(Scalar::I32).over(f, isa, taps);
    }
    let short = Reducer::sum(Scalar::I16).over(f, isa, taps);
    let spilled = spill(f, isa, &short);
    let widen = |first: usize| {
        let wide = isa.load(f, &spilled + first, width, Scalar::I32);
        f.bind("total", wide)
    };
    (0..taps.count).step_by(width).map(widen).collect()
}

/// An array on the stack with the lanes of `vectors`.
pub fn spill(f: &mut Builder, isa: &dyn Isa, vectors: &[Expr]) -> Expr {
    let lane = vectors[0].element();
    let count = vectors.len() * isa.lanes(lane);
    let array = f.array("lanes", lane, count);
    store_vectors(f, isa, &array, count, vectors);
    array
}

/// Stores the first `count` lanes of `vectors` one after the other. They must fit the pointer's type.
pub fn store_vectors(f: &mut Builder, isa: &dyn Isa, to: &Expr, count: usize, vectors: &[Expr]) {
    let lanes = isa.lanes(vectors[0].element());
    let piece = |(first, value): (usize, &Expr)| Piece {
        pointer: to + first,
        count: lanes.min(count - first),
        value: value.clone(),
    };
    let pieces: Vec<Piece> = (0..count).step_by(lanes).zip(vectors).map(piece).collect();
    if to.element().bytes() < vectors[0].element().bytes() {
        return isa.store_narrowed(f, &pieces, &Narrowing::default());
    }
    pieces.into_iter().for_each(|piece| isa.store(f, piece));
}
