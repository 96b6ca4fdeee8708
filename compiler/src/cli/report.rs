//! `tosaka report`

use std::path::PathBuf;

use crate::{BuildOptions, ReportOptions};

use crate::cli::arguments::ModelArguments;
use crate::cli::code::CodeArguments;
use crate::cli::inputs::InputArguments;
use crate::cli::{Failure, files, progress};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    model: ModelArguments,
    /// The HTML file to write, or - for standard output
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Build and run the model, and add each kernel's time or emulated instructions
    #[arg(long)]
    measure: bool,
    #[command(flatten)]
    inputs: InputArguments,
    #[command(flatten)]
    code: CodeArguments,
}

pub fn execute(arguments: &Arguments) -> Result<(), Failure> {
    let (inputs, program) = arguments.inputs.read(&arguments.model, &arguments.model.options())?;
    files::check_output(&arguments.output)?;
    let bench = inputs.bench_options();
    let mut options = ReportOptions::default();
    options.compile = arguments.code.options();
    options.measure = arguments.measure.then_some(bench);
    options.build = BuildOptions::from_env();
    let report = progress::during("making the report", || program.report(&options));
    let report = report.map_err(|error| inputs.blame(error))?;
    files::write(&[(&arguments.output, report.html)])
}
