//! Kernels that have been built, and the order in which they are called.

use std::ops::Range;
use std::rc::Rc;

use smallvec::SmallVec;

use super::code::{Built, MemoryPolicy};
use super::kernels::{Anchor, RowGroup};
use super::plan::{PlannedKernel, Stage};
use super::view::{Argument, Storage, Traffic};
use super::{Arithmetic, KernelInfo, Options, TargetCosts, kernels};

/// A model with less work than this many of the smallest tasks loses more by moving data between cores than it gains.
const LEAST_TASKS_IN_ALL: u64 = 100;

/// Between the scratch memories of two tasks, so that one core's prefetcher does not take the other's lines.
const TASK_GAP: usize = 4096;

pub struct Routine {
    pub built: Built,
    pub info: KernelInfo,
    /// The shapes that it works on, for people to read.
    pub sizes: String,
    /// The buffer behind each [`Storage::Slot`].
    pub slots: Vec<Storage>,
    /// Of the whole task, however many calls it takes.
    pub traffic: Traffic,
}

/// One call of a whole kernel, or several kernels that take turns band by band.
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

    /// What it uses whole, whichever turn it is.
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
        let costs = TargetCosts::new(options.target, []);
        let tasks = stages.iter().flat_map(Stage::jobs);
        let cycles = tasks.map(|planned| planned.cost_inputs.cycles(&costs)).fold(0, u64::saturating_add);
        let is_worth_splitting = cycles / LEAST_TASKS_IN_ALL + 1 >= options.min_task_cycles;
        Self { options, costs, most_tasks: options.threads.filter(|_| is_worth_splitting).unwrap_or(1) }
    }

    pub fn splits(&self) -> bool {
        self.most_tasks > 1
    }

    pub fn fastest(&self, stage: &Stage<PlannedKernel>) -> Stage<CallGroup> {
        stage.map(&mut |planned| {
            let parts = planned.cost_inputs.cycles(&self.costs) / self.options.min_task_cycles.max(1);
            let parts = parts.clamp(1, self.most_tasks as u64) as usize;
            self.build(planned, &planned.row_group, parts, self.options.target.memory_policy()).into()
        })
    }

    pub fn smallest(&self, stage: &Stage<PlannedKernel>) -> Stage<CallGroup> {
        stage.map(&mut |planned| self.build(planned, &planned.row_group, 1, MemoryPolicy::Least).into())
    }

    /// `chain` is the task's own, or one band of it.
    pub fn build(
        &self,
        planned: &PlannedKernel,
        row_group: &RowGroup,
        parts: usize,
        memory_policy: MemoryPolicy,
    ) -> Routine {
        let built = kernels::build(row_group, self.options.target.isa(), parts, memory_policy);
        let (whole, cost_inputs) = (planned.row_group.first(), &planned.cost_inputs);
        let anchor = whole.anchor.as_ref();
        let macs = anchor.map_or(0, Anchor::multiply_accumulates);
        let info = KernelInfo {
            kind: anchor.map_or("elementwise", |anchor| anchor.op.kind().name().trim_start_matches("tosa.")),
            ops: planned.ops.clone(),
            inputs: cost_inputs.inputs.clone(),
            output: cost_inputs.output.clone(),
            macs,
            arithmetic: anchor
                .filter(|_| macs > 0)
                .map(|anchor| Arithmetic::of(anchor.operands[0].ty.element)),
            cycles: cost_inputs.cycles(&self.costs),
            tasks: built.tasks,
            bands: 1,
        };
        Routine { built, info, sizes: whole.sizes(), slots: Vec::new(), traffic: traffic(&planned.row_group) }
    }
}

/// What passes between a chain's own kernels is left out.
fn traffic(RowGroup { kernels, private, .. }: &RowGroup) -> Traffic {
    let earlier = |index: usize| kernels[..index].iter().map(|kernel| &kernel.output.source);
    let reads = kernels.iter().enumerate().flat_map(|(index, kernel)| {
        kernel.reads().filter(move |view| earlier(index).all(|source| *source != view.source))
    });
    let writes = kernels.iter().zip(private).filter(|(_, private)| !**private);
    Traffic::of(reads, writes.map(|(kernel, _)| &kernel.output))
}
