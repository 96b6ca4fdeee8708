//! Standard output and standard error.

use std::env;
use std::io::{self, IsTerminal, Write};
use std::sync::{Mutex, PoisonError};

use crate::{Diagnostic, Severity};

use crate::cli::{Failure, files, progress};

/// Every diagnostic so far, for `--json` to list.
static RECORDED: Mutex<Vec<Diagnostic>> = Mutex::new(Vec::new());

pub fn print_line(text: &str) -> Result<(), Failure> {
    files::write(&[(files::STANDARD_STREAM, format!("{text}\n"))])
}

/// Prints to standard error, where a failure cannot be reported.
pub fn remark(text: &str) {
    _ = progress::aside(|| writeln!(io::stderr(), "{text}"));
}

pub fn note(message: impl Into<String>) {
    report(&[Diagnostic::new(Severity::Note, message)]);
}

pub fn warn(message: impl Into<String>) {
    report(&[Diagnostic::new(Severity::Warning, message)]);
}

pub fn report(diagnostics: &[Diagnostic]) {
    let is_coloured = has_colour(io::stderr());
    for (index, diagnostic) in diagnostics.iter().enumerate() {
        let gap = if index == 0 { "" } else { "\n" };
        let text = if is_coloured { diagnostic.to_colored_string() } else { diagnostic.to_string() };
        // A quoted line of the model may still hold these, which some terminals obey as they do an escape.
        let text = text.replace(|c| matches!(c, '\u{80}'..='\u{9f}'), "\u{fffd}");
        remark(&format!("{gap}{text}"));
    }
    record(diagnostics);
}

/// For diagnostics that have been shown in another form.
pub fn record(diagnostics: &[Diagnostic]) {
    RECORDED.lock().unwrap_or_else(PoisonError::into_inner).extend_from_slice(diagnostics);
}

pub fn recorded() -> Vec<Diagnostic> {
    RECORDED.lock().unwrap_or_else(PoisonError::into_inner).clone()
}

pub fn has_colour(stream: impl IsTerminal) -> bool {
    obeys_escapes(stream) && env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
}

pub fn obeys_escapes(stream: impl IsTerminal) -> bool {
    stream.is_terminal() && env::var_os("TERM").is_none_or(|terminal| terminal != "dumb")
}
