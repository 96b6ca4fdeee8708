//! When each byte of each buffer is needed, and from that the arena.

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
    /// The scratch memory of a round. Rounds count from 0 in the order in which they are written.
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
    /// Of all but the variables, with steps that count from 1.
    pub lifetimes: Vec<(Owner, Lifetime)>,
    /// The kernel that each step calls. The first and the last call none, nor does the test of a condition.
    pub steps: Vec<Option<usize>>,
}

impl Buffers<'_> {
    /// `None` for what needs no place of its own choosing.
    pub fn bytes(&self, source: &Storage) -> Option<usize> {
        let graph = &self.program.graph;
        match *source {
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
        let mut usage = Usage::new(self);
        usage.whole(self.inputs());
        stages.iter().for_each(|stage| usage.stage(stage));
        usage.whole(self.outputs());
        let lifetimes = usage.lifetimes();
        let layout = place(&lifetimes);

        let (mut offsets, mut state_bytes) = (IndexMap::new(), 0);
        for (index, variable) in self.program.variables.iter().enumerate() {
            offsets.insert(Owner::Data(Storage::State(index)), state_bytes);
            state_bytes += variable.ty.bytes().next_multiple_of(ALIGNMENT);
        }
        let owners = || usage.touches.keys().cloned();
        offsets.extend(owners().zip(layout.offsets.iter().map(|offset| state_bytes + offset)));
        // C has no empty arrays, and `aligned_alloc` takes only multiples of the alignment.
        let bytes = (state_bytes + layout.bytes).max(1).next_multiple_of(ALIGNMENT);
        Arena {
            offsets,
            state_bytes,
            bytes,
            lifetimes: owners().zip(lifetimes).collect(),
            steps: usage.steps,
        }
    }
}

/// Follows calls and conditions in the order in which they are written. Each is a step.
pub struct Usage<'a> {
    buffers: &'a Buffers<'a>,
    touches: IndexMap<Owner, Vec<Touch>>,
    /// As [`Arena::steps`].
    steps: Vec<Option<usize>>,
    call_groups: usize,
    kernels: usize,
}

impl<'a> Usage<'a> {
    pub fn new(buffers: &'a Buffers) -> Self {
        Self { buffers, touches: IndexMap::new(), steps: Vec::new(), call_groups: 0, kernels: 0 }
    }

    pub fn lifetimes(&self) -> Vec<Lifetime> {
        self.touches.values().map(|touches| Lifetime::of(touches)).collect()
    }

    /// A step at which all of these buffers are needed.
    pub fn whole(&mut self, sources: impl IntoIterator<Item = Storage>) {
        self.steps.push(None);
        sources.into_iter().for_each(|source| self.touch_data(&source, None));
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
                // What the loop reads from before it must last through every turn.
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
            routine.sources().for_each(|source| self.touch_data(source, None));
            for (source, span) in routine.slots.iter().zip(&band_call.spans) {
                self.touch_data(source, Some(span.clone()));
            }
            self.touch(Owner::Scratch(self.call_groups), 0..routine.scratch_pitch() * routine.built.tasks);
        }
        self.call_groups += 1;
        self.kernels += routines.len();
    }

    fn touch_data(&mut self, source: &Storage, span: Option<Range<usize>>) {
        if let Some(bytes) = self.buffers.bytes(source) {
            self.touch(Owner::Data(source.clone()), span.unwrap_or(0..bytes));
        }
    }

    fn touch(&mut self, owner: Owner, span: Range<usize>) {
        self.touches.entry(owner).or_default().push(Touch { span, step: self.steps.len() });
    }
}
