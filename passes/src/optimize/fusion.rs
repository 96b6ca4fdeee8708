//! Finds the kernels that a target can fuse of an e-graph's ops. What fuses is the cost model's to say.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use egg::Id;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::{SmallVec, smallvec};
use tosaka_ir::Location;
use tosaka_ir::op::Category;

use crate::{Applied, CostModel};

/// What follows so many ops is priced op by op, which keeps the time linear.
const MOST_OPS: usize = 16;

/// An e-node that runs an op. Classes are numbered as the extractor's are.
pub(super) struct Fusible<'a> {
    pub id: Id,
    pub class: usize,
    pub operands: SmallVec<[usize; 3]>,
    pub op: Applied<'a>,
    pub in_source: bool,
    pub location: Location,
}

/// A kernel's ops, in the order in which they run.
type Members<'a, 'g> = SmallVec<[&'a Fusible<'g>; 4]>;

/// Each legal kernel of several ops, with its cost.
pub(super) fn fused_kernels<'a, 'g>(
    ops: &'a [Fusible<'g>],
    classes: usize,
    roots: &[usize],
    costs: &'a dyn CostModel,
) -> Vec<(Members<'a, 'g>, u64)> {
    let mut users = vec![SmallVec::<[usize; 2]>::new(); classes];
    for (index, op) in ops.iter().enumerate() {
        op.operands.iter().for_each(|&operand| users[operand].push(index));
    }
    roots.iter().for_each(|&root| users[root].clear());
    users.iter_mut().filter(|users| is_stored_anyway(ops, users)).for_each(SmallVec::clear);
    let mut anchors: Vec<_> = ops.iter().filter(|op| costs.starts_kernel(&op.op)).collect();
    anchors.sort_by_key(|anchor| Reverse(anchor.location));
    let mut search = Search { ops, users, costs, entries: vec![None; ops.len()], found: Vec::new() };
    anchors.into_iter().for_each(|anchor| search.grow(anchor));
    search.found
}

/// Whether the source reads a value from memory, so that a kernel which went on past it would run twice.
fn is_stored_anyway(ops: &[Fusible], users: &[usize]) -> bool {
    let mut readers = users.iter().map(|&user| &ops[user]).filter(|user| user.in_source);
    let is_shared_and_narrow = |user: &Fusible| {
        user.op.operands[0].ty.element.bytes() < 4 && readers.clone().any(|other| other.id != user.id)
    };
    readers.clone().next().is_some_and(is_shared_and_narrow)
        || readers
            .any(|user| !matches!(user.op.op.kind().category(), Category::Elementwise | Category::Layout))
}

struct Search<'a, 'g> {
    ops: &'a [Fusible<'g>],
    /// The ops that might take each class straight from the kernel that computes it.
    users: Vec<SmallVec<[usize; 2]>>,
    costs: &'a dyn CostModel,
    /// The operand by which kernels reach each op. Of two convolutions that meet in a sum, the later one takes it,
    /// so that they run in the source's order, on which the peak of memory depends.
    entries: Vec<Option<usize>>,
    found: Vec<(Members<'a, 'g>, u64)>,
}

impl<'a, 'g> Search<'a, 'g> {
    /// Ops are visited in the order in which they were made, so that both sides of a diamond come before its tip.
    fn grow(&mut self, anchor: &'a Fusible<'g>) {
        let mut cheapest = FxHashMap::from_iter([(anchor.class, (0, smallvec![anchor]))]);
        let mut pending = BTreeSet::from_iter(self.users[anchor.class].iter().copied());
        let mut visited = FxHashSet::default();
        while let Some(next) = pending.pop_first() {
            let op = &self.ops[next];
            let Some(members) = visited.insert(next).then(|| self.extended(&cheapest, op)).flatten() else {
                continue;
            };
            let entry = op.operands.iter().position(|operand| cheapest.contains_key(operand));
            if self.entries[next].or(entry) != entry {
                continue;
            }
            self.entries[next] = entry;
            let cost = self.costs.fused_cost(&members.iter().map(|op| &op.op).collect::<SmallVec<[_; 8]>>());
            self.found.extend(cost.map(|cost| (members.clone(), cost)));
            let cost = cost.unwrap_or(u64::MAX);
            let is_better = |(least, best): &(u64, Members)| (cost, members.len()) < (*least, best.len());
            if !self.users[op.class].is_empty() && cheapest.get(&op.class).is_none_or(is_better) {
                cheapest.insert(op.class, (cost, members));
                pending.extend(&self.users[op.class]);
            }
        }
    }

    /// The kernel that ends in `op`, given those that end in each class so far.
    fn extended(
        &self,
        cheapest: &FxHashMap<usize, (u64, Members<'a, 'g>)>,
        op: &'a Fusible<'g>,
    ) -> Option<Members<'a, 'g>> {
        let mut members = Members::new();
        for (position, operand) in op.operands.iter().enumerate() {
            let Some((_, before)) = cheapest.get(operand) else { continue };
            self.costs.joins_kernel(&op.op, position).then_some(())?;
            for &member in before {
                if members.iter().all(|known| known.id != member.id) {
                    members.push(member);
                }
            }
        }
        let is_detour = members.iter().any(|member| member.class == op.class);
        members.push(op);
        (!is_detour && members.len() <= MOST_OPS).then_some(members)
    }
}
