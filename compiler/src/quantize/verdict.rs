//! Whether a quantized model is good enough to write.

use super::{Accuracy, PartAccuracy, QuantizeOptions};
use crate::{Diagnostic, Error, ErrorKind, Result, Severity};

/// Below this an output is mostly noise.
const USELESS_DB: f64 = 10.0;
const MOST_BLAMED: usize = 5;
/// A layer is blamed if it gives at least a tenth of the noise of the worst one.
const BLAMED_WITHIN_DB: f64 = 10.0;

/// A warning if the aim was missed, and an error if it was missed by far.
pub(super) fn judge(accuracy: &Accuracy, options: &QuantizeOptions) -> Result<Option<Diagnostic>> {
    let parts = accuracy
        .outputs
        .iter()
        .enumerate()
        .flat_map(|(index, output)| output.parts.iter().map(move |part| (index, part)));
    let by_ratio = |a: &(_, &PartAccuracy), b: &(_, &PartAccuracy)| {
        a.1.signal_to_noise_db.total_cmp(&b.1.signal_to_noise_db)
    };
    let (aim, worst) = (options.aim_db(), parts.min_by(by_ratio));
    let Some((output, part)) = worst.filter(|(_, part)| part.signal_to_noise_db < aim) else {
        return Ok(None);
    };
    let (reached, is_whole) = (part.signal_to_noise_db, accuracy.outputs[output].parts.len() == 1);
    let what = match &part.location {
        Some(location) if !is_whole => format!("the part of output {output} from {location}"),
        _ => format!("output {output}"),
    };
    let found = format!("{what} reaches a signal-to-noise ratio of only {reached:.1} dB");
    if reached >= USELESS_DB {
        return Ok(Some(Diagnostic::new(
            Severity::Warning,
            format!("{found}, short of the aim of {aim} dB"),
        )));
    }
    let mut error =
        Diagnostic::new(Severity::Error, format!("{found}, so the quantized model would be of no use"));
    let worst = accuracy.layers.first().map_or(0.0, |layer| layer.effect_db);
    for layer in
        accuracy.layers.iter().take(MOST_BLAMED).filter(|layer| layer.effect_db < worst + BLAMED_WITHIN_DB)
    {
        let message = format!(
            "{} {:?} in {}, with any weights of its own, alone leaves {:.1} dB",
            layer.name, layer.shape, layer.precision, layer.effect_db
        );
        error.notes.push(Diagnostic {
            location: layer.location.clone(),
            ..Diagnostic::new(Severity::Note, message)
        });
    }
    error.help = Some(format!(
        "check that the samples are like real inputs, and any --precision; --min-snr={} writes the model as it is",
        (reached - 0.05).floor()
    ));
    Err(Error::of(ErrorKind::Model, vec![error]))
}
