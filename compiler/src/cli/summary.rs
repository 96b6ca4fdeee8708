//! Results in a form for people.

use std::time::Duration;

use tosaka::{ElementType, Port, Run, Tensor};

const MOST_ROWS: usize = 20;
const MOST_COLUMNS: usize = 12;

/// The start of each output, and what a run took on `engine`.
pub fn of_run(run: &Run, ports: &[Port], engine: &str) -> String {
    let mut lines = Vec::new();
    for (index, (output, port)) in run.outputs.iter().zip(ports).enumerate() {
        let source = if output.ty().element.is_float() { " from" } else { " with" };
        let scale = port.quantization.as_ref().map_or(String::new(), |scale| format!("{source} {scale}"));
        lines.push(format!("output {index}{}: {}{scale}", port.names(), output.ty()));
        lines.extend(rows(output, run.times.len()));
    }
    let (cost, stack) = match run.counts.iter().map(|count| count.stack_bytes).max() {
        Some(stack_bytes) => {
            let instructions = median(run.counts.iter().map(|count| count.instructions).collect());
            (
                format!("{instructions} emulated instructions (not cycles)"),
                format!(", {stack_bytes} bytes of stack"),
            )
        }
        None => (duration(median(run.times.clone())), String::new()),
    };
    lines.push(match run.times.len() {
        1 => format!("1 run on {engine}: {cost}{stack}"),
        runs => format!("{runs} runs on {engine}: {cost} each (median){stack}"),
    });
    lines.join("\n")
}

fn median<T: Ord + Copy>(mut values: Vec<T>) -> T {
    values.sort();
    values[values.len() / 2]
}

/// Rows along the last axis. A classifier's answer is where its row is largest.
fn rows(tensor: &Tensor, runs: usize) -> Vec<String> {
    let values = tensor.to_f64_vec();
    let length = tensor.ty().shape.last().map_or(1, |&extent| extent.max(1));
    let row_is_one_result = runs == 1 || tensor.ty().shape.len() > 1;
    let shown = || values.chunks(length).take(MOST_ROWS);
    let cell = |&value: &f64| number(tensor.ty().element, value);
    let width = shown().flat_map(|row| row.iter().take(MOST_COLUMNS)).map(|value| cell(value).len()).max();
    let width = width.unwrap_or(0);
    let line = |row: &[f64]| {
        let cells: Vec<_> =
            row.iter().take(MOST_COLUMNS).map(|value| format!("{:>width$}", cell(value))).collect();
        let rest = if length > MOST_COLUMNS { " ..." } else { "" };
        let largest = (0..length).fold(0, |best, index| if row[index] > row[best] { index } else { best });
        let answer =
            if length > 1 && row_is_one_result { format!("  largest at {largest}") } else { String::new() };
        format!("  [{}{rest}]{answer}", cells.join(" "))
    };
    let hidden = (values.len() / length).saturating_sub(MOST_ROWS);
    let footer =
        (hidden > 0).then(|| format!("  ... and {}; --output saves them all", count(hidden, "more row")));
    shown().map(line).chain(footer).collect()
}

fn number(element: ElementType, value: f64) -> String {
    match element {
        ElementType::Bool => (value != 0.0).to_string(),
        ElementType::F16 | ElementType::F32 => format!("{:?}", value as f32),
        ElementType::F64 => format!("{value:?}"),
        _ => value.to_string(),
    }
}

pub fn duration(time: Duration) -> String {
    match time.as_nanos() {
        nanoseconds @ ..1000 => format!("{nanoseconds} ns"),
        nanoseconds @ ..1_000_000 => format!("{:.2} µs", nanoseconds as f64 / 1e3),
        nanoseconds @ ..1_000_000_000 => format!("{:.2} ms", nanoseconds as f64 / 1e6),
        _ => format!("{:.2} s", time.as_secs_f64()),
    }
}

pub fn count(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
