//! Builds a plan's kernels, shares equal code and data, and gives every buffer its address.

use indexmap::{IndexMap, IndexSet};
use tosaka_ir::{OpKind, Program, Tensor, TensorType};

use super::code::{Built, Function, machine_type};
use super::kernels::{self, Core};
use super::memory::arena::{self, Lifetime};
use super::memory::{ALIGNMENT, Argument, Source};
use super::plan::{Plan, Stage, Task};
use super::{Arithmetic, KernelInfo, Options, TargetCosts};

/// Between the scratch memories of two tasks, so that one core's prefetcher does not take the other's lines.
const TASK_GAP: usize = 4096;

/// A model with less work than this many of the smallest tasks loses more by moving data between cores than it gains.
const LEAST_TASKS_IN_ALL: u64 = 100;

/// A whole model, ready to be printed.
pub struct Linked {
    /// Each with the name of its kind of kernel.
    pub functions: IndexMap<Function, &'static str>,
    pub constants: IndexSet<Tensor>,
    pub run: Vec<Stage<Call, Address>>,
    pub reset: Vec<Stage<Call, Address>>,
    /// The offset of each [`Region::Arena`].
    pub arena: arena::Layout,
    pub kernels: Vec<KernelInfo>,
}

pub struct Call {
    pub function: usize,
    /// Its place in [`Linked::kernels`], unless it is part of the reset.
    pub kernel: usize,
    /// What it stands for.
    pub ops: Vec<OpKind>,
    pub sizes: String,
    /// If there are several, the function takes the task's number after `arguments`.
    pub tasks: usize,
    pub arguments: Vec<Address>,
}

#[derive(Clone, Copy)]
pub struct Address {
    pub region: Region,
    pub byte_offset: usize,
    /// How much further on it is for each task.
    pub task_pitch: usize,
}

#[derive(Clone, Copy)]
pub enum Region {
    Input(usize),
    Output(usize),
    Arena(usize),
    Constant(usize),
}

pub fn link(program: &Program, plan: Plan, options: &Options) -> Linked {
    let mut linker = Linker {
        options,
        costs: TargetCosts::new(options.target, []),
        most_tasks: 1,
        temporaries: plan.temporaries,
        functions: IndexMap::new(),
        constants: IndexSet::new(),
        buffers: IndexMap::new(),
        kernels: Vec::new(),
        step: 0,
    };
    for (index, variable) in program.variables.iter().enumerate() {
        linker.buffer(Owner::Data(Source::State(index)), variable.ty.bytes());
    }
    let reset = linker.stages(plan.reset);
    linker.kernels.clear();
    if cycles(&plan.stages, &linker.costs) / LEAST_TASKS_IN_ALL + 1 >= options.min_task_cycles {
        linker.most_tasks = options.threads.unwrap_or(1);
    }
    let run = linker.stages(plan.stages);
    let mut lifetimes: Vec<Lifetime> = linker.buffers.into_values().collect();
    lifetimes[..program.variables.len()].iter_mut().for_each(|state| state.last = linker.step);
    let place = if linker.most_tasks > 1 { arena::place_for_tasks } else { arena::place };
    let mut arena = place(&lifetimes);
    // C has no empty arrays, and `aligned_alloc` takes only multiples of the alignment.
    arena.bytes = arena.bytes.max(1).next_multiple_of(ALIGNMENT);
    Linked {
        functions: linker.functions,
        constants: linker.constants,
        run,
        reset,
        arena,
        kernels: linker.kernels,
    }
}

/// With each branch, and each loop's body, counted once.
fn cycles(stages: &[Stage<Task>], costs: &TargetCosts) -> u64 {
    let of_stage = |stage: &Stage<Task>| match stage {
        Stage::Run(task) => task.work.cycles(costs),
        Stage::If { then: first, otherwise: second, .. } | Stage::While { test: first, body: second, .. } => {
            cycles(first, costs).saturating_add(cycles(second, costs))
        }
    };
    stages.iter().map(of_stage).fold(0, u64::saturating_add)
}

struct Linker<'a> {
    options: &'a Options,
    costs: TargetCosts,
    most_tasks: usize,
    temporaries: Vec<usize>,
    functions: IndexMap<Function, &'static str>,
    constants: IndexSet<Tensor>,
    buffers: IndexMap<Owner, Lifetime>,
    kernels: Vec<KernelInfo>,
    /// Counts calls and conditions in the order in which they are written.
    step: usize,
}

#[derive(PartialEq, Eq, Hash)]
enum Owner {
    Data(Source),
    /// The scratch memory of the call at this step.
    Call(usize),
}

/// The scratch memory of a call: `bytes` for each task, one after the other.
#[derive(Clone, Copy, Default)]
struct Scratch {
    bytes: usize,
    tasks: usize,
}

impl Linker<'_> {
    fn stages(&mut self, stages: Vec<Stage<Task>>) -> Vec<Stage<Call, Address>> {
        stages.into_iter().map(|stage| self.stage(stage)).collect()
    }

    fn stage(&mut self, stage: Stage<Task>) -> Stage<Call, Address> {
        self.step += 1;
        match stage {
            Stage::Run(task) => Stage::Run(self.call(task)),
            Stage::If { condition, then, otherwise } => Stage::If {
                condition: self.address(condition.argument(), Scratch::default()),
                then: self.stages(then),
                otherwise: self.stages(otherwise),
            },
            Stage::While { test, condition, body } => {
                let start = self.step;
                let (test, condition, body) = (
                    self.stages(test),
                    self.address(condition.argument(), Scratch::default()),
                    self.stages(body),
                );
                // What the loop reads from before it must last through every turn.
                let used_inside =
                    self.buffers.values_mut().filter(|buffer| buffer.first <= start && buffer.last >= start);
                used_inside.for_each(|buffer| buffer.last = self.step);
                Stage::While { test, condition, body }
            }
        }
    }

    fn call(&mut self, Task { chain, ops, work }: Task) -> Call {
        let kernel = chain.first();
        let cycles = work.cycles(&self.costs);
        let parts = (cycles / self.options.min_task_cycles.max(1)).clamp(1, self.most_tasks as u64);
        let Built { function, arguments, scratch_bytes, tasks } =
            kernels::build(&chain, self.options.target.isa(), parts as usize, self.options.target.room());
        let core = kernel.core.as_ref();
        let kind = core.map_or("elementwise", |core| core.op.kind().name().trim_start_matches("tosa."));
        let entry = self.functions.entry(function);
        let function = entry.index();
        entry.or_insert(kind);

        let scratch = Scratch { bytes: scratch_bytes + if tasks > 1 { TASK_GAP } else { 0 }, tasks };
        let call = Call {
            function,
            kernel: self.kernels.len(),
            ops: ops.iter().map(|(kind, _)| *kind).collect(),
            sizes: kernel.sizes(),
            tasks,
            arguments: arguments.into_iter().map(|argument| self.address(argument, scratch)).collect(),
        };
        let macs = core.map_or(0, Core::multiply_accumulates);
        let arithmetic = core.filter(|_| macs > 0).map(|core| Arithmetic::of(core.operands[0].ty.element));
        let (inputs, output) = (work.inputs, work.output);
        self.kernels.push(KernelInfo { kind, ops, inputs, output, macs, arithmetic, cycles, tasks });
        call
    }

    fn address(&mut self, argument: Argument, scratch: Scratch) -> Address {
        let is_per_task = scratch.tasks > 1 && matches!(argument, Argument::Scratch { .. });
        let (region, byte_offset) = match argument {
            Argument::Scratch { offset } => {
                (self.buffer(Owner::Call(self.step), scratch.bytes * scratch.tasks), offset)
            }
            Argument::Data { source, offset } => match source {
                Source::Input(index) => (Region::Input(index), offset),
                Source::Output(index) => (Region::Output(index), offset),
                Source::Constant(tensor) => {
                    (Region::Constant(self.constants.insert_full(as_data(&tensor)).0), offset)
                }
                Source::Temporary(index) => {
                    (self.buffer(Owner::Data(source), self.temporaries[index]), offset)
                }
                Source::Local(_) => unreachable!("a function keeps its own pointers"),
                Source::State(_) => (self.buffer(Owner::Data(source), 0), offset),
            },
        };
        Address { region, byte_offset, task_pitch: if is_per_task { scratch.bytes } else { 0 } }
    }

    /// Notes that a buffer is in use now. `bytes` counts only the first time.
    fn buffer(&mut self, owner: Owner, bytes: usize) -> Region {
        let entry = self.buffers.entry(owner);
        let region = Region::Arena(entry.index());
        entry.or_insert(Lifetime { bytes, first: self.step, last: self.step }).last = self.step;
        region
    }
}

/// A tensor as a flat array of its machine type.
fn as_data(tensor: &Tensor) -> Tensor {
    Tensor::from_bytes(
        TensorType::new(&[tensor.ty().count()], machine_type(tensor.element())),
        tensor.stored_bytes().clone(),
    )
}
