//! `tosaka compare`

mod json;
mod samples;
mod text;

use std::path::{Path, PathBuf};

use crate::{BuildOptions, CompareOptions, Model, Program, ProgramOptions, Samples, Target, Tensor, Verdict};
use clap::ValueHint;

use crate::cli::arguments::{self, ModelArguments, VERIFYING};
use crate::cli::code::target_parser;
use crate::cli::embedded::Answer;
use crate::cli::inputs::{InputArguments, LARGEST_FILE};
use crate::cli::state::{State, with_state};
use crate::cli::{Failure, console, files, progress};
use crate::quantize::shaped;
use samples::SampleFiles;

/// The status when the work is done and the models differ. Lower ones say that it could not be done.
const DIFFERENT: u8 = 3;
const GENERATED: &str = "Without --input";
const THRESHOLDS: &str = "What counts as success";

#[derive(clap::Args)]
#[command(mut_arg("model", |model| model.index(1).value_name("A")))]
// A comparison is always of real values.
#[command(mut_arg("real", |real| real.hide(true)))]
pub struct Arguments {
    #[command(flatten)]
    model: ModelArguments,
    /// The model to hold against A, in any of those formats
    #[arg(index = 2, value_name = "B", value_hint = ValueHint::FilePath)]
    other: PathBuf,
    #[command(flatten)]
    inputs: InputArguments,
    /// A .npy file with the right class of each sample, to give each model's accuracy
    #[arg(long, value_name = "FILE", requires = "input", value_hint = ValueHint::FilePath)]
    labels: Option<PathBuf>,
    /// Whether the models' state lasts from each input to the next [default without --input: keep]
    #[arg(long)]
    state: Option<State>,
    /// Use the reference interpreter, which needs no C compiler
    #[arg(long, conflicts_with = "target")]
    interpret: bool,
    /// The instructions to use, among those that this machine runs [default: native]
    #[arg(long, value_parser = target_parser())]
    target: Option<Target>,
    /// Print the figures as one JSON object
    #[arg(long)]
    json: bool,
    /// B's entry function, where it is not that of --function
    #[arg(long, value_name = "NAME", help_heading = arguments::HEADING)]
    function_b: Option<String>,
    /// How many random and extreme inputs to try
    #[arg(long, value_name = "N", default_value_t = CompareOptions::default().count, conflicts_with = "input", help_heading = GENERATED)]
    count: usize,
    /// Chooses the random ones
    #[arg(long, value_name = "N", default_value_t = CompareOptions::default().seed, conflicts_with = "input", help_heading = GENERATED)]
    seed: u64,
    /// Floats are equal within this share of their magnitude [default: 1e-4, or 1e-2 for float16]
    #[arg(long, value_name = "SHARE", help_heading = THRESHOLDS)]
    tolerance: Option<f64>,
    /// Pass an output with at least this signal-to-noise ratio
    #[arg(long, value_name = "DB", allow_negative_numbers = true, help_heading = THRESHOLDS)]
    min_snr: Option<f64>,
    /// Pass an integer or quantized output that is at most so many steps off
    #[arg(long, value_name = "N", help_heading = THRESHOLDS)]
    max_steps: Option<f64>,
    /// Pass an output whose real values are at most this far off
    #[arg(long, value_name = "X", help_heading = THRESHOLDS)]
    max_difference: Option<f64>,
    /// Pass an output with at least this top-1 agreement, from 0 to 1
    #[arg(long, value_name = "SHARE", help_heading = THRESHOLDS)]
    min_agreement: Option<f64>,
}

pub fn execute(arguments: &Arguments) -> Result<u8, Failure> {
    let models = [arguments.model.model()?, arguments::parse(&arguments::read(&arguments.other)?)?];
    let which = arguments.which();
    let files = progress::during("reading the inputs", || {
        SampleFiles::open(&arguments.inputs, &models[0], &which[0])
    })?;
    let [a, b] = progress::during(VERIFYING, || {
        programs(models.each_ref(), &which, || files.program(&models[0], &which[0]))
    })?;
    console::report(&[a.warnings(), b.warnings()].concat());
    let mut samples = files.into_samples(&arguments.inputs, &a.compared_inputs(&b)?)?;

    let is_stacked = samples.as_ref().is_some_and(|samples| samples.is_stacked());
    let [a, b] = arguments.with_state([a, b], is_stacked)?;
    let options = arguments.options()?;
    let seed = samples.is_none().then_some(options.seed);
    let given = samples.as_mut().map(|samples| samples as &mut dyn Samples);
    let found = progress::during("comparing", || a.compare(&b, given, &options))?;
    console::report(&found.warnings);

    let names = [&arguments.model.model, &arguments.other].map(|path| files::name(path));
    console::print_line(&if arguments.json {
        json::answer(&found, seed)
    } else {
        text::summary(&found, &names, seed)
    })?;
    Ok(if found.verdict == Verdict::Different { DIFFERENT } else { 0 })
}

/// The extents that one model leaves open are those of the other, and else those of the flags or the samples.
fn programs<E: From<crate::Error>>(
    models: [&Model; 2],
    which: &[ProgramOptions; 2],
    for_samples: impl FnOnce() -> Result<Program, E>,
) -> Result<[Program; 2], E> {
    let is_fixed =
        |shape: &Option<Vec<Option<usize>>>| shape.as_ref().is_some_and(|shape| !shape.contains(&None));
    let has_flags = which[0].batch.is_some() || !which[0].input_shapes.is_empty();
    if !has_flags && models[1].input_shapes(&which[1]).iter().all(is_fixed) {
        let b = models[1].program(&which[1])?;
        return Ok([models[0].program_like(&b, &which[0])?, b]);
    }
    let a = for_samples()?;
    let b = models[1].program_like(&a, &which[1])?;
    Ok([a, b])
}

impl Arguments {
    /// As [`execute`], on what a caller has in memory.
    pub fn answer(
        &self,
        models: [&Model; 2],
        mut samples: Option<&mut dyn Samples>,
        labels: Option<Tensor>,
    ) -> crate::Result<Answer<()>> {
        let which = self.which();
        let for_samples = || models[0].program(&shaped(models[0], &which[0], samples.as_deref_mut())?);
        let programs = programs(models, &which, for_samples)?;
        let [a, b] =
            self.with_state(programs, samples.as_ref().is_some_and(|samples| samples.count() > 1))?;
        let options = CompareOptions { labels, ..self.options()? };
        let seed = samples.is_none().then_some(options.seed);
        let found = a.compare(&b, samples, &options)?;
        Ok(Answer {
            value: (),
            text: text::summary(&found, &models.map(|model| model.source.name.clone()), seed),
            json: json::answer(&found, seed),
            warnings: [a.warnings(), b.warnings(), &found.warnings].concat(),
        })
    }

    fn which(&self) -> [ProgramOptions; 2] {
        let a = self.model.options();
        [a.clone(), ProgramOptions { function: self.function_b.clone().or(a.function.clone()), ..a }]
    }

    fn with_state(&self, [a, b]: [Program; 2], is_stacked: bool) -> Result<[Program; 2], Failure> {
        let state = self.state.or((!is_stacked).then_some(State::Keep));
        Ok([with_state(a, state)?, with_state(b, state)?])
    }

    fn options(&self) -> Result<CompareOptions, Failure> {
        let mut options = CompareOptions::default();
        (options.seed, options.count) = (self.seed, self.count);
        options.labels = self.labels.as_deref().map(read_labels).transpose()?;
        options.tolerance = self.tolerance;
        options.min_snr_db = self.min_snr;
        options.max_steps = self.max_steps;
        options.max_difference = self.max_difference;
        options.min_agreement = self.min_agreement;
        (options.interpret, options.target) = (self.interpret, self.target);
        options.build = BuildOptions::from_env();
        Ok(options)
    }
}

fn read_labels(path: &Path) -> Result<Tensor, Failure> {
    Tensor::from_npy(&files::read(path, LARGEST_FILE)?)
        .map_err(|error| Failure::from(error).in_file(&files::name(path)))
}
