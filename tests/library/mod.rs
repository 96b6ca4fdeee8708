//! The library as a Rust program uses it: building, walking, running in process, small stacks and odd arguments.

mod building;
mod comparing;
mod instances;
mod odd;
mod rewrites;
mod stack;
mod walking;

use support::program;
use tosaka::{Error, Result};

#[track_caller]
fn refused<T>(outcome: Result<T>, phrase: &str) -> Error {
    let Err(error) = outcome else { panic!("accepted, where the error was to be: {phrase}") };
    assert!(error.to_string().contains(phrase), "{error}");
    error
}
