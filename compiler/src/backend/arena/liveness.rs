//! Liveness: the steps at which each byte of each buffer is needed. The arena is laid out from that.

use std::ops::Range;

use indexmap::IndexMap;
use tosaka_ir::Program;

use super::place;
use super::place::{Lifetime, Touch};
use crate::backend::calls::CallGroup;
use crate::backend::plan::Stage;
use crate::backend::view::{ALIGNMENT, Storage};

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Owner {
    Data(Storage),
    /// The scratch memory of a call group. Groups count from 0 in the order in which they are written.
    Scratch(usize),
}

/// The sizes of the buffers that live in the arena.
pub struct Buffers<'a> {
    pub program: &'a Program,
    pub temporaries: &'a [usize],
    /// Whether inputs and outputs have places there too.
    pub has_ports: bool,
}

pub struct Arena {
    pub offsets: IndexMap<Owner, usize>,
    /// The variables lie in so many bytes at the start, and nothing else does.
    pub state_bytes: usize,
    pub bytes: usize,
    /// The lifetime of every buffer but the variables. Steps count from 1.
    pub lifetimes: Vec<(Owner, Lifetime)>,
    /// The kernel that each step calls. The first and the last call none, nor does the test of a condition.
    pub steps: Vec<Option<usize>>,
}

impl Buffers<'_> {
    /// `None` for storage that is outside the arena or has a fixed place in it.
    pub fn bytes(&self, storage: &Storage) -> Option<usize> {
        let graph = &self.program.graph;
        match *storage {
            Storage::Temporary(index) => Some(self.temporaries[index]),
            Storage::Input(index) if self.has_ports => Some(graph.ty(graph.inputs()[index]).bytes()),
            Storage::Output(index) if self.has_ports => Some(graph.ty(graph.outputs[index]).bytes()),
            _ => None,
        }
    }

    pub fn inputs(&self) -> impl Iterator<Item = Storage> + use<> {
        (0..self.program.inputs.len()).map(Storage::Input)
    }

    pub fn outputs(&self) -> impl Iterator<Item = Storage> + use<> {
        (0..self.program.outputs.len()).map(Storage::Output)
    }

    pub fn arrange(&self, stages: &[Stage<CallGroup>], place: fn(&[Lifetime]) -> place::Placement) -> Arena {
        let mut liveness = Liveness::new(self);
        liveness.whole(self.inputs());
        stages.iter().for_each(|stage| liveness.stage(stage));
        liveness.whole(self.outputs());
        let lifetimes = liveness.lifetimes();
        let placement = place(&lifetimes);

        let (mut offsets, mut state_bytes) = (IndexMap::new(), 0);
        for (index, variable) in self.program.variables.iter().enumerate() {
            offsets.insert(Owner::Data(Storage::State(index)), state_bytes);
            state_bytes += variable.ty.bytes().next_multiple_of(ALIGNMENT);
        }
        let owners = || liveness.touches.keys().cloned();
        offsets.extend(owners().zip(placement.offsets.iter().map(|offset| state_bytes + offset)));
        // C has no empty arrays, and `aligned_alloc` takes only multiples of the alignment.
        let bytes = (state_bytes + placement.bytes).max(1).next_multiple_of(ALIGNMENT);
        Arena {
            offsets,
            state_bytes,
            bytes,
            lifetimes: owners().zip(lifetimes).collect(),
            steps: liveness.steps,
        }
    }
}

/// Computes liveness by following calls and conditions in program order. Each is a step.
pub struct Liveness<'a> {
    buffers: &'a Buffers<'a>,
    touches: IndexMap<Owner, Vec<Touch>>,
    /// As [`Arena::steps`].
    steps: Vec<Option<usize>>,
    call_groups: usize,
    kernels: usize,
}

impl<'a> Liveness<'a> {
    pub fn new(buffers: &'a Buffers) -> Self {
        Self { buffers, touches: IndexMap::new(), steps: Vec::new(), call_groups: 0, kernels: 0 }
    }

    pub fn lifetimes(&self) -> Vec<Lifetime> {
        self.touches.values().map(|touches| Lifetime::of(touches)).collect()
    }

    /// A step at which all of these buffers are needed.
    pub fn whole(&mut self, storages: impl IntoIterator<Item = Storage>) {
        self.steps.push(None);
        storages.into_iter().for_each(|storage| self.touch_data(&storage, None));
    }

    pub fn stage(&mut self, stage: &Stage<CallGroup>) {
        match stage {
            Stage::Run(call_group) => self.call_group(call_group),
            Stage::If { condition, then, otherwise } => {
                self.whole([condition.source.clone()]);
                then.iter().chain(otherwise).for_each(|stage| self.stage(stage));
            }
            Stage::While { test, condition, body } => {
                let start = self.steps.len();
                test.iter().for_each(|stage| self.stage(stage));
                self.whole([condition.source.clone()]);
                body.iter().for_each(|stage| self.stage(stage));
                // A buffer that is live before the loop and used inside it must stay live through every iteration.
                for touches in self.touches.values_mut() {
                    if let [first, .., last] = &touches[..]
                        && first.step <= start
                        && last.step > start
                    {
                        touches.push(Touch { step: self.steps.len(), ..last.clone() });
                    }
                }
            }
        }
    }

    fn call_group(&mut self, CallGroup { routines, band_calls }: &CallGroup) {
        for band_call in band_calls {
            let routine = &routines[band_call.routine];
            self.steps.push(Some(self.kernels + band_call.routine));
            routine.sources().for_each(|storage| self.touch_data(storage, None));
            for (storage, span) in routine.slots.iter().zip(&band_call.spans) {
                self.touch_data(storage, Some(span.clone()));
            }
            self.touch(Owner::Scratch(self.call_groups), 0..routine.scratch_pitch() * routine.info.tasks);
        }
        self.call_groups += 1;
        self.kernels += routines.len();
    }

    fn touch_data(&mut self, storage: &Storage, span: Option<Range<usize>>) {
        if let Some(bytes) = self.buffers.bytes(storage) {
            self.touch(Owner::Data(storage.clone()), span.unwrap_or(0..bytes));
        }
    }

    fn touch(&mut self, owner: Owner, span: Range<usize>) {
        self.touches.entry(owner).or_default().push(Touch { span, step: self.steps.len() });
    }
}
