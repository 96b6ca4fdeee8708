//! `tosaka quantize`

mod accuracy;
mod calibration;

use std::path::PathBuf;
use std::sync::Arc;

use crate::{
    Activations, BuildOptions, Io, Model, Precision, ProgramOptions, QuantizeOptions, QuantizeStep,
    Quantized, Refinement, Samples, Syntax,
};
use calibration::Calibration;
use clap::ValueHint;
use serde_json::json;

use crate::cli::arguments::{Edges, ModelArguments};
use crate::cli::embedded::Answer;
use crate::cli::images::PixelArguments;
use crate::cli::{Failure, console, files, json, progress};

const HEADING: &str = "Quantization";

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    model: ModelArguments,
    /// Samples for each input in order: a .npy or .npz file that stacks them, or a folder of images
    #[arg(short, long, value_name = "PATH", num_args = 1..)]
    calibration: Vec<PathBuf>,
    /// The MLIR file to write, or - for standard output
    #[arg(short, long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    output: PathBuf,
    /// Print the accuracy as one JSON object
    #[arg(long)]
    json: bool,
    /// The least type of the tensors between layers
    #[arg(long, value_name = "TYPE", default_value = "int8", help_heading = HEADING)]
    activations: Width,
    /// Raise precision until every part of every output has this signal-to-noise ratio; below 10, also allow that [default: 20]
    #[arg(long, value_name = "DB", allow_negative_numbers = true, help_heading = HEADING)]
    min_snr: Option<f64>,
    /// Keep a tensor as int8, int16 or float; repeat it for others
    #[arg(long, value_name = "NAME=TYPE", value_parser = precision, help_heading = HEADING)]
    precision: Vec<(String, Precision)>,
    /// Refinements to leave out
    #[arg(long, value_name = "METHOD,..", value_delimiter = ',', help_heading = HEADING)]
    without: Vec<Method>,
    /// Write the model as it is after this step
    #[arg(long, value_name = "STEP", help_heading = HEADING)]
    stop_after: Option<Step>,
    #[command(flatten)]
    pixels: PixelArguments,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Width {
    Int8,
    Int16,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Method {
    Equalization,
    Clipping,
    Rounding,
    BiasCorrection,
    MixedPrecision,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Step {
    Prepare,
    Calibrate,
    Types,
}

fn precision(text: &str) -> Result<(String, Precision), String> {
    let known = [Precision::Int8, Precision::Int16, Precision::Float];
    let split = text.rsplit_once('=');
    let parsed = split
        .and_then(|(name, ty)| Some((name.into(), known.into_iter().find(|known| known.to_string() == ty)?)));
    parsed.ok_or("expected a tensor's name, then =int8, =int16 or =float".into())
}

pub fn execute(arguments: &Arguments) -> Result<(), Failure> {
    if arguments.json {
        json::claim_standard_output(&[&arguments.output])?;
    }
    let (model, which) = (arguments.model.model()?, arguments.which());
    let open = || Calibration::open(&arguments.calibration, &arguments.pixels, &model, &which);
    let mut calibration = progress::during("opening the samples", open)?;
    files::check_output(&arguments.output)?;
    let samples = calibration.as_mut().map(|samples| samples as &mut dyn Samples);
    let quantized = progress::during("quantizing", || model.quantize(&which, samples, &arguments.options()))?;
    console::report(&quantized.warnings);
    if quantized.accuracy.is_none() && arguments.stop_after.is_none() {
        console::note("quantized by the model's own ranges; --calibration would measure its accuracy");
    }
    let (file, measured) =
        ([(&arguments.output, quantized.model.to_text(Syntax::Custom))], quantized.accuracy.as_ref());
    if arguments.json {
        let answer = json::answer([json!({ "accuracy": measured.map(accuracy::as_json) })]);
        return files::write_with_summary(&file, &answer);
    }
    match measured.map(accuracy::as_text) {
        Some(text) if files::is_standard_output(&arguments.output) => {
            files::write(&file).map(|()| console::remark(&text))
        }
        Some(text) => files::write_with_summary(&file, &text),
        None => files::write(&file),
    }
}

impl Arguments {
    /// As [`execute`], on what a caller has in memory. The value is the model's text.
    pub fn answer(&self, model: &Model, samples: Option<&mut dyn Samples>) -> crate::Result<Answer<String>> {
        let Quantized { model, warnings, accuracy } =
            model.quantize(&self.which(), samples, &self.options())?;
        Ok(Answer {
            value: model.to_text(Syntax::Custom),
            text: accuracy.as_ref().map_or(String::new(), accuracy::as_text),
            json: json::text(&json!({ "accuracy": accuracy.as_ref().map(accuracy::as_json) })),
            warnings,
        })
    }

    /// Here --io is about the model that comes out.
    fn which(&self) -> ProgramOptions {
        ProgramOptions { integer_io: false, ..self.model.options() }
    }

    fn options(&self) -> QuantizeOptions {
        let mut options = QuantizeOptions {
            io: if self.model.io == Some(Edges::Float) { Io::Float } else { Io::Int },
            activations: match self.activations {
                Width::Int8 => Activations::Int8,
                Width::Int16 => Activations::Int16,
            },
            ..Default::default()
        };
        (options.min_snr_db, options.precisions) = (self.min_snr, self.precision.clone());
        options.without.extend(self.without.iter().map(|method| match method {
            Method::Equalization => Refinement::Equalization,
            Method::Clipping => Refinement::Clipping,
            Method::Rounding => Refinement::Rounding,
            Method::BiasCorrection => Refinement::BiasCorrection,
            Method::MixedPrecision => Refinement::MixedPrecision,
        }));
        options.last_step = match self.stop_after {
            Some(Step::Prepare) => QuantizeStep::Prepare,
            Some(Step::Calibrate) => QuantizeStep::Calibrate,
            Some(Step::Types) => QuantizeStep::AssignTypes,
            None => QuantizeStep::InsertRescales,
        };
        options.build = BuildOptions::from_env();
        options.progress = Some(Arc::new(|runs| progress::advance(runs.done, runs.total)));
        options
    }
}
