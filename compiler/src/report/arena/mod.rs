//! The arena: its peak, its picture and the table of its buffers.

mod picture;
mod timeline;

use std::cmp::Reverse;

use super::html::{Element, element, note};
use super::table::{self, Column, omission, remark, table};
use super::words::{counted, grouped, joined, listed, name, shape};
use super::{Subject, heaviest, kernels, places};
use crate::backend::{ArenaMap, Buffer, Role};

/// How many kernels, or buffers at the peak, a sentence names.
const MOST_NAMED: usize = 6;

/// The step at which the most bytes are needed.
struct Peak {
    step: usize,
    bytes: usize,
    /// As in `kernel 3 (conv2d)`.
    place: String,
}

/// A buffer with the words for it.
struct Named<'a> {
    buffer: &'a Buffer,
    /// Its class in the style sheet, and its word in the legend.
    kind: &'static str,
    /// As in `conv2d #3`.
    title: String,
    /// What the model calls it.
    name: Option<String>,
    /// For `data-places`.
    places: String,
    /// In the terms of its last writer.
    contents: Option<String>,
}

pub fn section(subject: &Subject) -> Vec<Element> {
    let (map, arena_bytes) = (&subject.compiled.arena, subject.compiled.arena_bytes);
    let outside = (!subject.compiled.options.saves_ram())
        .then_some(" The inputs and outputs lie outside it, in the caller's buffers.");
    let outside = outside.unwrap_or_default();
    if map.buffers.is_empty() {
        return vec![element("p").text(format!(
            "Nothing lies in the arena, which has the least size, {arena_bytes} bytes.{outside}"
        ))];
    }
    let live = map.live_bytes();
    let peak = Peak::of(subject, &live);
    let shown = heaviest(map.buffers.len(), |index| map.buffers[index].bytes as u64);
    let buffers: Vec<Named> = shown.iter().map(|&index| Named::of(subject, &map.buffers[index])).collect();

    let mut section = vec![peak.sentence(subject).text(outside)];
    section.extend(omission(buffers.len(), map.buffers.len(), "buffers", "the largest. The peak counts all"));
    section.extend([legend(&buffers), picture::of(subject, &buffers, &live, &peak), note(caption(map))]);
    let summary = element("summary").text(format!("Table of {}", counted(buffers.len(), "buffer")));
    section.push(element("details").child(summary).child(buffer_table(&buffers, &peak)));
    section
}

impl Peak {
    /// Of equal steps, the first that calls a kernel.
    fn of(subject: &Subject, live: &[usize]) -> Self {
        let steps = &subject.compiled.arena.steps;
        let step =
            (0..steps.len()).min_by_key(|&step| (Reverse(live[step]), steps[step].is_none())).unwrap_or(0);
        let place = match steps[step] {
            Some(kernel) => format!("kernel {kernel} ({})", kernels::kind(subject, kernel)),
            None if step == 0 => "the start".into(),
            None if step + 1 == steps.len() => "the end".into(),
            None => "the test of a condition".into(),
        };
        Self { step, bytes: live[step], place }
    }

    fn sentence(&self, subject: &Subject) -> Element {
        let (map, arena_bytes) = (&subject.compiled.arena, subject.compiled.arena_bytes);
        let mut parts: Vec<_> =
            map.buffers.iter().map(|buffer| (buffer.bytes_at(self.step), buffer)).collect();
        parts.retain(|&(bytes, _)| bytes > 0);
        parts.sort_by_key(|&(bytes, _)| Reverse(bytes));
        let parts =
            parts.iter().map(|(bytes, buffer)| format!("{} for {}", grouped(bytes), title(subject, buffer)));
        let source = map.steps[self.step].map(|kernel| places::several(&kernels::locations(subject, kernel)));
        let source = source
            .filter(|source| !source.is_empty())
            .map_or(String::new(), |source| format!(", from {source}"));
        let spare = match arena_bytes - self.bytes {
            0 => "no more than the peak".into(),
            spare => format!("{} more than the peak, for alignment and gaps", grouped(spare)),
        };
        element("p")
            .with("id", "peak")
            .text("The peak is ")
            .child(element("strong").text(format!("{} at {}", counted(self.bytes, "byte"), self.place)))
            .text(format!("{source}: {}. ", listed(parts, MOST_NAMED)))
            .text(format!("The arena has {}, {spare}.", counted(arena_bytes, "byte")))
    }
}

impl<'a> Named<'a> {
    fn of(subject: &Subject, buffer: &'a Buffer) -> Self {
        let (program, signature) = (&subject.after.ir, &subject.compiled.signature);
        let locations =
            buffer.writers.last().map_or(Vec::new(), |&kernel| kernels::locations(subject, kernel));
        let port_name =
            |port: &tosaka_ir::Port| port.signature_name.as_deref().or(port.name.as_deref()).map(name);
        let (kind, name, ty) = match buffer.role {
            Role::Input(index) => {
                ("input", port_name(&program.inputs[index]), Some(&signature.inputs[index]))
            }
            Role::Output(index) => {
                ("output", port_name(&program.outputs[index]), Some(&signature.outputs[index]))
            }
            Role::State(index) => {
                ("state", Some(name(&program.variables[index].name)), Some(&program.variables[index].ty))
            }
            Role::Scratch => ("scratch", None, None),
            Role::Temporary => {
                let ty = buffer.writers.last().map(|&kernel| &subject.compiled.kernels[kernel].output);
                ("tensor", locations.last().and_then(places::tensor), ty)
            }
        };
        let slides = |ty: &tosaka_ir::TensorType| {
            buffer.bytes < ty.bytes()
                && buffer.writers.iter().any(|&kernel| subject.compiled.kernels[kernel].bands > 1)
        };
        let contents = ty.and_then(|ty| match ty.bytes() == buffer.bytes {
            true => Some(shape(ty)),
            false => slides(ty).then(|| format!("a few rows of {}", shape(ty))),
        });
        Self { buffer, kind, title: title(subject, buffer), name, places: places::keys(&locations), contents }
    }

    /// What links it to the rest of the page.
    fn linked(&self, element: Element) -> Element {
        element.with("data-kernels", joined(&self.buffer.writers, " ")).with("data-places", &self.places)
    }

    fn details(&self) -> Vec<String> {
        let Buffer { offset, bytes, writers, readers, .. } = self.buffer;
        let users = |verb: &str, kernels: &[usize]| {
            let noun = if kernels.len() == 1 { "kernel" } else { "kernels" };
            (!kernels.is_empty()).then(|| format!("{verb} by {noun} {}", listed(kernels, MOST_NAMED)))
        };
        let place = format!("{} at offset {} ({offset:#x})", counted(*bytes, "byte"), grouped(offset));
        let lines = [
            self.name.clone(),
            self.contents.clone(),
            Some(place),
            users("written", writers),
            users("read", readers),
        ];
        lines.into_iter().flatten().collect()
    }
}

fn title(subject: &Subject, buffer: &Buffer) -> String {
    match (buffer.role, &buffer.writers[..]) {
        (Role::Input(index), _) => format!("input {index}"),
        (Role::Output(index), _) => format!("output {index}"),
        (Role::State(index), _) => format!("state {index}"),
        (Role::Scratch, [first, .., last]) => format!("scratch #{first}-{last}"),
        (Role::Scratch, [kernel]) => format!("scratch #{kernel}"),
        (_, [kernel]) => format!("{} #{kernel}", kernels::kind(subject, *kernel)),
        (_, [first, ..]) => format!("{} #{first} etc.", kernels::kind(subject, *first)),
        (_, []) => "tensor".into(),
    }
}

fn legend(buffers: &[Named]) -> Element {
    let kinds = ["tensor", "scratch", "input", "output", "state"].into_iter();
    let present = kinds.filter(|&kind| buffers.iter().any(|buffer| buffer.kind == kind));
    element("div")
        .class("legend")
        .children(present.map(|kind| element("span").class(format!("key {kind}")).text(kind)))
}

fn caption(map: &ArenaMap) -> String {
    let is_banded = map.steps.iter().flatten().count() > map.footprints.len();
    let remarks = [
        Some("Time runs to the right, one column for each kernel. A buffer is named after the kernel that writes it."),
        is_banded.then_some("Kernels that run by bands need a buffer a few rows at a time, so its edges slope; those under one bar take turns."),
        (map.footprints.iter().any(|footprint| footprint.within.is_some()))
            .then_some("A loop is drawn once, and both sides of a branch one after the other."),
    ];
    joined(remarks.into_iter().flatten(), " ")
}

fn buffer_table(buffers: &[Named], peak: &Peak) -> Element {
    let row = |named: &Named| {
        let Buffer { offset, bytes, writers, readers, .. } = named.buffer;
        (named.linked(element("tr")))
            .with("data-title", &named.title)
            .with("data-details", joined(named.details(), "; "))
            .child(table::name(&named.title).children(named.name.as_ref().map(remark)))
            .child(table::text(named.kind))
            .child(table::text(named.contents.as_deref().unwrap_or("")).class("shapes"))
            .children([*offset, *bytes, named.buffer.bytes_at(peak.step)].map(table::number))
            .children([writers, readers].map(|kernels| table::text(listed(kernels, MOST_NAMED))))
    };
    let columns = [
        Column::Text("Buffer"),
        Column::Text("Kind"),
        Column::Text("Holds"),
        Column::Position("Offset"),
        Column::Amount("Bytes"),
        Column::Amount("At the peak"),
        Column::Text("Written by"),
        Column::Text("Read by"),
    ];
    table("buffer-table", &columns, buffers.iter().map(row), None)
}
