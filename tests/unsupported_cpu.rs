//! Code for instructions that a machine lacks must say so, and not crash.

use std::fs;
use std::process::Command;

use tempfile::TempDir;
use tosaka::{CompileOptions, Model, ProgramOptions, Target};

/// Large enough for every target to use all of its extensions.
const MODEL: &str = r#"func.func @main(%x: tensor<1x32x256xi8>) -> tensor<1x32x32xi32> {
  %w = "tosa.const"() {values = dense<3> : tensor<1x256x32xi8>} : () -> tensor<1x256x32xi8>
  %zero = "tosa.const"() {values = dense<0> : tensor<1xi8>} : () -> tensor<1xi8>
  %y = tosa.matmul %x, %w, %zero, %zero
    : (tensor<1x32x256xi8>, tensor<1x256x32xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x32x32xi32>
  return %y : tensor<1x32x32xi32>
}"#;

const MAIN: &str = r#"#include "model.h"
static _Alignas(MODEL_ARENA_ALIGNMENT) char arena[MODEL_ARENA_BYTES];
static int8_t input[MODEL_INPUT_0_BYTES];
static int32_t output[MODEL_OUTPUT_0_ELEMENTS];
int main(void) { return model_run(arena, input, output); }
"#;

#[test]
#[cfg(target_arch = "x86_64")]
fn each_x86_target_runs_or_returns_its_error() {
    for &target in Target::ALL.iter().filter(|target| target.name().starts_with("x86")) {
        let folder = build(target, &["cc"]);
        let status = Command::new(folder.path().join("main")).status().unwrap();
        assert_eq!(status.code(), Some(if target.runs_here() { 0 } else { 3 }), "{target}");
    }
}

#[test]
fn each_aarch64_target_runs_or_returns_its_error() {
    let [cc, qemu] = ["aarch64-linux-gnu-gcc", "qemu-aarch64"];
    if let Some(tool) = [cc, qemu].iter().find(|tool| Command::new(tool).arg("--version").output().is_err()) {
        return eprintln!("skipped, for want of {tool}");
    }
    for (target, statuses) in [
        (Target::Aarch64Neon, [0, 0, 0]),
        (Target::Aarch64Dotprod, [3, 0, 0]),
        (Target::Aarch64I8mm, [3, 3, 0]),
    ] {
        let folder = build(target, &[cc, "-static"]);
        for (cpu, expected) in ["cortex-a53", "cortex-a76", "max"].into_iter().zip(statuses) {
            let status = Command::new(qemu).args(["-cpu", cpu]).arg(folder.path().join("main")).status();
            assert_eq!(status.unwrap().code(), Some(expected), "{target} on {cpu}");
        }
    }
}

/// A folder with the program `main`, which exits with the model's status.
fn build(target: Target, cc: &[&str]) -> TempDir {
    let model = Model::load("model", MODEL).unwrap();
    let (folder, mut options) = (tempfile::tempdir().unwrap(), CompileOptions::default());
    options.target = target;
    for file in model.program(&ProgramOptions::default()).unwrap().compile(&options).unwrap().files {
        fs::write(folder.path().join(file.name), file.contents).unwrap();
    }
    fs::write(folder.path().join("main.c"), MAIN).unwrap();
    let arguments = ["-O1", "main.c", "model.c", "-o", "main"];
    let built = Command::new(cc[0]).args(&cc[1..]).args(arguments).current_dir(&folder).status();
    assert!(built.unwrap().success());
    folder
}
