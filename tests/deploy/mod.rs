//! Emitted code inside a user's program: where weights go, several models together, and the bare-metal example.

use std::collections::BTreeSet;
use std::fs;
use std::process::Command;

use libtest_mimic::{Failed, Trial};
use support::c::{build, output_of};
use support::cross;
use tosaka::{CompileOptions, Compiled, ErrorKind, Goal, Model, ProgramOptions, Target, Tensor, Weights};

const DIGITS: &str = include_str!("../../docs/examples/digits/model.mlir");
const SAMPLES: &[u8] = include_bytes!("../../docs/examples/digits/samples.npy");
const DELAY_LINE: &str = include_str!("../cases/ops/variables.mlir");
const SECTION: &str = if cfg!(target_vendor = "apple") { "__TEXT,__weights" } else { ".weights" };

pub fn trials() -> Vec<Trial> {
    let has_make = Command::new("make").arg("--version").output().is_ok();
    let mut trials = vec![
        Trial::test("models_share_a_program_and_an_arena", models_share_a_program_and_an_arena),
        Trial::test("no_name_ends_in_another", no_name_ends_in_another),
        Trial::test("a_section_is_only_a_name", a_section_is_only_a_name),
        Trial::test("the_example_reads_its_digit", the_example_reads_its_digit)
            .with_ignored_flag(!has_make || !cross::can_run(Target::CortexM4)),
    ];
    trials.extend([Target::native(), Target::CortexM4, Target::CortexM55].map(|target| {
        Trial::test(format!("weights_work_anywhere::{target}"), move || weights_work_anywhere(target))
            .with_ignored_flag(!cross::can_run(target))
    }));
    trials
}

fn compile(text: &str, choose: impl FnOnce(&mut CompileOptions)) -> tosaka::Result<Compiled> {
    let mut options = CompileOptions::default();
    options.min_task_cycles = 1;
    choose(&mut options);
    Model::load("model.mlir", text)?.program(&ProgramOptions::default())?.compile(&options)
}

fn weights_work_anywhere(target: Target) -> Result<(), Failed> {
    let section = if target.runs_here() { SECTION } else { ".weights" };
    for weights in [Weights::InFile, Weights::InSection(section.into())] {
        let compiled = compile(DIGITS, |options| {
            (options.target, options.weights, options.goal) = (target, weights, Goal::Memory);
        })?;
        let run = compiled.build(&cross::strict_build())?.run(&[Tensor::from_npy(SAMPLES)?])?;
        assert_eq!(run.outputs[0].to_vec::<i32>(), Some((0..10).collect()));
    }
    Ok(())
}

fn models_share_a_program_and_an_arena() -> Result<(), Failed> {
    let (folder, mut sources) = (tempfile::tempdir()?, Vec::new());
    for (name, text, weights, threads) in [
        ("a", DELAY_LINE, Weights::InFile, None),
        ("a_run", DIGITS, Weights::InSection(SECTION.into()), Some(2)),
        ("a_pool", DIGITS, Weights::InFile, Some(2)),
    ] {
        let compiled = compile(text, |options| {
            (options.name, options.weights, options.threads) = (name.into(), weights, threads);
        })?;
        for file in compiled.files {
            fs::write(folder.path().join(&file.name), file.contents)?;
            sources.extend(file.name.ends_with(".c").then_some(file.name));
        }
    }
    let samples = Tensor::from_npy(SAMPLES)?.to_vec::<i8>().ok_or("the samples are not bytes")?;
    fs::write(
        folder.path().join("three.h"),
        format!("{:?}", &samples[3 * 64..4 * 64]).replace(['[', ']'], ""),
    )?;
    fs::write(folder.path().join("together.c"), include_str!("together.c"))?;
    for others in [sources.iter().map(String::as_str).collect(), vec!["-DUNITY"]] {
        let arguments = ["-Wall", "-Wextra", "-Werror", "together.c"].into_iter().chain(others);
        output_of(build(folder.path(), arguments)?.current_dir(&folder))?;
    }
    Ok(())
}

/// If one model had `_x_y` after its name and another `_y`, then `a` and `a_x` would clash.
fn no_name_ends_in_another() -> Result<(), Failed> {
    let mut suffixes = BTreeSet::new();
    for (&target, text) in Target::ALL.iter().flat_map(|target| [(target, DIGITS), (target, DELAY_LINE)]) {
        let compiled = compile(text, |options| {
            (options.name, options.target, options.threads) = ("net".into(), target, Some(2));
        })?;
        for file in compiled.files {
            let words = str::from_utf8(&file.contents)?.split(|c: char| !c.is_alphanumeric() && c != '_');
            let prefixed = words.filter(|word| word.starts_with("net_") || word.starts_with("NET_"));
            suffixes.extend(prefixed.map(|word| word["net".len()..].to_owned()));
        }
    }
    assert!(suffixes.contains("_run") && suffixes.contains("_WEIGHT_BYTES"));
    for long in &suffixes {
        let short = suffixes.iter().find(|short| *short != long && long.ends_with(*short));
        assert_eq!(short, None, "net{long}");
    }
    Ok(())
}

fn a_section_is_only_a_name() -> Result<(), Failed> {
    let with = |name: &str| compile(DELAY_LINE, |options| options.weights = Weights::InSection(name.into()));
    for name in [".rodata.model-1", "ExtFlash", "__TEXT,__weights"] {
        assert!(str::from_utf8(&with(name)?.files[0].contents)?.contains(&format!("section(\"{name}\")")));
    }
    for name in ["", ".", "1st", "a b", "a\"", "a\n", "a*/", "a,", "a,b,c", "__TEXT,__seventeen_bytes"] {
        assert_eq!(with(name).err().map(|error| error.kind()), Some(ErrorKind::Options), "{name:?}");
    }
    Ok(())
}

fn the_example_reads_its_digit() -> Result<(), Failed> {
    let folder = tempfile::tempdir()?;
    let mut make = Command::new("make");
    make.current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/docs/examples/bare-metal")).arg("run");
    let said = output_of(make.env("TOSAKA", env!("CARGO_BIN_EXE_tosaka")).env("BUILD", folder.path()))?;
    assert!(said.contains("the digit is 3\n"), "{said}");

    let number_after = |label: &str| {
        let (_, rest) = said.split_once(label)?;
        rest.split_whitespace().next()?.parse::<usize>().ok()
    };
    let weights = number_after("\nweights ").ok_or("compile did not give the weights' size")?;
    assert!(weights > 2560 && number_after("EXTERNAL:") >= Some(weights), "{said}");
    Ok(())
}
