//! When the bytes of a buffer are needed. One that is written or read by bands is needed a part at a time.

use std::ops::Range;

/// A use of some bytes of a buffer.
#[derive(Clone, Debug)]
pub struct Touch {
    pub span: Range<usize>,
    pub step: usize,
}

/// Steps count from `first` to `last`, both included.
#[derive(Clone, Debug)]
pub struct Lifetime {
    pub bytes: usize,
    pub first: usize,
    pub last: usize,
    pub pieces: Vec<Piece>,
}

/// Bytes that are all first used at the same step, and all last used at the same step.
#[derive(Clone, Debug)]
pub struct Piece {
    pub span: Range<usize>,
    pub first: usize,
    pub last: usize,
}

/// How many bytes are needed at each of so many `steps`.
pub fn live_bytes<'a>(pieces: impl Iterator<Item = &'a Piece>, steps: usize) -> impl Iterator<Item = usize> {
    let mut changes = vec![0_isize; steps + 1];
    for piece in pieces {
        changes[piece.first] += piece.span.len() as isize;
        changes[piece.last + 1] -= piece.span.len() as isize;
    }
    changes.into_iter().take(steps).scan(0, |live, change| {
        *live += change;
        Some(*live as usize)
    })
}

impl Lifetime {
    pub fn of(touches: &[Touch]) -> Self {
        let mut cuts: Vec<usize> =
            touches.iter().flat_map(|touch| [touch.span.start, touch.span.end]).collect();
        cuts.sort_unstable();
        cuts.dedup();
        let unused = |ends: &[usize]| Piece { span: ends[0]..ends[1], first: usize::MAX, last: 0 };
        let mut pieces: Vec<Piece> = cuts.windows(2).map(unused).collect();
        for Touch { span, step } in touches {
            let [start, end] = [span.start, span.end].map(|byte| cuts.partition_point(|&cut| cut < byte));
            for piece in &mut pieces[start..end] {
                (piece.first, piece.last) = (piece.first.min(*step), piece.last.max(*step));
            }
        }
        pieces.retain(|piece| piece.first <= piece.last);
        let steps = || touches.iter().map(|touch| touch.step);
        let bytes = cuts.last().copied().unwrap_or(0);
        Self { bytes, first: steps().min().unwrap_or(0), last: steps().max().unwrap_or(0), pieces }
    }

    /// The offsets from the start of `other` at which this buffer would share a needed byte with it.
    pub fn clashes<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = Range<isize>> + 'a {
        let own = if self.first <= other.last && other.first <= self.last { &self.pieces[..] } else { &[] };
        own.iter().filter_map(move |own| {
            // The gaps between the pieces that are live together are seldom of use, so they count as taken.
            let mut live =
                other.pieces.iter().filter(|piece| piece.first <= own.last && own.first <= piece.last);
            let lowest = live.next()?;
            let (start, end) = (lowest.span.start, live.next_back().unwrap_or(lowest).span.end);
            Some(start as isize + 1 - own.span.end as isize..end as isize - own.span.start as isize)
        })
    }

    /// The most bytes that are needed at one step, which is a lower bound for any placement.
    pub fn peak(buffers: &[Self]) -> usize {
        let steps = buffers.iter().map(|buffer| buffer.last + 1).max().unwrap_or(0);
        live_bytes(buffers.iter().flat_map(|buffer| &buffer.pieces), steps).max().unwrap_or(0)
    }
}
