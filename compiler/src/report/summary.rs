//! The figures that decide whether a model fits, its inputs and outputs, and its warnings.

use std::fmt::Display;

use tosaka_ir::{self as ir, Span};

use super::html::{Element, element};
use super::table::{self, Column, omission, table};
use super::words::{counted, grouped, joined, microseconds, name, rounded_bytes, shape};
use super::{MOST_ITEMS, Subject, graph};
use crate::backend::Role;
use crate::{CompileOptions, Port, Profile, Weights};

pub fn section(subject: &Subject) -> Vec<Element> {
    let warnings = subject.before.warnings().iter();
    let warnings = warnings.map(|warning| element("pre").class("warning").lines(warning.to_string().lines()));
    [settings(subject), figures(subject)].into_iter().chain(warnings).chain(ports(subject)).collect()
}

/// The file's name without its folders, so that the page is the same wherever the model lies.
pub fn model_name(subject: &Subject) -> String {
    let start = (subject.locate)(ir::Location::Text(Span { start: 0, end: 0 }));
    let path = start.as_ref().map_or("", |start| start.file());
    name(path.rsplit(std::path::is_separator).next().unwrap_or(path))
}

fn settings(subject: &Subject) -> Element {
    let CompileOptions { target, goal, threads, max_ram, lowering_only, .. } = &subject.compiled.options;
    let settings = [
        Some(format!("optimised for {}", format!("{goal:?}").to_lowercase())),
        max_ram.map(|bytes| format!("within {}", counted(bytes, "byte"))),
        threads.map(|threads| format!("on {}", counted(threads, "thread"))),
        lowering_only.then(|| "with lowering rules only".into()),
    ];
    element("p")
        .text("The function ")
        .child(element("code").text(name(&subject.before.ir.name)))
        .text(", compiled for ")
        .child(element("strong").text(target))
        .text(format!(" and {}.", joined(settings.iter().flatten(), ", ")))
}

fn figures(subject: &Subject) -> Element {
    let compiled = &subject.compiled;
    let (arena, state) = (compiled.arena_bytes, compiled.arena.state_bytes);
    let ram = arena + compiled.outside_bytes;
    let ram_parts = match compiled.outside_bytes {
        _ if compiled.options.saves_ram() => "all arena, with the inputs and outputs inside".into(),
        outside => format!("{} of arena and {} of inputs and outputs", grouped(arena), grouped(outside)),
    };
    let state =
        if state > 0 { format!(" State takes {} of the arena.", grouped(state)) } else { String::new() };
    let weights_place = match &compiled.options.weights {
        Weights::InSource => "as read-only data".into(),
        Weights::InSection(section) => format!("in the section {section}"),
        Weights::InFile => "in a file of their own".into(),
    };
    let has_control = compiled.arena.footprints.iter().any(|footprint| footprint.within.is_some());
    let run = if has_control { "With each branch and loop body counted once." } else { "In one run." };
    let [before, after] = [subject.before, &subject.after].map(|program| graph::count_ops(&program.ir.graph));
    let weights = compiled.weight_bytes;
    let figures = [
        figure("RAM", ram, "bytes", format!("{} besides the stack: {ram_parts}.{state}", rounded_bytes(ram))),
        figure(
            "Weights",
            weights,
            "bytes",
            format!("{} of packed constants, {weights_place}. Code is extra.", rounded_bytes(weights)),
        ),
        figure("Multiply-accumulates", compiled.macs, "", run),
        figure(
            "Kernels",
            compiled.kernels.len(),
            "",
            format!("From {} before rewriting and {} after.", counted(before, "op"), grouped(after)),
        ),
    ];
    element("dl").class("figures").children(figures).children(subject.profile.iter().flat_map(measured))
}

fn measured(Profile { timing, count, .. }: &Profile) -> Vec<Element> {
    if let Some(count) = count {
        return vec![
            figure("Instructions", count.instructions, "", "In one run under QEMU. They are not cycles."),
            figure("Stack", count.stack_bytes, "bytes", "In that run, with that C compiler."),
        ];
    }
    let [median, p10, p90] = [timing.median, timing.p10, timing.p90].map(microseconds);
    let spread = format!(
        "The median of {} runs; {p10} to {p90} from the 10th to the 90th percentile.",
        grouped(timing.runs)
    );
    vec![tile("Time", median, "µs", spread)]
}

fn figure(title: &str, value: impl Display, unit: &str, remark: impl Display) -> Element {
    tile(title, grouped(value), unit, remark)
}

fn tile(title: &str, value: String, unit: &str, remark: impl Display) -> Element {
    let value = element("dd").child(element("b").text(value)).text(format!(" {unit}"));
    element("div").child(element("dt").text(title)).child(value.child(table::remark(remark)))
}

fn ports(subject: &Subject) -> Vec<Element> {
    let (compiled, program) = (&subject.compiled, subject.before);
    let mut offsets = [&program.ir.inputs, &program.ir.outputs].map(|ports| vec![None; ports.len()]);
    for buffer in &compiled.arena.buffers {
        match buffer.role {
            Role::Input(index) => offsets[0][index] = Some(buffer.offset),
            Role::Output(index) => offsets[1][index] = Some(buffer.offset),
            _ => {}
        }
    }
    let sides = [
        ("input", program.input_ports(), &compiled.signature.inputs),
        ("output", program.output_ports(), &compiled.signature.outputs),
    ];
    let rows = sides.iter().zip(&offsets).flat_map(|((side, ports, types), offsets)| {
        (0..ports.len())
            .map(move |index| port(format!("{side} {index}"), &ports[index], &types[index], offsets[index]))
    });
    let mut columns = ["Port", "Name", "Type", "Quantization"].map(Column::Text).to_vec();
    columns.push(Column::Amount("Bytes"));
    columns.extend(compiled.options.saves_ram().then_some(Column::Position("Arena offset")));
    let count = offsets.iter().map(Vec::len).sum();
    let omitted = omission(MOST_ITEMS, count, "inputs and outputs", "the first");
    omitted.into_iter().chain([table("port-table", &columns, rows.take(MOST_ITEMS), None)]).collect()
}

fn port(title: String, port: &Port, ty: &ir::TensorType, offset: Option<usize>) -> Element {
    let names = match (&port.signature_name, &port.name) {
        (Some(signature), Some(tensor)) if signature != tensor => {
            table::name(name(signature)).child(table::remark(format!("tensor {}", name(tensor))))
        }
        (signature, tensor) => table::name(name(signature.as_deref().or(tensor.as_deref()).unwrap_or(""))),
    };
    element("tr")
        .child(table::text(title).class("whole"))
        .child(names)
        .child(table::text(shape(ty)).class("shapes"))
        .child(table::text(port.quantization.as_ref().map_or("none given".into(), ToString::to_string)))
        .child(table::number(ty.bytes()))
        .children(offset.map(table::number))
}
