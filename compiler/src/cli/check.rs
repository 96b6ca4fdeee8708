//! `tosaka check`

use crate::arguments::{ModelArguments, VERIFYING};
use crate::lit::LitArguments;
use crate::{Failure, console, json, progress};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    model: ModelArguments,
    /// Also print the diagnostics as one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    lit: LitArguments,
}

pub fn execute(arguments: &Arguments) -> Result<(), Failure> {
    arguments.lit.run(&arguments.model, None, &|model, warnings| {
        warnings.extend(progress::during(VERIFYING, || model.check(&arguments.model.options()))?);
        Ok(String::new())
    })?;
    if arguments.json { console::print_line(&json::diagnostics_alone()) } else { Ok(()) }
}
