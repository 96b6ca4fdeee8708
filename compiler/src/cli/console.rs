//! Standard output and standard error.

use std::env;
use std::io::{self, IsTerminal, Write};
use std::path::Path;

use tosaka::Diagnostic;

use crate::{Failure, files, progress};

pub fn print_line(text: &str) -> Result<(), Failure> {
    files::write(&[(Path::new(files::STANDARD_STREAM), format!("{text}\n"))])
}

/// Prints to standard error, where a failure cannot be reported.
pub fn remark(text: &str) {
    _ = progress::aside(|| writeln!(io::stderr(), "{text}"));
}

pub fn report(diagnostics: &[Diagnostic]) {
    let colored = io::stderr().is_terminal()
        && env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
        && env::var_os("TERM").is_none_or(|terminal| terminal != "dumb");
    for (index, diagnostic) in diagnostics.iter().enumerate() {
        let gap = if index == 0 { "" } else { "\n" };
        let text = if colored { diagnostic.to_colored_string() } else { diagnostic.to_string() };
        remark(&format!("{gap}{text}"));
    }
}
