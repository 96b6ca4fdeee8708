//! What `compare --json` prints. Whatever comes in twos is A's and then B's.

use crate::{Comparison, Distance, LayerComparison, OutputComparison, Stops, Verdict};
use serde_json::{Value, json};

use crate::cli::json::{self, number};

/// `seed` is that of the inputs, if they were generated.
pub fn answer(found: &Comparison, seed: Option<u64>) -> String {
    json::answer([json!({
        "verdict": verdict(found.verdict),
        "seed": seed,
        "runs": found.runs,
        "compared": found.compared,
        "both_stopped": found.both_stopped,
        "stops": found.stops.each_ref().map(|it| it.as_ref().map(stops)),
        "outputs": found.outputs.iter().map(output).collect::<Value>(),
        "layers": found.layers.iter().map(layer).collect::<Value>(),
        "parting_layer": found.parting_layer,
        "layer_min_snr_db": found.layer_min_snr_db,
    })])
}

fn verdict(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Equal => "equal",
        Verdict::Near => "near",
        _ => "different",
    }
}

fn stops(stops: &Stops) -> Value {
    json!({ "count": stops.count, "first_sample": stops.first_sample, "message": stops.first_error.message() })
}

fn output(output: &OutputComparison) -> Value {
    let tensors = [0, 1].map(|side| json::tensor(&output.ports[side], &output.types[side]));
    json::merge([
        json!({ "verdict": verdict(output.verdict), "tensors": tensors, "index_in_b": output.index_in_b }),
        distance(&output.distance),
        json!({ "top1_agreement": output.top1_agreement, "accuracy": output.accuracy }),
    ])
}

fn layer(layer: &LayerComparison) -> Value {
    let locations = layer.locations.each_ref().map(|it| it.as_ref().map(json::location));
    json::merge([
        json!({ "name": layer.name, "locations": locations, "shape": layer.shape }),
        distance(&layer.distance),
    ])
}

fn distance(distance: &Distance) -> Value {
    // Where no two numbers met, there is nothing that these could measure.
    let is_measured = distance.elements > distance.non_finite + distance.both_nan;
    let figure = |value: Option<f64>| value.filter(|_| is_measured).map(number);
    json!({
        "elements": distance.elements,
        "differing": distance.differing,
        "non_finite": distance.non_finite,
        "both_nan": distance.both_nan,
        "max_difference": figure(Some(distance.max_difference)),
        "max_steps": figure(distance.max_steps),
        "signal_to_noise_db": figure(Some(distance.signal_to_noise_db)),
        "worst_part_db": figure(distance.worst_part_db),
        "tolerance": distance.tolerance,
    })
}
