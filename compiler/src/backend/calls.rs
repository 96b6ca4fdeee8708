//! Kernels that have been built, and the order in which they are called.

use std::ops::Range;
use std::rc::Rc;

use smallvec::SmallVec;

use super::code::{Budget, Built, MemoryPolicy};
use super::kernels::{Anchor, KERNEL_CYCLES, RowGroup};
use super::plan::{PlannedKernel, Stage};
use super::view::{Argument, Storage, Traffic};
use super::{Arithmetic, KernelInfo, Method, Options, Target, TargetCosts, kernels};

/// A model with less work than this many of the smallest tasks loses more by moving data between cores than it gains.
const LEAST_TASKS_IN_ALL: u64 = 32;

/// Smaller bands cost about one part in so many that no estimate shows, in the overheads of their loops.
const UNMODELLED_SHARE: u64 = 32;
/// The same where estimates are counts of instructions, which show most of that.
const UNCOUNTED_SHARE: u64 = 256;
/// To find a band's call in the table, and to work out its arguments.
const BAND_CALL_INSTRUCTIONS: u64 = 40;

/// A task's share is cut into so many parts, if each has the work of as many of the smallest tasks, and the estimate
/// grows by no more than that factor. A task that is done takes parts from the others.
const PARTS_PER_TASK: [usize; 2] = [4, 2];
const LEAST_TASKS_IN_A_PART: u64 = 8;
const MOST_COST_OF_PARTS: f64 = 1.03;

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
        self.built.scratch_bytes + if self.info.tasks > 1 { TASK_GAP } else { 0 }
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

    fn budget(&self, parts: usize, memory: MemoryPolicy) -> Budget {
        Budget { parts, memory, shares_weights: self.options.family.is_some() }
    }

    /// The estimate for one thread.
    fn cycles(&self, planned: &PlannedKernel, memory: MemoryPolicy) -> u64 {
        (self.scheduled_cycles(&planned.row_group, self.budget(1, memory)))
            .map_or_else(|| planned.cost_inputs.cycles(&self.costs), |cycles| cycles.ceil() as u64)
    }

    fn scheduled_cycles(&self, row_group: &RowGroup, budget: Budget) -> Option<f64> {
        Some(self.costs.schedule_of(row_group.first(), budget)?.cycles)
    }

    /// The estimate for one thread of `row_group`, which is one of so many `bands` of the planned kernel.
    pub fn band_cycles(&self, planned: &PlannedKernel, row_group: &RowGroup, bands: usize) -> u64 {
        self.band_cycles_with(self.costs.budget.memory, planned, row_group, bands)
    }

    /// How much longer so many `bands` take than one call, all with the least memory, where instructions can be counted.
    pub fn counted_band_cycles(&self, planned: &PlannedKernel, band: &RowGroup, bands: usize) -> Option<u64> {
        let cycles = |row_group, bands| self.band_cycles_with(MemoryPolicy::Least, planned, row_group, bands);
        self.counts_instructions().then(|| {
            (bands as u64 * cycles(band, bands)).saturating_sub(cycles(&planned.row_group, 1))
                + bands as u64 * BAND_CALL_INSTRUCTIONS
        })
    }

    fn counts_instructions(&self) -> bool {
        self.options.target.isa().is_single_issue()
    }

    fn band_cycles_with(
        &self,
        memory: MemoryPolicy,
        planned: &PlannedKernel,
        row_group: &RowGroup,
        bands: usize,
    ) -> u64 {
        let whole = || planned.cost_inputs.cycles(&self.costs) as f64;
        let shared = || whole() / bands as f64 + if bands > 1 { KERNEL_CYCLES } else { 0.0 };
        self.scheduled_cycles(row_group, self.budget(1, memory)).unwrap_or_else(shared).ceil() as u64
    }

    /// How much longer [`Self::smallest`] takes than [`Self::fastest`]. It is never nothing, so that the fastest wins a tie.
    pub fn cycles_to_save_memory(&self, stage: &Stage<PlannedKernel>) -> u64 {
        let extra = |planned: &&PlannedKernel| {
            let [fastest, smallest] =
                [self.costs.budget.memory, MemoryPolicy::Least].map(|memory| self.cycles(planned, memory));
            let share = if self.counts_instructions() { UNCOUNTED_SHARE } else { UNMODELLED_SHARE };
            smallest.saturating_sub(fastest) + fastest / share + 1
        };
        stage.jobs().iter().map(extra).sum()
    }

    pub fn most_tasks(&self) -> usize {
        self.most_tasks
    }

    pub fn fastest(&self, stage: &Stage<PlannedKernel>) -> Stage<CallGroup> {
        stage.map(&mut |planned| self.build_fastest(planned, &planned.row_group, 1).into())
    }

    /// `row_group` is the planned kernel's own, or one of so many `bands` of it.
    pub fn build_fastest(&self, planned: &PlannedKernel, row_group: &RowGroup, bands: usize) -> Routine {
        let budget = |parts| self.budget(parts, self.costs.budget.memory);
        let work = self.band_cycles(planned, row_group, bands) / self.options.min_task_cycles.max(1);
        let tasks = work.clamp(1, self.most_tasks as u64) as usize;
        let estimate = |parts| self.scheduled_cycles(row_group, budget(parts)).unwrap_or(0.0);
        // Taking parts needs the atomics of GCC or Clang.
        let may_balance =
            tasks > 1 && self.options.target != Target::Portable && budget(1).has_ample_memory();
        let is_cheap = |&parts: &usize| {
            work >= parts as u64 * LEAST_TASKS_IN_A_PART
                && estimate(parts) <= estimate(tasks) * MOST_COST_OF_PARTS
        };
        let balanced = |parts: usize| {
            let routine = self.build(planned, row_group, budget(parts), tasks);
            (routine.built.parts == parts && !routine.built.function.can_fail()).then_some(routine)
        };
        (PARTS_PER_TASK
            .iter()
            .filter(|_| may_balance)
            .map(|each| each * tasks)
            .filter(is_cheap)
            .find_map(balanced))
        .unwrap_or_else(|| self.build(planned, row_group, budget(tasks), tasks))
    }

    pub fn smallest(&self, stage: &Stage<PlannedKernel>) -> Stage<CallGroup> {
        stage.map(&mut |planned| self.build_smallest(planned, &planned.row_group).into())
    }

    /// `row_group` is the planned kernel's own, or one band of it.
    pub fn build_smallest(&self, planned: &PlannedKernel, row_group: &RowGroup) -> Routine {
        self.build(planned, row_group, self.budget(1, MemoryPolicy::Least), 1)
    }

    fn build(&self, planned: &PlannedKernel, row_group: &RowGroup, budget: Budget, tasks: usize) -> Routine {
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
            tasks: tasks.min(built.parts),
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
