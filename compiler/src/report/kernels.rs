//! The table of kernels.

use tosaka_ir::op::Category;

use super::html::{Element, element, note};
use super::table::{self, Column, omission, remark, table};
use super::words::{counted, joined, listed, microseconds, shape};
use super::{Subject, heaviest, places};
use crate::backend::{Footprint, KernelInfo, Within};
use crate::optimize::short_name;
use crate::{Layer, Location, Profile};

/// How many ops, and how many inputs, a row names.
const MOST_OPS: usize = 6;
const MOST_INPUTS: usize = 4;

const AMOUNTS: [&str; 6] = ["MACs", "Read", "Written", "Weights", "Scratch", "Est. cycles"];

const LEGEND: &str = "Read and Written are the bytes of the tensors that a kernel uses, each counted once. Weights are \
    the bytes of its packed constants, which kernels may share, and Scratch those of its working memory. The \
    estimate is the optimiser's own, for one thread, and no measurement. All are for one pass, even in a loop.";

pub fn section(subject: &Subject) -> Vec<Element> {
    let kernels = &subject.compiled.kernels;
    let mut columns = vec![Column::Position("#"), Column::Text("Kernel"), Column::Text("Shapes")];
    columns.extend(AMOUNTS.map(Column::Amount));
    columns.extend(subject.profile.as_ref().map(|profile| match profile.count {
        Some(_) => Column::Amount("Instructions"),
        None => Column::Amount("Time (µs)"),
    }));
    columns.push(Column::Amount(if subject.profile.is_some() { "Share" } else { "Est. share" }));

    let cost = |index: usize| {
        subject.profile.as_ref().map_or(cycles(subject, index), |all| measured(&all.layers[index]))
    };
    let total: f64 = (0..kernels.len()).map(|index| cost(index) as f64).sum();
    let greatest = (0..kernels.len()).map(cost).max().unwrap_or(0).max(1) as f64;
    let shown = heaviest(kernels.len(), cost);
    let rows = shown.iter().map(|&index| {
        let own = cost(index) as f64;
        let bar = element("rect").sized(format!("{:.1}%", 100.0 * own / greatest), "100%");
        let share = table::shown_as(cost(index), format!("{:.1}%", 100.0 * own / total.max(1.0)));
        row(subject, index).child(share.child(element("svg").class("bar").child(bar)))
    });
    let measuring = match &subject.profile {
        None => "Nothing was run: --measure adds each kernel's time.",
        Some(Profile { count: Some(_), .. }) => {
            "Instructions are counted under QEMU, over all of a kernel's calls in a run."
        }
        Some(_) => "Times are medians over all of a kernel's calls in a run, with a clock between kernels.",
    };
    let omitted = omission(shown.len(), kernels.len(), "kernels", "the costliest. The totals count all");
    let table = table("kernel-table", &columns, rows, Some(totals(subject)));
    omitted.into_iter().chain([table, note(format!("{LEGEND} {measuring}"))]).collect()
}

/// What the page calls a kernel, as in `conv2d`.
pub fn kind(subject: &Subject, index: usize) -> &'static str {
    let KernelInfo { kind, ops, .. } = &subject.compiled.kernels[index];
    match ops
        .iter()
        .all(|(op, _)| matches!(op.category(), Category::Layout | Category::Control | Category::Constant))
    {
        true if subject.compiled.arena.footprints[index].slides => "slide",
        true => "copy",
        false => kind,
    }
}

/// Where its ops come from.
pub fn locations(subject: &Subject, index: usize) -> Vec<Location> {
    subject.compiled.kernels[index].ops.iter().filter_map(|&(_, at)| (subject.locate)(at)).collect()
}

pub fn control_name(within: Within) -> &'static str {
    match within {
        Within::Then => "then",
        Within::Else => "else",
        Within::Loop => "loop",
    }
}

fn row(subject: &Subject, index: usize) -> Element {
    let (kernel, locations) = (&subject.compiled.kernels[index], locations(subject, index));
    let layer = subject.profile.as_ref().map(|profile| &profile.layers[index]);
    let ops = || kernel.ops.iter().map(|&(op, _)| short_name(op));
    let (kind, place) = (kind(subject, index), places::several(&locations));
    let tags = tags(kernel, &subject.compiled.arena.footprints[index], layer);
    let title = element("td")
        .class("kernel")
        .child(element("b").text(kind))
        .children(tags.iter().map(|tag| element("span").class("tag").text(tag)))
        .children((!ops().eq([kind])).then(|| remark(listed(ops(), MOST_OPS))))
        .child(remark(&place));
    let (inputs, output) = (kernel.inputs.iter().map(shape), format!("→ {}", shape(&kernel.output)));
    let more = (inputs.len() > MOST_INPUTS).then(|| format!("and {} more", inputs.len() - MOST_INPUTS));
    let shapes = element("td").class("shapes").lines(inputs.take(MOST_INPUTS).chain(more).chain([output]));
    let source = locations.last().filter(|last| places::tensor(last).is_some()).map_or(place, places::full);
    element("tr")
        .with("data-kernels", index)
        .with("data-places", places::keys(&locations))
        .with("data-title", format!("kernel {index}: {kind}"))
        .with(
            "data-details",
            joined([joined(ops(), ", "), source].iter().filter(|text| !text.is_empty()), "; from "),
        )
        .children([table::number(index), title, shapes])
        .children(amounts(subject, index).map(table::number))
        .children(layer.map(|layer| measure_cell(subject, measured(layer))))
}

fn tags(kernel: &KernelInfo, footprint: &Footprint, layer: Option<&Layer>) -> Vec<String> {
    let tags = [
        kernel.method.map(|method| method.to_string()),
        footprint.within.map(|within| control_name(within).into()),
        (kernel.bands > 1).then(|| counted(kernel.bands, if footprint.slides { "move" } else { "band" })),
        (kernel.tasks > 1).then(|| counted(kernel.tasks, "task")),
        layer
            .filter(|_| footprint.within.is_some())
            .map(|layer| format!("ran {}×", (layer.calls * 100.0).round() / 100.0)),
    ];
    tags.into_iter().flatten().collect()
}

/// In the order of [`AMOUNTS`].
fn amounts(subject: &Subject, index: usize) -> [u64; 6] {
    let (kernel, footprint) = (&subject.compiled.kernels[index], &subject.compiled.arena.footprints[index]);
    let Footprint { read_bytes, written_bytes, weight_bytes, scratch_bytes, .. } = *footprint;
    let [read, written, weights, scratch] =
        [read_bytes, written_bytes, weight_bytes, scratch_bytes].map(|bytes| bytes as u64);
    [kernel.macs, read, written, weights, scratch, cycles(subject, index)]
}

/// A slide is priced by the move, and any other kernel as a whole.
fn cycles(subject: &Subject, index: usize) -> u64 {
    let KernelInfo { cycles, bands, .. } = subject.compiled.kernels[index];
    if subject.compiled.arena.footprints[index].slides { cycles * bands as u64 } else { cycles }
}

/// Weights are shared and scratch memory is reused, so their sums would mislead.
fn totals(subject: &Subject) -> Element {
    let sum = |column: usize| {
        let all = (0..subject.compiled.kernels.len()).map(|index| amounts(subject, index)[column]);
        match AMOUNTS[column] {
            "Weights" | "Scratch" => element("td"),
            _ => table::number(all.fold(0, u64::saturating_add)),
        }
    };
    let measures = subject.profile.as_ref().map(|profile| profile.layers.iter().map(measured).sum());
    element("tr")
        .child(element("th").with("scope", "row").with("colspan", 3).text("Total"))
        .children((0..AMOUNTS.len()).map(sum))
        .children(measures.map(|total| measure_cell(subject, total)))
        .child(element("td"))
}

/// Instructions, or else nanoseconds.
fn measured(layer: &Layer) -> u64 {
    layer.instructions.unwrap_or(layer.time.as_nanos() as u64)
}

fn measure_cell(subject: &Subject, measured: u64) -> Element {
    match subject.profile.as_ref().and_then(|profile| profile.count) {
        Some(_) => table::number(measured),
        None => table::shown_as(measured, microseconds(std::time::Duration::from_nanos(measured))),
    }
}
