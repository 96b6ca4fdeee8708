//! Runs chains of kernels by bands, where the tensors that pass between them would otherwise leave the caches.

use std::collections::{HashMap, HashSet};

use tosaka_ir::Op;

use super::interleave::{Direction, Member, interleave};
use super::kernel::{Banded, Divisible, MOST_BANDS};
use crate::backend::arena::liveness::Buffers;
use crate::backend::calls::{CallGroup, KernelFactory};
use crate::backend::plan::{PlannedKernel, Stage};
use crate::backend::view::Storage;

/// The cycles that it adds to read or write a byte of a tensor which is larger than so many bytes: as it outgrows the
/// second-level cache, and then a core's share of the third.
const MISSES: [(usize, f64); 3] = [(6 << 20, 1.0 / 10.0), (768 << 10, 1.0 / 32.0), (320 << 10, 1.0 / 96.0)];
/// How many stages a chain may span.
const LONGEST_CHAIN: usize = 24;
/// What a window reads is written in up to so many times the bands, which leaves less of it to slide.
const MOST_REFINEMENT: usize = 4;
/// To hand a band to other threads, and to wait for them.
const HANDOVER_CYCLES: f64 = 1500.0;

/// The quickest calls for `stages`.
pub fn fastest(
    stages: &[Stage<PlannedKernel>],
    buffers: &Buffers,
    factory: &KernelFactory,
) -> Vec<Stage<CallGroup>> {
    let search = Search::new(stages, buffers, factory);
    let (mut calls, mut start) = (Vec::new(), 0);
    while start < stages.len() {
        let Some((chain, group)) = search.best_chain(start) else {
            calls.push(factory.fastest(&stages[start]));
            start += 1;
            continue;
        };
        let end = chain.members[chain.members.len() - 1].0 + 1;
        let before = (start..end).filter(|index| chain.members.iter().all(|(member, _)| member != index));
        calls.extend(before.map(|index| factory.fastest(&stages[index])).chain([Stage::Run(group)]));
        start = end;
    }
    calls
}

/// Kernels that alternate. The stages between them need none of them, and run first.
#[derive(Clone)]
struct Chain {
    /// Each stage, and its number of bands.
    members: Vec<(usize, usize)>,
    /// The cycles that the caches save.
    saved: f64,
    /// The cycles that the calls add.
    spent: f64,
}

/// The stages that use a buffer.
#[derive(Default)]
struct Users {
    writers: Vec<usize>,
    readers: Vec<usize>,
}

struct Search<'a> {
    stages: &'a [Stage<PlannedKernel>],
    buffers: &'a Buffers<'a>,
    factory: &'a KernelFactory<'a>,
    users: HashMap<&'a Storage, Users>,
    /// How many caches share a tensor.
    cores: usize,
}

impl<'a> Search<'a> {
    fn new(stages: &'a [Stage<PlannedKernel>], buffers: &'a Buffers, factory: &'a KernelFactory) -> Self {
        let mut users: HashMap<&Storage, Users> = HashMap::new();
        for (index, stage) in stages.iter().enumerate() {
            for (storage, writes) in stage.uses() {
                let Users { writers, readers } = users.entry(storage).or_default();
                if writes { writers } else { readers }.push(index);
            }
        }
        // Bands can move Winograd's patches, and so the last bits of floats, which threads must not.
        let mut anchors =
            stages.iter().flat_map(Stage::jobs).flat_map(|planned| &planned.row_group.first().anchor);
        let may_round = anchors.any(|it| {
            matches!(it.op, Op::Conv2d(_))
                && it.result.element.is_float()
                && it.operands[1].ty.shape[1..3].contains(&3)
        });
        Self { stages, buffers, factory, users, cores: if may_round { 1 } else { factory.most_tasks() } }
    }

    fn best_chain(&self, start: usize) -> Option<(Chain, CallGroup)> {
        let first = self.divisible(start).filter(|_| self.factory.costs.budget.has_ample_memory())?;
        Some(self.saved(self.output(start), MOST_BANDS)).filter(|&saved| saved > 0.0)?;
        let counts = (2..=MOST_BANDS).filter(|&bands| first.rows.is_multiple_of(bands));
        let chains =
            counts.flat_map(|bands| self.chains(start, bands)).filter(|chain| chain.saved > chain.spent);
        let chain = chains.min_by(|a, b| (a.spent - a.saved).total_cmp(&(b.spent - b.saved)))?;

        let build = |&(index, bands): &(usize, usize)| {
            self.divisible(index).map(|kernel| kernel.fastest(kernel.rows / bands, self.factory))
        };
        let built: Vec<Banded> = chain.members.iter().map(build).collect::<Option<_>>()?;
        let member = |banded: &'_ Banded| {
            let output = &banded.routine.slots[0];
            (includes(&chain.members, &self.users[output].writers), self.is_private(&chain.members, output))
        };
        let members = built.iter().map(|banded| (banded, member(banded)));
        let members: Vec<Member> = members
            .map(|(banded, (has_all_writers, is_private))| Member { banded, has_all_writers, is_private })
            .collect();
        let (group, spent) = interleave(&members, Direction::Downward, self.factory)?;
        (chain.saved > spent as f64).then_some((chain, group))
    }

    /// The chains from `start` in so many bands, each one member longer than the last.
    fn chains(&self, start: usize, bands: usize) -> Vec<Chain> {
        let (mut members, mut chains, mut spent) = (Vec::new(), Vec::new(), 0.0);
        let (mut used, mut written) = (HashSet::new(), HashSet::new());
        for (index, stage) in self.stages.iter().enumerate().skip(start).take(LONGEST_CHAIN) {
            let uses = stage.uses();
            let is_tied = |&(storage, writes): &(&Storage, bool)| {
                written.contains(storage) || (writes && used.contains(storage))
            };
            if index > start && !uses.iter().any(is_tied) {
                if matches!(stage, Stage::Run(_)) { continue } else { break }
            }
            let is_ready = |&(storage, writes): &(&Storage, bool)| {
                writes || !written.contains(storage) || includes(&members, &self.users[storage].writers)
            };
            let is_passed = |storage: &Storage| written.contains(storage);
            let suits = |kernel: &Divisible| uses.iter().all(is_ready) && kernel.suits(bands, is_passed);
            let Some(kernel) = self.divisible(index).filter(suits) else { break };
            let own = self.refined(index, &kernel, bands, |storage| {
                is_passed(storage) || storage == self.output(index)
            });
            let handovers = if self.cores > 1 { own as f64 * HANDOVER_CYCLES } else { 0.0 };
            spent += kernel.extra_cycles(kernel.rows / own, self.factory) as f64 + handovers;
            members.push((index, own));
            used.extend(uses.iter().map(|(storage, _)| *storage));
            written.insert(self.output(index));

            let outputs = members.iter().map(|&(member, _)| (member, self.output(member)));
            let private = outputs.filter(|&(member, output)| {
                self.users[output].writers[0] == member && self.is_private(&members, output)
            });
            let saved = private.map(|(_, output)| self.saved(output, bands)).sum();
            chains.push(Chain { members: members.clone(), saved, spent });
            // What follows a result that is not in order would have to wait for all of it.
            if !kernel.suits(bands, |storage| storage == self.output(index)) {
                break;
            }
        }
        chains
    }

    /// The bands of a kernel in a chain that has so many.
    fn refined(
        &self,
        index: usize,
        kernel: &Divisible,
        bands: usize,
        is_passed: impl Fn(&Storage) -> bool,
    ) -> usize {
        let overlaps =
            |&reader: &usize| self.divisible(reader).is_some_and(|it| it.reach().window > it.reach().stride);
        let most = if kernel.reach().is_plain() && self.users[self.output(index)].readers.iter().any(overlaps)
        {
            MOST_REFINEMENT
        } else {
            1
        };
        (1..=most)
            .map(|times| times * bands)
            .rfind(|&finer| finer <= MOST_BANDS && kernel.suits(finer, &is_passed))
            .unwrap_or(bands)
    }

    /// The cycles that it saves to pass a tensor in so many bands.
    fn saved(&self, tensor: &Storage, bands: usize) -> f64 {
        let bytes = self.buffers.bytes(tensor).unwrap_or(0);
        let miss = |bytes: usize| {
            MISSES.iter().find(|(size, _)| bytes / self.cores > *size).map_or(0.0, |(_, cycles)| *cycles)
        };
        // A band shares the cache with the next tensor's.
        (miss(bytes) - miss(bytes.min(2 * bytes / bands)))
            * (bytes * (1 + self.users[tensor].readers.len())) as f64
    }

    fn is_private(&self, members: &[(usize, usize)], storage: &Storage) -> bool {
        let Users { writers, readers } = &self.users[storage];
        matches!(storage, Storage::Temporary(_)) && includes(members, writers) && includes(members, readers)
    }

    fn planned(&self, index: usize) -> Option<&'a PlannedKernel> {
        if let Stage::Run(planned) = &self.stages[index] { Some(planned) } else { None }
    }

    fn divisible(&self, index: usize) -> Option<Divisible<'a>> {
        Divisible::of(self.planned(index)?)
    }

    /// Of a stage that is divisible.
    fn output(&self, index: usize) -> &'a Storage {
        let last = self.planned(index).and_then(|planned| planned.row_group.kernels.last());
        &last.expect("a divisible stage is a kernel").output.source
    }
}

fn includes(members: &[(usize, usize)], stages: &[usize]) -> bool {
    stages.iter().all(|stage| members.iter().any(|(member, _)| member == stage))
}
