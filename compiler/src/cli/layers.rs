//! A profile's layers as a table, and as JSON.

use tosaka::{Arithmetic, Layer, Profile, SourceOp, TensorType};

use crate::summary::duration;

/// How many columns hold numbers, which come first and are aligned to the right.
const NUMERIC_COLUMNS: usize = 6;

pub fn table(profile: &Profile) -> String {
    let cost = |layer: &Layer| layer.instructions.map_or(layer.time.as_nanos() as f64, |count| count as f64);
    let total: f64 = profile.layers.iter().map(cost).sum();
    let row = |(index, layer): (usize, &Layer)| {
        let percent = |share: f64| format!("{:.1}%", 100.0 * share);
        let efficiency = instructions_per_mac(layer).map(|each| format!("{each:.3}"));
        [
            index.to_string(),
            layer.instructions.map_or(duration(layer.time), |count| count.to_string()),
            percent(cost(layer) / total.max(1.0)),
            layer.arithmetic.map_or(String::new(), |_| format!("{:.0}", layer.macs as f64 * layer.calls)),
            efficiency.or(profile.share_of_peak(layer).map(percent)).unwrap_or_default(),
            layer.tasks.to_string(),
            format!("{} -> {}", join(&layer.inputs, ", ", compact), compact(&layer.output)).trim().into(),
            if layer.ops.is_empty() { "copy".into() } else { join(&layer.ops, " ", with_place) },
        ]
    };
    let is_binary = profile.layers.iter().flat_map(|layer| &layer.ops).any(|op| operator(op).is_some());
    let ops = if is_binary { "ops:operators" } else { "ops:lines" };
    let (cost, efficiency) =
        if profile.count.is_some() { ("instructions", "per MAC") } else { ("time", "of peak") };
    let heading = ["#", cost, "of run", "MACs", efficiency, "tasks", "shapes", ops].map(String::from);
    let rows: Vec<_> = [heading].into_iter().chain(profile.layers.iter().enumerate().map(row)).collect();
    let widths: Vec<usize> = (0..rows[0].len())
        .map(|column| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0))
        .collect();
    let cell = |(column, (text, &width)): (usize, (&String, &usize))| {
        if column < NUMERIC_COLUMNS { format!("{text:>width$}") } else { format!("{text:width$}") }
    };
    let lines = join(&rows, "\n", |row| {
        row.iter().zip(&widths).enumerate().map(cell).collect::<Vec<_>>().join("  ").trim_end().into()
    });
    if profile.count.is_some() {
        return format!("\n{lines}");
    }
    let peaks = join(Arithmetic::ALL, ", ", |&kind| format!("{:.1} of {kind}", profile.peak(kind) / 1e9));
    format!("peak    {peaks}, in billions a second on one thread\n\n{lines}")
}

fn instructions_per_mac(layer: &Layer) -> Option<f64> {
    let macs = layer.macs as f64 * layer.calls;
    layer.instructions.filter(|_| macs > 0.0).map(|instructions| instructions as f64 / macs)
}

pub fn json(profile: &Profile) -> String {
    let quoted = |ty: &TensorType| format!(r#""{}""#, compact(ty));
    let op = |op: &SourceOp| {
        let source = operator(op).map(|(subgraph, index, name)| {
            [
                ("subgraph", subgraph.to_string()),
                ("operator", index.to_string()),
                ("operator_name", string(name)),
            ]
        });
        object(
            [("name", string(op.name)), ("line", or_null(line(op)))]
                .into_iter()
                .chain(source.into_iter().flatten()),
        )
    };
    let layer = |layer: &Layer| {
        let ratio = |ratio: Option<f64>| or_null(ratio.map(|ratio| format!("{ratio:.4}")));
        let (cost, efficiency) = match layer.instructions {
            Some(count) => (
                ("emulated_instructions", count.to_string()),
                ("instructions_per_mac", ratio(instructions_per_mac(layer))),
            ),
            None => (
                ("time_ns", layer.time.as_nanos().to_string()),
                ("share_of_peak", ratio(profile.share_of_peak(layer))),
            ),
        };
        object([
            ("kind", format!(r#""{}""#, layer.kind)),
            ("ops", format!("[{}]", join(&layer.ops, ", ", op))),
            ("inputs", format!("[{}]", join(&layer.inputs, ", ", quoted))),
            ("output", quoted(&layer.output)),
            ("calls", layer.calls.to_string()),
            ("tasks", layer.tasks.to_string()),
            cost,
            ("macs", layer.macs.to_string()),
            ("arithmetic", or_null(layer.arithmetic.map(|kind| format!(r#""{kind}""#)))),
            efficiency,
            ("estimated_cycles", layer.estimated_cycles.to_string()),
        ])
    };
    format!("[{}]", join(&profile.layers, ", ", layer))
}

/// The values are JSON already, and the keys need no escapes.
pub fn object(fields: impl IntoIterator<Item = (impl AsRef<str>, String)>) -> String {
    let field = |(key, value): (_, String)| format!(r#""{}": {value}"#, AsRef::<str>::as_ref(&key));
    format!("{{{}}}", fields.into_iter().map(field).collect::<Vec<_>>().join(", "))
}

/// Any text as a JSON string.
pub fn string(text: &str) -> String {
    let escape = |character: char| match character {
        '"' | '\\' => format!("\\{character}"),
        _ if character.is_control() => format!("\\u{:04x}", u32::from(character)),
        _ => character.into(),
    };
    format!(r#""{}""#, text.chars().map(escape).collect::<String>())
}

pub fn or_null(value: Option<impl ToString>) -> String {
    value.map_or("null".into(), |value| value.to_string())
}

fn with_place(op: &SourceOp) -> String {
    let place = match operator(op) {
        Some((0, index, name)) => Some(format!("{index}({})", name.escape_debug())),
        Some((subgraph, index, name)) => Some(format!("{subgraph}/{index}({})", name.escape_debug())),
        None => line(op).map(|line| line.to_string()),
    };
    place.map_or(op.name.into(), |place| format!("{}:{place}", op.name))
}

/// The subgraph, index and name of the operator of a binary model that an op came from.
fn operator(op: &SourceOp) -> Option<(usize, usize, &str)> {
    let location = op.location.as_ref()?;
    let (subgraph, index) = location.subgraph_and_operator()?;
    Some((subgraph, index, location.operator_name()?))
}

fn line(op: &SourceOp) -> Option<usize> {
    Some(op.location.as_ref()?.line_and_column()?.0)
}

/// As in `1x96x96x3:int8`.
fn compact(ty: &TensorType) -> String {
    let separator = if ty.shape.is_empty() { "" } else { ":" };
    format!("{}{separator}{}", join(&ty.shape, "x", usize::to_string), ty.element)
}

pub fn join<T>(items: &[T], separator: &str, text: impl Fn(&T) -> String) -> String {
    items.iter().map(text).collect::<Vec<_>>().join(separator)
}
