//! `--split-input-file` and `--verify-diagnostics`, which `check` and `opt` share with `mlir-opt`.

use std::ffi::OsString;
use std::path::Path;

use crate::{Chunk, Diagnostic, Model, Unexpected};

use crate::cli::arguments::{ModelArguments, parse};
use crate::cli::{Failure, console, files};

const HEADING: &str = "lit tests";
const MARKER: &str = "// -----";

#[derive(clap::Args)]
pub struct LitArguments {
    /// Treat each part between `// -----` lines, or another marker, as a model of its own
    #[arg(long, value_name = "MARKER", num_args = 0..=1, require_equals = true, default_missing_value = MARKER, help_heading = HEADING)]
    split_input_file: Option<String>,
    /// Succeed if the diagnostics are those that `expected-error` comments and their kin announce
    #[arg(long, value_name = "WHICH", num_args = 0..=1, require_equals = true, default_missing_value = "all", help_heading = HEADING)]
    verify_diagnostics: Option<Verify>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Verify {
    /// Every diagnostic must be expected
    All,
    /// Diagnostics that are not expected are dropped
    OnlyExpected,
}

/// Makes a command's text from one model, and adds any warnings to the list.
type Work<'a> = &'a dyn Fn(Model, &mut Vec<Diagnostic>) -> Result<String, Failure>;

impl LitArguments {
    pub fn is_used(&self) -> bool {
        self.split_input_file.is_some() || self.verify_diagnostics.is_some()
    }

    /// Does `work` on every chunk of the file, even after one has failed, and writes the texts to `output`.
    pub fn run(&self, file: &ModelArguments, output: Option<&Path>, work: Work) -> Result<(), Failure> {
        let (whole, marker) = (file.chunk()?, self.split_input_file.as_deref());
        let chunks: Box<dyn Iterator<Item = Chunk>> = match marker {
            Some(marker) => Box::new(whole.split(marker)),
            None => Box::new(std::iter::once(whole.clone())),
        };
        let (mut texts, mut report, mut has_failed) = (Vec::new(), Vec::new(), false);
        for chunk in chunks {
            let mut found = Vec::new();
            let text = match parse(&chunk) {
                // The comments above a file's first marker are no model.
                Ok(_) if marker.is_some() && chunk.is_blank() => Ok(String::new()),
                Ok(model) => work(model, &mut found),
                Err(error) => Err(error.into()),
            };
            let mut is_sound = text.is_ok();
            match text {
                Ok(text) => texts.push(text),
                Err(failure) => {
                    found.extend(failure.into_model_errors()?);
                    texts.push(String::new());
                }
            }
            if let Some(verify) = self.verify_diagnostics {
                let differences = chunk.verify_diagnostics(&found, verify.into()).err();
                is_sound = differences.is_none();
                found = differences.map(|error| error.diagnostics().to_vec()).unwrap_or_default();
            }
            has_failed |= !is_sound;
            report.append(&mut found);
        }
        console::report(&report);

        // A pipe to FileCheck gets the sound chunks of a run that fails, but a file is left as it was.
        if let Some(output) = output.filter(|&path| !has_failed || files::is_standard_stream(path)) {
            let separator = format!("{}\n", marker.unwrap_or_default());
            let text = if texts.len() == 1 { texts.remove(0) } else { texts.join(&separator) };
            files::write(&[(output, text)])?;
        }
        if has_failed { Err(Failure::already_reported()) } else { Ok(()) }
    }
}

impl From<Verify> for Unexpected {
    fn from(verify: Verify) -> Self {
        match verify {
            Verify::All => Self::Refuse,
            Verify::OnlyExpected => Self::Ignore,
        }
    }
}

/// `RUN:` lines often write these flags with one dash, as LLVM's tools allow.
pub fn with_two_dashes(argument: OsString) -> OsString {
    const FLAGS: [&str; 4] = [
        "-split-input-file",
        "-verify-diagnostics",
        "-allow-unregistered-dialect",
        "-mlir-elide-elementsattrs-if-larger",
    ];
    match argument.to_str() {
        Some(text) if text.split('=').next().is_some_and(|flag| FLAGS.contains(&flag)) => {
            format!("-{text}").into()
        }
        _ => argument,
    }
}
