//! The ways to run each stretch of kernels, and the fastest mix of them for each peak.

use std::collections::HashMap;
use std::ops::Range;

use indexmap::IndexMap;

use super::band::{Banded, Divisible};
use super::turns::{Direction, Member, interleave};
use crate::backend::memory::Source;
use crate::backend::memory::arena::Lifetime;
use crate::backend::plan::{Stage, Task};
use crate::backend::routine::{Round, Routine, Workshop};
use crate::backend::usage::{Buffers, Usage};

/// The kernels in one round.
const MOST_MEMBERS: usize = 16;
/// Each kernel of a round is cut into at least one of these numbers of bands, if it has the rows.
const BAND_COUNTS: [usize; 4] = [3, 8, 24, usize::MAX];
/// Only so many kernels, those with the highest peaks, are considered for bands.
const MOST_CANDIDATES: usize = 256;
/// Each mix has a peak at least this many hundredths below the last.
const STEP_PERCENT: usize = 2;

/// One way to run some consecutive stages.
struct Way {
    stages: Range<usize>,
    stage: Stage<Round>,
    /// The rows in a band of each kernel, if they run by bands.
    heights: Vec<usize>,
    /// The most bytes that are live, all other tensors included.
    peak: usize,
    /// Beyond those of the fastest way.
    cycles: u64,
}

/// A way for every stage.
pub struct Mix<'a> {
    ways: Vec<&'a Way>,
    pub peak: usize,
}

impl Mix<'_> {
    /// Where the peak is: of the kernels that run then, the one with the largest tensors.
    pub fn largest_layer(&self) -> Option<&Routine> {
        let way = self.ways.iter().rev().max_by_key(|way| way.peak)?;
        let bytes = |routine: &&Routine| {
            routine.info.output.bytes() + routine.info.inputs.first().map_or(0, |ty| ty.bytes())
        };
        let routines =
            way.stage.jobs().into_iter().flat_map(|round| &round.routines).map(|routine| &**routine);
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
    stages: &'a [Stage<Task>],
    buffers: &'a Buffers<'a>,
    spans: IndexMap<Source, Span>,
    /// The bytes that are live before each stage.
    live: Vec<usize>,
    /// By their first stage.
    ways: Vec<Vec<Way>>,
    /// By stage and height.
    built: HashMap<(usize, usize), Banded>,
    workshop: &'a Workshop<'a>,
}

impl<'a> Choices<'a> {
    pub fn new(
        stages: &'a [Stage<Task>],
        fastest: Vec<Stage<Round>>,
        buffers: &'a Buffers,
        workshop: &'a Workshop,
    ) -> Self {
        let spans = spans(stages, buffers);
        let live = live_bytes(&spans, stages.len(), buffers);
        let mut choices =
            Self { stages, buffers, spans, live, ways: Vec::new(), built: HashMap::new(), workshop };
        for (index, (stage, fastest)) in stages.iter().zip(fastest).enumerate() {
            // Smaller bands of staged rows repeat more of their edges.
            let cycles = stage.jobs().iter().map(|task| task.work.cycles(&workshop.costs) / 16 + 1).sum();
            let ways = [(fastest, 0), (workshop.smallest(stage), cycles)];
            choices
                .ways
                .push(ways.map(|(stage, cycles)| choices.way(index..index + 1, stage, cycles)).into());
        }
        choices.add_rounds();
        choices
    }

    /// From the fastest mix to the one with the lowest peak.
    pub fn fastest_first(&self) -> Vec<Mix<'_>> {
        let (mut mixes, mut limit) = (Vec::new(), usize::MAX);
        let lowest = self.best(usize::MAX, |total, way| total.max(way.peak as u64)).map_or(0, |mix| mix.peak);
        while let Some(mix) = self.best(limit, |total, way| total.saturating_add(way.cycles)) {
            let peak = mix.peak;
            mixes.push(mix);
            if peak <= lowest {
                break;
            }
            limit = lowest.max(peak - peak.div_ceil(100) * STEP_PERCENT.min(peak));
        }
        mixes
    }

    /// The stages of `mix`, with its rounds in several patterns of directions. If all ran downward, each output
    /// would lie lower than the last, and the arena would hold the whole descent.
    pub fn arrangements(&self, mix: &Mix) -> Vec<Vec<Stage<Round>>> {
        let upward = |way: &&Way| {
            let heights = Some(&way.heights).filter(|heights| !heights.is_empty())?;
            Some(Stage::Run(self.round(way.stages.clone(), heights, Direction::Upward)?.0))
        };
        let upward: Vec<_> = mix.ways.iter().map(upward).collect();
        let rounds: Vec<usize> = (0..upward.len()).filter(|&index| upward[index].is_some()).collect();
        // The ways that run upward: none, every other round, or those among every other way.
        let mut patterns: Vec<Vec<usize>> = vec![
            Vec::new(),
            rounds.iter().copied().skip(1).step_by(2).collect(),
            rounds.iter().copied().filter(|index| index % 2 != rounds[0] % 2).collect(),
        ];
        patterns.dedup();
        let stages = |pattern: Vec<usize>| {
            let stage = |(index, way): (usize, &&Way)| {
                upward[index].as_ref().filter(|_| pattern.contains(&index)).unwrap_or(&way.stage).clone()
            };
            mix.ways.iter().enumerate().map(stage).collect()
        };
        patterns.into_iter().map(stages).collect()
    }

    /// The mix with the least `score` whose peak is within `limit`.
    fn best(&self, limit: usize, score: impl Fn(u64, &Way) -> u64) -> Option<Mix<'_>> {
        // For each number of stages: the least score with which they can be run, and the last way.
        let mut best: Vec<Option<(u64, Option<&Way>)>> = vec![None; self.ways.len() + 1];
        best[0] = Some((0, None));
        for way in self.ways.iter().flatten().filter(|way| way.peak <= limit) {
            if let Some((before, _)) = best[way.stages.start]
                && best[way.stages.end].is_none_or(|(other, _)| score(before, way) < other)
            {
                best[way.stages.end] = Some((score(before, way), Some(way)));
            }
        }
        let last = best[self.ways.len()]?.1;
        let mut ways: Vec<_> = std::iter::successors(last, |way| best[way.stages.start]?.1).collect();
        ways.reverse();
        Some(Mix { peak: ways.iter().map(|way| way.peak).max().unwrap_or(0), ways })
    }

    fn add_rounds(&mut self) {
        let divisible: Vec<_> = (0..self.stages.len()).map(|index| self.divisible(index)).collect();
        // No round helps below the peak of what cannot be divided.
        let whole: Vec<usize> = self.ways.iter().map(|ways| ways[0].peak.min(ways[1].peak)).collect();
        let fixed = whole.iter().zip(&divisible).filter(|(_, task)| task.is_none()).map(|(peak, _)| *peak);
        let mut peaks = whole.clone();
        peaks.sort_unstable_by(|a, b| b.cmp(a));
        let ends = [self.live[0], self.live[self.stages.len()]];
        let floor = fixed.chain(ends).chain(peaks.get(MOST_CANDIDATES).copied()).max().unwrap_or(0);

        for start in 0..self.stages.len() {
            let tasks: Vec<_> =
                divisible[start..].iter().take(MOST_MEMBERS).map_while(Option::as_ref).collect();
            // A round starts and ends with a kernel that gains from it.
            for end in
                (start + 1..=start + tasks.len()).filter(|end| whole[start].min(whole[end - 1]) > floor)
            {
                let heights = |bands| tasks[..end - start].iter().map(|task| task.height(bands)).collect();
                let mut cuts: Vec<Vec<usize>> = BAND_COUNTS.map(heights).into();
                cuts.dedup();
                for heights in cuts {
                    for ((index, task), &height) in (start..).zip(&tasks).zip(&heights) {
                        self.built
                            .entry((index, height))
                            .or_insert_with(|| task.build(height, self.workshop));
                    }
                    if let Some((round, cycles)) = self.round(start..end, &heights, Direction::Downward) {
                        let way =
                            self.way(start..end, Stage::Run(round), cycles + self.small_cycles(start..end));
                        self.add(Way { heights, ..way });
                    }
                }
            }
        }
    }

    fn round(&self, stages: Range<usize>, heights: &[usize], direction: Direction) -> Option<(Round, u64)> {
        let member = |(index, &height)| {
            let banded: &Banded = &self.built[&(index, height)];
            let span = &self.spans[&banded.routine.slots[0]];
            let is_private = span.first >= stages.start as isize && span.last < stages.end as isize;
            Member { banded, is_only_writer: span.writers == 1, is_private }
        };
        interleave(&stages.clone().zip(heights).map(member).collect::<Vec<_>>(), direction, self.workshop)
    }

    fn small_cycles(&self, stages: Range<usize>) -> u64 {
        self.ways[stages].iter().map(|ways| ways[1].cycles).sum()
    }

    /// Keeps `way` unless another for the same stages is no worse in both respects.
    fn add(&mut self, way: Way) {
        let ways = &mut self.ways[way.stages.start];
        if !ways
            .iter()
            .any(|other| other.stages == way.stages && other.peak <= way.peak && other.cycles <= way.cycles)
        {
            ways.push(way);
        }
    }

    fn divisible(&self, index: usize) -> Option<Divisible<'a>> {
        let task = |index: usize| match self.stages.get(index)? {
            Stage::Run(task) => Some(task),
            _ => None,
        };
        // The rows of the next kernel's input, of its own result, and of the last kernel's result.
        let next = task(index + 1).and_then(|next| next.work.inputs.first());
        let last = index.checked_sub(1).and_then(task).map(|last| &last.work.output);
        let own = &task(index)?.work.output;
        let shapes = [next.filter(|ty| ty.count() == own.count()), Some(own), last].into_iter().flatten();
        let rows = shapes.filter_map(|ty| {
            ty.shape[..ty.rank().saturating_sub(1)].iter().copied().find(|&extent| extent > 1)
        });
        Divisible::of(task(index)?, rows)
    }

    fn way(&self, stages: Range<usize>, stage: Stage<Round>, cycles: u64) -> Way {
        let mut used: Vec<&Source> =
            self.stages[stages.clone()].iter().flat_map(Stage::uses).map(|(source, _)| source).collect();
        used.sort_by_key(|&source| self.spans.get_index_of(source));
        used.dedup();
        let live_at = |edge: usize| {
            let is_live = move |source: &&Source| {
                (self.spans[*source].first + 1..=self.spans[*source].last).contains(&(edge as isize))
            };
            used.iter().copied().filter(is_live).cloned()
        };
        let mut usage = Usage::new(self.buffers);
        usage.whole(live_at(stages.start));
        usage.stage(&stage);
        usage.whole(live_at(stages.end));
        let own: usize = live_at(stages.start).filter_map(|source| self.buffers.bytes(&source)).sum();
        Way {
            peak: self.live[stages.start] - own + Lifetime::peak(&usage.lifetimes()),
            stages,
            stage,
            heights: Vec::new(),
            cycles,
        }
    }
}

fn spans(stages: &[Stage<Task>], buffers: &Buffers) -> IndexMap<Source, Span> {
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
fn live_bytes(spans: &IndexMap<Source, Span>, count: usize, buffers: &Buffers) -> Vec<usize> {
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
