//! Trading time for memory: the order of the kernels, and which of them run by bands of rows.
//!
//! A kernel that runs by bands is an ordinary kernel for one band, called many times. Each call names the bytes
//! that it uses, so the arena can lay an output over the input that earlier calls have consumed, and no kernel
//! needs to know. Within one call, inputs and outputs never overlap.

mod order;
mod search;

use tosaka_ir::{Diagnostic, Location};

use super::Goal;
use super::arena::liveness::{Arena, Buffers};
use super::arena::place::place_tightly;
use super::calls::{CallGroup, KernelFactory};
use super::plan::{PlannedKernel, Stage};
use search::{Choices, Selection};

/// Without a limit, so many hundredths of the time may be spent to save memory.
const AFFORDABLE_PERCENT: u64 = 2;

/// The stages for the `goal` whose arena has at most `limit` bytes. With a limit of `usize::MAX`, which is none, they are
/// the smallest that are nearly as fast as any.
pub fn fit(
    stages: Vec<Stage<PlannedKernel>>,
    buffers: &Buffers,
    factory: &KernelFactory,
    goal: Goal,
    limit: usize,
) -> Result<(Vec<Stage<CallGroup>>, Arena), Diagnostic> {
    let stages = order::lowest_peak(stages, buffers);
    let arranged = |stages: Vec<Stage<CallGroup>>| {
        let arena = buffers.arrange(&stages, place_tightly);
        (stages, arena)
    };
    let fits = |(_, arena): &(_, Arena)| arena.bytes <= limit;
    let fastest: Vec<_> = stages.iter().map(|stage| factory.fastest(stage)).collect();
    let wants_fastest = goal != Goal::Memory && limit < usize::MAX;
    if wants_fastest && let Some(found) = Some(arranged(fastest.clone())).filter(fits) {
        return Ok(found);
    }

    let affordable = if goal == Goal::Memory || wants_fastest {
        u64::MAX
    } else {
        cycles(&fastest) / 100 * AFFORDABLE_PERCENT
    };

    // A selection's peak is only a lower bound on its arena, so several selections are placed.
    let choices = Choices::new(&stages, fastest, buffers, factory);
    let selections = choices.fastest_first(affordable);
    let placed = |selection: &Selection| {
        let all = choices.arrangements(selection).into_iter().map(arranged);
        all.min_by_key(|(_, arena)| arena.bytes).expect("a selection has an arrangement")
    };
    if wants_fastest
        && let Some(found) =
            selections.iter().filter(|selection| selection.peak <= limit).map(placed).find(fits)
    {
        return Ok(found);
    }
    let mut smallest: Option<(&Selection, (_, Arena))> = None;
    for selection in selections.iter().rev() {
        let bytes = smallest.as_ref().map_or(usize::MAX, |(_, (_, arena))| arena.bytes);
        if selection.peak <= bytes {
            let found = placed(selection);
            if found.1.bytes <= bytes {
                smallest = Some((selection, found));
            }
        }
    }
    let (selection, found) = smallest.expect("there is always a selection");
    if fits(&found) { Ok(found) } else { Err(too_large(selection, &found.1, limit)) }
}

fn cycles(stages: &[Stage<CallGroup>]) -> u64 {
    let routines = stages.iter().flat_map(Stage::jobs).flat_map(|call_group| &call_group.routines);
    routines.map(|routine| routine.info.cycles).fold(0, u64::saturating_add)
}

fn too_large(selection: &Selection, arena: &Arena, limit: usize) -> Diagnostic {
    let need = format!("the model needs {} bytes of RAM, over the limit of {limit}", arena.bytes);
    let error = match selection.largest_layer() {
        Some(layer) => {
            let (kind, location) = layer.info.ops[0];
            Diagnostic::error(
                location,
                format!("{need}; the peak is at this {} ({})", kind.name(), layer.sizes),
            )
        }
        None => {
            Diagnostic::error(Location::Unknown, format!("{need}; its inputs, outputs and state take that"))
        }
    };
    error.with_help(format!(
        "--max-ram {} is the least that it fits, with its inputs and outputs",
        arena.bytes
    ))
}
