//! Where each step lies across the picture, in percent of its width.

use std::ops::Range;

use crate::backend::ArenaMap;

/// The width of a step that calls no kernel, where a kernel's is 1.
const IDLE_WIDTH: f64 = 0.4;

/// Every kernel has a column of one width. A call group's band calls share its kernels' columns evenly.
pub struct Timeline {
    /// The start of each step, and the end of the last.
    edges: Vec<f64>,
    /// One for each kernel.
    pub columns: Vec<Range<f64>>,
}

impl Timeline {
    pub fn of(map: &ArenaMap) -> Self {
        let idle = map.steps.iter().filter(|step| step.is_none()).count();
        let unit = 100.0 / (map.footprints.len() as f64 + idle as f64 * IDLE_WIDTH);
        let call_group = |step: &Option<usize>| step.map(|kernel| map.footprints[kernel].call_group);
        let mut call_groups = map.footprints.chunk_by(|one, next| one.call_group == next.call_group);
        let (mut edges, mut columns, mut start) = (vec![0.0], Vec::new(), 0.0);
        for steps in map.steps.chunk_by(|one, next| one.is_some() && call_group(one) == call_group(next)) {
            let kernels = steps[0].and_then(|_| call_groups.next()).map_or(0, <[_]>::len);
            let width = unit * if kernels == 0 { IDLE_WIDTH } else { kernels as f64 };
            columns.extend((0..kernels).map(|at| start + at as f64 * unit..start + (at + 1) as f64 * unit));
            edges.extend((1..=steps.len()).map(|done| start + width * done as f64 / steps.len() as f64));
            start += width;
        }
        Self { edges, columns }
    }

    /// From the start of the `first` step to the end of the `last`.
    pub fn span(&self, first: usize, last: usize) -> Range<f64> {
        self.edges[first]..self.edges[last + 1]
    }
}
