//! The `tosaka` command: a thin user of the library, and the only part that talks to a terminal.
//!
//! It is a module so that the Python package can hold it too. It is no part of the library's interface.

mod arguments;
mod bench;
mod check;
mod cmake;
mod code;
mod compare;
mod compile;
mod completions;
mod console;
pub mod embedded;
mod failure;
mod files;
mod help;
mod images;
mod inputs;
mod json;
mod lit;
mod opt;
mod pass_flags;
mod progress;
mod quantize;
mod report;
mod run;
mod state;
mod words;

use std::ffi::OsString;
use std::{panic, thread};

use crate::large_stack::STACK_BYTES;
use clap::Parser;
pub use failure::BAD_DATA;
use failure::Failure;
use help::examples;
pub use json::is_asked_for as answers_in_json;

/// Compiles quantized neural networks from TFLite, ONNX or TOSA to fast, bit-exact, self-contained C or Rust.
#[derive(Parser)]
#[command(name = "tosaka", version, after_help = examples(&[
    ("Write out/model.c and out/model.h", "compile model.tflite -o out"),
    ("See what a model makes of an input", "run model.tflite --input x.npy"),
    ("See one command's flags and examples", "compile --help"),
]))]
enum Command {
    /// Verify a model, and print nothing if it is sound
    #[command(after_help = examples(&[
        ("Find out whether every operator is supported", "check model.tflite"),
        ("Check one function at one size, for a script", "check model.mlir --function encode --batch 8 --json"),
        ("Run a lit test of the verifier", "check invalid.mlir --split-input-file --verify-diagnostics"),
    ]))]
    Check(check::Arguments),
    /// Optimise a model and print it as TOSA 1.0
    #[command(after_help = examples(&[
        ("Turn a TFLite model into TOSA text", "opt model.tflite -o model.mlir"),
        ("Do without an op, and say what took its place", "opt model.mlir --without transpose_conv2d --explain"),
        ("Only infer shapes", "opt model.mlir --passes tosa-infer-shapes --batch 4"),
        ("Name passes as mlir-opt does", "opt model.mlir --inline --canonicalize --cse"),
        ("Draw the graph", "opt model.mlir --emit dot | dot -Tsvg > model.svg"),
    ]))]
    Opt(opt::Arguments),
    /// Write the source code that runs a model
    #[command(after_help = examples(&[
        ("Write out/model.c and out/model.h for this machine", "compile model.tflite -o out"),
        ("Fit a microcontroller", "compile kws.tflite -o out --name kws --target cortex-m4 --max-ram 64K"),
        ("Write the Rust module src/model.rs", "compile model.tflite -o src --emit rust"),
        ("Give the sizes, inputs and outputs to a script", "compile model.tflite -o out --json"),
    ]))]
    Compile(compile::Arguments),
    /// Run a model on arrays or images
    #[command(after_help = examples(&[
        ("Classify a picture, and print real values", "run model.tflite --input cat.jpg --real"),
        ("Save the output of a model with two inputs", "run model.mlir -i a.npy -i b.npy -o y.npy"),
        ("Run it under QEMU as a microcontroller would", "run model.tflite -i x.npy --target cortex-m55"),
        ("Keep every layer's output", "run model.tflite -i x.npy --dump layers"),
    ]))]
    Run(run::Arguments),
    /// Time a model's compiled code
    #[command(after_help = examples(&[
        ("See where the time goes", "bench model.tflite --per-layer"),
        ("Time it on four threads, for a script", "bench model.tflite --threads 4 --json"),
        ("Count a microcontroller's instructions under QEMU", "bench model.tflite --target cortex-m4"),
    ]))]
    Bench(bench::Arguments),
    /// Make an integer model of a float one, from sample inputs
    #[command(after_help = examples(&[
        ("Calibrate on a stack of inputs", "quantize float.tflite --calibration samples.npy -o int8.mlir"),
        ("Calibrate on a folder of pictures", "quantize float.tflite -c photos --pixel-range -1,1 -o int8.mlir"),
        ("Trade speed for accuracy", "quantize float.mlir -c samples.npy --activations int16 -o int16.mlir"),
    ]))]
    Quantize(quantize::Arguments),
    /// Run two models on the same inputs, and say how far apart they are
    #[command(after_help = examples(&[
        ("Check a rewrite on random and extreme inputs", "compare model.tflite optimised.mlir"),
        ("See what quantizing costs in accuracy", "compare float.tflite int8.mlir -i x.npy --labels y.npy"),
        ("Give a script status 3 below 30 dB", "compare float.tflite int8.mlir -i x.npy --min-snr 30 --json"),
    ]))]
    Compare(compare::Arguments),
    /// Write a page that shows how a model is compiled
    #[command(after_help = examples(&[
        ("Show the graph, the arena and the kernels", "report model.tflite -o report.html"),
        ("See what fills a microcontroller's RAM", "report model.tflite -o m4.html --target cortex-m4"),
    ]))]
    Report(report::Arguments),
    /// Print the path of the CMake file that defines tosaka_add_model
    #[command(after_help = examples(&[
        ("For execute_process and then include, in a CMakeLists.txt", "cmake"),
        ("Keep a copy with your project", "cmake -o tosaka.cmake"),
    ]))]
    Cmake(cmake::Arguments),
    /// Print the script with which a shell completes commands, flags and files
    #[command(after_help = examples(&[
        ("For Bash", "completions bash > ~/.local/share/bash-completion/completions/tosaka"),
        ("For Zsh, into a folder of $fpath", "completions zsh > ~/.zfunc/_tosaka"),
        ("For fish", "completions fish > ~/.config/fish/completions/tosaka.fish"),
    ]))]
    Completions(completions::Arguments),
}

/// Runs a command line, whose first word is the program's name, and gives its exit status.
pub fn main(words: Vec<OsString>) -> u8 {
    let words = pass_flags::as_passes(words.into_iter().map(lit::with_two_dashes).collect());
    let outcome = match Command::try_parse_from(&words) {
        Ok(command) => with_progress_and_stack(command),
        Err(answer) => help::print(&answer, &words).map(|()| 0),
    };
    let status = match outcome {
        Ok(status) => return status,
        Err(failure) => failure.report(),
    };
    if json::is_asked_for(&words) {
        // The failure may be that nothing can be printed.
        _ = console::print_line(&json::diagnostics_alone());
    }
    status
}

fn with_progress_and_stack(command: Command) -> Result<u8, Failure> {
    let _line = progress::start();
    match thread::Builder::new().stack_size(STACK_BYTES).spawn(|| execute(command)) {
        Ok(worker) => worker.join().unwrap_or_else(|payload| panic::resume_unwind(payload)),
        Err(cause) => Err(Failure::data(format!("cannot start a thread: {cause}"))),
    }
}

fn execute(command: Command) -> Result<u8, Failure> {
    match command {
        Command::Check(arguments) => check::execute(&arguments),
        Command::Opt(arguments) => opt::execute(&arguments),
        Command::Compile(arguments) => compile::execute(&arguments),
        Command::Run(arguments) => run::execute(&arguments),
        Command::Bench(arguments) => bench::execute(&arguments),
        Command::Quantize(arguments) => quantize::execute(&arguments),
        Command::Compare(arguments) => return compare::execute(&arguments),
        Command::Report(arguments) => report::execute(&arguments),
        Command::Cmake(arguments) => cmake::execute(&arguments),
        Command::Completions(arguments) => completions::execute(&arguments),
    }?;
    Ok(0)
}
