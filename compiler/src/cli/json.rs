//! What the commands' `--json` has in common. Scripts rely on every key.

use std::ffi::OsString;
use std::path::Path;

use crate::{Compiled, Diagnostic, Location, Port, Severity, TensorType};
use serde_json::{Value, json};

use crate::cli::{Failure, console, files};

/// Whether the answer is to be JSON. It goes by the words alone, since they may be wrong in other ways.
pub fn is_asked_for(words: &[OsString]) -> bool {
    words.iter().take_while(|&word| word != "--").any(|word| word == "--json")
}

/// Fails if one of `outputs` would be mixed with the JSON.
pub fn claim_standard_output(outputs: &[impl AsRef<Path>]) -> Result<(), Failure> {
    if outputs.iter().any(|path| files::is_standard_output(path.as_ref())) {
        return Err(Failure::usage("--json takes standard output, so --output must name a file".into()));
    }
    Ok(())
}

/// The one line that a command prints: the keys of all the `objects`, and the diagnostics so far.
pub fn answer(objects: impl IntoIterator<Item = Value>) -> String {
    let diagnostics: Value = console::recorded().iter().map(diagnostic).collect();
    text(&merge(objects.into_iter().chain([json!({ "diagnostics": diagnostics })])))
}

pub fn diagnostics_alone() -> String {
    answer([])
}

/// It is all printable ASCII, so no name can command a terminal or be read in the wrong encoding.
pub fn text(value: &Value) -> String {
    let mut text = String::new();
    for unit in value.to_string().encode_utf16() {
        match u8::try_from(unit) {
            Ok(byte @ ..0x7f) => text.push(byte.into()),
            _ => text += &format!("\\u{unit:04x}"),
        }
    }
    text
}

/// One object with the keys of all. A `null` adds none.
pub fn merge(objects: impl IntoIterator<Item = Value>) -> Value {
    let fields = objects.into_iter().filter_map(|object| match object {
        Value::Object(fields) => Some(fields),
        _ => None,
    });
    fields.flatten().collect()
}

/// JSON lacks three numbers, which become the strings that Python and JavaScript read as them.
pub fn number(value: f64) -> Value {
    match value {
        f64::INFINITY => "Infinity".into(),
        f64::NEG_INFINITY => "-Infinity".into(),
        _ if value.is_nan() => "NaN".into(),
        _ => value.into(),
    }
}

pub fn sizes(compiled: &Compiled) -> Value {
    json!({
        "macs": compiled.macs,
        "arena_bytes": compiled.arena_bytes,
        "ram_bytes": compiled.arena_bytes + compiled.outside_bytes,
        "weight_bytes": compiled.weight_bytes,
    })
}

pub fn tensor(port: &Port, ty: &TensorType) -> Value {
    let normalization =
        port.normalization.as_ref().map(|it| json!({ "mean": it.means, "std": it.deviations }));
    let labels = port.labels.as_ref().map(|labels| json!({ "labels": labels.names }));
    merge([
        names(port),
        array(ty),
        quantization(port),
        normalization.unwrap_or_default(),
        labels.unwrap_or_default(),
    ])
}

pub fn names(port: &Port) -> Value {
    json!({ "name": port.name, "signature_name": port.signature_name })
}

pub fn array(ty: &TensorType) -> Value {
    json!({ "dtype": ty.element.to_string(), "shape": ty.shape })
}

pub fn quantization(port: &Port) -> Value {
    let quantization = port.quantization.as_ref();
    json!({
        "scales": quantization.map(|it| it.scales.iter().copied().map(number).collect::<Value>()),
        "zero_points": quantization.map(|it| &it.zero_points),
        "axis": quantization.and_then(|it| it.axis),
    })
}

pub fn location(location: &Location) -> Value {
    let text = location.line_and_column().map(|(line, column)| json!({ "line": line, "column": column }));
    merge([json!({ "file": location.file() }), text.into(), operator(location)])
}

pub fn line(location: Option<&Location>) -> Option<usize> {
    Some(location?.line_and_column()?.0)
}

/// The place in a binary model, or `null`.
pub fn operator(location: &Location) -> Value {
    let Some((subgraph, index)) = location.subgraph_and_operator() else { return Value::Null };
    json!({ "subgraph": subgraph, "operator": index, "operator_name": location.operator_name() })
}

fn diagnostic(found: &Diagnostic) -> Value {
    json!({
        "severity": match found.severity {
            Severity::Error => "error",
            Severity::Warning => "warning",
            _ => "note",
        },
        "message": found.message,
        "location": found.location.as_ref().map(location),
        "help": found.help,
        "notes": found.notes.iter().map(diagnostic).collect::<Value>(),
    })
}
