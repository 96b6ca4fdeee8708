//! Trading time for memory: the order of the kernels, and which of them run by bands of rows.
//!
//! A kernel that runs by bands is an ordinary kernel for one band, called many times. Each call names the bytes
//! that it uses, so the arena can lay an output over the input that earlier calls have consumed, and no kernel
//! needs to know. Within one call, inputs and outputs never overlap.

mod band;
mod choices;
mod order;
mod turns;
mod window;

use choices::{Choices, Mix};
use tosaka_ir::{Diagnostic, Location};

use super::Goal;
use super::memory::arena::place_tightly;
use super::plan::{Stage, Task};
use super::routine::{Round, Workshop};
use super::usage::{Arena, Buffers};

/// The stages for the `goal` whose arena has at most `limit` bytes.
pub fn fit(
    stages: Vec<Stage<Task>>,
    buffers: &Buffers,
    workshop: &Workshop,
    goal: Goal,
    limit: usize,
) -> Result<(Vec<Stage<Round>>, Arena), Diagnostic> {
    let stages = order::lowest_peak(stages, buffers);
    let arranged = |stages: Vec<Stage<Round>>| {
        let arena = buffers.arrange(&stages, place_tightly);
        (stages, arena)
    };
    let fits = |(_, arena): &(_, Arena)| arena.bytes <= limit;
    let fastest: Vec<_> = stages.iter().map(|stage| workshop.fastest(stage)).collect();
    if goal == Goal::Speed
        && let Some(found) = Some(arranged(fastest.clone())).filter(fits)
    {
        return Ok(found);
    }

    // A mix's peak is a bound that its arena may not reach, so several are placed.
    let choices = Choices::new(&stages, fastest, buffers, workshop);
    let mixes = choices.fastest_first();
    let placed = |mix: &Mix| {
        let all = choices.arrangements(mix).into_iter().map(arranged);
        all.min_by_key(|(_, arena)| arena.bytes).expect("a mix has an arrangement")
    };
    if goal == Goal::Speed
        && let Some(found) = mixes.iter().filter(|mix| mix.peak <= limit).map(placed).find(fits)
    {
        return Ok(found);
    }
    let mut smallest: Option<(&Mix, (_, Arena))> = None;
    for mix in mixes.iter().rev() {
        let bytes = smallest.as_ref().map_or(usize::MAX, |(_, (_, arena))| arena.bytes);
        if mix.peak <= bytes {
            let found = placed(mix);
            if found.1.bytes <= bytes {
                smallest = Some((mix, found));
            }
        }
    }
    let (mix, found) = smallest.expect("there is always a mix");
    if fits(&found) { Ok(found) } else { Err(too_large(mix, &found.1, limit)) }
}

fn too_large(mix: &Mix, arena: &Arena, limit: usize) -> Diagnostic {
    let need = format!("the model needs {} bytes of RAM, over the limit of {limit}", arena.bytes);
    let error = match mix.largest_layer() {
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
