//! Emitted C in other people's builds: their languages, systems, flags and processors.

mod bundles;
#[cfg(feature = "cli")]
mod cmake;
mod compilers;
mod firmware;
mod unsupported_cpu;

use std::fs;
use std::path::Path;
use std::process::Command;

use support::c;
use tempfile::TempDir;
use tosaka::{CompileOptions, Compiled, Model, ProgramOptions, Target};

const EVERY_EXTENSION: &str = "tests/builds/every_extension.mlir";
const DIGITS: &str = "docs/examples/digits/int8.tflite";

fn compile(path: &str, target: Target) -> Compiled {
    let model = Model::open(Path::new(env!("CARGO_MANIFEST_DIR")).join(path)).unwrap();
    let mut options = CompileOptions::default();
    options.target = target;
    model.program(&ProgramOptions::default()).unwrap().compile(&options).unwrap()
}

/// A folder with `model.c` and `model.h`.
fn emit(path: &str, target: Target) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for file in compile(path, target).files {
        fs::write(folder.path().join(file.name), file.contents).unwrap();
    }
    folder
}

/// Runs a command that has no quotes, and gives what it printed.
#[track_caller]
fn run_in(folder: &TempDir, command: &str) -> String {
    let words = Vec::from_iter(command.split_whitespace());
    let said = c::output_of(Command::new(words[0]).args(&words[1..]).current_dir(folder));
    said.unwrap_or_else(|why| panic!("{command}: {why}"))
}

/// Whether all the tools are installed. It reports the first that is missing.
fn has_tools(tools: &[&str]) -> bool {
    let missing = tools.iter().find(|tool| Command::new(tool).arg("--version").output().is_err());
    missing.inspect(|tool| eprintln!("skipped, for want of {tool}")).is_none()
}

fn x86_targets() -> impl Iterator<Item = Target> {
    Target::ALL.iter().copied().filter(|target| target.name().starts_with("x86"))
}
