//! Emitted Rust as a crate uses it. The cases check its results on every op.

use std::fs;
use std::path::Path;
use std::process::Command;

use support::c::output_of;
use support::{cpus, rust};
use tosaka::{CompileOptions, Compiled, ErrorKind, Goal, Language, Model, ProgramOptions, Target, Weights};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");
const DIGITS: &str = "docs/examples/digits/model.mlir";
const SCORES: &str = "docs/examples/digits/int8.tflite";
const FLOAT: &str = "docs/examples/digits/float.tflite";
const DELAY_LINE: &str = "tests/cases/ops/variables.mlir";
const DIVIDE: &str = "tests/rust/divide.mlir";
const NARROW: &str = "tests/rust/narrow.mlir";
const EVERY_EXTENSION: &str = "tests/builds/every_extension.mlir";
const SECTION: &str = if cfg!(target_vendor = "apple") { "__TEXT,__weights" } else { ".weights" };

fn compile(path: &str, choose: impl FnOnce(&mut CompileOptions)) -> tosaka::Result<Compiled> {
    let mut options = CompileOptions::default();
    (options.language, options.min_task_cycles) = (Language::Rust, 1);
    choose(&mut options);
    Model::open(Path::new(ROOT).join(path))?.program(&ProgramOptions::default())?.compile(&options)
}

fn write(folder: &Path, name: &str, path: &str, choose: impl FnOnce(&mut CompileOptions)) {
    let compiled = compile(path, |options| {
        options.name = name.into();
        choose(options);
    });
    for file in compiled.unwrap().files {
        fs::write(folder.join(&file.name), &file.contents).unwrap();
    }
}

#[track_caller]
fn rustc(folder: &Path, arguments: &[&str]) {
    let [program, flag] = rust::strict_rustc();
    let mut command = Command::new(program);
    output_of(command.arg(flag).args(arguments).current_dir(folder)).unwrap_or_else(|said| panic!("{said}"));
}

/// The build is a debug one, so any overflow or misaligned access in a kernel would panic.
#[test]
fn the_safe_interface_does_what_it_says() {
    let scratch = tempfile::tempdir().unwrap();
    let folder = scratch.path();
    write(folder, "digits", DIGITS, |options| options.weights = Weights::InSection(SECTION.into()));
    write(folder, "small", DIGITS, |options| {
        (options.goal, options.target) = (Goal::Memory, Target::Portable)
    });
    write(folder, "split", DIGITS, |options| options.threads = Some(3));
    write(folder, "scores", SCORES, |_| {});
    write(folder, "apart", DIGITS, |options| options.weights = Weights::InFile);
    write(folder, "delay", DELAY_LINE, |_| {});
    write(folder, "divide", DIVIDE, |options| options.threads = Some(2));
    fs::copy(Path::new(ROOT).join("docs/examples/digits/samples.npy"), folder.join("samples.npy")).unwrap();
    fs::write(folder.join("user.rs"), include_str!("user.rs")).unwrap();
    rustc(folder, &["--edition=2024", "--test", "user.rs"]);
    let said = output_of(&mut Command::new(folder.join("user"))).unwrap();
    assert!(said.contains("7 passed"), "{said}");
}

#[test]
fn every_target_is_clean_in_a_strict_crate_without_std() {
    let scratch = tempfile::tempdir().unwrap();
    let mut root = String::from(
        "//! Models.\n#![no_std]\n#![deny(missing_docs, missing_debug_implementations, unsafe_code)]\n",
    );
    for (index, &target) in targets().iter().enumerate() {
        for (kind, path, threads) in [("integer", SCORES, Some(2)), ("float", FLOAT, None)] {
            let name = format!("{kind}_{index}");
            write(scratch.path(), &name, path, |options| {
                (options.target, options.threads) = (target, threads)
            });
            root +=
                &format!("/// A model.\npub mod {name};\nmod unused_{name} {{ include!(\"{name}.rs\"); }}\n");
        }
    }
    fs::write(scratch.path().join("lib.rs"), root).unwrap();
    for edition in ["--edition=2021", "--edition=2024"] {
        rustc(scratch.path(), &[edition, "--crate-type=lib", "--emit=metadata", "lib.rs"]);
    }
}

#[test]
fn each_target_runs_or_returns_its_error() {
    let scratch = tempfile::tempdir().unwrap();
    let (mut modules, mut calls) = (String::new(), String::new());
    for (index, &target) in targets().iter().enumerate() {
        let name = format!("model_{index}");
        write(scratch.path(), &name, EVERY_EXTENSION, |options| options.target = target);
        modules += &format!("mod {name};\n");
        let call = format!("{name}::run(&mut Default::default(), &[0; 8192], &mut [0; 1024])");
        calls += &format!("println!(\"{{:?}}\", {call});\n");
    }
    fs::write(scratch.path().join("main.rs"), format!("{modules}fn main() {{\n{calls}}}\n")).unwrap();
    rustc(scratch.path(), &["--edition=2024", "main.rs"]);
    for cpu in cpus::host_cpus() {
        let line = |&target: &Target| if cpu.runs(target) { "Ok(())\n" } else { "Err(UnsupportedCpu)\n" };
        let said = output_of(&mut cpu.command(&scratch.path().join("main")));
        assert_eq!(said, Ok(targets().iter().map(line).collect()), "{cpu:?}");
    }
}

/// Any byte but 0 is true, and of a narrow integer the low bits count.
#[test]
fn any_bytes_are_a_sound_input() {
    let scratch = tempfile::tempdir().unwrap();
    let mut main = String::from(include_str!("narrow.rs"));
    for (index, &target) in rust::host_targets().iter().enumerate() {
        write(scratch.path(), &format!("model_{index}"), NARROW, |options| options.target = target);
        main += &format!("check!(model_{index});\n");
    }
    fs::write(scratch.path().join("main.rs"), main).unwrap();
    rustc(scratch.path(), &["--edition=2024", "--test", "main.rs"]);
    let said = output_of(&mut Command::new(scratch.path().join("main"))).unwrap();
    assert!(said.contains(&format!("{} passed", rust::host_targets().len())), "{said}");
}

#[test]
fn each_aarch64_target_runs_or_returns_its_error() {
    if !rust::runnable_targets().contains(&Target::Aarch64I8mm) || !Target::Aarch64I8mm.is_emulated() {
        return eprintln!("skipped, for want of QEMU and a Rust for AArch64");
    }
    let scratch = tempfile::tempdir().unwrap();
    let (mut modules, mut calls) = (String::new(), String::new());
    for (index, target) in Target::Aarch64.members().into_iter().chain([Target::Aarch64]).enumerate() {
        write(scratch.path(), &format!("model_{index}"), EVERY_EXTENSION, |options| options.target = target);
        modules += &format!("mod model_{index};\n");
        let call = format!("model_{index}::run(&mut Default::default(), &[0; 8192], &mut [0; 1024])");
        calls += &format!("print!(\"{{}}\", {call}.map_or_else(|error| error as i32, |()| 0));\n");
    }
    fs::write(scratch.path().join("main.rs"), format!("{modules}fn main() {{\n{calls}}}\n")).unwrap();
    let [program, flag] = rust::strict_cross_rustc();
    let flags =
        "--target=aarch64-unknown-linux-gnu -Clinker=aarch64-linux-gnu-gcc -Ctarget-feature=+crt-static";
    let mut build = Command::new(program);
    output_of(build.args([&flag, "--edition=2024", "main.rs"]).args(flags.split(' ')).current_dir(&scratch))
        .unwrap();
    for (cpu, statuses) in [("cortex-a53", "0330"), ("cortex-a76", "0030"), ("max", "0000")] {
        let said =
            output_of(Command::new("qemu-aarch64").args(["-cpu", cpu]).arg(scratch.path().join("main")));
        assert_eq!(said.as_deref(), Ok(statuses), "{cpu}");
    }
}

#[test]
fn what_rust_lacks_is_refused() {
    let error = compile(DELAY_LINE, |options| options.target = Target::CortexM55).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Options);
    assert!(error.to_string().contains("also run Rust for cortex-m4"), "{error}");
}

/// Those whose code this machine's compiler takes.
fn targets() -> Vec<Target> {
    let is_x86 = |target: &&Target| Target::X86_64.runs_here() && target.name().starts_with("x86");
    Target::ALL.iter().chain(Target::BUNDLES).filter(is_x86).copied().chain([Target::Portable]).collect()
}
