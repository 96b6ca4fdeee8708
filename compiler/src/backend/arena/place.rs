//! Gives buffers places in one arena, such that no two need the same byte at once.

use std::cmp::Reverse;
use std::collections::BTreeMap;

pub use super::lifetime::{Lifetime, Piece, Touch, live_bytes};
pub use super::search::place_tightly;
use crate::backend::view::ALIGNMENT;

pub struct Placement {
    pub offsets: Vec<usize>,
    pub bytes: usize,
}

/// Placing is NP-hard, so this keeps the best of a few greedy orders.
pub fn place(buffers: &[Lifetime]) -> Placement {
    let orders = [
        sorted(buffers, |buffer| (Reverse(buffer.bytes), buffer.first)),
        sorted(buffers, |buffer| {
            (Reverse(buffer.bytes.saturating_mul(buffer.last - buffer.first + 1)), buffer.first)
        }),
        sorted(buffers, |buffer| buffer.first),
    ];
    orders
        .iter()
        .map(|order| first_fit(buffers, order))
        .min_by_key(|placement| placement.bytes)
        .expect("there is an order")
}

/// Places buffers for threaded code, where the first task takes the start of each buffer and the last its end.
/// Buffers that reuse one place are centred on the same address, so cache lines seldom move between CPU cores.
/// Falls back to [`place`] if this takes much more memory.
pub fn place_for_tasks(buffers: &[Lifetime]) -> Placement {
    let mut placement = Placement { offsets: vec![0; buffers.len()], bytes: 0 };
    // The middle of each place, and the first and last step of each of its buffers.
    let mut places: Vec<(usize, BTreeMap<usize, usize>)> = Vec::new();
    for index in sorted(buffers, |buffer| Reverse(buffer.bytes)) {
        let Lifetime { bytes, first, last, .. } = buffers[index];
        let half = bytes.div_ceil(2).next_multiple_of(ALIGNMENT);
        let is_free = |taken: &BTreeMap<usize, usize>| {
            taken.range(..=last).next_back().is_none_or(|(_, &end)| end < first)
        };
        let place = places.iter().position(|(_, taken)| is_free(taken)).unwrap_or_else(|| {
            places.push((placement.bytes + half, BTreeMap::new()));
            placement.bytes += 2 * half;
            places.len() - 1
        });
        places[place].1.insert(first, last);
        placement.offsets[index] = places[place].0 - half;
    }
    let tight = place(buffers);
    if placement.bytes <= tight.bytes + tight.bytes / 3 { placement } else { tight }
}

pub(super) fn sorted<Key: Ord>(buffers: &[Lifetime], key: impl Fn(&Lifetime) -> Key) -> Vec<usize> {
    let mut order: Vec<usize> = (0..buffers.len()).collect();
    order.sort_by_key(|&index| key(&buffers[index]));
    order
}

/// Placed buffers are filed under spans of this many steps, so that finding neighbours is not quadratic.
const STEPS_PER_SPAN: usize = 64;

fn first_fit(buffers: &[Lifetime], order: &[usize]) -> Placement {
    let steps = buffers.iter().map(|buffer| buffer.last + 1).max().unwrap_or(0);
    let mut spans: Vec<Vec<usize>> = vec![Vec::new(); steps.div_ceil(STEPS_PER_SPAN)];
    let mut placement = Placement { offsets: vec![0; buffers.len()], bytes: 0 };
    for &index in order {
        let buffer = &buffers[index];
        let own_spans = &mut spans[buffer.first / STEPS_PER_SPAN..=buffer.last / STEPS_PER_SPAN];
        let mut neighbours: Vec<usize> = own_spans.iter().flatten().copied().collect();
        neighbours.sort_unstable();
        neighbours.dedup();
        let clashes = neighbours.into_iter().flat_map(|other| {
            let start = placement.offsets[other];
            buffer.clashes(&buffers[other]).map(move |from| {
                start.saturating_add_signed(from.start)..start.saturating_add_signed(from.end)
            })
        });
        let mut taken: Vec<_> = clashes.collect();
        taken.sort_unstable_by_key(|offsets| offsets.start);
        let mut offset = 0;
        for offsets in taken {
            if offset < offsets.start {
                break;
            }
            offset = offset.max(offsets.end.next_multiple_of(ALIGNMENT));
        }
        placement.offsets[index] = offset;
        placement.bytes = placement.bytes.max(offset + buffer.bytes);
        own_spans.iter_mut().for_each(|span| span.push(index));
    }
    placement
}

#[cfg(test)]
mod tests {
    use super::*;

    fn whole((bytes, first, last): (usize, usize, usize)) -> Lifetime {
        Lifetime::of(&[first, last].map(|step| Touch { span: 0..bytes, step }))
    }

    #[test]
    fn a_chain_alternates_between_two_places() {
        let chain: Vec<_> = (0..200).map(|step| whole((128, step, step + 1))).collect();
        let placement = place(&chain);
        assert_eq!(placement.bytes, 256);
        assert!(placement.offsets.windows(2).all(|pair| pair[0] != pair[1]));
    }

    #[test]
    fn buffers_that_tasks_share_have_one_middle_in_each_place() {
        let placement = place_for_tasks(&[(1024, 0, 1), (512, 1, 2), (256, 2, 3), (128, 3, 4)].map(whole));
        assert_eq!((placement.offsets, placement.bytes), (vec![0, 1024, 384, 1216], 1536));
    }

    #[test]
    fn a_long_lived_buffer_is_kept_apart_and_places_are_aligned() {
        let placement = place(&[(10, 0, 300), (70, 100, 101), (70, 299, 300)].map(whole));
        assert_eq!((placement.offsets, placement.bytes), (vec![0, 64, 64], 134));
    }
}
