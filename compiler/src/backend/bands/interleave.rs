//! Interleaves the bands of several kernels, each band as late as it can run.
//!
//! A tensor that only these kernels use never exists whole. It slides through a buffer of a few rows: before a
//! band is written, the rows that are still needed move to the buffer's start.

use std::collections::HashMap;
use std::ops::Range;
use std::rc::Rc;

use num_integer::gcd;
use smallvec::SmallVec;
use tosaka_ir::{Scalar, TensorType};

use super::kernel::Banded;
use crate::backend::calls::{BandCall, CallGroup, KernelFactory, Routine};
use crate::backend::plan::PlannedKernel;
use crate::backend::view::{Storage, View};

/// Rows that do not line up between kernels can make for many tiny moves, each with an entry in the table.
const MOST_BAND_CALLS: usize = 1 << 13;

/// Upward bands are interleaved as downward ones, in a memory that is mirrored at this address.
const MIRROR: usize = isize::MAX as usize;

/// The order of the bands. An output can lie below an input that is read downward, and above one that is read upward.
#[derive(Clone, Copy, PartialEq)]
pub enum Direction {
    Downward,
    Upward,
}

pub struct Member<'a> {
    pub banded: &'a Banded,
    /// Whether only members write to its output's buffer.
    pub has_all_writers: bool,
    /// Whether only members use its output.
    pub is_private: bool,
}

enum Event {
    Band(BandCall),
    /// So many bytes of a member's buffer move down by `distance`.
    Slide {
        member: usize,
        bytes: usize,
        distance: usize,
    },
}

struct Interleaving<'a> {
    members: &'a [Member<'a>],
    direction: Direction,
    /// For each member, the first that writes to the same buffer. What belongs to a buffer is filed under that one.
    owners: Vec<usize>,
    /// For each member and slot, the owner of what it reads.
    sources: Vec<Vec<Option<usize>>>,
    /// For each owner, the members and slots that read its buffer.
    readers: Vec<Vec<(usize, usize)>>,
    /// How many bands of each member have run.
    done: Vec<usize>,
    /// For each owner, the bytes of the tensor from the start of its buffer to the last that has been written.
    held: Vec<Range<usize>>,
    events: Vec<Event>,
}

/// The call group, and its cycles beyond the kernels' own. `members` must be in an order in which they could run
/// without bands.
pub fn interleave(
    members: &[Member],
    direction: Direction,
    factory: &KernelFactory,
) -> Option<(CallGroup, u64)> {
    let mut all = Interleaving::new(members, direction)?;
    // Kernels whose output no member reads advance at the same pace, and pull in the bands that they need.
    // Bands that none of them needed run last.
    let count = |member: usize| members[member].banded.count();
    while let Some(member) = (0..members.len())
        .filter(|&member| all.done[member] < count(member) && !all.slides(member))
        .min_by_key(|&member| (all.is_read(member), (all.done[member] << 16) / count(member)))
    {
        all.run(member);
    }
    all.into_call_group(factory)
}

impl<'a> Interleaving<'a> {
    fn new(members: &'a [Member<'a>], direction: Direction) -> Option<Self> {
        let slots = |member: usize| &members[member].banded.routine.slots;
        let owner = |storage: &Storage| (0..members.len()).find(|&writer| slots(writer)[0] == *storage);
        let owners: Vec<usize> = (0..members.len()).filter_map(|member| owner(&slots(member)[0])).collect();
        let (mut sources, mut readers) = (Vec::new(), vec![Vec::new(); members.len()]);
        for reader in 0..members.len() {
            sources.push(Vec::from_iter([None].into_iter().chain(slots(reader)[1..].iter().map(owner))));
            for (slot, source) in
                sources[reader].iter().enumerate().filter_map(|(slot, source)| Some((slot, (*source)?)))
            {
                let is_ready = |writer: usize| {
                    writer < reader && members[writer].has_all_writers && members[writer].banded.is_in_order()
                };
                (0..members.len()).filter(|&writer| owners[writer] == source).all(is_ready).then_some(())?;
                readers[source].push((reader, slot));
            }
        }
        let (done, held) = (vec![0; members.len()], vec![0..0; members.len()]);
        Some(Self { members, direction, owners, sources, readers, done, held, events: Vec::new() })
    }

    fn writers(&self, owner: usize) -> Vec<usize> {
        (0..self.members.len()).filter(|&member| self.owners[member] == owner).collect()
    }

    fn is_read(&self, member: usize) -> bool {
        !self.readers[self.owners[member]].is_empty()
    }

    fn slides(&self, member: usize) -> bool {
        self.members[member].is_private && self.is_read(member)
    }

    /// The bytes that a slot covers in the member's next band.
    fn next_span(&self, member: usize, slot: usize) -> Option<Range<usize>> {
        let mut spans = self.members[member].banded.spans[slot].iter();
        match self.direction {
            Direction::Downward => spans.nth(self.done[member]).cloned(),
            Direction::Upward => spans.nth_back(self.done[member]).map(|span| mirrored(span, MIRROR)),
        }
    }

    /// Runs the member's next band, after all that it needs.
    fn run(&mut self, member: usize) {
        let mut spans: SmallVec<[Range<usize>; 4]> =
            (0..self.sources[member].len()).filter_map(|slot| self.next_span(member, slot)).collect();
        for (slot, span) in spans.iter().enumerate() {
            for writer in self.sources[member][slot].map_or(Vec::new(), |owner| self.writers(owner)) {
                while self.next_span(writer, 0).is_some_and(|unwritten| unwritten.start < span.end) {
                    self.run(writer);
                }
            }
        }
        let owner = self.owners[member];
        if self.slides(member) {
            self.slide(owner);
            self.held[owner].end = self.held[owner].end.max(spans[0].end);
        }
        for (slot, span) in spans.iter_mut().enumerate() {
            let base = if slot == 0 { Some(owner) } else { self.sources[member][slot] }
                .map_or(0, |owner| self.held[owner].start);
            *span = span.start - base..span.end - base;
        }
        self.events.push(Event::Band(BandCall { routine: member, spans }));
        self.done[member] += 1;
    }

    /// Drops the bytes of a buffer that no later band reads or writes.
    fn slide(&mut self, owner: usize) {
        let users = self
            .writers(owner)
            .into_iter()
            .map(|writer| (writer, 0))
            .chain(self.readers[owner].iter().copied());
        let needed = users.filter_map(|(member, slot)| self.next_span(member, slot));
        let first = needed.map(|span| span.start).min().expect("a writer is about to run");
        let (bytes, distance) = (self.held[owner].end.saturating_sub(first), first - self.held[owner].start);
        if bytes > 0 && distance > 0 {
            self.events.push(Event::Slide { member: owner, bytes, distance });
        }
        self.held[owner].start = first;
    }

    /// A buffer's slides become copies of one size, none of which overlaps itself.
    fn into_call_group(self, factory: &KernelFactory) -> Option<(CallGroup, u64)> {
        let mut sizes = vec![0; self.members.len()];
        for event in &self.events {
            if let &Event::Slide { member, bytes, distance } = event {
                sizes[member] = gcd(sizes[member], gcd(bytes, distance));
            }
        }
        let mut routines: Vec<_> = self.members.iter().map(|member| member.banded.routine.clone()).collect();
        let mut copiers = vec![0; sizes.len()];
        for (member, &size) in sizes.iter().enumerate().filter(|(_, size)| **size > 0) {
            copiers[member] = routines.len();
            routines.push(Rc::new(copier(&routines[member].slots[0], size, factory)));
        }
        let (mut band_calls, mut cycles) =
            (Vec::new(), self.members.iter().map(|member| member.banded.extra_cycles).sum());
        for event in &self.events {
            match *event {
                Event::Band(ref call) => band_calls.push(call.clone()),
                Event::Slide { member, bytes, distance } => {
                    let (routine, size) = (copiers[member], sizes[member]);
                    (band_calls.len() + bytes / size <= MOST_BAND_CALLS).then_some(())?;
                    let spans =
                        |to: usize| SmallVec::from_iter([to, to + distance].map(|start| start..start + size));
                    band_calls
                        .extend((0..bytes).step_by(size).map(|to| BandCall { routine, spans: spans(to) }));
                    cycles += (bytes / size) as u64 * routines[routine].info.cycles;
                }
            }
        }
        let mut group = CallGroup { routines, band_calls };
        if self.direction == Direction::Upward {
            self.unmirror(&mut group);
        }
        Some((group, cycles))
    }

    /// A sliding buffer is mirrored within itself.
    fn unmirror(&self, CallGroup { routines, band_calls }: &mut CallGroup) {
        let mut ends: HashMap<&Storage, usize> = HashMap::new();
        for call in
            band_calls.iter().filter(|call| call.routine < self.members.len() && self.slides(call.routine))
        {
            let end = ends.entry(&routines[call.routine].slots[0]).or_default();
            *end = call.spans[0].end.max(*end);
        }
        for call in band_calls {
            for (span, storage) in call.spans.iter_mut().zip(&routines[call.routine].slots) {
                let end = matches!(storage, Storage::Temporary(_)).then(|| ends.get(storage)).flatten();
                *span = mirrored(span, end.copied().unwrap_or(MIRROR));
            }
        }
    }
}

fn mirrored(span: &Range<usize>, end: usize) -> Range<usize> {
    end - span.end..end - span.start
}

/// Copies `bytes` from one place in `buffer` to another.
fn copier(buffer: &Storage, bytes: usize, factory: &KernelFactory) -> Routine {
    let [to, from] =
        [0, 1].map(|slot| View::whole(Storage::Slot(slot), &TensorType::new(&[bytes], Scalar::I8)));
    let planned = PlannedKernel::copy(&from, &to, None);
    Routine { slots: vec![buffer.clone(); 2], ..factory.build_smallest(&planned, &planned.row_group) }
}
