//! What `quantize` says of its result, as text and as JSON.

use serde_json::{Value, json};
use tosaka::{Accuracy, LayerAccuracy, OutputAccuracy};

use crate::{json, words};

const WORST_LAYERS: usize = 5;

pub fn as_text(accuracy: &Accuracy) -> String {
    let mut lines =
        vec![format!("against the float model, on {}:", words::count(accuracy.samples, "sample"))];
    for (index, output) in accuracy.outputs.iter().enumerate() {
        let figure = match output.agreement {
            Some(share) => format!("{:.1}% the same", 100.0 * share),
            None => format!("signal-to-noise ratio {}", decibels(output.signal_to_noise_db)),
        };
        let scale =
            output.port.quantization.as_ref().map_or(String::new(), |scale| format!(", with {scale}"));
        lines.push(format!("  output {index}{}: {figure}{scale}", output.port.names()));
    }
    let losing = accuracy.layers.iter().take(WORST_LAYERS).filter(|layer| layer.output_db < layer.input_db);
    for (rank, layer) in losing.enumerate() {
        lines.extend((rank == 0).then(|| "the layers that add the most noise:".into()));
        let place = layer.location.as_ref().map_or(String::new(), |location| format!(" at {location}"));
        let [before, after] = [layer.input_db, layer.output_db].map(decibels);
        lines.push(format!("  {before:>7} -> {after:>7}  {} {:?}{place}", layer.name, layer.shape));
    }
    lines.join("\n")
}

fn decibels(ratio: f64) -> String {
    if ratio == f64::INFINITY { "exact".into() } else { format!("{ratio:.1} dB") }
}

pub fn as_json(accuracy: &Accuracy) -> Value {
    let output = |output: &OutputAccuracy| {
        let figures = json!({
            "signal_to_noise_db": json::number(output.signal_to_noise_db),
            "agreement": output.agreement.map(json::number),
        });
        json::merge([json::names(&output.port), json::quantization(&output.port), figures])
    };
    let layer = |layer: &LayerAccuracy| {
        json!({
            "name": layer.name,
            "location": layer.location.as_ref().map(json::location),
            "shape": layer.shape,
            "input_db": json::number(layer.input_db),
            "output_db": json::number(layer.output_db),
        })
    };
    json!({
        "samples": accuracy.samples,
        "outputs": accuracy.outputs.iter().map(output).collect::<Value>(),
        "layers": accuracy.layers.iter().map(layer).collect::<Value>(),
    })
}
