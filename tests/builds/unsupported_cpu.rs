//! Code for instructions that a machine lacks must say so, and not crash.

use std::fs;
use std::process::Command;

use support::cpus;
use tempfile::TempDir;
use tosaka::Target;

use super::{EVERY_EXTENSION, emit, has_tools, run_in, x86_targets};

const MAIN: &str = r#"#include "model.h"
static _Alignas(MODEL_ARENA_ALIGNMENT) char arena[MODEL_ARENA_BYTES];
static int8_t input[MODEL_INPUT_0_BYTES];
static int32_t output[MODEL_OUTPUT_0_ELEMENTS];
int main(void) { return model_run(arena, input, output); }
"#;

/// With `_MSC_VER`, the code asks CPUID itself.
#[test]
fn each_x86_target_runs_or_returns_its_error() {
    for target in x86_targets().filter(|_| cfg!(target_arch = "x86_64")) {
        for cc in ["cc", "cc -D_MSC_VER=1930 -ffreestanding"] {
            let folder = build(target, cc);
            for cpu in cpus::host_cpus() {
                let status = cpu.command(&folder.path().join("main")).output().unwrap().status;
                assert_eq!(
                    status.code(),
                    Some(if cpu.runs(target) { 0 } else { 3 }),
                    "{target}, {cc}, {cpu:?}"
                );
            }
        }
    }
}

#[test]
fn each_aarch64_target_runs_or_returns_its_error() {
    let [cc, qemu] = ["aarch64-linux-gnu-gcc", "qemu-aarch64"];
    if !has_tools(&[cc, qemu]) {
        return;
    }
    for (target, statuses) in [
        (Target::Aarch64Neon, [0, 0, 0]),
        (Target::Aarch64Dotprod, [3, 0, 0]),
        (Target::Aarch64I8mm, [3, 3, 0]),
    ] {
        let folder = build(target, &format!("{cc} -static"));
        for (cpu, expected) in ["cortex-a53", "cortex-a76", "max"].into_iter().zip(statuses) {
            let status = Command::new(qemu).args(["-cpu", cpu]).arg(folder.path().join("main")).status();
            assert_eq!(status.unwrap().code(), Some(expected), "{target} on {cpu}");
        }
    }
}

/// A folder with the program `main`, which exits with the model's status.
fn build(target: Target, cc: &str) -> TempDir {
    let folder = emit(EVERY_EXTENSION, target);
    fs::write(folder.path().join("main.c"), MAIN).unwrap();
    run_in(&folder, &format!("{cc} -O1 main.c model.c -o main"));
    folder
}
