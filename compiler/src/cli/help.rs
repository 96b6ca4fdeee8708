//! What is said in place of running a command: its help, the version, or what is wrong with its flags.

use std::ffi::OsString;
use std::io;

use crate::{Diagnostic, Severity};
use clap::builder::{StyledStr, Styles};

use crate::cli::{Failure, console};

/// The end of a help page. Each example is a purpose, and what to type after `tosaka`.
pub fn examples(examples: &[(&str, &str)]) -> StyledStr {
    let styles = Styles::styled();
    let (header, literal) = (styles.get_header(), styles.get_literal());
    let lines = examples
        .iter()
        .map(|(purpose, command)| format!("\n  # {purpose}\n  {literal}tosaka {command}{literal:#}"));
    format!("{header}Examples:{header:#}{}", lines.collect::<String>()).into()
}

/// Left to itself, clap would choose colours by other rules than diagnostics do, and pass over a full disk.
pub fn print(answer: &clap::Error, words: &[OsString]) -> Result<(), Failure> {
    let styled = answer.render();
    let (plain, coloured) = (styled.to_string(), styled.ansi().to_string());
    if !answer.use_stderr() {
        return console::print_line(
            if console::has_colour(io::stdout()) { coloured } else { plain }.trim_end(),
        );
    }
    // An error quotes the words, whose escape sequences are stripped along with the colours.
    let are_plain = words.iter().all(|word| !word.to_string_lossy().contains(char::is_control));
    let text = if are_plain && console::has_colour(io::stderr()) { &coloured } else { &plain };
    console::remark(text.trim_end());
    console::record(&[Diagnostic::new(Severity::Error, cause(answer))]);
    Err(Failure::usage_already_reported())
}

/// What is wrong with the flags, without the usage.
pub fn cause(error: &clap::Error) -> String {
    error.render().to_string().trim_start_matches("error: ").split("\n\n").next().unwrap_or_default().into()
}
