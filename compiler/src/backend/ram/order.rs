//! Puts kernels in the order that needs the fewest bytes at once.

use std::collections::HashMap;

use indexmap::{IndexMap, IndexSet};

use crate::backend::arena::liveness::Buffers;
use crate::backend::plan::{PlannedKernel, Stage};
use crate::backend::view::Storage;

/// The beam search keeps this many prefixes of each length. It is exact if there are never more.
const BEAM: usize = 128;
/// Longer programs keep their order.
const MOST_STAGES: usize = 2048;
/// Of the kernels that could run next, only the first so many are tried.
const MOST_BRANCHES: usize = 16;

/// Some kernels that can run first.
#[derive(Clone, Default)]
struct Prefix {
    order: Vec<u16>,
    peak: usize,
    live: usize,
}

struct Problem {
    /// For each stage, those that must run before it.
    earlier: Vec<Vec<usize>>,
    /// For each stage, the buffers that it uses.
    uses: Vec<Vec<usize>>,
    buffers: Vec<Buffer>,
}

struct Buffer {
    bytes: usize,
    users: Vec<usize>,
    is_input: bool,
    is_output: bool,
}

pub fn lowest_peak(stages: Vec<Stage<PlannedKernel>>, buffers: &Buffers) -> Vec<Stage<PlannedKernel>> {
    if stages.len() > MOST_STAGES {
        return stages;
    }
    let problem = Problem::new(&stages, buffers);
    let (written, found) = (problem.search(1), problem.search(MOST_BRANCHES));
    let order = if found.peak < written.peak { found.order } else { written.order };
    let mut stages: Vec<_> = stages.into_iter().map(Some).collect();
    order.into_iter().filter_map(|index| stages[usize::from(index)].take()).collect()
}

impl Problem {
    fn new(stages: &[Stage<PlannedKernel>], sizes: &Buffers) -> Self {
        let mut users: IndexMap<&Storage, Vec<(usize, bool)>> = IndexMap::new();
        let (mut earlier, mut uses) = (Vec::new(), Vec::new());
        for (index, stage) in stages.iter().enumerate() {
            let (mut before, mut used) = (IndexSet::new(), IndexSet::new());
            for (storage, writes) in stage.uses() {
                let entry = users.entry(storage);
                used.insert(entry.index());
                let others = entry.or_default();
                let conflicts = others.iter().filter(|&&(other, wrote)| other != index && (writes || wrote));
                before.extend(conflicts.map(|&(other, _)| other));
                others.push((index, writes));
            }
            earlier.push(before.into_iter().collect());
            uses.push(used.into_iter().collect());
        }
        let buffer = |(storage, users): (&Storage, Vec<(usize, bool)>)| Buffer {
            bytes: sizes.bytes(storage).unwrap_or(0),
            users: users.into_iter().map(|(stage, _)| stage).collect(),
            is_input: matches!(storage, Storage::Input(_)),
            is_output: matches!(storage, Storage::Output(_)),
        };
        Self { earlier, uses, buffers: users.into_iter().map(buffer).collect() }
    }

    /// With one branch, this gives the order as written.
    fn search(&self, branches: usize) -> Prefix {
        let count = self.uses.len();
        let live = self.buffers.iter().filter(|buffer| buffer.is_input).map(|buffer| buffer.bytes).sum();
        let mut beam = vec![(vec![false; count], Prefix { live, ..Prefix::default() })];
        for _ in 0..count {
            let mut next: HashMap<Vec<bool>, Prefix> = HashMap::new();
            for (done, prefix) in &beam {
                let is_ready =
                    |&stage: &usize| !done[stage] && self.earlier[stage].iter().all(|&other| done[other]);
                for stage in (0..count).filter(is_ready).take(branches) {
                    let (done, longer) = self.extended(done, prefix, stage);
                    if next.get(&done).is_none_or(|other| longer.peak < other.peak) {
                        next.insert(done, longer);
                    }
                }
            }
            beam = next.into_iter().collect();
            beam.sort_by(|(_, a), (_, b)| (a.peak, a.live, &a.order).cmp(&(b.peak, b.live, &b.order)));
            beam.truncate(BEAM);
        }
        beam.swap_remove(0).1
    }

    fn extended(&self, done: &[bool], prefix: &Prefix, stage: usize) -> (Vec<bool>, Prefix) {
        let bytes = |test: &dyn Fn(&Buffer) -> bool| -> usize {
            let used = self.uses[stage].iter().map(|&buffer| &self.buffers[buffer]);
            used.filter(|buffer| test(buffer)).map(|buffer| buffer.bytes).sum()
        };
        let during =
            prefix.live + bytes(&|buffer| !buffer.is_input && !buffer.users.iter().any(|&user| done[user]));
        let mut done = done.to_vec();
        done[stage] = true;
        let live = during - bytes(&|buffer| !buffer.is_output && buffer.users.iter().all(|&user| done[user]));
        (
            done,
            Prefix {
                order: [&prefix.order[..], &[stage as u16]].concat(),
                peak: prefix.peak.max(during),
                live,
            },
        )
    }
}
