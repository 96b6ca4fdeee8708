//! Kernels that have been built, and the order in which they are called.

use std::ops::Range;
use std::rc::Rc;

use smallvec::SmallVec;

use super::code::{Built, Room};
use super::kernels::{self, Chain, Core};
use super::memory::{Argument, Source, Traffic};
use super::plan::{Stage, Task};
use super::{Arithmetic, KernelInfo, Options, TargetCosts};

/// A model with less work than this many of the smallest tasks loses more by moving data between cores than it gains.
const LEAST_TASKS_IN_ALL: u64 = 100;

/// Between the scratch memories of two tasks, so that one core's prefetcher does not take the other's lines.
const TASK_GAP: usize = 4096;

pub struct Routine {
    pub built: Built,
    pub info: KernelInfo,
    /// The shapes that it works on, for people to read.
    pub sizes: String,
    /// The buffer behind each [`Source::Slot`].
    pub slots: Vec<Source>,
    /// Of the whole task, however many calls it takes.
    pub traffic: Traffic,
}

/// One call of a whole kernel, or several kernels that take turns band by band.
#[derive(Clone)]
pub struct Round {
    pub routines: Vec<Rc<Routine>>,
    pub turns: Vec<Turn>,
}

#[derive(Clone, Default)]
pub struct Turn {
    pub routine: usize,
    /// The bytes of its buffer that each slot stands for.
    pub spans: SmallVec<[Range<usize>; 4]>,
}

impl From<Routine> for Round {
    fn from(routine: Routine) -> Self {
        Self { routines: vec![Rc::new(routine)], turns: vec![Turn::default()] }
    }
}

impl Routine {
    /// From one task's scratch memory to the next.
    pub fn scratch_pitch(&self) -> usize {
        self.built.scratch_bytes + if self.built.tasks > 1 { TASK_GAP } else { 0 }
    }

    /// What it uses whole, whichever turn it is.
    pub fn sources(&self) -> impl Iterator<Item = &Source> {
        self.built.arguments.iter().filter_map(|argument| match argument {
            Argument::Data { source: Source::Slot(_), .. } | Argument::Scratch { .. } => None,
            Argument::Data { source, .. } => Some(source),
        })
    }
}

/// Builds the routines of one model.
pub struct Workshop<'a> {
    options: &'a Options,
    pub costs: TargetCosts,
    most_tasks: usize,
}

impl<'a> Workshop<'a> {
    /// The work in `stages` decides whether any kernel is split between threads.
    pub fn new(options: &'a Options, stages: &[Stage<Task>]) -> Self {
        let costs = TargetCosts::new(options.target, []);
        let tasks = stages.iter().flat_map(Stage::jobs);
        let cycles = tasks.map(|task| task.work.cycles(&costs)).fold(0, u64::saturating_add);
        let is_worth_splitting = cycles / LEAST_TASKS_IN_ALL + 1 >= options.min_task_cycles;
        Self { options, costs, most_tasks: options.threads.filter(|_| is_worth_splitting).unwrap_or(1) }
    }

    pub fn splits(&self) -> bool {
        self.most_tasks > 1
    }

    pub fn fastest(&self, stage: &Stage<Task>) -> Stage<Round> {
        stage.map(&mut |task| {
            let parts = task.work.cycles(&self.costs) / self.options.min_task_cycles.max(1);
            let parts = parts.clamp(1, self.most_tasks as u64) as usize;
            self.build(task, &task.chain, parts, self.options.target.room()).into()
        })
    }

    pub fn smallest(&self, stage: &Stage<Task>) -> Stage<Round> {
        stage.map(&mut |task| self.build(task, &task.chain, 1, Room::Least).into())
    }

    /// `chain` is the task's own, or one band of it.
    pub fn build(&self, task: &Task, chain: &Chain, parts: usize, room: Room) -> Routine {
        let built = kernels::build(chain, self.options.target.isa(), parts, room);
        let (whole, work) = (task.chain.first(), &task.work);
        let core = whole.core.as_ref();
        let macs = core.map_or(0, Core::multiply_accumulates);
        let info = KernelInfo {
            kind: core.map_or("elementwise", |core| core.op.kind().name().trim_start_matches("tosa.")),
            ops: task.ops.clone(),
            inputs: work.inputs.clone(),
            output: work.output.clone(),
            macs,
            arithmetic: core.filter(|_| macs > 0).map(|core| Arithmetic::of(core.operands[0].ty.element)),
            cycles: work.cycles(&self.costs),
            tasks: built.tasks,
            bands: 1,
        };
        Routine { built, info, sizes: whole.sizes(), slots: Vec::new(), traffic: traffic(&task.chain) }
    }
}

/// What passes between a chain's own kernels is left out.
fn traffic(Chain { kernels, private, .. }: &Chain) -> Traffic {
    let earlier = |index: usize| kernels[..index].iter().map(|kernel| &kernel.output.source);
    let reads = kernels.iter().enumerate().flat_map(|(index, kernel)| {
        kernel.reads().filter(move |view| earlier(index).all(|source| *source != view.source))
    });
    let writes = kernels.iter().zip(private).filter(|(_, private)| !**private);
    Traffic::of(reads, writes.map(|(kernel, _)| &kernel.output))
}
