//! The `tosaka` command: a thin user of the library, and the only part that talks to a terminal.

mod arguments;
mod bench;
mod calibration;
mod check;
mod compile;
mod console;
mod dump;
mod failure;
mod files;
mod images;
mod inputs;
mod layers;
mod lit;
mod opt;
mod progress;
mod quantize;
mod report;
mod run;
mod summary;

use std::process::ExitCode;
use std::{panic, thread};

use clap::Parser;
use failure::Failure;

/// Passes recurse over the graph. Only the pages that they touch are ever mapped.
const STACK_BYTES: usize = 256 << 20;

const EXAMPLES: &str = "\
Examples:
  tosaka compile model.tflite -o out
  tosaka run model.mlir --input x.npy --output y.npy
  tosaka bench model.mlir --target x86-avx2
  tosaka quantize float.mlir --calibration samples.npy -o int8.mlir";

/// Compiles quantized neural networks from TFLite or TOSA to fast, bit-exact, self-contained C.
#[derive(Parser)]
#[command(name = "tosaka", version, after_help = EXAMPLES)]
enum Command {
    /// Verify a model, and print nothing if it is sound
    Check(check::Arguments),
    /// Optimise a model and print it as TOSA 1.0
    Opt(opt::Arguments),
    /// Write a C file and a header that run a model
    Compile(compile::Arguments),
    /// Run a model on arrays or images
    Run(run::Arguments),
    /// Time a model's compiled code
    Bench(bench::Arguments),
    /// Make an integer model of a float one, from sample inputs
    Quantize(quantize::Arguments),
    /// Write a page that shows how a model is compiled
    Report(report::Arguments),
}

fn main() -> ExitCode {
    let command = Command::parse_from(std::env::args_os().map(lit::with_two_dashes));
    let outcome = match thread::Builder::new().stack_size(STACK_BYTES).spawn(|| execute(command)) {
        Ok(worker) => worker.join().unwrap_or_else(|payload| panic::resume_unwind(payload)),
        Err(cause) => Err(Failure::data(format!("cannot start a thread: {cause}"))),
    };
    progress::finish();
    outcome.map_or_else(Failure::report, |()| ExitCode::SUCCESS)
}

fn execute(command: Command) -> Result<(), Failure> {
    match command {
        Command::Check(arguments) => check::execute(&arguments),
        Command::Opt(arguments) => opt::execute(&arguments),
        Command::Compile(arguments) => compile::execute(&arguments),
        Command::Run(arguments) => run::execute(&arguments),
        Command::Bench(arguments) => bench::execute(&arguments),
        Command::Quantize(arguments) => quantize::execute(&arguments),
        Command::Report(arguments) => report::execute(&arguments),
    }
}
