//! One program for every CPU of an architecture.

use std::fs;
use std::path::Path;
use std::process::Command;

use support::{c, check_same, cpus, cross, input_sets, rust};
use tosaka::{
    CompileOptions, Compiled, ErrorKind, Goal, Language, Model, Program, ProgramOptions, Target, Weights,
};

use super::{DIGITS, EVERY_EXTENSION, compile, emit, has_tools, run_in};

/// Prints the sum of the outputs, each times its index, for inputs that a test can make too.
const MAIN: &str = r#"#include <stdio.h>
#include "model.h"
static _Alignas(MODEL_ARENA_ALIGNMENT) char arena[MODEL_ARENA_BYTES];
static int8_t input[MODEL_INPUT_0_BYTES];
static int32_t output[MODEL_OUTPUT_0_ELEMENTS];
int main(void) {
  long long sum = 0;
  for (int i = 0; i < MODEL_INPUT_0_BYTES; i++) input[i] = (int8_t)(i * 37 % 251 - 125);
  if (model_run(arena, input, output)) return 1;
  for (int i = 0; i < MODEL_OUTPUT_0_ELEMENTS; i++) sum += (long long)output[i] * i;
  return printf("%lld", sum) < 0;
}
"#;

fn program(path: &str) -> Program {
    let model = Model::open(Path::new(env!("CARGO_MANIFEST_DIR")).join(path)).unwrap();
    model.program(&ProgramOptions::default()).unwrap()
}

/// What [`MAIN`] should print, by the interpreter.
fn expected_sum() -> String {
    let program = program(EVERY_EXTENSION);
    let shape = &program.inputs()[0].shape;
    let bytes =
        Vec::from_iter((0..shape.iter().product::<usize>() as i32).map(|i| (i * 37 % 251 - 125) as i8));
    let run = program.interpret(&[tosaka::Tensor::from_slice(shape, &bytes).unwrap()]).unwrap();
    let terms =
        run.outputs[0].to_vec::<i32>().unwrap().into_iter().zip(0..).map(|(value, i)| i64::from(value) * i);
    terms.sum::<i64>().to_string()
}

#[test]
fn one_x86_program_is_right_on_every_cpu() {
    if !Target::X86_64.runs_here() {
        return eprintln!("skipped, for want of an x86 CPU");
    }
    let folder = emit(EVERY_EXTENSION, Target::X86_64);
    fs::write(folder.path().join("main.c"), MAIN).unwrap();
    run_in(&folder, "cc -O1 -Wall -Wextra -Werror main.c model.c -o main");
    for cpu in cpus::host_cpus() {
        assert_eq!(
            c::output_of(&mut cpu.command(&folder.path().join("main"))),
            Ok(expected_sum()),
            "{cpu:?}"
        );
    }
}

#[test]
fn one_aarch64_program_is_right_on_every_cpu() {
    let [cc, qemu] = ["aarch64-linux-gnu-gcc", "qemu-aarch64"];
    if !has_tools(&[cc, qemu]) {
        return;
    }
    let folder = emit(EVERY_EXTENSION, Target::Aarch64);
    fs::write(folder.path().join("main.c"), MAIN).unwrap();
    run_in(&folder, &format!("{cc} -static -O1 -Wall -Wextra -Werror main.c model.c -o main"));
    for cpu in ["cortex-a53", "cortex-a76", "max"] {
        let said = c::output_of(Command::new(qemu).args(["-cpu", cpu]).arg(folder.path().join("main")));
        assert_eq!(said, Ok(expected_sum()), "{cpu}");
    }
}

/// State, floats, tasks, a weights file and places in the arena all pass through the choice of kernels.
#[test]
fn a_bundle_has_the_whole_interface() {
    let bundle = *Target::BUNDLES.iter().find(|bundle| bundle.runs_here()).unwrap_or(&Target::Portable);
    for (case, language) in [
        ("variables", Language::C),
        ("variables", Language::Rust),
        ("float_network", Language::C),
        ("residual_block", Language::Rust),
    ] {
        for (threads, weights, goal) in
            [(Some(2), Weights::InFile, Goal::Speed), (None, Weights::InSource, Goal::Memory)]
        {
            let (program, mut options) =
                (program(&format!("tests/cases/ops/{case}.mlir")), CompileOptions::default());
            (options.target, options.language, options.min_task_cycles) = (bundle, language, 1);
            (options.threads, options.weights, options.goal) = (threads, weights, goal);
            let built = program.compile(&options).unwrap().build(&rust::debug_build(bundle)).unwrap();
            for (label, inputs) in input_sets(&program) {
                let (got, want) = (built.run(&inputs).unwrap(), program.interpret(&inputs).unwrap());
                assert_eq!(
                    check_same(&got.outputs, &want.outputs),
                    Ok(()),
                    "{case} on {label} inputs, {options:?}"
                );
            }
        }
    }
}

#[test]
fn the_kernels_that_are_measured_are_those_that_run() {
    for &bundle in Target::BUNDLES.iter().filter(|bundle| bundle.runs_here()) {
        let compiled = compile(EVERY_EXTENSION, bundle);
        assert_eq!((compiled.target(), compiled.running_target()), (bundle, Target::native()));
        let mut bench = tosaka::BenchOptions::default();
        bench.duration /= 100;
        let profile = compiled.profile(&cross::strict_build(), &bench).unwrap();
        assert!(profile.layers.iter().all(|layer| layer.calls == 1.0), "{profile:?}");
    }
}

#[test]
fn members_share_the_constants_that_they_agree_on() {
    for &bundle in Target::BUNDLES {
        let apart = Vec::from_iter(bundle.members().into_iter().map(|member| compile(DIGITS, member)));
        let together = compile(DIGITS, bundle);
        assert!(together.weight_bytes < apart.iter().map(|compiled| compiled.weight_bytes).sum());
        assert_eq!(Some(together.arena_bytes), apart.iter().map(|compiled| compiled.arena_bytes).max());
    }
}

#[test]
fn a_list_has_its_own_targets_in_any_order() {
    let listed = |first: Target, others: &[Target]| {
        let mut options = CompileOptions::default();
        (options.target, options.other_targets) = (first, others.into());
        program(EVERY_EXTENSION).compile(&options)
    };
    let source = |compiled: Compiled| String::from_utf8(compiled.files[0].contents.clone()).unwrap();
    let text = source(listed(Target::X86Avx512Vnni, &[Target::X86Avx2]).unwrap());
    assert!(text.contains("model_on_x86_avx2_run") && text.contains("model_on_x86_avx512vnni_run"));
    assert!(!text.contains("model_on_portable_run"));
    assert!(text == source(listed(Target::X86Avx2, &[Target::X86Avx512Vnni, Target::X86Avx2]).unwrap()));
    for other in [Target::Aarch64Neon, Target::CortexM4, Target::WasmSimd128] {
        assert_eq!(listed(Target::X86Avx2, &[other]).unwrap_err().kind(), ErrorKind::Options);
    }
}
