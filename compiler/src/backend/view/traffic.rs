//! How much of which buffers a kernel reads and writes.

use indexmap::{IndexMap, IndexSet};

use super::{Storage, View};

/// Buffers, each with how many of its bytes are used. Constants are left out.
#[derive(Clone, Debug)]
pub struct Traffic {
    pub reads: Vec<(Storage, usize)>,
    pub writes: Vec<(Storage, usize)>,
}

impl Traffic {
    pub fn of<'a>(reads: impl Iterator<Item = &'a View>, writes: impl Iterator<Item = &'a View>) -> Self {
        Self { reads: by_buffer(reads), writes: by_buffer(writes) }
    }
}

fn by_buffer<'a>(views: impl Iterator<Item = &'a View>) -> Vec<(Storage, usize)> {
    let mut buffers: IndexMap<&Storage, IndexSet<&View>> = IndexMap::new();
    for view in views.filter(|view| !view.is_constant()) {
        buffers.entry(&view.source).or_default().insert(view);
    }
    buffers.into_iter().map(|(storage, views)| (storage.clone(), bytes(&views))).collect()
}

/// A broadcast counts each byte once. Views may overlap, so the sum is capped at the span that they cover together.
fn bytes(views: &IndexSet<&View>) -> usize {
    let (mut sum, mut start, mut end) = (0, usize::MAX, 0);
    for View { element, offset, access, .. } in views {
        let moving = access.dims().iter().filter(|dim| dim.stride != 0);
        sum += moving.map(|dim| dim.extent).product::<usize>() * element.bytes();
        let (least, greatest) = access.bounds();
        let byte = |within: i64| (*offset as i64 + within) as usize * element.bytes();
        (start, end) = (start.min(byte(least)), end.max(byte(greatest + 1)));
    }
    sum.min(end - start)
}
