//! The candidates for running each stretch of kernels, and the fastest selection of them for each peak.

use std::collections::HashMap;
use std::ops::Range;

use indexmap::IndexMap;

use crate::backend::arena::liveness::{Buffers, Liveness};
use crate::backend::arena::place::Lifetime;
use crate::backend::bands::interleave::{Direction, Member, interleave};
use crate::backend::bands::kernel::{Banded, Divisible};
use crate::backend::calls::{CallGroup, KernelFactory, Routine};
use crate::backend::plan::{PlannedKernel, Stage};
use crate::backend::view::Storage;

/// The kernels in one call group.
const MOST_MEMBERS: usize = 16;
/// Each kernel of a call group is cut into at least one of these numbers of bands, if it has the rows.
const BAND_COUNTS: [usize; 4] = [3, 8, 24, usize::MAX];
/// Only so many kernels, those with the highest peaks, are considered for bands.
const MOST_CANDIDATES: usize = 256;
/// Each selection has a peak at least this many hundredths below the last.
const STEP_PERCENT: usize = 2;

/// A candidate for running some consecutive stages.
struct Candidate {
    stages: Range<usize>,
    stage: Stage<CallGroup>,
    /// The rows in a band of each kernel, if they run by bands.
    heights: Vec<usize>,
    /// The most bytes that are live, all other tensors included.
    peak: usize,
    /// Beyond those of the fastest candidate.
    cycles: u64,
}

/// A candidate for every stage.
pub struct Selection<'a> {
    candidates: Vec<&'a Candidate>,
    pub peak: usize,
}

impl Selection<'_> {
    /// Beyond those of the fastest selection.
    fn cycles(&self) -> u64 {
        self.candidates.iter().map(|candidate| candidate.cycles).fold(0, u64::saturating_add)
    }

    /// Where the peak is: of the kernels that run then, the one with the largest tensors.
    pub fn largest_layer(&self) -> Option<&Routine> {
        let candidate = self.candidates.iter().rev().max_by_key(|candidate| candidate.peak)?;
        let bytes = |routine: &&Routine| {
            routine.info.output.bytes() + routine.info.inputs.first().map_or(0, |ty| ty.bytes())
        };
        let routines = candidate
            .stage
            .jobs()
            .into_iter()
            .flat_map(|call_group| &call_group.routines)
            .map(|routine| &**routine);
        routines.filter(|routine| !routine.info.ops.is_empty()).max_by_key(bytes)
    }
}

/// Which stages use a buffer. Inputs are in use from before the first, and outputs until after the last.
struct Span {
    first: isize,
    last: isize,
    writers: usize,
}

pub struct Choices<'a> {
    stages: &'a [Stage<PlannedKernel>],
    buffers: &'a Buffers<'a>,
    spans: IndexMap<Storage, Span>,
    /// The bytes that are live before each stage.
    live: Vec<usize>,
    /// By their first stage.
    candidates: Vec<Vec<Candidate>>,
    /// By stage and height.
    built: HashMap<(usize, usize), Banded>,
    factory: &'a KernelFactory<'a>,
}

impl<'a> Choices<'a> {
    pub fn new(
        stages: &'a [Stage<PlannedKernel>],
        fastest: Vec<Stage<CallGroup>>,
        buffers: &'a Buffers,
        factory: &'a KernelFactory,
    ) -> Self {
        let spans = spans(stages, buffers);
        let live = live_bytes(&spans, stages.len(), buffers);
        let mut choices =
            Self { stages, buffers, spans, live, candidates: Vec::new(), built: HashMap::new(), factory };
        for (index, (stage, fastest)) in stages.iter().zip(fastest).enumerate() {
            let cycles = factory.cycles_to_save_memory(stage);
            let candidates = [(fastest, 0), (factory.smallest(stage), cycles)];
            choices.candidates.push(
                candidates.map(|(stage, cycles)| choices.candidate(index..index + 1, stage, cycles)).into(),
            );
        }
        choices.add_call_groups();
        choices
    }

    /// From the fastest selection to the one with the lowest peak, of those that add at most `affordable` cycles.
    pub fn fastest_first(&self, affordable: u64) -> Vec<Selection<'_>> {
        let (mut selections, mut limit) = (Vec::new(), usize::MAX);
        let lowest = self
            .best(usize::MAX, |total, candidate| total.max(candidate.peak as u64))
            .map_or(0, |selection| selection.peak);
        while let Some(selection) =
            self.best(limit, |total, candidate| total.saturating_add(candidate.cycles))
            && selection.cycles() <= affordable
        {
            let peak = selection.peak;
            selections.push(selection);
            if peak <= lowest {
                break;
            }
            limit = lowest.max(peak - peak.div_ceil(100) * STEP_PERCENT.min(peak));
        }
        selections
    }

    /// The stages of `selection`, with its call groups in several patterns of directions. If all ran downward, each output
    /// would lie lower than the last, and the arena would hold the whole descent.
    pub fn arrangements(&self, selection: &Selection) -> Vec<Vec<Stage<CallGroup>>> {
        let upward = |candidate: &&Candidate| {
            let heights = Some(&candidate.heights).filter(|heights| !heights.is_empty())?;
            Some(Stage::Run(self.call_group(candidate.stages.clone(), heights, Direction::Upward)?.0))
        };
        let upward: Vec<_> = selection.candidates.iter().map(upward).collect();
        let call_groups: Vec<usize> = (0..upward.len()).filter(|&index| upward[index].is_some()).collect();
        // The candidates that run upward: none, every other call group, or those among every other candidate.
        let mut patterns: Vec<Vec<usize>> = vec![
            Vec::new(),
            call_groups.iter().copied().skip(1).step_by(2).collect(),
            call_groups.iter().copied().filter(|index| index % 2 != call_groups[0] % 2).collect(),
        ];
        patterns.dedup();
        let stages = |pattern: Vec<usize>| {
            let stage = |(index, candidate): (usize, &&Candidate)| {
                upward[index]
                    .as_ref()
                    .filter(|_| pattern.contains(&index))
                    .unwrap_or(&candidate.stage)
                    .clone()
            };
            selection.candidates.iter().enumerate().map(stage).collect()
        };
        patterns.into_iter().map(stages).collect()
    }

    /// The selection with the least `score` whose peak is within `limit`.
    fn best(&self, limit: usize, score: impl Fn(u64, &Candidate) -> u64) -> Option<Selection<'_>> {
        // For each number of stages: the least score with which they can be run, and the last candidate.
        let mut best: Vec<Option<(u64, Option<&Candidate>)>> = vec![None; self.candidates.len() + 1];
        best[0] = Some((0, None));
        for candidate in self.candidates.iter().flatten().filter(|candidate| candidate.peak <= limit) {
            if let Some((before, _)) = best[candidate.stages.start]
                && best[candidate.stages.end].is_none_or(|(other, _)| score(before, candidate) < other)
            {
                best[candidate.stages.end] = Some((score(before, candidate), Some(candidate)));
            }
        }
        let last = best[self.candidates.len()]?.1;
        let mut candidates: Vec<_> =
            std::iter::successors(last, |candidate| best[candidate.stages.start]?.1).collect();
        candidates.reverse();
        Some(Selection {
            peak: candidates.iter().map(|candidate| candidate.peak).max().unwrap_or(0),
            candidates,
        })
    }

    fn add_call_groups(&mut self) {
        let divisible: Vec<_> = (0..self.stages.len()).map(|index| self.divisible(index)).collect();
        // No call group helps below the peak of what cannot be divided.
        let whole: Vec<usize> =
            self.candidates.iter().map(|candidates| candidates[0].peak.min(candidates[1].peak)).collect();
        let fixed =
            whole.iter().zip(&divisible).filter(|(_, planned)| planned.is_none()).map(|(peak, _)| *peak);
        let mut peaks = whole.clone();
        peaks.sort_unstable_by(|a, b| b.cmp(a));
        let ends = [self.live[0], self.live[self.stages.len()]];
        let floor = fixed.chain(ends).chain(peaks.get(MOST_CANDIDATES).copied()).max().unwrap_or(0);

        for start in 0..self.stages.len() {
            let kernels: Vec<_> =
                divisible[start..].iter().take(MOST_MEMBERS).map_while(Option::as_ref).collect();
            // A call group starts and ends with a kernel that gains from it.
            for end in
                (start + 1..=start + kernels.len()).filter(|end| whole[start].min(whole[end - 1]) > floor)
            {
                let heights =
                    |bands| kernels[..end - start].iter().map(|planned| planned.height(bands)).collect();
                let mut cuts: Vec<Vec<usize>> = BAND_COUNTS.map(heights).into();
                cuts.dedup();
                for heights in cuts {
                    for ((index, planned), &height) in (start..).zip(&kernels).zip(&heights) {
                        self.built
                            .entry((index, height))
                            .or_insert_with(|| planned.smallest(height, self.factory));
                    }
                    if let Some((call_group, cycles)) =
                        self.call_group(start..end, &heights, Direction::Downward)
                    {
                        let candidate = self.candidate(
                            start..end,
                            Stage::Run(call_group),
                            cycles + self.small_cycles(start..end),
                        );
                        self.add(Candidate { heights, ..candidate });
                    }
                }
            }
        }
    }

    fn call_group(
        &self,
        stages: Range<usize>,
        heights: &[usize],
        direction: Direction,
    ) -> Option<(CallGroup, u64)> {
        let member = |(index, &height)| {
            let banded: &Banded = &self.built[&(index, height)];
            let span = &self.spans[&banded.routine.slots[0]];
            let is_private = span.first >= stages.start as isize && span.last < stages.end as isize;
            Member { banded, has_all_writers: span.writers == 1, is_private }
        };
        interleave(&stages.clone().zip(heights).map(member).collect::<Vec<_>>(), direction, self.factory)
    }

    fn small_cycles(&self, stages: Range<usize>) -> u64 {
        self.candidates[stages].iter().map(|candidates| candidates[1].cycles).sum()
    }

    /// Keeps `candidate` unless another for the same stages is no worse in both respects.
    fn add(&mut self, candidate: Candidate) {
        let candidates = &mut self.candidates[candidate.stages.start];
        if !candidates.iter().any(|other| {
            other.stages == candidate.stages
                && other.peak <= candidate.peak
                && other.cycles <= candidate.cycles
        }) {
            candidates.push(candidate);
        }
    }

    fn divisible(&self, index: usize) -> Option<Divisible<'a>> {
        let planned = |index: usize| match self.stages.get(index)? {
            Stage::Run(planned) => Some(planned),
            _ => None,
        };
        // The rows of the next kernel's input, of its own result, and of the last kernel's result.
        let next = planned(index + 1).and_then(|next| next.cost_inputs.inputs.first());
        let last = index.checked_sub(1).and_then(planned).map(|last| &last.cost_inputs.output);
        let own = &planned(index)?.cost_inputs.output;
        let shapes = [next.filter(|ty| ty.count() == own.count()), Some(own), last].into_iter().flatten();
        let rows = shapes.filter_map(|ty| {
            ty.shape[..ty.rank().saturating_sub(1)].iter().copied().find(|&extent| extent > 1)
        });
        Divisible::rising(planned(index)?, rows)
    }

    fn candidate(&self, stages: Range<usize>, stage: Stage<CallGroup>, cycles: u64) -> Candidate {
        let mut used: Vec<&Storage> =
            self.stages[stages.clone()].iter().flat_map(Stage::uses).map(|(source, _)| source).collect();
        used.sort_by_key(|&source| self.spans.get_index_of(source));
        used.dedup();
        let live_at = |edge: usize| {
            let is_live = move |source: &&Storage| {
                (self.spans[*source].first + 1..=self.spans[*source].last).contains(&(edge as isize))
            };
            used.iter().copied().filter(is_live).cloned()
        };
        let mut liveness = Liveness::new(self.buffers);
        liveness.whole(live_at(stages.start));
        liveness.stage(&stage);
        liveness.whole(live_at(stages.end));
        let own: usize = live_at(stages.start).filter_map(|source| self.buffers.bytes(&source)).sum();
        Candidate {
            peak: self.live[stages.start] - own + Lifetime::peak(&liveness.lifetimes()),
            stages,
            stage,
            heights: Vec::new(),
            cycles,
        }
    }
}

fn spans(stages: &[Stage<PlannedKernel>], buffers: &Buffers) -> IndexMap<Storage, Span> {
    let inside = stages.iter().zip(0..).flat_map(|(stage, index)| {
        stage.uses().into_iter().map(move |(source, writes)| (source.clone(), index, writes))
    });
    let before = buffers.inputs().map(|source| (source, -1, true));
    let after = buffers.outputs().map(|source| (source, stages.len() as isize, false));
    let mut spans = IndexMap::new();
    for (source, index, writes) in before.chain(inside).chain(after) {
        let span = spans.entry(source).or_insert(Span { first: index, last: index, writers: 0 });
        span.last = index;
        span.writers += usize::from(writes);
    }
    spans
}

/// Before each stage, and after the last.
fn live_bytes(spans: &IndexMap<Storage, Span>, count: usize, buffers: &Buffers) -> Vec<usize> {
    let mut changes = vec![0; count + 2];
    for (source, span) in spans {
        let bytes = buffers.bytes(source).unwrap_or(0) as isize;
        changes[(span.first + 1) as usize] += bytes;
        changes[(span.last + 1) as usize] -= bytes;
    }
    let mut live = 0;
    let total = |change: isize| {
        live += change;
        live as usize
    };
    changes.into_iter().map(total).collect()
}
