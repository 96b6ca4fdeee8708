//! Runs two programs on the same inputs, and measures how far apart they are.

mod distance;
mod engine;
mod feed;
mod generate;
mod indices;
mod layers;
mod options;
mod outputs;
mod pair;
mod ports;

pub use distance::Distance;
use engine::Engines;
use feed::Feed;
pub use layers::LayerComparison;
pub use options::CompareOptions;
pub use outputs::OutputComparison;
use outputs::Outputs;
use ports::Ports;

use crate::large_stack::on_large_stack;
use crate::{Diagnostic, Error, ErrorKind, Program, Result, Samples, Severity};

/// What [`Program::compare`] finds. Whatever comes in twos is A's and then B's.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Comparison {
    /// The outcome in one word.
    pub verdict: Verdict,
    /// How often each program was called.
    pub runs: usize,
    /// The runs in which both gave outputs. The figures are of these alone.
    pub compared: usize,
    /// The runs in which that program alone stopped, as on a division by zero.
    pub stops: [Option<Stops>; 2],
    /// How many runs both stopped in, which counts as agreement.
    pub both_stopped: usize,
    /// In A's order.
    pub outputs: Vec<OutputComparison>,
    /// The layers that both have, in A's order. They are measured only if outputs differ, on up to 32 runs in which they do.
    pub layers: Vec<LayerComparison>,
    /// The index among `layers` of the first where the programs part. That is the first which is not equal, or the first
    /// below `layer_min_snr_db`.
    pub parting_layer: Option<usize>,
    /// Set where the programs store a value in different types or scales, so that every layer differs a little.
    /// It is [`CompareOptions::min_snr_db`], or else 20.
    pub layer_min_snr_db: Option<f64>,
    /// The warnings and notes.
    pub warnings: Vec<Diagnostic>,
}

/// How near two programs, or two outputs, are. The nearest compares least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Verdict {
    /// Integers are the same, and floats within the [tolerance](CompareOptions::tolerance).
    Equal,
    /// Not equal, but within the thresholds of the options.
    Near,
    /// Neither of those.
    Different,
}

/// The runs in which one program stopped and the other did not.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Stops {
    /// How many there were.
    pub count: usize,
    /// What the inputs of the first are called.
    pub first_sample: String,
    /// Why it stopped then.
    pub first_error: Error,
}

impl Program {
    /// Runs this program, A, and `other`, B, on the same real values, and tells how far apart their outputs are.
    ///
    /// Inputs and outputs are paired by name, and otherwise by order. `samples` are in A's order. Floats among them are real
    /// values, and integers are stored values of A's input, or of B's if A's is a float. Without samples the inputs are
    /// random and extreme ones. State lasts from each run to the next, unless a program is [resetting](Self::resetting_state).
    ///
    /// It is an error if the signatures do not match, or if no number could be compared.
    ///
    /// ```
    /// use tosaka::{CompareOptions, Model, ProgramOptions, Verdict};
    ///
    /// let text = "func.func @main(%x: tensor<4xi8>) -> tensor<4xi8> {
    ///     %y = tosa.clamp %x {min_val = 0 : i8, max_val = 6 : i8} : (tensor<4xi8>) -> tensor<4xi8>
    ///     return %y : tensor<4xi8>
    /// }";
    /// let a = Model::load("a.mlir", text)?.program(&ProgramOptions::default())?;
    /// let b = Model::load("b.mlir", text.replace("6 :", "8 :"))?.program(&ProgramOptions::default())?;
    /// let found = a.compare(&b, None, &CompareOptions::default())?;
    /// assert_eq!((found.verdict, found.outputs[0].distance.max_steps), (Verdict::Different, Some(2.0)));
    /// # Ok::<(), tosaka::Error>(())
    /// ```
    pub fn compare(
        &self,
        other: &Self,
        samples: Option<&mut dyn Samples>,
        options: &CompareOptions,
    ) -> Result<Comparison> {
        on_large_stack(|| compare([self, other], samples, options))
    }
}

fn compare(
    programs: [&Program; 2],
    samples: Option<&mut dyn Samples>,
    options: &CompareOptions,
) -> Result<Comparison> {
    options.check(samples.is_some())?;
    let mut warnings = Vec::new();
    let ports = Ports::of(programs, &mut warnings)?;
    let mut feed = Feed::new(programs, &ports.inputs, samples, options)?;
    let mut outputs = Outputs::new(programs, &ports.outputs, feed.runs, options)?;
    let mut engines = Engines::new(programs, options, &mut warnings)?;

    let (mut compared, mut differing) = (0, Vec::new());
    let (mut stops, mut both_stopped, mut last_stop) = ([None, None], 0, None);
    for run in 0..feed.runs {
        let (side, first_error) = match engines.run(&feed.inputs(run)?)? {
            [Ok(a), Ok(b)] => {
                compared += 1;
                if outputs.add(run, [&a, &b]) && differing.len() < layers::MOST_RUNS {
                    differing.push(run);
                }
                continue;
            }
            [Err(error), Err(_)] => {
                (both_stopped, last_stop) = (both_stopped + 1, Some(error));
                continue;
            }
            [Err(error), Ok(_)] => (0, error),
            [Ok(_), Err(error)] => (1, error),
        };
        stops[side]
            .get_or_insert_with(|| Stops { count: 0, first_sample: feed.name(run), first_error })
            .count += 1;
    }
    drop(engines);

    let outputs = outputs.finish(options);
    let one_stopped = stops.iter().any(Option::is_some);
    if !one_stopped && outputs.iter().all(|output| output.distance.elements == output.distance.both_nan) {
        return Err(nothing_compared(last_stop.filter(|_| compared == 0), &outputs, feed.is_generated()));
    }
    let verdicts =
        outputs.iter().map(|output| output.verdict).chain(one_stopped.then_some(Verdict::Different));
    let verdict = verdicts.max().unwrap_or(Verdict::Equal);

    let pairs = if differing.is_empty() { Vec::new() } else { layers::pair(programs) };
    let layers = layers::measure(programs, &pairs, &mut feed, &differing, options).unwrap_or_else(|error| {
        let message = format!("the layers are not compared: {}", error.message());
        warnings.push(Diagnostic::new(Severity::Warning, message));
        Vec::new()
    });
    let is_exact = ports.inputs.iter().chain(&ports.outputs).chain(&pairs).all(|pair| pair.is_stored_alike());
    let layer_min_snr_db = (!is_exact).then(|| options.min_snr_db.unwrap_or(layers::MIN_SNR_DB));
    Ok(Comparison {
        verdict,
        runs: feed.runs,
        compared,
        stops,
        both_stopped,
        outputs,
        parting_layer: layers::first_to_part(&layers, layer_min_snr_db),
        layers,
        layer_min_snr_db,
        warnings,
    })
}

/// Agreement on no number at all must not pass for equality.
fn nothing_compared(stop: Option<Error>, outputs: &[OutputComparison], is_generated: bool) -> Error {
    let why = match stop {
        Some(stop) => format!("both models stop on every input ({})", stop.message()),
        None if outputs.iter().any(|output| output.distance.both_nan > 0) => {
            "both models give only NaN".into()
        }
        None => "the models' outputs have no elements".into(),
    };
    let mut error = Diagnostic::new(Severity::Error, format!("nothing could be compared: {why}"));
    error.help = is_generated.then(|| "give samples; the command takes them with --input".into());
    Error::of(ErrorKind::Run, vec![error])
}
