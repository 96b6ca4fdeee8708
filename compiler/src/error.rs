//! Why a call failed.

use std::fmt;

use crate::{Diagnostic, Location, Severity};

/// The result of any call that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A failure, with everything that was found wrong. It displays as its diagnostics do.
///
/// ```
/// let error = tosaka::Model::load("broken.mlir", "func.func @main(%x tensor<i8>)").unwrap_err();
/// assert_eq!(error.kind(), tosaka::ErrorKind::Model);
/// assert_eq!(error.location().unwrap().line_and_column(), Some((1, 20)));
/// ```
#[derive(Clone)]
pub struct Error {
    kind: ErrorKind,
    diagnostics: Vec<Diagnostic>,
}

/// What is at fault.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The model is malformed, or uses something unsupported. So is any mistake in a [`Builder`](crate::Builder).
    Model,
    /// An option has a value that it cannot have.
    Options,
    /// An array is malformed, or there are too many or too few.
    Data,
    /// The array given for the input with this index does not fit it.
    Input(usize),
    /// The inputs made the model do something undefined, such as divide by zero.
    Run,
    /// There is no C compiler for the target, or it has no C library.
    NoCompiler,
    /// There is no emulator for the target.
    NoEmulator,
    /// This machine could not read or write a file, or build or run the compiled code.
    System,
}

impl Error {
    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self::of(kind, vec![Diagnostic::new(Severity::Error, message)])
    }

    pub(crate) fn of(kind: ErrorKind, diagnostics: Vec<Diagnostic>) -> Self {
        Self { kind, diagnostics }
    }

    /// What is at fault.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// What is wrong, in the words of the first error alone.
    pub fn message(&self) -> &str {
        self.first().map_or("", |error| &error.message)
    }

    /// Where the first error is, if it is about one place.
    pub fn location(&self) -> Option<&Location> {
        self.first()?.location.as_ref()
    }

    /// At least one error, and any warnings that came with it.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    fn first(&self) -> Option<&Diagnostic> {
        self.diagnostics.iter().find(|found| found.severity == Severity::Error).or(self.diagnostics.first())
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rendered: Vec<String> = self.diagnostics.iter().map(Diagnostic::to_string).collect();
        f.write_str(&rendered.join("\n\n"))
    }
}

/// The kind and then the displayed text, since this is what `unwrap` and a failing `main` show.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}\n{self}", self.kind)
    }
}

impl std::error::Error for Error {}
