//! What `run` says of its outputs and of what they took, as text and as JSON.

use std::path::PathBuf;

use crate::{ElementType, Labels, Port, Run, Target, Tensor};
use serde_json::{Value, json};

use crate::cli::json;
use crate::cli::words::{counted, duration};

const MOST_ROWS: usize = 20;
const MOST_COLUMNS: usize = 12;

/// The start of each output, and what a run took on `target`, or else in the interpreter.
pub fn as_text(run: &Run, ports: &[Port], target: Option<Target>) -> String {
    let engine = target.map_or("the interpreter", Target::name);
    let mut lines = Vec::new();
    for (index, (output, port)) in run.outputs.iter().zip(ports).enumerate() {
        let source = if output.ty().element.is_float() { " from" } else { " with" };
        let scale = port.quantization.as_ref().map_or(String::new(), |scale| format!("{source} {scale}"));
        lines.push(format!("output {index}{}: {}{scale}", port.names(), output.ty()));
        lines.extend(rows(output, port, run.times.len()));
    }
    let (cost, stack) = match instructions_and_stack(run) {
        Some((instructions, stack_bytes)) => (
            format!("{instructions} emulated instructions (not cycles)"),
            format!(", {stack_bytes} bytes of stack"),
        ),
        None => (duration(median(run.times.clone())), String::new()),
    };
    lines.push(match run.times.len() {
        1 => format!("1 run on {engine}: {cost}{stack}"),
        runs => format!("{runs} runs on {engine}: {cost} each (median){stack}"),
    });
    lines.join("\n")
}

/// An output has all its values, unless it went to one of the `files`.
pub fn as_json(run: &Run, ports: &[Port], target: Option<Target>, files: &[PathBuf]) -> String {
    let cost = match instructions_and_stack(run) {
        Some((instructions, stack)) => json!({ "emulated_instructions": instructions, "stack_bytes": stack }),
        None if target.is_some_and(Target::is_emulated) => Value::Null,
        None => json!({ "median_ns": median(run.times.clone()).as_nanos() }),
    };
    // Moved, where `json!` would copy, since an output may have millions of values.
    let object = |key: &str, value: Value| Value::from_iter([(key, value)]);
    let output = |(index, (output, port)): (usize, (&Tensor, &Port))| {
        let contents = match files.get(index) {
            Some(path) => object("file", path.to_string_lossy().into()),
            None => object("values", values(output)),
        };
        json::merge([json::tensor(port, output.ty()), contents])
    };
    let outputs = run.outputs.iter().zip(ports).enumerate().map(output).collect();
    let runs = json!({ "target": target.map(Target::name), "runs": run.times.len() });
    json::answer([runs, cost, object("outputs", outputs)])
}

fn values(tensor: &Tensor) -> Value {
    // These may be too long for a float.
    if let Some(integers) = tensor.to_vec::<i64>() {
        return integers.into();
    }
    let value = |value: f64| match tensor.ty().element {
        ElementType::Bool => (value != 0.0).into(),
        element if element.is_float() => json::number(value),
        _ => (value as i64).into(),
    };
    tensor.to_f64_vec().into_iter().map(value).collect()
}

/// The median and the most over the runs, if they were counted.
fn instructions_and_stack(run: &Run) -> Option<(u64, usize)> {
    let stack_bytes = run.counts.iter().map(|count| count.stack_bytes).max()?;
    Some((median(run.counts.iter().map(|count| count.instructions).collect()), stack_bytes))
}

fn median<T: Ord + Copy>(mut values: Vec<T>) -> T {
    values.sort();
    values[values.len() / 2]
}

/// Rows along the last axis. A classifier's answer is where its row is largest.
fn rows(tensor: &Tensor, port: &Port, runs: usize) -> Vec<String> {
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
        let answer = match &port.labels {
            Some(labels) if labels.of_values => {
                let names = row.iter().take(MOST_COLUMNS).map(|&class| quoted(labels, class));
                format!(" {}", names.collect::<String>())
            }
            labels if length > 1 && row_is_one_result => {
                let labels = labels.as_ref().filter(|labels| labels.names.len() == length);
                format!(
                    "  largest at {largest}{}",
                    labels.map_or(String::new(), |labels| quoted(labels, largest as f64))
                )
            }
            _ => String::new(),
        };
        format!("  [{}{rest}]{answer}", cells.join(" "))
    };
    let hidden = (values.len() / length).saturating_sub(MOST_ROWS);
    let footer =
        (hidden > 0).then(|| format!("  ... and {}; --output saves them all", counted(hidden, "more row")));
    shown().map(line).chain(footer).collect()
}

/// A class's label after a space.
fn quoted(labels: &Labels, class: f64) -> String {
    labels.names.get(class as usize).filter(|_| class >= 0.0).map_or(" ?".into(), |name| format!(" {name:?}"))
}

fn number(element: ElementType, value: f64) -> String {
    match element {
        ElementType::Bool => (value != 0.0).to_string(),
        ElementType::F16 | ElementType::F32 => format!("{:?}", value as f32),
        ElementType::F64 => format!("{value:?}"),
        _ => value.to_string(),
    }
}
