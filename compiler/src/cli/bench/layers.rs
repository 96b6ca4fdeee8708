//! A profile's layers as a table.

use crate::{Arithmetic, Layer, Location, Profile, SourceOp};

use crate::cli::words::{compact, duration, join};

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
            layer.method.map_or(String::new(), |method| method.to_string()),
            format!("{} -> {}", join(&layer.inputs, ", ", compact), compact(&layer.output)).trim().into(),
            if layer.ops.is_empty() { "copy".into() } else { join(&layer.ops, " ", with_place) },
        ]
    };
    let is_binary = profile.layers.iter().flat_map(|layer| &layer.ops).any(|op| operator(op).is_some());
    let ops = if is_binary { "ops:operators" } else { "ops:lines" };
    let (cost, efficiency) =
        if profile.count.is_some() { ("instructions", "per MAC") } else { ("time", "of peak") };
    let heading =
        ["#", cost, "of run", "MACs", efficiency, "tasks", "method", "shapes", ops].map(String::from);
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

pub fn instructions_per_mac(layer: &Layer) -> Option<f64> {
    let macs = layer.macs as f64 * layer.calls;
    layer.instructions.filter(|_| macs > 0.0).map(|instructions| instructions as f64 / macs)
}

fn with_place(op: &SourceOp) -> String {
    let place = match operator(op) {
        Some((0, index, name)) => Some(format!("{index}({})", name.escape_debug())),
        Some((subgraph, index, name)) => Some(format!("{subgraph}/{index}({})", name.escape_debug())),
        None => op.location.as_ref().and_then(Location::line_and_column).map(|(line, _)| line.to_string()),
    };
    place.map_or(op.name.into(), |place| format!("{}:{place}", op.name))
}

/// The subgraph, index and name of the operator of a binary model that an op came from.
fn operator(op: &SourceOp) -> Option<(usize, usize, &str)> {
    let location = op.location.as_ref()?;
    let (subgraph, index) = location.subgraph_and_operator()?;
    Some((subgraph, index, location.operator_name()?))
}
