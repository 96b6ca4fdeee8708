//! `--state`: what becomes of a model's state between stacked inputs.

use crate::Program;

use crate::cli::Failure;

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum State {
    /// They are the steps of one stream
    Keep,
    /// Each one starts from the first state
    Reset,
}

/// The program to run on a stack. Nothing in the arrays tells a stream from separate samples, so the user must.
pub fn with_state(program: Program, state: Option<State>) -> Result<Program, Failure> {
    match state {
        _ if !program.has_state() => Ok(program),
        Some(State::Keep) => Ok(program),
        Some(State::Reset) => Ok(program.resetting_state()),
        None => Err(Failure::usage("the inputs are stacked, and the model has state".into()).with_help(
            "give --state keep if they are the steps of one stream, or --state reset if each stands alone",
        )),
    }
}
