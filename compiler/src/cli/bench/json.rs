//! What `bench --json` prints.

use crate::{Arithmetic, CompileOptions, Compiled, Layer, Profile, SourceOp};
use serde_json::{Value, json};

use super::layers::instructions_per_mac;
use crate::cli::json::{line, merge, number, operator, sizes};
use crate::cli::words::compact;

pub fn whole(options: &CompileOptions, compiled: &Compiled, profile: &Profile) -> Value {
    let timing = &profile.timing;
    let peak = |&kind: &Arithmetic| (kind.to_string(), profile.peak(kind).round() as u64);
    let measured = match profile.count {
        Some(count) => {
            json!({ "emulated_instructions": count.instructions, "stack_bytes": count.stack_bytes })
        }
        None => json!({
            "median_ns": timing.median.as_nanos(),
            "min_ns": timing.min.as_nanos(),
            "p10_ns": timing.p10.as_nanos(),
            "p90_ns": timing.p90.as_nanos(),
            "runs": timing.runs,
            "peak_macs_per_second": Arithmetic::ALL.iter().map(peak).collect::<Value>(),
        }),
    };
    let how = json!({ "target": compiled.target().name(), "threads": options.threads.unwrap_or(1) });
    merge([how, measured, sizes(compiled)])
}

pub fn layers(profile: &Profile) -> Value {
    json!({ "layers": profile.layers.iter().map(|each| layer(profile, each)).collect::<Value>() })
}

fn layer(profile: &Profile, layer: &Layer) -> Value {
    let described = json!({
        "kind": layer.kind,
        "ops": layer.ops.iter().map(op).collect::<Value>(),
        "inputs": layer.inputs.iter().map(compact).collect::<Value>(),
        "output": compact(&layer.output),
        "calls": if layer.calls.fract() == 0.0 { json!(layer.calls as u64) } else { number(layer.calls) },
        "tasks": layer.tasks,
        "macs": layer.macs,
        "arithmetic": layer.arithmetic.map(|kind| kind.to_string()),
        "method": layer.method.map(|method| method.name),
        "tile": layer.method.map(|method| method.tile),
        "estimated_cycles": layer.estimated_cycles,
    });
    let measured = match layer.instructions {
        Some(count) => json!({
            "emulated_instructions": count,
            "instructions_per_mac": instructions_per_mac(layer).map(number),
        }),
        None => json!({
            "time_ns": layer.time.as_nanos(),
            "share_of_peak": profile.share_of_peak(layer).map(number),
        }),
    };
    merge([described, measured])
}

fn op(op: &SourceOp) -> Value {
    let location = op.location.as_ref();
    merge([json!({ "name": op.name, "line": line(location) }), location.map(operator).into()])
}
