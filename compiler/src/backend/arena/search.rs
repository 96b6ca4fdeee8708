//! The search for the smallest arena, where some time may be spent on it.

use std::cmp::Reverse;
use std::ops::Range;

use super::place::{Lifetime, Placement, place, sorted};
use crate::backend::view::ALIGNMENT;

/// The search is quadratic, so more buffers than this get the usual places.
const MOST_BUFFERS: usize = 1024;
/// How often an order is retried. Each retry moves forward the buffer that found no place.
const TRIES: usize = 12;
/// A buffer counts as small if it is below the largest size divided by one of these. Small buffers go first, to the
/// arena's ends: they cannot use the gap between the large ones, which moves from call to call.
const SMALL_SHARES: [usize; 4] = [2, 4, 8, usize::MAX];

/// Consecutive tensors alternate between the two ends of the arena. A binary search finds the arena's size.
pub fn place_tightly(buffers: &[Lifetime]) -> Placement {
    let mut best = place(buffers);
    if buffers.len() > MOST_BUFFERS {
        return best;
    }
    let neighbours: Vec<Vec<Neighbour>> =
        (0..buffers.len()).map(|index| neighbours(buffers, index)).collect();
    let largest = buffers.iter().map(|buffer| buffer.bytes).max().unwrap_or(0);
    let small_first = |share: usize| {
        sorted(buffers, |buffer| match buffer.bytes < largest / share {
            true => (0, Reverse(buffer.bytes), buffer.first),
            false => (1, Reverse(0), buffer.first),
        })
    };
    let orders =
        SMALL_SHARES.map(small_first).into_iter().chain([sorted(buffers, |buffer| Reverse(buffer.bytes))]);
    for order in orders {
        let mut least = Lifetime::peak(buffers).div_ceil(ALIGNMENT);
        while let most = best.bytes.div_ceil(ALIGNMENT)
            && least < most
        {
            let middle = least.midpoint(most - 1);
            match retried(buffers, &neighbours, order.clone(), middle * ALIGNMENT) {
                Some(placement) => best = placement,
                None => least = middle + 1,
            }
        }
    }
    best
}

/// Another buffer, and offsets from its start at which this one cannot start.
type Neighbour = (usize, Range<isize>);

fn neighbours(buffers: &[Lifetime], index: usize) -> Vec<Neighbour> {
    let mut all: Vec<Neighbour> = Vec::new();
    for other in (0..buffers.len()).filter(|&other| other != index) {
        let mut clashes: Vec<_> = buffers[index].clashes(&buffers[other]).collect();
        clashes.sort_unstable_by_key(|offsets| offsets.start);
        for offsets in clashes {
            match all.last_mut() {
                Some((same, last)) if *same == other && offsets.start <= last.end => {
                    last.end = last.end.max(offsets.end)
                }
                _ => all.push((other, offsets)),
            }
        }
    }
    all
}

fn retried(
    buffers: &[Lifetime],
    neighbours: &[Vec<Neighbour>],
    mut order: Vec<usize>,
    bytes: usize,
) -> Option<Placement> {
    for _ in 0..TRIES {
        match at_the_ends(buffers, neighbours, &order, bytes) {
            Ok(offsets) => return Some(Placement { offsets, bytes }),
            Err(position) => order[..=position].rotate_right(1),
        }
    }
    None
}

/// Each buffer as near to an end as it can be, or the position in `order` of the first that has no place.
fn at_the_ends(
    buffers: &[Lifetime],
    neighbours: &[Vec<Neighbour>],
    order: &[usize],
    bytes: usize,
) -> Result<Vec<usize>, usize> {
    let (mut offsets, alignment) = (vec![None::<isize>; buffers.len()], ALIGNMENT as isize);
    let aligned = |offset: isize| offset.div_euclid(alignment) * alignment;
    for (position, &index) in order.iter().enumerate() {
        let placed = neighbours[index].iter().filter_map(|(other, from)| Some((offsets[*other]?, from)));
        let mut taken: Vec<_> = placed.map(|(offset, from)| offset + from.start..offset + from.end).collect();
        let top = aligned(bytes as isize - buffers[index].bytes as isize);
        taken.sort_unstable_by_key(|offsets| offsets.start);
        let lowest = taken
            .iter()
            .fold(0, |at, taken| if taken.contains(&at) { aligned(taken.end + alignment - 1) } else { at });
        taken.sort_unstable_by_key(|offsets| Reverse(offsets.end));
        let highest = taken
            .iter()
            .fold(top, |at, taken| if taken.contains(&at) { aligned(taken.start - 1) } else { at });
        if lowest > top {
            return Err(position);
        }
        offsets[index] = Some(if lowest <= top - highest { lowest } else { highest });
    }
    Ok(offsets.into_iter().flatten().map(isize::unsigned_abs).collect())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::backend::arena::lifetime::Touch;

    /// Ten rows, which are written at the steps `written` and read at the steps `read`.
    fn rows(written: impl Fn(usize) -> usize, read: impl Fn(usize) -> usize) -> Lifetime {
        let touches =
            |row: usize| [written(row), read(row)].map(|step| Touch { span: row * 64..(row + 1) * 64, step });
        Lifetime::of(&(0..10).flat_map(touches).collect::<Vec<_>>())
    }

    #[test]
    fn layers_that_run_down_and_up_in_band_call_need_one_spare_row() {
        let (down, up) = (|row| 1 + row, |row| 20 - row);
        let placement = place_tightly(&[rows(|_| 0, down), rows(down, up), rows(up, |_| 21)]);
        assert_eq!((placement.offsets, placement.bytes), (vec![64, 0, 64], 704));
    }
}
