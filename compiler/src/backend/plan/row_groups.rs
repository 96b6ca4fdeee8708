//! Joins a reduction and the kernels after it that work on the same rows into one [`RowGroup`].

use std::collections::HashMap;

use super::{PlannedKernel, Stage};
use crate::backend::formula::Step;
use crate::backend::kernels::{Kernel, LARGE_BAND_BYTES, RowGroup};
use crate::backend::view::{Storage, View};

/// Larger row groups are slow to compile.
const MOST_KERNELS: usize = 12;

/// How often each buffer is read or written.
type Uses = HashMap<Storage, usize>;

pub fn join(stages: Vec<Stage<PlannedKernel>>) -> Vec<Stage<PlannedKernel>> {
    let uses = count(stages.iter().flat_map(Stage::uses));
    join_block(stages, &uses)
}

fn count<'a>(uses: impl Iterator<Item = (&'a Storage, bool)>) -> Uses {
    let mut counts = Uses::new();
    uses.for_each(|(storage, _)| *counts.entry(storage.clone()).or_default() += 1);
    counts
}

fn join_block(stages: Vec<Stage<PlannedKernel>>, uses: &Uses) -> Vec<Stage<PlannedKernel>> {
    let (mut joined, mut stages) = (Vec::new(), stages.into_iter().peekable());
    while let Some(stage) = stages.next() {
        joined.push(match stage {
            Stage::Run(mut planned)
                if let Some(rows) = planned.row_group.first().reduction().map(|extents| extents.outer)
                    && can_follow(&[], planned.row_group.first(), rows) =>
            {
                let mut kernels = planned.row_group.kernels;
                while let Some(Stage::Run(next)) = stages.next_if(|stage| {
                    matches!(stage, Stage::Run(next) if can_follow(&kernels, next.row_group.first(), rows))
                }) {
                    kernels.extend(next.row_group.kernels);
                    planned.ops.extend(next.ops);
                    planned.cost_inputs.append(next.cost_inputs);
                }
                Stage::Run(PlannedKernel { row_group: row_group(kernels, rows, uses), ..planned })
            }
            Stage::Run(planned) => Stage::Run(planned),
            Stage::If { condition, then, otherwise } => {
                Stage::If { condition, then: join_block(then, uses), otherwise: join_block(otherwise, uses) }
            }
            Stage::While { test, condition, body } => {
                Stage::While { test: join_block(test, uses), condition, body: join_block(body, uses) }
            }
        });
    }
    joined
}

fn row_group(kernels: Vec<Kernel>, rows: usize, uses: &Uses) -> RowGroup {
    let own = count(kernels.iter().flat_map(Kernel::uses));
    let is_private = |Kernel { output: View { source, .. }, .. }: &Kernel| {
        matches!(source, Storage::Temporary(_)) && own[source] == uses[source]
    };
    RowGroup { rows, private: kernels.iter().map(is_private).collect(), kernels }
}

/// Whether each row of `next` needs that row of the `earlier` kernels, and no other.
fn can_follow(earlier: &[Kernel], next: &Kernel, rows: usize) -> bool {
    let writer =
        |view: &View| earlier.iter().map(|kernel| &kernel.output).find(|output| output.source == view.source);
    let stays_in_row = |view: &View| {
        let Some((pitch, row)) = view.rows(rows) else { return false };
        writer(view).is_none_or(|output| {
            let (length, start) = ((output.count() / rows) as i64, view.offset as i64 - output.offset as i64);
            let (least, greatest) = row.bounds();
            (rows == 1 || pitch == length) && start + least >= 0 && start + greatest < length
        })
    };
    let is_plain = |id| !matches!(next.formula.step(id), Step::Gather(..) | Step::Divisor(_));
    let has_rows =
        next.anchor.is_none() || next.reduction().is_some_and(|extents| extents.outer.is_multiple_of(rows));
    let output = &next.output;
    let mut touched = earlier.iter().flat_map(Kernel::views).chain(next.formula.views());
    has_rows
        && earlier.len() < MOST_KERNELS
        && output.access.is_contiguous()
        && output.count().is_multiple_of(rows)
        && output.count() / rows * output.element.bytes() <= LARGE_BAND_BYTES
        && touched.all(|view| view.source != output.source)
        && next.formula.needed(next.root).into_iter().all(is_plain)
        && next.formula.views().all(stays_in_row)
        && (earlier.is_empty() || next.formula.views().any(|view| writer(view).is_some()))
}
