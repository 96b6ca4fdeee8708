//! Snapshots of a few short kernels on every target, so that a review shows what a change does to the emitted C.
//!
//! A snapshot only proves that nothing changed, so each kernel also runs against the interpreter where it can.

use std::path::Path;

use libtest_mimic::{Failed, Trial};
use support::{check_same, cross, input_sets};
use tosaka::{CompileOptions, Compiled, Model, Program, ProgramOptions, Target};

use crate::cases::assert_snapshot;

const SNAPSHOTS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/kernels/snapshots");
const MODELS: [(&str, &str); 2] =
    [("pointwise", include_str!("pointwise.mlir")), ("maximum", include_str!("maximum.mlir"))];

pub fn trials() -> Vec<Trial> {
    let mut trials = Vec::new();
    for (model, text) in MODELS {
        for &target in Target::ALL {
            let snapshot = move || check_snapshot(model, text, target);
            trials.push(Trial::test(format!("{model}::{target}::snapshot"), snapshot));
            let results =
                Trial::test(format!("{model}::{target}::results"), move || check_results(text, target));
            trials.push(results.with_ignored_flag(!cross::can_run(target)));
        }
    }
    trials
}

fn check_snapshot(model: &str, text: &str, target: Target) -> Result<(), Failed> {
    let (_, compiled) = compile(text, target)?;
    let source = compiled.files.iter().find(|file| file.name == "model.c").ok_or("there is no model.c")?;
    let kernels = kernel_functions(&without_comments(str::from_utf8(&source.contents)?));
    if kernels.is_empty() {
        return Err("model.c defines no kernel".into());
    }
    assert_snapshot(Path::new(SNAPSHOTS), &format!("{model}_{target}"), &kernels);
    Ok(())
}

fn check_results(text: &str, target: Target) -> Result<(), Failed> {
    let (program, compiled) = compile(text, target)?;
    let executable = compiled.build(&cross::strict_build())?;
    for (label, inputs) in input_sets(&program) {
        check_same(&executable.run(&inputs)?.outputs, &program.interpret(&inputs)?.outputs)
            .map_err(|why| format!("on {label} inputs, {why}"))?;
    }
    Ok(())
}

fn compile(text: &str, target: Target) -> tosaka::Result<(Program, Compiled)> {
    let program = Model::load("model.mlir", text)?.program(&ProgramOptions::default())?;
    let mut options = CompileOptions::default();
    options.target = target;
    let compiled = program.compile(&options)?;
    Ok((program, compiled))
}

fn without_comments(source: &str) -> String {
    let mut parts = source.split("/*");
    let start = parts.next();
    start.into_iter().chain(parts.map(|part| part.split_once("*/").map_or(part, |(_, code)| code))).collect()
}

/// Each runs from a line that starts with `MODEL_KERNEL` to the next brace in the first column.
fn kernel_functions(source: &str) -> String {
    let (mut kernels, mut is_inside) = (String::new(), false);
    for line in source.lines().map(str::trim_end).filter(|line| !line.is_empty()) {
        is_inside |= line.starts_with("MODEL_KERNEL ");
        if is_inside {
            kernels.extend([line, "\n"]);
        }
        is_inside &= line != "}";
    }
    kernels
}
