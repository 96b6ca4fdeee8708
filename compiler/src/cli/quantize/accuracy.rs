//! What `quantize` says of its result, as text and as JSON.

use crate::{Accuracy, LayerAccuracy, Location, OutputAccuracy, PartAccuracy};
use serde_json::{Value, json};

use crate::cli::{json, words};

const MOST_LISTED: usize = 5;
/// About the rounding of floats.
const NEGLIGIBLE_DB: f64 = 120.0;

pub fn as_text(accuracy: &Accuracy) -> String {
    let mut lines =
        vec![format!("against the float model, on {}:", words::counted(accuracy.samples, "sample"))];
    for (index, output) in accuracy.outputs.iter().enumerate() {
        let figure = match output.agreement {
            Some(share) => format!("{:.1}% the same", 100.0 * share),
            None => format!("signal-to-noise ratio {}", decibels(output.signal_to_noise_db)),
        };
        let scale =
            output.port.quantization.as_ref().map_or(String::new(), |scale| format!(", with {scale}"));
        lines.push(format!("  output {index}{}: {figure}{scale}", output.port.names()));
        let mut parts = Vec::from_iter(output.parts.iter().filter(|_| output.parts.len() > 1));
        parts.sort_by(|a, b| a.signal_to_noise_db.total_cmp(&b.signal_to_noise_db));
        for part in parts.into_iter().take(MOST_LISTED) {
            let ratio = decibels(part.signal_to_noise_db);
            lines.push(format!("    {ratio:>7} in its part {:?}{}", part.shape, place(&part.location)));
        }
    }
    let noisy = accuracy.layers.iter().take(MOST_LISTED).filter(|layer| layer.effect_db < NEGLIGIBLE_DB);
    for (rank, layer) in noisy.enumerate() {
        lines.extend((rank == 0).then(|| {
            "the layers that cost the outputs most, each with the ratio that it alone leaves:".into()
        }));
        let LayerAccuracy { name, shape, precision, .. } = layer;
        lines.push(format!(
            "  {:>7}  {precision:5}  {name} {shape:?}{}",
            decibels(layer.effect_db),
            place(&layer.location)
        ));
    }
    lines.join("\n")
}

fn place(location: &Option<Location>) -> String {
    location.as_ref().map_or(String::new(), |location| format!(" at {location}"))
}

fn decibels(ratio: f64) -> String {
    if ratio == f64::INFINITY { "exact".into() } else { format!("{ratio:.1} dB") }
}

pub fn as_json(accuracy: &Accuracy) -> Value {
    let part = |part: &PartAccuracy| {
        json!({
            "location": part.location.as_ref().map(json::location),
            "shape": part.shape,
            "signal_to_noise_db": json::number(part.signal_to_noise_db),
        })
    };
    let output = |output: &OutputAccuracy| {
        let figures = json!({
            "signal_to_noise_db": json::number(output.signal_to_noise_db),
            "agreement": output.agreement.map(json::number),
            "parts": output.parts.iter().map(part).collect::<Value>(),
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
            "effect_db": json::number(layer.effect_db),
            "precision": layer.precision.to_string(),
        })
    };
    json!({
        "samples": accuracy.samples,
        "outputs": accuracy.outputs.iter().map(output).collect::<Value>(),
        "layers": accuracy.layers.iter().map(layer).collect::<Value>(),
    })
}
