//! `tosaka quantize`

use std::path::PathBuf;
use std::sync::Arc;

use tosaka::{
    Accuracy, Activations, BuildOptions, Io, QuantizeOptions, QuantizeStep, Refinement, Samples, Syntax,
};

use crate::arguments::ModelArguments;
use crate::calibration::Calibration;
use crate::images::PixelArguments;
use crate::{Failure, console, files, progress, summary};

const WORST_LAYERS: usize = 5;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    model: ModelArguments,
    /// Samples for each input in order: a .npy or .npz file that stacks them, or a folder of images
    #[arg(short, long, value_name = "PATH", num_args = 1..)]
    calibration: Vec<PathBuf>,
    /// The MLIR file to write, or - for standard output
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// What float inputs and outputs become
    #[arg(long, default_value = "int")]
    io: Edges,
    /// The type of the tensors between layers
    #[arg(long, value_name = "TYPE", default_value = "int8")]
    activations: Width,
    /// Refinements to leave out
    #[arg(long, value_name = "METHOD,..", value_delimiter = ',')]
    without: Vec<Method>,
    /// Write the model as it is after this step
    #[arg(long, value_name = "STEP")]
    stop_after: Option<Step>,
    #[command(flatten)]
    pixels: PixelArguments,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Edges {
    Int,
    Float,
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
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Step {
    Prepare,
    Calibrate,
    Types,
}

pub fn execute(arguments: &Arguments) -> Result<(), Failure> {
    let (model, which) = (arguments.model.chunk()?.model()?, arguments.model.options());
    let mut calibration = Calibration::open(&arguments.calibration, &arguments.pixels, &model, &which)?;
    let samples = calibration.as_mut().map(|samples| samples as &mut dyn Samples);
    let quantized = model.quantize(&which, samples, &arguments.options())?;
    console::report(&quantized.warnings);
    files::write(&[(&arguments.output, quantized.model.to_text(Syntax::Custom))])?;
    match quantized.accuracy.as_ref().map(table) {
        Some(table) if files::is_standard_output(&arguments.output) => console::remark(&table),
        Some(table) => console::print_line(&table)?,
        None if arguments.stop_after.is_none() => {
            console::remark("quantized by the model's own ranges; --calibration would measure its accuracy")
        }
        None => {}
    }
    Ok(())
}

impl Arguments {
    fn options(&self) -> QuantizeOptions {
        let mut options = QuantizeOptions::default();
        options.io = match self.io {
            Edges::Int => Io::Int,
            Edges::Float => Io::Float,
        };
        options.activations = match self.activations {
            Width::Int8 => Activations::Int8,
            Width::Int16 => Activations::Int16,
        };
        options.without.extend(self.without.iter().map(|method| match method {
            Method::Equalization => Refinement::Equalization,
            Method::Clipping => Refinement::Clipping,
            Method::Rounding => Refinement::Rounding,
            Method::BiasCorrection => Refinement::BiasCorrection,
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

fn table(accuracy: &Accuracy) -> String {
    let mut lines =
        vec![format!("against the float model, on {}:", summary::count(accuracy.samples, "sample"))];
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
