//! How a command ends when it cannot do its work.

use crate::{Diagnostic, ErrorKind, Severity};

use crate::cli::console;

/// The exit status for a bad model or bad data.
pub const BAD_DATA: u8 = 1;
const BAD_USAGE: u8 = 2;

#[derive(Debug)]
pub struct Failure {
    status: u8,
    diagnostics: Vec<Diagnostic>,
}

impl Failure {
    pub fn data(message: String) -> Self {
        Self { status: BAD_DATA, diagnostics: vec![Diagnostic::new(Severity::Error, message)] }
    }

    pub fn usage(message: String) -> Self {
        Self { status: BAD_USAGE, ..Self::data(message) }
    }

    pub fn with_help(mut self, help: impl Into<String>) -> Self {
        self.diagnostics[0].help = Some(help.into());
        self
    }

    /// Only sets the exit status.
    pub fn already_reported() -> Self {
        Self { status: BAD_DATA, diagnostics: Vec::new() }
    }

    /// Likewise, for a fault in the command line.
    pub fn usage_already_reported() -> Self {
        Self { status: BAD_USAGE, diagnostics: Vec::new() }
    }

    /// What is wrong with the model, unless the command line is at fault.
    pub fn into_model_errors(self) -> Result<Vec<Diagnostic>, Self> {
        if self.status == BAD_DATA { Ok(self.diagnostics) } else { Err(self) }
    }

    /// The first error, for the library to put in one of its own.
    pub fn into_message(self) -> String {
        self.diagnostics.into_iter().next().map(|first| first.message).unwrap_or_default()
    }

    /// Names the file that the library knew only the contents of.
    pub fn in_file(mut self, name: &str) -> Self {
        for diagnostic in &mut self.diagnostics {
            diagnostic.message = format!("{name}: {}", diagnostic.message);
        }
        self
    }

    pub fn report(self) -> u8 {
        console::report(&self.diagnostics);
        self.status
    }
}

impl From<crate::Error> for Failure {
    fn from(error: crate::Error) -> Self {
        let status = if error.kind() == ErrorKind::Options { BAD_USAGE } else { BAD_DATA };
        Self { status, diagnostics: error.diagnostics().to_vec() }
    }
}

impl From<Failure> for crate::Error {
    fn from(Failure { status, diagnostics }: Failure) -> Self {
        Self::of(if status == BAD_USAGE { ErrorKind::Options } else { ErrorKind::System }, diagnostics)
    }
}
