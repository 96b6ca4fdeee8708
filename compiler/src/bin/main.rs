//! The `tosaka` command.

mod allocator;

use std::env;
use std::process::ExitCode;
use std::sync::atomic::Ordering;

use tosaka::cli;

fn main() -> ExitCode {
    let words = Vec::from_iter(env::args_os());
    allocator::ANSWERS_IN_JSON.store(cli::answers_in_json(&words), Ordering::Relaxed);
    cli::main(words).into()
}
