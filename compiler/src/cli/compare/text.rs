//! What `compare` says to a person.

use crate::{Comparison, Distance, LayerComparison, OutputComparison, Verdict};

use crate::cli::words::counted;

/// TensorFlow joins the names of fused ops, which can take thousands of characters.
const LONGEST_NAME: usize = 200;

/// `seed` is that of the inputs, if they were generated.
pub fn summary(found: &Comparison, [a, b]: &[String; 2], seed: Option<u64>) -> String {
    let inputs =
        seed.map_or("the given inputs".into(), |seed| format!("random and extreme inputs from seed {seed}"));
    let mut lines =
        vec![format!("A is {a}, and B is {b}"), format!("{} on {inputs}", counted(found.runs, "run"))];
    if found.both_stopped > 0 {
        lines.push(format!("both stop in {}", counted(found.both_stopped, "run")));
    }
    for (side, stops) in ["A", "B"].into_iter().zip(&found.stops) {
        lines.extend(stops.as_ref().map(|stops| {
            let place = stops.first_error.location().map_or(String::new(), |place| format!("{place}: "));
            let (runs, why) = (counted(stops.count, "run"), stops.first_error.message());
            format!("only {side} stops in {runs}, first on {}: {place}{why}", stops.first_sample)
        }));
    }
    if found.compared > 0 {
        lines.extend(found.outputs.iter().enumerate().flat_map(|(index, it)| output(index, it)));
    }
    if found.outputs.iter().any(|output| output.verdict != Verdict::Equal) {
        lines.extend(layers(found));
    }
    lines.push(match found.verdict {
        Verdict::Equal => "the models are equal on these inputs".into(),
        Verdict::Near => "the models differ, within the thresholds".into(),
        _ => "the models differ".into(),
    });
    lines.join("\n")
}

fn output(index: usize, output: &OutputComparison) -> Vec<String> {
    let distance = &output.distance;
    let partner = if output.index_in_b == index {
        String::new()
    } else {
        format!(", B's output {}", output.index_in_b)
    };
    let outcome = match (output.verdict, distance.tolerance) {
        (Verdict::Equal, _) if distance.both_nan > 0 && distance.both_nan == distance.elements => {
            "only NaN in both".into()
        }
        (Verdict::Equal, Some(tolerance)) if distance.max_difference > 0.0 => {
            format!("equal within a tolerance of {tolerance:e}")
        }
        (Verdict::Equal, _) => "equal".into(),
        (Verdict::Near, _) => "within the thresholds".into(),
        _ => "differs".to_string(),
    };
    let mut rows = figures(distance);
    if output.is_categorical {
        rows.truncate(1);
    }
    let agreement = output.top1_agreement.filter(|_| output.verdict != Verdict::Equal);
    rows.extend(agreement.map(|share| ("top-1 agreement", percent(share))));
    rows.extend(output.accuracy.map(|[a, b]| ("accuracy", format!("A {}, B {}", percent(a), percent(b)))));
    table(format!("output {index}{}{partner}: {outcome}", output.ports[0].names()), rows)
}

fn layers(found: &Comparison) -> Vec<String> {
    let shared = counted(found.layers.len(), "shared layer");
    let ratio = |layer: &&LayerComparison| layer.distance.signal_to_noise_db;
    let noisiest = found.layers.iter().min_by(|a, b| ratio(a).total_cmp(&ratio(b)));
    let (heading, layer) = match (found.parting_layer, found.layer_min_snr_db, noisiest) {
        (.., None) => return vec!["the models share no layer that can be compared".into()],
        (None, None, _) => {
            return vec![format!("they part after or between the {shared}, in which they are equal")];
        }
        (None, Some(least), Some(layer)) => {
            (format!("of {shared}, none is below {least} dB; the noisiest is"), layer)
        }
        (Some(index), None, _) => (format!("of {shared}, the first to differ is"), &found.layers[index]),
        (Some(index), Some(least), _) => {
            (format!("of {shared}, the first below {least} dB is"), &found.layers[index])
        }
    };
    let name = layer.name.as_ref().map_or("one without a name".into(), |name| {
        let start: String = name.chars().take(LONGEST_NAME).collect();
        format!("{start:?}{}", if start.len() < name.len() { "..." } else { "" })
    });
    let place = |side: usize| {
        let location = layer.locations[side].as_ref()?;
        Some(match location.subgraph_and_operator().zip(location.operator_name()) {
            Some(((0, index), name)) => format!("operator {index} ({})", name.escape_debug()),
            _ => location.to_string(),
        })
    };
    let places = ["in A", "in B"].into_iter().enumerate().filter_map(|(side, key)| Some((key, place(side)?)));
    table(format!("{heading} {name}"), places.chain(figures(&layer.distance)).collect())
}

/// Only those that say something.
fn figures(distance: &Distance) -> Vec<(&'static str, String)> {
    let mut rows = Vec::new();
    let share = |count: u64| {
        format!("{count} of {} ({})", distance.elements, percent(count as f64 / distance.elements as f64))
    };
    if distance.differing > 0 {
        let beyond = distance.tolerance.map_or(String::new(), |it| format!(", at a tolerance of {it:e}"));
        rows.push(("elements that differ", share(distance.differing) + &beyond));
    }
    if distance.non_finite > 0 {
        rows.push((
            "with NaN or infinity",
            format!("{}, which the other figures leave out", distance.non_finite),
        ));
    }
    if distance.both_nan > 0 {
        rows.push(("NaN in both", share(distance.both_nan)));
    }
    if distance.max_difference > 0.0 {
        let steps = |steps: f64| format!("{} step{}", number(steps), if steps == 1.0 { "" } else { "s" });
        rows.push((
            "greatest difference",
            match distance.max_steps {
                Some(most) if most == distance.max_difference => steps(most),
                Some(most) => format!("{}, or {}", number(distance.max_difference), steps(most)),
                None => number(distance.max_difference),
            },
        ));
        rows.push(("signal-to-noise ratio", format!("{:.1} dB", distance.signal_to_noise_db)));
        rows.extend(distance.worst_part_db.map(|ratio| ("in its worst part", format!("{ratio:.1} dB"))));
    }
    rows
}

fn table(heading: String, rows: Vec<(&str, String)>) -> Vec<String> {
    [heading].into_iter().chain(rows.iter().map(|(key, value)| format!("  {key:<22} {value}"))).collect()
}

/// Rounding never turns some into none, or most into all.
fn percent(share: f64) -> String {
    let shown = if share > 0.0 && share < 1.0 { share.clamp(0.001, 0.999) } else { share };
    let bound = if shown > share {
        "under "
    } else if shown < share {
        "over "
    } else {
        ""
    };
    format!("{bound}{:.1}%", 100.0 * shown)
}

/// A whole number in full, and any other to three digits.
fn number(value: f64) -> String {
    match value {
        _ if value.fract() == 0.0 && value < 1e15 => value.to_string(),
        1e-3..1e6 => format!("{value:.*}", (2.0 - value.log10().floor()).max(0.0) as usize),
        _ => format!("{value:.2e}"),
    }
}
