//! `tosaka check`

use crate::ConformanceOptions;

use crate::cli::arguments::{ModelArguments, VERIFYING};
use crate::cli::lit::LitArguments;
use crate::cli::{Failure, console, json, progress};

const HEADING: &str = "TOSA conformance";

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    model: ModelArguments,
    /// Also print the diagnostics as one JSON object
    #[arg(long)]
    json: bool,
    /// The profiles that every op must be in: pro_int, pro_fp or both
    #[arg(long, value_name = "NAMES", value_delimiter = ',', help_heading = HEADING)]
    profile: Vec<String>,
    /// The extensions that ops may use, such as int16,doubleround
    #[arg(long, value_name = "NAMES", value_delimiter = ',', help_heading = HEADING)]
    extension: Vec<String>,
    /// The level whose limits hold: 8k or none [default with --profile or --extension: 8k]
    #[arg(long, value_name = "NAME", help_heading = HEADING)]
    level: Option<String>,
    #[command(flatten)]
    lit: LitArguments,
}

pub fn execute(arguments: &Arguments) -> Result<(), Failure> {
    let (conformance, options) = (arguments.conformance(), arguments.model.options());
    arguments.lit.run(&arguments.model, None, &|model, warnings| {
        warnings.extend(progress::during(VERIFYING, || match &conformance {
            Some(conformance) => model.check_conformance(conformance, &options),
            None => model.check(&options),
        })?);
        Ok(String::new())
    })?;
    if arguments.json { console::print_line(&json::diagnostics_alone()) } else { Ok(()) }
}

impl Arguments {
    fn conformance(&self) -> Option<ConformanceOptions> {
        let options = ConformanceOptions {
            profiles: self.profile.clone(),
            extensions: self.extension.clone(),
            level: self.level.clone(),
        };
        (!self.profile.is_empty() || !self.extension.is_empty() || self.level.is_some()).then_some(options)
    }
}
