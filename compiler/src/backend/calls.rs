//! Kernels that have been built, and the order in which they are called.

use std::ops::Range;
use std::rc::Rc;

use smallvec::SmallVec;

use super::code::{Budget, Built, MemoryPolicy};
use super::kernels::{Anchor, RowGroup};
use super::plan::{PlannedKernel, Stage};
use super::view::{Argument, Storage, Traffic};
use super::{Arithmetic, KernelInfo, Method, Options, TargetCosts, kernels};

/// A model with less work than this many of the smallest tasks loses more by moving data between cores than it gains.
const LEAST_TASKS_IN_ALL: u64 = 100;

/// Smaller bands cost about one part in so many that no estimate shows, in the overheads of their loops.
const UNMODELLED_SHARE: u64 = 32;

/// Between the scratch memories of two tasks, so that one core's prefetcher does not take the other's lines.
const TASK_GAP: usize = 4096;

pub struct Routine {
    pub built: Built,
    pub info: KernelInfo,
    /// The shapes that it works on and its method, for people to read.
    pub sizes: String,
    /// The buffer behind each [`Storage::Slot`].
    pub slots: Vec<Storage>,
    /// Of the whole kernel, however many calls it takes.
    pub traffic: Traffic,
}

/// One call of a whole kernel, or several kernels that alternate band by band.
#[derive(Clone)]
pub struct CallGroup {
    pub routines: Vec<Rc<Routine>>,
    pub band_calls: Vec<BandCall>,
}

#[derive(Clone, Default)]
pub struct BandCall {
    pub routine: usize,
    /// The bytes of its buffer that each slot stands for.
    pub spans: SmallVec<[Range<usize>; 4]>,
}

impl From<Routine> for CallGroup {
    fn from(routine: Routine) -> Self {
        Self { routines: vec![Rc::new(routine)], band_calls: vec![BandCall::default()] }
    }
}

impl Routine {
    /// From one task's scratch memory to the next.
    pub fn scratch_pitch(&self) -> usize {
        self.built.scratch_bytes + if self.built.tasks > 1 { TASK_GAP } else { 0 }
    }

    /// What it uses whole, in every band call.
    pub fn sources(&self) -> impl Iterator<Item = &Storage> {
        self.built.arguments.iter().filter_map(|argument| match argument {
            Argument::Data { source: Storage::Slot(_), .. } | Argument::Scratch { .. } => None,
            Argument::Data { source, .. } => Some(source),
        })
    }
}

/// Builds the routines of one model.
pub struct KernelFactory<'a> {
    options: &'a Options,
    pub costs: TargetCosts,
    most_tasks: usize,
}

impl<'a> KernelFactory<'a> {
    /// The work in `stages` decides whether any kernel is split between threads.
    pub fn new(options: &'a Options, stages: &[Stage<PlannedKernel>]) -> Self {
        let costs = TargetCosts::new(options.target, []).for_goal(options.goal);
        let factory = Self { options, costs, most_tasks: 1 };
        let kernels = stages.iter().flat_map(Stage::jobs);
        let cycles = kernels
            .map(|planned| factory.cycles(planned, factory.costs.budget.memory))
            .fold(0, u64::saturating_add);
        let is_worth_splitting = cycles / LEAST_TASKS_IN_ALL + 1 >= options.min_task_cycles;
        Self { most_tasks: options.threads.filter(|_| is_worth_splitting).unwrap_or(1), ..factory }
    }

    fn budget(&self, tasks: usize, memory: MemoryPolicy) -> Budget {
        Budget { tasks, memory, shares_weights: self.options.family.is_some() }
    }

    /// The estimate for one thread.
    fn cycles(&self, planned: &PlannedKernel, memory: MemoryPolicy) -> u64 {
        let schedule = self.costs.schedule_of(planned.row_group.first(), self.budget(1, memory));
        schedule
            .map_or_else(|| planned.cost_inputs.cycles(&self.costs), |schedule| schedule.cycles.ceil() as u64)
    }

    /// How much longer [`Self::smallest`] takes than [`Self::fastest`]. It is never nothing, so that the fastest wins a tie.
    pub fn cycles_to_save_memory(&self, stage: &Stage<PlannedKernel>) -> u64 {
        let extra = |planned: &&PlannedKernel| {
            let [fastest, smallest] =
                [self.costs.budget.memory, MemoryPolicy::Least].map(|memory| self.cycles(planned, memory));
            smallest.saturating_sub(fastest) + fastest / UNMODELLED_SHARE + 1
        };
        stage.jobs().iter().map(extra).sum()
    }

    pub fn splits(&self) -> bool {
        self.most_tasks > 1
    }

    pub fn fastest(&self, stage: &Stage<PlannedKernel>) -> Stage<CallGroup> {
        stage.map(&mut |planned| {
            let memory = self.costs.budget.memory;
            let tasks = self.cycles(planned, memory) / self.options.min_task_cycles.max(1);
            let tasks = tasks.clamp(1, self.most_tasks as u64) as usize;
            self.build(planned, &planned.row_group, self.budget(tasks, memory)).into()
        })
    }

    pub fn smallest(&self, stage: &Stage<PlannedKernel>) -> Stage<CallGroup> {
        stage.map(&mut |planned| self.build_smallest(planned, &planned.row_group).into())
    }

    /// `row_group` is the planned kernel's own, or one band of it.
    pub fn build_smallest(&self, planned: &PlannedKernel, row_group: &RowGroup) -> Routine {
        self.build(planned, row_group, self.budget(1, MemoryPolicy::Least))
    }

    fn build(&self, planned: &PlannedKernel, row_group: &RowGroup, budget: Budget) -> Routine {
        let schedule = self.costs.schedule_of(row_group.first(), budget);
        let built = kernels::build(row_group, self.options.target.isa(), budget, schedule.as_deref());
        let (whole, cost_inputs) = (planned.row_group.first(), &planned.cost_inputs);
        let anchor = whole.anchor.as_ref();
        let macs = anchor.map_or(0, Anchor::multiply_accumulates);
        let info = KernelInfo {
            kind: anchor.map_or("elementwise", Anchor::kind),
            ops: planned.ops.clone(),
            inputs: cost_inputs.inputs.clone(),
            output: cost_inputs.output.clone(),
            macs,
            arithmetic: anchor
                .filter(|_| macs > 0)
                .map(|anchor| Arithmetic::of(anchor.operands[0].ty.element)),
            method: schedule.map(|schedule| Method { name: schedule.method(), tile: schedule.tile() }),
            cycles: self.cycles(planned, budget.memory),
            tasks: built.tasks,
            bands: 1,
        };
        let sizes = whole.sizes() + &info.method.map_or(String::new(), |method| format!("; {method}"));
        Routine { built, info, sizes, slots: Vec::new(), traffic: traffic(&planned.row_group) }
    }
}

/// What passes between a row group's own kernels is left out.
fn traffic(RowGroup { kernels, private, .. }: &RowGroup) -> Traffic {
    let earlier = |index: usize| kernels[..index].iter().map(|kernel| &kernel.output.source);
    let reads = kernels.iter().enumerate().flat_map(|(index, kernel)| {
        kernel.reads().filter(move |view| earlier(index).all(|source| *source != view.source))
    });
    let writes = kernels.iter().zip(private).filter(|(_, private)| !**private);
    Traffic::of(reads, writes.map(|(kernel, _)| &kernel.output))
}
