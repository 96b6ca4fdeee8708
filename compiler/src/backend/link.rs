//! Shares equal code and data between a model's calls, and gives every argument its address.

use std::collections::HashMap;
use std::rc::Rc;

use indexmap::{IndexMap, IndexSet};
use tosaka_ir::{OpKind, Scalar, Tensor, TensorType};

use super::arena::liveness::{Arena, Owner};
use super::calls::{CallGroup, Routine};
use super::code::merge::{Merged, merge};
use super::code::{Expr, Function, Kind, machine_type};
use super::plan::Stage;
use super::view::{Argument, Storage};
use super::{Goal, KernelInfo, Options};

const MANY_FUNCTIONS: usize = 4;

/// A whole model, ready to be printed.
pub struct Linked {
    /// Each with the name of its kind of kernel.
    pub functions: IndexMap<Function, &'static str>,
    pub constants: IndexSet<Tensor>,
    pub run: Vec<Stage<Calls, Address>>,
    pub reset: Vec<Stage<Calls, Address>>,
    pub arena: Arena,
    pub kernels: Vec<KernelInfo>,
    /// What each of `kernels` was linked from.
    pub routines: Vec<Rc<Routine>>,
}

/// A [`CallGroup`].
pub struct Calls {
    pub calls: Vec<Call>,
    /// Without this, there is one call, which is made once.
    pub band_calls: Option<BandTable>,
}

/// A table with an entry for each band call: the index of a call, and then an offset for each of its slots.
pub struct BandTable {
    pub table: Address,
    pub ty: TensorType,
}

pub struct Call {
    pub function: usize,
    /// Its place in [`Linked::kernels`], unless it is part of the reset.
    pub kernel: usize,
    /// What it stands for.
    pub ops: Vec<OpKind>,
    pub sizes: String,
    pub tasks: usize,
    /// A multiple of the tasks. If there are several, the function takes the part's number after `arguments`.
    pub parts: usize,
    pub slots: usize,
    pub arguments: Vec<Address>,
}

#[derive(Clone, Copy)]
pub struct Address {
    pub region: Region,
    pub byte_offset: usize,
    pub motion: Motion,
}

#[derive(Clone, Copy)]
pub enum Region {
    Input(usize),
    Output(usize),
    Arena,
    Constant(usize),
}

/// What is added to an address at run time.
#[derive(Clone, Copy, PartialEq)]
pub enum Motion {
    Nothing,
    /// So many bytes for each task.
    PerTask(usize),
    /// The band call's offset for this slot.
    Slot(usize),
}

pub fn link(
    run: &[Stage<CallGroup>],
    reset: &[Stage<CallGroup>],
    arena: Arena,
    constants: IndexSet<Tensor>,
    options: &Options,
) -> Linked {
    let call_groups = run.iter().flat_map(Stage::jobs);
    let routines: Vec<_> = call_groups.flat_map(|call_group| call_group.routines.iter().cloned()).collect();
    let merged = merged(&routines, options);
    let (functions, kernels) = Default::default();
    let mut linker = Linker { arena: &arena, merged, functions, constants, kernels, call_groups: 0 };
    let run = linker.stages(run);
    let count = linker.kernels.len();
    let reset = linker.stages(reset);
    let Linker { functions, constants, mut kernels, .. } = linker;
    kernels.truncate(count);
    Linked { functions, constants, run, reset, arena, kernels, routines }
}

/// Numbers from a table take a few more instructions than literals, so where speed is the goal only many functions merge.
fn merged<'r>(routines: &'r [Rc<Routine>], options: &Options) -> HashMap<&'r Function, Merged> {
    if !options.saves_code() {
        return HashMap::new();
    }
    let least = if options.goal == Goal::Size { 2 } else { MANY_FUNCTIONS };
    let isa = options.target.isa();
    let takes_variables = |call: &Expr| match call.kind() {
        // Without vectors, only the bounds of a saturation are part of an instruction.
        Kind::Intrinsic(name, _) if isa.width() == 1 => !name.ends_with("sat"),
        Kind::Intrinsic(_, operands) => {
            matches!(&operands[..], [only] if matches!(only.kind(), Kind::Constant(_)) && isa.splat(only.clone()) == *call)
        }
        _ => false,
    };
    merge(routines.iter().map(|routine| &routine.built.function), least, &takes_variables)
}

struct Linker<'a> {
    arena: &'a Arena,
    merged: HashMap<&'a Function, Merged>,
    functions: IndexMap<Function, &'static str>,
    constants: IndexSet<Tensor>,
    kernels: Vec<KernelInfo>,
    /// How many have been linked.
    call_groups: usize,
}

impl Linker<'_> {
    fn stages(&mut self, stages: &[Stage<CallGroup>]) -> Vec<Stage<Calls, Address>> {
        stages.iter().map(|stage| self.stage(stage)).collect()
    }

    fn stage(&mut self, stage: &Stage<CallGroup>) -> Stage<Calls, Address> {
        match stage {
            Stage::Run(call_group) => Stage::Run(self.call_group(call_group)),
            Stage::If { condition, then, otherwise } => Stage::If {
                condition: self.data(&condition.source, condition.offset),
                then: self.stages(then),
                otherwise: self.stages(otherwise),
            },
            Stage::While { test, condition, body } => Stage::While {
                test: self.stages(test),
                condition: self.data(&condition.source, condition.offset),
                body: self.stages(body),
            },
        }
    }

    fn call_group(&mut self, CallGroup { routines, band_calls }: &CallGroup) -> Calls {
        let first = self.kernels.len();
        let calls: Vec<Call> = routines.iter().map(|routine| self.call(routine)).collect();
        self.call_groups += 1;
        if let [Call { slots: 0, .. }] = calls[..] {
            return Calls { calls, band_calls: None };
        }
        let mut entries = Vec::new();
        self.kernels[first..].iter_mut().for_each(|kernel| kernel.bands = 0);
        for band_call in band_calls {
            self.kernels[first + band_call.routine].bands += 1;
            entries.push(band_call.routine as i64);
            entries.extend(band_call.spans.iter().map(|span| span.start as i64));
        }
        let holds_all = |element: &Scalar| entries.iter().all(|&entry| entry <= element.max_int());
        let element = [Scalar::U16, Scalar::I32].into_iter().find(holds_all).unwrap_or(Scalar::I64);
        let ty = TensorType::new(&[entries.len()], element);
        let table = self.data(&Storage::Constant(Tensor::from_ints(ty.clone(), entries)), 0);
        Calls { calls, band_calls: Some(BandTable { table, ty }) }
    }

    fn call(&mut self, routine: &Routine) -> Call {
        let Routine { built, info, sizes, slots, .. } = routine;
        let merged = self.merged.get(&built.function);
        let table = merged
            .map(|merged| Argument::Data { source: Storage::Constant(merged.table.clone()), offset: 0 });
        let entry = self.functions.entry(merged.map_or(&built.function, |merged| &merged.function).clone());
        let function = entry.index();
        entry.or_insert(info.kind);
        self.kernels.push(info.clone());
        Call {
            function,
            kernel: self.kernels.len() - 1,
            ops: info.ops.iter().map(|(kind, _)| *kind).collect(),
            sizes: sizes.clone(),
            tasks: info.tasks,
            parts: built.parts,
            slots: slots.len(),
            arguments: table
                .iter()
                .chain(&built.arguments)
                .map(|argument| self.argument(routine, argument))
                .collect(),
        }
    }

    fn argument(&mut self, routine: &Routine, argument: &Argument) -> Address {
        match *argument {
            Argument::Scratch { offset } => Address {
                region: Region::Arena,
                byte_offset: self.arena.offsets[&Owner::Scratch(self.call_groups)] + offset,
                motion: match routine.info.tasks {
                    1 => Motion::Nothing,
                    _ => Motion::PerTask(routine.scratch_pitch()),
                },
            },
            Argument::Data { source: Storage::Slot(slot), offset } => {
                Address { motion: Motion::Slot(slot), ..self.data(&routine.slots[slot], offset) }
            }
            Argument::Data { ref source, offset } => self.data(source, offset),
        }
    }

    fn data(&mut self, source: &Storage, offset: usize) -> Address {
        let (region, start) = match source {
            Storage::Input(index) => (Region::Input(*index), 0),
            Storage::Output(index) => (Region::Output(*index), 0),
            Storage::Constant(tensor) => (Region::Constant(self.constants.insert_full(as_data(tensor)).0), 0),
            _ => (Region::Arena, self.arena.offsets[&Owner::Data(source.clone())]),
        };
        Address { region, byte_offset: start + offset, motion: Motion::Nothing }
    }
}

/// A tensor as a flat array of its machine type.
fn as_data(tensor: &Tensor) -> Tensor {
    Tensor::from_bytes(
        TensorType::new(&[tensor.ty().count()], machine_type(tensor.element())),
        tensor.stored_bytes().clone(),
    )
}
