//! `tosaka report`

use std::path::PathBuf;

use crate::arguments::ModelArguments;
use crate::compile::CodeArguments;
use crate::{Failure, files};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    model: ModelArguments,
    /// The HTML file to write, or - for standard output
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    #[command(flatten)]
    code: CodeArguments,
}

pub fn execute(arguments: &Arguments) -> Result<(), Failure> {
    let report = arguments.model.program()?.report(&arguments.code.options())?;
    files::write(&[(&arguments.output, report.html)])
}
