//! What lies where in the arena, when it is needed, and which kernels use it.

use indexmap::{IndexMap, IndexSet};
use tosaka_ir::Program;

use super::liveness::Owner;
pub use super::place::Piece;
use super::place::{Lifetime, live_bytes};
use crate::backend::link::{Address, Call, Calls, Linked, Region};
use crate::backend::plan::Stage;
use crate::backend::view::Storage;

#[derive(Clone, Debug)]
pub struct ArenaMap {
    pub state_bytes: usize,
    /// The variables, and then the rest in the order of their first use.
    pub buffers: Vec<Buffer>,
    /// The kernel that each step calls. The first and the last call none, nor does the test of a condition.
    pub steps: Vec<Option<usize>>,
    /// One for each kernel.
    pub footprints: Vec<Footprint>,
}

#[derive(Clone, Debug)]
pub struct Buffer {
    pub role: Role,
    pub offset: usize,
    pub bytes: usize,
    /// By rising address. Their spans count from the arena's start, and their steps index [`ArenaMap::steps`].
    pub pieces: Vec<Piece>,
    pub writers: Vec<usize>,
    pub readers: Vec<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Input(usize),
    Output(usize),
    State(usize),
    Temporary,
    Scratch,
}

/// The memory that a kernel uses, in the arena or not.
#[derive(Clone, Debug)]
pub struct Footprint {
    /// Counts only tensors that are not constant.
    pub read_bytes: usize,
    pub written_bytes: usize,
    /// The size of its packed constants, which other kernels may share.
    pub weight_bytes: usize,
    /// The scratch memory of all its tasks, with the gaps between them.
    pub scratch_bytes: usize,
    /// Kernels whose band calls are interleaved are in the same call group.
    pub call_group: usize,
    /// Whether it only moves rows along a buffer that bands slide through.
    pub slides: bool,
    /// The innermost control flow around it.
    pub within: Option<Within>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Within {
    Then,
    Else,
    Loop,
}

impl ArenaMap {
    pub fn of(program: &Program, linked: &Linked) -> Self {
        let arena = &linked.arena;
        let mut footprints = Vec::new();
        add_footprints(linked, &linked.run, None, &mut footprints);

        let last = arena.steps.len() - 1;
        let variables = program.variables.iter().enumerate().map(|(index, variable)| {
            let piece = Piece { span: 0..variable.ty.bytes(), first: 0, last };
            (Owner::Data(Storage::State(index)), vec![piece])
        });
        let others = arena.lifetimes.iter().map(|(owner, Lifetime { pieces, .. })| {
            let from_zero =
                |piece: &Piece| Piece { first: piece.first - 1, last: piece.last - 1, ..piece.clone() };
            (owner.clone(), pieces.iter().map(from_zero).collect())
        });
        let placed = |(owner, pieces)| {
            Buffer::new(&owner, arena.offsets[&owner], pieces).map(|buffer| (owner, buffer))
        };
        let mut buffers: IndexMap<Owner, Buffer> = variables.chain(others).filter_map(placed).collect();
        note_users(linked, &footprints, &mut buffers);

        let buffers = buffers.into_values().collect();
        Self { state_bytes: arena.state_bytes, buffers, steps: arena.steps.clone(), footprints }
    }

    /// The bytes that are needed at each step.
    pub fn live_bytes(&self) -> Vec<usize> {
        live_bytes(self.buffers.iter().flat_map(|buffer| &buffer.pieces), self.steps.len()).collect()
    }
}

impl Buffer {
    /// `None` if it has no bytes.
    fn new(owner: &Owner, offset: usize, mut pieces: Vec<Piece>) -> Option<Self> {
        let role = match *owner {
            Owner::Scratch(_) => Role::Scratch,
            Owner::Data(Storage::Input(index)) => Role::Input(index),
            Owner::Data(Storage::Output(index)) => Role::Output(index),
            Owner::Data(Storage::State(index)) => Role::State(index),
            Owner::Data(_) => Role::Temporary,
        };
        let bytes = pieces.last()?.span.end;
        pieces.iter_mut().for_each(|Piece { span, .. }| *span = offset + span.start..offset + span.end);
        Some(Self { role, offset, bytes, pieces, writers: Vec::new(), readers: Vec::new() })
    }

    pub fn bytes_at(&self, step: usize) -> usize {
        let live = self.pieces.iter().filter(|piece| (piece.first..=piece.last).contains(&step));
        live.map(|piece| piece.span.len()).sum()
    }
}

fn add_footprints(
    linked: &Linked,
    stages: &[Stage<Calls, Address>],
    within: Option<Within>,
    all: &mut Vec<Footprint>,
) {
    for stage in stages {
        match stage {
            Stage::Run(Calls { calls, .. }) => {
                let call_group = all.last().map_or(0, |last| last.call_group + 1);
                all.extend(calls.iter().map(|call| footprint(linked, call, call_group, within)));
            }
            Stage::If { then, otherwise, .. } => {
                add_footprints(linked, then, Some(Within::Then), all);
                add_footprints(linked, otherwise, Some(Within::Else), all);
            }
            Stage::While { test, body, .. } => {
                add_footprints(linked, test, Some(Within::Loop), all);
                add_footprints(linked, body, Some(Within::Loop), all);
            }
        }
    }
}

fn footprint(linked: &Linked, call: &Call, call_group: usize, within: Option<Within>) -> Footprint {
    let routine = &linked.routines[call.kernel];
    let constant = |address: &Address| match address.region {
        Region::Constant(index) => Some(index),
        _ => None,
    };
    let constants: IndexSet<usize> = call.arguments.iter().filter_map(constant).collect();
    // A slide's routine records the traffic of one call, where other routines record that of the whole kernel.
    let slides = routine.traffic.writes.iter().any(|(storage, _)| matches!(storage, Storage::Slot(_)));
    let times = if slides { linked.kernels[call.kernel].bands } else { 1 };
    let total = |uses: &[(Storage, usize)]| times * uses.iter().map(|(_, bytes)| bytes).sum::<usize>();
    Footprint {
        read_bytes: total(&routine.traffic.reads),
        written_bytes: total(&routine.traffic.writes),
        weight_bytes: constants.iter().map(|&index| linked.constants[index].ty().bytes()).sum(),
        scratch_bytes: routine.scratch_pitch() * call.tasks,
        call_group,
        slides,
        within,
    }
}

fn note_users(linked: &Linked, footprints: &[Footprint], buffers: &mut IndexMap<Owner, Buffer>) {
    for (kernel, (routine, footprint)) in linked.routines.iter().zip(footprints).enumerate() {
        let owner = |(storage, _): &(Storage, usize)| Owner::Data(storage.clone());
        let scratch = (footprint.scratch_bytes > 0).then_some(Owner::Scratch(footprint.call_group));
        for written in routine.traffic.writes.iter().map(owner).chain(scratch) {
            buffers.entry(written).and_modify(|buffer| buffer.writers.push(kernel));
        }
        for read in routine.traffic.reads.iter().map(owner) {
            buffers.entry(read).and_modify(|buffer| buffer.readers.push(kernel));
        }
    }
}
